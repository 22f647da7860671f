import json
import random
import re
import struct
from collections import Counter
from math import pi

import lib3mf
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from OCP.BRep import BRep_Builder
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeFace, BRepBuilderAPI_MakePolygon
from OCP.BRepPrimAPI import BRepPrimAPI_MakePrism
from OCP.gp import gp_Pnt, gp_Vec

from modello.kernel.base.errors import ModelloError
from modello.kernel.exchange import brep, exporting
from modello.kernel.exchange.importing import Piece
from modello.kernel.exchange.solids import sewing
from modello.kernel.exchange.solids.assembly import Part
from modello.kernel.exchange.step import step_out
from modello.kernel.geometry.brep.shapes import edges_of
from modello.kernel.tools import dispatch
from tests.kernel.exchange.samples import Tree, box, cut, opened, rod
from tests.support import Part as Document
from tests.support import block, cmd, exactly, sketch, tries

ODD = "O'Neil <b> & \\X\\41 部品 😀 '@0'"


@pytest.fixture(scope="module")
def pair(workspace, tmp_path_factory):
    """Two coloured bodies, one with a name that no format may take for markup."""
    tree = Tree()
    tree.part(box(), "plate", (255, 128, 0)), tree.part(rod(2, 5, (30, 0, 0)), "pin", (0, 0, 255))
    path = tree.write(tmp_path_factory.mktemp("pair") / "pair.step")
    path.write_text(
        path.read_text().replace("'pin'", "'" + ODD.replace("'", "''").replace("\\", "\\\\") + "'"), "utf-8"
    )
    return opened(workspace, path)


def refused(part, path, code, cause, **options):
    with pytest.raises(ModelloError, match=cause) as caught:
        part.call("save", path=str(path), **options)
    assert caught.value.code == code


def closed_triangles(path):
    data = path.read_bytes()
    records = list(struct.iter_unpack("<12fH", data[84:]))
    assert len(records) == int.from_bytes(data[80:84], "little") and not data.startswith(b"solid")
    triangles = [(r[3:6], r[6:9], r[9:12]) for r in records]
    sides = Counter((corners[i], corners[i - 1]) for corners in triangles for i in range(3))
    assert all(count == 1 and a != b and (b, a) in sides for (a, b), count in sides.items())
    return np.array(triangles)


def test_step_is_ap242_with_names_and_colours(workspace, pair, tmp_path):
    reply = pair.call("save", path=str(path := tmp_path / "größe's.STEP"))
    assert (reply["saved"], reply["bodies"], reply["volume"]) == (False, ["plate", ODD], exactly(6000 + 20 * pi))
    assert "AP242" in path.read_text("ascii")
    back = opened(workspace, path).bodies
    assert [(name, body["color"]) for name, body in back.items()] == [("plate", "#ff8000"), (ODD, "#0000ff")]


@pytest.mark.parametrize("suffix", ["stp", "igs", "brep"])
def test_exact_formats_keep_cavities_blends_and_copies(workspace, new, tmp_path, suffix):
    part = new(
        block(20, 20, 20),
        cmd("fillet", edges=[{"parallel_to": "Z"}], radius=2),
        cmd("sphere", radius=3, origin=[10, 10, 10], operation="cut"),
        cmd("transform", "twin", body="base", translate=[50, 0, 0], copy=True),
    )
    part.call("save", path=str(path := tmp_path / f"a.{suffix}"))
    volumes = [body["volume"] for body in opened(workspace, path).bodies.values()]
    assert volumes == [exactly(8000 - 80 * (4 - pi) - 36 * pi, 1e-6)] * 2


def test_a_file_that_reads_back_wrong_is_never_given_out(monkeypatch):
    write = brep.write
    monkeypatch.setattr(brep, "write", lambda _, title: write([Part(box(at=(1, 0, 0)))], title))
    with pytest.raises(ModelloError, match="read back"):
        exporting.write("BREP", [Piece(sewing.unnamed(box()), "a", None)], "a")


