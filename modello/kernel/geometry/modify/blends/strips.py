"""A chamfer's surface: ruled between its contact curves, which are marched on the two faces."""

from __future__ import annotations

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np
from OCP.BRepAdaptor import BRepAdaptor_Curve2d
from OCP.Geom import Geom_BSplineSurface, Geom_Circle, Geom_ConicalSurface, Geom_CylindricalSurface
from OCP.gp import gp_Ax3
from OCP.TopAbs import TopAbs_Orientation

from modello.kernel.base.limits import MIN_SIZE
from modello.kernel.base.space import Frame, Vec
from modello.kernel.base.tolerances import TOUCH
from modello.kernel.geometry.brep.nurbs import Array, Basis, interpolated, spline_surface
from modello.kernel.geometry.brep.shapes import ax2
from modello.kernel.geometry.brep.topology import topology_of
from modello.kernel.geometry.modify.blends.blend import Blend
from modello.kernel.geometry.modify.direct.edge_curves import Span, span_of
from modello.kernel.geometry.modify.marching import FIT, ROUNDS, SETTLED, Foot, Surface, common_point, plane_at, segment

_TABLE = (1 - np.cos(np.linspace(0, math.pi, 257))) / 2  # fractions at which an edge's length is noted
_STALLED = 0.02  # of its mean speed; a Bézier curve whose handle is drawn in stops at that end
_WORST_FIT = 1e-3  # of the distance


class Station(NamedTuple):
    point: Vec
    tangent: Vec
    feet: tuple[Foot, Foot]  # on the two faces


class Spine:
    """A blend's edge by distance along it. Past an end it follows the next edge, or else where its faces meet."""

    def __init__(self, blend: Blend) -> None:
        self.blend, uses = blend, topology_of(blend.edge.solid).uses_of(blend.shape)
        self.faces = [face for face, _ in uses]
        self.surfaces = [Surface.of(face) for face in self.faces]
        self._pcurves = [BRepAdaptor_Curve2d(edge, face.shape) for face, edge in uses]
        span = span_of(blend.shape)
        backwards = blend.shape.Orientation() == TopAbs_Orientation.TopAbs_REVERSED
        self.span = Span(span.curve, span.last, span.first) if backwards else span
        self._fractions = np.array([0.0, 1.0]) if blend.form.type in ("line", "circle") else _TABLE
        points = np.array([self.span.at(fraction) for fraction in self._fractions.tolist()])
        steps = np.linalg.norm(np.diff(points, axis=0), axis=1) if len(points) > 2 else [blend.length]
        self._distances = np.cumsum([0.0, *steps])
        self.length = float(self._distances[-1])
        self.onward: dict[int, tuple[Spine, int]] = {}  # for an end, the spine that continues it, and its end there
        self._stalls = [end for end in (0, 1) if self.span.velocity(end).length < _STALLED * self.length]

    def at(self, distance: float) -> Station:
        if distance < 0 or distance > self.length:
            end = int(distance > 0)
            return self._beyond(end, distance - end * self.length)
        fraction = float(np.interp(distance, self._distances, self._fractions))
        parameter, heading = self.span.parameter(fraction), fraction
        # At a stall the tangent turns while the point stands still, which would fold the contacts.
        for end in self._stalls:
            lead = min(0.1, max(self.blend.sizes) / self.length) * (1 - abs(fraction - end)) ** 4
            heading = abs(end - math.hypot(heading - end, lead))
        first, second = (
            surface.at(*curve.Value(parameter).Coord())
            for surface, curve in zip(self.surfaces, self._pcurves, strict=True)
        )
        return Station(self.span.at(fraction), self.span.velocity(heading).unit(), (first, second))

    @cached_property
    def ends(self) -> tuple[Station, Station]:
        return self.at(0.0), self.at(self.length)

    def contact(self, distance: float, side: int) -> Foot:
        """The point of a face, square across from the edge, that is the chamfer's distance from it."""
        center, tangent, feet = self.at(distance)
        foot, size = feet[side], self.blend.sizes[side]
        for _ in range(ROUNDS):
            normal = foot.normal.across(tangent)
            if abs(foot.height(center)) >= size * normal.length:
                break
            rise, up = -foot.height(center) / normal.length, normal.unit()
            point = center + up * rise + up.cross(tangent) * (math.sqrt(size**2 - rise**2) * (1 - 2 * side))
            foot = foot.toward(point)
            if abs(foot.height(point)) < SETTLED:
                return foot._replace(point=point)
        raise self.blend.misfit(f"face {self.faces[side].names[0]} curves back too soon near {center}")

    def abreast(self, point: Vec, distance: float) -> float:
        """The distance, near the one given, at which a point is square across from the edge."""
        for _ in range(ROUNDS):
            station = self.at(distance)
            distance += (step := (point - station.point).dot(station.tangent))
            if abs(step) < FIT:
                break
        return distance

    def _beyond(self, end: int, further: float) -> Station:
        here = self.ends[end]

        def marched(step: float) -> Station:
            if end in self.onward:
                spine, its = self.onward[end]
                point, tangent, _ = spine.at(abs(its * spine.length - min(abs(step), spine.length)))
                return Station(point, -tangent if its == end else tangent, here.feet)
            near = here.point + here.tangent * step
            point, (first, second, _) = common_point([*here.feet, plane_at(near, here.tangent)], near)
            way = first.normal.cross(second.normal).unit()
            return Station(point, way * math.copysign(1, way.dot(here.tangent)), (first, second))

        start, there = marched(0.0), marched(further)  # neither starts quite where this ends, nor quite its way
        kink = here.tangent - start.tangent
        point = here.point + there.point - start.point + kink * further
        return Station(point, (there.tangent + kink).unit(), there.feet)


