"""Where an extrusion or a hole ends when it is given a face, a plane or "next" and not a distance."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from modello.kernel import geometry
from modello.kernel.document.references import Destination
from modello.kernel.errors import ModelloError
from modello.kernel.limits import MIN_SIZE, TOUCH
from modello.kernel.space import Box, Frame, Vec

if TYPE_CHECKING:
    from OCP.TopoDS import TopoDS_Shape

    from modello.kernel.engine.context import Context
    from modello.kernel.geometry.solid import Solid


@dataclass(frozen=True)
class Reach:
    """How far a tool runs along a plane's normal, from height 0 to `end`, and what then trims it."""

    end: float
    target: Frame | Sequence[TopoDS_Shape] | Literal["next"] | None = None

    @staticmethod
    def past(ctx: Context, frame: Frame, sign: float) -> float:
        """A height beyond the body, also for a copy that a pattern turns."""
        box = ctx.solid(ctx.body()).box
        return sign * (max(sign * frame.height(box.center), 0) + box.diagonal + 1)

    @staticmethod
    def up_to(ctx: Context, to: Destination, frame: Frame, start: Vec, preferred: float) -> Reach:
        """`start` is a point of the profile; `preferred` is the sign to try first for "next"."""
        if to.is_next:
            low, high = ctx.solid(ctx.body()).box.span(frame.normal)
            level = frame.origin.dot(frame.normal)
            ahead = high > level + TOUCH if preferred > 0 else low < level - TOUCH
            return Reach(Reach.past(ctx, frame, preferred if ahead else -preferred), "next")
        plane, faces = ctx.destination(to)
        if plane is None:
            box = Box.union(face.box for face in faces)
            height = frame.height(box.center)
            sign = math.copysign(1, height) if abs(height) > TOUCH else preferred
            return Reach(height + sign * (box.diagonal + 1), [shape for face in faces for shape in face.shapes])
        slope = plane.normal.dot(frame.normal)
        if abs(slope) < 1e-3:
            raise ModelloError(
                "geometry_failed", "The target plane runs along the direction, which never meets it.", field="to"
            )
        distance = -plane.height(start) / slope
        if abs(distance) < MIN_SIZE:
            raise ModelloError("no_effect", "The profile lies in the target plane already.", field="to")
        return Reach(distance) if plane.normal.is_parallel(frame.normal) else Reach(distance, plane)

    def overshoot(self, frame: Frame, width: float) -> float:
        """Where the untrimmed tool must end, for a profile of this width."""
        if not isinstance(self.target, Frame):
            return self.end
        return self.end + math.copysign(width / abs(self.target.normal.dot(frame.normal)) + 1, self.end)

    def trimmed(
        self, ctx: Context, tool: Solid, frame: Frame, start: Vec, near: str, far: str, cutting: bool
    ) -> list[Solid]:
        if self.target is None:
            return [tool]
        if self.target == "next":
            way = frame.normal * math.copysign(1, self.end)
            return geometry.cutting.up_to_next(tool, ctx.solid(ctx.body()), cutting, near, far, way)
        return geometry.cutting.up_to(tool, self.target, near, far, start)
