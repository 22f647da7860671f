from math import cos, dist, pi, radians, sin, sqrt

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import circle, cmd, edit, exactly, param, rectangle, sketch, tries

WIRE = sketch("XY", circle(2, id="c"))
TUBE = sketch("XY", rectangle(6, 4), circle(1))
TUBE_AREA = 24 - pi
ELBOW = [[0, 0, 0], [0, 0, 20], [20, 0, 20]]


def sweep(path, **more):
    return cmd("sweep", "w", sketch="s", path=path, **more)


def helix(pitch, turns, radius=10, **more):
    return {"helix": {"radius": radius, "pitch": pitch, "turns": turns, **more}}


def line(start, end, **more):
    return {"type": "line", "start": start, "end": end, **more}


def arc(start, mid, end, **more):
    return {"type": "arc", "start": start, "mid": mid, "end": end, **more}


def route(*entities):
    return sketch("XZ", *entities, id="route")


def test_each_leg_has_its_own_analytic_wall(new):
    part = new(WIRE, sweep({"points": ELBOW, "bend_radius": 5}))
    assert {face["name"]: face["type"] for face in part.find(kind="face")} == {
        "w.start": "plane",
        "w.end": "plane",
        "w.side(c,leg1)": "cylinder",
        "w.side(c,bend1)": "torus",
        "w.side(c,leg2)": "cylinder",
    }
    assert part.volume == exactly(4 * pi * (30 + 2.5 * pi))
    part.run(edit("w", path={"points": ELBOW}))
    assert part.find("w.side(c,leg1)|w.side(c,leg2)")[0]["type"] == "ellipse"
    assert part.volume == exactly(4 * pi * 40, 1e-6)


@settings(max_examples=tries(5, 40))
@given(st.lists(st.tuples(st.integers(-30, 30), st.integers(-30, 30)), min_size=1, max_size=4))
def test_a_mitred_tube_has_its_area_times_its_length(new, corners):
    points = [[0, 0, 0], [0, 0, 40], *([x, y, 80 + 40 * level] for level, (x, y) in enumerate(corners))]
    length = sum(map(dist, points, points[1:]))
    assert new(TUBE, sweep({"points": points})).volume == exactly(TUBE_AREA * length, 1e-6)


@pytest.mark.parametrize(("bend", "length"), [({}, 34), ({"bend_radius": 8}, 24 + 2.5 * pi)])
def test_a_profile_beside_the_path_stays_there(new, bend, length):
    part = new(sketch("XY", rectangle(2, 2, 3, 0)), sweep({"points": ELBOW, **bend}))
    assert part.volume == exactly(4 * length)
    assert part.find("w.end")[0]["center"] == exactly([20, 0, 17])


def test_a_slanted_profile_keeps_its_slant(new):
    part = new(WIRE, sweep({"points": [[0, 0, 0], [30, 0, 40], [30, 50, 40]], "bend_radius": 10}))
    assert part.volume == exactly(4 * pi * 0.8 * (80 + 5 * pi), 1e-6)


def test_start_is_the_drawn_profile_at_either_end_of_the_path(new):
    part = new(WIRE, sweep({"points": ELBOW[::-1]}))
    assert part.find("w.start")[0]["center"] == exactly([0, 0, 0])


def test_bends_may_use_up_a_leg(new):
    part = new(WIRE, sweep({"points": [*ELBOW, [20, 0, 0]], "bend_radius": 10}))
    assert part.volume == exactly(4 * pi * (20 + 10 * pi))


@pytest.mark.parametrize(
    ("loop", "length"),
    [
        (rectangle(40, 30, 20, 5), 140),
        (rectangle(40, 30, 20, 5, radius=6), 92 + 12 * pi),
        (circle(20, 20, 0), 40 * pi),
        ({"type": "ellipse", "center": [20, 0], "radii": [20, 15]}, 110.51746080354754),
    ],
)
def test_a_closed_path_has_no_ends_and_keeps_its_bore(new, loop, length):
    part = new(TUBE, route(loop), sweep("route"))
    assert part.volume == exactly(TUBE_AREA * length, 1e-6)
    assert all(name.startswith("w.side(") for name in part.names())


