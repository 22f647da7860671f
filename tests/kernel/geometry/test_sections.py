from math import pi

import pytest
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeEdge, BRepBuilderAPI_MakeVertex, BRepBuilderAPI_MakeWire
from OCP.BRepOffsetAPI import BRepOffsetAPI_ThruSections
from OCP.gp import gp, gp_Ax2, gp_Circ, gp_Elips, gp_Pnt

from modello.kernel.base.space import ORIGIN, Frame, X
from modello.kernel.geometry.measure import sections
from modello.kernel.geometry.measure.sections import section
from tests.kernel.geometry.mesh.odd_solids import named, spring


def test_a_wire_that_is_dropped_from_a_spring_is_noticed(monkeypatch):
    """OpenCascade drops some itself from about 45 turns on, which take too long for a test."""
    faces_of, cuts = sections.faces_of, []
    monkeypatch.setattr(sections, "faces_of", lambda shape: cuts.append(shape) or faces_of(shape)[len(cuts) == 1 :])
    cut = section(named(spring(6, 8, 4, 0.3)), Frame.at(ORIGIN, X))
    assert cut.regions == 12
    assert sum(face.area.size for face in cut.faces) == pytest.approx(12 * pi * 0.09, rel=1e-3)


def test_a_plane_past_the_pole_of_a_spline_face_gives_what_one_beside_it_does():
    maker = BRepOffsetAPI_ThruSections(True, False)
    maker.AddVertex(BRepBuilderAPI_MakeVertex(gp_Pnt(0, 0, -15)).Vertex())
    for curve in (gp_Elips(gp_Ax2(), 10, 5), gp_Circ(gp_Ax2(gp_Pnt(0, 0, 10), gp.DZ_s(), gp.DX_s()), 8)):
        maker.AddWire(BRepBuilderAPI_MakeWire(BRepBuilderAPI_MakeEdge(curve).Edge()).Wire())
    maker.AddVertex(BRepBuilderAPI_MakeVertex(gp_Pnt(3, 0, 25)).Vertex())
    solid = named(maker.Shape())
    (through,), (beside,) = (section(solid, Frame.at(solid.box.center, X).offset(by)).faces for by in (0, 0.05))
    assert through.area.size == pytest.approx(beside.area.size, rel=5e-3)
