import itertools
from math import pi, sqrt

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from manifold3d import CrossSection
from pytest import approx

from modello.kernel.base.errors import ModelloError
from modello.kernel.base.space import PLANES, Frame, Vec
from modello.kernel.geometry.create.profiles import chain, regions
from modello.kernel.planar.curves import Sketch
from tests.kernel.sketch.figures import (
    arc,
    area,
    areas,
    circle,
    face_areas,
    line,
    lines,
    polygon,
    rectangle,
    refusal,
    solve,
)  # fmt: skip
from tests.support import tries

ELLIPSE = {"type": "ellipse", "radii": [5, 10]}
SQUARE = lines([0, 0], [10, 0], [10, 10], [0, 10], [0, 0])


@pytest.mark.parametrize(
    ("entities", "expected"),
    [
        ([rectangle(20, 10), rectangle(10, 20), circle(2)], [300 - 4 * pi]),
        ([circle(10), circle(4), circle(2)], [84 * pi, 4 * pi]),
        ([circle(5), circle(5, 5)], [25 * (4 * pi / 3 + sqrt(3) / 2)]),
        ([circle(5), circle(5), ELLIPSE | {"center": [20, 0]}, ELLIPSE | {"center": [20, 0]}], [25 * pi, 50 * pi]),
        ([rectangle(10, 10), rectangle(10, 4, 10)], [140]),
        ([rectangle(10, 10), rectangle(2, 2, 4)], [96]),
        ([rectangle(10, 10), circle(5, 5)], [100 + 12.5 * pi]),
        ([rectangle(30, 30), rectangle(10, 4), rectangle(4, 10)], [900 - 64]),
        ([rectangle(12, 2, 0, 5), rectangle(12, 2, 0, -5), rectangle(2, 12, 5), rectangle(2, 12, -5)], [80]),
        ([ELLIPSE, rectangle(20, 22, 10)], [440 + 25 * pi]),
        ([line([20, 10], [0, 10]), line([20, 0], [0, 0]), line([0, 0], [0, 10]), arc([20, 10], [25, 5], [20, 0])],
         [200 + 12.5 * pi]),
        ([*SQUARE, *lines([10, 0], [20, 0], [20, 10], [10, 10])], [200]),
        ([*SQUARE, *lines([10, 2], [15, 2], [15, 6], [10, 6])], [120]),
        ([rectangle(10, 10), arc([5, 2], [7, 0], [5, -2]), circle(1)], [100 + pi]),
        ([*SQUARE, *lines([10, 2], [15, 2], [15, 6], [10, 6], [10, 2])], [120]),
        ([*SQUARE, SQUARE[0]], [100]),
        ([*lines([0, 0], [10, 0], [10, 10]), line([10.00002, 10], [0, 0])], [50]),
        ([*SQUARE, line([-5, 5], [15, 5], construction=True)], [100]),
    ],
)  # fmt: skip
def test_loop_rules(entities, expected):
    assert areas(*entities) == approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    ("entities", "words"),
    [
        ([polygon([0, 0], [30, 20], [30, 0], [0, 10])], "(10, 6.6667)"),
        ([polygon([0, 0], [10, 0], [5, 0], [5, 5])], "touches itself"),
        ([polygon([0, 0], [10, 0], [20, 0])], "touches itself"),
        ([line([0, 0], [5, 0]), line([5, 0], [0, 0])], "encloses nothing"),
        ([{"type": "spline", "points": [[10, 0], [0, 10], [0, -10], [-10, 0], [10, 1], [10, 0]]}], "crosses itself"),
        ([*SQUARE[:3], line([0, 10], [0, 0.25])], "gap of 0.25 mm"),
        ([circle(5), circle(5, 10)], "single point (u, v) = (5, 0)"),
        ([rectangle(10, 10), rectangle(10, 10, 10, 10)], "single point (u, v) = (5, 5)"),
        ([rectangle(10, 20), circle(5)], "single point"),
        ([ELLIPSE, circle(5)], "single point"),
        ([rectangle(10, 10), *lines([5, 2], [2, 2], [2, -2], [5, -2])], "divides a region"),
        ([circle(5), line([3, 4], [3, -4])], "divides a region"),
        ([circle(5, construction=True)], "no closed loop"),
    ],
)
def test_faults_are_refused_with_their_place(entities, words):
    assert words in refusal(*entities).message


def test_each_edge_has_its_curves_id_on_any_plane():
    frame = Frame.at(Vec(3, 4, 5), Vec(1, -2, 2).unit())
    curves = solve(rectangle(20, 10, id="r"), circle(3, 10, id="c"), circle(1, id="h")).curves
    (region,) = regions(Sketch("s", frame, curves))
    assert sorted(id for _, id in region.edges) == ["c", "h", "r.bottom", "r.left", "r.right", "r.right", "r.top"]
    assert face_areas(curves, frame) == approx([200 + 3.5 * pi])


def test_a_chain_runs_end_to_end():
    pieces = [line([0, 0], [10, 0], id="a"), line([15, 20], [15, 5], id="c"), arc([15, 5], [13, 1], [10, 0], id="b")]
    assert [id for _, id in chain(Sketch("s", PLANES["XY"], solve(*pieces).curves))] == ["a", "b", "c"]
    with pytest.raises(ModelloError, match="not one path but 2"):
        chain(Sketch("s", PLANES["XY"], solve(*pieces[:2]).curves))


def test_many_holes():
    holes = [circle(2, i % 15 * 10 - 70, i // 15 * 10 - 70) for i in range(225)]
    assert area(rectangle(160, 160), *holes) == approx(160**2 - 900 * pi)


def clipped(entities):
    """The loop rules, worked out on polygons by another library."""
    shapes = [
        (
            CrossSection.circle(e["radius"], 2048)
            if "radius" in e
            else CrossSection.square((e["width"], e["height"]), True)
        ).translate(e["center"])
        for e in entities
    ]
    groups = [{i} for i in range(len(shapes))]
    for i, j in itertools.combinations(range(len(shapes)), 2):
        a, b = shapes[i], shapes[j]
        if (a ^ b).area() > 1e-4 and ((a - b).area() > 1e-4) == ((b - a).area() > 1e-4):
            joined = groups[i] | groups[j]
            groups = [joined if k in joined else group for k, group in enumerate(groups)]
    material = CrossSection()
    for group in set(map(frozenset, groups)):
        union = sum((shapes[i] for i in group), CrossSection())
        material = (material - union) + (union - material)
    return material.area()


places, sizes = st.integers(-4, 4), st.integers(1, 6)
rectangles = st.builds(lambda w, h, u, v: rectangle(2 * w, 2 * h, u, v), sizes, sizes, places, places)


@settings(max_examples=tries(60, 800))
@given(st.lists(rectangles | st.builds(circle, sizes, places, places), min_size=2, max_size=5))
def test_figures_on_a_grid_match_polygon_clipping(entities):
    try:
        assert area(*entities) == approx(clipped(entities), abs=2e-3)
    except ModelloError as error:
        assert "single point" in error.message
