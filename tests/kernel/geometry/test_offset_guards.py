"""Each guard passes a right result and stops a wrong one, both made by hand from blocks."""

from types import SimpleNamespace

import pytest

from modello.kernel.base.errors import ModelloError
from modello.kernel.base.space import PLANES, Vec
from modello.kernel.geometry.boolean import booleans
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.brep.topology import topology_of
from modello.kernel.geometry.create import primitives
from modello.kernel.geometry.modify.offsets import draft_guards, drafting, shell_guards, tapering
from modello.kernel.geometry.modify.offsets.wall import Wall

XY = PLANES["XY"]


def box(corner=(0, 0, 0), size=(40, 30, 20), name="b"):
    return primitives.box(name, Vec(*corner), Vec(*size))


def face(solid, name):
    return topology_of(solid).named(name)[0].parts[0]


def renamed(solid, rename):
    return Solid(solid.shape, [f.renamed(map(rename, f.names)) for f in solid.faces])


def hollowed(corner=(2, 2, 2), size=(36, 26, 30), body=None, thickness=2):
    """The wall that was asked for, and the lining, rims and result of cutting this cavity."""
    body = body or box()
    wall = Wall(body, [face(body, "b.top")], thickness, False)
    tool = renamed(box(corner, size), lambda name: f"s.inner({name})")
    results = booleans.combine(renamed(body, lambda name: name.replace("b.top", "s.rim(b.top)")), [tool], "cut")
    lining = shell_guards.made_from("s", "inner", wall.kept, results)
    return wall, lining, shell_guards.made_from("s", "rim", wall.opened, results), results


def stops(words, guard, *arguments):
    with pytest.raises(ModelloError, match=words):
        guard(*arguments)


def test_no_room():
    shell_guards.no_room(hollowed(thickness=14.9)[0])
    stops("under 15", shell_guards.no_room, hollowed(thickness=15)[0])


def test_no_cavity():
    wall, lining, _, _ = hollowed()
    shell_guards.no_cavity(wall, lining)
    stops("no cavity", shell_guards.no_cavity, wall, {})


@pytest.mark.parametrize("floor", [1.99, 2.01])
def test_uneven_wall(floor):
    shell_guards.uneven_wall(*hollowed()[:2], 2)
    stops("b.bottom", shell_guards.uneven_wall, *hollowed((2, 2, floor))[:2], 2)


def test_thin_wall():
    shell_guards.thin_wall(*hollowed()[:2])
    (nicked,) = booleans.combine(box(), [box((20, -1, 0), (1, 1.5, 1), "nick")], "cut")
    stops("nick", shell_guards.thin_wall, *hollowed(body=nicked)[:2])


def test_thick_wall():
    shell_guards.thick_wall(*hollowed()[:2], 2)
    stops("too thick", shell_guards.thick_wall, *hollowed(size=(15, 26, 30))[:2], 2)


def test_stray_rim():
    wall, lining, rims, _ = hollowed()
    shell_guards.stray_rim(wall, rims)
    stops("rim", shell_guards.stray_rim, wall, {next(iter(lining)): list(wall.opened)})


def test_closed_opening():
    wall, _, rims, results = hollowed()
    shell_guards.closed_opening(wall, rims, results)
    wall, _, rims, results = hollowed(size=(36, 26, 16))
    stops("no opening", shell_guards.closed_opening, wall, rims, results)


@pytest.fixture(scope="module")
def leaning():
    body = box()
    return body, drafting.leaned(body, {face(body, "b.left"): XY}, 5)


def test_wrong_slope(leaning):
    draft_guards.wrong_slope(face(leaning[1], "b.left"), XY, 5)
    stops("angle", draft_guards.wrong_slope, face(leaning[1], "b.left"), XY, 5.01)


def test_off_the_neutral_line(leaning):
    before, after = (face(solid, "b.left") for solid in leaning)
    draft_guards.off_the_neutral_line(after, before, XY)
    stops("neutral", draft_guards.off_the_neutral_line, after, before, XY.offset(1))


def test_stray_face(leaning):
    draft_guards.stray_face(*(face(solid, "b.top") for solid in leaning))
    stops("moved", draft_guards.stray_face, *(face(solid, "b.left") for solid in leaning))


def test_crossing_faces(leaning):
    body, other = leaning[1], box((-5, 5, 5), (10, 1, 1), "bar")
    draft_guards.crossing_faces(body, body.faces)
    stops("run into bar", draft_guards.crossing_faces, Solid(body.shape, [*body.faces, *other.faces]), body.faces)


def test_changed_layout(leaning):
    draft_guards.changed_layout(*leaning)
    stops("edges", draft_guards.changed_layout, leaning[0], hollowed()[3][0])


def test_escaped_cavity():
    (body,) = booleans.combine(box(), [box((1, 5, 17), (1, 1, 1), "void")], "cut")
    draft_guards.escaped_cavity(body)
    stops("left outside", drafting.leaned, body, {face(body, "b.left"): XY}, 20)


def test_lost_footing():
    taper = SimpleNamespace(name="e", caps=[face(box(), "b.bottom")])
    whole, short = (renamed(box(size=(x, 30, 20)), lambda n: n.replace("b.bottom", "e.start")) for x in (40, 39))
    tapering.lost_footing(taper, whole)
    stops("outline", tapering.lost_footing, taper, short)
