"""A loop stays material or a hole, whatever numbers change."""

from math import pi, sqrt

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from manifold3d import CrossSection
from pytest import approx

from modello.kernel.base.errors import ModelloError
from modello.kernel.planar.areas import profile
from tests.kernel.sketch.figures import area, circle, line, lines, polygon, rectangle, refusal, rule, solve
from tests.support import block, cmd, edit, exactly, param, sketch, tries

UP = cmd("extrude", "e", sketch="s", distance=1, allow_split=True)
PLATE = rectangle(40, 20, id="r")
STEM = 10 * 202 / 1493  # the width of a capital I that is 10 high, from the font


def square(u, name="q"):
    """Four lines, 4 across, around (u, 0)."""
    corners = [[f"{u} - 2", -2], [f"{u} + 2", -2], [f"{u} + 2", 2], [f"{u} - 2", 2], [f"{u} - 2", -2]]
    return [side | {"id": f"{name}{i}"} for i, side in enumerate(lines(*corners))]


def text(words, u, **more):
    return {"type": "text", "id": "t", "text": words, "height": 10, "at": [u, 0], "centered": True, **more}


def warned(reply):
    return " ".join(warning["message"] for warning in reply.get("warnings", ()))


@pytest.mark.parametrize(
    ("more", "x", "expected"),
    [
        ([circle(3, "x")], 20, 800 - 4.5 * pi),
        (square("x"), 21, 796),
        (square("x"), 18, 784),
        ([circle(3, "x"), circle(3, 0)], 3, 800 - 9 * (4 * pi / 3 + sqrt(3) / 2)),
        ([rectangle(8, 8, "x"), rectangle(2, 2, 10)], 7, 800 - 64 + 4),
        ([rectangle(8, 8, 10), rectangle(2, 2, "x")], 14, 800 - 64 + 2),
        ([rectangle(8, 8, 10), rectangle(2, 2, "x")], 30, 800 - 64 + 4),
        ([rectangle(8, 8, -10), rectangle(4, 4, -10), rectangle(2, 2, "x")], -10, 800 - 64 + 16 - 4),
        ([text("I", "x")], 20, 800 - 5 * STEM),
        ([circle(3, "x", id="c"), {"type": "mirror", "of": "c", "about": "v_axis"}], 20, 800 - 9 * pi),
        ([circle(2, "x", id="c", construction=True), {"type": "offset", "of": "c", "distance": 1}], 20, 800 - 4.5 * pi),
    ],
)
def test_a_parameter_moves_a_hole_anywhere(new, more, x, expected):
    part = new(param("x", 10), sketch("XY", PLATE, *more), UP)
    first, reply = part.volume, part.run(param("x", x))
    assert reply["volume"] == exactly(expected) and not warned(reply)
    assert part.run(param("x", 10))["volume"] == exactly(first)


def test_edits_and_constraints_keep_a_notch(new):
    part = new(sketch("XY", rectangle(40, 20), circle(3, 10)), UP)
    notched = 800 - 4.5 * pi
    assert part.run(edit("s", entities=[rectangle(40, 20), circle(3, 20)]))["volume"] == exactly(notched)
    three = [circle(1), circle(3, 20), rectangle(40, 20)]
    assert part.run(edit("s", entities=three))["volume"] == exactly(notched - pi)
    three[2] = polygon([-20, -10], [20, -10], [20, 10], [-20, 10])
    assert part.run(edit("s", entities=three))["volume"] == exactly(notched - pi)
    mirrored = [*three, {"type": "mirror", "of": "circle1", "about": "v_axis"}]
    assert part.run(edit("s", entities=mirrored))["volume"] == exactly(800 - 10 * pi)
    part = new(sketch("XY", PLATE, circle(3, 10, id="c")), UP)
    onto_the_edge = [rule("fixed", "r"), rule("coincident", "c.center", "r.right")]
    assert part.run(edit("s", constraints=onto_the_edge))["volume"] == exactly(notched)


def test_an_outline_that_follows_its_face_is_notched(new):
    cover = sketch("top", {"type": "outline", "face": "top"}, circle(3, 30, 10))
    part = new(param("w", 40), block("w", 20, 5), cover, UP)
    assert part.run(param("w", 30))["volume"] == exactly(3600 - 4.5 * pi)
    drilled = part.run(cmd("hole", before="s", face="top", at=[[28, 10]], diameter=2 * sqrt(2)))["volume"]
    void = CrossSection.circle(3, 4096) + CrossSection.circle(sqrt(2), 4096).translate((-2, 0))
    assert drilled == approx(3600 - 10 * pi - void.area() + 4.5 * pi, abs=1e-3)


def test_an_offset_goes_round_the_notch_of_its_sources(new):
    guides = [PLATE | {"construction": True}, rectangle(6, 6, "x", id="c", construction=True)]
    part = new(param("x", 0), sketch("XY", *guides, {"type": "offset", "of": ["r", "c"], "distance": -1}), UP)
    assert part.volume == exactly(38 * 18 - 64)
    assert part.run(param("x", 20))["volume"] == exactly(38 * 18 - 3 * 8)


def test_letters_stay_holes_and_their_counters_add_nothing(new):
    part = new(param("x", 0), sketch("XY", PLATE, text("O", "x")), UP)
    ring = 800 - part.volume
    reply = part.run(param("x", 30))
    assert reply["volume"] == exactly(800) and "holes remove nothing: t.1_O_" in warned(reply)
    assert 0.4 * ring < 800 - part.run(param("x", 20))["volume"] < 0.6 * ring
    assert part.run(edit("s", entities=[PLATE, text("I", "x")]))["volume"] == exactly(800 - 5 * STEM)


