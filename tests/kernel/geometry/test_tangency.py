"""Shapes that just touch, in several poses: those with real thickness build, and those without are refused."""

from math import pi

import numpy as np
import pytest

from modello.kernel.base.errors import ModelloError
from modello.kernel.base.space import ORIGIN, Axis, Frame, Placement, Vec, X, Y, Z
from modello.kernel.geometry.boolean import booleans
from modello.kernel.geometry.boolean.boolean_guards import misplaced_material
from modello.kernel.geometry.brep.seams import reseamed
from modello.kernel.geometry.create import primitives
from tests.support import exactly

POSES = [
    Placement.scaling(ORIGIN, scale).then(Placement.rotation(Axis(Vec(3, 1, 2), Vec(*axis).unit()), angle))
    for scale, axis, angle in [(1, Z, 0), (1, Z, 33), (0.1, (1, 2, 3), 71), (1000, (-2, 1, 0.5), 200)]
]
BALL = 4 * pi / 3


def box(low, high):
    return lambda name, pose: primitives.box(name, Vec(*low), Vec(*high) - Vec(*low)).placed(pose)


def rod(origin, way, radius, height, top=None):
    def make(name, pose):
        frame = Frame.at(pose.point(Vec(*origin)), pose.vector(Vec(*way)).unit())
        sizes = radius, radius if top is None else top, height
        return primitives.cone(name, frame, *(size * pose.scale for size in sizes))

    return make


def ball(center, radius):
    return lambda name, pose: primitives.sphere(name, pose.point(Vec(*center)), radius * pose.scale)


def built(pose, first, *steps):
    solid = first("base", pose)
    for index, (operation, make) in enumerate(steps):
        (solid,) = booleans.combine(solid, [make(f"tool{index}", pose)], operation)
    return solid


CUBE = box((0, 0, 0), (10, 10, 10))
BRACKET = CUBE, ("cut", box((2, -1, 2), (11, 11, 11)))
SHAFT = rod(ORIGIN, Z, 2, 10)
POSSIBLE = {
    "pin that grazes its shaft from inside": (100 * pi, rod(ORIGIN, Z, 4, 5), ("add", rod((2, 0, 2), Z, 2, 8))),
    "boss that grazes a wall from inside": (1000 + 12 * pi, CUBE, ("add", rod((2, 5, 6), Z, 2, 7))),
    "capsule": (40 * pi + 4 * BALL, SHAFT, ("add", ball((0, 0, 10), 2))),
    "ball on a bar's end": (160 + 4 * BALL, box((0, -2, -2), (10, 2, 2)), ("add", ball(ORIGIN, 2))),
    "equal cross holes": (
        1000 - 80 * pi + 128 / 3, CUBE, ("cut", rod((5, 5, -1), Z, 2, 12)), ("cut", rod((-1, 5, 5), X, 2, 12)),
    ),
    "countersink tangent to an edge": (1000 - 8 * pi / 3, CUBE, ("cut", rod((2, 5, 10), -Z, 2, 2, 0))),
    "dimple tangent to an edge": (1000 - 4 * BALL, CUBE, ("cut", ball((2, 5, 10), 2))),
    "almost coaxial": (60 * pi, SHAFT, ("add", rod((1e-6, 0, 5), Z, 2, 10))),
}  # fmt: skip
IMPOSSIBLE = {
    "rod lying on a face": (*BRACKET, ("add", rod((1, 5, 4), X, 2, 6))),
    "ball lying on a face": (*BRACKET, ("add", ball((3, 5, 4), 2))),
    "tangent holes": (CUBE, ("cut", rod((3, 5, -1), Z, 2, 12)), ("cut", rod((6, 5, -1), Z, 1, 12))),
    "holes that touch crosswise": (CUBE, ("cut", rod((3, 5, -1), Z, 2, 12)), ("cut", rod((6, -1, 5), Y, 1, 12))),
    "cavity that touches a face": (CUBE, ("cut", ball((5, 5, 2), 2))),
    "drill tip that touches a face": (CUBE, ("cut", rod((5, 5, 10), -Z, 2, 10, 0))),
    "corner to corner": (*BRACKET, ("add", box((2, 0, 5), (5, 3, 8))), ("add", box((5, 3, 2), (7, 5, 5)))),
}


@pytest.mark.parametrize("case", POSSIBLE)
def test_tangent_shapes_with_real_thickness_build(case):
    volume, *steps = POSSIBLE[case]
    for pose in POSES:
        assert built(pose, *steps).volume / pose.scale**3 == exactly(volume, rel=1e-5)


@pytest.mark.parametrize("case", IMPOSSIBLE)
def test_contact_along_a_line_or_at_a_point_is_refused(case):
    for pose in POSES:
        with pytest.raises(ModelloError, match="zero thickness"):
            built(pose, *IMPOSSIBLE[case])


def test_only_a_solid_of_revolution_is_reseamed():
    off_centre = built(POSES[2], SHAFT, ("cut", rod((1, 0, -1), Z, 0.5, 12)))
    assert reseamed(off_centre, 37) is off_centre
    for solid in built(POSES[2], SHAFT, ("cut", rod((0, 0, -1), Z, 1, 12))), ball((1, 2, 3), 2)("ball", POSES[2]):
        turned = reseamed(solid, 37)
        assert turned is not solid
        assert [*turned.box.low, *turned.box.high] == exactly([*solid.box.low, *solid.box.high])


@pytest.mark.parametrize("turn", range(0, 360, 45))
def test_a_counterbore_that_clips_a_ball_is_not_overlooked(turn):
    """The library can miss the loop where the counterbore crosses the ball, and cut only the bore."""
    outline = (0.5, -2, "floor"), (0.5, -1, "wall"), (1, -1, "shoulder"), (1, 0, "counterbore")
    tool = primitives.turned("hole", Frame.at(Vec(2, 1, 2), Z), outline, "mouth")
    body = reseamed(primitives.sphere("ball", ORIGIN, 2), turn)
    (result,) = booleans.combine(body, [tool], "cut")
    x, y = np.meshgrid(np.linspace(1, 3, 1001), np.linspace(0, 2, 1001))
    height, away = np.sqrt(np.maximum(4 - x * x - y * y, 0)), np.hypot(x - 2, y - 1)
    removed = np.where(away < 0.5, height, np.maximum(height - 1, 0) * (away < 1)).sum() * 0.002**2
    assert body.volume - result.volume == pytest.approx(removed, rel=2e-3)


def test_a_film_between_faces_that_almost_coincide_is_not_a_body():
    with pytest.raises(ModelloError, match="No material"):
        built(POSES[0], CUBE, ("intersect", box((1, 1, 10 - 5e-7), (5, 5, 12))))


def test_a_hole_that_a_tool_should_have_filled_is_noticed():
    pose = POSES[2]
    body, tool = built(pose, CUBE, ("cut", rod((5, 5, 4), Z, 0.2, 7))), box((1, 1, 1), (9, 9, 12))("tool", pose)
    (filled,) = booleans.combine(body, [tool], "add")
    assert filled.volume / pose.scale**3 == exactly(1128)
    (unfilled,) = booleans.combine(filled, [rod((5, 5, 4), Z, 0.2, 6)("drill", pose)], "cut")
    with pytest.raises(ModelloError, match="wrongly lost"):
        misplaced_material(body, [tool], "add", [unfilled])
