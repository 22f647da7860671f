"""Turns a sketch's curves into edges and faces. The loop rules are worked out in the plane, so no boolean is needed."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

from OCP.BRep import BRep_Builder
from OCP.Geom import Geom_BSplineCurve, Geom_Circle, Geom_Curve, Geom_Ellipse, Geom_Line, Geom_Plane
from OCP.gp import gp_Ax2, gp_Ax3, gp_Dir, gp_Pnt
from OCP.TColgp import TColgp_Array1OfPnt
from OCP.TColStd import TColStd_Array1OfInteger, TColStd_Array1OfReal
from OCP.TopoDS import TopoDS_Edge, TopoDS_Face, TopoDS_Vertex, TopoDS_Wire

from modello.kernel.base.space import Frame
from modello.kernel.planar.areas import Area, areas_of
from modello.kernel.planar.curves import Arc, Conic, Curve, EllipseArc, Sketch, Spline, polyline
from modello.kernel.planar.joining import is_closed, path
from modello.kernel.planar.points import UV, heading

__all__ = ["Region", "chain", "edge", "polyline", "regions"]

_PRECISION = 1e-7  # OpenCascade's least tolerance
_BUILDER = BRep_Builder()


@dataclass(frozen=True)
class Region:
    """A flat face whose normal is its sketch's, and each of its edges with the id of its curve."""

    face: TopoDS_Face
    edges: tuple[tuple[TopoDS_Edge, str], ...]


def regions(sketch: Sketch) -> list[Region]:
    return [_region(area, sketch.frame) for area in areas_of(sketch)]


def chain(sketch: Sketch) -> list[tuple[TopoDS_Edge, str]]:
    """The sketch's curves as one path, open or closed, in order and oriented along it."""
    return _edges(path(sketch.curves, f"Sketch {sketch.id}"), _Placer(sketch.frame))


def edge(curve: Curve, frame: Frame) -> TopoDS_Edge:
    return _edges([curve], _Placer(frame))[0][0]


class _Placer:
    """Takes a plane's points and directions into the world."""

    def __init__(self, frame: Frame) -> None:
        self.rows = list(zip(frame.origin, frame.u, frame.v, strict=True))
        self.normal = gp_Dir(frame.normal.x, frame.normal.y, frame.normal.z)

    def point(self, point: UV) -> gp_Pnt:
        return gp_Pnt(*[origin + u * point[0] + v * point[1] for origin, u, v in self.rows])

    def direction(self, way: complex) -> gp_Dir:
        return gp_Dir(*[u * way.real + v * way.imag for _, u, v in self.rows])

    def axes(self, center: UV, degrees: float = 0.0) -> gp_Ax2:
        return gp_Ax2(self.point(center), self.normal, self.direction(heading(degrees)))


def _region(area: Area, frame: Frame) -> Region:
    placer, face, named = _Placer(frame), TopoDS_Face(), []
    _BUILDER.MakeFace(face, Geom_Plane(gp_Ax3(placer.axes((0, 0)))), _PRECISION)
    for loop in (area.outline, *area.holes):
        wire = TopoDS_Wire()
        _BUILDER.MakeWire(wire)
        for made, id in _edges(loop.curves, placer):
            _BUILDER.Add(wire, made)
            named.append((made, id))
        wire.Closed(True)
        _BUILDER.Add(face, wire)
    return Region(face, tuple(named))


def _edges(run: Sequence[Curve], placer: _Placer) -> list[tuple[TopoDS_Edge, str]]:
    closed = is_closed(run)
    arrivals = [run[-1].end if closed else run[0].start, *(curve.end for curve in run)]
    departures = [curve.start for curve in run] + [run[-1].end] * (not closed)
    vertices = []
    for place, arrival in zip(departures, arrivals, strict=False):
        vertices.append(TopoDS_Vertex())
        _BUILDER.MakeVertex(vertices[-1], placer.point(place), max(_PRECISION, 1.5 * math.dist(place, arrival)))
    joints = itertools.pairwise(vertices + vertices[:1] * closed)
    return [(_edge(curve, placer, *ends), curve.id) for curve, ends in zip(run, joints, strict=True)]


def _edge(curve: Curve, placer: _Placer, start: TopoDS_Vertex, end: TopoDS_Vertex) -> TopoDS_Edge:
    # A conic always turns about the plane's normal, so that its walls are right-handed surfaces.
    backwards = isinstance(curve, Conic) and curve.sweep < 0
    if backwards:
        curve, start, end = curve.reversed(), end, start
    carrier, low, high = _carrier(curve, placer)
    made = TopoDS_Edge()
    _BUILDER.MakeEdge(made, carrier, _PRECISION)
    _BUILDER.Add(made, start)
    _BUILDER.Add(made, end.Reversed())
    _BUILDER.Range(made, low, high)
    if backwards:
        made.Reverse()
    return made


def _carrier(curve: Curve, placer: _Placer) -> tuple[Geom_Curve, float, float]:
    """The unbounded curve, and the stretch of its parameter."""
    if isinstance(curve, Spline):
        return _bspline(curve, placer), curve.knots[0], curve.knots[-1]
    if isinstance(curve, Arc | EllipseArc):
        carrier: Geom_Curve
        quarter = 0
        if isinstance(curve, Arc):
            carrier = Geom_Circle(placer.axes(curve.center), curve.radius)
        else:
            quarter = 90 * (curve.radii[0] < curve.radii[1])
            axes = placer.axes(curve.center, curve.rotation + quarter)
            carrier = Geom_Ellipse(axes, max(curve.radii), min(curve.radii))
        low = round(curve.start_angle - quarter, 12) % 360
        return carrier, math.radians(low), math.radians(low + curve.sweep)
    way = complex(*curve.end) - complex(*curve.start)
    return Geom_Line(placer.point(curve.start), placer.direction(way)), 0.0, abs(way)


def _bspline(curve: Spline, placer: _Placer) -> Geom_BSplineCurve:
    count, repeats = len(curve.poles), [(knot, len(list(same))) for knot, same in itertools.groupby(curve.knots)]
    poles, weights = TColgp_Array1OfPnt(1, count), TColStd_Array1OfReal(1, count)
    for i, (pole, (_, weight)) in enumerate(zip(curve.poles, curve.weighted, strict=True), 1):
        poles.SetValue(i, placer.point(pole))
        weights.SetValue(i, weight)
    knots, multiplicities = TColStd_Array1OfReal(1, len(repeats)), TColStd_Array1OfInteger(1, len(repeats))
    for i, (knot, multiplicity) in enumerate(repeats, 1):
        knots.SetValue(i, knot)
        multiplicities.SetValue(i, multiplicity)
    return Geom_BSplineCurve(poles, weights, knots, multiplicities, curve.degree)
