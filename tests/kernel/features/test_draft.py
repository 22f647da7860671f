from math import cos, pi, radians, sin, tan

import numpy as np
import pytest

from tests.support import block, circle, cmd, exactly, rectangle, sketch

BOX = block(40, 30, 20)
SIDES = ["left", "right", "front", "back"]


def draft(faces, angle, neutral="XY"):
    return cmd("draft", "d", faces=faces, angle=angle, neutral=neutral)


def taper(distance, angle, **more):
    return cmd("extrude", "e", sketch="s", distance=distance, taper=angle, **more)


def steiner(area, perimeter, angle, height):
    """The volume under a smooth convex outline that leans in."""
    inset = height * tan(radians(angle))
    return height * (area - perimeter * inset / 2 + pi * inset**2 / 3)


@pytest.mark.parametrize(("neutral", "up"), [("XY", 1), ("bottom", 1), ("top", -1)])
def test_narrows_away_from_the_plane_whichever_way_it_looks(new, neutral, up):
    part = new(BOX, draft("left", 10, neutral))
    assert part.volume == exactly(24000 - 30 * 200 * tan(radians(10)))
    assert part.find("base.left")[0]["normal"] == pytest.approx([-cos(radians(10)), 0, up * sin(radians(10))], abs=1e-6)
    assert part.names() == new(BOX).names()


def test_a_face_across_the_plane_narrows_both_ways(new):
    part = new(BOX, draft("left", 10, {"origin": [0, 0, 5], "normal": "Z"}))
    assert part.volume == exactly(24000 - 30 * (15**2 + 5**2) / 2 * tan(radians(10)))
    assert part.names() == [*new(BOX).names(), "d.rear(base.left)"]


def test_a_cone_takes_the_new_angle(new):
    part = new(cmd("cone", "base", radius=10, top_radius=5, height=20), draft("base.side", 3))
    assert part.volume == exactly(steiner(100 * pi, 20 * pi, 3, 20))


@pytest.mark.parametrize("angle", [3, -3])
def test_a_hole_across_the_seam(new, angle):
    hole = cmd("cylinder", radius=3, height=40, origin=[-20, 0, 10], direction="X", operation="cut")
    part = new(cmd("cylinder", "base", radius=10, height=20), hole, draft("base.side", angle))
    r, turn = np.meshgrid((np.arange(300) + 0.5) / 100, np.arange(100) * pi / 50)
    chords = 2 * np.sqrt((10 - (10 + r * np.sin(turn)) * tan(radians(angle))) ** 2 - (r * np.cos(turn)) ** 2)
    assert part.volume == exactly(steiner(100 * pi, 20 * pi, angle, 20) - (chords * r).sum() * pi / 5000, 1e-5)


def test_past_the_apex_gives_the_limit_and_a_fix(new):
    part = new(cmd("cylinder", "base", radius=5, height=20))
    error = part.refuses(draft("base.side", 15), code="geometry_failed")
    assert "14.04°" in error["message"]
    part.run(error["fix"])
    assert part.volume == exactly(steiner(25 * pi, 10 * pi, error["fix"]["input"]["angle"], 20))


@pytest.mark.parametrize(
    "obstacle",
    [
        cmd("hole", face="top", at=[[4, 15]], diameter=4),
        cmd("hole", face="top", at=[[2, 15]], diameter=2, depth=2),
        cmd("sphere", radius=1, origin=[5, 15, 14], operation="cut"),
        cmd("sphere", radius=1, origin=[2, 15, 17], operation="cut"),
    ],
)
def test_a_face_may_not_cross_or_pass_a_hollow(new, obstacle):
    new(BOX, obstacle).refuses(draft("left", 20), code="geometry_failed")


def test_what_cannot_lean_is_named(new):
    assert "parallel" in new(BOX).refuses(draft("top", 3), code="invalid_input")["message"]
    rounded = new(BOX, cmd("fillet", "f", edges="top", radius=2))
    assert "f.blend(" in rounded.refuses(draft(SIDES, 3), code="invalid_input")["message"]
    new(BOX).refuses(draft(SIDES, 0), code="no_effect")


@pytest.mark.parametrize("angle", [10, -10])
def test_a_tapered_ellipse(new, angle):
    part = new(sketch("XY", {"type": "ellipse", "center": [0, 0], "radii": [20, 12], "id": "c"}), taper(10, angle))
    assert part.volume == exactly(steiner(240 * pi, 102.107995, angle, 10), 1e-6)
    assert part.names() == ["e.end", "e.side(c)", "e.start"]


def test_a_taper_may_end_in_a_point(new):
    assert new(sketch("XY", rectangle(10, 10)), taper(5, 45)).volume == exactly(500 / 3)


def test_a_symmetric_taper_narrows_both_ways(new):
    part = new(sketch("XY", circle(10, id="c")), taper(10, 5, symmetric=True))
    assert part.volume == exactly(2 * steiner(100 * pi, 20 * pi, 5, 5))
    assert part.names() == ["e.end", "e.rear(c)", "e.side(c)", "e.start"]


@pytest.mark.parametrize(
    ("entities", "angle"), [([rectangle(10, 10)], 20), ([circle(5), circle(4)], 5), ([circle(9), circle(1)], -5)]
)
def test_a_taper_that_closes_early_is_refused(new, entities, angle):
    assert "closes" in new(sketch("XY", *entities)).refuses(taper(20, angle), code="geometry_failed")["message"]
