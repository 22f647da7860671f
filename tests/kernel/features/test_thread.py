from math import pi

import numpy as np
import pytest

from tests.kernel.features.sweep_cases import MINOR, bolt_area, bolt_radii, bore_area
from tests.support import block, circle, cmd, edit, exactly, param, sketch


def rod(diameter=8, height=6, **more):
    return cmd("cylinder", "rod", diameter=diameter, height=height, **more)


def hole(diameter=6.8, at=([0, 0],), **more):
    return cmd("hole", "h", face="base.top", at=list(at), diameter=diameter, **more)


def thread(face="rod.side", id="t", **more):
    return cmd("thread", id, face=face, **more)


PLATE = block(20, 20, 6, centered=True)
M8_BOLT, M8_BORE = bolt_area(8, 1.25, 8), bore_area(8, 1.25, 6.8)


@pytest.mark.parametrize(
    ("options", "area"),
    [
        ({}, M8_BOLT),
        ({"size": "M8x1", "left_handed": True}, bolt_area(8, 1, 8)),
        ({"size": "M8", "clearance": 0.15}, bolt_area(8, 1.25, 8, 0.15)),
        ({"pitch": 2.2}, bolt_area(8, 2.2, 8)),
    ],
)
def test_a_rod(new, options, area):
    part = new(rod(), thread(**options))
    assert part.volume == exactly(6 * area, 1e-6)
    roles = "crest", "lower_flank", "root", "upper_flank"
    assert part.names() == ["rod.bottom", "rod.top", *(f"t.{role}(rod.side)" for role in roles)]


@pytest.mark.parametrize(("stock", "clearance"), [(6.8, 0), (8 - MINOR * 1.25, 0), (6.647, 0), (6.5, 0), (6.8, 0.2)])
def test_a_through_hole(new, stock, clearance):
    part = new(PLATE, hole(stock), thread("h.wall", size="M8", clearance=clearance))
    assert part.volume == exactly(6 * (400 - bore_area(8, 1.25, stock, clearance)), 1e-6)


@pytest.mark.parametrize("clearance", [0, 0.1])
@pytest.mark.parametrize(("tip", "cone"), [({}, 0), ({"tip_angle": 90}, pi * 3.4**3 / 3)])
def test_a_blind_hole_keeps_its_floor(new, tip, cone, clearance):
    part = new(block(20, 20, 10, centered=True), hole(depth=5, **tip), thread("h.wall", clearance=clearance))
    assert part.volume == exactly(4000 - cone - 5 * bore_area(8, 1.25, 6.8, clearance), 1e-6)


@pytest.mark.parametrize(("length", "threaded"), [({}, 6), ({"length": 3.75}, 3.75)])
def test_a_bolt_keeps_its_head_and_starts_at_its_tip(new, length, threaded):
    part = new(PLATE, rod(origin=[0, 0, -6]), thread(**length))
    assert part.volume == exactly(2400 + threaded * M8_BOLT + (6 - threaded) * 16 * pi, 1e-6)
    assert part.find("t.upper_stop(rod.side)")[0]["center"][2] == exactly(threaded - 6)


def test_a_length_between_two_open_ends_needs_a_start(new):
    part = new(rod())
    assert "start" in part.refuses(thread(length=2))["message"]
    assert "room for 6" in part.refuses(thread(length=7, start="top"))["message"]
    part.run(thread(length=2, start="top"))
    assert part.find("rod.side")[0]["center"] == exactly([0, 0, 2])


@pytest.mark.parametrize("chamfer", [0.3, MINOR * 1.25 / 2, 1])
def test_a_thread_runs_out_through_a_chamfer(new, chamfer):
    part = new(rod(), cmd("chamfer", "c", edges=["rod.side|rod.top"], distance=chamfer), thread())
    radii = 4 - chamfer * (np.arange(400) + 0.5) / 400
    tip = chamfer * np.mean([bolt_area(8, 1.25, 2 * radius) for radius in radii])
    assert part.volume == exactly((6 - chamfer) * M8_BOLT + tip, 1e-6)


