"""Primitives, extrusions, holes and ribs, against closed forms."""

from math import asin, pi, radians, sqrt, tan

import pytest
from hypothesis import given
from hypothesis import strategies as st

from modello.kernel.features.registry import commands
from tests.support import block, circle, cmd, edit, exactly, rectangle, sketch

PLATE = block(60, 40, 10)
CHANNEL = [block(60, 40, 30), block(60, 40, 20, "gap", origin=[10, 0, 5], operation="cut")]
sizes = st.floats(0.05, 2000)
places = st.lists(st.floats(-1e4, 1e4), min_size=3, max_size=3)
directions = st.lists(st.integers(-3, 3), min_size=3, max_size=3).filter(any)


def line(start, end):
    return {"type": "line", "start": start, "end": end}


def hole(*at, **more):
    return cmd("hole", "h", **{"face": "base.top", "at": list(at)} | more)


@pytest.mark.parametrize(
    "name", [name for name, command in commands().items() if not getattr(command, "embeds", False)]
)
def test_every_example_runs(new, name):
    example = commands()[name].example
    assert name in [step["command"] for step in example]
    assert new().run(*example)["revision"] in (0, 1)


@given(sizes, sizes, sizes, places)
def test_a_block_has_its_measures_and_its_sides_face_their_way(new, x, y, z, at):
    part = new(block(x, y, z, origin=at))
    measured = part.call("measure")
    assert (measured["volume"], measured["area"]) == exactly((x * y * z, 2 * (x * y + y * z + z * x)))
    assert measured["center_of_mass"] == exactly([at[0] + x / 2, at[1] + y / 2, at[2] + z / 2])
    assert [part.find(side)[0]["name"] for side in ("top", "front", "left")] == ["base.top", "base.front", "base.left"]


@given(sizes, st.floats(0, 2), sizes, places, directions)
def test_round_solids_in_any_pose(new, r, ratio, h, at, way):
    top = round(ratio, 1) * r
    pose = {"origin": at, "direction": way}
    assert new(cmd("cylinder", diameter=2 * r, height=h, **pose)).volume == exactly(pi * r * r * h, 1e-6)
    assert new(cmd("torus", major_radius=r, minor_radius=r / 3, **pose)).volume == exactly(2 * pi**2 * r**3 / 9, 1e-6)
    assert new(cmd("sphere", radius=r, origin=at)).volume == exactly(4 / 3 * pi * r**3, 1e-6)
    if r / 20 < h < r * 20:
        cone = new(cmd("cone", radius=r, top_radius=top, height=h, **pose))
        assert cone.volume == exactly(pi * h / 3 * (r * r + r * top + top * top), 1e-6)


