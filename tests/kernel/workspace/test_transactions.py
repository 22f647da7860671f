import pytest

from modello.kernel.base.errors import ModelloError
from modello.kernel.base.limits import MAX_COMMANDS
from modello.kernel.tools import dispatch
from tests.support import CORNER, Part, block, cmd, edit, exactly, param

BASE = block(40, 24, 20)
ROUND = cmd("fillet", "f", edges=[{"between": ["top", "front"]}], radius=3)


def stud(x):
    return block(1, 1, 1, None, origin=[x, 9, 20])


def test_a_failure_at_the_end_takes_all_with_it_and_a_success_is_one_undo_step(new):
    part = new(BASE)
    studs = [stud(x) for x in range(2, 38, 2)]
    assert part.refuses(*studs, stud(99))["step"] == len(studs)
    assert part.run(*studs)["volume"] == exactly(19200 + len(studs))
    assert [part.call(tool)["revision"] for tool in ("undo", "undo", "redo")] == [3, 4, 5]
    assert part.volume == exactly(19200)
    part.run(ROUND)
    with pytest.raises(ModelloError, match="nothing_to_redo"):
        part.call("redo")


def test_only_the_last_log_has_to_build(new):
    part = new(param("h", 20), block(40, 24, "h"), ROUND)
    error = part.refuses(param("h", 2))
    assert (error["feature"], error["step"], error["fix"]["command"]) == ("f", None, "history.edit")
    assert part.run(param("h", 2), error["fix"])["volume"] == exactly(
        1920 - 40 * CORNER * error["fix"]["input"]["input"]["radius"] ** 2
    )
    assert part.run(param("h", "later"), param("later", 30))["bodies"][0]["bbox"]["size"] == [40, 24, 30]


def test_the_revision_rises_only_with_a_change(new):
    part = new(param("a", 1), BASE)
    assert part.run(param("a", 1))["revision"] == part.call("preview", commands=[ROUND])["revision"] == 1


def test_stale_and_repeated_requests(new):
    part = new(BASE)
    first = part.run(stud(2), request_id="r", expect_revision=1)
    assert part.run(stud(2), request_id="r", expect_revision=1) == first
    part.refuses(stud(4), request_id="r", code="invalid_input")
    part.refuses(stud(4), expect_revision=1, code="stale_revision")
    assert part.call("undo", request_id="u") == part.call("undo", request_id="u")
    assert part.volume == exactly(19200)


@pytest.mark.parametrize(
    "slip",
    [
        cmd("filet", edges=["base.top|base.front"], radius=3),
        cmd("fillet", edges=["base.top|base.front"], raduis=3),
        cmd("fillet", egdes=["base.top|base.frnot"], radius=3),
        cmd("fillet", edges=[{"betwen": ["top", "front"]}], radius=3),
    ],
)
def test_a_slip_of_the_pen_comes_back_mended(new, slip):
    part = new(BASE)
    assert part.run(part.refuses(slip)["fix"])["volume"] == exactly(19200 - 360 * CORNER)


def test_what_models_commonly_send_is_accepted(new):
    part = new()
    part.call(
        "execute", commands='[{"command": "feature.block", "id": "b", "length": "40", "width": 24, "height": 20}]'
    )
    lone = {"command": "feature.fillet", "input": '{"edges": "b.top|b.front", "diameter": "6", "body": null}'}
    assert part.call("execute", commands=lone, expect_revision="1")["volume"] == exactly(19200 - 360 * CORNER)


def nested(depth):
    return {"of": nested(depth - 1)} if depth else "top"


@pytest.mark.parametrize(
    ("commands", "code"),
    [
        ([param(f"p{i}", 1) for i in range(MAX_COMMANDS + 1)], "limit_exceeded"),
        ([cmd("fillet", edges=[nested(100)], radius=1)], "limit_exceeded"),
        ([block(1e7, 1, 1, "b")], "limit_exceeded"),
        ([block(1, 1, 1, "a.b")], "invalid_input"),
        ([block(1, 1, 1, "b", before="nowhere")], "invalid_input"),
        ([param("a", "\ud800")], "invalid_input"),
        ([param("a", 1), block("a", 1, 30, "b"), cmd("parameter.delete", name="a")], "invalid_input"),
        ([edit("base", heigth=None)], "invalid_input"),
        ([edit("base", height=None)], "invalid_input"),
        ([7], "invalid_input"),
        ([], "invalid_input"),
    ],
    ids=lambda value: str(value)[:40].encode("ascii", "replace").decode(),
)
def test_bad_input(new, commands, code):
    new(BASE).refuses(*commands, code=code)


def test_reordering_changes_the_result_and_respects_what_features_need(new):
    hole = cmd("hole", "h", face="base.top", at=[[5, 5]], diameter=2)
    part = new(BASE, hole, block(4, 4, 4, "under", origin=[3, 3, -4]))
    blocked = part.volume
    assert part.run(cmd("history.reorder", feature="h"))["volume"] == exactly(blocked - 4 * 3.141592653589793)
    assert "later in the history" in part.refuses(cmd("history.reorder", feature="h", before="base"))["message"]


def test_a_stored_document_that_no_longer_builds_opens_and_can_be_mended(new, workspace, tmp_path):
    path = tmp_path / "broken.modello"
    new(BASE, ROUND, stud(5)).call("save", path=str(path))
    path.write_text(path.read_text().replace('"radius": 3', '"radius": 300'))
    opened = dispatch.run(workspace, "open_document", {"path": str(path)})
    assert (opened["volume"], opened["problems"][0]["feature"]) == (exactly(19200), "f")
    part = Part(workspace, handle=opened["document"])
    assert part.call("measure")["problems"]
    part.refuses(block(1, 1, 1, "off", origin=[99, 0, 0], before="f"), code="disconnected")
    assert part.run(edit("base", length=50))["problems"]
    assert "problems" not in part.run(edit("f", radius=1))
    assert part.volume == exactly(24001 - 50 * CORNER)
