import gzip
import re
from math import pi

import pytest
from hypothesis import given
from hypothesis import strategies as st
from OCP.BinTools import BinTools
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeEdge
from OCP.gp import gp_Pnt

from modello.kernel.base.errors import ModelloError
from modello.kernel.exchange import importing
from modello.kernel.exchange.solids.body_names import body_names
from modello.kernel.geometry.brep.shapes import compound
from tests.kernel.exchange.samples import Tree, box, brep_file, cut, iges_file, opened, place, rod, step_file
from tests.support import cmd, exactly

DRILLED = cut(box(), rod(2, 30, (5, 5, 0)))
VOLUME = 6000 - 120 * pi


def refused(workspace, path, cause):
    with pytest.raises(ModelloError, match=cause) as caught:
        opened(workspace, path)
    assert caught.value.code == "file_error"


def test_any_unit_and_schema_gives_millimetres(workspace, tmp_path):
    units = {"INCH": "AP203", "M": "AP214IS", "MM": "AP242DIS", "UM": "AP214IS"}
    paths = [step_file(tmp_path / f"{unit}.stp", DRILLED, unit=unit, schema=schema) for unit, schema in units.items()]
    assert "INCH" in paths[0].read_text()
    paths += [iges_file(tmp_path / f"{unit}.igs", DRILLED, unit, solids) for unit, solids in (("IN", 0), ("M", 1))]
    BinTools.Write_s(DRILLED, str(tmp_path / "binary.brep"))
    for path in [*paths, brep_file(tmp_path / "text.brep", DRILLED), tmp_path / "binary.brep"]:
        (body,) = opened(workspace, path).bodies.values()
        assert (body["name"], body["volume"]) == ("part", exactly(VOLUME, 1e-6)), path.name
        assert body["bbox"]["size"] == pytest.approx([10, 20, 30], abs=1e-4)


def test_a_lone_solid_is_named_after_the_feature_and_takes_features(workspace, tmp_path):
    tree = Tree()
    tree.part(box(), "Bracket rev B", (255, 128, 0))
    part = opened(workspace, tree.write(tmp_path / "one.step"))
    assert part.report == {"name_in_file": "Bracket rev B"}
    assert part.bodies["part"]["color"] == "#ff8000"
    assert part.run(cmd("hole", body="part", face="top", at=[[5, 5]], diameter=4))["volume"] == exactly(VOLUME)


def test_every_root_and_instance_is_a_body_of_its_own(workspace, tmp_path):
    tree = Tree()
    pin, base = tree.part(rod(1, 5), "ピン", (0, 0, 255)), tree.part(box(), "base plate.prt")
    pair = tree.group("pair", (pin, place()), (pin, place(4), (0, 255, 0)))
    tree.group("all", (base, place()), (pair, place(20)), (pair, place(30, turn=pi / 2)))
    tree.part(box(1, 1, 1, (-9, 0, 0)))
    part = opened(workspace, tree.write(tmp_path / "all.step"))
    assert list(part.bodies) == ["base plate_prt", "ピン_1", "ピン_2", "ピン_3", "ピン_4", "part"]
    assert [body.get("color") for body in part.bodies.values()] == [None, *["#0000ff", "#00ff00"] * 2, None]
    assert part.call("measure", of="ピン_4")["center_of_mass"] == pytest.approx([30, 4, 2.5])
    assert part.names() == sorted(f"part.face({number + 1})" for number in range(24))
    reply = part.run(cmd("chamfer", body="ピン_2", edges=[{"type": "circle"}], distance=0.3))
    assert [body["volume"] < 5 * pi - 0.1 for body in reply["bodies"][1:5]] == [False, True, False, False]


def test_a_second_import_keeps_clear_of_the_first(workspace, tmp_path):
    tree = Tree()
    tree.part(box(), "a"), tree.part(box(at=(50, 0, 0)), "b")
    part = opened(workspace, path := tree.write(tmp_path / "two.step"))
    assert [b["name"] for b in part.run(cmd("import", "again", path=str(path)))["bodies"]] == ["a", "b", "a_1", "b_1"]