def test_loose_edges_excuse_a_little_volume_but_no_missing_hole(monkeypatch):
    drilled, write = cut(box(), rod(0.5, 30, (5, 5, 0))), step_out.write
    for edge in edges_of(drilled):
        BRep_Builder().UpdateEdge(edge, 0.01)
    bodies = [Piece(sewing.unnamed(drilled), "a", None)]
    monkeypatch.setattr(
        step_out, "write", lambda *_, **__: write([Part(cut(box(10.005), rod(0.5, 30, (5, 5, 0))))], "")
    )
    assert exporting.write("STEP", bodies, "a").startswith(b"ISO-10303-21")
    monkeypatch.setattr(step_out, "write", lambda *_, **__: write([Part(box())], ""))
    with pytest.raises(ModelloError, match="read back"):
        exporting.write("STEP", bodies, "a")


@pytest.mark.parametrize(("radius", "blend"), [(10, 2), (9, 1.2)])
def test_a_face_whose_outlines_touch_comes_back_sound(workspace, new, tmp_path, radius, blend):
    run = cmd("cylinder", "run", radius=radius, height=6 * radius, origin=[-3 * radius, 0, 0], direction="X")
    branch = cmd("cylinder", "branch", radius=radius, height=3 * radius)
    tee = new(run, branch, cmd("fillet", edges=[{"between": ["run.side", "branch.side"]}], radius=blend))
    tee.call("save", path=str(tmp_path / "tee.step"))
    back = opened(workspace, tmp_path / "tee.step")
    assert (back.volume, back.report) == (exactly(tee.volume, 1e-5), {"name_in_file": "run"})


def test_a_solid_that_came_with_a_flaw_can_be_written():
    outline = BRepBuilderAPI_MakePolygon()  # its last corner is a small loop
    for x, y in [(0, 0), (40, 0), (40, 31), (41, 30), (0, 30)]:
        outline.Add(gp_Pnt(x, y, 0))
    outline.Close()
    shape = BRepPrimAPI_MakePrism(BRepBuilderAPI_MakeFace(outline.Wire(), True).Face(), gp_Vec(0, 0, 10)).Shape()
    assert exporting.write("STEP", [Piece(sewing.unnamed(shape), "a", None)], "a").count(b"ADVANCED_FACE") == 7


@pytest.mark.parametrize("suffix", ["step", "igs"])
def test_any_punctuation_in_a_name_survives(workspace, new, tmp_path, suffix):
    chance, marks = (
        random.Random(0),
        ["'", "',", "')", "''", ";", "\\", "\\S\\", "/*", "#1=", "'@1'", "3H", "$", '"', "&"],
    )
    names = [f"n{number}" + "".join(chance.choices(marks, k=6)) for number in range(12)]
    blocks = [block(1, 1, 1, f"b{i}", origin=[2 * i, 0, 0], operation="new") for i in range(len(names))]
    part = new(*blocks, *(cmd("body.rename", body=f"b{i}", name=name) for i, name in enumerate(names)))
    part.call("save", path=str(path := tmp_path / f"6', 'x'.{suffix}"))
    assert list(opened(workspace, path).bodies) == names


@settings(max_examples=tries(5, 24))
@given(radius=st.floats(0.2, 300), share=st.floats(0.003, 0.05), ring=st.sampled_from([0, 1.5, 6]))
def test_a_mesh_is_closed_and_within_its_tolerance(new, tmp_path, radius, share, ring):
    shape = cmd("torus", major_radius=ring * radius, minor_radius=radius) if ring else cmd("sphere", radius=radius)
    new(shape).call("save", path=str(tmp_path / "a.stl"), tolerance=share * radius, overwrite=True)
    corners = closed_triangles(tmp_path / "a.stl")
    x, y, z = (np.random.default_rng(0).dirichlet([1, 1, 1], 20) @ corners).reshape(-1, 3).T
    assert np.abs(np.hypot(np.hypot(x, y) - ring * radius, z) - radius).max() <= 1.05 * share * radius


