import string
from math import cos, pi, radians, sin, sqrt

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from manifold3d import CrossSection, JoinType
from pytest import approx

from modello.kernel.base.errors import ModelloError
from modello.kernel.base.space import PLANES
from modello.kernel.planar import areas as loop_rules
from modello.kernel.planar.curves import Arc, Segment
from modello.kernel.planar.projection import direction, distance
from tests.kernel.sketch.figures import arc, area, areas, by_id, circle, line, lines, polygon, rectangle, refusal, solve
from tests.support import tries

CORNER = 1 - pi / 4
U_TURN = {"turn": 180, "radius": 5}
NOTCHED = [[0, 0], [30, 0], [30, 20], [17, 20], [17, 4], [13, 4], [13, 20], [0, 20]]
ELL = [[0, 0], [30, 0], [30, 10], [10, 10], [10, 30], [0, 30]]


def path(*steps, **more):
    return {"type": "path", "steps": steps, **more}


def offset(source, distance, **more):
    return [source | {"id": "a", "construction": True}, {"type": "offset", "of": "a", "distance": distance, **more}]


def text(words, **more):
    return {"type": "text", "text": words, "height": 10, **more}


@pytest.mark.parametrize(
    ("entities", "expected"),
    [
        ([rectangle(20, 10, radius=2)], 200 - 16 * CORNER),
        ([rectangle(20, 10, radius=5)], 100 + 25 * pi),
        ([rectangle(10, 10, diameter=10)], 25 * pi),
        ([{"type": "slot", "start": [0, 0], "end": [6, 8], "width": 4}], 40 + 4 * pi),
        ([{"type": "ellipse", "radii": [3, 7], "rotation": 20}], 21 * pi),
        ([{"type": "ellipse", "radii": [3, 7], "start_angle": 270, "end_angle": 90}, line([0, 7], [0, -7])], 10.5 * pi),
        ([{"type": "regular_polygon", "sides": 6, "across_flats": 10}], 50 * sqrt(3)),
        ([polygon(*ELL, [0, 0])], 500),
        ([polygon(*ELL, round=2)], 500 - 16 * CORNER),
        ([{"type": "spline", "control_points": [[0, 0], [5, 12], [10, 0]], "degree": 2}, line([0, 0], [10, 0])], 40),
        ([{"type": "spline", "control_points": [*ELL, [0, 0]], "degree": 1}], 500),
        ([path([20, 0], {"arc_to": [20, 10]}, {"length": 20}, close=True)], 200 + 12.5 * pi),
        ([path({"by": [20, 0]}, U_TURN, {"length": 20}, U_TURN)], 200 + 25 * pi),
        ([path({"to": [20, 0], "round": 5}, {"to": [20, 10], "round": 5}, [0, 10], close=True)], 200 - 50 * CORNER),
        (offset(rectangle(20, 10), 2), 24 * 14),
        (offset(rectangle(20, 10), 2, corners="round"), 24 * 14 - 16 * CORNER),
        (offset(rectangle(20, 10, radius=2), -3), 14 * 4),
        (offset(rectangle(20, 10, radius=2), -2), 16 * 6),
        (offset(polygon(*ELL[::-1]), -2), 26 * 6 + 6 * 20),
        (offset(polygon(*NOTCHED), 3), 36 * 26),
        (offset(polygon(*NOTCHED), 2), 34 * 24),
        (offset(polygon(*NOTCHED), -2), 2 * 9 * 16),
        (offset(circle(5), -1), 16 * pi),
        # Steiner's formula, with the ellipse's perimeter from the complete elliptic integral.
        (offset({"type": "ellipse", "radii": [10, 5]}, 2), 50 * pi + 2 * 48.44224110 + 4 * pi),
        ([path([5, 0], [5, 8], [0, 12], id="half"), {"type": "mirror", "of": "half", "about": "v_axis"}], 100),
        ([line([0, 0], [1, 1], id="m", construction=True), circle(1, 5, id="c"),
          {"type": "mirror", "of": "c", "about": "m"}, rectangle(4, 4, 0, 5)], 16),
    ],
)  # fmt: skip
def test_areas(entities, expected):
    assert area(*entities) == approx(expected, rel=1e-6)


@pytest.mark.parametrize(
    ("entities", "words"),
    [
        ([rectangle(20, 10, radius=6)], "the most is 5"),
        ([arc([0, 0], [5, 0], [10, 0])], "one line"),
        ([arc([0, 0], [15, 0], [10, 0])], "one line"),
        ([line([1, 1], [1, 1])], "both at (1, 1)"),
        ([circle(1, id="a"), circle(2, id="a")], "same id"),
        ([circle(1) | {"center": [0, 0, 2.5]}], "2.5 mm off"),
        ([polygon(*ELL, round=6)], "rounding needs 12"),
        ([path({"to": [5, 0], "round": 1}, [10, 0], [5, 5], close=True)], "no corner to round at (5, 0)"),
        (offset(rectangle(20, 10), -6), "nothing is left"),
        (offset({"type": "ellipse", "radii": [10, 5]}, -3), "bends more tightly"),
        ([circle(1, id="bore"), {"type": "offset", "of": "bor", "distance": 1}], "Did you mean bore?"),
        ([text("a漢")], "U+6F22"),
        ([text("שלום")], "right-to-left"),
        ([text("  ")], "blank"),
        ([circle(1)] * 20_001, "at most 20000 entities"),
    ],
)
def test_refusals(entities, words):
    assert words in refusal(*entities).message


