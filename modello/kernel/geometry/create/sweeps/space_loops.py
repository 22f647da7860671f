"""A region as loops of curves in space, with its area and centre worked out from those curves alone."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from OCP.BRep import BRep_Tool
from OCP.BRepBuilderAPI import BRepBuilderAPI_Transform
from OCP.Geom import Geom_BSplineCurve, Geom_Circle, Geom_Curve, Geom_Line
from OCP.gp import gp_Ax3, gp_Dir, gp_Pnt, gp_Trsf
from OCP.TopAbs import TopAbs_Orientation
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS, TopoDS_Edge, TopoDS_Shape

from modello.kernel.base.space import Axis, Frame, Placement, Vec
from modello.kernel.geometry.brep.nurbs import Array, Joints
from modello.kernel.geometry.brep.shapes import ax2, axis_of, box_of, children, trsf, vec
from modello.kernel.geometry.create.profiles import Region

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(12)


@dataclass(frozen=True)
class Strand:
    """A stretch of a curve, with the id of the sketch curve that it comes from. `t` runs from 0 to 1."""

    id: str
    curve: Geom_Curve
    low: float
    high: float

    @staticmethod
    def of(edge: TopoDS_Edge, id: str) -> Strand:
        strand = Strand(id, BRep_Tool.Curve_s(edge, 0.0, 0.0), *BRep_Tool.Range_s(edge))
        return strand.reversed() if edge.Orientation() == TopAbs_Orientation.TopAbs_REVERSED else strand

    @staticmethod
    def line(id: str, start: Vec, end: Vec) -> Strand:
        return Strand(id, Geom_Line(gp_Pnt(*start), gp_Dir(*end - start)), 0.0, (end - start).length)

    def at(self, t: float) -> Vec:
        return Vec(*self.curve.Value(self.low + t * (self.high - self.low)).Coord())

    def velocity(self, t: float) -> Vec:
        return vec(self.curve.DN(self.low + t * (self.high - self.low), 1)) * (self.high - self.low)

    def part(self, low: float, high: float) -> Strand:
        return replace(self, low=self.low + low * (self.high - self.low), high=self.low + high * (self.high - self.low))

    def reversed(self) -> Strand:
        back = self.curve.ReversedParameter
        return Strand(self.id, self.curve.Reversed(), back(self.high), back(self.low))

    def placed(self, placement: Placement) -> Strand:
        curve = self.curve.Copy()
        curve.Transform(rigid(placement))
        return replace(self, curve=curve)  # type: ignore[arg-type]

    @property
    def degree(self) -> int:
        """Of its polynomial, or 0 if it is none."""
        if isinstance(self.curve, Geom_BSplineCurve):
            return 0 if self.curve.IsRational() else self.curve.Degree()
        return int(isinstance(self.curve, Geom_Line))

    @property
    def is_straight(self) -> bool:
        return self.degree == 1 and not self.joints

    @property
    def axis(self) -> Axis | None:
        """What an arc turns about, anticlockwise."""
        return axis_of(self.curve.Axis()) if isinstance(self.curve, Geom_Circle) else None

    @cached_property
    def joints(self) -> Joints:
        if not isinstance(curve := self.curve, Geom_BSplineCurve):
            return []
        knots = ((curve.Knot(i), curve.Degree() - curve.Multiplicity(i)) for i in range(2, curve.NbKnots()))
        return [((knot - self.low) / (self.high - self.low), c) for knot, c in knots if self.low < knot < self.high]

    @cached_property
    def spans(self) -> Array:
        """The ends of stretches that are smooth and turn little."""
        if isinstance(self.curve, Geom_Line | Geom_BSplineCurve):
            return np.array([0.0, *(place for place, _ in self.joints), 1.0])
        return np.linspace(0, 1, math.ceil((self.high - self.low) / (math.pi / 4) - 1e-9) + 1)

    def places(self, each: int) -> Array:
        """Values of `t`, so many to a span, from 0 to just short of 1."""
        steps = np.zeros(1) if self.is_straight else np.arange(each) / each
        return (self.spans[:-1, None] + np.diff(self.spans)[:, None] * steps).ravel()

    def points(self, places: Array) -> Array:
        return np.array([self.at(t) for t in places.tolist()])

    @cached_property
    def quadrature(self) -> tuple[Array, Array]:
        """Points, and the steps along the curve that they stand for."""
        halves = np.diff(self.spans)[:, None] / 2
        places = (self.spans[:-1, None] + halves * (_NODES + 1)).ravel()
        steps = np.array([self.velocity(t) for t in places.tolist()]) * (halves * _WEIGHTS).reshape(-1, 1)
        return self.points(places), steps

    @property
    def length(self) -> float:
        return float(np.linalg.norm(self.quadrature[1], axis=1).sum())


Loop = Sequence[Strand]


@dataclass(frozen=True)
class Outline:
    """The outer loop runs anticlockwise about `normal`, and those of the holes clockwise."""

    loops: Sequence[Loop]
    normal: Vec

    @staticmethod
    def of(region: Region, normal: Vec) -> Outline:
        ids = {hash(edge): id for edge, id in region.edges}
        wires = children(region.face)
        return Outline([[Strand.of(TopoDS.Edge(e), ids[hash(e)]) for e in children(wire)] for wire in wires], normal)

    def facing(self, way: Vec) -> Outline:
        if self.normal.dot(way) > 0:
            return self
        return Outline([[strand.reversed() for strand in reversed(loop)] for loop in self.loops], -self.normal)

    @cached_property
    def _moments(self) -> tuple[float, Vec]:
        corner = self.loops[0][0].at(0)
        samples = (strand.quadrature for loop in self.loops for strand in loop)
        points, steps = map(np.vstack, zip(*samples, strict=True))
        wedges = np.cross(points - corner, steps) @ self.normal / 2
        return float(wedges.sum()), corner + Vec(*(wedges @ (points - corner) * (2 / 3) / wedges.sum()).tolist())

    @property
    def area(self) -> float:
        return self._moments[0]

    @property
    def center(self) -> Vec:
        return self._moments[1]

    @property
    def frame(self) -> Frame:
        return Frame.at(self.center, self.normal)

    @cached_property
    def points(self) -> Array:
        """Close together along the outer loop."""
        return np.vstack([strand.points(strand.places(32)) for strand in self.loops[0]])

    def reach(self, point: Vec) -> float:
        """About how far its furthest part is from a point."""
        return float(np.linalg.norm(self.points - point, axis=1).max())


@dataclass(frozen=True)
class Profile:
    """A region both as the library's face and as its outline."""

    region: Region
    outline: Outline

    def placed(self, placement: Placement) -> Profile:
        mover = BRepBuilderAPI_Transform(self.region.face, rigid(placement), True)
        edges = tuple((TopoDS.Edge(mover.ModifiedShape(edge)), id) for edge, id in self.region.edges)
        region = Region(TopoDS.Face(mover.Shape()), edges)
        return Profile(region, Outline.of(region, placement.vector(self.outline.normal)))


def rigid(placement: Placement) -> gp_Trsf:
    """With a scale of exactly 1, which the location of a shape must have."""
    result = trsf(placement)
    result.SetScaleFactor(1.0)
    return result


def span(shape: TopoDS_Shape, origin: Vec, direction: Vec) -> tuple[float, float]:
    """The exact least and greatest height of a shape above a point, along a unit direction."""
    into = gp_Trsf()
    into.SetTransformation(gp_Ax3(ax2(Frame.at(origin, direction))))
    box = box_of(shape.Moved(TopLoc_Location(into)))
    return box.low.z, box.high.z


def least(shape: TopoDS_Shape, origin: Vec, value: float, slope: Vec) -> float:
    """The least over a shape of the linear function that has this value at `origin`."""
    return value + (slope.length * span(shape, origin, slope.unit())[0] if slope.length > 1e-12 else 0.0)


def moved(points: Array, placement: Placement) -> Array:
    return points @ np.array([placement.x, placement.y, placement.z]) + placement.shift
