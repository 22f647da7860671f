"""Each general guard passes a good solid and catches its defect."""

import numpy as np
import pytest
from OCP.BRep import BRep_Builder
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeFace, BRepBuilderAPI_MakePolygon
from OCP.gp import gp_Dir, gp_Pnt

from modello.kernel.base.errors import ModelloError
from modello.kernel.base.space import ORIGIN, Frame, Placement, Vec, X, Y, Z
from modello.kernel.engine.regeneration.evaluator import unexpected
from modello.kernel.geometry.boolean import boolean_guards, booleans
from modello.kernel.geometry.brep import guards
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.shapes import vertices_of
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.brep.validity import with_outlines
from modello.kernel.geometry.create import primitives


def cube(name="a", at=ORIGIN, size=10.0):
    return primitives.box(name, at, Vec(size, size, size))


def bow_tie():
    corners = [gp_Pnt(0, 0, 0), gp_Pnt(3, 2, 0), gp_Pnt(3, 0, 0), gp_Pnt(0, 1, 0)]
    return Face(BRepBuilderAPI_MakeFace(BRepBuilderAPI_MakePolygon(*corners, True).Wire(), True).Face(), ["tie"])


def loose():
    copy, _ = cube().scratch()
    BRep_Builder().UpdateVertex(vertices_of(copy.shape)[0], 0.5)
    return [Face(face.shape, face.names) for face in copy.faces]


def reversed_cube():
    return Solid(cube().shape.Reversed(), [Face(face.shape.Reversed(), face.names) for face in cube().faces])


def cut_by(at):
    return booleans.by_boolean(cube(), [cube("b", at, 4)], "cut")


def sieve(last):
    """A square with 61 square holes, the last of them at `last`."""

    def square(x, y, size):
        corners = [gp_Pnt(x + size * i, y + size * j, 0) for i, j in ((0, 0), (1, 0), (1, 1), (0, 1))]
        return BRepBuilderAPI_MakePolygon(*corners, True).Wire()

    outer = square(0, 0, 200)
    holes = [square(x, 5, 2).Reversed() for x in (*range(2, 182, 3), last)]
    return [[Face(with_outlines(BRepBuilderAPI_MakeFace(outer, True).Face(), [outer, *holes]), ["sieve"])]]


TOOL = Vec(8, 8, 8)
CASES = {
    "no solid": (guards.no_solid, lambda: [[cube()]], lambda: [[]]),
    "out of range": (guards.out_of_range, lambda: [cube()], lambda: [cube(at=Vec(3e6, 0, 0))]),
    "open surface": (guards.unpaired_edge, lambda: [cube().faces], lambda: [cube().faces[1:]]),
    "invalid face": (guards.invalid_face, lambda: [cube().faces], lambda: [[bow_tie()]]),
    "holes that cross": (guards.invalid_face, lambda: sieve(190), lambda: sieve(2.5)),
    "a hole outside its face": (guards.invalid_face, lambda: sieve(190), lambda: sieve(300)),
    "grown tolerance": (guards.grown_tolerance, lambda: [cube().faces, []], lambda: [loose(), []]),
    "inside out": (guards.inside_out, lambda: [cube()], lambda: [reversed_cube()]),
    "lost operand": (
        boolean_guards.impossible_volume,
        lambda: [cube(), [cube("b", TOOL, 4)], "cut", cut_by(TOOL)],
        lambda: [cube(), [cube("b", TOOL, 4)], "add", [cube("b", TOOL, 4)]],
    ),
    "cut in the wrong place": (
        boolean_guards.misplaced_material,
        lambda: [cube(), [cube("b", Vec(3, 3, 7), 4)], "cut", cut_by(Vec(3, 3, 7))],
        lambda: [cube(), [cube("b", Vec(3, 3, 7), 4)], "cut", cut_by(Vec(3, 3, -1))],
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_guard(name):
    guard, good, bad = CASES[name]
    guard(*good())
    with pytest.raises(ModelloError):
        guard(*bad())


def raising(error):
    def attempt():
        raise error

    return attempt


@pytest.mark.parametrize(
    "attempt",
    [
        lambda: gp_Dir(0, 0, 0),
        lambda: BRepBuilderAPI_MakePolygon().Wire(),
        raising(RuntimeError("Caught an unknown exception!")),
    ],
)
def test_opencascade_s_exceptions_lead_to_the_next_construction(attempt):
    assert guards.first_that_works("it", attempt, lambda: "next") == "next"
    with pytest.raises(ModelloError, match="The geometry library could not build it"):
        guards.first_that_works("it", attempt)


@pytest.mark.parametrize(
    "attempt, kind",
    [
        (raising(NameError("typo")), NameError),
        (raising(RuntimeError("generator raised StopIteration")), RuntimeError),
        (lambda: gp_Pnt("a wrong call"), TypeError),
        (ORIGIN.unit, ZeroDivisionError),
    ],
)
def test_our_own_errors_are_not_blamed_on_opencascade(attempt, kind):
    with pytest.raises(kind) as caught:
        guards.first_that_works("it", attempt, lambda: "next")
    assert f"internal {kind.__name__}" in unexpected(caught.value, "build it").message


def test_a_union_of_tangent_tori_loses_no_cell():
    center = Vec(2500.8744662113704, 1542.5892641628864, 2667.9261430505953)
    torus = primitives.torus("t", Frame.at(center, -X), 500, 100)
    (pair,) = booleans.combine(torus, [torus.placed(Placement.translation(Y * -400), "c/")], "add")
    mirrored = pair.placed(Placement.mirror(Frame(center + Vec(0, -400, -200), Z, X)), "m/")
    y, z = np.mgrid[-1000:600:2, -1000:600:2]
    squares = [100**2 - (np.hypot(y + a, z + b) - 500) ** 2 for a in (0, 400) for b in (0, 400)]
    volume = 4 * 2 * np.sqrt(np.max(squares, axis=0).clip(0)).sum()
    assert booleans.combine(pair, [mirrored], "add")[0].volume == pytest.approx(volume, rel=1e-3)
