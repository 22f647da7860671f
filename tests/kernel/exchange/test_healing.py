from math import pi

import pytest
from OCP.BRepBuilderAPI import (
    BRepBuilderAPI_GTransform,
    BRepBuilderAPI_MakeFace,
    BRepBuilderAPI_MakePolygon,
    BRepBuilderAPI_NurbsConvert,
    BRepBuilderAPI_Transform,
)
from OCP.BRepPrimAPI import BRepPrimAPI_MakeCone, BRepPrimAPI_MakePrism, BRepPrimAPI_MakeSphere
from OCP.gp import gp_Ax1, gp_Dir, gp_GTrsf, gp_Mat, gp_Pnt, gp_Trsf, gp_Vec, gp_XYZ

from modello.kernel.base.errors import ModelloError
from modello.kernel.exchange.solids.sewing import solid_of
from modello.kernel.geometry.brep.shapes import compound, faces_of
from tests.kernel.exchange.samples import box, brep_file, cut, iges_file, loose_faces, opened, place, rod, step_file
from tests.support import cmd, exactly


def splines(shape):
    return BRepBuilderAPI_NurbsConvert(shape, True).Shape()


@pytest.mark.parametrize("write", [step_file, iges_file, brep_file])
def test_surfaces_are_sewn_with_their_cavities(workspace, tmp_path, write):
    shapes = box(), box(6, 6, 6, (2, 2, 2)), box(2, 2, 2, (4, 4, 4)), rod(1, 5, (30, 0, 0))
    faces = [face.Reversed() if n % 3 else face for shape in shapes for n, face in enumerate(loose_faces(shape))]
    part = opened(workspace, write(tmp_path / f"skin.{write.__name__[:4]}", compound(faces)))
    assert [body["volume"] for body in part.bodies.values()] == pytest.approx([6000 - 216, 5 * pi, 8])
    assert part.report == {"sewn": list(part.bodies)}


def test_faces_that_are_each_a_root_and_stand_a_little_apart(workspace, tmp_path):
    *sides, top = loose_faces(box())
    assert opened(workspace, step_file(tmp_path / "a.step", *sides, top.Moved(place(z=0.002)))).volume == exactly(
        6000, 1e-4
    )


def test_one_face_can_close(workspace, tmp_path):
    (skin,) = loose_faces(BRepPrimAPI_MakeSphere(3).Shape())
    assert opened(workspace, brep_file(tmp_path / "ball.brep", skin)).volume == exactly(36 * pi)


@pytest.mark.parametrize("write", [step_file, iges_file, brep_file])
@pytest.mark.parametrize("shape", [compound(loose_faces(box())[:5]), solid_of([faces_of(box())[:4]])])
def test_an_open_surface_is_refused_with_its_gap(workspace, tmp_path, write, shape):
    with pytest.raises(ModelloError, match=r"do not close\. [48] edge.* near ") as caught:
        opened(workspace, write(tmp_path / f"open.{write.__name__[:4]}", shape))
    assert caught.value.code == "file_error"


def test_loose_faces_beside_a_solid_are_reported_and_not_counted(workspace, tmp_path):
    stray = loose_faces(box(500, 500, 500, (40, 0, 0)))[:2]
    part = opened(workspace, step_file(tmp_path / "a.step", compound([box(), *stray, *loose_faces(box())])))
    assert part.report == {"loose_faces_left_out": 8}
    assert (part.volume, part.bodies["part"]["bbox"]["size"]) == (exactly(6000), pytest.approx([10, 20, 30]))


def test_an_open_solid_beside_a_sound_one_is_reported(workspace, tmp_path):
    part = opened(
        workspace, brep_file(tmp_path / "a.brep", compound([box(), solid_of([faces_of(box(at=(40, 0, 0)))[:5]])]))
    )
    assert part.report == {"broken_solids_left_out": ["unnamed"], "loose_faces_left_out": 5}
    assert part.volume == exactly(6000)


FACES = faces_of(box())