def test_a_loop_without_effect_keeps_its_role_and_every_reply_says_so(new):
    part = new(param("x", 10), param("y", 20), sketch("XY", PLATE, circle(3, "x"), circle(2, "y", 5)), UP)
    for x in (30, 23):
        reply = part.run(param("x", x), param("y", 0))
        assert reply["volume"] == exactly(800) and len(part.names()) == 6
        assert "remove nothing: circle1" in warned(reply) and "as others cover them: circle2" in warned(reply)
    assert warned(part.call("check")) and not warned(part.run(param("x", 10), param("y", 20)))
    assert "cover all its material" in part.refuses(edit("s", entities=[PLATE, circle(50), circle(2, 0, 5)]))["message"]


def test_a_loop_that_only_fills_a_gap_is_no_cause_for_warning(new):
    frame = [rectangle(12, 2, 0, 5), rectangle(12, 2, 0, -5), rectangle(2, 12, 5), rectangle(2, 12, -5)]
    reply = new().run(sketch("XY", *frame, rectangle(10, 10)), UP)
    assert reply["volume"] == exactly(144) and not warned(reply)


def test_drawing_a_loop_around_others_or_erasing_it_turns_them_and_says_so(new):
    inner = [PLATE, circle(3, "x", id="c")]
    part = new(param("x", 0), sketch("XY", *inner), UP)
    part.run(param("x", 20))
    reply = part.run(edit("s", entities=[*inner, rectangle(100, 100)]))
    assert reply["volume"] == exactly(10000 - 800 + 4.5 * pi)
    assert (reply["steps"][0]["now_holes"], reply["steps"][0]["now_material"]) == (["r"], ["c"])
    assert part.run(edit("s", entities=inner))["volume"] == exactly(800 - 4.5 * pi)
    reply = part.run(edit("s", entities=inner[1:]))
    assert reply["volume"] == exactly(9 * pi) and reply["steps"][0]["now_material"] == ["c"]


def test_a_notch_that_is_drawn_anew_is_said_to_be_material(new):
    part = new(sketch("XY", rectangle(40, 20), circle(3, 10)), UP)
    (step,) = part.run(edit("s", entities=[rectangle(40, 20), circle(4, 20), circle(1)]))["steps"]
    assert step["now_material"] == ["circle2"]


def test_cut_sets_a_role_either_way(new):
    part = new(sketch("XY", PLATE, circle(3, 10, id="c")), UP)
    for cut, expected in ((False, 800 + 4.5 * pi), (True, 800 - 4.5 * pi), (None, 800 + 4.5 * pi)):
        assert part.run(edit("s", entities=[PLATE, circle(3, 20, id="c", cut=cut)]))["volume"] == exactly(expected)


def test_a_hole_of_lines_that_fuses_with_its_outline_is_refused(new):
    part = new(
        param("x", 10),
        sketch("XY", *lines([0, -2], [-9, -9], [30, -9], [30, 9], [-9, 9], [0, 2], [0, -2]), *square("x")),
        UP,
    )
    assert "shares corners" in part.refuses(param("x", -2))["message"]


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ([circle(5, 0, 10, cut=True)], 800 - 12.5 * pi),
        ([circle(5, cut=True), circle(2)], 800 - 25 * pi),
        ([rectangle(4, 30, cut=True)], 720),
        ([rectangle(4, 20, 18, cut=True)], 720),
        ([circle(2, 30), circle(3, 30, cut=True)], 800),
        ([side | {"cut": True} for side in square(20)], 792),
        ([text("I", 20, cut=True)], 800 - 5 * STEM),
        ([circle(3, 20, id="c", cut=True), {"type": "mirror", "of": "c", "about": "v_axis"}], 800 - 9 * pi),
        ([circle(2, 20, id="c", cut=True), {"type": "offset", "of": "c", "distance": 1, "cut": True}], 800 - 4.5 * pi),
        ([circle(2, cut=False)], 800),
    ],
)
def test_what_has_cut_is_removed_wherever_it_lies(more, expected):
    assert area(PLATE, *more) == approx(expected)


def test_cut_text_keeps_its_counters():
    assert area(PLATE, text("BO", 0, cut=True)) == approx(800 - area(text("BO", 0)))


def test_what_has_cut_must_be_closed_and_have_something_to_cut():
    assert "what has cut is open" in refusal(PLATE, line([0, 0], [30, 0], cut=True)).message
    assert "nothing to cut from" in refusal(circle(1, cut=True)).message


def clipped(entity):
    if "radius" in entity:
        return CrossSection.circle(entity["radius"], 2048).translate(entity["center"])
    return CrossSection.square((entity["width"], entity["height"]), True).translate(entity["center"])


places, sizes = st.integers(-4, 4), st.integers(1, 6)
figures = st.builds(lambda w, h, u, v: rectangle(2 * w, 2 * h, u, v), sizes, sizes, places, places) | st.builds(
    circle, sizes, places, places
)


@settings(max_examples=tries(40, 320))
@given(st.lists(figures, min_size=5, max_size=5))
def test_loops_moved_anywhere_match_polygon_clipping(moved):
    def built(entities, stored=()):
        solution = solve(*(entity | {"id": name} for name, entity in zip("abhgi", entities, strict=True)))
        return profile(solution.curves, "s", solution.lineages, stored)

    roles = built([circle(9), circle(2, 20), circle(3, 4), circle(1, -4), circle(1, 4)]).roles
    first, second, hole, other_hole, island = map(clipped, moved)
    expected = ((first + second - hole + island) - other_hole).area()
    try:
        found = built(moved, roles)
        assert sum(region.size for region in found.areas) == approx(expected, abs=2e-3)
        assert built(moved, found.roles).roles == found.roles
    except ModelloError as error:
        assert "single point" in error.message or expected < 2e-3
