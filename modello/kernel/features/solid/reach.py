"""Where an extrusion or a hole ends when it is given a face, a plane or "next" and not a distance."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Literal

from modello.kernel import geometry
from modello.kernel.base.errors import ModelloError
from modello.kernel.base.limits import MIN_SIZE
from modello.kernel.base.space import Frame, Vec
from modello.kernel.base.tolerances import EDGE_ON, TOUCH
from modello.kernel.document.references import Destination
from modello.kernel.features.base import Context, Solids

if TYPE_CHECKING:
    from modello.kernel.geometry.brep.solid import Solid
    from modello.kernel.geometry.create.cutting import Target

EVERY_WALL = "every_wall"
RULES = {EVERY_WALL: 'A cut to "next" goes through each wall that it meets first.'}


@dataclass(frozen=True)
class Reach:
    """How far a tool runs along a plane's normal, from height 0 to `end`, and what then trims it."""

    end: float
    target: Frame | Target | Literal["next"] | None = None

    @staticmethod
    def side(ctx: Context, to: Destination, frame: Frame, start: Vec, preferred: float) -> float | None:
        """The side of the plane on which "next" or a curved face lies. None for a flat target, which has only one."""
        if to.is_next:
            low, high = ctx.span(frame)
            return preferred if (high > TOUCH if preferred > 0 else low < -TOUCH) else -preferred
        if (target := ctx.target(to, start, frame.normal)).plane:
            return None
        height = frame.height(target.ball[0])
        return math.copysign(1, height) if abs(height) > TOUCH else preferred

    @staticmethod
    def up_to(ctx: Context, to: Destination, frame: Frame, start: Vec, sign: float) -> Reach:
        """`start` is a point of the profile, and `sign` the side on which to look for "next" or a curved face."""
        if to.is_next:
            return Reach(ctx.beyond(frame, sign), "next")
        target = ctx.target(to, start, frame.normal)
        if (plane := target.plane) is None:
            center, diameter = target.ball
            return Reach(sign * (max(sign * frame.height(center), 0) + diameter + 1), target)
        slope = plane.normal.dot(frame.normal)
        if abs(slope) < EDGE_ON:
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
    ) -> Solids:
        if self.target is None:
            return [tool]
        if self.target == "next":
            direction = frame.normal * math.copysign(1, self.end)
            one_wall = partial(ctx.waived, EVERY_WALL)
            return geometry.create.cutting.up_to_next(
                tool, ctx.solid(ctx.body()), cutting, near, far, direction, one_wall
            )
        return geometry.create.cutting.up_to(tool, self.target, near, far, start)
