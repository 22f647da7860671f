"""Solids as other programs write them, sound and flawed, each with the volume that it is meant to have."""

from math import pi

import numpy as np
from OCP.BRep import BRep_Builder, BRep_Tool
from OCP.BRepAlgoAPI import BRepAlgoAPI_Cut
from OCP.BRepBuilderAPI import (
    BRepBuilderAPI_MakeEdge,
    BRepBuilderAPI_MakeFace,
    BRepBuilderAPI_MakePolygon,
    BRepBuilderAPI_MakeWire,
    BRepBuilderAPI_NurbsConvert,
)
from OCP.BRepLib import BRepLib
from OCP.BRepOffsetAPI import BRepOffsetAPI_MakePipeShell
from OCP.BRepPrimAPI import (
    BRepPrimAPI_MakeBox,
    BRepPrimAPI_MakeCone,
    BRepPrimAPI_MakeCylinder,
    BRepPrimAPI_MakePrism,
    BRepPrimAPI_MakeRevol,
    BRepPrimAPI_MakeSphere,
    BRepPrimAPI_MakeTorus,
)
from OCP.BRepTools import BRepTools
from OCP.Geom import (
    Geom_BSplineCurve,
    Geom_BSplineSurface,
    Geom_CylindricalSurface,
    Geom_Line,
    Geom_OffsetSurface,
    Geom_SurfaceOfRevolution,
)
from OCP.Geom2d import Geom2d_Ellipse, Geom2d_Line
from OCP.GeomConvert import GeomConvert_BSplineSurfaceToBezierSurface
from OCP.gp import (
    gp,
    gp_Ax2,
    gp_Ax2d,
    gp_Ax3,
    gp_Circ,
    gp_Dir,
    gp_Dir2d,
    gp_Pln,
    gp_Pnt,
    gp_Pnt2d,
    gp_Trsf,
    gp_Vec,
    gp_Vec2d,
)
from OCP.TColgp import TColgp_Array1OfPnt, TColgp_Array2OfPnt
from OCP.TColStd import TColStd_Array1OfInteger, TColStd_Array1OfReal
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS

from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.shapes import Kind, children, edges_of, explore, faces_of, solid_of, vertices_of
from modello.kernel.geometry.brep.solid import Solid

BUILDER = BRep_Builder()


def named(shape):
    return Solid(shape, [Face(face, [f"face{n}"]) for n, face in enumerate(faces_of(shape))])


def array(kind, values):
    result = kind(1, len(values))
    for index, value in enumerate(values, 1):
        result.SetValue(index, value)
    return result


def knots(count, degree):
    """Of a clamped, uniform spline."""
    repeats = [degree + 1, *[1] * (count - degree - 1), degree + 1]
    return array(TColStd_Array1OfReal, range(len(repeats))), array(TColStd_Array1OfInteger, repeats)


def patch(poles, degree):
    net = TColgp_Array2OfPnt(1, poles.shape[0], 1, poles.shape[1])
    for row, column in np.ndindex(poles.shape[:2]):
        net.SetValue(row + 1, column + 1, gp_Pnt(*poles[row, column]))
    (u, u_repeats), (v, v_repeats) = (knots(count, degree) for count in poles.shape[:2])
    return Geom_BSplineSurface(net, u, v, u_repeats, v_repeats, degree, degree)


def polygon(*points):
    maker = BRepBuilderAPI_MakePolygon()
    for point in points:
        maker.Add(gp_Pnt(*point))
    maker.Close()
    return maker.Wire()


def ring(x, y, radius, turn=0.0):
    frame = gp_Ax2(gp_Pnt(x, y, 0), gp.DZ_s(), gp_Dir(np.cos(turn), np.sin(turn), 0))
    return BRepBuilderAPI_MakeWire(BRepBuilderAPI_MakeEdge(gp_Circ(frame, radius)).Edge()).Wire()


def plate(outline, *holes, height=2):
    maker = BRepBuilderAPI_MakeFace(gp_Pln(), outline)
    for hole in holes:
        maker.Add(TopoDS.Wire(hole.Reversed()))
    return BRepPrimAPI_MakePrism(maker.Face(), gp_Vec(0, 0, height)).Shape()


def slab(surface):
    return BRepPrimAPI_MakePrism(BRepBuilderAPI_MakeFace(surface, 1e-7).Face(), gp_Vec(0, 0, 5)).Shape()


def field(count):
    """Poles over a square of 40, all at height zero."""
    return np.stack([*np.meshgrid(*[np.linspace(0, 40, count)] * 2, indexing="ij"), np.zeros((count, count))], axis=2)


