"""A blend as it looks in the plane across its edge, where each face is a line or a circle. Plain arithmetic."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

from modello.kernel.base.space import ORIGIN, Vec


@dataclass(frozen=True)
class Side:
    """One of the edge's faces. Points are offsets from the edge."""

    along: Vec  # away from the edge
    facing: Vec  # the normal on the side where the other face is
    curvature: float  # positive where it bends that way

    def at_chord(self, chord: float) -> Vec | None:
        rise = self.curvature * chord**2 / 2
        return None if abs(rise) > chord else self.along * math.sqrt(chord**2 - rise**2) + self.facing * rise

    def distance(self, point: Vec) -> float:
        """How far along the face a point of it lies."""
        ahead, bend = self.along.dot(point), abs(self.curvature)
        if not bend:
            return ahead
        return math.atan2(ahead * bend, 1 - self.curvature * self.facing.dot(point)) % math.tau / bend

    def gap(self, point: Vec) -> float:
        """Near the face, how far a point is from it."""
        return abs(self.facing.dot(point) - self.curvature * point.dot(point) / 2)


@dataclass(frozen=True)
class Section:
    corner: Vec
    tangent: Vec
    sides: tuple[Side, Side]
    contacts: tuple[Vec, Vec]  # where the blend meets each face, from the corner
    center: Vec | None = None  # of a fillet's ball, from the corner

    @cached_property
    def setbacks(self) -> tuple[float, float]:
        """How much of each face's width the blend takes."""
        return self.sides[0].distance(self.contacts[0]), self.sides[1].distance(self.contacts[1])

    @property
    def reach(self) -> float:
        return max(self.setbacks)

    def on_blend(self, fraction: float) -> Vec:
        """From the first contact to the second."""
        chord = self.contacts[0] * (1 - fraction) + self.contacts[1] * fraction
        if self.center is None:
            return chord
        return self.center + (chord - self.center).unit() * (self.contacts[0] - self.center).length

    def on_side(self, index: int, fraction: float) -> Vec:
        """From the corner to a contact."""
        return self.sides[index].at_chord(self.contacts[index].length * fraction) or ORIGIN

    def gap(self, point: Vec) -> float:
        """How far a point is from the blend's line or circle."""
        first, second = self.contacts
        if self.center is None:
            return (point - first).across((second - first).unit()).length
        return abs((point - self.center).length - (first - self.center).length)

    @cached_property
    def sliver(self) -> tuple[float, Vec]:
        """The area between the faces and the blend, and its centre."""
        first, second = self.contacts
        area = first.cross(second).dot(self.tangent) / 2
        parts = [
            (area, (first + second) * (area / 3)),
            self._bulge(ORIGIN, self.on_side(0, 0.5), first),
            self._bulge(first, self.on_blend(0.5), second),
            self._bulge(second, self.on_side(1, 0.5), ORIGIN),
        ]
        total = sum(size for size, _ in parts)
        return abs(total), sum((moment for _, moment in parts), ORIGIN) * (1 / total)

    def _bulge(self, start: Vec, via: Vec, end: Vec) -> tuple[float, Vec]:
        """The signed area between an arc and its chord, and its moment."""
        chord = end - start
        half = math.atan2((via - start).cross(end - via).dot(self.tangent), (via - start).dot(end - via))
        if abs(half) < 1e-4:
            return 0.0, ORIGIN
        radius, out = chord.length / (2 * math.sin(half)), chord.unit().cross(self.tangent)
        area = radius**2 * (half - math.sin(2 * half) / 2)
        return area, ((start + end) * 0.5 - out * (radius * math.cos(half))) * area + out * (chord.length**3 / 12)


def bevelled(corner: Vec, tangent: Vec, sides: tuple[Side, Side], distances: tuple[float, float]) -> Section | None:
    """None where a face curves back before the distance is reached."""
    first, second = sides[0].at_chord(distances[0]), sides[1].at_chord(distances[1])
    return Section(corner, tangent, sides, (first, second)) if first and second else None


def rounded(corner: Vec, tangent: Vec, sides: tuple[Side, Side], radius: float) -> Section | None:
    """None where no ball of that radius touches both faces."""
    a, b = sides
    if radius * max(a.curvature, b.curvature) > 1 - 1e-9:
        return None

    def with_heights(over_a: float, over_b: float) -> Vec:
        return b.along * (over_a / a.facing.dot(b.along)) + a.along * (over_b / b.facing.dot(a.along))

    # For each side, facing·c = r + curvature (c·c − r²) / 2. So c = flat + bend q, with q = c·c − r².
    flat, bend = with_heights(radius, radius), with_heights(a.curvature / 2, b.curvature / 2)
    linear, constant = 1 - 2 * flat.dot(bend), flat.dot(flat) - radius**2
    square = linear**2 - 4 * bend.dot(bend) * constant
    if square < -1e-12 or linear <= 0:
        return None
    center = flat + bend * (2 * constant / (linear + math.sqrt(max(square, 0))))
    first, second = (center - (side.facing - center * side.curvature).unit() * radius for side in sides)
    return Section(corner, tangent, sides, (first, second), center)
