from math import cos, sin

import pytest
from hypothesis import given
from hypothesis.strategies import floats

from modello.kernel.base.space import ORIGIN, Vec, X, Y, Z
from modello.kernel.geometry.modify.blends.cross_sections import Side, bevelled, rounded

ANGLES, BENDS = floats(0.9, 2.8), floats(0.001, 0.05) | floats(-0.05, -0.001)


def sides(angle, first, second):
    return Side(X, Y, first), Side(Vec(cos(angle), sin(angle), 0), Vec(sin(angle), -cos(angle), 0), second)


@given(ANGLES, BENDS, BENDS)
def test_the_ball_touches_both_curved_faces(angle, first, second):
    section = rounded(ORIGIN, Z, sides(angle, first, second), 1)
    for side, contact in zip(section.sides, section.contacts, strict=True):
        hub, radius = side.facing * (1 / side.curvature), 1 / side.curvature
        assert (section.center - hub).length == pytest.approx(abs(radius - 1))
        assert ((contact - hub).length, (contact - section.center).length) == pytest.approx((abs(radius), 1))


@given(ANGLES, BENDS, BENDS)
def test_the_area_and_its_centre_match_a_fine_polygon(angle, first, second):
    faces, steps = sides(angle, first, second), [index / 300 for index in range(300)]
    for section in (rounded(ORIGIN, Z, faces, 1), bevelled(ORIGIN, Z, faces, (1, 2))):
        points = [section.on_side(0, at) for at in steps] + [section.on_blend(at) for at in steps]
        points += [section.on_side(1, 1 - at) for at in steps]
        fan = [(a.cross(b).z / 2, (a + b) * (1 / 3)) for a, b in zip(points, [*points[1:], ORIGIN], strict=True)]
        area = sum(size for size, _ in fan)
        assert section.sliver[0] == pytest.approx(area, rel=1e-3)
        assert section.sliver[1] == pytest.approx(sum((at * (size / area) for size, at in fan), ORIGIN), abs=1e-3)


def test_no_ball_fits_a_face_that_curves_more_tightly():
    assert rounded(ORIGIN, Z, sides(1.5, 0.5, 0), 2.1) is None
