import random
from math import cos, pi, radians, sin, sqrt

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import circle, cmd, edit, exactly, param, rectangle, sketch, tries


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


@settings(max_examples=tries(5, 48))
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
    ],
)
def test_the_impossible_is_refused_with_its_cause(new, sections, cause):
    assert cause in new().refuses(*loft(level("a", 0, circle(8)), *sections))["message"]


def test_a_hole_that_would_leave_its_wall_is_refused(new):
    def section(id, height, inner):
        return level(id, height, circle(10), circle(inner))

    sections = section("a", 0, 9.5), section("b", 10, 9.95), section("c", 30, 9.95)
    assert "through each other" in new().refuses(*loft(*sections))["message"]


def rounds(*rows):
    return loft(*(level(f"s{index}", height, circle(radius)) for index, (radius, height) in enumerate(rows)))


def test_equal_sections_stay_joined_by_a_cylinder(new):
    part = new(*rounds((30, 0), (30, 100), (12, 130), (12, 150)))
    # Between them the radius falls by 18 (3t² - 2t³), whose mean is 1/2 and whose mean square is 13/35.
    assert part.volume == exactly(pi * (900 * 100 + 30 * (900 - 540 + 324 * 13 / 35) + 144 * 20), 1e-6)


def test_a_gentle_loft_is_the_cubic_through_its_sections(new):
    radii, heights = (20, 30, 15, 20), (0, 30, 70, 100)
    area = (pi * np.polynomial.Polynomial.fit(heights, radii, 3) ** 2).integ()
    assert new(*rounds(*zip(radii, heights, strict=True))).volume == exactly(area(100) - area(0), 1e-6)


def test_the_shape_does_not_jump_where_the_cubic_starts_to_stray(new):
    part, widths = new(param("r", 29), *rounds((30, 0), (30, 100), ("r", 130), ("r", 150))), []
    for radius in np.arange(28.8, 25, -0.3).tolist():
        part.run(param("r", radius))
        widths.append(part.call("measure")["bbox"]["size"][0])
    assert 65 < max(widths) <= 66 and widths[-1] == exactly(60) and np.abs(np.diff(widths)).max() < 1.3


@pytest.mark.parametrize("seed", range(tries(2, 16)))
def test_any_row_of_sections_is_followed_closely(new, seed):
    dice, height, sections, corners = random.Random(seed), 0, [], []
    for index in range(dice.randint(3, 5)):
        height += dice.choice([2, 10, 100])
        u, v, a, b = (dice.uniform(4, 20) for _ in range(4))
        figure = dice.choice([rectangle(2 * a, 2 * b, u, v), {"type": "ellipse", "center": [u, v], "radii": [a, b]}])
        sections.append(level(f"s{index}", height, figure))
        corners += [(u - a, v - b, height), (u + a, v + b, height)]
    assert (new(*loft(*sections)).call("measure")["bbox"]["size"] < 1.1 * np.ptp(corners, axis=0)).all()


def test_unevenly_spaced_and_offset_sections_do_not_fold(new):
    rows = (0, 0), (0.5, 9), (30, 9), (30.1, 50)
    part = new(*loft(*(level(f"s{index}", z, circle(8, u, 0)) for index, (z, u) in enumerate(rows))))
    assert part.volume == exactly(64 * pi * 30.1, 1e-5)


def test_a_turning_section_keeps_its_corners_partners(new):
    def square(id, height, turn):
        return level(id, height, {"type": "regular_polygon", "sides": 4, "radius": 10, "rotation": turn})

    part = new(param("turn", 44), *loft(square("a", 0, 0), square("b", 30, "turn")))
    for turn in (44, 46, 90):
        # The prismoidal formula; the middle slice is a square of radius 10 cos(turn / 2).
        assert part.run(param("turn", turn + 1e-9))["volume"] == exactly(2000 * (1 + 2 * cos(radians(turn / 2)) ** 2))
    assert "through each other" in part.refuses(param("turn", 180))["message"]
    assert part.run(edit("l", sketches=["b", "a"]))["volume"] == exactly(6000)


def test_holes_keep_their_partners_as_they_go_round(new):
    def plate(id, height, u, v):
        return level(id, height, circle(20), circle(1, u, v, id="p"), circle(2, f"-({u})", f"-({v})", id="q"))

    part = new(param("a", "89 deg"), *loft(plate("low", 0, 10, 0), plate("high", 30, "10 * cos(a)", "10 * sin(a)")))
    assert part.run(param("a", "91 deg"))["volume"] == exactly(30 * pi * (400 - 1 - 4), 1e-6)
