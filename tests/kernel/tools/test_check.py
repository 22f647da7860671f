import json
from math import pi

import pytest

from modello.kernel.base.errors import ModelloError
from modello.kernel.workspace import transactions
from tests.support import block, cmd, edit, exactly, param

BASE = block(40, 24, 20)


def codes(result):
    return [problem["code"] for problem in result["problems"]]


def test_bodies_may_touch_but_not_overlap(new):
    part = new(BASE, block(10, 10, 10, id="lid", origin=[0, 0, 20], operation="new"))
    result = part.call("check")
    assert result["passed"] and result["clearances"][0]["distance"] == 0
    part.run(edit("lid", origin=[0, 0, 19.99]))
    (problem,) = part.call("check")["problems"]
    assert (problem["code"], problem["volume"], problem["bodies"]) == ("overlap", exactly(1), ["base", "lid"])
    part.run(edit("lid", origin=[5, 5, 5]))
    assert codes(part.call("check")) == ["overlap"]


def test_a_pin_in_its_hole(new):
    pin = cmd("cylinder", "pin", diameter=5.6, height=30, origin=[10, 10, -5], operation="new")
    part = new(BASE, cmd("hole", "h", face="top", at=[[10, 10]], diameter=6), pin)
    assert part.call("check", min_clearance=0.2)["passed"]
    (problem,) = part.call("check", min_clearance="0.25 mm")["problems"]
    assert (problem["code"], problem["distance"]) == ("clearance", exactly(0.2))
    part.run(edit("pin", diameter=6))
    assert part.call("check")["passed"]


def test_a_sealed_cavity_is_a_warning(new):
    result = new(BASE, cmd("sphere", "void", radius=3, origin=[10, 11, 12], operation="cut")).call("check")
    (warning,) = result["warnings"]
    assert result["passed"] and warning["code"] == "sealed_cavity"
    assert (warning["volume"], warning["at"]) == (exactly(36 * pi), exactly([10, 11, 12]))


def test_overhangs(new):
    part = new(
        BASE,
        block(60, 24, 2, id="roof", origin=[0, 0, 20]),
        cmd("chamfer", "c", edges="base.bottom|base.left", distance=2),
    )
    (problem,) = part.call("check", max_overhang=45)["problems"]
    assert (problem["faces"], problem["angle"], problem["at"][2]) == (["roof.bottom"], 90, 20)
    assert [problem["angle"] for problem in part.call("check", max_overhang=44)["problems"]] == [90, 45]
    assert part.call("check", max_overhang=45, up="-Z")["passed"]


def test_many_problems_come_in_pages(new):
    holes = cmd("hole", "h", face="front", at=[[5 + 5 * n, 5] for n in range(90)], diameter=3)
    part, page, found = new(block(460, 5, 10), holes), {"next_offset": 0}, []
    while "next_offset" in page:
        page = part.call("check", max_overhang=45, offset=page["next_offset"])
        assert len(json.dumps(page)) < 12_000 and not page["passed"] and page["problem_count"] == 90
        found += [problem["faces"][0] for problem in page["problems"]]
    assert len(set(found)) == 90


@pytest.mark.parametrize("limits", [{"min_wall": -1}, {"min_wall": "3 deg"}, {"max_overhang": 120}, {"parameter": "x"}])
def test_bad_limits(new, limits):
    with pytest.raises(ModelloError, match="invalid_input"):
        new(BASE).call("check", **limits)


def test_how_far_a_parameter_can_move(new):
    part = new(param("h", "2 cm"), block(40, 24, "h"), block(4, 4, 3, id="notch", origin=[5, 5, 7.3], operation="cut"))
    before = part.log
    found = part.call("check", parameter="h")["parameter"]
    assert (found["down"]["feature"], found["down"]["code"]) == ("notch", "no_effect")
    assert 7.28 < found["down"]["fails_at"] <= 7.3 < found["down"]["builds_to"] < 7.32
    assert found["up"]["builds_to"] == 200 and "fails_at" not in found["up"] and part.log == before


def test_a_count_moves_in_whole_steps(new):
    row = cmd("linear_pattern", "row", features=["h"], direction="X", count="n", spacing=6)
    part = new(param("n", 3), BASE, cmd("hole", "h", face="top", at=[[4, 10]], diameter=2), row)
    up = part.call("check", parameter="n")["parameter"]["up"]
    assert (up["builds_to"], up["fails_at"], up["feature"]) == (7, 8, "row")


def test_a_crash_during_the_search_is_a_limit(new, monkeypatch):
    part, evaluate = new(param("h", 20), block(40, 24, "h")), transactions.evaluate

    def crashing(workspace, log, commands, *rest):
        if float(commands[0]["input"]["value"]) > 33:
            raise ModelloError("kernel_crashed", "The geometry process crashed.", feature="base", fatal=True)
        return evaluate(workspace, log, commands, *rest)

    monkeypatch.setattr(transactions, "evaluate", crashing)
    up = part.call("check", parameter="h")["parameter"]["up"]
    assert (up["builds_to"], up["code"]) == (33, "kernel_crashed") and part.call("check")["passed"]


def test_a_bolt_in_its_nut(new):
    part = new(
        cmd("cylinder", "bolt", diameter=8, height=5),
        cmd("thread", face="bolt.side", size="M8", clearance=0.1),
        block(13, 13, 2, id="nut", origin=[-6.5, -6.5, 1.5], operation="new"),
        cmd("hole", "h", face="nut.top", at=[[0, 0]], diameter=6.7),
        cmd("thread", face="h.wall", size="M8", clearance=0.1),
    )
    assert part.call("check", min_wall=1.5, min_clearance=0.04)["passed"]
    assert part.call("measure", of="bolt", to="nut")["distance"] == pytest.approx(0.1, abs=5e-4)
    part.run(cmd("transform", body="nut", translate=[0, 0, 0.2]))
    assert codes(part.call("check")) == ["overlap"]