def with_wires(face, *wires):
    """`wires` are lists of edges, oriented as in the face when that is forward."""
    result = face.EmptyCopied().Oriented(BRepPrimAPI_MakeBox(1, 1, 1).Shape().Orientation())
    for edges in wires:
        wire = polygon((0, 0, 0), (1, 0, 0), (0, 1, 0)).EmptyCopied()
        for edge in edges:
            BUILDER.Add(wire, edge)
        BUILDER.Add(result, wire)
    return result.Oriented(face.Orientation())


def rod():
    return BRepPrimAPI_MakeCylinder(5, 8).Shape()


def spring(turns, pitch, radius, wire):
    """One face round the wire, as a plain sweep makes it."""
    line = Geom2d_Line(gp_Pnt2d(0, 0), gp_Dir2d(2 * pi, pitch))
    path = BRepBuilderAPI_MakeEdge(line, Geom_CylindricalSurface(gp_Ax3(), radius), 0, turns * np.hypot(2 * pi, pitch))
    BRepLib.BuildCurves3d_s(path.Edge(), 1e-6, MaxSegment=2000)
    section = BRepBuilderAPI_MakeEdge(gp_Circ(gp_Ax2(gp_Pnt(radius, 0, 0), gp.DY_s()), wire))
    maker = BRepOffsetAPI_MakePipeShell(BRepBuilderAPI_MakeWire(path.Edge()).Wire())
    maker.SetMode(True), maker.Add(BRepBuilderAPI_MakeWire(section.Edge()).Wire()), maker.Build(), maker.MakeSolid()
    return maker.Shape()


class Sound:
    def spline_ball():
        return BRepBuilderAPI_NurbsConvert(BRepPrimAPI_MakeSphere(7).Shape()).Shape(), 4 / 3 * pi * 7**3

    def spike():
        return BRepPrimAPI_MakeCone(3, 0, 40).Shape(), 120 * pi

    def blunt_spline_cone():
        return BRepBuilderAPI_NurbsConvert(BRepPrimAPI_MakeCone(20, 0, 0.3).Shape()).Shape(), 40 * pi

    def ring_with_no_hole():
        return BRepPrimAPI_MakeTorus(4, 4).Shape(), 128 * pi**2

    def cone_cut_in_a_hyperbola():
        tool = BRepPrimAPI_MakeBox(gp_Pnt(5, -20, -1), 20, 40, 30).Shape()
        cap = 1000 / 3 * (pi / 3 - 3**0.5 / 2 + np.arccosh(2) / 8)
        return BRepAlgoAPI_Cut(BRepPrimAPI_MakeCone(10, 0, 10).Shape(), tool).Shape(), 1000 * pi / 3 - cap

    def pimple():
        poles = field(30)
        poles[11, 17, 2] = 0.4
        return slab(patch(poles, 3)), 8000

    def creased():
        poles = field(4)
        poles[1, :, 2], poles[2, 2, 2] = 6, -3
        return slab(patch(poles, 1)), 8000

    def creased_vase(bulge=5):
        profile = [(4, 0, 0), (4 + bulge, 0, 3), (4 + bulge, 0, 9), (4, 0, 12)]
        wall = Geom_BSplineCurve(array(TColgp_Array1OfPnt, [gp_Pnt(*p) for p in profile]), *knots(4, 1), 1)
        edges = BRepBuilderAPI_MakeEdge(wall), BRepBuilderAPI_MakeEdge(gp_Pnt(4, 0, 12), gp_Pnt(4, 0, 0))
        face = BRepBuilderAPI_MakeFace(BRepBuilderAPI_MakeWire(*(edge.Edge() for edge in edges)).Wire()).Face()
        return BRepPrimAPI_MakeRevol(face, gp.OZ_s()).Shape(), pi * (72 * bulge + 8 * bulge**2)

    def barely_creased_vase():
        return Sound.creased_vase(0.05)

    def flat_but_turned():
        """A plane as a surface of revolution, with a hole: what is straight in its parameters is bent on it."""
        surface = Geom_SurfaceOfRevolution(Geom_Line(gp.OX_s()), gp.OZ_s())
        maker = BRepBuilderAPI_MakeFace(BRepBuilderAPI_MakeFace(surface, 0, 5, 2, 30, 1e-7).Face())
        hole = BRepBuilderAPI_MakeEdge(Geom2d_Ellipse(gp_Ax2d(gp_Pnt2d(2.5, 16), gp_Dir2d(0, 1)), 4, 2), surface).Edge()
        BRepLib.BuildCurves3d_s(hole)
        maker.Add(TopoDS.Wire(BRepBuilderAPI_MakeWire(hole).Wire().Reversed()))
        return BRepPrimAPI_MakePrism(maker.Face(), gp_Vec(0, 0, 2)).Shape(), 5 * 896 - 2 * 8 * pi * 16

    def bezier_roof():
        poles = field(6)
        poles[2, 3, 2], poles[4, 1, 2] = 9, -5
        return slab(GeomConvert_BSplineSurfaceToBezierSurface(patch(poles, 5)).Patch(1, 1)), 8000

    def offset_saddle():
        poles = field(4)
        poles[1, 1, 2], poles[2, 2, 2] = 6, -6
        return slab(Geom_OffsetSurface(patch(poles, 3), 1.5)), 8000

    def nearly_touching_circles():
        holes = ring(14.9995, 0, 5, 1), ring(-19.96, 0, 0.03, 2), ring(7.999, 0, 2, 0.4)
        return plate(ring(0, 0, 20, 0.3), *holes), 2 * pi * (400 - 25 - 0.03**2 - 4)

    def tiny_edges():
        corners = (50, 50, 0), (60, 50, 0), (60, 60, 0), (60 - 5e-7, 60 + 5e-7, 0), (60 - 1e-6, 60, 0), (50, 60, 0)
        return plate(polygon(*corners)), 200

    def placed_twice():
        turn, shift = gp_Trsf(), gp_Trsf()
        turn.SetRotation(gp.OX_s(), 0.7), shift.SetTranslation(gp_Vec(3, 4, 5))
        return plate(ring(0, 0, 5)).Moved(TopLoc_Location(turn).Powered(-2)).Moved(TopLoc_Location(shift)), 50 * pi

    def edges_in_any_order():
        side, *ends = faces_of(rod())
        edges = list(explore(side, Kind.TopAbs_EDGE))
        return solid_of([with_wires(side, [edges[n] for n in (3, 1, 0, 2)]), *ends]), 200 * pi

    def no_seam():
        side, *ends = faces_of(rod())
        rims = [[edge] for edge in explore(side, Kind.TopAbs_EDGE) if not BRep_Tool.IsClosed_s(TopoDS.Edge(edge), side)]
        return solid_of([with_wires(side, *rims), *ends]), 200 * pi

    def no_edge_at_the_tip():
        side, base = faces_of(BRepPrimAPI_MakeCone(6, 0, 9).Shape())
        edges = [edge for edge in explore(side, Kind.TopAbs_EDGE) if not BRep_Tool.Degenerated_s(TopoDS.Edge(edge))]
        return solid_of([with_wires(side, edges), base]), 108 * pi

    def pcurve_a_turn_away():
        side = faces_of(shape := rod())[0]
        BRep_Tool.CurveOnSurface_s(edges_of(side)[0], side, 0, 0).Translate(gp_Vec2d(2 * pi, 0))
        return shape, 200 * pi

    def touches_itself():
        tool = BRepPrimAPI_MakeCylinder(gp_Ax2(gp_Pnt(2, 0, -1), gp.DZ_s(), gp.DX_s()), 3, 10).Shape()
        return BRepAlgoAPI_Cut(rod(), tool).Shape(), 128 * pi


