"""Random numbers that favour coincidence, and the pose in which a model is written down."""

import random
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from tests.fuzz import meshes
from tests.support import cmd


@dataclass(frozen=True)
class Pose:
    """The shadow stays on its grid, where coincidence is exact; only the commands are turned, moved and scaled."""

    turn: np.ndarray
    shift: np.ndarray
    scale: float

    @staticmethod
    def random(rng):
        scale = rng.choice([0.1, 0.37, 1, 1, 1, 2.54, 10, 100, 1000])
        axis = [rng.gauss(0, 1) for _ in range(3)] if rng.random() < 0.7 else rng.choice(meshes.AXES)
        turn = meshes.rotation(axis, rng.choice([0, 0, 0, 30, 45, 90, rng.uniform(0, 360), rng.uniform(0, 360)]))
        shift = np.array([rng.uniform(-30, 30) for _ in range(3)]) * scale * rng.choice([0, 1])
        return Pose(turn[:, :3], shift, scale)

    def length(self, value):
        return (np.array(value, float) * self.scale).tolist()

    def way(self, direction):
        return (self.turn @ direction).tolist()

    def point(self, point):
        return (np.array(point) @ self.turn.T * self.scale + self.shift).tolist()

    def local(self, point):
        return (np.array(point) - self.shift) / self.scale @ self.turn

    def plane(self, frame):
        return {"origin": self.point(frame[:, 3]), "normal": self.way(frame[:, 2]), "x_dir": self.way(frame[:, 0])}

    def axis(self, origin, direction):
        return {"origin": self.point(origin), "direction": self.way(direction)}

    def near(self, point):
        return {"near": self.point(point)}


@dataclass
class Step:
    """Commands and what they mean. One of `tools`, `result` and `within` is given."""

    commands: list
    tools: Callable | None = None  # from the body before, the shapes that `operation` applies
    operation: str = "add"
    result: Callable | None = None  # from the body before, the body after; None where the sizes cannot fit
    within: Callable | None = None  # from the meshes before and after, a complaint or None
    portable: bool = False  # it means the same on any body
    crisp: bool = True  # the mesh touches itself only where the true shape does
    placed: bool = True  # the mesh has the right place, not only the right volume
    sag: float = 0.0  # how far the mesh may lie from the true surface
    stock: tuple | None = None  # of a plain block or rod, what the known edits need

    @property
    def kind(self):
        return self.commands[-1]["command"].removeprefix("feature.")


@dataclass
class Draw:
    """All that one step is drawn from. Drawn again with another `stretch`, it gives an edit of that step."""

    seed: float
    id: str
    pose: Pose
    body: object
    steps: tuple
    places: list
    sizes: list
    find: Callable
    stretch: float = 0.0
    nudged: bool = field(default=False, init=False)

    def __post_init__(self):
        self.rng = random.Random(self.seed)
        self.pick, self.leading = self.rng.choice, None
        self.new_places, self.new_sizes = [[], [], []], []

    def chance(self, share):
        return self.rng.random() < share

    def nudge(self):
        if not self.chance(0.025):
            return 0.0
        self.nudged = True
        return self.pick([-1, 1]) * self.pick([1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2]) / self.pose.scale

    def size(self, *choices):
        known = self.sizes + self.new_sizes
        value = self.pick(known) if known and self.chance(0.3) else self.pick(choices or [1, 1.5, 2, 2, 3, 4, 5])
        self.new_sizes.append(value)
        return self.lead(value) + self.nudge()

    def lead(self, value):
        """The first size of a step is the one that edits change."""
        if self.leading is None:
            value = self.leading = max(value + self.stretch, 0.25)
        return value

    def point(self, reach=0.0):
        """On the grid, level with something there, or `reach` away from it, so that a round shape is tangent."""
        low, high = meshes.bounds(self.body) if self.body else np.zeros((2, 3))
        point = []
        for axis in range(3):
            roll, level = self.rng.random(), self.pick(self.places[axis] or [0.0])
            grid = float(round(self.rng.uniform(low[axis], high[axis])))
            point.append(grid if roll < 0.45 else level if roll < 0.85 else level + self.pick([-1, 1]) * reach)
        self.mark(point, reach)
        return np.array([value + self.nudge() for value in point])

    def mark(self, point, reach=0.0):
        for axis, value in enumerate(point):
            self.new_places[axis] += [value, value, value - reach, value + reach]

    def way(self, oblique=0.1):
        way = self.pick([0, 1, 2, 2])
        if self.chance(oblique):
            self.nudged = True
            way = meshes.AXES[way] + meshes.AXES[way - 1] * self.pick([1, -1, 0.75, 0.1, 1e-3, 1e-6])
            return way / np.linalg.norm(way)
        return meshes.AXES[way] * self.pick([1, 1, -1])

    def operation(self):
        return self.pick(["add"] * 5 + ["cut"] * 5 + ["intersect"]) if self.body else "new"

    def command(self, kind, suffix="", **input):
        return cmd(kind, self.id + suffix, **{name: value for name, value in input.items() if value is not None})

    def sketch(self, frame, entities, suffix="s"):
        return self.command("sketch.create", suffix, plane=self.pose.plane(frame), entities=entities)

    def adding(self, commands, tool, **facts):
        """A step whose last command makes this shape."""
        operation = commands[-1]["input"]["operation"] = self.operation()
        if operation != "new" and self.chance(0.08):
            commands[-1]["input"]["operation"] = "new"
            commands.append(self.command("boolean", "b", operation=operation, body="f0", tools=[self.id]))
        return Step(commands, lambda _: [tool], operation, portable=True, **facts)
