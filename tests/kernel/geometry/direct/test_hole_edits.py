import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modello.kernel.base.errors import ModelloError
from modello.kernel.base.space import Vec, Z
from modello.kernel.geometry.modify import direct
from tests.kernel.geometry.direct import parts
from tests.kernel.geometry.direct.parts import (
    STORED,
    assert_same,
    at,
    body,
    box,
    hole,
    holes,
    names,
    rod,
    rounded,
)
from tests.support import exactly, tries

KINDS = [
    parts.through, parts.blind, parts.drilled, parts.counterbored, parts.countersunk, parts.chamfered, parts.eased,
    parts.slanted, parts.radial, parts.crossed, parts.crossed_by_wider, parts.teardrop,
]  # fmt: skip


def resized(solid, radius, old=3):
    return direct.resize_holes(solid, hole(solid, old).faces, radius)


def moved(solid, x):
    return direct.move_holes(solid, hole(solid).faces, Vec(x, 0, 0), None)


@pytest.mark.parametrize(("stored", "radius"), list(zip(STORED, (3.6, 2.4, 3.3), strict=True)))
@pytest.mark.parametrize("part", KINDS)
def test_a_resized_hole_is_the_hole_made_at_that_size(part, stored, radius):
    solid = body(part(), stored)
    result = resized(solid, radius)
    assert_same(result, part(radius), rel=1e-5 if stored is parts.as_splines else 2e-6)
    assert names(result) == names(solid)


@pytest.mark.parametrize("part", KINDS)
def test_a_moved_hole_is_the_hole_made_in_that_place(part):
    solid = body(part(), parts.through_step)
    result = moved(solid, -9)
    assert_same(result, part(x=11))
    assert names(result) == names(solid)


def test_faces_away_from_the_hole_are_the_same_objects():
    solid = body(parts.blind())
    assert len(set(solid.faces) & set(resized(solid, 4).faces)) == 5


@pytest.mark.parametrize("stored", STORED)
def test_any_part_of_a_counterbores_wall_resizes_that_step(stored):
    solid = body(parts.counterbored(), stored)
    assert_same(direct.resize_holes(solid, at(solid, (20, 20, 9)), 7), parts.counterbored(head=7))


def test_what_an_edit_learns_about_faces_can_be_cached():
    solid = body(parts.radial())
    facts = [face.facts for face in (*resized(solid, 2).faces, *solid.faces)]
    assert pickle.loads(pickle.dumps(facts)) == facts


def test_several_holes_at_once():
    solid = body(parts.drilled(x=10).cut(rod(2, (30, 15, -5))))
    result = direct.resize_holes(solid, [face for found in holes(solid) for face in found.faces], 2.5)
    assert_same(result, parts.drilled(2.5, 10).cut(rod(2.5, (30, 15, -5))))


@pytest.mark.parametrize(
    ("part", "radius"),
    [
        (lambda r: parts.through(r, 4), 5),
        (lambda r: parts.drilled(r, 4), 4.5),
        (lambda r: parts.counterbored(r, 4), 4.5),
        (lambda r: parts.through(r).cut(rod(2, (26, 15, -5))), 4.5),
        (lambda r: parts.through(r).cut(box(6, 30, 3, (24, 0, 0))), 4.5),
        (lambda r: parts.through(r).cut(box(2, 2, 2, (23.5, 14, 4))), 5),
        (lambda r: parts.through(r).cut(box(0.5, 0.5, 2, (23.5, 14, 4))), 5),
        (lambda r: parts.through(r).cut(rod(1, (24.5, -5, 5), way=(0, 1, 0))), 4),
        (lambda r: parts.crossed(r), 1.5),
        (lambda r: parts.crossed_by_wider(r), 4.5),
        (lambda r: parts.drilled(r).intersect(box(at=(0, 0, 2))), 4),
        (lambda r: parts.through(r).cut(box(5, 2, 20, (20, 14, -5))), 5.5),
    ],
    ids=[
        "side",
        "tip",
        "counterbore",
        "hole",
        "channel",
        "cavity",
        "pore",
        "cross",
        "under",
        "over",
        "point",
        "keyway",
    ],
)
def test_a_hole_that_meets_other_faces_is_built_right(part, radius):
    assert_same(resized(body(part(3)), radius), part(radius))


@pytest.mark.parametrize("radius", [2.7, 3.3])
def test_holes_of_one_size_that_cross(radius):
    solid = body(parts.crossed(other=3))
    assert_same(direct.resize_holes(solid, at(solid, (20, 18, 9)), radius), parts.crossed(radius, other=3))


def test_a_free_form_fillet_at_the_mouth_follows():
    def part(r):
        return rounded(parts.radial(r), "%BSPLINE", 0.5)

    assert_same(resized(body(part(3)), 3.5), part(3.5), rel=2e-5)


@pytest.mark.parametrize(
    ("part", "point", "radius", "limit"),
    [
        (parts.counterbored, (23, 15, 2), 5, 10),
        (parts.counterbored, (25, 15, 9), 2, 6),
        (parts.countersunk, (23, 15, 2), 6.5, 12),
    ],
)
def test_a_step_may_not_swallow_another(part, point, radius, limit):
    solid = body(part())
    with pytest.raises(ModelloError, match=f"must stay (below|above) {limit}") as caught:
        direct.resize_holes(solid, at(solid, point), radius)
    assert caught.value.details["limit"] == exactly(limit)


def test_a_hole_may_not_cut_the_body_in_two():
    with pytest.raises(ModelloError, match="disconnected"):
        resized(body(parts.through()), 16)


def test_the_same_size_or_place_has_no_effect():
    solid = body(parts.through())
    with pytest.raises(ModelloError, match="no_effect"):
        resized(solid, 3)
    with pytest.raises(ModelloError, match="no_effect"):
        direct.move_holes(solid, hole(solid).faces, Z, None)


@pytest.mark.parametrize(("point", "reason"), [((0, 5, 5), "not part of a hole"), ((20, 15, 4), "not a wall")])
def test_only_a_wall_can_be_resized(point, reason):
    solid = body(parts.blind())
    with pytest.raises(ModelloError, match=reason):
        direct.resize_holes(solid, at(solid, point), 4)


@pytest.mark.parametrize("part", [parts.through, parts.drilled, parts.counterbored, parts.countersunk])
def test_a_hole_moved_over_an_edge_breaks_out(part):
    assert_same(moved(body(part()), 18), part(x=38))


def test_a_hole_moved_off_the_part_is_refused():
    with pytest.raises(ModelloError):
        moved(body(parts.through()), 40)


@settings(max_examples=tries(5, 48))
@given(st.integers(4, 70), st.integers(-16, 16))
def test_among_other_features_edits_agree_with_booleans(tenths, shift):
    def part(r, x):
        others = [rod(1, (27.13, 15, -5)), rod(1, (12.07, -5, 5), way=(0, 1, 0)), box(4, 4, 4, (31.03, 13, 7))]
        return box().cut(*others).cut(rod(r, (x, 15, -5)))

    solid, radius = body(part(3, 20)), tenths / 10 + 0.013
    assert_same(resized(solid, radius), part(radius, 20))
    assert_same(moved(solid, shift + 0.5), part(3, 20.5 + shift))
