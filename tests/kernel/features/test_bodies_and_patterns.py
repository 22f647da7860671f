from math import pi, sqrt

import pytest

from tests.support import CORNER, block, circle, cmd, exactly, sketch

PLATE = block(60, 60, 5, centered=True)
HOLE = cmd("hole", "h", face="top", at=[[20, 0]], diameter=4)
BORE = pi * 4 * 5
LID = block(60, 60, 2, "lid", origin=[0, 0, 5], centered=True, operation="new")


def centers(part, **select):
    return {match["name"]: match["center"] for match in part.find(**select)}


def volumes(part):
    return {match["name"]: match["volume"] for match in part.find(kind="body")}


def test_a_part_turn_spans_from_first_to_last_and_skips(new):
    part = new(PLATE, HOLE, cmd("circular_pattern", "c", features="h", axis="Z", count=4, angle=270, skip=[2]))
    assert centers(part, type="cylinder") == {
        "h.wall": [20, 0, 2.5],
        "c[1]/h.wall": [0, 20, 2.5],
        "c[3]/h.wall": [0, -20, 2.5],
    }


def test_a_pattern_takes_a_boss_its_hole_and_its_fillet_in_any_order(new):
    boss = cmd("block", "boss", length=8, width=8, height=6, origin=[16, -4, 5])
    rounds = cmd("fillet", "f", edges=[{"created_by": "boss", "parallel_to": "Z"}], radius=2)
    row = cmd("linear_pattern", features=["f", "h", "boss"], direction="-X", count=3, spacing=15)
    assert new(PLATE, boss, HOLE, rounds, row).volume == exactly(18000 + 3 * ((64 - 16 * CORNER) * 6 - pi * 4 * 11))


def test_a_mirror_of_a_pattern_includes_its_original(new):
    row = cmd("linear_pattern", "row", features=["h"], direction="Y", count=2, spacing=10)
    part = new(PLATE, HOLE, row, cmd("mirror", "m", features=["row"], plane="YZ"))
    assert centers(part, type="cylinder", created_by="m") == {
        "m/h.wall": [-20, 0, 2.5],
        "m/row[1]/h.wall": [-20, 10, 2.5],
    }
    assert part.volume == exactly(18000 - 4 * BORE)


def test_holes_round_a_tube(new):
    radial = cmd("cylinder", "port", radius=1, height=5, origin=[7, 0, 10], direction="X", operation="cut")
    tube = [sketch("XY", circle(10), circle(8)), cmd("extrude", "tube", sketch="s", distance=20)]
    one = pi * 36 * 20 - new(*tube, radial).volume
    ring = cmd("circular_pattern", features=["port"], axis={"type": "cylinder", "radius": 10}, count=7)
    assert one == pytest.approx(2 * pi, rel=0.01)
    assert new(*tube, radial, ring).volume == exactly(pi * 36 * 20 - 7 * one, 1e-6)


@pytest.mark.parametrize(
    ("step", "code"),
    [
        (cmd("linear_pattern", features=["h"], direction="X", count=2, spacing=0), "no_effect"),
        (cmd("linear_pattern", features=["h"], direction="X", count=1, spacing=5), "no_effect"),
        (cmd("linear_pattern", features=["h"], direction="-X", count=5, spacing=15), "no_effect"),
        (cmd("linear_pattern", features=["h"], direction="X", count=10**9, spacing=5), "limit_exceeded"),
        (cmd("linear_pattern", features=["h"], direction="-X", count=3, spacing=5, skip=[7]), "invalid_input"),
        (cmd("linear_pattern", features=["nothing"], direction="X", count=2, spacing=5), "no_match"),
        (cmd("mirror", features=["h"], plane="XZ"), "no_effect"),
        (cmd("mirror", plane={"origin": [99, 0, 0], "normal": "X"}), "disconnected"),
        (cmd("split", plane="XY", offset=9), "no_effect"),
        (cmd("split", plane="top"), "no_effect"),
        (cmd("transform", translate=[0, 0, 0]), "no_effect"),
        (cmd("material.set", name="unobtainium"), "invalid_input"),
        (cmd("body.color", color="<b>"), "invalid_input"),
    ],
)
def test_refusals(new, step, code):
    new(PLATE, HOLE).refuses(step, code=code)