def test_world_points_land_on_the_plane():
    assert by_id(circle(1, id="c") | {"center": [3, 0, 4]}, frame=PLANES["XZ"])["c"].center == (3, 4)


def test_a_spline_passes_through_its_points_as_the_natural_cubic():
    from scipy.interpolate import CubicSpline

    for points, ends in ((ELL, "natural"), ([*ELL, ELL[0]], "periodic")):
        (curve,) = solve({"type": "spline", "points": points}).curves
        times = np.cumsum([0, *np.linalg.norm(np.diff(points, axis=0), axis=1)])
        judge = CubicSpline(times / times[-1], points, bc_type=ends)
        for t in np.linspace(0, 1, 23):
            assert curve.at(t) == approx(judge(t), abs=1e-9)


def test_a_rounding_between_a_line_and_an_arc_is_tangent_to_both():
    curves = solve(path([10, 0], {"to": [0, 0], "through": [5, 5]}, round=1)).curves
    assert [type(curve) for curve in curves] == [Segment, Arc, Arc, Arc]
    for before, after in zip(curves, [*curves[1:], curves[0]], strict=True):
        assert before.end == approx(after.start)
        assert direction(before, 1) == approx(direction(after, 0))


def test_an_open_offset_lies_to_the_left():
    made = by_id(
        *lines([0, 0], [10, 0], [10, 10]), {"type": "offset", "id": "o", "of": ["line1", "line2"], "distance": 1}
    )
    assert (made["o.line1"].start, made["o.line1"].end, made["o.line2"].end) == ((0, 1), (9, 1), (9, 10))


def test_the_offset_of_a_spline_keeps_its_distance():
    source, made = solve(*offset({"type": "spline", "points": [[0, 0], [10, 6], [20, 0], [30, 4]]}, 1.5)).curves
    assert [distance(source, made.at(i / 37)) for i in range(38)] == approx([1.5] * 38, abs=2e-5)


@settings(max_examples=tries(30, 240))
@given(st.lists(st.integers(3, 20), min_size=4, max_size=9), st.sampled_from([-4.1, -2.3, -1, 0.5, 2, 7]))
def test_round_offsets_match_polygon_clipping(spokes, gap):
    points = [[r * f(radians(360 * i / len(spokes))) for f in (cos, sin)] for i, r in enumerate(spokes)]
    expected = CrossSection([points]).offset(gap, JoinType.Round, 2.0, 4096).area()
    try:
        assert area(*offset(polygon(*points), gap, corners="round")) == approx(expected, abs=2e-3)
    except ModelloError as error:
        assert expected < 1e-6 and "nothing is left" in error.message


def test_a_mitre_that_reaches_the_far_side_parts_the_offset():
    points = [[0, 0], [30, 0], [30, 20], [17, 20], [15, 3], [13, 20], [0, 20]]
    expected = CrossSection([points]).offset(-2.5, JoinType.Miter, 1000).area()
    assert areas(*offset(polygon(*points), -2.5)) == approx([expected / 2] * 2)


def test_text_has_the_height_of_its_capitals_and_their_counters():
    curves = solve(text("HH", centered=True, at=[3, 4])).curves
    heights = [curve.start[1] for curve in curves]
    assert (min(heights), max(heights)) == approx((-1, 9))
    assert min(c.start[0] for c in curves) + max(c.start[0] for c in curves) == approx(6, abs=0.01)
    assert [len(a.holes) for a in loop_rules.profile(solve(text("B i\r\nO")).curves, "s").areas] == [2, 0, 0, 1]


@pytest.mark.parametrize("style", [{}, {"font": "serif", "bold": True}])
def test_letters_have_the_areas_that_the_font_library_gives(style):
    from fontTools.pens.areaPen import AreaPen

    from modello.kernel.sketch.entities.text import _font

    font = _font("DejaVuSerif-Bold" if style else "DejaVuSans")
    for letter in string.digits + "ABGQRSagksy&@%äØ°":
        pen = AreaPen(font.glyphs)
        font.glyphs[font.letters[ord(letter)]].draw(pen)
        assert sum(areas(text(letter, rotation=30, **style))) == approx(-pen.value * (10 / font.capital) ** 2, 1e-6)