def test_a_thread_runs_out_through_a_countersink(new):
    part = new(PLATE, hole(countersink={"diameter": 9, "angle": 90}), thread("h.wall"))
    mouth = 1.1 * np.mean([bore_area(8, 1.25, 6.8 + 2.2 * (i + 0.5) / 400) for i in range(400)])
    assert part.volume == exactly(2400 - 4.9 * M8_BORE - mouth, 1e-6)


def test_a_length_counts_from_the_tip_of_a_chamfer(new):
    part = new(rod(), cmd("chamfer", edges=["rod.side|rod.top"], distance=1.5), thread(length=4, start="top"))
    assert part.find("rod.side")[0]["area"] == exactly(8 * pi * 2)


def test_a_cross_hole_gives_the_same_solid_before_the_thread_or_after(new):
    drill = cmd("cylinder", "drill", diameter=2, height=20, origin=[-10, 0, 2], direction="X", operation="cut")
    assert new(rod(height=4), drill, thread()).volume == exactly(new(rod(height=4), thread(), drill).volume, 1e-6)


def test_a_thread_may_break_out_of_a_side(new):
    part = new(block(7.6, 20, 2.5, centered=True), hole(), thread("h.wall"))
    limits = 3.8 / np.maximum(np.abs(np.cos(np.linspace(0, 2 * pi, 1000, endpoint=False))), 1e-9)
    radii = np.maximum(bolt_radii(8, 1.25)[5::10], 3.4)
    assert part.volume == exactly(2.5 * (152 - pi * np.mean(np.minimum(radii, limits[:, None]) ** 2)), 1e-5)


def test_a_flat_that_runs_past_the_thread(new):
    flat = block(20, 20, 20, id="flat", origin=[3.6, -10, -5], operation="cut")
    part = new(rod(height=8), flat, thread(length=5, start="top"))
    # Over whole pitches, every direction sees the whole profile once.
    limits = 3.6 / np.maximum(np.cos(np.linspace(0, 2 * pi, 2000, endpoint=False)), 1e-9)
    threaded = np.mean([bolt_area(8, 1.25, 2 * limit) for limit in limits])
    assert part.volume == exactly(5 * threaded + 3 * pi * np.mean(np.minimum(limits, 4) ** 2), 1e-5)


def test_a_hole_through_one_wall_of_a_tube_spares_the_other(new):
    tube = sketch("XZ", circle(12, id="outer"), circle(8, id="bore"))
    part = new(tube, cmd("extrude", "tube", sketch="s", distance=20, symmetric=True))
    part.run(cmd("cylinder", "drill", diameter=5, height=20, operation="cut"))
    before = part.volume
    part.run(thread("drill.side"))
    assert before - part.volume == exactly(4.2 * (bore_area(6, 1, 5) - 6.25 * pi), 0.03)
    assert min(face["center"][2] for face in part.find(kind="face", created_by="t")) > 6.9


@pytest.mark.parametrize(("way", "left"), [([0, 0, 1], False), ([1, -2, -2], True), ([0, -1, 0], False)])
def test_a_bolt_and_a_nut_on_one_axis_mate(new, way, left):
    def at(distance):
        return (np.array([3, 4, 5]) + distance * np.array(way) / np.linalg.norm(way)).tolist()

    back = [-value for value in way]
    part = new(
        rod(height=4, origin=at(0), direction=way),
        cmd("cylinder", "nut", diameter=14, height=2.3, origin=at(2.8125), direction=back, operation="new"),
        cmd("cylinder", "tap", diameter=6.8, height=9, origin=at(5), direction=back, operation="cut", body="nut"),
        thread(left_handed=left, clearance=0.05),
        thread("tap.side", "u", left_handed=left, clearance=0.05),
    )

    def bearing(edge, distance):
        spoke = np.array(part.find(edge)[0]["center"]) - at(distance)
        return spoke / np.linalg.norm(spoke)

    # Two and a quarter pitches on, the nut's groove is a quarter turn round from the bolt's ridge.
    ridge, groove = bearing("t.crest(rod.side)|rod.bottom", 0), bearing("u.root(tap.side)|nut.bottom", 2.8125)
    assert groove == pytest.approx(np.cross(back if left else way, ridge) / np.linalg.norm(way), abs=1e-5)


