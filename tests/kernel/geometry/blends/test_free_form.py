"""Chamfers along free-form edges, against insets of the outline by another library, and the guards on their size."""

import random
from math import cos, pi, sin

import numpy as np
import pytest
from manifold3d import CrossSection, JoinType

from modello.kernel.base.errors import ModelloError
from modello.kernel.base.space import ORIGIN, PLANES, Axis, Placement, Vec, Y, Z
from modello.kernel.geometry.boolean import booleans
from modello.kernel.geometry.brep.topology import topology_of
from modello.kernel.geometry.create import primitives, prisms, profiles
from modello.kernel.geometry.modify import blends
from modello.kernel.geometry.modify.blends import blend_guards, widths
from modello.kernel.geometry.modify.blends.rolling import rolled
from modello.kernel.geometry.modify.blends.ruling import ruled
from modello.kernel.planar.curves import EllipseArc, Sketch, Spline
from tests.support import block, cmd, sketch, tries

K = 16.569
DISC = [
    [(30, 0), (30, K), (K, 30), (0, 30)],
    [(0, 30), (-K, 30), (-30, K), (-30, 0)],
    [(-30, 0), (-30, -K), (-K, -30), (0, -30)],
    [(0, -30), (K, -30), (30, -K), (30, 0)],
]
NOSE = [
    [(0, -15), (30, -15)],
    [(30, -15), (45, -15), (60, -8), (60, 0)],
    [(60, 0), (60, 8), (45, 15), (30, 15)],
    [(30, 15), (0, 15)],
    [(0, 15), (0, -15)],
]
# Each is a closed run of Bézier curves, anticlockwise.
OUTLINES = {
    "disc": DISC,
    "nose": NOSE,
    "slight kinks": [[(30, 0), (30.3, K), (K, 30.1), (0, 30)], *DISC[1:]],
    "drawn-in handles": [
        [(0, 0), (30, 0)],
        [(30, 0), (30, 0), (40, 10), (30, 20)],
        [(30, 20), (25, 25), (0, 20), (0, 20)],
        [(0, 20), (0, 0)],
    ],
    "inside corner": [*NOSE[:3], [(30, 15), (15, 5)], [(15, 5), (10, 14), (0, 15)], NOSE[4]],
    "side too short to reach the top": [
        *NOSE[:3],
        [(30, 15), (0.2, 15)],
        [(0.2, 15), (0, 14.8)],
        [(0, 14.8), (0, -15)],
    ],
}


def entities(outline):
    return [{"type": "spline", "id": f"c{i}", "control_points": poles} for i, poles in enumerate(outline)]


def extruded(outline, height=3, **more):
    return sketch("XY", *entities(outline)), cmd("extrude", "e", sketch="s", distance=height, **more)


def chamfer(distance, *edges, **more):
    return cmd("chamfer", "c", edges=list(edges), distance=distance, **more)


def polygon(outline):
    def points(poles):
        places, poles = np.linspace(0, 1, 300 if poles[2:] else 1, endpoint=False)[:, None, None], np.array([poles])
        while poles.shape[1] > 1:
            poles = poles[:, :-1] * (1 - places) + poles[:, 1:] * places
        return poles[:, 0]

    return np.vstack([points(poles) for poles in outline])


def swept(outline, growth, height):
    """The change in volume where the outline grows evenly over a height, with sharp corners."""
    section, (nodes, weights) = CrossSection([100 * polygon(outline)]), np.polynomial.legendre.leggauss(8)
    areas = [section.offset(50 * growth * (node + 1), JoinType.Miter, 100).area() - section.area() for node in nodes]
    return height * (weights @ areas) / 2e4


def gain(part, command):
    before = part.volume
    return part.run(command)["volume"] - before


@pytest.mark.parametrize("name", OUTLINES)
def test_a_rim_is_inset_evenly(new, name):
    found = gain(new(*extruded(OUTLINES[name])), chamfer(1, {"of": "e.end"}))
    assert found == pytest.approx(swept(OUTLINES[name], -1, 1), rel=1e-4)


@pytest.mark.parametrize("seed", range(tries(2, 12)))
def test_a_pebble_with_rounded_coordinates_and_unequal_distances(new, seed):
    dice, angles = random.Random(seed), np.arange(7) * 2 * pi / 7
    points = np.array([dice.uniform(20, 26) * np.array([cos(angle), sin(angle)]) for angle in angles])
    handles = (np.roll(points, -1, 0) - np.roll(points, 1, 0)) / 6
    poles = [points, points + handles, np.roll(points - handles, -1, 0), np.roll(points, -1, 0)]
    outline, top, wall = np.stack(poles, 1).round(1).tolist(), dice.uniform(0.3, 2), dice.uniform(0.3, 2)
    found = gain(new(*extruded(outline)), chamfer(top, {"of": "e.end"}, distance2=wall, face="e.end"))
    assert found == pytest.approx(swept(outline, -top, wall), rel=1e-4)


