import cadquery as cq
import pytest

from modello.kernel.geometry.brep.topology import topology_of
from modello.kernel.geometry.recognition.recognising import recognise
from tests.kernel.geometry.direct import parts
from tests.kernel.geometry.direct.parts import (
    STORED,
    at,
    body,
    box,
    hole,
    holes,
    rod,
    rounded,
)


@pytest.mark.parametrize("stored", STORED)
@pytest.mark.parametrize(
    ("part", "type", "facts"),
    [
        (parts.through, "through", {"depth": 10, "through": True}),
        (parts.blind, "blind", {"depth": 6, "through": False}),
        (parts.drilled, "blind", {"depth": 6, "tip_angle": 118}),
        (parts.eased, "blind", {"depth": 6}),
        (parts.counterbored, "counterbored", {"depth": 10, "through": True}),
        (parts.countersunk, "countersunk", {"depth": 10, "countersink": {"diameter": 12, "angle": 90}}),
        (parts.chamfered, "through", {"chamfer": {"diameter": 6.5, "angle": 90}}),
        (parts.crossed, "through", {"depth": 10}),
        (parts.crossed_by_wider, "through", {"depth": 10}),
        (parts.teardrop, "through", {"teardrop": True}),
    ],
)
def test_a_hole_has_its_type_and_sizes(part, type, facts, stored):
    found = hole(body(part(), stored))
    sizes = found.sizes()
    assert found.form.type == type
    for key, value in (facts | {"diameter": 6, "axis": [0, 0, -1], "entry": [20, 15, 10]}).items():
        assert sizes[key] == pytest.approx(value, abs=1e-4), key


def test_a_counterbore_is_entered_from_its_own_end():
    found = hole(body(parts.counterbored().mirror("XY")))
    assert found.sizes()["axis"] == [0, 0, 1]
    assert found.sizes()["counterbore"] == {
        "diameter": 10,
        "depth": 3,
        "face": at(found.solid, (25, 15, -9))[0].names[0],
    }
    assert found.also_types == ["through", "counterbored"]
    assert found.faces[0].form.radius == 3


@pytest.mark.parametrize("part", [parts.slanted, parts.radial])
def test_holes_in_slanted_and_curved_faces(part):
    assert [(found.form.type, found.radius) for found in holes(body(part()))] == [("through", 3)]


@pytest.mark.parametrize(
    "cutter",
    [
        lambda: cq.Workplane().center(20, 15).slot2D(20, 6).extrude(10).val(),
        lambda: rounded(box(20, 10, 10, (10, 10, 5)), "|Z", 3),
        lambda: rod(8, (20, 15, 8)).cut(rod(6)),
        lambda: rod(3, (40, 15, -5)),
    ],
    ids=["slot", "pocket", "groove", "notch"],
)
def test_what_is_not_a_hole(cutter):
    assert holes(body(box().cut(cutter()))) == []


def test_a_bore_with_a_keyway_or_a_slit_is_a_hole():
    for cutter in (box(2, 2, 20, (22, 14, -5)), box(30, 1, 20, (20, 14.5, -5))):
        assert hole(body(parts.through().cut(cutter))).through


def test_holes_in_line_through_two_ears_are_two():
    assert len(holes(body(parts.through().cut(box(30, 30, 4, (10, 0, 3)))))) == 2


def test_a_wide_recess_is_not_a_counterbore():
    found = holes(body(parts.counterbored(r=1, head=12)))
    assert sorted((h.radius, h.form.type) for h in found) == [(1, "through"), (12, "blind")]


@pytest.mark.parametrize("stored", STORED)
def test_fillets_have_their_radius_and_side(stored):
    pocket = rounded(box(20, 10, 10, (10, 10, 5)), "|Z", 3)
    solid = body(rounded(box(), None, 2).cut(pocket).cut(rod(1)), stored)
    found = sorted((round(f.form.radius, 4), f.convex) for f in recognise(solid, "fillet"))
    assert found == [(2, True)] * 20 + [(3, False)] * 4


def test_a_free_form_fillet_has_its_radius():
    found = recognise(body(rounded(parts.radial(), "%BSPLINE", 0.5)), "fillet")
    assert {(f.form.type, f.form.radius) for f in found} == {("spline", 0.5)}


def test_a_slots_end_is_not_a_fillet():
    assert recognise(body(cq.Workplane().slot2D(20, 6).extrude(10).val()), "fillet") == []


@pytest.mark.parametrize("stored", STORED)
def test_a_boss_has_its_top_and_its_blends(stored):
    solid = body(rounded(box().fuse(rod(4, (20, 15, 10), 6)), "%CIRCLE", 1), stored)
    (boss,) = recognise(solid, "boss")
    assert len(boss.faces) == len(topology_of(solid).faces) - 6
    for key, value in {"diameter": 8, "height": 6, "foot": [20, 15, 10], "axis": [0, 0, 1]}.items():
        assert boss.sizes()[key] == pytest.approx(value, abs=1e-4)


def test_a_rod_and_its_groove_are_not_bosses():
    assert recognise(body(parts.grooved_rod()), "boss") == []
