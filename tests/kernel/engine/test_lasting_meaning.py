"""What a default chose stays chosen, whatever is edited later."""

from math import cos, pi, radians, sin

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import block, circle, cmd, edit, exactly, param, sketch, tries

PLATE = block(100, 40, 10)


def holes(*at, id="h", diameter=4):
    return cmd("hole", id, face="base.top", at=list(at), diameter=diameter)


def walls(part):
    return {found["name"]: found["center"][:2] for found in part.find(type="cylinder")}


@settings(max_examples=tries(5, 48))
@given(st.sampled_from([0, 0.2, 20, 90, 180]), st.floats(-60, 60), st.sampled_from(["X", "Y", [1, 2, 0]]))
def test_a_hole_stays_in_place_on_a_face_that_tilts(new, first, change, axis):
    turn = cmd("transform", rotate={"axis": axis, "angle": "a"}, translate=[0, 0, 1e-3])
    part = new(param("a", first), block(60, 60, 10, centered=True), turn, holes([20, 5]))

    def distances():
        return [part.call("measure", of="h.wall", to=f"base.{side}")["distance"] for side in ("left", "front")]

    before = distances()
    part.run(param("a", first + change))
    assert distances() == pytest.approx(before, abs=0.01)


def test_v_stays_upright_on_a_leaning_face_that_turns_about_z(new):
    lean = cmd("transform", rotate={"axis": "X", "angle": 70})
    part = new(
        param("a", 10), block(60, 60, 10, centered=True), lean, cmd("transform", rotate={"axis": "Z", "angle": "a"})
    )
    part.run(holes([20, 5]))
    part.run(param("a", 170))
    assert part.call("measure", of="h.wall", to="base.right")["distance"] == exactly(8)


def test_a_given_plane_that_a_parameter_tilts_keeps_its_u(new):
    part = new(param("t", 0), sketch({"origin": [0, 0, 0], "normal": ["t", 0, 1]}, circle(1, 20, 5)))
    part.run(param("t", 0.001))
    assert part.call("measure", of="s")["center_of_mass"] == pytest.approx([20, 5, 0], abs=0.03)


def test_an_edge_s_axis_keeps_its_sense(new):
    turn = cmd("transform", rotate={"axis": "Y", "angle": "a"}, translate=[0, 0, 1])
    leaning = cmd("datum.plane", "d", plane="XY", axis="base.front|base.bottom", angle=30)
    part = new(param("a", -1), PLATE, turn, leaning)
    part.run(param("a", 1))
    assert part.call("measure", of="d")["frame"]["normal"] == pytest.approx(
        [0, -sin(pi / 6), cos(radians(30))], abs=0.02
    )


def test_an_extrusion_to_a_bore_keeps_its_direction(new):
    tube = [
        cmd("cylinder", radius=20, height=60, direction="X"),
        cmd("cylinder", "bore", radius=15, height=60, direction="X", operation="cut"),
    ]
    part = new(
        param("z", -1),
        *tube,
        sketch("XY", circle(3, 30, 0), offset="z"),
        cmd("extrude", "pin", sketch="s", to="bore.side"),
    )
    part.run(param("z", 1))
    assert part.call("measure", of="pin.start")["normal"] == [0, 0, -1]
    part.run(edit("pin", reverse=True))
    assert part.call("measure", of="pin.start")["normal"] == [0, 0, 1]


def test_an_axis_belongs_to_one_sketch(new):
    def line(u):
        return {"type": "line", "start": [u, 0], "end": [u, 10], "construction": True}

    ring = {"type": "rectangle", "corner": [5, 0], "width": 5, "height": 10}
    sketches = sketch("XZ", line(-10), id="before"), sketch("XZ", ring, line(0)), sketch("XZ", line(-20), id="after")
    part = new(*sketches, cmd("revolve", sketch="s", axis="line1"))
    assert part.volume == exactly(750 * pi)
    part.refuses(edit("s", entities=[ring]), code="lost_reference")


@pytest.mark.parametrize(
    ("at", "numbers"),
    [
        ([[50.0, 10.0], [30.0, 10.0], [10.0, 10.0]], [3, 2, 1]),
        ([["5 cm", 10], [10, 10, 10], ["x", 10]], [3, 1, 2]),
        ([[51, 11], [31, 11], [11, 11]], [3, 2, 1]),
        ([[20, 20], [40, 20], [60, 20]], [1, 2, 3]),
        ([[30, 10], [70, 10]], [2, 4]),
    ],
)
def test_holes_keep_their_numbers(new, at, numbers):
    part = new(param("x", 30), PLATE, holes([10, 10], [30, 10], [50, 10]))
    part.run(cmd("history.suppress", feature="h"), edit("h", at=at))
    part.run(cmd("history.suppress", feature="h", suppressed=False))
    assert walls(part) == dict(
        zip((f"h.wall({n})" for n in numbers), walls(new(param("x", 30), PLATE, holes(*at))).values(), strict=True)
    )