def test_the_mouth_and_the_floor_of_a_pocket(new):
    part = new(block(100, 80, 10, origin=[-40, -40, -7]), *extruded(DISC, operation="cut"))
    assert gain(part, chamfer(1, {"of": "e.start"})) == pytest.approx(-swept(DISC, -1, 1), rel=1e-4)
    mouth = cmd("chamfer", edges=["base.top|e.side(c0)"], distance=1)
    assert gain(part, mouth) == pytest.approx(-swept(DISC, 1, 1), rel=1e-4)


def test_a_run_that_ends_on_a_face(new):
    part = new(*extruded(NOSE))
    # The whole rim also has a straight side 30 long, and two mitres that each save a third.
    assert gain(part, chamfer(1, "e.end|e.side(c1)")) == pytest.approx(swept(NOSE, -1, 1) + 15 - 2 / 3, rel=1e-4)
    assert part.find("c.blend(e.end|e.side(c0))")[0]["type"] == "plane"


def test_three_chamfers_meet_in_a_facet(new):
    part = new(*extruded(NOSE, 10))
    # At each of four corners, the upright's 1/2 per mm overlaps the rim's, and 5/6 of the unit cube goes in all.
    expected = 2 * swept(NOSE, -1, 1) - 2 * 8 / 2 - 4 * (5 / 6 - 2 / 3)
    assert gain(part, chamfer(1, {})) == pytest.approx(expected, rel=1e-4)
    assert part.find("c.blend(e.end|e.side(c0)|e.side(c4))")[0]["area"] == pytest.approx(3**0.5 / 2)


def test_it_may_take_the_whole_wall(new):
    assert gain(new(*extruded(DISC, 1)), chamfer(1, {"of": "e.end"})) == pytest.approx(swept(DISC, -1, 1), rel=1e-3)


def test_a_bend_tighter_than_the_chamfer_is_named(new):
    part = new(sketch("XY", {"type": "ellipse", "radii": [20, 3]}), cmd("extrude", "e", sketch="s", distance=5))
    with pytest.raises(ModelloError, match="bends too tightly"):
        blends.chamfer("c", oval := prism([EllipseArc("c", (0, 0), (20, 3))]), rim(oval), 1)
    # Steiner's formula, with the ellipse's perimeter.
    assert gain(part, chamfer(0.4, {"of": "e.end"})) == pytest.approx(-82.52712 * 0.08 + pi * 0.064 / 3, rel=1e-3)


def prism(curves, height=10):
    return prisms.prism("e", profiles.regions(Sketch("s", PLANES["XY"], tuple(curves)))[0], Z, 0, height)


def disc(height=10):
    return prism([Spline(f"c{i}", tuple(poles), 3, (0,) * 4 + (1,) * 4) for i, poles in enumerate(DISC)], height)


def rim(solid, face="e.end"):
    return topology_of(solid).named(face)[0].edges


def test_the_width_guard_catches_opencascade_s_chamfer_and_passes_the_ruled_one():
    solid = disc()
    plan = blends.chamfers("c", rim(solid), 1)
    widths.uneven_width(blend_guards.Outcome(solid, plan, ruled(solid, plan)), 1e-5)
    with pytest.raises(ModelloError, match="wide near"):
        widths.uneven_width(blend_guards.Outcome(solid, plan, rolled(solid, plan)[0]))


def test_the_width_holds_where_the_walls_meet_the_rim_at_a_slant():
    lid = primitives.box("lid", Vec(-99, -99, 30), Vec(198, 198, 99)).placed(Placement.rotation(Axis(ORIGIN, Y), 25))
    (solid,) = booleans.combine(disc(60), [lid], "cut")
    plan = blends.chamfers("c", rim(solid, "lid.bottom"), 1, 2, topology_of(solid).named("lid.bottom"))
    widths.uneven_width(blend_guards.Outcome(solid, plan, ruled(solid, plan)), 1e-4)


def test_the_fillet_guards_catch_another_radius_and_a_crease():
    solid = disc()
    plan, bevel = blends.fillets("c", rim(solid), 1), blends.chamfers("c", rim(solid), 1)
    right = blend_guards.Outcome(solid, plan, rolled(solid, plan)[0])
    widths.wrong_radius(right)
    widths.creased_contact(right)
    with pytest.raises(ModelloError, match="wrong radius"):
        widths.wrong_radius(blend_guards.Outcome(solid, plan, blends.fillet("c", solid, rim(solid), 1.3)))
    with pytest.raises(ModelloError, match="crease of 45"):
        widths.creased_contact(blend_guards.Outcome(solid, plan, ruled(solid, bevel)))
