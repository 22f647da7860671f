"""What every sketch comes down to: plain curves in a plane's (u, v), each with a lasting id."""

from __future__ import annotations

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from modello.kernel.base.space import Frame, Vec
from modello.kernel.base.tolerances import NEAR_ZERO, NO_TURN, ROUND_OFF, TOUCH
from modello.kernel.planar import bspline
from modello.kernel.planar.lineage import Lineages, StoredRoles
from modello.kernel.planar.points import UV, Affine, Bounds, bounds_of, cross, degrees_of, dot, heading, uv


@dataclass(frozen=True)
class Curve:
    """`id` names the wall that the curve becomes, as in `boss.side(outline.right)`. `t` runs from 0 to 1."""

    id: str
    construction: bool = field(default=False, kw_only=True)

    if TYPE_CHECKING:

        @property
        def start(self) -> UV: ...
        @property
        def end(self) -> UV: ...
        @property
        def bounds(self) -> Bounds: ...
        def at(self, t: float) -> UV: ...
        def part(self, low: float, high: float) -> Self: ...
        def reversed(self) -> Self: ...
        def mapped(self, by: Affine) -> Curve: ...
        def samples(self) -> int: ...

    @property
    def closed(self) -> bool:
        return math.dist(self.start, self.end) <= TOUCH

    @property
    def entity(self) -> str:
        return self.id.partition(".")[0]

    def points(self) -> list[UV]:
        """Enough points along the curve to draw it."""
        count = self.samples()
        return [self.at(i / count) for i in range(count + 1)]


@dataclass(frozen=True)
class Segment(Curve):
    start: UV = field()
    end: UV = field()

    @property
    def bounds(self) -> Bounds:
        return bounds_of((self.start, self.end))

    def at(self, t: float) -> UV:
        return uv(complex(*self.start) * (1 - t) + complex(*self.end) * t)

    def part(self, low: float, high: float) -> Self:
        return replace(self, start=self.at(low), end=self.at(high))

    def reversed(self) -> Self:
        return replace(self, start=self.end, end=self.start)

    def mapped(self, by: Affine) -> Curve:
        return replace(self, start=by.point(self.start), end=by.point(self.end))

    def samples(self) -> int:
        return 1


@dataclass(frozen=True)
class Conic(Curve):
    """A stretch of the unit circle, placed by `basis`."""

    if TYPE_CHECKING:

        @property
        def start_angle(self) -> float: ...
        @property
        def sweep(self) -> float: ...
        @property
        def basis(self) -> Affine: ...

    @cached_property
    def start(self) -> UV:
        return self.at(0)

    @cached_property
    def end(self) -> UV:
        return self.start if abs(self.sweep) == 360 else self.at(1)

    @cached_property
    def bounds(self) -> Bounds:
        a, b, center = self.basis
        if abs(self.sweep) == 360:
            half = complex(math.hypot(a.real, b.real), math.hypot(a.imag, b.imag))
            return *uv(center - half), *uv(center + half)
        widest = degrees_of(complex(a.real, b.real)), degrees_of(complex(a.imag, b.imag))
        extremes = (self.share(angle + turn) for angle in widest for turn in (0, 180))
        return bounds_of([self.start, self.end, *(self.at(t) for t in extremes if t < 1)])

    def share(self, angle: float) -> float:
        """The `t` of an angle; above 1 where the curve does not reach it."""
        return (angle - self.start_angle) * math.copysign(1, self.sweep) % 360 / abs(self.sweep)

    def at(self, t: float) -> UV:
        return self.basis.point(uv(heading(self.start_angle + t * self.sweep)))

    def reversed(self) -> Self:
        return self.part(1, 0)

    def mapped(self, by: Affine) -> Curve:
        return conic(self.id, self.basis.then(by), self.start_angle, self.sweep, self.construction)

    def samples(self) -> int:
        return max(2, math.ceil(abs(self.sweep) / 5))


@dataclass(frozen=True)
class Arc(Conic):
    """A circular arc from `start_angle` through the signed `sweep`, in degrees; a sweep of 360 is a circle."""

    center: UV
    radius: float
    start_angle: float = 0.0
    sweep: float = 360.0

    @property
    def basis(self) -> Affine:
        return Affine(self.radius, self.radius * 1j, complex(*self.center))

    def at(self, t: float) -> UV:
        spoke = self.radius * heading(self.start_angle + t * self.sweep)
        return self.center[0] + spoke.real, self.center[1] + spoke.imag

    def part(self, low: float, high: float) -> Self:
        start, sweep = self.start_angle + low * self.sweep, (high - low) * self.sweep
        return type(self)(self.id, self.center, self.radius, start, sweep, construction=self.construction)


@dataclass(frozen=True)
class EllipseArc(Conic):
    """`radii` lie along u and v before `rotation`. The angles are the ellipse's parameter, in degrees."""

    center: UV
    radii: UV
    rotation: float = 0.0
    start_angle: float = 0.0
    sweep: float = 360.0

    @cached_property
    def basis(self) -> Affine:
        turn = heading(self.rotation)
        return Affine(self.radii[0] * turn, self.radii[1] * turn * 1j, complex(*self.center))

    def part(self, low: float, high: float) -> Self:
        return replace(self, start_angle=self.start_angle + low * self.sweep, sweep=(high - low) * self.sweep)


