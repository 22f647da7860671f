from math import hypot, radians, tan

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import block, cmd, sketch, tries


def thin(part, limit):
    result = part.call("check", min_wall=limit)
    assert result["passed"] == (not result["problems"])
    assert all(problem["code"] == "thin_wall" for problem in result["problems"])
    return result["problems"]


def assert_thinnest(part, thickness, at=None):
    """Passes at exactly that thickness, and just above it fails with that value."""
    assert thin(part, thickness) == []
    first = thin(part, thickness + 0.01)[0]
    assert first["thickness"] == pytest.approx(thickness, abs=2e-4)
    assert thin(part, thickness * 2.5)[0]["thickness"] == pytest.approx(thickness, abs=2e-4)
    assert at is None or first["at"] == pytest.approx(at, abs=0.51)
    return first


def bore(id, radius, origin, direction="Z", height=200):
    return cmd("cylinder", id, radius=radius, height=height, origin=origin, direction=direction, operation="cut")


def prism(id, points, **more):
    outline = sketch("XZ", {"type": "polygon", "points": points}, id=f"{id}_outline")
    return outline, cmd("extrude", id, sketch=f"{id}_outline", distance=60, symmetric=True, **more)


def test_each_wall_of_a_tray_is_reported_once(new):
    part = new(block(40, 24, 20), block(38.8, 22.8, 20, id="pocket", origin=[0.6, 0.6, 2], operation="cut"))
    assert_thinnest(part, 0.6)
    walls = {frozenset(problem["faces"]) for problem in thin(part, 0.8)}
    assert walls == {frozenset([f"base.{side}", f"pocket.{side}"]) for side in ("left", "right", "front", "back")}


def test_the_floor_of_a_tiny_hole_in_a_large_block(new):
    part = new(block(400, 300, 50), bore("pin", 0.1, [123, 77, 0.3]))
    assert set(assert_thinnest(part, 0.3, [123, 77, 0.15])["faces"]) == {"base.bottom", "pin.bottom"}


@settings(max_examples=tries(5, 48))
@given(web=st.floats(0.01, 1.5), radius=st.floats(1, 12), turn=st.floats(1, 90))
def test_a_hole_near_a_side_however_the_part_is_turned(new, web, radius, turn):
    turned = cmd("transform", body="base", rotate={"axis": {"direction": [1, 2, 3]}, "angle": turn})
    assert_thinnest(new(block(60, 60, 10), bore("h", radius, [radius + web, 30, -1]), turned), web)


def test_holes_that_cross_without_meeting(new):
    part = new(block(50, 50, 50), bore("a", 4, [-1, 21, 20], "X"), bore("b", 6, [33, -1, 30.25], "Y"))
    assert_thinnest(part, 0.25, [33, 21, 24.125])


def test_slots_that_cross_from_opposite_sides(new):
    slots = (
        block(60, 1, 6, id="a", origin=[-1, 17, -1], operation="cut"),
        block(1, 60, 9, id="b", origin=[31, -1, 5.2], operation="cut"),
    )
    assert_thinnest(new(block(50, 50, 10), *slots), 0.2, [31.5, 17.5, 5.1])


def test_the_root_of_a_groove(new):
    assert_thinnest(new(block(40, 20, 5), *prism("v", [[20, 0.4], [26, 6], [14, 6]], operation="cut")), 0.4)


def test_the_point_of_a_drill(new):
    drill = cmd("hole", "h", face="top", at=[[20, 20]], diameter=6, depth=5, tip_angle=90)
    part = new(block(40, 40, 10), drill)
    tip = min(part.call("measure", of=name)["bbox"]["min"][2] for name in part.names(created_by="h"))
    assert_thinnest(part, tip, [20, 20, tip / 2])


def test_pockets_that_near_each_other_corner_to_corner(new):
    pockets = [
        block(10, 10, 20, id=f"p{n}", origin=[x, y, -1], operation="cut")
        for n, (x, y) in enumerate([(10, 10), (20.3, 20.4)])
    ]
    assert_thinnest(new(block(40, 40, 10), *pockets), hypot(0.3, 0.4))


@pytest.mark.parametrize("wall", [0.02, 1.2])
def test_a_tube(new, wall):
    assert_thinnest(new(cmd("cylinder", "tube", radius=50, height=30), bore("b", 50 - wall, [0, 0, 99], "-Z")), wall)


def test_a_pin_and_a_hollow_ball(new):
    assert_thinnest(new(block(20, 20, 5), cmd("cylinder", "pin", radius=0.3, height=4, origin=[9, 9, 5])), 0.6)
    void = cmd("sphere", "void", radius=8, origin=[0.9, 0, 1.2], operation="cut")
    assert_thinnest(new(cmd("sphere", "ball", radius=10), void), 0.5)


def test_edges_chamfers_teeth_and_slits_are_not_walls(new):
    teeth = [[x / 2, 10 + 0.866 * (x % 2)] for x in range(41)]
    assert thin(new(*prism("rack", [[20, 0], [0, 0], *teeth])), 3) == []
    assert thin(new(*prism("ramp", [[0, 0], [30, 0], [0, 30 * tan(radians(30))]])), 3) == []
    assert thin(new(block(20, 20, 10), cmd("chamfer", edges={}, distance=0.3)), 3) == []
    assert thin(new(block(20, 20, 10), cmd("fillet", edges={}, radius=0.3)), 3) == []
    assert thin(new(block(20, 20, 10), block(0.01, 30, 9, id="slit", origin=[10, -1, 5], operation="cut")), 3) == []


def test_a_feather_edge_is_thin(new):
    (problem,) = thin(new(*prism("blade", [[0, 0], [30, 0], [0, 3]])), 0.8)
    assert problem["thickness"] == 0 and problem["at"][0] == pytest.approx(30, abs=0.01)
