"""What a sketch keeps through changed parameters and edits: ids, sizes, sides and branches."""

import cmath
import random
from math import pi, radians, sqrt

import pytest
from pytest import approx

from modello.kernel.sketch.ids import with_ids
from tests.kernel.sketch.figures import arc, by_id, circle, line, rectangle, rule, solve
from tests.support import block, cmd, edit, exactly, param, sketch, tries

UP = cmd("extrude", "e", sketch="s", distance=1, allow_split=True)


def ids(part):
    return [entity["id"] for entity in part.log.features[-1].input["entities"]]


def solved(part, *commands):
    """The solved fields after these commands. A preview reports them, and stores nothing."""
    if commands:
        part.run(*commands)
    return part.call("preview", commands=[edit("s", offset=0)])["steps"][0]["solved"]


def test_generated_ids_follow_an_entity_and_never_pass_to_another(new):
    part = new(sketch("XY", rectangle(90, 90), circle(1), circle(2, 5), line([0, 50], [1, 50])))
    for entities, expected in (
        ([rectangle(70, 70), circle(3), circle(2, 6), line([0, 50], [2, 50])], "rectangle1 circle1 circle2 line1"),
        ([rectangle(70, 70), circle(2, 6), circle(3), line([2, 50], [0, 50])], "rectangle1 circle2 circle1 line1"),
        ([rectangle(70, 70), circle(3)], "rectangle1 circle1"),
        ([rectangle(70, 70), circle(3), circle(1, 9), line([0, 50], [2, 50])], "rectangle1 circle1 circle3 line2"),
        ([rectangle(70, 70), circle(5)], "rectangle1 circle4"),
    ):
        part.run(edit("s", entities=entities))
        assert ids(part) == expected.split()
    assert [entity["id"] for entity in with_ids([circle(1), circle(2, id="circle1")])] == ["circle2", "circle1"]
    assert with_ids([7, {"type": 3}]) == [7, {"type": 3}]


@pytest.mark.parametrize(
    "respelt",
    [
        circle(3.0, 10.0, 5.0),
        circle("0.3 cm", "x", " 5 "),
        {"type": "circle", "diameter": 6, "center": [10, 5], "construction": False},
        {"type": "circle", "radius": 3, "center": [10, 0, 5]},
    ],
)
def test_an_entity_written_another_way_keeps_its_id(new, respelt):
    part = new(param("x", 10), block(40, 20, 10), sketch("front", circle(3, 10, 5), circle(2, 20, 5)))
    part.run(edit("s", entities=[circle(2.0, 20, 5), respelt]))
    assert ids(part) == ["circle2", "circle1"]
    part.run(edit("s", entities=[circle(1, 30, 5), circle(3, 10, 5)]))
    assert ids(part)[1] == "circle1"


@pytest.mark.parametrize(
    ("entity", "constraint", "field"),
    [
        (rectangle("w", 20), rule("length", "a.top", value=50), "width"),
        (rectangle(90, 90, radius="w / 3"), rule("radius", "a.top_left", value=5), "radius"),
        ({"type": "circle", "diameter": "w"}, rule("radius", "a", value=25), "diameter"),
        ({"type": "slot", "start": [0, 0], "end": [9, 0], "width": "w"}, rule("radius", "a", value=25), "width"),
        (
            {"type": "regular_polygon", "sides": 4, "across_flats": "w"},
            rule("length", "a.1of4", value=50),
            "across_flats",
        ),
    ],
)
def test_a_size_given_by_parameters_holds_and_a_conflict_names_it(new, entity, constraint, field):
    constraints = [rule("coincident", "a.center", "origin"), constraint]
    error = new().refuses(param("w", 60), sketch("XY", entity | {"id": "a"}, constraints=constraints))
    assert (error["code"], error["constraints"]) == ("constraint_conflict", [1]) and f"a.{field} = w" in error[
        "message"
    ]


def test_a_size_given_by_parameters_counts_as_a_constraint_and_drives_others(new):
    entities = [rectangle("w", "2 * 10 mm", id="r"), circle("w / 20", -9, id="a"), circle(1, 9, id="b")]
    part = new(param("w", 60))
    assert part.run(sketch("XY", *entities), UP)["steps"][0]["dof"] == 3 + 2 + 3
    rules = [rule("equal", "a", "b"), rule("length", "r.top", value="w")]
    assert part.run(edit("s", constraints=rules))["steps"][0]["dof"] == 3 + 2 + 2
    assert part.run(param("w", 80))["volume"] == exactly(1600 - 32 * pi)


def test_a_size_that_must_change_frees_none_elsewhere():
    entities = [rectangle(40, 20, id="r"), circle(3, id="a"), circle(2, 60, id="b"), line([70, 0], [70, 9], id="l")]
    rules = [rule("fixed", "r", "l"), rule("tangent", "a", "r.top"), rule("tangent", "a", "r.bottom")]
    made = by_id(*entities, rules=[*rules, rule("tangent", "b", "l")])
    assert (made["a"].radius, made["b"].radius) == approx((10, 2))