@given(
    st.lists(
        st.sampled_from(["", "a", "a_1", "a_2", "part", "x.top", "a|b"]) | st.text("a_1. {|\né"), min_size=1, max_size=9
    )
)
def test_body_names_are_distinct_and_never_read_as_faces(wanted):
    names = body_names(wanted, "part", ["a_1"])
    assert len({*names, "a_1"}) == len(wanted) + 1
    assert all(name and name == name.strip() and not re.search(r"[|{}\n]|\.[a-z]", name) for name in names)


@pytest.mark.parametrize("write", [step_file, iges_file, brep_file])
def test_files_as_windows_and_editors_leave_them(workspace, tmp_path, write):
    suffix = write.__name__[:4]
    text = write(tmp_path / f"clean.{suffix}", DRILLED).read_bytes()
    (folder := tmp_path / "Größe 部品").mkdir()
    for number, data in enumerate(
        [b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"), b"\n" + text.rstrip(), text + b"\n\x1a"]
    ):
        (path := folder / f"träger {number}.{suffix.upper()}").write_bytes(data)
        assert opened(workspace, path).volume == exactly(VOLUME, 1e-6)


def test_names_in_any_encoding_never_stop_an_import(workspace, tmp_path):
    tree = Tree()
    for number in range(4):
        tree.part(box(at=(20 * number, 0, 0)), f"name{number}")
    data = tree.write(path := tmp_path / "names.step").read_bytes()
    for number, name in enumerate([rb"Tr\X\E4ger", rb"\X2\90E854C1\X0\ it''s", "Öse".encode(), "Maß".encode("cp1252")]):
        data = data.replace(b"name%d" % number, name)
    path.write_bytes(data)
    assert list(opened(workspace, path).bodies) == ["Träger", "部品 it's", "Öse", "Ma\ufffd"]


@pytest.mark.parametrize("write", [step_file, iges_file, brep_file])
def test_a_file_cut_off_anywhere_says_so(workspace, tmp_path, write):
    data = write(path := tmp_path / f"part.{write.__name__[:4]}", DRILLED).read_bytes()
    for share in (0.1, 0.5, 0.9, 0.995):
        path.write_bytes(data[: int(len(data) * share)])
        refused(workspace, path, "cut off")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"\xef\xbb\xbf \r\n", "is empty"),
        (b"hello", "does not begin as STEP"),
        (b"solid a\nfacet normal 0 0 1\n", "STL"),
        (b"solid".ljust(80) + b"\1\0\0\0" + bytes(50), "STL"),
        (b"PK\3\4", "zip"),
        (gzip.compress(b"ISO-10303-21;", mtime=0), "gzip"),
        (b"\n<!DOCTYPE html><html>", "web page"),
        (b"version https://git-lfs.example/spec", "LFS"),
        (b"  0\nSECTION\n", "sketch.import"),
        ("ISO-10303-21;".encode("utf-16"), "UTF-16"),
        (b"ISO-10303-21;\nwords\nEND-ISO-10303-21;", "damaged"),
    ],
)
def test_what_is_not_step_is_named(workspace, tmp_path, data, cause):
    (tmp_path / "part.step").write_bytes(data)
    refused(workspace, tmp_path / "part.step", cause)


def test_one_format_under_the_name_of_another(workspace, tmp_path):
    refused(workspace, iges_file(tmp_path / "a.step", box()), "holds IGES")
    refused(workspace, step_file(tmp_path / "a.igs", box()), "holds STEP")


def test_curves_alone_are_refused(workspace, tmp_path):
    line = BRepBuilderAPI_MakeEdge(gp_Pnt(), gp_Pnt(1, 2, 3)).Edge()
    refused(workspace, step_file(tmp_path / "line.step", compound([line])), "only curves")


def test_a_solid_that_cannot_be_read_is_reported(workspace, tmp_path):
    text = step_file(path := tmp_path / "two.step", box(), box(1, 1, 1, (50, 0, 0))).read_text()
    path.write_text(re.sub(r"MANIFOLD_SOLID_BREP\('',#\d+\)", "MANIFOLD_SOLID_BREP('lid',$)", text, count=1))
    part = opened(workspace, path)
    assert part.volume == exactly(1)
    assert part.report["broken_solids_left_out"] == ["lid"]


