"""Lets each copy of a feature work out its own end, by showing the feature its surroundings as that copy has them."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from modello.kernel.document.references import Destination
from modello.kernel.errors import ModelloError
from modello.kernel.features.base import OWN_ENDS
from modello.kernel.features.context import Copies
from modello.kernel.geometry.cutting import Target
from modello.kernel.geometry.solid import Solid
from modello.kernel.limits import MAX_COPIED_SHAPES, MIN_SIZE
from modello.kernel.space import Box, Frame, Placement, Vec

_SAMPLES = 6  # of a curved face, to find its image
Asked = list[tuple[str, tuple[Any, ...], Any]]  # a method, its arguments and its answer


def copied(ctx: Any, original: Any, copies: Copies, make: Callable[[Any], list[Solid]]) -> list[Solid]:
    """The tools of every copy, in place. They are made again only where the surroundings differ."""
    first = _View(ctx, original, None)
    made = [(first.asked, make(first))]
    if (count := len(made[0][1]) * len(copies)) > MAX_COPIED_SHAPES:
        message = f"The copies of {original.id} would be {count:,} shapes, and the limit is {MAX_COPIED_SHAPES:,}."
        raise ModelloError("limit_exceeded", message)
    placed = []
    for prefix, placement in copies:
        view = _View(ctx, original, placement)
        try:
            tools = next((tools for asked, tools in (made[0], made[-1]) if view.agrees(asked)), None)
            if tools is None and not ctx.waived(OWN_ENDS):
                view.asked = []
                made.append((view.asked, tools := make(view)))
        except ModelloError as error:
            if not ctx.waived(OWN_ENDS):
                raise ModelloError(error.code, f"Copy {prefix}{original.id}: {error.message}") from None
            tools = None
        placed += [tool.placed(placement, prefix) for tool in tools or made[0][1]]
    return placed


class _View:
    """The original's context, but for what ends a tool: that is today's, moved back by the copy's placement.

    With no placement it is the original's own, and only notes what is asked.
    """

    def __init__(self, ctx: Any, original: Any, placement: Placement | None) -> None:
        self._ctx, self._original, self._placement = ctx, original, placement
        self.asked: Asked = []

    def __getattr__(self, name: str) -> Any:
        if name not in ("solid", "span", "beyond", "target"):
            return getattr(self._original, name)

        def ask(*arguments: Any) -> Any:
            answer = self._answer(name, arguments)
            self.asked.append((name, arguments, answer))
            return answer

        return ask

    def agrees(self, asked: Asked) -> bool:
        return all(self._answer(name, arguments) == answer for name, arguments, answer in asked)

    def _answer(self, name: str, arguments: tuple[Any, ...]) -> Any:
        if self._placement is None:
            return getattr(self._original, name)(*arguments)
        return getattr(self, f"_{name}")(self._placement, *arguments)

    def _body(self) -> Solid:
        return self._ctx.solid(self._ctx.successor(self._original.body()))

    def _solid(self, placement: Placement, body: str) -> Solid:
        return self._body().placed(placement.inverse())

    def _span(self, placement: Placement, frame: Frame) -> tuple[float, ...]:
        return tuple(height / placement.scale for height in placement.frame(frame).span(self._body().box))

    def _beyond(self, placement: Placement, frame: Frame, sign: float) -> float:
        needed, own = sign * self._span(placement, frame)[sign > 0] + 1, self._original.beyond(frame, sign)
        return own if needed <= abs(own) else sign * 2.0 ** math.ceil(math.log2(needed))  # so that copies share it

    def _target(self, placement: Placement, to: Destination, start: Vec, normal: Vec) -> Target:
        """The target's own image where a body has that, as in a symmetric part; else the same target."""
        target: Target = self._original.target(to, start, normal)
        solids = [self._ctx.solid(name) for name in self._ctx.bodies()]
        if _has_image(target, placement, solids):
            return target
        same = target.placed(placement.inverse())
        if not (same.plane and target.plane):
            return same
        was, now = (_distance(plane, start, normal) for plane in (target.plane, same.plane))
        if (placement.vector(normal).unit() - normal).length < MIN_SIZE:
            if was * now <= 0:
                raise ModelloError("geometry_failed", "It would start at or past the face that it is to end at.")
            return same
        # A copy that points another way ends at the same face only if it runs into it.
        hit = placement.point(start + normal * now)
        return same if was * now > 0 and any(f.box.overlaps(Box(hit, hit)) for f in target.faces) else target


def _distance(plane: Frame, start: Vec, way: Vec) -> float:
    slope = plane.normal.dot(way)
    return -plane.height(start) / slope if abs(slope) > MIN_SIZE else 0.0


def _has_image(target: Target, placement: Placement, solids: Sequence[Solid]) -> bool:
    if target.plane:
        image = placement.frame(target.plane)
        if image.is_coplanar(target.plane):
            return True
        planes = (face.form.frame for solid in solids for face in solid.faces)
        return bool(target.faces) and any(plane and plane.is_coplanar(image) for plane in planes)
    points = [placement.point(point) for face in target.faces for point, _ in face.samples(_SAMPLES)]
    return any(solid.contains(point) is None for solid in solids for point in points)
