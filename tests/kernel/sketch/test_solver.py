from math import cos, dist, pi, radians, sin, sqrt

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from modello.kernel.sketch.solver import equations
from modello.kernel.sketch.solver.equations import Linear
from tests.kernel.sketch.figures import arc, area, by_id, circle, line, polygon, rectangle, refusal, rule, solve
from tests.support import tries


def ring(points):
    """Lines s0, s1, … through the points, and the rules that join them."""
    count = len(points)
    sides = [line(points[i], points[(i + 1) % count], id=f"s{i}") for i in range(count)]
    return sides, [rule("coincident", f"s{i}.end", f"s{(i + 1) % count}.start") for i in range(count)]


def stairs(steps):
    points = [[0, 0], [10 * steps, 0]]
    for i in range(steps):
        points += [[10 * (steps - i) + 0.3, 5 * (i + 1) - 0.2], [10 * (steps - i - 1), 5 * (i + 1)]]
    sides, rules = ring(points)
    rules += [rule("vertical" if i % 2 else "horizontal", f"s{i}") for i in range(len(points))]
    return sides, [*rules, rule("fixed", "s0.start")]


TRIANGLE, JOINED = ring([[0, 0], [28, 1], [1, 43]])
RIGHT = [*JOINED, rule("horizontal", "s0"), rule("vertical", "s2"), rule("length", "s0", value=30)]


@pytest.mark.parametrize(("name", "count"), [("real", 1), ("norm", 1), ("turn", 2), ("height", 2), ("arc_length", 2)])
def test_gradients_match_differences(name, count):
    measure = getattr(equations, name)(*[Linear({1: 1, 2: 1j}), Linear({3: 1, 4: 1j, 1: 0.5j})][:count])
    values = np.array([1, 3, 1, -2, 2.5])
    gradient = measure.with_gradient(values)[1]
    for unknown, step in enumerate(np.eye(5) * 1e-6):
        assert gradient.get(unknown, 0) == approx(
            (measure.at(values + step) - measure.at(values - step)) / 2e-6, abs=1e-7
        )


def test_degrees_of_freedom_count_down():
    rules = [*RIGHT, rule("length", "s1", value=50)]
    assert [solve(*TRIANGLE, rules=rules[:count]).dof for count in (0, 3, 6, 7)] == [12, 6, 3, 2]
    assert solve(*TRIANGLE, rules=[*rules, rule("perpendicular", "s0", "s2"), rule("fixed", "s0.start")]).dof == 0
    assert area(*TRIANGLE, rules=rules) == approx(600)


def test_a_conflict_names_only_what_is_in_it():
    rules = [*RIGHT, rule("length", "s1", value=50), rule("length", "s2", value=45), rule("radius", "c", value=2)]
    error = refusal(*TRIANGLE, circle(1, 5, 5, id="c"), rules=[*rules, rule("fixed", "s0.start")])
    assert (error.code, error.details["constraints"]) == ("constraint_conflict", list(range(8)))
    assert "length(s2) = 45" in error.message
    sides, rules = stairs(20)
    error = refusal(*sides, rules=[*rules, rule("length", "s4", value=3), rule("distance", "s4", value=4)])
    assert error.details["constraints"] == [len(rules), len(rules) + 1]


@pytest.mark.parametrize(
    "rules",
    [
        [rule("horizontal", "s0"), rule("vertical", "s0")],
        [rule("coincident", "s0.start", "s0.end")],
        [*JOINED, rule("horizontal", "s0"), rule("vertical", "s2"), rule("equal", "s0", "s1")],
        [*JOINED, *(rule("length", f"s{i}", value=size) for i, size in enumerate((10, 50, 20)))],
        [rule("fixed", "s0"), rule("length", "s0", value=5)],
        [rule("horizontal", "v_axis")],
    ],
)
def test_collapse_is_no_solution(rules):
    assert refusal(*TRIANGLE, rules=rules).code == "constraint_conflict"


@pytest.mark.parametrize("width", [2, 20, 80, 4000])
def test_a_free_step_gives_way_and_does_not_flip(width):
    sides, rules = ring([[0, 0], [40, 0], [40, 10], [30, 10], [30, 30], [0, 30]])
    rules += [rule("horizontal", "s0", "s2", "s4"), rule("vertical", "s1", "s3", "s5")]
    made = by_id(*sides, rules=[*rules, rule("fixed", "s0.start"), rule("length", "s0", value=width)])
    assert made["s0"].end == approx((width, 0), abs=1e-8)
    assert 0.05 * width < made["s3"].start[0] < 0.95 * width
    assert 0 < made["s2"].start[1] < made["s4"].start[1]


@settings(max_examples=tries(20, 160))
@given(st.lists(st.sampled_from([0.1, 0.5, 1, 2, 10]), min_size=8, max_size=8))
def test_scaled_dimensions_keep_the_shape(factors):
    sides, rules = stairs(4)
    sizes = [factor * (10 if i % 2 else 5) for i, factor in enumerate(factors)]
    rules += [rule("length", f"s{i}", value=size) for i, size in enumerate(sizes, 1)]
    assert area(*sides, rules=rules) == approx(sum(sizes[i + 1] * sum(sizes[: i + 1 : 2]) for i in range(0, 8, 2)))