def test_split_names_the_part_above_after_itself(new):
    part = new(block(10, 10, 10), cmd("split", "wedge", plane={"origin": [0, 0, 5], "normal": [1, 0, 2]}))
    assert volumes(part) == exactly({"base": 250, "wedge": 750})
    assert part.call("measure", of="wedge.above")["area"] == exactly(10 * sqrt(125))


def test_a_side_in_several_pieces_needs_allow_split(new):
    part = new(block(30, 10, 10), block(10, 10, 6, "gap", origin=[10, 0, 4], operation="cut"))
    part.refuses(cmd("split", plane="XY", offset=7, keep="above"), code="disconnected")
    part.run(cmd("split", "tips", plane="XY", offset=7, allow_split=True))
    assert sorted(volumes(part).values()) == exactly([300, 300, 1800])


def test_a_copy_is_scaled_then_turned_then_moved(new):
    move = cmd("transform", "big", scale=2, rotate={"axis": "Z", "angle": 90}, translate=[100, 0, 0], copy=True)
    part = new(block(4, 2, 1), move)
    assert volumes(part) == exactly({"base": 8, "big": 64})
    assert part.find("big/base.right")[0]["center"] == exactly([98, 8, 1])


def test_references_settle_the_body_and_nothing_else_does(new):
    part = new(PLATE, LID)
    assert part.refuses(cmd("sphere", radius=1), code="ambiguous_reference")["field"] == "body"
    part.refuses(cmd("fillet", edges=[{"parallel_to": "Z"}], radius=1), code="ambiguous_reference")
    part.run(HOLE, cmd("fillet", edges=[{"parallel_to": "Z"}], radius=1, body="base"))
    assert volumes(part) == exactly({"base": 18000 - 20 * CORNER, "lid": 7200 - 8 * pi})


def test_a_pattern_follows_its_body_through_a_rename_and_a_union(new):
    part = new(PLATE, HOLE, LID, cmd("body.rename", body="base", name="Fuß 1"))
    part.run(cmd("boolean", operation="add", body="lid", tools="Fuß 1"), cmd("mirror", features=["h"], plane="YZ"))
    assert volumes(part) == exactly({"lid": 25200 - 2 * BORE})


def test_a_kept_tool_and_the_faces_that_it_leaves_have_different_names(new):
    rod = cmd("cylinder", "rod", radius=2, height=9, operation="new")
    part = new(PLATE, rod, cmd("boolean", "b", operation="cut", body="base", tools=["rod"], keep_tools=True))
    assert part.names(type="cylinder") == ["b/rod.side", "rod.side"]
    assert volumes(part) == exactly({"base": 18000 - BORE, "rod": 36 * pi})


def test_material_colour_and_deletion(new):
    part = new(PLATE, LID, cmd("material.set", name="Aluminum"), cmd("material.set", density=1000, body="lid"))
    assert part.call("measure")["mass"] == exactly(18 * 2.7 + 7.2)
    (body,) = part.run(cmd("body.color", body="lid", color="red"), cmd("body.delete", body="base"))["bodies"]
    assert (body["name"], body["color"]) == ("lid", "#ff0000")


def test_datums(new):
    part = new(PLATE, cmd("datum.axis", "corner", planes=["right", "back"]))
    part.run(cmd("datum.plane", "p", plane="right", axis="corner", angle=90), sketch("p", circle(1, 0, 2)))
    part.run(cmd("extrude", "pin", sketch="s", distance=3, operation="new"))
    assert abs(part.find("pin.start")[0]["center"][1]) == exactly(30)
    assert part.find("pin.start")[0]["center"][0] == exactly(30 + 30 * part.find("pin.end")[0]["normal"][1])