@pytest.mark.parametrize(
    ("shape", "volumes"),
    [
        (box().Reversed(), [6000]),
        (solid_of([[*FACES[:5], FACES[5].Reversed()]]), [6000]),
        (solid_of([loose_faces(box())]), [6000]),
        (solid_of([FACES, faces_of(box(2, 2, 2, (4, 4, 4)))]), [5992]),
        (solid_of([FACES, faces_of(box(2, 2, 2, (40, 4, 4)))]), [6000, 8]),
    ],
    ids=["inside out", "one face turned", "unsewn", "cavity turned", "two lumps"],
)
def test_a_faulty_solid_is_healed(workspace, tmp_path, shape, volumes):
    part = opened(workspace, brep_file(tmp_path / "a.brep", shape))
    assert [body["volume"] for body in part.bodies.values()] == pytest.approx(volumes)
    assert part.report == {"healed": list(part.bodies)}


def test_a_flaw_past_healing_is_reported_and_the_rest_can_be_edited(workspace, tmp_path):
    outline = BRepBuilderAPI_MakePolygon()  # its last corner is a small loop, so it crosses itself
    for x, y in [(0, 0), (40, 0), (40, 31), (41, 30), (0, 30)]:
        outline.Add(gp_Pnt(x, y, 0))
    outline.Close()
    shape = BRepPrimAPI_MakePrism(BRepBuilderAPI_MakeFace(outline.Wire(), True).Face(), gp_Vec(0, 0, 10)).Shape()
    part = opened(workspace, brep_file(tmp_path / "a.brep", shape))
    assert len(part.report["invalid_faces"]) == 2
    assert part.volume == exactly(11995)
    drill = cmd("hole", face="left", at=[[-15, 5]], diameter=4, depth=5)
    assert part.run(drill)["volume"] == exactly(11995 - 20 * pi)


@pytest.mark.parametrize("write", [step_file, iges_file, brep_file])
def test_splines_get_back_their_forms(workspace, tmp_path, write):
    sink = BRepPrimAPI_MakeCone(4, 0, 4).Shape().Moved(place(5, 14))
    shape = splines(cut(cut(box(), rod(2, 30, (5, 5, 0))), sink))
    part = opened(workspace, write(tmp_path / f"a.{write.__name__[:4]}", shape))
    assert sorted(face["type"] for face in part.find(kind="face")) == ["cone", "cylinder", *["plane"] * 6]
    assert {edge["type"] for edge in part.find(kind="edge")} == {"line", "circle"}
    assert len(part.find(kind="face", radius=2)) == 1
    volume = 6000 - 120 * pi - 64 * pi / 3
    assert part.volume == exactly(volume, 1e-6)
    assert part.run(cmd("hole", face="top", at=[[5, 15]], diameter=2, depth=3))["volume"] == exactly(
        volume - 3 * pi, 1e-6
    )


def test_forms_are_found_at_any_slant(workspace, tmp_path):
    turn = gp_Trsf()
    turn.SetRotation(gp_Ax1(gp_Pnt(3, 1, 4), gp_Dir(1, 5, 9)), 2.6)
    shape = splines(BRepBuilderAPI_Transform(cut(box(), rod(3.175, 30)), turn, True).Shape())
    part = opened(workspace, step_file(tmp_path / "a.step", shape))
    assert (len(part.find(kind="face", type="plane")), len(part.find(kind="face", radius=3.175))) == (6, 1)
    assert part.volume == exactly(6000 - 7.5 * pi * 3.175**2, 1e-6)


def test_what_is_only_nearly_round_stays_as_it_is(workspace, tmp_path):
    oval = BRepBuilderAPI_GTransform(rod(5, 10), gp_GTrsf(gp_Mat(1.001, 0, 0, 0, 1, 0, 0, 0, 1), gp_XYZ())).Shape()
    part = opened(workspace, step_file(tmp_path / "a.step", oval))
    assert sorted(face["type"] for face in part.find(kind="face")) == ["plane", "plane", "spline"]
    assert part.volume == exactly(250 * pi * 1.001, 1e-6)
