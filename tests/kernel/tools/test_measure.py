from math import hypot, pi, sqrt

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modello.kernel.base.errors import ModelloError
from tests.support import block, circle, cmd, exactly, rectangle, sketch, tries

BASE = block(40, 24, 20)


def body(id, origin, size=10):
    return block(size, size, size, id=id, origin=origin, operation="new")


def test_no_mass_without_a_material(new):
    part = new(BASE, body("lid", [50, 0, 0]), cmd("material.set", density=1000, body="base"))
    result = part.call("measure")
    assert "mass" not in result and "lid" in result["mass_unknown"]
    assert part.call("measure", of="base")["mass"] == exactly(19.2)


def test_the_centre_and_inertia_are_weighted_by_mass(new):
    densities = [cmd("material.set", density=density, body=name) for name, density in (("a", 1000), ("b", 3000))]
    result = new(body("a", [0, 0, 0]), body("b", [20, 0, 0]), *densities).call("measure", inertia=True)
    assert (result["mass"], result["center_of_mass"]) == (exactly(4), exactly([20, 5, 5]))
    own = 4 * 100 / 6
    assert np.array(result["inertia"]["tensor"]) == exactly(np.diag([own, own + 225 + 75, own + 225 + 75]))


def test_principal_moments_of_a_slanted_elliptical_rod(new):
    plane = {"origin": [300, 5, 7], "normal": [1, 2, 2]}
    part = new(
        sketch(plane, {"type": "ellipse", "center": [0, 0], "radii": [3, 2]}), cmd("extrude", sketch="s", distance=30)
    )
    inertia, volume = part.call("measure", inertia=True)["inertia"], pi * 6 * 30
    assert inertia["principal_moments"] == exactly([volume * 13 / 4, volume * (1 + 75), volume * (9 / 4 + 75)], 1e-5)
    assert abs(np.dot(inertia["principal_axes"][0], [1, 2, 2])) == exactly(3, 1e-5)


@settings(max_examples=tries(5, 40))
@given(st.tuples(*[st.floats(14, 40)] * 3))
def test_a_ball_beyond_a_corner(new, center):
    part = new(body("a", [0, 0, 0]), cmd("sphere", "ball", radius=3, origin=center, operation="new"))
    result = part.call("measure", of="a", to="ball")
    assert result["distance"] == exactly(hypot(*(value - 10 for value in center)) - 3)
    assert result["points"][0] == exactly([10, 10, 10]) and "contact" not in result


@pytest.mark.parametrize(("origin", "contact"), [([40, 0, 0], "touch"), ([38, 0, 0], "overlap"), ([5, 5, 5], "inside")])
def test_bodies_in_contact(new, origin, contact):
    part = new(BASE, body("other", origin))
    for of, to in (("base", "other"), ("other", "base")):
        result = part.call("measure", of=of, to=to)
        assert (result["distance"], result["contact"]) == (0, contact)
        assert result.get("overlap_volume") == (exactly(200) if contact == "overlap" else None)


def test_a_body_in_a_cavity_is_not_inside_the_material(new):
    part = new(BASE, block(14, 14, 14, id="void", origin=[3, 3, 3], operation="cut"), body("pea", [4, 5, 5]))
    assert part.call("measure", of="pea", to="base")["distance"] == exactly(1)


def test_angles_and_axes(new):
    holes = [cmd("hole", id, face="top", at=[at], diameter=4) for id, at in (("a", [10, 10]), ("b", [16, 18]))]
    part = new(BASE, *holes, cmd("chamfer", "c", edges="base.right|base.top", distance=2))
    slope = part.call("measure", of="c", to="base.top")
    assert (slope["angle"], slope["angle_between_normals"]) == (exactly(45), exactly(45))
    assert part.call("measure", of="base.bottom", to="base.top")["angle"] == 0
    assert part.call("measure", of="base.front|base.left", to="XY")["angle"] == 90
    between = part.call("measure", of="a.wall", to="b.wall")
    assert (between["diameter"], between["distance"], between["axis_distance"]) == (4, exactly(6), exactly(10))
    assert part.call("measure", of="a.wall", to="base.left")["axis_distance"] == exactly(10)


def test_points_datums_and_sketches(new):
    part = new(
        BASE, cmd("datum.plane", "high", plane="XY", offset=500), sketch("high", rectangle(10, 8), circle(2, id="c"))
    )
    assert part.call("measure", to=[43, 28, 20])["distance"] == exactly(5)
    assert part.call("measure", to="[1, 1, 1]")["contact"] == "inside"
    assert part.call("measure", of="base", to="high")["distance"] == exactly(480)
    assert part.call("measure", of="high", to="XY")["distance"] == exactly(500)
    drawn = part.call("measure", of="s")
    assert (drawn["area"], drawn["length"]) == (exactly(80 - 4 * pi), exactly(36 + 4 * pi))
    assert part.call("measure", of="s.c", to="top")["distance"] == exactly(480)


def test_sections(new):
    ring = new(cmd("torus", major_radius=10, minor_radius=2))
    across = ring.call("measure", section="XZ")["section"]
    assert (across["area"], across["perimeter"], across["regions"]) == (exactly(8 * pi, 1e-5), exactly(8 * pi, 1e-5), 2)
    assert ring.call("measure", section={"plane": "XY", "offset": "2 / 2"})["section"]["area"] == exactly(
        40 * pi * sqrt(3)
    )
    cube = new(body("a", [0, 0, 0]))
    assert cube.call("measure", section={"normal": [1, 1, 1]})["section"]["area"] == exactly(75 * sqrt(3))
    assert cube.call("measure", section="top")["section"]["area"] == exactly(100)
    assert cube.call("measure", section={"plane": "top", "offset": 1})["section"]["area"] == 0


def test_a_face_has_no_inertia(new):
    with pytest.raises(ModelloError, match="needs a body"):
        new(BASE).call("measure", of="top", inertia=True)
