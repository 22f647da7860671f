"""Projects a face's edges onto a plane, as sketch curves. Lines and circles stay what they are."""

import math
import re

from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Curve
from OCP.BRepTools import BRepTools
from OCP.Geom import Geom_TrimmedCurve
from OCP.GeomAbs import GeomAbs_CurveType
from OCP.GeomConvert import GeomConvert
from OCP.TopoDS import TopoDS_Edge

from modello.kernel.base.limits import MIN_SIZE
from modello.kernel.base.space import Frame
from modello.kernel.geometry.brep.entities import FaceEntity
from modello.kernel.geometry.brep.shapes import edges_of, position, vec
from modello.kernel.geometry.brep.topology import edge_vertices
from modello.kernel.planar import bspline
from modello.kernel.planar.curves import Curve, Segment, Spline, conic
from modello.kernel.planar.joining import with_ends
from modello.kernel.planar.points import Affine, cross
from modello.kernel.sketch.entities.figures import smooth_pieces


def outline(face: FaceEntity, frame: Frame, holes: bool = True) -> list[Curve]:
    """Each curve is named for the face on its other side."""
    if (plane := face.form.frame) and abs(plane.normal.dot(frame.normal)) < 1e-6:
        raise ValueError("the face stands at right angles to the sketch's plane")
    outer = {hash(edge) for part in face.parts for edge in edges_of(BRepTools.OuterWire_s(part.shape))}
    return [
        curve
        for edge in face.edges
        for shape in edge.shapes
        if holes or hash(shape) in outer
        for curve in projected(shape, frame, _word(next(f for f in edge.faces if f is not face).names[0]))
    ]


def _word(name: str) -> str:
    return re.sub(r"\W+", "_", name).strip("_")


def projected(edge: TopoDS_Edge, frame: Frame, id: str) -> list[Curve]:
    adaptor = BRepAdaptor_Curve(edge)
    kind, low, high = adaptor.GetType(), adaptor.FirstParameter(), adaptor.LastParameter()
    start, end = (frame.uv(position(vertex)) for vertex in edge_vertices(edge))
    if kind == GeomAbs_CurveType.GeomAbs_Line:
        return [Segment(id, start, end)] if math.dist(start, end) >= MIN_SIZE else []
    if kind in (GeomAbs_CurveType.GeomAbs_Circle, GeomAbs_CurveType.GeomAbs_Ellipse):
        right, top, left = (complex(*frame.uv(vec(adaptor.Value(angle)))) for angle in (0, math.pi / 2, math.pi))
        basis = Affine((right - left) / 2, top - (right + left) / 2, (right + left) / 2)
        if abs(cross(basis.u, basis.v)) < MIN_SIZE * max(abs(basis.u), abs(basis.v)):
            raise ValueError(f"the round edge beside {id} is seen edge on")
        return [with_ends(conic(id, basis, math.degrees(low), round(math.degrees(high - low), 10)), start, end)]
    curve = GeomConvert.CurveToBSplineCurve_s(Geom_TrimmedCurve(BRep_Tool.Curve_s(edge, 0.0, 0.0), low, high))
    curve.SetNotPeriodic()
    poles = [
        (complex(*frame.uv(vec(curve.Pole(i)))) * curve.Weight(i), curve.Weight(i))
        for i in range(1, curve.NbPoles() + 1)
    ]
    knots = [curve.Knot(i) for i in range(1, curve.NbKnots() + 1) for _ in range(curve.Multiplicity(i))]
    stretch = bspline.clamped(poles, knots, curve.Degree(), curve.FirstParameter(), curve.LastParameter())
    spline = with_ends(Spline.of(id, *stretch), start, end)
    assert isinstance(spline, Spline)
    return smooth_pieces(spline)