@pytest.mark.parametrize("radius", [0.3, 4, 500])
def test_the_default_tolerance_keeps_the_volume(new, tmp_path, radius):
    new(cmd("cylinder", radius=radius, height=3 * radius)).call("save", path=str(tmp_path / "a.stl"))
    assert np.linalg.det(closed_triangles(tmp_path / "a.stl")).sum() / 6 == pytest.approx(
        3 * pi * radius**3, rel=1.5e-3
    )


def test_a_thin_shell_is_not_meshed_finer_than_a_solid_one(new, tmp_path):
    ball = new(cmd("sphere", radius=30), cmd("sphere", "void", radius=29.5, operation="cut"))
    reply = ball.call("save", path=str(tmp_path / "a.stl"))
    assert reply["tolerance"] == 0.01 and "less_exact" not in reply and reply["triangles"] < 60_000
    volume = np.linalg.det(closed_triangles(tmp_path / "a.stl")).sum() / 6
    assert volume == pytest.approx(4 / 3 * pi * (30**3 - 29.5**3), rel=1e-3)


def test_only_a_tolerance_that_was_asked_for_is_a_reason_to_refuse(new, tmp_path):
    far = new(cmd("sphere", radius=50, origin=[2e5, 0, 0]))
    refused(far, tmp_path / "a.stl", "limit_exceeded", "from the origin", tolerance=0.01)
    assert 0.01 < (tolerance := far.call("save", path=str(tmp_path / "a.stl"))["tolerance"]) < 0.05
    middles = closed_triangles(tmp_path / "a.stl").mean(axis=1) - [2e5, 0, 0]
    assert np.abs(np.linalg.norm(middles, axis=1) - 50).max() <= tolerance


def test_any_coarse_tolerance_leaves_a_solid(new, tmp_path):
    new(cmd("sphere", radius=1)).call("save", path=str(tmp_path / "a.stl"), tolerance=500)
    assert np.linalg.det(closed_triangles(tmp_path / "a.stl")).sum() / 6 == pytest.approx(4 / 3 * pi, rel=0.1)


def test_3mf_passes_the_strict_reader(pair, tmp_path):
    pair.call("save", path=str(tmp_path / "a.3mf"))
    model = lib3mf.get_wrapper().CreateModel()
    reader = model.QueryReader("3mf")
    reader.SetStrictModeActive(True)
    reader.ReadFromFile(str(tmp_path / "a.3mf"))
    assert (reader.GetWarningCount(), model.GetUnit()) == (0, lib3mf.ModelUnit.MilliMeter)
    found, objects = [], model.GetMeshObjects()
    while objects.MoveNext():
        mesh = objects.GetCurrentMeshObject()
        group, number, _ = mesh.GetObjectLevelProperty()
        color = model.GetBaseMaterialGroupByID(group).GetDisplayColor(number)
        found.append((mesh.GetName(), mesh.IsManifoldAndOriented(), color.Red, color.Blue))
    assert found == [("plate", True, 255, 0), (ODD, True, 0, 255)]


