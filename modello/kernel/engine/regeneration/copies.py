"""Lets each copy of a feature work out its own end, by showing the feature its surroundings as that copy has them."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from modello.kernel.base.errors import ModelloError
from modello.kernel.base.limits import MAX_COPIED_SHAPES, MIN_SIZE
from modello.kernel.base.space import Box, Frame, Placement, Vec
from modello.kernel.document.references import Destination
from modello.kernel.features.base import OWN_ENDS
from modello.kernel.features.context import Copies
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.create.cutting import Target

_SAMPLES = 6  # of a curved face, to find its image
_ALIKE = 10  # degrees between the normals of a target's image and a face that may stand for it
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
            fills_a_space = any(name == "solid" for name, _, _ in first.asked)
            if not ((fills_a_space and view.rests_as_the_original(made[0][1])) or ctx.waived(OWN_ENDS)):
                raise ModelloError(error.code, f"Copy {prefix}{original.id}: {error.message}") from None
            tools = None
        placed += [tool.placed(placement, prefix) for tool in tools or made[0][1]]
    return placed


class _View:
    """The original's context, except that what ends a tool is today's, moved back by the copy's placement.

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

    def rests_as_the_original(self, tools: list[Solid]) -> bool:
        """Whether the original's tools meet the body here as they did there, as does a rib that bridges a hole."""
        assert self._placement
        was, now, moved = self._original.solid(self._original.body()), self._body(), self._placement.point
        faces = (
            [p for p, _ in face.samples(_SAMPLES) if was.contains(p) is None] for tool in tools for face in tool.faces
        )
        return all(any(now.contains(moved(point)) is None for point in points) for points in faces if points)

    def _answer(self, name: str, arguments: tuple[Any, ...]) -> Any:
        if self._placement is None:
            return getattr(self._original, name)(*arguments)
        return getattr(self, f"_{name}")(self._placement, *arguments)

    def _body(self) -> Solid:
        return self._ctx.solid(self._ctx.successor(self._original.body_id(self._original.body())))

    def _solid(self, placement: Placement, body: str) -> Solid:
        return self._body().placed(placement.inverse())

    def _span(self, placement: Placement, frame: Frame) -> tuple[float, float]:
        return frame.span(self._body().placed(placement.inverse()).box)

    def _beyond(self, placement: Placement, frame: Frame, sign: float) -> float:
        needed = sign * placement.frame(frame).span(self._body().box)[sign > 0] / placement.scale + 1
        own = self._original.beyond(frame, sign)
        return own if needed <= abs(own) else sign * 2.0 ** math.ceil(math.log2(needed))  # so that copies share it

    def _target(self, placement: Placement, to: Destination, start: Vec, normal: Vec) -> Target:
        """The target's own image where a body has that, as in a symmetric part; else the same target."""
        target: Target = self._original.target(to, start, normal)
        moved, back = self._moves_of(target), placement.inverse()
        solids = [self._ctx.solid(name) for name in self._ctx.bodies()]
        same = target.placed(moved.then(back))
        if (same.plane and target.plane and same.plane.is_coplanar(target.plane)) or _has_image(
            target, placement, solids
        ):
            return target
        if not (same.plane and target.plane):
            return same
        length = _distance(target.plane, start, normal)

        def runs_into(plane: Frame, faces: Iterable[Face], onto: Placement) -> bool:
            hit = onto.point(start + normal * (distance := _distance(plane, start, normal)))
            return distance * length > 0 and any(face.box.overlaps(Box(hit, hit)) for face in faces)

        ends = [same.plane] if runs_into(same.plane, target.faces, placement.then(moved.inverse())) else []
        is_turned = (moved.then(back).vector(normal).unit() - normal).length > MIN_SIZE
        if is_turned or not (
            ends or placement.vector(target.plane.normal).is_parallel(moved.vector(target.plane.normal))
        ):
            # In a part that is nearly symmetric, the image is nearly there.
            flat = ((back.frame(plane), face) for solid in solids for face in solid.faces if (plane := face.form.frame))
            alike = (pair for pair in flat if target.faces and pair[0].normal.degrees_to(target.plane.normal) < _ALIKE)
            ends += [plane for plane, face in alike if runs_into(plane, [face], placement)]
        if ends:
            return Target(min(ends, key=lambda plane: abs(_distance(plane, start, normal) - length)), ())
        if not is_turned and length * _distance(same.plane, start, normal) <= 0:
            raise ModelloError("geometry_failed", "It would start at or past the face that it is to end at.")
        return target if is_turned else same

    def _moves_of(self, target: Target) -> Placement:
        """How the target's body has been moved since the original was made."""
        original = self._original
        holders = (name for name in original.bodies() if target.faces and target.faces[0] in original.solid(name).faces)
        if (name := next(holders, None)) is None:
            return Placement()
        return original.pose(body := original.body_id(name)).inverse().then(self._ctx.pose(body))


def _distance(plane: Frame, start: Vec, direction: Vec) -> float:
    slope = plane.normal.dot(direction)
    return -plane.height(start) / slope if abs(slope) > MIN_SIZE else 0.0


def _has_image(target: Target, placement: Placement, solids: Sequence[Solid]) -> bool:
    if target.plane:
        image = placement.frame(target.plane)
        planes = (face.form.frame for solid in solids for face in solid.faces)
        return bool(target.faces) and any(plane and plane.is_coplanar(image) for plane in planes)
    points = [placement.point(point) for face in target.faces for point, _ in face.samples(_SAMPLES)]
    return any(solid.contains(point) is None for solid in solids for point in points)
