import cadquery as cq
import pytest

from modello.kernel.base.errors import ModelloError
from modello.kernel.geometry.modify import direct
from modello.kernel.geometry.recognition.recognising import recognise
from tests.kernel.geometry.direct import parts
from tests.kernel.geometry.direct.parts import (
    STORED,
    assert_same,
    at,
    bevelled,
    body,
    box,
    hole,
    of_type,
    rod,
    rounded,
)


@pytest.mark.parametrize("stored", STORED)
@pytest.mark.parametrize(
    "part", [parts.through, parts.drilled, parts.counterbored, parts.countersunk, parts.eased, parts.slanted]
)
def test_a_removed_hole_leaves_the_plain_part(part, stored):
    solid = body(part(), stored)
    result = direct.remove_faces(solid, hole(solid).faces)
    assert_same(result, box())
    assert len(result.faces) == 6


@pytest.mark.parametrize("stored", STORED[:2])
@pytest.mark.parametrize(
    ("part", "points", "right"),
    [
        (parts.drilled, [(20, 18, 7)], box),
        (parts.chamfered, [(20, 18, 5)], box),
        (parts.counterbored, [(20, 20, 9)], parts.through),
        (parts.counterbored, [(20, 18, 2)], lambda: box().cut(rod(5, (20, 15, 7)))),
        (parts.countersunk, [(20, 19.5, 8.5), (20, 10.5, 8.5)], parts.through),
        (parts.crossed, [(20, 18, 9)], lambda: box().cut(rod(2, (-5, 15, 5), 60, (1, 0, 0)))),
        (parts.radial, [(20, 0, 4)], lambda: rod(8, (0, 0, 0), 40, (1, 0, 0))),
        (lambda: rounded(box(), ">Z and <Y", 3), [(20, 0, 10)], box),
        (lambda: bevelled(box(), ">Z and <Y", 3), [(20, 0, 10)], box),
        (lambda: rounded(box().fuse(rod(4, (20, 15, 10), 6)), "%CIRCLE", 1), [(20, 19, 13)], box),
        (lambda: box().cut(box(4, 30, 3, (10, 0, 7))), [(10, 5, 9), (12, 5, 7), (14, 5, 9)], box),
        (lambda: box().cut(box(4, 4, 3, (10, 4, 7))), [(10, 6, 9), (14, 6, 9), (12, 4, 9), (12, 8, 9)], box),
        (parts.grooved_rod, [(20, 19, 6), (20, 19.5, 5), (20, 19.5, 7)], lambda: rod(5)),
    ],
    ids=[
        "wall", "chamfered wall", "counterbore", "bore", "countersink", "crossed", "radial", "fillet", "chamfer",
        "boss", "channel", "pocket", "groove",
    ],
)  # fmt: skip
def test_the_neighbours_close_the_gap(part, points, right, stored):
    solid = body(part(), stored)
    assert_same(direct.remove_faces(solid, at(solid, *points)), right())


@pytest.mark.parametrize("stored", STORED[:2])
@pytest.mark.parametrize(
    "part",
    [
        lambda: rounded(box(), None, 2),
        lambda: rounded(box(), ">Z", 2),
        lambda: rounded(rounded(box(), "|Z", 5), ">Z", 2),
    ],
)
def test_all_fillets_at_once(part, stored):
    solid = body(part(), stored)
    result = direct.remove_faces(solid, [face for f in recognise(solid, "fillet") for face in f.faces])
    assert_same(result, box())


@pytest.mark.parametrize("blended", [rounded, bevelled])
def test_removing_a_blend_leaves_far_faces_as_they_were(blended):
    solid = body(blended(parts.through(), ">Z and <Y", 3), parts.through_step)
    result = direct.remove_faces(solid, at(solid, (20, 0, 10)))
    assert_same(result, parts.through())
    assert set(hole(solid).parts) < set(result.faces)


def test_a_hole_through_a_removed_blend_goes_on_to_the_new_surface():
    solid = body(rounded(box(), ">Z and <Y", 5).cut(rod(1, (20, 2.5, -5))))
    assert_same(direct.remove_faces(solid, at(solid, (5, 0, 10))), box().cut(rod(1, (20, 2.5, -5))))


def test_a_counterbore_stored_as_splines():
    solid = body(parts.counterbored(), parts.as_splines)
    assert_same(direct.remove_faces(solid, at(solid, (20, 20, 9))), parts.through())


@pytest.mark.parametrize(("floor", "right"), [(12, box), (4, parts.blind), (-1, parts.through)])
def test_a_boss_takes_only_its_own_part_of_a_hole_along(floor, right):
    solid = body(box().fuse(rod(6, (20, 15, 10), 6)).cut(rod(3, (20, 15, floor))))
    assert_same(direct.remove_faces(solid, recognise(solid, "boss")[0].faces), right())


def test_a_sealed_cavity_is_filled():
    solid = body(box().cut(cq.Solid.makeSphere(2, (20, 15, 5), angleDegrees1=-90)))
    assert_same(direct.remove_faces(solid, of_type(solid, "sphere")), box())


@pytest.mark.parametrize("points", [[(5, 5, 10)], [(0, 5, 5), (40, 5, 5), (5, 0, 5), (5, 30, 5)]])
def test_a_gap_that_cannot_close_is_refused(points):
    solid = body(box())
    with pytest.raises(ModelloError, match="geometry_failed"):
        direct.remove_faces(solid, at(solid, *points))