@pytest.mark.parametrize("center", [["x", 3], ["x", 3, 0]])
def test_a_place_given_by_parameters_moves_only_if_it_must_and_then_the_reply_says_so(new, center):
    entities = [{"type": "circle", "id": "c", "radius": 2, "center": center}, line([20, 0], [20, 9], id="l")]
    rules = [rule("vertical", "l"), rule("tangent", "c", "l")]
    part = new(param("x", 10), sketch("XY", *entities, constraints=rules))
    fields = solved(part, param("x", 12))
    assert (fields["c"]["center"][0], fields["c"]["radius"], fields["l"]["end"][0]) == approx((12, 2, 14))
    assert "warnings" not in part.run(param("x", 13))
    reply = part.run(edit("s", constraints=[*rules, rule("fixed", "l")]))
    assert "c.center[0] = x" in reply["warnings"][0]["message"]
    assert (solved(part)["c"]["center"][0], solved(part)["c"]["radius"]) == approx((18, 2))


def test_an_arc_keeps_to_the_points_that_parameters_give(new):
    bow = arc([-10, 0], [0, "h"], ["w", 0], id="a")
    part = new(param("h", 4), param("w", 10), sketch("XY", bow, constraints=[rule("fixed", "a.start", value=[-9, 1])]))
    start, mid, end = (complex(*solved(part)["a"][name]) for name in ("start", "mid", "end"))
    assert end.real == approx(10) and ((mid - start) / (mid - end) / ((4j - start) / (4j - end))).imag == approx(
        0, abs=1e-5
    )


@pytest.mark.parametrize("constraint", [rule("distance", "c", "r.right", value=3), rule("tangent", "c", "r.right")])
def test_a_point_stays_on_its_side_of_a_line_that_passes_where_it_is_drawn(new, constraint):
    def entities(width, u=30):
        return [
            {"type": "rectangle", "id": "r", "corner": [0, 0], "width": width, "height": 20},
            circle(3, u, 10, id="c", construction=True),
        ]

    part = new(param("w", 40), sketch("XY", *entities("w"), constraints=[rule("fixed", "r"), constraint]))
    assert solved(part, param("w", 25))["c"]["center"] == approx([22, 10])
    assert solved(part, edit("s", entities=entities(20)))["c"]["center"] == approx([17, 10])
    (step,) = part.run(edit("s", entities=entities(20, 24)))["steps"]
    assert step["changed_sides"] == [1] and step["solved"]["c"]["center"] == approx([23, 10])


def test_circles_go_on_touching_inside(new):
    entities = [circle("r", id="a"), circle(2, 7, id="b", construction=True)]
    part = new(param("r", 10), sketch("XY", *entities, constraints=[rule("fixed", "a"), rule("tangent", "a", "b")]))
    assert solved(part, param("r", 5))["b"]["center"] == approx([3, 0])


@pytest.mark.parametrize("on", [["l"], ["u_axis", "l"]])
def test_a_line_follows_its_angle_all_the_way_round(new, on):
    rules = [rule("fixed", "l.start"), rule("length", "l", value=10), rule("angle", *on, value="a")]
    part = new(param("a", 30), sketch("XY", line([0, 0], [8, 5], id="l"), constraints=rules))
    for angle in (100, 150, 180, 210, 300, -20):
        assert complex(*solved(part, param("a", angle))["l"]["end"]) == approx(cmath.rect(10, radians(angle)), abs=1e-5)


def test_an_elbow_bends_the_same_way_when_its_base_passes_it(new):
    entities = [line([0, "y"], [3, 4], id="a"), line([3, 4], [6, "y"], id="b")]
    rules = [
        rule("fixed", "a.start", "b.end"),
        rule("coincident", "a.end", "b.start"),
        rule("length", "a", "b", value=5),
    ]
    part = new(param("y", 0), sketch("XY", *entities, constraints=rules))
    assert solved(part, param("y", 10))["a"]["end"] == approx([3, 14])
    redrawn = [line([0, "y"], [3, 5], id="a"), line([3, 5], [6, "y"], id="b")]
    assert solved(part, edit("s", entities=redrawn))["a"]["end"] == approx([3, 6])


@pytest.mark.parametrize("seed", range(tries(6, 48)))
def test_a_circle_between_two_others_keeps_its_side_of_them(seed):
    rng = random.Random(seed)
    rules = [rule("fixed", "a", "b"), rule("tangent", "a", "c"), rule("tangent", "b", "c")]

    def entities(start, way):
        ends = start, start + way
        return [*(circle(2, p.real, p.imag, id=id) for id, p in zip("ab", ends, strict=True)), circle(3, 3, 5, id="c")]

    choices = solve(*entities(0j, 6), rules=rules).choices
    start, way = (
        complex(rng.uniform(-40, 40), rng.uniform(-40, 40)),
        cmath.rect(rng.uniform(2, 9), rng.uniform(-1.5, 1.5)),
    )
    expected = start + way / 2 + 1j * way / abs(way) * sqrt(25 - abs(way) ** 2 / 4)
    assert complex(*by_id(*entities(start, way), rules=rules, choices=choices)["c"].center) == approx(expected)
