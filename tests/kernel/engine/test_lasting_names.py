"""Upstream edits leave each reference on its entity, or fail. Each test asserts where the geometry ended up."""

from math import pi

import pytest

from modello.kernel.base.errors import ModelloError
from modello.kernel.tools.dispatch import run
from modello.kernel.workspace.workspace import Workspace
from tests.support import CORNER, Part, block, circle, cmd, edit, exactly, param, sketch

BASE = block(40, 24, 20)
TOP_FRONT = {"between": ["base.top", "front"], "expect": 1}
ROUND = cmd("fillet", "f", edges=[TOP_FRONT], radius=3)


def slot(x, length=26, **more):
    return block(4, length, 6, "slot", origin=[x, -1, 15], operation="cut", **more)


def box(part, name):
    found = part.call("measure", of=name)["bbox"]
    return found["min"] + found["max"]


def test_swapping_length_and_width_keeps_the_filleted_edge(new):
    part = new(param("l", 40), block("l", "64 - l", 20), ROUND)
    assert part.run(param("l", 24))["rebuilt"] == ["base", "f"]
    assert box(part, "f.blend(base.top|base.front)") == exactly([0, 0, 17, 24, 3, 20])


def test_a_hole_inserted_upstream_keeps_the_filleted_edge(new):
    part = new(BASE, ROUND)
    part.run(cmd("hole", before="f", face="top", at=[[20, 12]], diameter=6))
    assert box(part, "f.blend(base.front|base.top)") == exactly([0, 0, 17, 40, 3, 20])


def test_a_split_keeps_the_sketch_and_offers_both_pieces_of_the_edge(new):
    part = new(BASE, sketch("top", circle(2, 30, 12)), cmd("extrude", "boss", sketch="s", distance=5), ROUND)
    error = part.refuses(slot(10, before="s"), code="ambiguous_reference")
    assert error["feature"] == "f" and error["step"] is None
    assert sorted(piece["name"] for piece in error["candidates"]) == [
        "base.front|base.top{touches slot.left}",
        "base.front|base.top{touches slot.right}",
    ]
    part.run(slot(10, before="s"), cmd("history.delete", feature="f"))
    assert box(part, "boss.end") == exactly([28, 10, 25, 32, 14, 25])


def test_a_piece_stays_beside_its_wall_when_the_pieces_swap_size(new):
    part = new(BASE, slot(10), cmd("fillet", "f", edges=[{"between": ["top", "front"], "near": [0, 0, 20]}], radius=3))
    part.run(edit("slot", origin=[30, -1, 15]))
    assert box(part, {"created_by": "f"}) == exactly([0, 0, 17, 30, 3, 20])
    assert box(part, "base.top{touches slot.left}")[3] == exactly(30)


def test_a_piece_is_not_named_for_a_hole_that_may_move_to_the_other(new):
    part = new(BASE, slot(10), cmd("hole", "h", face="top", at=[[5, 12]], diameter=2))
    assert part.find("top")[0]["name"].startswith("base.top{touches slot.")
    assert part.find("top")[1]["name"].startswith("base.top{touches slot.")


def test_rejoined_pieces_keep_plane_references_and_lose_piece_references(new):
    piece = "base.top{touches slot.left}"
    part = new(BASE, slot(10), cmd("hole", "h", face=piece, at=[[5, 18]], diameter=2, depth=1))
    part.run(edit("slot", width=10))
    assert box(part, "h.floor") == exactly([4, 17, 19, 6, 19, 19])
    part = new(BASE, slot(10), cmd("shell", "sh", open=[piece], thickness=1))
    assert "one piece" in part.refuses(edit("slot", width=10), code="lost_reference")["message"]


TOWERS = [block(40, 20, 5), block(10, 20, 10, "a", origin=[10, 0, 5]), block(10, 20, 6, "b", origin=[20, 0, 5])]