@pytest.mark.parametrize(("length", "radius"), [(20, 5), (40, 2.5), (10, 10), (200, 1), (2, 30)])
def test_a_slot_of_tangent_arcs(length, radius):
    entities = [
        line([0, 0], [20, 0.5], id="a"), arc([20, 0], [25, 5], [20, 10], id="b"),
        line([20, 10], [1, 10], id="c"), arc([0, 10], [-4, 5], [0, 0], id="d"),
    ]  # fmt: skip
    rules = [
        r
        for p, q in ("ab", "bc", "cd", "da")
        for r in (rule("coincident", f"{p}.end", f"{q}.start"), rule("tangent", p, q))
    ]
    rules += [rule("equal", "b", "d"), rule("radius", "b", value=radius), rule("length", "a", value=length)]
    assert area(*entities, rules=rules) == approx(2 * radius * length + pi * radius**2)
    assert solve(*entities, rules=rules).dof == 3


def test_stated_sizes_stay_unless_they_must_change():
    plate, bore = rectangle(40, 20, id="r"), circle(3, 10, 2, id="c")
    placed = [rule("coincident", "r.bottom_left", "origin"), rule("distance", "c", "r.right", value=8)]
    made = by_id(plate, bore, rules=[*placed, rule("tangent", "c", "r.top")])
    assert (*made["c"].center, made["c"].radius, *made["r.top"].start) == approx((32, 17, 3, 40, 20))
    made = by_id(
        plate, bore, rules=[rule("fixed", "r"), rule("tangent", "c", "r.top"), rule("tangent", "c", "r.bottom")]
    )
    assert made["c"].radius == approx(10)
    assert area(plate, rules=[rule("distance", "r.left", "r.right", value=5)]) == approx(100)


@pytest.mark.parametrize(("start", "end"), [(9, 7), (2, 3)])
def test_circles_touch_on_the_side_drawn(start, end):
    made = by_id(circle(5, id="a"), circle(2, start, id="b"), rules=[rule("fixed", "a"), rule("tangent", "a", "b")])
    assert made["b"].center == approx((end, 0))


@pytest.mark.parametrize(
    ("value", "reverse", "corner"), [(60, None, 60), (120, None, 60), (120, True, 120), (30, True, 30)]
)
def test_angles(value, reverse, corner):
    rules = [*JOINED, rule("fixed", "s0.end", value=[0, 0]), rule("horizontal", "s0"), rule("length", "s1", value=10)]
    made = by_id(*TRIANGLE, rules=[*rules, rule("angle", "s0", "s1", value=value, reverse=reverse)])
    assert made["s1"].end == approx((-10 * cos(radians(corner)), 10 * sin(radians(corner))))


def test_symmetry_midpoints_and_parallels():
    shape = polygon([-9, 0], [11, 1], [4, 9], [-6, 8], id="p")
    rules = [
        rule("midpoint", "origin", "p.1of4"), rule("symmetric", "p.2of4", "p.4of4", "v_axis"),
        rule("parallel", "p.1of4", "p.3of4"), rule("distance", "p.1of4", "p.3of4", value=6),
        rule("length", "p.1of4", value=30), rule("distance", "p.point3", "p.point4", value=10, along="u"),
    ]  # fmt: skip
    assert by_id(shape, rules=rules)["p.2of4"].end == approx((5, 6))
    assert solve(shape, rules=rules).dof == 0


def test_slots_polygons_and_followers():
    entities = [
        {"type": "slot", "id": "s", "start": [1, 1], "end": [9, 3], "width": 2},
        {"type": "regular_polygon", "id": "n", "sides": 6, "radius": 3, "center": [30, 0], "rotation": 10},
        {"type": "mirror", "id": "m", "of": "n", "about": "v_axis"},
    ]
    rules = [
        rule("concentric", "s.start_cap", "origin"), rule("angle", "s", value=90), rule("length", "s", value=12),
        rule("distance", "s.left", "s.right", value=4), rule("horizontal", "n.2of6"),
        rule("distance", "n.2of6", "n.5of6", value=10),
    ]  # fmt: skip
    assert area(*entities, rules=rules) == approx(48 + 4 * pi + 100 * sqrt(3))
    assert solve(*entities, rules=rules).dof == 2


def test_arc_length_and_a_start_with_no_slope():
    made = by_id(
        arc([5, 0], [4, 3], [0, 5], id="a"), rules=[rule("radius", "a", value=4), rule("length", "a", value=6 * pi)]
    )
    assert made["a"].sweep == approx(270)
    pair = [line([0, 0], [5, 0], id="a"), line([5, 0], [10, 0], id="b")]
    rules = [
        rule("coincident", "a.end", "b.start"),
        rule("fixed", "a.start", "b.end"),
        rule("length", "a", "b", value=13),
    ]
    assert dist(by_id(*pair, rules=rules)["a"].end, (5, 0)) == approx(12)


@pytest.mark.parametrize(
    ("wrong", "words"),
    [
        (rule("radius", "s0", value=1), "goes on circles or arcs"),
        (rule("coincident", "s0.ned", "s1.start"), "Did you mean s0.end?"),
        (rule("parallel", "s0"), "two or more lines"),
        (rule("parallel", "s0", "s0"), "twice"),
        (rule("length", "s0"), "value is missing"),
        (rule("length", "s0", value="3 deg"), "expected a length"),
        (rule("horizontal", "nothing"), "no entity nothing"),
    ],
)
def test_unsuitable_constraints(wrong, words):
    error = refusal(*TRIANGLE, rules=[wrong])
    assert error.code == "invalid_input" and words in error.message


def test_a_hundred_entities():
    sides, rules = stairs(49)
    rules += [rule("length", f"s{i}", value=6 if i % 2 else 11) for i in range(1, 99)]
    assert area(*sides, rules=rules) == approx(66 * 49 * 50 / 2)
    assert solve(*sides, rules=rules).dof == 0