def test_a_missing_record_is_refused_unless_no_shape_depends_on_it(workspace, tmp_path):
    tree = Tree()
    tree.group("all", (tree.part(box(), "a", (1, 2, 3)), place(5)))
    text = tree.write(path := tmp_path / "a.step", unit="INCH").read_text()
    for kind in ("LENGTH_MEASURE_WITH_UNIT", "ITEM_DEFINED_TRANSFORMATION", "VECTOR", "MANIFOLD_SOLID_BREP"):
        path.write_text(re.sub(rf"#\d+ = {kind}\([^;]*;", "", text, count=1))
        refused(workspace, path, r"lacks records .*#\d+")
    path.write_text(re.sub(r"#\d+ = SURFACE_SIDE_STYLE[^;]*;", "", text))
    assert opened(workspace, path).volume == exactly(6000)


def test_an_assembly_that_multiplies_itself_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(importing, "_MOST_BODIES", 50)
    tree = Tree()
    label = tree.part(box(1, 1, 1), "cube")
    for level in range(6):
        label = tree.group(f"level{level}", (label, place()), (label, place(2**level)))
    with pytest.raises(ModelloError, match="more than 50 solids") as caught:
        importing.load("part", "many.step", lambda name: tree.write(tmp_path / name).read_bytes(), [])
    assert caught.value.code == "limit_exceeded"


def test_a_doubled_apostrophe_before_a_comma_is_read(workspace, tmp_path):
    tree = Tree()
    tree.part(box(), "rail")
    (path := tmp_path / "a.step").write_text(tree.write(path).read_text().replace("'rail'", "'rail (6''), 2'', left'"))
    assert opened(workspace, path).report == {"name_in_file": "rail (6'), 2', left"}


@pytest.fixture
def pins(tmp_path):
    """A plate and two pins, and a way to rewrite the last record of a kind."""
    tree = Tree()
    pin = tree.part(rod(1, 5), "pin")
    tree.group("all", (tree.part(box(), "plate"), place()), (pin, place(20)), (pin, place(30)))
    path = tree.write(tmp_path / "pins.step")

    def rewrite(pattern, new):
        text = path.read_text()
        *_, last = re.finditer(pattern, text)
        path.write_text(text[: last.start()] + last.expand(new) + text[last.end() :])
        return last

    return path, rewrite


def test_an_instance_with_no_placement_is_listed(workspace, pins):
    path, rewrite = pins
    rewrite(r"#\d+ = CONTEXT_DEPENDENT_SHAPE_REPRESENTATION[^;]*;", "")
    part = opened(workspace, path)
    (lost,) = part.report["broken_solids_left_out"]
    assert part.volume == exactly(6000 + 5 * pi) and re.fullmatch(r"pin in all \(#\d+\): no placement", lost)


@pytest.mark.parametrize(
    ("pattern", "new", "cause"),
    [
        (r"#\d+ = SHAPE_DEFINITION_REPRESENTATION[^;]*;", "", "pin in all .* no shape record"),
        (r"(ITEM_DEFINED_TRANSFORMATION[^;]*),#\d+\)", r"\1,$)", "pin in all .* damaged placement"),
        (r"WITH_TRANSFORMATION\(#\d+\)", "WITH_TRANSFORMATION($)", "damaged placement"),
    ],
)
def test_an_instance_that_would_be_misplaced_is_refused(workspace, pins, pattern, new, cause):
    path, rewrite = pins
    rewrite(pattern, new)
    refused(workspace, path, cause)


def test_an_instance_may_be_placed_by_a_mapped_item(workspace, pins):
    path, rewrite = pins
    rewrite(r"#\d+ = CONTEXT_DEPENDENT_SHAPE_REPRESENTATION[^;]*;", "")
    shape = rewrite(r"#\d+ = \( REPRESENTATION_RELATIONSHIP\('','',(#\d+)[^;]*;", "")[1]
    origin, target = rewrite(r"#\d+ = ITEM_DEFINED_TRANSFORMATION\('','',(#\d+),(#\d+)\);", "").groups()
    rewrite(rf"{target}\)", f"{target},#9001)")
    rewrite("ENDSEC;", f"#9000=REPRESENTATION_MAP({origin},{shape});#9001=MAPPED_ITEM('',#9000,{target});ENDSEC;")
    part = opened(workspace, path)
    assert sorted(body["center"][0] for body in part.find(kind="body")) == exactly([5, 20, 30])
    assert not part.report
