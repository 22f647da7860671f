from math import pi

import cadquery as cq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modello.kernel.base.errors import ModelloError
from modello.kernel.base.space import X
from modello.kernel.geometry.modify import direct
from modello.kernel.geometry.recognition.recognising import recognise
from tests.kernel.geometry.direct import parts
from tests.kernel.geometry.direct.parts import (
    STORED,
    assert_same,
    at,
    body,
    box,
    names,
    of_type,
    rod,
    rounded,
)
from tests.support import CORNER, exactly, tries


def wedge(z):
    return cq.Workplane("XZ").polyline([(0, 0), (40, 0), (40 - z / 2, z), (z / 4, z)]).close().extrude(-30).val()


TALL = {
    "plain": lambda z: box(z=z),
    "slanted neighbours": wedge,
    "hole through": lambda z: box(z=z).cut(rod(3)),
    "slanted hole": lambda z: box(z=z).cut(rod(3, (12, 13, -6), way=(0.5, 0.2, 1))),
    "tapered hole": lambda z: box(z=z).cut(cq.Solid.makeCone(2, 6, 20, (20, 15, 0))),
    "rounded sides": lambda z: rounded(box(z=z), "|Z", 3),
    "rounded all over": lambda z: rounded(box(z=z), None, 2),
    "two radii": lambda z: rounded(rounded(box(z=z), "|Z", 5), ">Z", 2),
    "rounded wedge": lambda z: rounded(wedge(z), "|Y", 2),
    "rounded rod": lambda z: rounded(rod(20, (20, 15, 0), z), ">Z", 2),
}


def pushed(solid, point, distance, way=None):
    return direct.move_faces("move", solid, at(solid, point), distance, way)


@pytest.mark.parametrize(("stored", "distance"), [(parts.as_modelled, 4), (parts.through_step, -3)])
@pytest.mark.parametrize("part", TALL.values(), ids=TALL)
def test_a_moved_top_gives_the_part_of_that_height(part, stored, distance):
    solid = body(part(10), stored)
    result = pushed(solid, (10, 8, 10), distance)
    assert_same(result, part(10 + distance))
    assert names(result) == names(solid)


@pytest.mark.parametrize("name", ["tapered hole", "rounded rod"])
def test_neighbours_stored_as_splines_extend(name):
    assert_same(pushed(body(TALL[name](10), parts.as_splines), (10, 8, 10), 4), TALL[name](14))


@pytest.mark.parametrize("stored", STORED)
def test_round_faces_move_out_of_the_material(stored):
    def part(outer, inner):
        return rounded(box().fuse(rod(outer, (20, 15, 10), 6)), "%CIRCLE", 1).cut(rod(inner))

    solid = body(part(6, 2), stored)
    assert_same(pushed(solid, (20, 21, 13), 2), part(8, 2))
    assert_same(pushed(solid, (20, 17, 5), 0.5), part(6, 1.5))


def test_a_cone_and_a_sphere_move():
    cone = body(cq.Solid.makeCone(6, 3, 4))
    assert_same(pushed(cone, (4.5, 0, 2), 0.8), cq.Solid.makeCone(7, 4, 4))
    assert pushed(body(cq.Solid.makeSphere(5, angleDegrees1=-90)), (5, 0, 0), 1).volume == exactly(288 * pi)


def test_a_pocket_moves_in_a_direction():
    def part(x):
        return box().cut(rounded(box(10, 10, 10, (x, 10, 5)), "|Z", 2))

    solid = body(part(5))
    sides = at(solid, (5, 15, 8), (15, 15, 8), (10, 10, 8), (10, 20, 8))
    assert_same(direct.move_faces("move", solid, sides, 17, X), part(22))


@pytest.mark.parametrize(
    ("part", "point", "distance", "right"),
    [
        (parts.through, (40, 5, 5), -19, lambda: parts.through().intersect(box(21))),
        (parts.counterbored, (5, 5, 10), -4, lambda: parts.through().intersect(box(z=6))),
        (parts.blind, (5, 5, 10), -7, lambda: box(z=3)),
        (parts.blind, (5, 5, 0), -5, lambda: parts.through().intersect(box(at=(0, 0, 5)))),
        (parts.blind, (20, 15, 4), -4, parts.through),
        (parts.blind, (20, 15, 4), 6, box),
    ],
    ids=["into a hole", "past a counterbore", "past a floor", "up to a hole", "floor through", "floor flush"],
)
def test_a_face_that_meets_other_faces_is_built_right(part, point, distance, right):
    assert_same(pushed(body(part()), point, distance), right())


def test_one_of_two_flush_faces_makes_a_step():
    solid = body(box(20).fuse(box(20, at=(20, 0, 0))))
    result = pushed(solid, (5, 5, 10), 2)
    assert result.volume == exactly(12000 + 1200)
    assert "move.side" in names(result)


