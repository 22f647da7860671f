"""Each check passes a right result, and catches a wrong one that the library could give."""

from functools import partial

import pytest

from modello.kernel.base.errors import ModelloError
from modello.kernel.base.space import ORIGIN, Vec
from modello.kernel.geometry.boolean import booleans
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.brep.topology import topology_of
from modello.kernel.geometry.create import primitives
from modello.kernel.geometry.modify import blends
from modello.kernel.geometry.modify.blends import blend_guards
from modello.kernel.geometry.modify.blends.rolling import rolled

EDGE = "base.front|base.left"


def slab():
    return primitives.box("base", ORIGIN, Vec(40, 30, 10))


def changed(operation, corner, size):
    return booleans.combine(slab(), [primitives.box("in", Vec(*corner), Vec(*size))], operation)[0]


def plan(solid, radius=8):
    return blends.fillets("f", [edge for edge in topology_of(solid).edges if edge.aliases[0] == EDGE], radius)


def rounded(radius=8):
    solid = slab()
    return blends.build(solid, plan(solid, radius))


def by_library(solid):
    return solid, rolled(solid, plan(solid))[0]


def by_wedges(solid):
    return solid, blends.carving.carved(solid, blends.size_limits.Room(plan(solid)))[0]


def with_a_loose_face():
    result = rounded()
    return slab(), Solid(result.shape, [*result.faces, primitives.box("in", ORIGIN, Vec(1, 1, 1)).faces[0]])


def notched():
    """Air just where the blend's surface will be."""
    return changed("cut", (0.01, 0.01, 0.01), (9, 9, 9.98))


WRONG = {
    blend_guards.skipped_edge: lambda: (slab(), slab()),
    blend_guards.stray_surface: lambda: (slab(), rounded(7.9)),
    partial(blend_guards.stray_surface, may_roll_off=True): lambda: (slab(), rounded(7)),
    blend_guards.wrong_side: lambda: (notched(), rounded()),
    partial(blend_guards.impossible_volume, uninterrupted=False): lambda: (slab(), rounded(20)),
    blend_guards.filled_hole: lambda: (changed("cut", (20, 10, 5), (2, 2, 5)), rounded()),
    blend_guards.dropped_face: lambda: (changed("add", (2, -1, 4), (2, 1, 2)), rounded()),
    blend_guards.dangling_face: with_a_loose_face,
    blend_guards.crossed_face: lambda: by_library(changed("cut", (2, 2, 2), (36, 40, 6))),
    blend_guards.broken_wall: lambda: by_wedges(changed("cut", (2, 2, 2), (36, 26, 8))),
    blend_guards.lost_cavity: lambda: by_library(changed("cut", (0.5, 0.5, 2), (0.5, 0.5, 6))),
}
NAMES = [getattr(check, "func", check).__name__ for check in WRONG]


@pytest.mark.parametrize("check", WRONG, ids=NAMES)
def test_a_check_tells_right_from_wrong(check):
    before, after = by_library(changed("cut", (10, 10, 2), (5, 5, 5)))
    check(blend_guards.Outcome(before, plan(before), after))
    before, after = WRONG[check]()
    with pytest.raises(ModelloError) as caught:
        check(blend_guards.Outcome(before, plan(before), after))
    assert caught.value.code == "geometry_failed"
