"""Where a point lies relative to a face or an edge, quickly enough to ask thousands of times."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Curve, BRepAdaptor_Surface
from OCP.BRepBuilderAPI import BRepBuilderAPI_Transform
from OCP.BRepTools import BRepTools
from OCP.BRepTopAdaptor import BRepTopAdaptor_FClass2d
from OCP.Extrema import Extrema_ExtPC
from OCP.gp import gp_Pnt, gp_Pnt2d
from OCP.ShapeAnalysis import ShapeAnalysis_Surface
from OCP.TopAbs import TopAbs_State
from OCP.TopoDS import TopoDS_Edge, TopoDS_Shape

from modello.kernel.base.space import Box, Frame, Placement, Vec
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.guards import first_that_works
from modello.kernel.geometry.brep.shapes import box_of, nearest_points, trsf, vec, vertex_at


class Foot(NamedTuple):
    """The nearest point of a face's whole surface."""

    height: float  # of the point that was asked about, along the outward normal
    normal: Vec
    uv: tuple[float, float]
    square: bool  # false where a bounded surface ends before the point is reached


class Gauge:
    def __init__(self, face: Face) -> None:
        self.face = face
        self.surface = BRepAdaptor_Surface(face.shape, False)

    @cached_property
    def bounds(self) -> tuple[float, float, float, float]:
        return BRepTools.UVBounds_s(self.face.shape)

    @property
    def middle(self) -> tuple[Vec, Vec]:
        """The point and normal half way through its parameters."""
        u0, u1, v0, v1 = self.bounds
        return self.face.point_and_normal((u0 + u1) / 2, (v0 + v1) / 2)

    def foot(self, point: Vec) -> Foot:
        uv = self._parameters(point)
        place, normal = self.face.point_and_normal(*uv)
        if self.face.form.type == "cone":  # past the apex the surface's own normal turns over
            normal = self.face.point_and_normal(uv[0], (self.bounds[2] + self.bounds[3]) / 2)[1]
        height = (point - place).dot(normal)
        return Foot(height, normal, uv, (point - place).length < abs(height) * 1.0001 + 1e-5)

    def covers(self, foot: Foot) -> bool:
        return foot.square and self._outline.Perform(gp_Pnt2d(*foot.uv)) != TopAbs_State.TopAbs_OUT

    def touches(self, point: Vec, tolerance: float) -> bool:
        foot = self.foot(point)
        return abs(foot.height) < tolerance and self.covers(foot)

    def _parameters(self, point: Vec) -> tuple[float, float]:
        if self.face.form.type not in ("cone", "torus"):
            found = self._projector.ValueOfUV(gp_Pnt(*point), 1e-7)
            return found.X(), found.Y()
        # These surfaces pass through their axis, and the library may pick the half that the face is not on.
        origin, x, y, z, radius, slope, half = self._meridian
        apart = point - origin
        along, out = apart.dot(z), half * apart.across(z).length - radius
        u = math.atan2(half * apart.dot(y), half * apart.dot(x)) % math.tau
        if slope is None:
            return u, math.atan2(along, out) % math.tau
        return u, out * math.sin(slope) + along * math.cos(slope)

    @cached_property
    def _meridian(self) -> tuple[Vec, Vec, Vec, Vec, float, float | None, float]:
        middle = (self.bounds[2] + self.bounds[3]) / 2
        if self.face.form.type == "cone":
            cone = self.surface.Cone()
            axes, radius, slope = cone.Position(), cone.RefRadius(), cone.SemiAngle()
            reach = radius + middle * math.sin(slope)
        else:
            torus = self.surface.Torus()
            axes, radius, slope = torus.Position(), torus.MajorRadius(), None
            reach = radius + torus.MinorRadius() * math.cos(middle)
        x, y, z = vec(axes.XDirection()), vec(axes.YDirection()), vec(axes.Direction())
        return vec(axes.Location()), x, y, z, radius, slope, math.copysign(1, reach)

    @cached_property
    def _projector(self) -> ShapeAnalysis_Surface:
        return ShapeAnalysis_Surface(BRep_Tool.Surface_s(self.face.shape))

    @cached_property
    def _outline(self) -> BRepTopAdaptor_FClass2d:
        return BRepTopAdaptor_FClass2d(self.face.shape, 1e-7)


def nearest_on(curve: BRepAdaptor_Curve, point: Vec) -> tuple[Vec, bool]:
    """The nearest point of an edge, and whether it lies square across from `point`."""
    first, last = curve.FirstParameter(), curve.LastParameter()
    extrema = Extrema_ExtPC(gp_Pnt(*point), curve, first, last)
    found = [(vec(extrema.Point(i + 1).Value()), True) for i in range(extrema.NbExt() if extrema.IsDone() else 0)]
    found += [(vec(curve.Value(end)), False) for end in (first, last)]
    return min(found, key=lambda pair: (pair[0] - point).length - 1e-9 * pair[1])


def points_along(edge: TopoDS_Edge, fractions: Sequence[float]) -> list[Vec]:
    curve = BRepAdaptor_Curve(edge)
    first, last = curve.FirstParameter(), curve.LastParameter()
    return [vec(curve.Value(first + (last - first) * fraction)) for fraction in fractions]


def approach(first: Face, second: Face) -> tuple[Vec, float]:
    """The point of one face that is nearest to another, and how near."""

    def by_points() -> tuple[Vec, Vec]:
        """OpenCascade's search gives up on some concentric faces, but never on a point."""
        points = [point for point, _ in first.samples(12)]
        points += [point for edge in first.edges for point in points_along(edge, (0, 0.25, 0.5, 0.75))]
        pairs = (nearest_points(vertex_at(point), second.shape) for point in points)
        return min(pairs, key=lambda pair: (pair[0] - pair[1]).length)

    here, there = first_that_works("a measure of the gap", lambda: nearest_points(first.shape, second.shape), by_points)
    return here, (here - there).length


def extent(shape: TopoDS_Shape, plane: Frame) -> Box:
    """A shape's box in a plane's own coordinates."""
    return box_of(BRepBuilderAPI_Transform(shape, trsf(Placement.onto(plane)).Inverted(), True).Shape())


def neutral_radius(face: Face, plane: Frame) -> float:
    """Of a cylinder or a cone, in a plane square to its axis."""
    form = face.form
    assert form.axis
    return form.radius or abs(plane.height(form.axis.origin)) * math.tan(math.radians(form.half_angle or 0))


def bulges(face: Face) -> bool:
    """Whether a cylinder or a cone looks away from its axis."""
    axis, (point, normal) = face.form.axis, Gauge(face).middle
    assert axis
    return (point - axis.origin).across(axis.direction).dot(normal) > 0


class Boxes:
    """Finds which of many boxes come near a point or a box."""

    def __init__(self, boxes: Sequence[Box]) -> None:
        self._low = np.array([box.low for box in boxes]).reshape(-1, 3)
        self._high = np.array([box.high for box in boxes]).reshape(-1, 3)

    def within(self, distance: float, low: Vec, high: Vec | None = None) -> list[int]:
        if not len(self._low):
            return []
        gaps = np.maximum(self._low - np.array(high or low), np.array(low) - self._high).clip(0)
        return np.flatnonzero((gaps * gaps).sum(1) < distance * distance).tolist()
