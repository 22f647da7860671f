import pytest

from modello.kernel.base.errors import ModelloError
from tests.support import block, circle, cmd, exactly, param, rectangle, sketch

VALUES = {"L": 60, "W": 40, "unit": 5, "H": "2 * unit", "bolt": 4, "deep": 3, "r": 4, "tall": 6, "x": 10, "gap": 12}


@pytest.fixture(scope="module")
def part(new):
    return new(
        *(param(name, value) for name, value in (VALUES | {"blend": 2, "r2": 2, "other": 1}).items()),
        block("L", "W", "H"),
        cmd("hole", "h", face="top", at=[["x", 8]], diameter="bolt + 0.5", depth="deep"),
        cmd("linear_pattern", "row", features=["h"], direction="X", count=3, spacing="gap"),
        sketch("base.top", circle("r", 20, 25, id="c1"), circle("r2", 40, 25, id="c2")),
        cmd("extrude", "boss", sketch="s", distance="tall"),
        cmd("fillet", "f", edges=["base.front|base.right"], radius="blend"),
        cmd("requirement.add", "fits", quantity="size_x", max="L + 1"),
    )


def edits(traced):
    return [(field["feature"], field["field"]) for field in traced["edit"]]


@pytest.mark.parametrize(
    ("target", "maker", "first", "parameters"),
    [
        ("base.right", "base", ("base", "length"), {"L"}),
        ("base.top", "base", ("base", "height"), {"H", "unit"}),
        ("base.left", "base", ("base", "origin.0"), set()),
        ("h.wall", "h", ("h", "diameter"), {"bolt", "x", "H", "unit"}),
        ("h.floor", "h", ("h", "depth"), {"deep", "H", "unit"}),
        ("row[2]/h.wall", "row", ("h", "diameter"), {"bolt", "x", "gap", "H", "unit"}),
        ("boss.side(c1)", "boss", ("s", "entities.0"), {"r", "H", "unit"}),
        ("f.blend(base.front|base.right)", "f", ("f", "radius"), {"blend", "L"}),
        ("base.back|base.right", "base", None, {"W", "L"}),
        ("s.c2", "s", ("s", "entities.1"), {"r2", "H", "unit"}),
    ],
)
def test_an_entity_leads_to_the_field_and_the_parameters_that_place_it(part, target, maker, first, parameters):
    traced = part.call("inspect", target=target)
    assert traced["created_by"] == maker and set(traced["parameters"]) == parameters
    assert first in (None, edits(traced)[0])


def test_every_parameter_that_moves_a_face_is_listed(part):
    """Against an independent method: nudge each parameter, and see whose plane moves."""

    def heights():
        faces = part.find(kind="face", type="plane")
        return {f["name"]: sum(c * n for c, n in zip(f["center"], f["normal"], strict=True)) for f in faces}

    before = heights()
    listed = {name: part.call("inspect", target=name)["parameters"] for name in before}
    for name in ("L", "W", "unit", "deep", "tall"):
        part.run(param(name, VALUES[name] + 0.25))
        moved = {face for face, height in heights().items() if abs(height - before[face]) > 1e-5}
        part.call("undo")
        assert moved and moved == {face for face in before if name in listed[face]}


def test_later_changes_users_and_the_original(part):
    top = part.call("inspect", target="base.top")
    assert top["changed_by"] == ["h", "row", "boss", "f"]
    assert set(top["used_by"]) == {"h", "s", "row", "boss"} and set(top["used_only_indirectly_by"]) == {"row", "boss"}
    assert part.call("inspect", target="base.left")["changed_by"] == []
    assert part.call("inspect", target="base.top", before="boss")["changed_by"] == ["h", "row"]
    assert part.call("inspect", target="row[1]/h.floor")["original"] == "h.floor"


def test_a_parameter_leads_to_all_that_depends_on_it(part):
    assert part.call("inspect", target="bolt")["used_by"] == ["h", "row"]
    assert part.call("inspect", target="other")["used_by"] == []
    unit = part.call("inspect", target="unit")
    assert unit["derived_parameters"] == ["H"] and {"base", "boss"} <= set(unit["used_only_indirectly_by"])
    assert "fits" in part.call("inspect", target="L")["used_by"]


def test_a_feature_a_sketch_and_a_requirement(part):
    hole = part.call("inspect", target="h")
    assert hole["input"]["diameter"] == "bolt + 0.5" and {"field": "diameter", "value": 4.5} in hole["evaluated"]
    assert sorted(hole["faces"]) == ["h.floor", "h.wall"] and hole["used_by"] == ["row"]
    assert part.call("inspect", target="s")["report"]["frame"]["origin"] == [0, 0, 10]
    assert part.call("inspect", target="fits")["state"]["value"] == exactly(60)
    assert part.call("inspect", target="base")["changed_by"] == ["h", "row", "boss", "f"]