@pytest.mark.parametrize(
    ("part", "point", "distance"),
    [
        (box, (5, 5, 10), -10),
        (box, (5, 5, 10), -12),
        (lambda: wedge(10), (10, 5, 10), 60),
        (parts.through, (23, 15, 5), 3),
        (lambda: box().fuse(rod(3, (20, 15, 10), 2)), (5, 5, 10), 4),
    ],
    ids=["to nothing", "inside out", "past the ridge", "hole shut", "over a boss"],
)
def test_a_face_that_cannot_go_that_far_is_refused(part, point, distance):
    with pytest.raises(ModelloError, match="geometry_failed"):
        pushed(body(part()), point, distance)


def test_a_move_within_the_face_has_no_effect():
    for distance, way in ((0, None), (5, X)):
        with pytest.raises(ModelloError, match="no_effect"):
            pushed(body(box()), (5, 5, 10), distance, way)


ROUND = {
    "one edge": lambda r: rounded(box(), ">Z and <Y", r),
    "mitred": lambda r: rounded(box(), ">Z", r),
    "all over": lambda r: rounded(box(), None, r),
    "wedge": lambda r: rounded(wedge(10), "|Y", r),
    "boss": lambda r: rounded(box().fuse(rod(5, (20, 15, 10), 9)), "%CIRCLE", r),
    "under another": lambda r: rounded(rounded(box(), "|Z", r), ">Z", 0.5),
    "over another": lambda r: rounded(rounded(box(), "|Z", 5), ">Z", r),
    "pocket": lambda r: box().cut(rounded(box(20, 12, 20, (10, 9, 4)), None, r)),
}


def fillets(solid, radius):
    found = recognise(solid, "fillet")
    return [face for fillet in found if abs(fillet.form.radius - radius) < 1e-2 for face in fillet.faces]


@pytest.mark.parametrize(("stored", "radius"), [(parts.as_modelled, 1), (parts.through_step, 3.5)])
@pytest.mark.parametrize("part", ROUND.values(), ids=ROUND)
def test_a_resized_fillet_is_the_fillet_made_at_that_size(part, stored, radius):
    solid = body(part(2), stored)
    result = direct.resize_fillets(solid, fillets(solid, 2), radius)
    assert_same(result, part(radius))
    assert names(result) == names(solid)


def test_a_fillet_stored_as_a_spline():
    solid = body(ROUND["one edge"](2), parts.as_splines)
    assert direct.resize_fillets(solid, fillets(solid, 2), 5).volume == exactly(12000 - 25 * CORNER * 40)


def test_one_fillet_takes_its_smooth_run_along():
    solid = body(ROUND["over another"](2))
    assert_same(direct.resize_fillets(solid, fillets(solid, 2)[:1], 3), ROUND["over another"](3))


def test_one_of_two_mitred_fillets():
    solid = body(rounded(box(), ">Z and (<Y or <X)", 2))
    result = direct.resize_fillets(solid, at(solid, (20, 0, 10)), 3)
    assert_same(result, rounded(box(), ">Z and <Y", 3).intersect(rounded(box(), ">Z and <X", 2)), rel=2e-5)


def test_a_free_form_fillet_is_made_again_under_its_name():
    solid = body(rounded(parts.radial(), "%BSPLINE", 0.5))
    result = direct.resize_fillets(solid, fillets(solid, 0.5), 0.8)
    assert_same(result, rounded(parts.radial(), "%BSPLINE", 0.8), rel=2e-5)
    assert names(result) == names(solid)


@pytest.mark.parametrize(
    ("point", "radius", "code"),
    [((20, 0, 10), 2, "no_effect"), ((20, 0, 10), 50, "geometry_failed"), ((20, 15, 0), 1, "invalid_input")],
)
def test_refused_fillets(point, radius, code):
    solid = body(ROUND["one edge"](2))
    with pytest.raises(ModelloError, match=code):
        direct.resize_fillets(solid, at(solid, point), radius)


@settings(max_examples=tries(3, 12))
@given(st.floats(-5, 20).filter(lambda d: abs(d) > 0.01), st.floats(0.2, 2.4), st.floats(0, 90))
def test_edits_in_a_row_on_a_turned_pebble_match_the_closed_form(distance, radius, angle):
    solid = body(rounded(box(), None, 2.45).rotate((0, 0, 0), (1, 2, 3), angle))
    top = max(of_type(solid, "plane"), key=lambda face: (round(face.extent.size), face.extent.center.z))
    solid = direct.move_faces("move", solid, [top], distance)
    solid = direct.resize_fillets(solid, fillets(solid, 2.45), radius)
    a, b, c = (size - 2 * radius for size in (40, 30, 10 + distance))
    right = a * b * c + 2 * radius * (a * b + b * c + a * c) + pi * radius**2 * (a + b + c + 4 / 3 * radius)
    assert solid.volume == exactly(right)
