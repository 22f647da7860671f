import json

import pytest

from modello.kernel.tools import dispatch
from tests.support import Part, block, cmd, edit, exactly, param

BASE = block(40, 24, 20)
LID = block(40, 24, 2, id="lid", origin=[0, 0, 20.5], operation="new")
POCKET = block(36, 20, 20, id="pocket", origin=[2, 2, 3], operation="cut")
HOLES = cmd("hole", "h", face="top", at=[[10, 10], [30, 10]], diameter=4)


def require(quantity, **more):
    return cmd("requirement.add", "spec", quantity=quantity, **more)


@pytest.mark.parametrize(
    ("commands", "value", "change", "words"),
    [
        ([require("size_x", max="4 cm")], 40, edit("base", length=40.001), "at most 40 mm, but it is 40.001 mm"),
        ([require("size_z", min=20, of="front")], 20, edit("base", height=19), "at least 20 mm, but it is 19 mm"),
        ([require("volume", max="20 cm^3")], 19200, edit("base", height=21), "at most 20000 mm³, but it is 20160 mm³"),
        ([cmd("material.set", density=2000), require("mass", max="0.04 kg")], 38.4, edit("base", height=25), "48 g"),
        ([POCKET, require("min_wall", min=2)], 2, edit("pocket", length=37), "it is 1 mm at"),
        ([LID, require("clearance", min=0.3)], 0.5, edit("base", height=20.4), "it is 0.1 mm"),
        ([LID, require("clearance", max=1, of="lid", to="base")], 0.5, edit("base", height=21), "they overlap"),
        ([HOLES, require("count", min=2, of={"diameter": 4})], 2, edit("h", diameter=5), "at least 2, but it is 0"),
        ([param("most", 50), require("size_x", max="most - 1")], 40, param("most", 30), "at most 29 mm"),
    ],
)
def test_a_change_that_breaks_it_is_refused(new, commands, value, change, words):
    part = new(BASE, *commands)
    (state,) = part.call("check")["requirements"]
    assert (state["id"], state["value"], state["met"]) == ("spec", exactly(value), True)
    error = part.refuses(change, code="requirement_failed")
    assert "spec" in error["message"] and words in error["message"]
    part.run(change, cmd("history.suppress", feature="spec"))
    part.refuses(cmd("history.suppress", feature="spec", suppressed=False), code="requirement_failed")


def test_it_must_hold_when_it_is_added(new):
    assert new(BASE).refuses(LID, require("size_x", max=30), code="requirement_failed")["step"] == 1


def test_an_upper_limit_may_come_before_the_part(new):
    new(require("size_x", max=30)).refuses(BASE, code="requirement_failed")


def test_one_that_cannot_be_evaluated_fails(new):
    part = new(BASE, LID, param("gap", 0.2), require("clearance", min="gap", of="lid"))
    assert "lid" in part.refuses(cmd("history.delete", feature="lid"), code="requirement_failed")["message"]
    assert "gap" in part.refuses(cmd("parameter.delete", name="gap"))["message"]
    assert "material" in new(BASE).refuses(require("mass", max=9), code="requirement_failed")["message"]


@pytest.mark.parametrize(
    "command",
    [
        require("size_x"),
        require("size_x", min=5, max=4),
        require("size_x", max="5 deg"),
        require("volume", max="5 mm"),
        require("mass", max="5 mm"),
        require("volume", max=1e9, of="base", to="base"),
        require("weight", max=5),
    ],
)
def test_bad_input(new, command):
    new(BASE).refuses(command, code="invalid_input")


def test_a_stored_document_that_breaks_one_can_be_edited(new, workspace, tmp_path):
    path = tmp_path / "long.modello"
    new(BASE, require("size_x", max=50)).call("save", path=str(path))
    stored = json.loads(path.read_text())
    stored["features"][0]["input"]["length"] = 70
    (tmp_path / "longer.modello").write_text(json.dumps(stored))
    part = Part(
        workspace,
        handle=dispatch.run(workspace, "open_document", {"path": str(tmp_path / "longer.modello")})["document"],
    )
    part.run(edit("base", length=60))
    assert [problem["code"] for problem in part.call("check")["problems"]] == ["requirement_failed"]
    part.run(edit("base", length=50))
    part.refuses(edit("base", length=60), code="requirement_failed")
