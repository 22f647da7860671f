"""The short cut for columns must give what the boolean gives."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from OCP.BRepCheck import BRepCheck_Analyzer
from OCP.BRepGProp import BRepGProp
from OCP.GProp import GProp_GProps

from modello.kernel.base.errors import ModelloError
from modello.kernel.base.space import ORIGIN, Axis, Frame, Placement, Vec, X, Y, Z
from modello.kernel.engine.naming.catalog import Catalog
from modello.kernel.geometry.boolean import booleans
from modello.kernel.geometry.boolean.imprints import imprinted
from modello.kernel.geometry.create import primitives, prisms, profiles
from modello.kernel.planar.curves import Segment, Sketch
from tests.support import exactly, tries


def channel():
    """A U, so that a column across it passes two walls."""
    block = primitives.box("base", ORIGIN, Vec(40, 30, 20))
    return booleans.by_boolean(block, [primitives.box("gap", Vec(5, -1, 5), Vec(30, 32, 20))], "cut")[0]


def random_tool(name, rng):
    at = Vec(rng.randrange(0, 41), rng.randrange(0, 31), rng.choice([-2, 0, 2, 5, 5, 9, 12, 20]))
    frame = Frame.at(at, rng.choice([Z, Z, -Z, X, -X, Y]))
    size, length = rng.choice([1, 1.5, 2.3]), rng.choice([3, 5, 8, 50])
    kind = rng.randrange(5)
    if kind == 0:
        return primitives.box(name, at, Vec(*rng.sample([size * 2, 3, length], 3)))
    if kind == 1:
        outline = ((0, -1, "floor"), (size, 0, "floor"), (size, length - 2, "wall"), (size + 1, length - 2, "step"))
        return primitives.turned(name, frame, (*outline, (size + 1, length, "recess")), "mouth")
    if kind == 2:
        corners = [(0, 0), (3, 1), (1, 1), (0, 3)]
        curves = tuple(Segment(f"c{i}", corners[i - 1], corners[i]) for i in range(4))
        return prisms.prism(
            name, profiles.regions(Sketch("s", frame, curves))[0], frame.normal, 0, rng.choice([-1, 1]) * length
        )
    return primitives.cone(name, frame, size, size if kind == 3 else size / 2, length)


def described(solid):
    catalog = Catalog({"body": solid})
    return {
        (tuple(sorted(entity.aliases)), catalog.name(entity)): (entity.extent.size, *entity.extent.center)
        for entity in (*catalog.all("face"), *catalog.all("edge"))
    }


def compare_paths(seed):
    """Returns how many tools took the short cut."""
    rng = random.Random(seed)
    pose = rng.choice(
        [
            Placement(),
            Placement.rotation(Axis(Vec(90, 0, 7), Vec(1, 2, 3).unit()), 40),
            Placement.mirror(Frame.at(X, X)),
        ]
    )
    quick = plain = channel().placed(pose)
    taken = 0
    for index in range(50):
        tool, cutting = random_tool(f"t{index}", rng).placed(pose), rng.random() < 0.6
        operation = "cut" if cutting else "add"
        try:
            result = imprinted(quick, [tool], cutting)
        except ModelloError as error:
            with pytest.raises(ModelloError) as boolean:
                booleans.by_boolean(plain, [tool], operation)
            assert boolean.value.code == error.code
            continue
        if result:
            (plain,), quick = booleans.by_boolean(plain, [tool], operation), result
            taken += 1
    whole = GProp_GProps()
    BRepGProp.VolumeProperties_s(quick.shape, whole)
    assert BRepCheck_Analyzer(quick.shape).IsValid()
    assert (quick.volume, whole.Mass(), quick.area) == exactly((plain.volume, plain.volume, plain.area))
    assert (*quick.bulk.center, *quick.box.low, *quick.box.high) == exactly(
        (*plain.bulk.center, *plain.box.low, *plain.box.high)
    )
    ours, theirs = described(quick), described(plain)
    assert ours.keys() == theirs.keys()
    for name in ours:
        assert ours[name] == exactly(theirs[name]), name
    return taken


@settings(max_examples=tries(6, 80))
@given(st.integers(0, 10**6))
def test_the_short_cut_gives_the_booleans_solid_and_names(seed):
    compare_paths(seed)


def test_the_comparison_exercises_the_short_cut():
    assert sum(map(compare_paths, range(5))) >= 15


@pytest.mark.parametrize("x", [2.0, 2.0005, 1.0])
def test_a_hole_at_or_over_an_edge_is_left_to_the_boolean(x):
    plate = primitives.box("base", ORIGIN, Vec(40, 30, 5))
    assert imprinted(plate, [primitives.cone("h", Frame.at(Vec(x, 10, -1), Z), 2, 2, 9)], cutting=True) is None