def test_a_spline_path(new):
    poles = [[0, 0], [0, 20], [30, 20], [30, 45]]
    t = np.linspace(0, 1, 20001)[:, None]
    points = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3]) @ poles
    part = new(TUBE, route({"type": "spline", "control_points": poles, "degree": 3}), sweep("route"))
    assert part.volume == exactly(TUBE_AREA * np.linalg.norm(np.diff(points, axis=0), axis=1).sum(), 1e-6)


def test_a_spline_with_corners_is_mitred(new):
    path = route({"type": "spline", "control_points": [[0, 0], [0, 20], [30, 20], [30, 45]], "degree": 1})
    assert new(WIRE, path, sweep("route")).volume == exactly(4 * pi * 75, 1e-6)


@pytest.mark.parametrize("mid", [[2.9289, 27.0711], [2.93, 27.07], [3, 27], [3.3, 26.7]])
@pytest.mark.parametrize("profile", [TUBE, WIRE])
def test_an_arc_typed_with_rounded_figures_still_joins(new, profile, mid):
    path = route(line([0, 0], [0, 20]), arc([0, 20], mid, [10, 30]), line([10, 30], [30, 30]))
    area = TUBE_AREA if profile is TUBE else 4 * pi
    assert new(profile, path, sweep("route")).volume == exactly(area * (40 + 5 * pi), 0.01)


def test_walls_meet_at_a_sharp_corner_before_an_arc(new):
    path = route(line([0, 0], [0, 20], id="up"), arc([0, 20], [12, 16], [20, 0], id="over"))
    part = new(sketch("XY", rectangle(2, 3, id="r")), path, sweep("route"))
    offsets = (np.arange(1000) + 0.5) / 500 - 1
    rails = np.sqrt((20 - offsets) ** 2 - offsets**2) + (20 - offsets) * np.arccos(offsets / (20 - offsets))
    assert part.volume == exactly(6 * rails.mean(), 1e-6)
    assert part.find("w.side(r.right,up)|w.side(r.right,over)")[0]["center"] == exactly([1, 0, sqrt(19**2 - 1)], 1e-5)


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ({"points": [[0, 0, 0], [20, 0, 0]]}, "along the profile's plane"),
        ({"points": [[0, 0, 5], [0, 0, 20]]}, "never meets"),
        ({"points": [[0, 0, 0], [0, 0, 0], [0, 0, 9]]}, "twice in a row"),
        ({"points": [[0, 0, 0], [0, 0, 20], [0, 0, 9]]}, "straight back"),
        ({"points": ELBOW, "bend_radius": 1.99}, "too tight"),
        ({"points": ELBOW, "bend_radius": 21}, "room for a radius of 20"),
        ({"points": [[0, 0, 0], [0, 0, 20], [3.9, 0, 20], [3.9, 0, 0]]}, "too short"),
        ({"points": [*ELBOW, [20, 0, 10], [-20, 3, 10]]}, "through itself"),
        ({"points": [*ELBOW, [20, 0, 10], [1.9, 0, 10]], "bend_radius": 3}, "through itself"),
    ],
)
def test_the_impossible_is_refused_with_its_cause(new, path, cause):
    assert cause in new(WIRE).refuses(sweep(path))["message"]


def test_a_path_may_pass_close_to_itself(new):
    part = new(sketch("XY", rectangle(8, 1)), sweep({"points": [*ELBOW, [20, 0, 10], [4.01, 0, 10]]}))
    assert part.volume == exactly(8 * (50 + 15.99))


def test_a_closed_path_that_turns_the_profile_is_refused(new):
    points = [[0, 0, 0], [0, 0, 40], [40, 10, 50], [30, 60, 0], [0, 0, -30], [0, 0, 0]]
    assert "turned by" in new(TUBE).refuses(sweep({"points": points}))["message"]


@pytest.mark.parametrize(("left", "y"), [(False, 10), (True, -10)])
def test_a_helix_has_the_hand_asked_for(new, left, y):
    part = new(sketch("XZ", circle(1, 10, 0, id="c")), sweep(helix(4, 2.25, left_handed=left)))
    assert part.names() == ["w.end", "w.side(c)", "w.start"]
    assert part.find("w.end")[0]["center"] == exactly([0, y, 9])
    assert part.volume == exactly(pi * 20 * pi * 2.25, 1e-6)


