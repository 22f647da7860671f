"""Paths as named legs, and how a profile that follows one is carried and turned."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import cast

import numpy as np
from OCP.Geom import Geom_BSplineCurve, Geom_Circle

from modello.kernel.base.errors import ModelloError
from modello.kernel.base.limits import MIN_SIZE
from modello.kernel.base.space import ORIGIN, Axis, Frame, Placement, Vec
from modello.kernel.base.tolerances import TOUCH
from modello.kernel.geometry.brep import guards
from modello.kernel.geometry.brep.nurbs import Array
from modello.kernel.geometry.brep.shapes import ax2, vec
from modello.kernel.geometry.create import profiles
from modello.kernel.geometry.create.sweeps.space_loops import Strand
from modello.kernel.planar.curves import Sketch

MAX_LEGS = 1_000
_ON_PLANE = 1e-3  # mm; a path's end that was typed with rounded figures still counts


@dataclass(frozen=True)
class Leg:
    strand: Strand
    normal: Vec | None = None  # of the plane that it curves in

    @property
    def is_straight(self) -> bool:
        return self.normal is None

    def heading(self, t: float) -> Vec:
        velocity = self.strand.velocity(t)
        return (velocity if velocity.length > 1e-9 else self.strand.velocity(t + math.copysign(1e-6, 0.5 - t))).unit()

    def frame(self, t: float) -> Frame:
        point, heading = self.strand.at(t), self.heading(t)
        return Frame(point, heading, self.normal) if self.normal else Frame.at(point, heading)

    def motion(self, t: float) -> Placement:
        return self._undone.then(Placement.onto(self.frame(t)))

    @cached_property
    def _undone(self) -> Placement:
        return inverse(Placement.onto(self.frame(0)))

    @cached_property
    def places(self) -> Array:
        return np.append(self.strand.places(32), 1.0)

    @cached_property
    def turns(self) -> Array:
        """In radians about the normal, from each of its `places` to the next."""
        headings = np.array([self.heading(t) for t in self.places.tolist()])
        sines = np.cross(headings[:-1], headings[1:]) @ (self.normal or ORIGIN)
        return np.arctan2(sines, (headings[:-1] * headings[1:]).sum(axis=1))

    def curvature(self, t: float) -> float:
        """Positive where it turns about the normal."""
        curve, at = self.strand.curve, self.strand.low + t * (self.strand.high - self.strand.low)
        first, second = vec(curve.DN(at, 1)), vec(curve.DN(at, 2))
        return first.cross(second).dot(self.normal or ORIGIN) / max(first.length, 1e-9) ** 3

    def pieces(self) -> list[Leg]:
        """Each turns so little that it stays on its own side of the planes at its ends."""
        swing = np.append(0, np.cumsum(np.abs(self.turns)))
        count = math.ceil(swing[-1] / (math.pi if self.strand.axis else math.pi / 2) - 1e-6)
        cuts = np.interp(np.linspace(0, swing[-1], count + 1), swing, self.places)[1:-1]
        if self.strand.joints:  # a cut just beside a knot would leave a span too short to fit
            cuts = self.places[np.abs(self.places[:, None] - cuts).argmin(axis=0)]
        return [replace(self, strand=self.strand.part(*ends)) for ends in pairwise(sorted({0, *cuts.tolist(), 1}))]


@dataclass(frozen=True)
class Path:
    legs: Sequence[Leg]

    @property
    def closed(self) -> bool:
        return (self.legs[-1].strand.at(1) - self.legs[0].strand.at(0)).length < 10 * TOUCH

    def reversed(self) -> Path:
        return Path([replace(leg, strand=leg.strand.reversed()) for leg in reversed(self.legs)])

    @cached_property
    def carriages(self) -> list[Placement]:
        """What takes a profile from the path's start to the start of each leg, and last of all round to the first."""
        found = [Placement()]
        for leg, after in zip(self.legs, [*self.legs[1:], self.legs[0]], strict=True):
            swivel = turning(leg.strand.at(1), leg.heading(1), after.heading(0))
            found.append(found[-1].then(leg.motion(1)).then(swivel))
        return found

    def station(self, plane: Frame) -> tuple[int, float]:
        """The leg and the place on it at which it passes through a profile's plane, nearest to the plane's origin."""
        found = [(index, t) for index, leg in enumerate(self.legs) for t in _crossings(leg, plane)]
        if not found:
            raise ModelloError(
                "invalid_input",
                f"The path never meets the profile's plane: it starts at {self.legs[0].strand.at(0)}, and the "
                f"profile lies at {plane.origin}. Start the path on that plane.",
                field="path",
            )

        def rank(place: tuple[int, float]) -> tuple[bool, float, float]:
            leg, t = self.legs[place[0]], place[1]
            squareness = abs(leg.heading(t).dot(plane.normal))
            return squareness < 1e-3, round((leg.strand.at(t) - plane.origin).length, 5), -round(squareness, 9)

        return min(found, key=rank)