def test_a_shell_wall_follows_the_face_that_it_lines(new):
    part = new(param("t", 2), param("L", 40), param("W", 30), block("L", "W", 20))
    part.run(cmd("shell", "sh", thickness="t", open=["top"]))
    traced = part.call("inspect", target="sh.inner(base.right)")
    assert edits(traced) == [("sh", "thickness")] and traced["parameters"] == ["t", "L"]
    assert traced["also_follows"][0]["field"] == "length"


def test_a_direct_edit_takes_over(new):
    part = new(param("d", 4), param("wider", 6), param("more", 5), block(40, 30, 10))
    part.run(
        cmd("hole", "h", face="top", at=[[10, 10], [30, 10]], diameter="d"),
        cmd("resize_hole", "big", faces=["h.wall(2)"], diameter="wider"),
        cmd("move_face", "longer", faces=["right"], distance="more"),
    )
    resized, other = (part.call("inspect", target=f"h.wall({n})") for n in (2, 1))
    assert edits(resized)[:2] == [("big", "diameter"), ("h", "at.1")] and resized["parameters"] == ["wider"]
    assert other["parameters"] == ["d"] and other["changed_by"] == []
    assert edits(part.call("inspect", target="right"))[0] == ("longer", "distance")
    assert part.call("inspect", target="front")["parameters"] == []


def test_a_copy_does_not_follow_a_direct_edit_of_its_original(new):
    part = new(param("d", 4), param("wider", 6), block(40, 30, 10), cmd("hole", "h", face="top", at=[9, 9], radius="d"))
    part.run(
        cmd("resize_hole", faces=["h.wall"], radius="wider"),
        cmd("linear_pattern", "row", features=["h"], direction="X", count=2, spacing=20),
    )
    traced = part.call("inspect", target="row[1]/h.wall")
    assert traced["radius"] == 4 and traced["parameters"] == ["d"]


def test_a_chamfer_follows_its_own_edge_only(new):
    part = new(param("c", 1), param("L", 40), block("L", 30, 10))
    part.run(cmd("chamfer", "k", edges=[{"parallel_to": "Z"}], distance="c"))
    left, right = (part.call("inspect", target={"kind": "face", "created_by": "k", "near": [x, 0, 5]}) for x in (0, 40))
    assert edits(left) == [("k", "distance")] and (left["parameters"], right["parameters"]) == (["c"], ["c", "L"])


def test_a_rectangles_side_and_a_dimension(new):
    shapes = rectangle("w", "d", id="r"), circle(2, 1, 1, id="c")
    dimension = {"type": "diameter", "on": ["c"], "value": "bore"}
    part = new(param("w", 30), param("d", 20), param("bore", 5), sketch("XY", *shapes, constraints=[dimension]))
    part.run(cmd("extrude", "plate", sketch="s", distance=3))
    side, bore = (part.call("inspect", target=f"plate.side({curve})") for curve in ("r.right", "c"))
    assert side["parameters"] == ["w"] and edits(side)[0] == ("s", "entities.0.width")
    assert bore["parameters"] == ["bore"] and edits(bore)[0] == ("s", "constraints.0")


def test_a_parameter_with_a_features_name(new):
    part = new(param("base", 10), block("base", 5, 5))
    assert "parameter:base" in part.call("inspect", target="base")["also"]
    assert part.call("inspect", target="parameter:base")["used_by"] == ["base"]


@pytest.mark.parametrize(("target", "words"), [("bolts", "Did you mean bolt"), ({"kind": "face"}, "Inspect one")])
def test_a_wrong_target_is_named(part, target, words):
    with pytest.raises(ModelloError, match=words):
        part.call("inspect", target=target)


def test_a_refused_deletion_lists_what_depends_on_it(new):
    part = new(param("r", 3), param("d", "2 * r"), block(40, 24, 20), sketch("top", circle("r", 9, 9)))
    part.run(cmd("extrude", "boss", sketch=" s ", distance=5), cmd("fillet", "rim", edges=["boss.end"], radius=1))
    part.run(cmd("hole", "h", face="base.top", at=[[30, 9]], diameter=2))
    error = part.refuses(cmd("history.delete", feature="s"), code="lost_reference")
    assert error["used_by"] == ["boss", "rim"] and "boss, rim" in error["message"]
    assert part.refuses(cmd("parameter.delete", name="r"))["used_by"] == ["d", "s", "boss", "rim"]
    assert "used_by" not in part.refuses(cmd("history.delete", feature="h"), cmd("sphere", radius=-1))
