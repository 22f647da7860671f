"""Proves that a column passes clear of an edge, seen along the column's axis. In doubt, the answer is no."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from OCP.TopoDS import TopoDS_Edge

from modello.kernel.base.space import Box, Frame, Vec
from modello.kernel.geometry.brep.shapes import box_of, position
from modello.kernel.geometry.brep.surface_info import Form, curve_form
from modello.kernel.geometry.brep.topology import edge_vertices

MARGIN = 1e-3  # mm; anything closer is left to the boolean


class EdgeFacts(NamedTuple):
    form: Form
    ends: tuple[Vec, Vec]
    box: Box

    @staticmethod
    def of(edge: TopoDS_Edge) -> "EdgeFacts":
        first, last = map(position, edge_vertices(edge))
        return EdgeFacts(curve_form(edge), (first, last), box_of(edge))


@dataclass(frozen=True)
class Footprint:
    """All points within `radius` of a rectangle centred on the frame's origin."""

    frame: Frame
    half_width: float
    half_height: float
    radius: float

    def reach(self, way: Vec) -> float:
        """How far it extends from its centre along a direction."""
        across = way.across(self.frame.normal).length
        return (
            self.half_width * abs(way.dot(self.frame.u))
            + self.half_height * abs(way.dot(self.frame.v))
            + self.radius * across
        )

    def box(self, low: float, high: float) -> Box:
        """Around the column between two heights, with the margin."""
        (ux, uy, uz), (vx, vy, vz), (nx, ny, nz) = self.frame.u, self.frame.v, self.frame.normal
        a, b, half = self.half_width, self.half_height, (high - low) / 2
        size = Vec(
            *(
                a * abs(u) + b * abs(v) + self.radius * math.hypot(u, v) + half * abs(n) + MARGIN
                for u, v, n in ((ux, vx, nx), (uy, vy, ny), (uz, vz, nz))
            )
        )
        center = self.frame.origin + self.frame.normal * (low + half)
        return Box(center - size, center + size)

    def clears(self, edge: EdgeFacts) -> bool:
        if edge.form.type == "line":
            return self._clears_hull(edge.ends)
        axis, radius = edge.form.axis, edge.form.radius
        if axis and radius and axis.direction.is_parallel(self.frame.normal):
            u, v = map(abs, self.frame.uv(axis.origin))
            nearest = math.hypot(max(u - self.half_width, 0), max(v - self.half_height, 0)) - self.radius
            furthest = math.hypot(u + self.half_width, v + self.half_height) + self.radius
            if nearest > radius + MARGIN or furthest < radius - MARGIN:
                return True
        return any(self._beyond(edge.box.span(way), way) for way in self._partings(edge.box.center))

    def clears_footprint(self, other: "Footprint") -> bool:
        if not self.frame.normal.is_parallel(other.frame.normal):
            return False
        apart = other.frame.origin - self.frame.origin
        ways = (*self._partings(other.frame.origin), other.frame.u, other.frame.v)
        return any(abs(apart.dot(way)) > self.reach(way) + other.reach(way) + MARGIN for way in ways)

    def _clears_hull(self, ends: tuple[Vec, Vec]) -> bool:
        side = (ends[1] - ends[0]).cross(self.frame.normal)
        ways = [*([side.unit()] if side.length > 1e-9 else []), *self._partings(ends[0]), *self._partings(ends[1])[2:]]
        return any(self._beyond(sorted(end.dot(way) for end in ends), way) for way in ways)

    def _partings(self, point: Vec) -> list[Vec]:
        """Directions worth trying for a gap between the footprint and something at that point."""
        toward = (point - self.frame.origin).across(self.frame.normal)
        return [self.frame.u, self.frame.v, *([toward.unit()] if toward.length > 1e-9 else [])]

    def _beyond(self, span: tuple[float, float] | list[float], way: Vec) -> bool:
        center, reach = self.frame.origin.dot(way), self.reach(way) + MARGIN
        return span[0] > center + reach or span[1] < center - reach
