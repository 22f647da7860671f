from math import pi, radians

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import block, circle, cmd, exactly, rectangle, sketch

RING = sketch("XZ", rectangle(5, 8, 7.5, 4, id="r"))


def revolve(axis="Z", **more):
    return cmd("revolve", "v", sketch="s", axis=axis, **more)


def test_walls_are_analytic_and_named_for_their_curves(new):
    part = new(RING, revolve())
    assert {face["name"]: face["type"] for face in part.find(kind="face")} == {
        "v.side(r.left)": "cylinder",
        "v.side(r.right)": "cylinder",
        "v.side(r.top)": "plane",
        "v.side(r.bottom)": "plane",
    }
    assert part.volume == exactly(pi * 75 * 8)


@pytest.mark.parametrize(
    ("options", "start", "end"),
    [
        ({"angle": 90}, [7.5, 0], [0, 7.5]),
        ({"angle": -90}, [7.5, 0], [0, -7.5]),
        ({"angle": 180, "symmetric": True}, [0, -7.5], [0, 7.5]),
    ],
)
def test_the_turn_is_right_handed(new, options, start, end):
    part = new(RING, revolve(**options))
    assert [part.find(name)[0]["center"][:2] for name in ("v.start", "v.end")] == [exactly(start), exactly(end)]


@given(st.floats(1, 360), st.floats(6, 500), st.sampled_from([1, -1]))
def test_a_hollow_profile_obeys_pappus(new, angle, radius, side):
    profile = sketch("YZ", rectangle(10, 6, side * radius, 0), circle(2, side * (radius + 1), 0))
    assert new(profile, revolve(angle=angle)).volume == exactly(radians(angle) * (60 * radius - 4 * pi * (radius + 1)))


def test_a_half_disc_on_its_axis_makes_a_ball(new):
    arc = {"type": "arc", "start": [0, -5], "mid": [5, 0], "end": [0, 5]}
    part = new(sketch("XZ", arc, {"type": "line", "id": "pin", "start": [0, 5], "end": [0, -5]}), revolve("pin"))
    assert [face["type"] for face in part.find(kind="face")] == ["sphere"]
    assert part.volume == exactly(500 * pi / 3)


def test_several_regions_cut_several_grooves(new):
    grooves = sketch("XZ", rectangle(2, 2, 5, 10), rectangle(2, 2, 12, 10))
    part = new(block(40, 40, 10, centered=True), grooves, revolve(operation="cut"))
    assert part.volume == exactly(16000 - 2 * pi * 2 * (5 + 12))


@pytest.mark.parametrize(
    ("profile", "options", "cause"),
    [
        (RING, {"angle": 400}, "360"),
        (RING, {"angle": 0}, "360"),
        (sketch("XY", circle(3, 10, 0)), {}, "90°"),
        (sketch("XZ", circle(3, 10, 0), offset=2), {}, "2 away"),
        (sketch("XZ", circle(3, 2.999, 0)), {"angle": 30}, "across the axis"),
        (sketch("XZ", circle(3, 10, 0), circle(3, -10, 0)), {"allow_split": True}, "across the axis"),
    ],
)
def test_the_impossible_is_refused_with_its_cause(new, profile, options, cause):
    assert cause in new(profile).refuses(revolve(**options))["message"]