def _crossings(leg: Leg, plane: Frame) -> list[float]:
    heights = {t: plane.height(leg.strand.at(t)) for t in leg.places.tolist()}
    heights |= {t: 0.0 for t in (0.0, 1.0) if abs(heights[t]) < _ON_PLANE}
    found = [t for t, height in heights.items() if not height]
    for low, high in pairwise(heights):
        if (first := heights[low]) * heights[high] < 0:
            for _ in range(50):
                middle = (low + high) / 2
                low, high = (middle, high) if plane.height(leg.strand.at(middle)) * first > 0 else (low, middle)
            found.append(low)
    return found


def inverse(placement: Placement) -> Placement:
    """Of a rigid placement."""
    turn = Placement(*(Vec(*row) for row in zip(placement.x, placement.y, placement.z, strict=True)))
    return replace(turn, shift=-turn.vector(placement.shift))


def turning(pivot: Vec, before: Vec, after: Vec) -> Placement:
    """The least rotation that takes one direction to another."""
    axis = before.cross(after)
    return (
        Placement.rotation(Axis(pivot, axis.unit()), before.degrees_to(after)) if axis.length > 1e-12 else Placement()
    )


def drawn_path(sketch: Sketch) -> Path:
    strands = [part for edge, id in profiles.chain(sketch) for part in _smooth_parts(Strand.of(edge, id))]
    _limited(strands)
    return Path([Leg(strand, None if strand.is_straight else sketch.frame.normal) for strand in strands])


def _smooth_parts(strand: Strand) -> list[Strand]:
    """A spline may have corners of its own."""
    corners = [place for place, smoothness in strand.joints if smoothness < 1]
    if not corners:
        return [strand]
    parts = []
    for number, ends in enumerate(pairwise([0.0, *corners, 1.0]), 1):
        part, curve = strand.part(*ends), cast(Geom_BSplineCurve, strand.curve.Copy())
        curve.Segment(part.low, part.high)
        parts.append(replace(part, id=f"{strand.id}.{number}", curve=curve))
    return parts


def polyline_path(points: Sequence[Vec], bend_radius: float | None) -> Path:
    """Legs `leg1`, `leg2`, … from point to point, with `bend1` after the first. Ending at the start closes it."""
    _limited(points[1:])
    for a, b in pairwise(points):
        if (b - a).length < MIN_SIZE:
            raise ModelloError("invalid_input", f"The path has the point {a} twice in a row.", field="path")
    lines = [Leg(Strand.line(f"leg{number}", *ends)) for number, ends in enumerate(pairwise(points), 1)]
    if not bend_radius:
        return Path(lines)
    corners = zip(lines, lines[1:] + lines[:1] * Path(lines).closed, strict=False)
    bends = {index: _bend(f"bend{index + 1}", *pair, bend_radius) for index, pair in enumerate(corners)}
    legs = []
    for index, line in enumerate(lines):
        lead, (tail, bend) = bends.get((index - 1) % len(lines), (0.0, None))[0], bends.get(index, (0.0, None))
        strand = line.strand
        if (rest := strand.high - lead - tail) < -TOUCH:
            raise guards.failure(
                f"A bend radius of {bend_radius:g} needs {lead + tail:.4g} of {strand.id}, which is {strand.high:.4g} "
                f"long: it has room for a radius of {bend_radius * strand.high / (lead + tail):.4g}."
            )
        legs += [Leg(replace(strand, low=lead, high=lead + rest))] if rest > TOUCH else []
        legs += [bend] if bend else []
    return Path(legs)


def _bend(id: str, before: Leg, after: Leg, radius: float) -> tuple[float, Leg | None]:
    """How much it takes from each leg, and the arc."""
    reversal(before, after)
    inward, outward = before.heading(1), after.heading(0)
    angle = math.radians(inward.degrees_to(outward))
    if angle * radius < MIN_SIZE:
        return 0.0, None
    setback, normal = radius * math.tan(angle / 2), inward.cross(outward).unit()
    spoke = inward.cross(normal)
    center = before.strand.at(1) - inward * setback - spoke * radius
    return setback, Leg(Strand(id, Geom_Circle(ax2(Frame(center, normal, spoke)), radius), 0.0, angle), normal)


def reversal(before: Leg, after: Leg) -> None:
    if before.heading(1).degrees_to(after.heading(0)) > 179.9:
        raise guards.failure(f"The path turns straight back on itself at {after.strand.at(0)}.")


def _limited(legs: Sequence[object]) -> None:
    if len(legs) > MAX_LEGS:
        raise ModelloError("limit_exceeded", f"A path of {len(legs)} legs is past the limit of {MAX_LEGS}.")