SLOPE = {"origin": [0, 0, 20], "normal": [1, 0, 2]}
SPIKE = 2 * pi * 9 / tan(radians(59)) / 2
CASES = {
    "symmetric": (400, [sketch("XZ", rectangle(10, 10)), cmd("extrude", sketch="s", distance=-4, symmetric=True)]),
    "ring": (pi * 21 * 3, [sketch("YZ", circle(5), circle(2)), cmd("extrude", sketch="s", distance=3)]),
    "to a slanted plane": (pi * 4 * 17, [sketch("XY", circle(2, 6, 0)), cmd("extrude", sketch="s", to=SLOPE)]),
    "to a round face": (
        pi * 100 * 40 + 4 * (6 * 25 - 3 * sqrt(91) - 100 * asin(0.3)),
        [
            cmd("cylinder", "rod", radius=10, height=40),
            sketch("YZ", rectangle(6, 4, 0, 20), offset=25),
            cmd("extrude", sketch="s", to="rod.side"),
        ],
    ),
    "add to next": (
        32000 + pi * 9 * 20,
        [*CHANNEL, sketch("gap.bottom", circle(3, 30, 20)), cmd("extrude", sketch="s", to="next")],
    ),
    "cut to next": (
        32000 - pi * 9 * 5,
        [*CHANNEL, sketch("top", circle(3, 30, 20)), cmd("extrude", sketch="s", to="next", operation="cut")],
    ),
    "add through all": (
        32000 + 4 * 20,
        [*CHANNEL, sketch("XY", rectangle(2, 2, 30, 20), offset=9), cmd("extrude", sketch="s", through_all=True)],
    ),
    "intersect": (
        pi * 9 * 10,
        [PLATE, sketch("XY", circle(3, 9, 9)), cmd("extrude", sketch="s", through_all=True, operation="intersect")],
    ),
    "twist": (1000, [sketch("XY", rectangle(10, 5, 30, 0)), cmd("extrude", sketch="s", distance=20, twist=90)]),
    "hole through both walls": (32000 - pi * 9 * 10, [*CHANNEL, hole([30, 20], diameter=6)]),
    "hole through the first wall": (32000 - pi * 9 * 5, [*CHANNEL, hole([30, 20], diameter=6, to="next")]),
    "hole to a plane": (24000 - pi * 9 * 7, [PLATE, hole([30, 20], radius=3, to={"origin": [0, 0, 3], "normal": "Z"})]),
    "drill point": (24000 - pi * 9 * 4 - SPIKE, [PLATE, hole([30, 20, 10], diameter=6, depth=4, tip_angle=118)]),
    "hole over an edge": (24000 - pi * 9 * 5, [PLATE, hole([0, 20], diameter=6)]),
    "cap head": (24000 - pi / 4 * (64 * 4.4 + 4.5**2 * 5.6), [PLATE, hole([9, 9], size="m4", counterbore=True)]),
    "hole from below": (24000 - pi * 2, [PLATE, hole([9, -9], face="bottom", diameter=2, depth=2)]),
    "rib": (
        40 * 30 * 4 + 4 * 30 * 36 + 26 * 26 / 2 * 3,
        [
            block(40, 30, 4),
            block(4, 30, 40, "wall"),
            sketch("XZ", line([10, 24], [20, 14]), offset=-15),
            cmd("rib", sketch="s", thickness=3),
        ],
    ),
    "rib from tip to tip": (
        40 * 30 * 4 + 4 * 30 * 36 + 36 * 36 / 2 * 3,
        [
            block(40, 30, 4),
            block(4, 30, 40, "wall"),
            sketch("XZ", line([4, 40], [40, 4]), offset=-15),
            cmd("rib", sketch="s", thickness=3),
        ],
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_volume(new, name):
    volume, steps = CASES[name]
    assert new(*steps).volume == exactly(volume, 1e-6)


@pytest.mark.parametrize("turn", [0, 50, 110])
def test_the_box_of_a_cut_sphere_leaves_out_what_was_cut_away(new, turn):
    turned = [cmd("transform", rotate={"axis": [1, 1, 0], "angle": turn})] * bool(turn)
    box = new(cmd("sphere", radius=10), *turned, cmd("split", plane="XY", offset=7, keep="below")).call("measure")[
        "bbox"
    ]
    assert box["min"] + box["max"] == exactly([-10, -10, -10, 10, 10, 7])


def test_part_of_a_round_face_shows_a_point_of_its_axis(new):
    part = new(PLATE, cmd("fillet", "f", edges=["base.top|base.front"], radius=3))
    assert part.find(created_by="f")[0]["axis_point"] == exactly([30, 3, 7])


def test_a_counterbored_hole_names_its_faces(new):
    part = new(PLATE, hole([9, 9], diameter=4, depth=8, counterbore={"radius": 4, "depth": 3}))
    heights = {match["name"]: match["center"][2] for match in part.find(kind="face", created_by="h")}
    assert heights == {"h.floor": 2, "h.wall": 4.5, "h.shoulder": 7, "h.counterbore": 8.5}


@pytest.mark.parametrize(
    ("step", "code", "words"),
    [
        (hole([9, 9], [99, 9], diameter=2), "no_effect", "h.floor(2)"),
        (hole([9, 9], [9, 9], diameter=2), "no_effect", "2 of 2"),
        (hole([9, 9, 3], diameter=2), "invalid_input", "7 mm off"),
        (hole([9, 9], diameter=4, counterbore={"diameter": 3, "depth": 1}), "invalid_input", "must be above"),
        (hole([2, 9], diameter=4), "geometry_failed", "zero thickness"),
        (block(2, 2, 2, "in", origin=[5, 5, 5]), "no_effect", "adds no material"),
        (block(2, 2, 2, "on", origin=[5, 5, 10], operation="cut"), "no_effect", "removes no material"),
        (block(2, 2, 2, "off", origin=[5, 5, 11]), "disconnected", "2 separate pieces"),
        (block(2, 2, 2, "edge", origin=[60, 5, 10]), "geometry_failed", "zero thickness"),
        (block(99, 99, 99, "all", origin=[-1, -1, -1], operation="cut"), "geometry_failed", "No material"),
        (block(99, 99, 99, "all", origin=[-1, -1, -1], operation="intersect"), "no_effect", "wholly inside"),
    ],
)
def test_refusals_name_the_cause(new, step, code, words):
    assert words in new(PLATE).refuses(step, code=code)["message"]


def test_a_block_that_exactly_fills_a_cavity_has_an_effect(new):
    cavity = {"length": 5, "width": 5, "height": 5, "origin": [9, 9, 2]}
    assert new(PLATE, cmd("block", operation="cut", **cavity), cmd("block", **cavity)).volume == exactly(24000)


def test_a_target_that_does_not_stop_the_profile_is_refused(new):
    part = new(cmd("cylinder", "rod", radius=10, height=40), sketch("YZ", rectangle(30, 4, 0, 20), offset=25))
    assert "does not stop" in part.refuses(cmd("extrude", sketch="s", to="rod.side"))["message"]


def test_a_hole_drilled_away_from_the_body_is_turned_round_by_its_fix(new):
    part = new(PLATE)
    part.run(part.refuses(hole([9, 20], face="XY", diameter=2, depth=4), code="no_effect")["fix"])
    assert part.find("h.floor")[0]["center"] == exactly([9, 20, 4])


def test_a_backward_cut_is_turned_round_by_its_fix_also_after_an_edit(new):
    part = new(PLATE, sketch("top", circle(2, 20, 12)))
    fix = part.refuses(cmd("extrude", "e", sketch="s", distance="2 + 3", operation="cut"), code="no_effect")["fix"]
    assert part.run(fix)["volume"] == exactly(24000 - 20 * pi)
    assert part.run(part.refuses(edit("e", distance=4))["fix"])["volume"] == exactly(24000 - 16 * pi)
