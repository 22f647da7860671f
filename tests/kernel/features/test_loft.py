from math import cos, pi, radians, sin, sqrt

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import circle, cmd, exactly, rectangle, sketch


def level(id, height, *entities):
    return sketch("XY", *entities, id=id, offset=height)


def loft(*sections, **more):
    return *sections, cmd("loft", "l", sketches=[section["id"] for section in sections], **more)


def frustum(height, first, second):
    return height * (first + second + sqrt(first * second)) / 3


def test_flat_and_round_walls_are_analytic(new):
    low = level("a", 0, rectangle(20, 20, id="r"), circle(3, id="c"))
    part = new(*loft(low, level("b", 15, rectangle(10, 10), circle(2))))
    assert part.volume == exactly(frustum(15, 400, 100) - frustum(15, 9 * pi, 4 * pi))
    assert [part.find(name)[0]["type"] for name in ("l.side(r.top)", "l.side(c)")] == ["plane", "cone"]
    assert part.find("l.end|l.side(c)")[0]["radius"] == exactly(2)


@settings(max_examples=12)
@given(st.integers(0, 4), st.booleans(), st.booleans(), st.sampled_from([12, -12]))
def test_the_way_that_a_section_is_drawn_adds_no_twist(new, first, backwards, flipped, height):
    points = [[-9, -6], [9, -6], [12, 2], [0, 9], [-10, 3]]
    half = [[u / 2, v / (-2 if flipped else 2)] for u, v in points[first:] + points[:first]][:: -1 if backwards else 1]
    plane = {"origin": [0, 0, height], "normal": "-Z" if flipped else "Z", "x_dir": "X"}
    sections = level("a", 0, {"type": "polygon", "points": points}), sketch(plane, {"type": "polygon", "points": half})
    assert new(*loft(*sections)).volume == exactly(frustum(12, 241.5, 241.5 / 4))


@pytest.mark.parametrize("turn", [0, 17, 200])
def test_a_circle_joins_a_square_without_twist(new, turn):
    plane = {"origin": [0, 0, 10], "normal": "Z", "x_dir": [cos(radians(turn)), sin(radians(turn)), 0]}
    part = new(*loft(sketch(plane, circle(5)), level("b", 0, rectangle(20, 20, id="r"))))
    # A slice's area is quadratic in height. Its cross term integrates square × d(circle), a side to a quarter.
    mixed = 4 * 10 * 5 * sqrt(2) * 4 / pi
    assert part.volume == exactly(10 * (400 + 25 * pi + mixed / 2) / 3, 1e-6)
    assert part.find("l.start|l.side(r.right)")[0]["center"] == exactly([5 * sin(pi / 4) / (pi / 4), 0, 10])


def test_circles_drawn_from_any_side_make_a_true_cone(new):
    plane = {"origin": [0, 0, 10], "normal": "-Z", "x_dir": [3, 7, 0]}
    part = new(*loft(level("a", 0, circle(8, id="c")), sketch(plane, circle(5))))
    assert part.find("l.side(c)")[0]["type"] == "cone"
    assert part.volume == exactly(frustum(10, 64 * pi, 25 * pi))


def test_smooth_and_ruled(new):
    sections = level("a", 0, circle(4, id="c")), level("b", 10, circle(8)), level("c", 20, circle(4))
    # The smooth radius is 8 - 4x² for x from -1 to 1.
    assert new(*loft(*sections)).volume == exactly(pi * 20 * (64 - 64 / 3 + 16 / 5), 1e-6)
    ruled = new(*loft(*sections, ruled=True))
    assert ruled.volume == exactly(2 * frustum(10, 16 * pi, 64 * pi))
    assert ruled.names() == ["l.end", "l.side(c,a)", "l.side(c,b)", "l.start"]


def test_one_shape_with_different_curve_counts_makes_a_prism(new):
    split = {"type": "polygon", "points": [[3, -5], [10, -5], [10, 5], [0, 5], [-10, 5], [-10, -5]]}
    part = new(*loft(level("a", 0, rectangle(20, 10)), level("b", 7, split)))
    assert part.volume == exactly(1400)


def test_a_corner_of_any_section_is_an_edge(new):
    triangle = {"type": "polygon", "points": [[-6, -4], [6, -4], [0, 6]]}
    part = new(*loft(level("a", 0, rectangle(16, 10)), level("b", 9, triangle)))
    corners = [vertex["center"] for vertex in part.find(kind="vertex")]
    assert all(any(corner == exactly([*point, 9]) for corner in corners) for point in triangle["points"])


def test_holes_and_regions_find_their_partners(new):
    low = level("a", 0, rectangle(30, 10), circle(2, -8, 0), circle(3, 8, 0), circle(2, 0, 20))
    high = level("b", 9, circle(2, 0, 25), circle(3, 9, 0), circle(2, -9, 0), rectangle(30, 10))
    assert new(*loft(low, high, allow_split=True)).volume == exactly(9 * (300 - 9 * pi), 1e-6)


def test_sections_at_an_angle(new):
    part = new(*loft(sketch("XY", rectangle(4, 6, 20, 0), id="a"), sketch("YZ", rectangle(6, 4, 0, 20), id="b")))
    assert part.volume == exactly(6 * (22**2 - 18**2) / 2)


def test_sections_out_of_order_are_refused_with_the_order(new):
    error = new().refuses(*loft(level("a", 0, circle(8)), level("b", 20, circle(8)), level("c", 10, circle(5))))
    assert "out of order" in error["message"]
    assert error["fix"]["input"]["sketches"] == ["a", "c", "b"]


@pytest.mark.parametrize(
    ("sections", "cause"),
    [
        ([level("b", 0, circle(3, 20, 0))], "one plane"),
        ([sketch("XZ", circle(3, 0, 10), id="b")], "crosses the plane"),
        ([level("b", 5, circle(3), circle(1))], "equally many"),
        (
            [level("b", 0.5, circle(8, 9, 0)), level("c", 30, circle(8, 9, 0)), level("d", 30.1, circle(8, 50, 0))],
            "fold",
        ),
        ([level("b", 1, circle(1)), level("c", 30, circle(1))], "through each other"),
    ],
)
def test_the_impossible_is_refused_with_its_cause(new, sections, cause):
    assert cause in new().refuses(*loft(level("a", 0, circle(8)), *sections))["message"]


def test_a_hole_that_would_leave_its_wall_is_refused(new):
    def section(id, height, outer, inner):
        return level(id, height, circle(outer), circle(inner))

    sections = section("a", 0, 10, 2), section("b", 5, 10, 9.5), section("c", 30, 10, 9.5)
    assert "through each other" in new().refuses(*loft(*sections))["message"]
