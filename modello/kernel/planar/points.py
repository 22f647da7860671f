"""Arithmetic on (u, v) points, and quick ways to find those that are close."""

import cmath
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from modello.kernel.base.tolerances import TOUCH

UV = tuple[float, float]
Bounds = tuple[float, float, float, float]  # least u, least v, greatest u, greatest v
PROBE = 0.4371  # along a curve; off its middle, where symmetric sketches tend to touch


def uv(point: complex) -> UV:
    return point.real, point.imag


def cross(a: complex, b: complex) -> float:
    return a.real * b.imag - a.imag * b.real


def dot(a: complex, b: complex) -> float:
    return a.real * b.real + a.imag * b.imag


def heading(degrees: float) -> complex:
    """The unit vector at this angle, exact along the axes."""
    quarters, rest = divmod(degrees, 90)
    if math.isnan(rest):  # from a damaged file, whose reader refuses the points that result
        return complex(rest, rest)
    return (1 + 0j, 1j, -1 + 0j, -1j)[int(quarters) % 4] * cmath.rect(1, math.radians(rest))


def degrees_of(vector: complex) -> float:
    return math.degrees(cmath.phase(vector))


def rounded(point: UV, digits: int = 6) -> list[float]:
    return [round(value, digits) + 0.0 for value in point]


def shown(point: UV) -> str:
    return "({:.10g}, {:.10g})".format(*rounded(point, 4))


def bounds_of(points: Iterable[UV]) -> Bounds:
    us, vs = zip(*points, strict=True)
    return min(us), min(vs), max(us), max(vs)


def united(boxes: Iterable[Bounds]) -> Bounds:
    left, bottom, right, top = zip(*boxes, strict=True)
    return min(left), min(bottom), max(right), max(top)


def within(bounds: Bounds, point: UV, gap: float = 0.0) -> bool:
    return bounds[0] - gap <= point[0] <= bounds[2] + gap and bounds[1] - gap <= point[1] <= bounds[3] + gap


class Affine(NamedTuple):
    """A map of the plane: where the u and v axes and the origin go."""

    u: complex = 1
    v: complex = 1j
    shift: complex = 0

    def vector(self, vector: complex) -> complex:
        return self.u * vector.real + self.v * vector.imag

    def point(self, point: UV) -> UV:
        return uv(self.u * point[0] + self.v * point[1] + self.shift)

    def then(self, after: "Affine") -> "Affine":
        return Affine(after.vector(self.u), after.vector(self.v), after.vector(self.shift) + after.shift)


class Points:
    """Numbers points so that those within `reach` of an earlier one get its number."""

    def __init__(self, reach: float = TOUCH) -> None:
        self.reach = reach
        self.places: list[UV] = []
        self._cells: dict[tuple[int, int], list[int]] = {}

    def number(self, point: UV) -> int:
        # A point is filed in each cell that its reach meets, so a look-up reads one cell.
        size, (u, v) = 16 * self.reach, point
        u, v = u / size + 0.37, v / size + 0.37  # keeps round coordinates off the cells' borders
        for known in self._cells.get((math.floor(u), math.floor(v)), ()):
            if math.dist(self.places[known], point) <= self.reach:
                return known
        for cell in {(math.floor(u + du), math.floor(v + dv)) for du in (-0.07, 0.07) for dv in (-0.07, 0.07)}:
            self._cells.setdefault(cell, []).append(len(self.places))
        self.places.append(point)
        return len(self.places) - 1


class BoxTree:
    """Finds the boxes that meet a box, in logarithmic time."""

    def __init__(self, boxes: Sequence[Bounds]) -> None:
        self._boxes = boxes
        self._root = self._branch(list(range(len(boxes)))) if boxes else []

    def _branch(self, members: list[int]) -> list:
        boxes = self._boxes
        if len(members) <= 8:
            return [(boxes[member], member) for member in members]
        left, bottom, right, top = bounds_of(
            (boxes[m][0] + boxes[m][2], boxes[m][1] + boxes[m][3]) for m in members[:: 1 + len(members) // 16]
        )
        axis = int(top - bottom > right - left)
        members.sort(key=lambda member: boxes[member][axis] + boxes[member][axis + 2])
        halves = self._branch(members[: len(members) // 2]), self._branch(members[len(members) // 2 :])
        return [(united(box for box, _ in half), half) for half in halves]

    def meeting(self, box: Bounds, gap: float = TOUCH) -> Iterator[int]:
        left, bottom, right, top = box[0] - gap, box[1] - gap, box[2] + gap, box[3] + gap
        branches = [self._root]
        for branch in branches:
            for (u0, v0, u1, v1), inside in branch:
                if u0 <= right and left <= u1 and v0 <= top and bottom <= v1:
                    if type(inside) is int:
                        yield inside
                    else:
                        branches.append(inside)

    def pairs(self, gap: float = TOUCH) -> Iterator[tuple[int, int]]:
        for first, box in enumerate(self._boxes):
            yield from ((first, second) for second in sorted(self.meeting(box, gap)) if second > first)
