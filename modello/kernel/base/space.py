"""Points, axes, planes and placements as plain values, so that code outside the worker can use them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from modello.kernel.base.errors import ModelloError
from modello.kernel.base.tolerances import LAST_DIGITS, NEAR_ZERO, ON_PLANE, PARALLEL, TOUCH

_STEEP = 0.9  # a normal's z; the plane then slopes by more than about 26°
_new = tuple.__new__  # a NamedTuple's own constructor takes twice as long


class Vec(NamedTuple):
    x: float
    y: float
    z: float

    def __add__(self, other: Vec) -> Vec:  # type: ignore[override]
        (x, y, z), (a, b, c) = self, other
        return _new(Vec, (x + a, y + b, z + c))

    def __sub__(self, other: Vec) -> Vec:
        (x, y, z), (a, b, c) = self, other
        return _new(Vec, (x - a, y - b, z - c))

    def __mul__(self, factor: float) -> Vec:  # type: ignore[override]
        x, y, z = self
        return _new(Vec, (x * factor, y * factor, z * factor))

    def __rmul__(self, factor: float) -> Vec:  # type: ignore[override]
        return self * factor

    def __neg__(self) -> Vec:
        x, y, z = self
        return _new(Vec, (-x, -y, -z))

    def dot(self, other: Vec) -> float:
        (x, y, z), (a, b, c) = self, other
        return x * a + y * b + z * c

    def cross(self, other: Vec) -> Vec:
        (x, y, z), (a, b, c) = self, other
        return _new(Vec, (y * c - z * b, z * a - x * c, x * b - y * a))

    @property
    def length(self) -> float:
        return math.hypot(*self)

    def unit(self) -> Vec:
        return self * (1 / self.length)

    def across(self, direction: Vec) -> Vec:
        """The part of this vector at right angles to a unit direction."""
        return self - direction * self.dot(direction)

    def is_parallel(self, other: Vec) -> bool:
        """Whether two unit vectors lie along one line, either way round."""
        return abs(self.dot(other)) > 1 - PARALLEL

    def degrees_to(self, other: Vec) -> float:
        return math.degrees(math.atan2(self.cross(other).length, self.dot(other)))

    def rounded(self, digits: int = 6) -> list[float]:
        return [round(value, digits) + 0.0 for value in self]

    def __str__(self) -> str:
        return "[" + ", ".join(f"{value:g}" for value in self.rounded(4)) + "]"


ORIGIN, X, Y, Z = Vec(0.0, 0.0, 0.0), Vec(1.0, 0.0, 0.0), Vec(0.0, 1.0, 0.0), Vec(0.0, 0.0, 1.0)
DIRECTIONS = {"X": X, "Y": Y, "Z": Z, "-X": -X, "-Y": -Y, "-Z": -Z}
SIDES = {"top": Z, "bottom": -Z, "front": -Y, "back": Y, "left": -X, "right": X}


@dataclass(frozen=True)
class Axis:
    origin: Vec
    direction: Vec

    def distance(self, point: Vec) -> float:
        return (point - self.origin).across(self.direction).length

    def is_collinear(self, other: Axis) -> bool:
        return self.direction.is_parallel(other.direction) and self.distance(other.origin) < TOUCH


@dataclass(frozen=True)
class Frame:
    """A plane with its own coordinates; u, v and normal are right-handed unit vectors."""

    origin: Vec
    normal: Vec
    u: Vec

    @staticmethod
    def at(origin: Vec, normal: Vec) -> Frame:
        """The frame with the conventional u: X on a horizontal plane, else Z × normal."""
        return Frame(origin, normal, (X.across(normal) if normal.is_parallel(Z) else Z.cross(normal)).unit())

    @staticmethod
    def of_face(point: Vec, normal: Vec) -> Frame:
        """A flat face's frame, whose origin is the world's projected onto it."""
        return Frame.at(normal * point.dot(normal), normal)

    @staticmethod
    def common(frames: Sequence[Frame | None]) -> Frame | None:
        """The one plane that they all are, if there is one."""
        first = frames[0] if frames else None
        return first if first and all(frame and frame.is_coplanar(first) for frame in frames) else None

    @cached_property
    def v(self) -> Vec:
        return self.normal.cross(self.u)

    def point(self, u: float, v: float, height: float = 0.0) -> Vec:
        return self.origin + self.u * u + self.v * v + self.normal * height

    def uv(self, point: Vec) -> tuple[float, float]:
        return (point - self.origin).dot(self.u), (point - self.origin).dot(self.v)

    def coordinates(self, point: Sequence[float]) -> tuple[float, float]:
        """The (u, v) of a point given as such, or as a world point on the plane."""
        if len(point) == 2:
            return point[0], point[1]
        if abs(height := self.height(Vec(*point))) > ON_PLANE:
            raise ModelloError("invalid_input", f"The point {Vec(*point)} lies {abs(height):.4g} mm off the plane.")
        return self.uv(Vec(*point))

    def height(self, point: Vec) -> float:
        return (point - self.origin).dot(self.normal)

    def span(self, box: Box) -> tuple[float, float]:
        """The least and greatest height of a box above it."""
        low, high = box.span(self.normal)
        return low - self.origin.dot(self.normal), high - self.origin.dot(self.normal)

    def offset(self, distance: float) -> Frame:
        return Frame(self.origin + self.normal * distance, self.normal, self.u)

    def carried_from(self, first: Vec) -> Frame:
        """This frame with the u that it had when its normal was `first`, taken along by the least turn.

        The conventional u jumps near the horizontal. Between two steep normals it is sound, and keeps v upright.
        """
        turn = first.cross(self.normal)
        if turn.length < 10 * NEAR_ZERO or max(abs(first.z), abs(self.normal.z)) < _STEEP:
            return self
        u = Placement.rotation(Axis(ORIGIN, turn.unit()), first.degrees_to(self.normal)).vector(
            Frame.at(ORIGIN, first).u
        )
        return Frame(self.origin, self.normal, u.across(self.normal).unit())

    def is_coplanar(self, other: Frame) -> bool:
        """Whether both lie in one plane and face the same way."""
        return self.normal.dot(other.normal) > 1 - PARALLEL and abs(self.height(other.origin)) < TOUCH

    def to_json(self) -> dict[str, list[float]]:
        return {name: getattr(self, name).rounded() for name in ("origin", "u", "v", "normal")}


PLANES = {"XY": Frame(ORIGIN, Z, X), "XZ": Frame(ORIGIN, -Y, X), "YZ": Frame(ORIGIN, X, Y)}


@dataclass(frozen=True)
class Box:
    low: Vec
    high: Vec

    @staticmethod
    def around(points: Iterable[Vec]) -> Box:
        columns = list(zip(*points, strict=True))
        return Box(Vec(*map(min, columns)), Vec(*map(max, columns)))

    @staticmethod
    def union(boxes: Iterable[Box]) -> Box:
        return Box.around(corner for box in boxes for corner in (box.low, box.high))

    @property
    def size(self) -> Vec:
        return self.high - self.low

    @property
    def center(self) -> Vec:
        return (self.low + self.high) * 0.5

    @property
    def diagonal(self) -> float:
        return self.size.length

    def span(self, direction: Vec) -> tuple[float, float]:
        """The least and greatest height of the box along a direction."""
        middle = self.center.dot(direction)
        half = self.size.dot(Vec(*map(abs, direction))) / 2
        return middle - half, middle + half

    def overlaps(self, other: Box, gap: float = TOUCH) -> bool:
        a, b, c, d = self.low, self.high, other.low, other.high
        return (
            a.x <= d.x + gap and c.x <= b.x + gap
            and a.y <= d.y + gap and c.y <= b.y + gap
            and a.z <= d.z + gap and c.z <= b.z + gap
        )  # fmt: skip

    def to_json(self) -> dict[str, list[float]]:
        return {"min": self.low.rounded(), "max": self.high.rounded(), "size": self.size.rounded()}


@dataclass(frozen=True)
class Placement:
    """A move, turn, mirror or uniform scaling: where the axes and the origin go."""

    x: Vec = X
    y: Vec = Y
    z: Vec = Z
    shift: Vec = ORIGIN

    @staticmethod
    def translation(shift: Vec) -> Placement:
        return Placement(shift=shift)

    @staticmethod
    def rotation(axis: Axis, degrees: float) -> Placement:
        cos, sin, d = math.cos(math.radians(degrees)), math.sin(math.radians(degrees)), axis.direction
        return Placement._fixing(
            axis.origin, [v * cos + d.cross(v) * sin + d * (d.dot(v) * (1 - cos)) for v in (X, Y, Z)]
        )

    @staticmethod
    def mirror(plane: Frame) -> Placement:
        return Placement._fixing(plane.origin, [v - plane.normal * (2 * v.dot(plane.normal)) for v in (X, Y, Z)])

    @staticmethod
    def scaling(center: Vec, factor: float) -> Placement:
        return Placement._fixing(center, [v * factor for v in (X, Y, Z)])

    @staticmethod
    def onto(frame: Frame) -> Placement:
        """Takes the XY plane to `frame`."""
        return Placement(frame.u, frame.v, frame.normal, frame.origin)

    @staticmethod
    def _fixing(point: Vec, axes: list[Vec]) -> Placement:
        x, y, z = axes
        return Placement(x, y, z, point - Placement(x, y, z).vector(point))

    @property
    def scale(self) -> float:
        return 1.0 if self.is_rigid else self.x.length

    @property
    def is_rigid(self) -> bool:
        return abs(self.x.length - 1) < NEAR_ZERO

    @property
    def keeps_axes(self) -> bool:
        """Whether an upright box stays one."""
        return all(sorted(map(abs, axis))[1] < LAST_DIGITS for axis in (self.x, self.y, self.z))

    @property
    def mirrors(self) -> bool:
        return self.x.cross(self.y).dot(self.z) < 0

    def vector(self, vector: Vec) -> Vec:
        (a, b, c), (d, e, f), (g, h, i), (x, y, z) = self.x, self.y, self.z, vector
        return _new(Vec, (a * x + d * y + g * z, b * x + e * y + h * z, c * x + f * y + i * z))

    def point(self, point: Vec) -> Vec:
        return self.vector(point) + self.shift

    def frame(self, frame: Frame) -> Frame:
        return Frame(self.point(frame.origin), self.vector(frame.normal).unit(), self.vector(frame.u).unit())

    def inverse(self) -> Placement:
        shrink = 1 / self.x.dot(self.x)
        turn = Placement(*(Vec(*row) * shrink for row in zip(self.x, self.y, self.z, strict=True)))
        return Placement(turn.x, turn.y, turn.z, -turn.vector(self.shift))

    def then(self, after: Placement) -> Placement:
        return Placement(after.vector(self.x), after.vector(self.y), after.vector(self.z), after.point(self.shift))
