"""The mesh for display and the one in a file hold their tolerances, at points on the exact faces."""

from math import cos, pi, sin

import pytest

from modello.kernel.engine.regeneration.cache import Cache
from modello.kernel.engine.regeneration.evaluator import Evaluator
from modello.kernel.geometry.mesh import tessellation
from tests.kernel.features.sweep_cases import KINDS, Dice
from tests.kernel.geometry.mesh.judging import distances, exact_points, printed
from tests.support import block, circle, cmd, sketch, tries


class Shapes(Dice):
    """More kinds, whose volumes no formula gives."""

    def smooth_loft(self):
        sections = [
            sketch(self.level(8 * self.size * n), *self.shape(self.size * self.between(3, 5), kind=kind)[0], id=f"s{n}")
            for n, kind in enumerate(self.pick((0, 0, 0, 0), (0, 4, 0), (2, 0), (5, 4)))
        ]
        return (*sections, cmd("loft", sketches=[section["id"] for section in sections])), None

    def dome(self):
        core, width, rise = (self.size * value for value in (self.pick(0, 0, 4.5), 20, self.between(1, 30)))
        steps = [[0, rise]] * bool(core) + [[0, -self.size], [core + width, -self.size], [core + width, 0]]
        arc = {"type": "ellipse", "center": [core, 0], "radii": [width, rise], "start_angle": 0, "end_angle": 90}
        outline = sketch(self.meridian(), {"type": "path", "start": [core, rise], "steps": steps}, arc)
        return (outline, cmd("revolve", sketch="s", axis=self.axis, angle=self.pick(360, 360, 140))), None

    def vase(self):
        wall = [[self.size * self.between(3, 6), 4 * self.size * n] for n in range(5)]
        rest = {"type": "path", "start": wall[-1], "steps": [[0, wall[-1][1]], [0, 0], wall[0]]}
        outline = sketch(self.meridian(), {"type": "spline", "points": wall}, rest)
        return (outline, cmd("revolve", sketch="s", axis=self.axis)), None

    def rounded_block(self):
        sizes = [self.size * self.between(6, 20) for _ in range(3)]
        return (block(*sizes), cmd("fillet", edges=[{}], radius=self.size * self.between(0.1, 2.5))), None

    def blended_tee(self):
        s, lean = self.size, self.between(0, 0.4)
        run = cmd("cylinder", "run", radius=6 * s, height=40 * s, origin=[-20 * s, 0, 0], direction="X")
        branch = cmd("cylinder", "branch", radius=s * self.between(2, 4), height=15 * s, direction=[lean, 0, 1])
        return (run, branch, cmd("fillet", edges=["run.side|branch.side"], radius=s * self.between(0.3, 1.5))), None

    def blended_pebble(self):
        radii = [self.size * self.between(9, 11) for _ in range(6)]
        points = [[r * cos(n * pi / 3), r * sin(n * pi / 3)] for n, r in enumerate(radii)]
        outline = sketch("XY", {"type": "spline", "points": [*points, points[0]]}, circle(2 * self.size))
        blend = cmd("fillet", edges=[{"of": "top"}], radius=self.size * self.between(0.3, 2))
        return (outline, cmd("extrude", sketch="s", distance=5 * self.size), blend), None


ALL = *KINDS, "smooth_loft", "dome", "vase", "rounded_block", "blended_tee", "blended_pebble"


def solid_of(new, kind, seed):
    commands, _ = getattr(Shapes([99, ALL.index(kind), seed]), kind)()
    (body,) = Evaluator(Cache(None)).build(new(*commands).log).model.bodies.values()
    return body.solid


@pytest.mark.parametrize("seed", range(tries(1, 6)))
@pytest.mark.parametrize("kind", ALL)
def test_both_meshes_hold_their_tolerance(new, kind, seed):
    solid = solid_of(new, kind, seed)
    points, shown = exact_points(solid), tessellation(solid)
    assert distances(points, shown.points, shown.triangles).max() <= solid.box.diagonal / 1500
    read, reply = printed(solid, tolerance=(tolerance := solid.box.diagonal / 5000))
    assert distances(points, read.vertices, read.faces).max() <= tolerance
    assert reply.keys() == {"triangles", "tolerance"}
