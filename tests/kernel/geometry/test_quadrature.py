from itertools import pairwise
from math import pi, sqrt

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from OCP.BRep import BRep_Builder, BRep_Tool
from OCP.BRepAlgoAPI import BRepAlgoAPI_Common
from OCP.BRepBuilderAPI import (
    BRepBuilderAPI_GTransform,
    BRepBuilderAPI_MakeEdge,
    BRepBuilderAPI_MakeFace,
    BRepBuilderAPI_MakeWire,
    BRepBuilderAPI_NurbsConvert,
)
from OCP.BRepPrimAPI import (
    BRepPrimAPI_MakeCone,
    BRepPrimAPI_MakeCylinder,
    BRepPrimAPI_MakePrism,
    BRepPrimAPI_MakeRevol,
    BRepPrimAPI_MakeSphere,
    BRepPrimAPI_MakeTorus,
)
from OCP.Geom import Geom_OffsetSurface, Geom_Plane
from OCP.gp import gp, gp_Ax2, gp_Dir, gp_Elips, gp_GTrsf, gp_Mat, gp_Pln, gp_Pnt, gp_Vec, gp_XYZ
from OCP.TopoDS import TopoDS_Face, TopoDS_Wire

from modello.kernel.base.space import ORIGIN, Vec
from modello.kernel.geometry.brep.quadrature import moments_of
from modello.kernel.geometry.brep.shapes import faces_of
from tests.support import tries


def measures(shape, apex=ORIGIN):
    moments = [moments_of(face) for face in faces_of(shape)]
    cones = [m.cone(apex) for m in moments]
    volume = sum(size for size, _ in cones)
    return volume, sum(m.area for m in moments), sum((at * size for size, at in cones), ORIGIN) * (1 / volume)


def ellipse(center, normal):
    edge = BRepBuilderAPI_MakeEdge(gp_Elips(gp_Ax2(gp_Pnt(*center), gp_Dir(*normal)), 4, 1)).Edge()
    return BRepBuilderAPI_MakeFace(BRepBuilderAPI_MakeWire(edge).Wire()).Face()


@pytest.mark.parametrize("as_splines", [False, True])
@pytest.mark.parametrize(
    ("shape", "volume", "area", "height"),
    [
        (BRepPrimAPI_MakeCylinder(3, 8).Shape(), 72 * pi, 66 * pi, 4),
        (BRepPrimAPI_MakeCone(3, 0, 4).Shape(), 12 * pi, 24 * pi, 1),
        (BRepPrimAPI_MakeSphere(3, 0, pi / 2).Shape(), 18 * pi, 27 * pi, 9 / 8),
        (BRepPrimAPI_MakeTorus(5, 2).Shape(), 40 * pi**2, 40 * pi**2, 0),
    ],
)
def test_round_solids_match_their_closed_forms(shape, volume, area, height, as_splines):
    shape = BRepBuilderAPI_NurbsConvert(shape, True).Shape() if as_splines else shape
    found = measures(shape, Vec(7, -2, 11))
    assert found[:2] == pytest.approx((volume, area), rel=1e-6)
    assert found[2] == pytest.approx((0, 0, height), abs=1e-5)


def test_swept_and_turned_ellipses():
    prism = BRepPrimAPI_MakePrism(ellipse((0, 0, 0), (0, 0, 1)), gp_Vec(2, 0, 5)).Shape()
    assert measures(prism)[0] == pytest.approx(20 * pi, rel=1e-8)
    ring = BRepPrimAPI_MakeRevol(ellipse((9, 0, 0), (0, 1, 0)), gp.OZ_s()).Shape()
    assert measures(ring)[0] == pytest.approx(4 * pi * 18 * pi, rel=1e-8)


def test_faces_trimmed_by_curves_of_intersection():
    rods = (BRepPrimAPI_MakeCylinder(gp_Ax2(gp_Pnt(*at), gp_Dir(*way)), 2, 10).Shape() for at, way in
            (((-5, 0, 0), (1, 0, 0)), ((0, -5, 0), (0, 1, 0))))  # fmt: skip
    assert measures(BRepAlgoAPI_Common(*rods).Shape())[:2] == pytest.approx((16 * 8 / 3, 16 * 4), rel=1e-6)


def test_a_reversed_face_counts_against_the_volume():
    (face,) = faces_of(BRepPrimAPI_MakeSphere(sqrt(2)).Shape().Reversed())
    assert moments_of(face).area == pytest.approx(8 * pi)
    assert moments_of(face).cone(ORIGIN)[0] == pytest.approx(-8 * sqrt(2) * pi / 3)


@settings(max_examples=tries(5, 40))
@given(st.tuples(*[st.floats(0.05, 50)] * 3), st.tuples(*[st.floats(-500, 500)] * 3))
def test_any_ellipsoid_anywhere(radii, center):
    a, b, c = radii
    stretch = gp_GTrsf(gp_Mat(a, 0, 0, 0, b, 0, 0, 0, c), gp_XYZ(*center))
    shape = BRepBuilderAPI_GTransform(BRepPrimAPI_MakeSphere(1).Shape(), stretch).Shape()
    volume, _, middle = measures(shape, Vec(*center) + Vec(a, b, c))
    assert volume == pytest.approx(4 / 3 * pi * a * b * c, rel=1e-6)
    assert middle == pytest.approx(center, abs=1e-4)


def test_an_offset_surface():
    (ring,) = faces_of(BRepBuilderAPI_NurbsConvert(BRepPrimAPI_MakeTorus(9, 2).Shape(), True).Shape())
    swollen = Geom_OffsetSurface(BRep_Tool.Surface_s(ring), 1.0, True)
    assert moments_of(BRepBuilderAPI_MakeFace(swollen, 1e-7).Face()).area == pytest.approx(108 * pi**2, rel=1e-6)


def test_a_gap_between_edges_costs_only_its_own_size():
    corners = [(0, 0), (1, 0), (1, 100), (0.5, 100), (0.499, 100), (0, 100), (0, 0)]
    builder, wire, face = BRep_Builder(), TopoDS_Wire(), TopoDS_Face()
    builder.MakeWire(wire)
    for start, end in pairwise(corners):
        if start != (0.5, 100):
            builder.Add(wire, BRepBuilderAPI_MakeEdge(gp_Pnt(*start, 0), gp_Pnt(*end, 0)).Edge())
    builder.MakeFace(face, Geom_Plane(gp_Pln()), 1e-7)
    builder.Add(face, wire)
    assert moments_of(face).area == pytest.approx(100, rel=1e-9)