def test_flush_faces_answer_to_both_names_and_part_again(new):
    part = new(*TOWERS)
    part.run(edit("b", height=10))
    assert box(part, "a.top") == box(part, "b.top") == exactly([10, 0, 15, 30, 20, 15])
    part.run(edit("b", height=6))
    assert box(part, "b.top") == exactly([20, 0, 11, 30, 20, 11])


def test_an_opening_never_grows_silently(new):
    part = new(*TOWERS, cmd("shell", open=["b.top"], thickness=1))
    assert "merged with a.top" in part.refuses(edit("b", height=10), code="ambiguous_reference")["message"]


def test_a_filleted_edge_never_grows_silently(new):
    part = new(*TOWERS, cmd("fillet", "f", edges=["a.top|base.front"], radius=1))
    part.refuses(edit("b", height=10), code="ambiguous_reference")
    part.run(edit("b", height=10), edit("f", edges=["a.top|base.front"]))
    assert box(part, {"created_by": "f"}) == exactly([10, 0, 14, 30, 1, 15])
    part.refuses(edit("b", height=6))


def test_a_merge_elsewhere_on_a_face_leaves_an_edge_alone(new):
    part = new(BASE, ROUND)
    part.run(block(10, 10, 5, "foot", origin=[5, 0, -5], before="f"))
    assert part.volume == exactly(19200 + 500 - 9 * CORNER * 40)


def test_a_blind_hole_made_through_loses_its_floor_and_keeps_its_wall(new):
    hole = cmd("hole", "h", face="top", at=[[20, 12]], diameter=8, depth=5)
    part = new(BASE, hole, cmd("fillet", "f", edges=["h.floor|h.wall"], radius=1))
    assert "h.floor" in part.refuses(edit("h", depth=None), code="lost_reference")["message"]
    part.run(edit("h", depth=None), edit("f", edges=["h.wall|base.top"]))
    assert box(part, "h.wall") == exactly([16, 8, 0, 24, 16, 19])


def test_a_chamfer_on_an_edge_that_is_filleted_later_is_named(new):
    error = new(BASE, ROUND).refuses(cmd("chamfer", "bevel", "f", edges=[TOP_FRONT], distance=2), code="lost_reference")
    assert error["consumed_by"] == "bevel"


def test_walls_follow_curve_ids_and_a_redrawn_curve_inherits_nothing(new):
    def line(id, start, end):
        return {"type": "line", "id": id, "start": start, "end": end}

    a, b, c = line("a", [0, 0], [30, 0]), line("b", [30, 0], [0, 20]), line("c", [0, 20], [0, 0])
    part = new(sketch("XY", a, b, c), cmd("extrude", "e", sketch="s", distance=5))
    part.run(cmd("fillet", "f", edges=["e.end|e.side(a)"], radius=1))
    before = part.volume
    part.run(edit("s", entities=[c, line("a", [30, 0], [0, 0]), b]))
    assert part.volume == exactly(before) and box(part, "e.side(a)") == exactly([0, 0, 0, 30, 0, 4])
    part.refuses(edit("s", entities=[line("redrawn", [0, 0], [30, 0]), b, c]), code="lost_reference")


def test_surviving_copies_keep_their_names(new):
    grid = cmd(
        "linear_pattern",
        "grid",
        features=["h"],
        direction="X",
        count=3,
        spacing=8,
        direction2="Y",
        count2=2,
        spacing2=10,
    )
    part = new(BASE, cmd("hole", "h", face="top", at=[[6, 6]], diameter=4), grid)
    part.run(cmd("chamfer", "c", edges=["base.top|grid[2,1]/h.wall"], distance=1))
    part.run(edit("grid", count=4))
    assert box(part, {"created_by": "c"}) == exactly([19, 13, 19, 25, 19, 20])
    part.refuses(edit("grid", count=2), code="lost_reference")


def test_a_hole_keeps_its_name_when_another_of_its_feature_goes(new):
    part = new(BASE, cmd("hole", "h", face="top", at=[[5, 5], [15, 5], [25, 5]], diameter=2))
    part.run(edit("h", at=[[15, 5], [25, 5]]))
    part.run(edit("h", at=[[15, 5], [25, 9]]))
    assert [match["center"][:2] for match in part.find("h.wall(3)")] == [[25, 9]]
    with pytest.raises(ModelloError, match="no face"):
        part.find("h.wall(1)")


