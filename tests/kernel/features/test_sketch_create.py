from math import cos, pi, radians, sin

from tests.kernel.sketch.figures import line, polygon, rule
from tests.support import CORNER, block, circle, cmd, edit, exactly, param, rectangle, sketch

UP = cmd("extrude", "boss", sketch="s", distance=2)


def test_the_result_gives_curves_freedom_and_solved_values(new):
    rules = [rule("fixed", "r"), rule("tangent", "c", "r.top"), rule("concentric", "c", "r")]
    guide = rectangle(20, 10, id="r", construction=True)
    (step,) = new().run(sketch("XZ", guide, circle(3, 1, 1, id="c"), constraints=rules))["steps"]
    assert (step["curves"], step["dof"], step["regions"]) == (["c"], 0, 1)
    assert step["solved"]["c"] == {"center": [0, 0], "radius": 5}
    assert step["frame"]["normal"] == [0, -1, 0]


def test_a_bow_tie_fails_at_once_and_an_open_sketch_when_it_is_extruded(new):
    assert new().refuses(sketch("XY", polygon([0, 0], [30, 20], [30, 0], [0, 10])), UP)["feature"] == "s"
    error = new().refuses(sketch("XY", line([0, 0], [5, 0]), line([5, 0], [5, 5])), UP)
    assert error["feature"] == "boss" and "(5, 5)" in error["message"]


def test_an_angle_keeps_its_corner_through_a_right_angle(new):
    def rules(angle):
        return [
            rule("fixed", "p.1of3"),
            rule("length", "p.2of3", value=10),
            rule("angle", "p.1of3", "p.2of3", value=angle),
        ]

    shape = polygon([-20, 0], [0, 0], [-5, 8], id="p")
    part = new(param("a", 60), sketch("XY", shape, constraints=rules("a")), UP)
    for change, angle in ((param("a", 120), 120), (edit("s", constraints=rules(150)), 150)):
        part.run(change)
        corner = part.call("measure")["bbox"]["max"]
        assert corner == exactly([-10 * cos(radians(angle)), 10 * sin(radians(angle)), 2])


def test_a_lip_follows_the_outline_of_its_face(new):
    lip = [
        {"type": "outline", "id": "o", "face": "top", "holes": False},
        {"type": "offset", "id": "i", "of": "o", "distance": -1},
    ]
    base = [
        sketch("XY", rectangle(40, 20, radius=3, id="r"), circle(2), id="b"),
        cmd("extrude", "base", sketch="b", distance=5),
    ]
    part = new(*base, sketch("top", *lip), UP)

    def volume(width):
        outer = width * 20 - 36 * CORNER
        return (outer - 4 * pi) * 5 + (outer - ((width - 2) * 18 - 16 * CORNER)) * 2

    assert part.volume == exactly(volume(40))
    part.run(edit("b", entities=[rectangle(60, 20, radius=3, id="r"), circle(2)]))
    assert part.volume == exactly(volume(60))
    assert part.find("boss.side(i.o.base_side_r_right)")[0]["center"] == exactly([29, 0, 6])


def test_an_outline_projects_at_a_slant_and_holds_constraints(new):
    spline = {"type": "spline", "control_points": [[0, 0], [5, 12], [10, 0]], "degree": 2}
    part = new(
        sketch("XY", spline, line([0, 0], [10, 0]), circle(1, 5, 2), id="b"),
        cmd("extrude", "base", sketch="b", distance=1),
    )
    plane = {"origin": [0, 0, 30], "normal": [0, sin(1), cos(1)]}
    part.run(sketch(plane, {"type": "outline", "face": "top"}), cmd("extrude", sketch="s", distance=1, operation="new"))
    assert part.volume == exactly((40 - pi) * (1 + cos(1)))
    edge = {"type": "outline", "id": "o", "face": "top", "construction": True}
    rules = [rule("distance", "c", "o.base_right", value=6), rule("distance", "c", "o.base_back", value=4)]
    part = new(block(40, 20, 5), sketch("top", edge, circle(2, 20, 10, id="c"), constraints=rules), UP)
    assert part.find("boss.end")[0]["center"] == exactly([34, 16, 7])


def test_a_loop_that_its_neighbours_swallow_is_reported(new):
    (step,) = new().run(sketch("XY", rectangle(20, 10), rectangle(10, 20), circle(6, id="bore")))["steps"]
    assert step["make_no_wall"] == ["bore"]


def test_engraved_text(new):
    letter = {"type": "text", "text": "I", "height": 10, "at": [20, 10], "centered": True}
    part = new(block(40, 20, 5), sketch("top", letter), cmd("extrude", sketch="s", distance=-1, operation="cut"))
    assert part.volume == exactly(4000 - 10 * 10 * 202 / 1493)  # the stem's width and height in the font