class Strip:
    """`joins[end, side]` is where a contact must end, to meet that of a strip which continues this one."""

    def __init__(self, blend: Blend) -> None:
        self.blend, self.spine = blend, Spine(blend)
        self.joins: dict[tuple[int, int], Vec] = {}
        self.is_exact = bool(blend.track)  # a plane, a cone or a cylinder
        self.margins = [0.0, 0.0]  # how far it runs on past the edge's ends

    @cached_property
    def seeds(self) -> list[Foot]:
        """A point of its surface at each end of the edge."""
        middles = [(self.spine.contact(d, 0).point + self.spine.contact(d, 1).point) * 0.5 for d in self._ends]
        surface, starts = self._analytic(middles[0]) or (Surface(self._ruled()), [(0.0, 0.5), (1.0, 0.5)])
        return [surface.at(*start).toward(middle) for start, middle in zip(starts, middles, strict=True)]

    def cover(self, end: int, point: Vec) -> bool:
        """Lengthens the surface if it stops short of a point. True if it did."""
        foot = self.seeds[end].toward(point)
        short = (foot.below(point) - foot.point).across(foot.dv.unit()).length
        if short < FIT or foot.u != end or not self._is_fitted:
            return False
        self.margins[end] += 1.5 * short + 0.05 * max(self.blend.sizes)
        del self.seeds
        return True

    def contact_curve(self, side: int, start: Vec, end: Vec) -> Span | None:
        """Between a point near each end of the edge. None if they have passed each other."""
        track, section = self.blend.track, self.blend.section()
        if self._is_fitted:
            first, last = (seed.toward(point).u for seed, point in zip(self.seeds, (start, end), strict=True))
            span = Span(self.seeds[0].surface.geometry.VIso(1 - side), first, last)
        elif not (track and section and self.blend.form.radius):
            return segment(start, end) if (end - start).dot(self.spine.ends[0].tangent) > MIN_SIZE else None
        else:
            offset = section.corner + section.contacts[side] - track.origin
            hub = track.origin + track.direction * offset.dot(track.direction)
            spokes = [(self.blend.at(at)[0] - track.origin).unit() for at in (0, 1)]
            if (radius := offset.dot((section.corner - track.origin).unit())) < MIN_SIZE:
                return None
            first, last = (
                math.atan2(spoke.cross(point - hub).dot(track.direction), spoke.dot(point - hub))
                for spoke, point in zip(spokes, (start, end), strict=True)
            )
            circle = Geom_Circle(ax2(Frame(hub, track.direction, (start - hub).across(track.direction).unit())), radius)
            span = Span(circle, 0.0, last - first + self.spine.length / self.blend.form.radius)
        return span if span.last > span.first and (span.at(0.5) - start).length > MIN_SIZE / 2 else None

    @property
    def _ends(self) -> tuple[float, float]:
        return 0.0, self.spine.length

    @property
    def _is_fitted(self) -> bool:
        return isinstance(self.seeds[0].surface.geometry, Geom_BSplineSurface)

    def _analytic(self, middle: Vec) -> tuple[Surface, list[tuple[float, float]]] | None:
        """The plane, cone or cylinder that it is, with rough parameters for each end."""
        start, track, radius = self.spine.ends[0], self.blend.track, self.blend.form.radius
        first, second = (self.spine.contact(0.0, side).point for side in (0, 1))
        normal = start.tangent.cross(first - second).unit()
        if not self.is_exact:
            if self.blend.form.type != "line" or not self._slides(first, second):
                return None
        elif track and radius and abs(rise := (first - second).dot(track.direction)) > TOUCH:
            spoke = (start.point - track.origin).unit()
            widening, widest = (first - second).dot(spoke), max(first, second, key=spoke.dot) - track.origin
            hub = track.origin + track.direction * widest.dot(track.direction)
            axes, size = gp_Ax3(ax2(Frame(hub, track.direction, spoke))), widest.dot(spoke)
            round = (
                Geom_ConicalSurface(axes, math.atan(widening / rise), size)
                if abs(widening) > TOUCH
                else Geom_CylindricalSurface(axes, size)
            )
            sense = 1 if Surface(round).at(0, 0).normal.dot(normal) > 0 else -1
            return Surface(round, sense), [(0.0, 0.0), (self.spine.length / radius, 0.0)]
        return plane_at(middle, normal).surface, [(0.0, 0.0)] * 2

    def _slides(self, *contacts: Vec) -> bool:
        """Whether a straight edge's contacts run beside it, as on an extruded curve."""
        return all(
            (self._joined(d, side) - point).across(self.spine.ends[0].tangent).length < FIT
            for side, point in enumerate(contacts)
            for d in np.linspace(0, self.spine.length, 6).tolist()
        )

    def _ruled(self) -> Geom_BSplineSurface:
        """u runs along the edge, and v from the second face to the first, so that it faces out."""
        low, high = -self.margins[0], self.spine.length + self.margins[1]
        size = min(self.blend.sizes)

        def ruling(fraction: float) -> Array:
            return np.array([self._joined(low + (high - low) * fraction, side) for side in (1, 0)])

        def pace(_: Array, rulings: Array) -> Array:
            folded_contact(self.blend, rulings)
            way = np.cumsum([0.0, *np.linalg.norm(np.diff(rulings.sum(axis=1), axis=0), axis=1)])
            return way / way[-1]

        def misses(basis: Basis, poles: Array, places: Array, rulings: Array) -> Array:
            """Only across the contacts: a slip along them does not change the shape."""
            here, ahead = (np.einsum("ij,jkx->ikx", basis.at(places + step), poles) for step in (0, 1e-9))
            ways = (ahead - here) / np.linalg.norm(ahead - here, axis=2, keepdims=True)
            slips = ((rulings - here) * ways).sum(axis=2, keepdims=True)
            return np.linalg.norm(rulings - here - ways * slips * 0.999, axis=2).max(axis=1)

        basis, poles, strays = interpolated(ruling, self.spine.span.stations(), misses, FIT, pace)
        if strays > _WORST_FIT * size:
            raise self.blend.misfit("the edge has too much detail for a smooth face to follow it")
        return spline_surface(basis, Basis(1), poles)

    def _joined(self, distance: float, side: int) -> Vec:
        """The contact, slid along itself near an end so that it arrives at the join there."""
        pulls = []
        for end, (slide, rest) in self._pulls[side].items():
            reach = min(self.spine.length, max(6 * abs(slide), 2 * max(self.blend.sizes)))
            share = max(0.0, 1 - abs(distance - self._ends[end]) / reach)
            pulls.append((share**3 * (10 - 15 * share + 6 * share**2), slide, rest))
        foot = self.spine.contact(distance + sum(weight * slide for weight, slide, _ in pulls), side)
        if not any(weight for weight, _, _ in pulls):
            return foot.point
        point = sum((rest * weight for weight, _, rest in pulls), foot.point)
        return foot.toward(point).below(point)

    @cached_property
    def _pulls(self) -> list[dict[int, tuple[float, Vec]]]:
        """For each side and each joined end: how far along the edge the join lies, and what is then left to go."""
        pulls: list[dict[int, tuple[float, Vec]]] = [{}, {}]
        for (end, side), point in self.joins.items():
            distance = self.spine.abreast(point, self._ends[end])
            pulls[side][end] = distance - self._ends[end], point - self.spine.contact(distance, side).point
        return pulls


def folded_contact(blend: Blend, rulings: Array) -> None:
    """Past the centre of a bend, a contact runs backwards."""
    steps = np.diff(rulings, axis=0)
    if len(folds := np.flatnonzero((steps[:, 0] * steps[:, 1]).sum(axis=1) <= 0)):
        raise blend.misfit(f"near {Vec(*rulings[folds[0]].mean(axis=0).tolist())} the edge bends too tightly for it")