def test_a_wire_drawn_square_to_the_helix_has_its_true_length(new):
    plane = {"origin": [10, 0, 0], "normal": [0, 20 * pi, 15]}
    part = new(sketch(plane, circle(2), circle(1)), sweep(helix(15, 2)))
    assert part.volume == exactly(3 * pi * 2 * sqrt(400 * pi**2 + 225), 1e-6)


def test_a_helix_about_another_axis(new):
    axis = {"origin": [0, 5, 0], "direction": "-X"}
    part = new(sketch("XY", rectangle(2, 2, 0, 15)), sweep(helix(3, 2, axis=axis)))
    assert part.find("w.end")[0]["center"] == exactly([-6, 15, 0])
    assert part.volume == exactly(4 * 20 * pi * 2)


def test_a_long_spring_whose_coils_almost_touch(new):
    assert new(sketch("XZ", circle(1, 10, 0)), sweep(helix(2.001, 100))).volume == exactly(2000 * pi**2, 1e-6)


def test_slanted_turns_may_nest(new):
    blade = {"type": "polygon", "points": [[8, 0], [12, 8], [12, 9], [8, 1]]}
    assert new(sketch("XZ", blade), sweep(helix(1.1, 3))).volume == exactly(4 * 20 * pi * 3)


@pytest.mark.parametrize(
    ("profile", "path", "code"),
    [
        (circle(1, 10, 0), helix(1.99, 3), "geometry_failed"),
        (rectangle(2, 2, 10, 0), helix(2, 1.01), "geometry_failed"),
        (circle(3, 2, 0), helix(10, 2), "geometry_failed"),
        (circle(1, 10, 0), helix(3, 1e4), "limit_exceeded"),
    ],
)
def test_impossible_springs(new, profile, path, code):
    new(sketch("XZ", profile)).refuses(sweep(path), code=code)


@pytest.mark.parametrize(("scale", "tilt"), [(1, 0), (0.05, 30), (20, 75)])
@pytest.mark.parametrize(("operation", "sign"), [("cut", -1), ("add", 1)])
def test_a_helical_groove_or_ridge_on_a_rod(new, scale, tilt, operation, sign):
    way, across = [0, sin(radians(tilt)), cos(radians(tilt))], [0, -cos(radians(tilt)), sin(radians(tilt))]
    rod = cmd("cylinder", "rod", radius=10 * scale, height=20 * scale, direction=way)
    wire = sketch({"normal": across, "x_dir": "X"}, circle(1.5 * scale, 10 * scale, 4 * scale))
    part = new(rod, wire, sweep(helix(5 * scale, 2, 10 * scale, axis=way), operation=operation))
    half = pi * 1.5**2 / 2 * 2 * pi * (10 + sign * 2 / pi) * 2
    assert part.volume == exactly((2000 * pi + sign * half) * scale**3, 1e-5)


@pytest.mark.parametrize(("distance", "twist"), [(20, 90), (-15, 400), (8, -33)])
def test_a_twisted_extrusion_keeps_its_area_and_its_bore(new, distance, twist):
    profile = sketch("XY", rectangle(20, 10, id="r"), circle(2, id="bore"), circle(1, 6, 0, id="duct"))
    part = new(profile, cmd("extrude", "e", sketch="s", distance=distance, twist=twist))
    assert part.volume == exactly((200 - 5 * pi) * abs(distance), 1e-6)
    assert part.find("e.side(bore)")[0]["type"] == "cylinder"
    assert part.find("e.end|e.side(duct)")[0]["center"] == exactly(
        [6 * cos(radians(twist)), 6 * sin(radians(twist)), distance]
    )


def test_a_sweep_keeps_its_start_when_the_path_comes_to_pass_the_profile(new):
    part = new(param("z", 0), WIRE, sweep({"points": [[0, 0, 20], [0, 0, "z"]]}))
    part.run(param("z", -0.1))
    assert part.find("w.start")[0]["center"] == exactly([0, 0, -0.1])


def test_a_helix_s_radius_must_agree_with_its_profile(new):
    part = new(param("r", 10), sketch("XZ", circle(1, 10, 0)), sweep(helix(5, 1, "r")))
    assert "drawn 9 to 11 from the axis" in part.refuses(param("r", 20), code="invalid_input")["message"]