def test_the_two_edges_of_a_flat_keep_their_names_across_the_seam(new):
    rod = cmd("cylinder", "rod", radius=10, height=20)
    plane = cmd("datum.plane", "p", plane="YZ", axis="Z", angle="turn", offset=8)
    cut = sketch("p", {"type": "rectangle", "center": [0, 10], "width": 40, "height": 40})
    part = new(param("turn", 90), rod, plane, cut, cmd("extrude", "flat", sketch="s", distance=5, operation="cut"))
    (edge,) = part.find(kind="edge", between=["rod.side", "flat.start"], near=[6, 8, 10])
    for turn, center in [(0, [8, -6, 10]), (-90, [-6, -8, 10]), (180, [-8, 6, 10])]:
        part.run(param("turn", turn))
        assert part.find(edge["name"])[0]["center"] == exactly(center)
        assert (len(part.names("face")), len(part.names("edge")), len(part.names("vertex"))) == (4, 6, 4)


def test_a_shelled_away_top_offers_its_rim(new):
    part = new(BASE, cmd("shell", "sh", open=["top"], thickness=2))
    error = part.refuses(sketch("base.top", circle(1)), code="lost_reference")
    assert error["consumed_by"] == "sh" and [found["name"] for found in error["candidates"]] == ["sh.rim(base.top)"]


def test_names_survive_split_mirror_undo_and_a_new_process(new, tmp_path, monkeypatch):
    part = new(BASE, block(2, 30, 30, "saw", origin=[10, -1, -1], operation="cut", allow_split=True))
    part.run(cmd("mirror", "m", body="base{touches saw.left}", plane="YZ"))

    def everything(document):
        return {m["name"]: m["center"] for kind in ("body", "face", "edge", "vertex") for m in document.find(kind=kind)}

    names = everything(part)
    assert names["base{touches saw.left}"] == exactly([0, 12, 10])
    part.call("undo")
    part.call("redo")
    part.call("save", path=str(tmp_path / "two.modello"))
    monkeypatch.setenv("MODELLO_HOME", str(tmp_path / "empty"))
    with Workspace([tmp_path]) as other:
        assert everything(Part(other, handle=run(other, "open_document", {"path": "two.modello"})["document"])) == names


def test_every_name_of_a_cross_drilled_tube_resolves_to_itself(new):
    part = new(
        cmd("cylinder", "tube", radius=10, height=30),
        cmd("hole", "bore", face="top", at=[[0, 0]], diameter=12),
        cmd("cylinder", "pin", radius=2, height=40, origin=[-20, 0, 15], direction="X", operation="cut"),
    )
    matches = part.find(kind="face") + part.find(kind="edge")
    assert len({match["name"] for match in matches}) == len(matches) == 6 + 8
    for match in matches:
        assert part.find(match["name"]) == [match]


def test_selectors_are_stored_as_names_unless_live(new):
    upright = {"parallel_to": "Z", "convex": True}
    post = block(4, 4, 5, "post", origin=[10, 10, 20], before="f")
    fixed, live = (new(BASE, cmd("fillet", "f", edges=[upright | {"live": on}], radius=1)) for on in (False, True))
    assert len(fixed.log.features[1].input["edges"]) == 4
    assert fixed.run(post)["volume"] == exactly(19280 - CORNER * 80)
    assert live.run(post)["volume"] == exactly(19280 - CORNER * 100)


def test_stored_defaults_do_not_follow_later_edits(new):
    part = new(BASE, cmd("cylinder", "boss", radius=2, height=5, origin=[9, 9, 20]))
    part.run(block(5, 5, 5, "other", origin=[90, 0, 0], operation="new", before="boss"))
    assert part.call("measure", of="base")["volume"] == exactly(19200 + 20 * pi)
    part.refuses(cmd("history.delete", feature="base"), cmd("history.delete", feature="other"), code="lost_reference")
