"""Gives back their true form to planes, cylinders, cones, lines and circles that a writer stored as splines."""

from math import tau
from typing import Any, cast

from OCP.BRep import BRep_Builder, BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Surface
from OCP.BRepLProp import BRepLProp_SLProps
from OCP.BRepTools import BRepTools
from OCP.ElCLib import ElCLib
from OCP.gce import gce_MakeCirc
from OCP.Geom import (
    Geom_Circle,
    Geom_ConicalSurface,
    Geom_Curve,
    Geom_CylindricalSurface,
    Geom_Line,
    Geom_Plane,
    Geom_Surface,
)
from OCP.GeomAPI import GeomAPI_ProjectPointOnSurf
from OCP.GeomLProp import GeomLProp_SLProps
from OCP.gp import gp_Ax2, gp_Ax3, gp_Cone, gp_Cylinder, gp_Dir, gp_Pln, gp_Pnt
from OCP.ShapeAnalysis import ShapeAnalysis_CanonicalRecognition
from OCP.TopAbs import TopAbs_Orientation
from OCP.TopoDS import TopoDS, TopoDS_Edge, TopoDS_Face, TopoDS_Shape, TopoDS_Wire

from modello.kernel.base.space import Axis, Vec
from modello.kernel.exchange.solids import healing, sewing
from modello.kernel.geometry.brep import guards
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.shapes import Kind, children, faces_of, vec
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.brep.surface_info import curve_form
from modello.kernel.geometry.brep.topology import edge_uses, edge_vertices

_GAP = 1e-4  # mm: the furthest that a face or an edge may move
_FORWARD = TopAbs_Orientation.TopAbs_FORWARD
_KINDS = (
    ("IsPlane", gp_Pln, Geom_Plane),
    ("IsCylinder", gp_Cylinder, Geom_CylindricalSurface),
    ("IsCone", gp_Cone, Geom_ConicalSurface),
)


def simplified(solid: Solid) -> Solid:
    """The solid itself, unless the simpler one is as valid and has the same volume and area."""
    return guards.first_that_works("the simpler solid", lambda: _simplified(solid), lambda: solid)


def _simplified(solid: Solid) -> Solid:
    surfaces: dict[int, Geom_Surface] = {}
    for face in solid.faces:
        if face.form.type == "spline" and (surface := _surface(face, list(surfaces.values())[-8:])):
            surfaces[hash(face.shape)] = surface
    edges = {
        key: edge
        for key, uses in edge_uses(solid.faces).items()
        if all(hash(face.shape) in surfaces or face.form.type != "spline" for face, _ in uses)
        and not any(face.is_simple for face, _ in uses)
        and (edge := _edge(uses[0][1]))
    }
    if not surfaces and not _has_round_splines(edges):
        return solid
    shells = sewing.shells_of(solid.shape)
    result = guards.only(
        healing.fixed(sewing.solid_of([_face(f, surfaces, edges) for f in faces_of(s)] for s in shells))
    )
    slack = 2 * _GAP * solid.area
    if (
        len(result.faces) == len(solid.faces)
        and len(healing.flawed(result)) <= len(healing.flawed(solid))
        and abs(result.volume - solid.volume) <= min(slack, 2e-5 * solid.volume)
        and abs(result.area - solid.area) <= 1e-4 * solid.area
    ):
        return result
    return solid


def _has_round_splines(edges: dict[int, TopoDS_Edge]) -> bool:
    """Short stretches of true splines pass for arcs too. Whole and half circles show the writer's habit."""
    ranges = (BRep_Tool.Range_s(edge) for edge in edges.values() if curve_form(edge).type == "circle")
    return any(last - first > 1.5 for first, last in ranges)


def _surface(face: Face, earlier: list[Geom_Surface]) -> Geom_Surface | None:
    u0, u1, v0, v1 = BRepTools.UVBounds_s(face.shape)
    old = BRepAdaptor_Surface(face.shape, False)
    middle = BRepLProp_SLProps(old, (u0 + u1) / 2, (v0 + v1) / 2, 2, 1e-9)
    if not middle.IsCurvatureDefined():
        return None
    least, most = sorted(map(abs, (middle.MinCurvature(), middle.MaxCurvature())))
    if least > 1e-2 * most + 1e-4:
        return None  # curved both ways
    steps = 0, 0.13, 0.31, 0.5, 0.62, 0.87, 1
    points = [old.Value(u0 + (u1 - u0) * s, v0 + (v1 - v0) * t) for s in steps for t in steps]

    def fits(surface: Geom_Surface, gap: float) -> bool:
        feet = (GeomAPI_ProjectPointOnSurf(point, surface) for point in points)
        return all(foot.NbPoints() and foot.LowerDistance() <= gap for foot in feet)

    for test, shape, kind in _KINDS:
        found: Any = shape()
        if getattr(ShapeAnalysis_CanonicalRecognition(face.shape), test)(_GAP, found):
            # The halves of a hole get the same surface, and a surface the round numbers that it was drawn with.
            choices = (*(s for s in earlier if isinstance(s, kind)), kind(_tidied(found)), kind(found))
            if surface := next((choice for choice in choices if fits(choice, _GAP)), None):
                return _seam_at(surface, face)
    return None


