"""Points and curves on surfaces, each found from a point nearby, so that no search can pick another branch."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from OCP.BRep import BRep_Tool
from OCP.Geom import Geom_Line, Geom_Plane, Geom_RectangularTrimmedSurface, Geom_Surface
from OCP.Geom2d import Geom2d_Curve
from OCP.GeomAdaptor import GeomAdaptor_Surface
from OCP.gp import gp_Dir, gp_Pnt, gp_Vec
from OCP.TopAbs import TopAbs_Orientation

from modello.kernel.base.space import Vec
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.guards import failure
from modello.kernel.geometry.brep.nurbs import Array, Basis, interpolated, plane_curve, space_curve
from modello.kernel.geometry.modify.direct.edge_curves import Span, fractions, straight_trace

FIT = 2e-6  # mm: how closely a fitted curve or surface follows the true one
SETTLED = 1e-8  # mm: a step of Newton's method that ends it
ROUNDS = 40
_SINGULAR = 1e-14  # the squared ratio of a surface's two speeds, below which it has no normal
_INSIDE = 1e-6  # how far from a singular point, in its parameters, the surface is asked instead
_CHECKED = fractions(45)  # among them the 23 places at which BRepCheck compares a pcurve with its edge


class Surface:
    """A whole surface. Where its definition ends, it goes on along its tangent planes."""

    def __init__(self, geometry: Geom_Surface, sense: int = 1) -> None:
        """`sense` is -1 where its own normal points into the material."""
        while isinstance(geometry, Geom_RectangularTrimmedSurface):
            geometry = geometry.BasisSurface()
        self.geometry, self.sense, self.adaptor = geometry, sense, GeomAdaptor_Surface(geometry)
        self.is_plane = isinstance(geometry, Geom_Plane)
        u0, u1, v0, v1 = geometry.Bounds()
        self.u_range = (-math.inf, math.inf) if geometry.IsUPeriodic() else (u0, u1)
        self.v_range = (-math.inf, math.inf) if geometry.IsVPeriodic() else (v0, v1)

    @staticmethod
    def of(face: Face) -> Surface:
        backwards = face.shape.Orientation() == TopAbs_Orientation.TopAbs_REVERSED
        return Surface(BRep_Tool.Surface_s(face.shape), -1 if backwards else 1)

    def at(self, u: float, v: float) -> Foot:
        u, v = _within(u, self.u_range), _within(v, self.v_range)
        point, du, dv = self._derivatives(u, v)
        normal = du.cross(dv)
        for step in (_INSIDE, -_INSIDE):
            if normal.dot(normal) <= _SINGULAR * (du.dot(du) + dv.dot(dv)) ** 2:
                _, du, dv = self._derivatives(_within(u + step, self.u_range), _within(v + step, self.v_range))
                normal = du.cross(dv)
        if not normal.length:
            raise failure(f"A face has no normal at {point}.")
        return Foot(self, u, v, point, normal.unit() * self.sense, du, dv)

    def _derivatives(self, u: float, v: float) -> tuple[Vec, Vec, Vec]:
        point, du, dv = gp_Pnt(), gp_Vec(), gp_Vec()
        self.adaptor.D1(u, v, point, du, dv)
        return Vec(*point.Coord()), Vec(*du.Coord()), Vec(*dv.Coord())


def _within(value: float, limits: tuple[float, float]) -> float:
    return min(max(value, limits[0]), limits[1])


class Foot(NamedTuple):
    """A point of a surface."""

    surface: Surface
    u: float
    v: float
    point: Vec
    normal: Vec  # out of the material
    du: Vec
    dv: Vec

    def height(self, point: Vec) -> float:
        return (point - self.point).dot(self.normal)

    def below(self, point: Vec) -> Vec:
        """The point, dropped onto the tangent plane."""
        return point - self.normal * self.height(point)

    def toward(self, target: Vec) -> Foot:
        """The foot of a point near this one."""
        foot = self
        for _ in range(ROUNDS):
            u, v = foot._step(target)
            distance = (target - foot.point).length
            for _ in range(ROUNDS):
                if (foot.du * u + foot.dv * v).length < SETTLED:
                    return foot
                nearer = self.surface.at(foot.u + u, foot.v + v)
                if (target - nearer.point).length <= distance + SETTLED / 100:
                    break
                u, v = u / 2, v / 2
            foot = nearer
        return foot

    def _step(self, target: Vec) -> tuple[float, float]:
        """Newton's, and along the surface's border if it would cross that."""
        du, dv, apart = self.du, self.dv, target - self.point
        uu, uv, vv, along_u, along_v = du.dot(du), du.dot(dv), dv.dot(dv), du.dot(apart), dv.dot(apart)
        area = du.cross(dv).length ** 2
        u, v = (along_u * vv - along_v * uv) / area, (along_v * uu - along_u * uv) / area
        if _within(self.u + u, self.surface.u_range) != self.u + u:
            u = _within(self.u + u, self.surface.u_range) - self.u
            v = (along_v - u * uv) / vv
        if _within(self.v + v, self.surface.v_range) != self.v + v:
            v = _within(self.v + v, self.surface.v_range) - self.v
            u = _within(self.u + (along_u - v * uv) / uu, self.surface.u_range) - self.u
        return u, v


def plane_at(point: Vec, normal: Vec) -> Foot:
    return Surface(Geom_Plane(gp_Pnt(*point), gp_Dir(*normal))).at(0, 0)


def common_point(feet: Sequence[Foot], near: Vec) -> tuple[Vec, list[Foot]]:
    """Where three surfaces meet."""
    point = near
    for _ in range(ROUNDS):
        a, b, c = feet
        sides = b.normal.cross(c.normal), c.normal.cross(a.normal), a.normal.cross(b.normal)
        if abs(volume := a.normal.dot(sides[0])) < 1e-9:
            break
        step = (sides[0] * a.height(point) + sides[1] * b.height(point) + sides[2] * c.height(point)) * (-1 / volume)
        point += step
        feet = [foot.toward(point) for foot in feet]
        if max(abs(foot.height(point)) for foot in feet) < SETTLED:
            return point, feet
    raise failure(f"The faces near {near} would not meet.")


def piercing(span: Span, fraction: float, foot: Foot) -> float:
    """The fraction of a span, near the one given, at which its curve passes through a surface."""
    for _ in range(ROUNDS):
        point = span.at(fraction)
        foot = foot.toward(point)
        if abs(height := foot.height(point)) < SETTLED:
            return fraction
        if not (rate := span.velocity(fraction).dot(foot.normal)):
            break
        fraction -= height / rate
    raise failure(f"The edge near {span.at(0.5)} would not reach the new face.")


def segment(start: Vec, end: Vec) -> Span:
    if (length := (end - start).length) < FIT:
        raise failure(f"The edge at {start} would be used up.")
    return Span(Geom_Line(gp_Pnt(*start), gp_Dir(*end - start)), 0.0, length)


def intersection(first: Foot, second: Foot, start: Vec, end: Vec) -> Span:
    """The curve in which two surfaces meet between two of its points. It must turn by well under half a turn."""
    chord, way = segment(start, end), (end - start).unit()
    found = {0.0: [first.toward(start), second.toward(start)]}

    def point_at(fraction: float) -> Array:
        near = chord.at(fraction)
        point, feet = common_point([*_nearest(found, fraction), plane_at(near, way)], near)
        found[fraction] = feet[:2]
        return np.array({0.0: start, 1.0: end}.get(fraction, point))

    def misses(basis: Basis, poles: Array, places: Array, points: Array) -> Array:
        return np.linalg.norm(basis.at(places) @ poles - points, axis=1)

    basis, poles, _ = interpolated(point_at, np.linspace(0, 1, 6).tolist(), misses, FIT)
    if np.linalg.norm(np.cross(poles - start, way), axis=1).max() < FIT:
        return chord
    return Span(space_curve(basis, poles), 0.0, 1.0)


def pcurve(span: Span, start: Foot) -> tuple[Geom2d_Curve | None, float]:
    """A span in the parameters of the surface that it lies on, and how far that strays from it."""
    if start.surface.is_plane:  # OpenCascade projects onto a plane by itself
        return None, max(abs(start.height(span.at(place))) for place in _CHECKED)
    found = {0.0: [start]}
    value: Callable[[float, float], gp_Pnt] = start.surface.adaptor.Value

    def parameters(fraction: float) -> Array:
        point = span.at(fraction)
        foot = _nearest(found, fraction)[0].toward(point)
        found[fraction] = [foot]
        return np.array([foot.u, foot.v, *foot.point])

    def gaps(places: Array, points: Array) -> Array:
        return np.linalg.norm(np.array([value(u, v).Coord() for u, v in places.tolist()]) - points, axis=1)

    def misses(basis: Basis, poles: Array, places: Array, values: Array) -> Array:
        return gaps(basis.at(places) @ poles[:, :2], values[:, 2:])

    basis, poles, _ = interpolated(parameters, span.stations(), misses, FIT)
    places = np.array([*found, *_CHECKED])
    points, ends = np.array([span.at(place) for place in places.tolist()]), poles[[0, -1], :2]
    strays = float(gaps(basis.at(places) @ poles[:, :2], points).max())
    if (straight := float(gaps(Basis(1).at(places) @ ends, points).max())) < max(strays, FIT):
        first, last = ends.tolist()
        return straight_trace(first, last, span.first, span.last), straight
    return plane_curve(basis, poles[:, :2], span.first, span.last), strays


def _nearest(found: dict[float, list[Foot]], place: float) -> list[Foot]:
    return found[min(found, key=lambda known: abs(known - place))]