@pytest.mark.parametrize(("left", "side"), [(False, 1), (True, -1)])
def test_the_hand(new, left, side):
    # A quarter of a pitch up, the crest has turned a quarter from the X axis.
    crest = new(rod(height=1.25 / 4), thread(left_handed=left)).find("t.crest(rod.side)|rod.top")[0]
    assert crest["center"][:2] == exactly([0, side * 4 * np.sinc(1 / 8)], 1e-5)


def test_a_cap_infers_its_size_from_the_bore(new):
    part = new(block(40, 40, 6, centered=True), hole(25))
    assert part.run(thread("h.wall", pitch=3))["steps"][0]["threads"] == ["M28x3"]
    assert part.volume == exactly(6 * (1600 - bore_area(28, 3, 25)), 1e-6)


def test_several_holes_and_a_pattern_of_them(new):
    part = new(block(40, 40, 2.5, centered=True), hole(at=[[-10, -10], [-10, 10]]), thread({"type": "cylinder"}))
    part.run(cmd("linear_pattern", "p", features=["h", "t"], direction="X", count=2, spacing=20))
    assert part.volume == exactly(2.5 * (1600 - 4 * M8_BORE), 1e-6)
    part.refuses(edit("p", features=["t"]), code="no_match")


def test_a_face_of_the_wrong_size_is_refused_with_the_right_one(new):
    assert "6.8" in new(PLATE, hole(8)).refuses(thread("h.wall", size="M8"))["message"]
    error = new(rod(10)).refuses(thread(size="M8"))
    assert "diameter 8" in error["message"]
    assert error["fix"]["input"]["size"] == "M10"


@pytest.mark.parametrize(
    ("commands", "cause"),
    [
        ([rod(), thread("top")], "cylindrical"),
        ([rod(), thread(size="1/4-20")], "metric size"),
        ([rod(), thread(size="M8x30")], "length"),
        ([rod(), thread(clearance=1)], "half the pitch"),
        ([rod(height=900), thread()], "limit"),
        ([rod(), cmd("hole", face="top", at=[[0, 0]], diameter=7), thread()], "only 0.5 thick"),
        ([PLATE, cmd("fillet", edges=["base.front|base.left"], radius=4), thread({"type": "cylinder"})], "too little"),
    ],
)
def test_the_impossible_is_refused_with_its_cause(new, commands, cause):
    assert cause in new().refuses(*commands)["message"]


@pytest.mark.parametrize("way", [["tilt", 0, 1], [1, 0, "-tilt"]])
def test_the_helix_follows_a_tilting_axis_and_a_later_nut_still_mates(new, way):
    def spoke(edge):
        return np.array(part.find(edge)[0]["center"])

    part = new(param("tilt", 0), rod(height=2, direction=way), thread())
    before = spoke("t.crest(rod.side)|rod.bottom")
    part.run(param("tilt", 0.01))
    ridge = spoke("t.crest(rod.side)|rod.bottom")
    assert np.linalg.norm(ridge - before) < 0.05
    part.run(
        cmd("cylinder", "nut", diameter=14, height=2, direction=way, operation="new"),
        cmd("cylinder", "tap", diameter=6.8, height=2, direction=way, operation="cut", body="nut"),
        thread("tap.side", "u"),
    )
    assert spoke("u.root(tap.side)|nut.bottom") == pytest.approx(ridge, abs=1e-3)


def test_a_thread_stays_at_the_mouth_of_a_hole_that_comes_to_go_through(new):
    part = new(param("depth", 5.9), PLATE, hole(depth="depth"), thread("h.wall", length=2))
    before = part.find("t.root(h.wall)")[0]["center"]
    part.run(param("depth", 6.1))
    assert part.find("t.root(h.wall)")[0]["center"] == exactly(before)