def _tidy(vector: Vec, digits: int) -> Vec:
    return Vec(*(round(x, digits) if abs(x - round(x, digits)) < 1e-5 else x for x in vector))


def _tidied(found: Any) -> Any:
    direction = _tidy(vec(found.Axis().Direction()), 0).unit()
    frame = gp_Ax3(gp_Pnt(*_tidy(vec(found.Location()), 3)), gp_Dir(*direction))
    if isinstance(found, gp_Cylinder):
        return gp_Cylinder(frame, round(found.Radius(), 5))
    return gp_Cone(frame, found.SemiAngle(), found.RefRadius()) if isinstance(found, gp_Cone) else gp_Pln(frame)


def _seam_at(surface: Any, face: Face) -> Geom_Surface:
    """A face that goes all the way round keeps its seam where it was."""
    seams = [edge for edge in face.edges if BRep_Tool.IsClosed_s(edge, face.shape)]
    if not seams or isinstance(surface, Geom_Plane):
        return surface
    surface, axis = surface.Copy(), surface.Axis()
    out = (sewing.points_along(seams[0], 2)[1] - vec(axis.Location())).across(vec(axis.Direction()))
    surface.SetPosition(gp_Ax3(axis.Location(), axis.Direction(), gp_Dir(*out)))
    return surface


def _edge(old: TopoDS_Edge) -> TopoDS_Edge | None:
    """A line or an arc between the same vertices, and running the same way."""
    if curve_form(old).type != "spline":
        return None
    points = sewing.points_along(old, 12)
    start, end = points[0], points[-1]
    curve: Geom_Curve
    length = (end - start).length
    if length > 10 * _GAP and all(Axis(start, (end - start).unit()).distance(point) <= _GAP for point in points):
        curve, last = Geom_Line(gp_Pnt(*start), gp_Dir(*(end - start))), length
    else:
        is_round = length < _GAP
        maker = gce_MakeCirc(*(gp_Pnt(*points[index]) for index in ((0, 4, 8) if is_round else (0, 5, 10))))
        if not maker.IsDone() or any(maker.Value().Distance(gp_Pnt(*point)) > _GAP for point in points):
            return None
        circle = maker.Value()
        center = _tidy(vec(circle.Location()), 3)
        normal = _tidy((points[1] - start).cross(points[2] - start).unit(), 0)
        frame = gp_Ax2(gp_Pnt(*center), gp_Dir(*_tidy(vec(circle.Axis().Direction()), 0)), gp_Dir(*(start - center)))
        if vec(frame.Direction()).dot(normal) < 0:
            return None
        curve = Geom_Circle(frame, round(circle.Radius(), 5))
        last = tau if is_round else ElCLib.Parameter_s(curve.Circ(), gp_Pnt(*end))
    builder, edge = BRep_Builder(), TopoDS_Edge()
    builder.MakeEdge(edge, curve, 1e-7)
    first_vertex, last_vertex = edge_vertices(old)
    builder.Add(edge, first_vertex.Oriented(_FORWARD))
    builder.Add(edge, last_vertex.Oriented(TopAbs_Orientation.TopAbs_REVERSED))
    builder.Range(edge, 0, last)
    return edge


def _face(old: TopoDS_Face, surfaces: dict[int, Geom_Surface], edges: dict[int, TopoDS_Edge]) -> TopoDS_Shape:
    """Its edges have no curves on the new surface yet, just as when a STEP file has been read."""
    builder, face, surface = BRep_Builder(), TopoDS_Face(), surfaces.get(hash(old))
    flipped = surface is not None and _is_flipped(old, surface)
    if surface is None:
        face = TopoDS.Face(old.EmptyCopied().Oriented(_FORWARD))
    else:
        builder.MakeFace(face, cast(Geom_Surface, surface.Copy()), 1e-7)
    for outline in children(old.Oriented(_FORWARD)):
        if outline.ShapeType() == Kind.TopAbs_WIRE:
            wire = TopoDS_Wire()
            builder.MakeWire(wire)
            for edge in children(outline):
                if surface is None or not BRep_Tool.Degenerated_s(TopoDS.Edge(edge)):
                    builder.Add(wire, edges.get(hash(edge), edge).Oriented(edge.Orientation()))
            builder.Add(face, wire.Reversed() if flipped else wire)
    face.Orientation(old.Orientation())
    return face.Reversed() if flipped else face


def _is_flipped(old: TopoDS_Face, surface: Geom_Surface) -> bool:
    u0, u1, v0, v1 = BRepTools.UVBounds_s(old)
    before = GeomLProp_SLProps(BRep_Tool.Surface_s(old), (u0 + u1) / 2, (v0 + v1) / 2, 1, 1e-9)
    u, v = GeomAPI_ProjectPointOnSurf(before.Value(), surface).LowerDistanceParameters()
    return before.Normal().Dot(GeomLProp_SLProps(surface, u, v, 1, 1e-9).Normal()) < 0