class Flawed:
    """Each also gives a face that the reply must name."""

    def stray_vertex():
        shape = BRepPrimAPI_MakeBox(10, 10, 10).Shape()
        BUILDER.UpdateVertex(vertex := vertices_of(shape)[0], BRep_Tool.Pnt_s(vertex).Translated(gp_Vec(0.1, 0, 0)), 1)
        return shape, 1000, "face0"

    def pcurve_that_misses():
        side = faces_of(shape := rod())[0]
        BRep_Tool.CurveOnSurface_s(edges_of(side)[0], side, 0, 0).Translate(gp_Vec2d(0.02, 0.2))
        return shape, 200 * pi, "face0"

    def no_pcurves():
        side, *others = faces_of(BRepPrimAPI_MakeCylinder(50, 8, 0.2).Shape())
        bare = BRepBuilderAPI_MakeFace(BRep_Tool.Surface_s(side).Copy(), 1e-7).Face()
        return solid_of([with_wires(bare, children(BRepTools.OuterWire_s(side))), *others]), 2000, "face0"

    def face_left_out():
        return solid_of(faces_of(rod())[:2]), 200 * pi, "face0"

    def crossing_outline():
        corners = (0, 0, 0), (20, 0, 0), (20, 20.5, 0), (20.5, 20, 0), (0, 20, 0)
        return plate(polygon(*corners)), 800, "face5"

    def hole_over_the_edge():
        return plate(ring(0, 0, 20), ring(17.5, 0, 3)), 2 * pi * 391, "face2"

    def overlapping_holes():
        return plate(ring(0, 0, 20), ring(2.8, 0, 3), ring(-2.8, 0, 3)), 2 * pi * 382, "face3"


def kinds(group):
    return [name for name in vars(group) if not name.startswith("_")]