@dataclass(frozen=True)
class Spline(Curve):
    """A B-spline with its full, clamped knot vector."""

    poles: tuple[UV, ...]
    degree: int
    knots: tuple[float, ...]
    weights: tuple[float, ...] | None = None

    @staticmethod
    def of(id: str, poles: Sequence[bspline.Pole], knots: Sequence[float], construction: bool = False) -> Spline:
        weights = tuple(weight for _, weight in poles)
        rational = weights if max(weights) - min(weights) > NEAR_ZERO else None
        places = tuple(map(bspline.place, poles))
        return Spline(id, places, len(knots) - len(poles) - 1, tuple(knots), rational, construction=construction)

    @property
    def start(self) -> UV:
        return self.poles[0]

    @property
    def end(self) -> UV:
        return self.poles[-1]

    @cached_property
    def bounds(self) -> Bounds:
        return bounds_of(self.poles)

    @cached_property
    def weighted(self) -> list[bspline.Pole]:
        weights = self.weights or [1.0] * len(self.poles)
        return [(complex(*pole) * weight, weight) for pole, weight in zip(self.poles, weights, strict=True)]

    @cached_property
    def beziers(self) -> list[tuple[float, float, list[bspline.Pole]]]:
        return bspline.beziers(self.weighted, self.knots, self.degree)

    def knot(self, t: float) -> float:
        return self.knots[0] * (1 - t) + self.knots[-1] * t

    def share(self, knot: float) -> float:
        return (knot - self.knots[0]) / (self.knots[-1] - self.knots[0])

    def at(self, t: float) -> UV:
        knot = self.knot(t)
        span = bspline.span_at(self.knots, self.degree, knot)
        return bspline.place(bspline.blossom(self.weighted, self.knots, span, [knot] * self.degree))

    def part(self, low: float, high: float) -> Spline:
        stretch = bspline.clamped(self.weighted, self.knots, self.degree, self.knot(low), self.knot(high))
        return Spline.of(self.id, *stretch, self.construction)

    def reversed(self) -> Self:
        knots = tuple(-knot for knot in self.knots[::-1])
        return replace(self, poles=self.poles[::-1], knots=knots, weights=self.weights and self.weights[::-1])

    def mapped(self, by: Affine) -> Curve:
        return replace(self, poles=tuple(map(by.point, self.poles)))

    def samples(self) -> int:
        return 4 * self.degree * (len(self.poles) - self.degree)


@dataclass(frozen=True)
class Sketch:
    id: str
    frame: Frame
    curves: tuple[Curve, ...]
    face: str | None = None  # the face that it lies on, which settles the body for features made from it
    lineages: Lineages = field(default_factory=dict, hash=False)
    roles: StoredRoles = ()  # which loops are holes; with none, their nesting decides
    warnings: tuple[tuple[str, str], ...] = ()  # each a code and a sentence
    memo: dict[str, Any] = field(default_factory=dict, init=False, compare=False, repr=False)


def polyline(curve: Curve, frame: Frame) -> list[Vec]:
    """The curve in world space, for drawing."""
    return [frame.point(*point) for point in curve.points()]


def conic(id: str, basis: Affine, start: float, sweep: float, construction: bool = False) -> Curve:
    """The arc, or else the elliptical arc, that `basis` makes of a stretch of the unit circle."""
    a, b, center = basis
    if cross(a, b) < 0:
        b, start, sweep = -b, -start, -sweep
    if abs(a * 1j - b) < ROUND_OFF * abs(a):
        return Arc(id, uv(center), abs(a), start + degrees_of(a), sweep, construction=construction)
    lead = math.degrees(math.atan2(2 * dot(a, b), dot(a, a) - dot(b, b))) / 2  # the parameter of the major axis
    major, minor = (Affine(a, b).vector(heading(lead + turn)) for turn in (0, 90))
    radii = abs(major), abs(minor)
    return EllipseArc(id, uv(center), radii, degrees_of(major), start - lead, sweep, construction=construction)


def bent(id: str, start: UV, end: UV, sweep: float) -> Curve:
    """The arc between two points that turns left by `sweep` degrees; a line if that is next to nothing."""
    first, chord = complex(*start), complex(*end) - complex(*start)
    if abs(chord * math.tan(math.radians(sweep) / 4)) < TOUCH or abs(sweep) < NO_TURN:
        return Segment(id, start, end)
    half = heading(sweep / 2)
    spoke = -chord / 2 * (1 + 1j * half.real / half.imag)
    return Arc(id, uv(first - spoke), abs(spoke), degrees_of(spoke), sweep)


def sweep_through(start: UV, mid: UV, end: UV) -> float:
    """How far the arc through three points turns left, in degrees."""
    a, b, c = complex(*start), complex(*mid), complex(*end)
    return 2 * math.degrees(cmath.phase((c - b) * (b - a).conjugate()))
