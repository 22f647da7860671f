from math import pi, sqrt

import pytest

from tests.support import CORNER, block, circle, cmd, exactly, rectangle, sketch

BOX = block(40, 30, 20)
UPRIGHT = {"parallel_to": "Z"}
WALLS = ["back", "bottom", "front", "left", "right"]


def shell(thickness, *faces, **more):
    return cmd("shell", "sh", thickness=thickness, open=list(faces), **more)


def fillet(radius, edges):
    return cmd("fillet", "f", radius=radius, edges=edges)


def rod(radius, height, id="base", **more):
    return cmd("cylinder", id, radius=radius, height=height, **more)


def pillow(r):
    """The volume of BOX with every edge rounded."""
    a, b, c = 40 - 2 * r, 30 - 2 * r, 20 - 2 * r
    return a * b * c + 2 * r * (a * b + a * c + b * c) + pi * r * r * (a + b + c) + 4 / 3 * pi * r**3


STEP = block(20, 30, 10, "up", origin=[0, 0, 20])
CASES = {
    "sealed": ([BOX, cmd("shell", thickness=2)], 24000 - 36 * 26 * 16),
    "adjacent openings": ([BOX, shell(2, "top", "front")], 24000 - 36 * 28 * 18),
    "outward": ([BOX, shell(2, "top", outward=True)], 44 * 34 * 22 - 24000),
    "wall equal to the corner": ([BOX, fillet(2, UPRIGHT), shell(2, "top")], (1200 - 16 * CORNER) * 20 - 36 * 26 * 18),
    "wall equal to every corner": ([BOX, fillet(2, {}), shell(2, "top")], pillow(2) - 36 * 26 * 18),
    "wall past every corner": ([BOX, fillet(1, {}), shell(2, "top")], pillow(1) - 36 * 26 * 18),
    "opening that runs into fillets": ([BOX, fillet(3, {}), shell(2, "top")],
        pillow(3) - (34 * 24 * 14 + 2 * (34 * 24 + 34 * 14 + 24 * 14) + pi * 72 + 4 / 3 * pi) - 34 * 24 * 2),
    "chamfer that vanishes": ([block(20, 20, 10), cmd("chamfer", edges="top", distance=2), shell(5, "bottom")],
        3200 + 2 / 3 * 976 - 500),
    "open tread": ([BOX, STEP, shell(2, "base.top")], 30000 - 36 * 26 * 18 - 16 * 26 * 8),
    "thin fin": ([BOX, block(3, 10, 9, "fin", origin=[9, 9, 20]), shell(2, "bottom")], 24270 - 36 * 26 * 18),
    "dome": ([rod(10, 20), fillet(10, "bottom"), shell(1, "top")], 190 * pi + 2 / 3 * pi * 271),
    "cone": ([cmd("cone", radius=10, height=20), shell(1, "bottom")], pi / 3 * 2000 * (1 - (1 - sqrt(5) / 20) ** 3)),
    "torus": ([cmd("torus", major_radius=20, minor_radius=5), shell(1)], 2 * pi**2 * 20 * 9),
    "shell of a shell": ([BOX, shell(5, "top"), cmd("shell", thickness=1, open="bottom")],
        24000 - 30 * 20 * 15 - (38 * 28 * 19 - 32 * 22 * 15)),
}  # fmt: skip


@pytest.mark.parametrize("case", CASES)
def test_volume(new, case):
    commands, volume = CASES[case]
    assert new(*commands).volume == exactly(volume)


def test_an_ellipse_follows_steiners_formula(new):
    ellipse = {"type": "ellipse", "center": [0, 0], "radii": [20, 12]}
    part = new(sketch("XY", ellipse), cmd("extrude", sketch="s", distance=10), shell(2, "top"))
    assert part.volume == exactly(2400 * pi - 8 * (240 * pi - 2 * 102.107995 + 4 * pi), 1e-5)


@pytest.mark.parametrize("outward", [False, True])
def test_names(new, outward):
    part, role = new(BOX, shell(2, "top", outward=outward)), "outer" if outward else "inner"
    lining = [f"sh.{role}(base.{side})" for side in WALLS]
    assert part.names() == [*(f"base.{side}" for side in WALLS), *lining, "sh.rim(base.top)"]
    assert part.find(f"sh.{role}(base.left)")[0]["center"][0] == exactly(-2 if outward else 2)


def test_names_do_not_depend_on_the_construction(new):
    thin, thick = (new(BOX, fillet(2, UPRIGHT), shell(wall, "top")).names() for wall in (1, 3))
    assert thick == [name for name in thin if not name.startswith("sh.inner(f.")]


def test_merged_faces_pass_on_all_their_names(new):
    part = new(BOX, block(10, 30, 20, "more", origin=[40, 0, 0]), shell(2, "top"))
    for one, other in ("sh.rim(base.top)", "sh.rim(more.top)"), ("sh.inner(base.front)", "sh.inner(more.front)"):
        assert part.find(one) == part.find(other)


def test_the_opened_face_is_consumed(new):
    error = new(BOX, shell(2, "top")).refuses(fillet(0.5, "base.top"))
    assert "sh.rim(base.top)" in str(error)


def test_too_thick_gives_the_limit_and_a_fix(new):
    part = new(rod(8, 30))
    error = part.refuses(shell(12, "top"), code="geometry_failed")
    assert "under 8" in error["message"]
    wall = error["fix"]["input"]["thickness"]
    part.run(error["fix"])
    assert 7.9 < wall < 8
    assert part.volume == exactly(pi * (64 * 30 - (8 - wall) ** 2 * (30 - wall)))


def test_an_opening_that_the_wall_fills_is_refused(new):
    error = new(BOX, rod(2, 10, "pin", origin=[20, 15, 20])).refuses(shell(2, "pin.top"), code="geometry_failed")
    assert "no opening in pin.top" in error["message"]


def test_pieces_need_permission(new):
    part = new(rod(10, 20))
    part.refuses(shell(2, "base.side"), code="disconnected")
    part.run(shell(2, "base.side", allow_split=True))
    assert part.volume == exactly(400 * pi)


def test_some_wall_must_be_left(new):
    new(BOX).refuses(shell(2, {}), code="invalid_input")


def test_the_long_mitre_of_a_sharp_crease_takes_no_more_of_the_cavity(new):
    pocket = sketch("bottom", rectangle(12, 12), circle(2, 4.01, cut=True))
    part = new(block(60, 40, 5, centered=True), pocket, cmd("extrude", sketch="s", distance=-2, operation="cut"))
    solid, cavity = part.volume, 58 * 38 * 3 - 14 * 14 * 2
    # The stud that touches the pocket's wall may be hollow, by 2 pi at most.
    assert solid - cavity - 2 * pi - 1e-6 <= part.run(shell(1))["volume"] <= solid - cavity + 1e-6