def test_a_hole_s_number_is_not_used_again(new):
    part = new(PLATE, holes([10, 10], [30, 10], [50, 10]))
    part.run(edit("h", at=[[10, 10], [30, 10]]))
    part.run(edit("h", at=[[10, 10], [30, 10], [70, 10]]))
    assert walls(part)["h.wall(4)"] == [70, 10]


def test_a_generated_id_is_not_used_again(new):
    part = new(PLATE, holes([5, 5], id=None))
    part.run(cmd("history.delete", feature="hole1"))
    assert part.run(holes([30, 30], id=None))["steps"][0]["id"] == "hole2"


def test_a_selector_that_is_written_while_its_feature_is_off_is_pinned(new):
    part = new(PLATE, cmd("fillet", "f", edges=["base.front|base.top"], radius=1), cmd("history.suppress", feature="f"))
    part.run(edit("f", edges=[{"between": ["top", "back"]}]))
    part.run(cmd("history.suppress", feature="f", suppressed=False))
    assert part.log.features[1].input["edges"] == ["base.back|base.top"]


def test_a_padded_id_is_followed(new):
    part = new(param("r", 5), sketch("XY", circle("r")), cmd("extrude", sketch=" s ", distance=10))
    assert part.run(param("r", 10))["volume"] == exactly(1000 * pi)


@pytest.fixture
def exported(new, tmp_path):
    def export(name, *commands):
        return new(*commands).call("save", path=str(tmp_path / f"{name}.step"))["path"]

    return export


def test_references_follow_the_same_geometry_into_a_new_file(new, exported):
    first = exported("a", PLATE, holes([10, 10], [50, 30]))
    wider = cmd("resize_hole", faces=[{"kind": "hole", "near": [50, 30, 5]}], diameter=8)
    part = new(cmd("import", "part", path=first), wider, cmd("hole", face="top", at=[[90, 20]], diameter=2))
    for path in (
        exported("b", PLATE, holes([30, 20], [10, 10], [50, 30])),
        exported("c", block(110, 40, 10), holes([50, 30])),
    ):
        part.run(edit("part", path=path))
        assert [found["center"][:2] for found in part.find(kind="hole", diameter=8)] == [[50, 30]]
    part.refuses(edit("part", path=exported("d", PLATE, holes([10, 10], [60, 30]))), code="lost_reference")
    part.refuses(
        cmd("history.delete", feature="part"),
        cmd("import", "part", before="resize_hole1", path=exported("e", PLATE, holes([70, 30]))),
    )


def test_repeated_parts_keep_their_numbers_in_a_new_file(new, tmp_path):
    def pins(name, *places):
        part = new(*(cmd("cylinder", radius=2, height=5, origin=[x, 0, 0], operation="new") for x in places))
        return part.call("save", path=str(tmp_path / f"{name}.brep"))["path"]

    part = new(cmd("import", "pin", path=pins("a", 0, 10)))
    part.run(edit("pin", path=pins("b", 20, 10, 0)))
    assert {body["name"]: body["center"][0] for body in part.find(kind="body")} == {
        "pin_1": 0,
        "pin_2": 10,
        "pin_4": 20,
    }


def test_an_edit_that_tilts_a_given_plane_a_little_keeps_its_u(new):
    part = new(sketch({"origin": [0, 0, 0], "normal": [0, 0, 1]}, circle(1, 20, 5)))
    for plane in {"origin": [0, 0, 0], "normal": [0.001, 0, 1]}, {"origin": [0, 0, 0.01], "normal": [0.001, 0, 1]}:
        part.run(edit("s", plane=plane))
        assert part.call("measure", of="s")["center_of_mass"] == pytest.approx([20, 5, 0], abs=0.03)


def test_the_order_of_a_list_of_holes_changes_no_name(new):
    places = [[10, 10], [13, 10]]
    part = new(block(40, 20, 6), cmd("hole", "h", face="top", at=places, diameter=4, depth=2))
    names = part.names()
    part.run(edit("h", at=places[::-1]))
    assert part.names() == names