def test_glb_is_in_metres_with_y_up(pair, tmp_path):
    pair.call("save", path=str(tmp_path / "a.glb"), body="plate")
    data = (tmp_path / "a.glb").read_bytes()
    magic, version, size, length = struct.unpack_from("<4sIII", data)
    assert (magic, version, size, length % 4) == (b"glTF", 2, len(data), 0)
    scene = json.loads(data[20 : 20 + length])
    points, normals, indices = (data[28 + length + v["byteOffset"] :][: v["byteLength"]] for v in scene["bufferViews"])
    points, normals = (np.frombuffer(raw, "<f4").reshape(-1, 3) for raw in (points, normals))
    assert [*points.min(axis=0), *points.max(axis=0)] == pytest.approx([0, 0, -0.02, 0.01, 0.03, 0])
    assert np.linalg.det(points[np.frombuffer(indices, "<u4").reshape(-1, 3)]).sum() / 6 == pytest.approx(6e-6)
    assert (np.sum((points - points.mean(axis=0)) * normals, axis=1) > 0).all()
    assert scene["nodes"] == [{"name": "plate", "mesh": 0}]
    assert scene["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] == pytest.approx([1, 0.216, 0, 1], abs=1e-3)


def test_an_export_is_no_save_and_replaces_nothing_unasked(new, tmp_path):
    part = new(block(1, 2, 3))
    own = part.call("save", path=str(tmp_path / "a"))["path"]
    assert own == str(tmp_path / "a.modello")
    part.run(block(1, 1, 9, id="post"))
    (path := tmp_path / "a.stl").write_text("precious")
    refused(part, path, "file_error", "already exists")
    assert path.read_text() == "precious"
    assert not part.call("save", path=str(path), overwrite=True)["saved"]
    assert part.call("save")["path"] == own


def test_refusals_leave_no_file(new, tmp_path):
    part = new(block(1, 2, 3), cmd("sphere", "far", radius=1, origin=[9e5, 0, 0], operation="new"))
    refused(new(), tmp_path / "a.step", "no_match", "no body")
    refused(part, tmp_path / "a.obj", "file_error", "cannot write '.obj'")
    refused(part, tmp_path, "file_error", "is a folder")
    refused(part, tmp_path / "a.step", "no_match", "Did you mean base", body="bass")
    refused(part, tmp_path / "a.modello", "invalid_input", "does not apply", body="base")
    refused(part, tmp_path / "a.stl", "invalid_input", "does not apply", of="top")
    refused(part, tmp_path / "a.stl", "invalid_input", "tolerance", tolerance=-1)
    refused(part, tmp_path / "a.stl", "limit_exceeded", "far lies 900001 mm from the origin")
    refused(new(cmd("sphere", radius=900)), tmp_path / "a.stl", "limit_exceeded", "no less than", tolerance="0.001 mm")
    assert list(tmp_path.iterdir()) == []


def test_a_document_that_builds_in_part_is_not_exported(workspace, new, tmp_path):
    part = new(block(9, 9, 9), cmd("fillet", "round", edges=[{"parallel_to": "Z"}], radius=1.25))
    part.call("save", path=str(tmp_path / "a.modello"))
    (tmp_path / "b.modello").write_text(re.sub(r"1\.25", "50", (tmp_path / "a.modello").read_text()))
    broken = Document(
        workspace, handle=dispatch.run(workspace, "open_document", {"path": str(tmp_path / "b.modello")})["document"]
    )
    refused(broken, tmp_path / "a.stl", "geometry_failed", "does not build")


def test_a_plate_with_many_holes_goes_out_and_comes_back(workspace, new, tmp_path):
    spots = [[5 + 5 * (n % 10), 5 + 5 * (n // 10)] for n in range(70)]
    new(block(60, 40, 2), cmd("hole", face="top", at=spots, diameter=2)).call("save", path=str(tmp_path / "a.step"))
    back = opened(workspace, tmp_path / "a.step")
    assert (back.volume, back.report) == (exactly(4800 - 140 * pi), {"name_in_file": "base"})


def turned_arc(bulge, half):
    outline = {"type": "arc", "start": [0, -half], "mid": [bulge, 0], "end": [0, half]}
    axis = {"type": "line", "start": [0, half], "end": [0, -half]}
    return sketch("XZ", outline, axis), cmd("revolve", sketch="s", axis="Z")


DRILLED_POLE = cmd("sphere", radius=20), cmd("cylinder", radius=3, height=60, origin=[0, 3, -30], operation="cut")


@pytest.mark.parametrize("commands", [turned_arc(6, 20), turned_arc(16, 8), DRILLED_POLE])
def test_step_holds_a_face_that_closes_at_its_poles(workspace, new, tmp_path, commands):
    (part := new(*commands)).call("save", path=str(path := tmp_path / "a.step"))
    assert opened(workspace, path).volume == exactly(part.volume, 1e-5)
