"""What the makers of random steps draw from: numbers, and the places that the model offers."""

import math
from dataclasses import dataclass, field

import numpy as np

from tests.fuzz.laws.templates import Angle, Either, Length, padded
from tests.support import cmd, param

AXES = {"X": [1, 0, 0], "Y": [0, 1, 0], "Z": [0, 0, 1]}


class Unsuited(Exception):
    """The model has nothing for this step to work on."""


@dataclass
class Site:
    """A plane with the documented u and v, and the stretch of it on which a face lies."""

    reference: object
    center: np.ndarray
    normal: np.ndarray
    reach: float = 10.0

    @property
    def u(self):
        u = np.cross([0, 0, 1], self.normal)
        return u / np.linalg.norm(u) if np.linalg.norm(u) > 1e-6 else np.array([1.0, 0, 0])

    @property
    def v(self):
        return np.cross(self.normal, self.u)

    def world(self, u, v, height=0.0):
        return self.normal * (self.normal @ self.center + height) + self.u * u + self.v * v

    def point(self, u, v):
        """Replies are rounded, so a world point is exactly the same only on a plane along the axes."""
        is_square = np.abs(self.normal).max() == 1
        return Either([[u, v]], (self.world(u.value, v.value).tolist(),) * int(is_square))

    def given(self, move=lambda point: point, height=0.0):
        """As a plane in the world, which `move` may place elsewhere."""
        origin = self.world(0, 0, height)
        normal, u = (move(origin + way) - move(origin) for way in (self.normal, self.u))
        return {"origin": move(origin).tolist(), "normal": normal.tolist(), "x_dir": u.tolist()}


@dataclass
class Original:
    """Features that can be repeated. `written_out(move, id)` gives the commands of one copy, or None."""

    features: list
    written_out: object
    site: Site
    center: np.ndarray


@dataclass
class Drafting:
    """One transaction in the making."""

    history: object
    id: str
    before: str | None = None
    commands: list = field(default_factory=list)
    original: Original | None = None
    copies: list | None = None  # of a pattern or mirror, the commands that do the same

    def __post_init__(self):
        self.rng, self.parameters = self.history.rng, []

    def chance(self, share):
        return self.rng.random() < share

    def pick(self, options):
        if not (options := list(options)):
            raise Unsuited
        return self.rng.choice(options)

    def length(self, *choices, held=0.2, kind=Length):
        """With the chance `held`, it is a new parameter."""
        value = self.pick(choices)
        if not self.chance(held):
            return kind(value)
        name = f"{kind.__name__.lower()}_{self.id}_{len(self.parameters)}"
        self.parameters.append(param(name, kind(value)))
        return kind(value, name)

    def angle(self, *choices):
        return self.length(*choices, held=0.4, kind=Angle)

    def add(self, kind, suffix="", /, **input):
        self.commands.append(cmd(kind, self.id + suffix, self.before) | {"input": input})
        return padded(self.id + suffix)

    def find(self, kind, **conditions):
        return self.history.pages("find", "matches", select={"kind": kind, **conditions}, before=self.before)

    def body(self):
        return self.pick(self.find("body"))["name"]

    def named(self, match):
        """By name, or by a selector that finds it alone."""
        selector = {"type": match["type"], "near": match["center"]}
        kind = "face" if "area" in match else "edge"
        alone = [found["name"] for found in self.find(kind, **selector)] == [match["name"]]
        return Either(padded(match["name"]).lasting, (selector,) * alone)

    def flat_face(self, body, **conditions):
        faces = [face for face in self.find("face", type="plane", body=body, **conditions) if "normal" in face]
        if not faces:
            raise Unsuited
        return self.rng.choices(faces, [face["area"] for face in faces])[0]

    def site(self, body):
        face = self.flat_face(body)
        normal = np.array(face["normal"])
        return Site(
            self.named(face), np.array(face["center"]), normal / np.linalg.norm(normal), math.sqrt(face["area"]) / 4
        )

    def spot(self, site, held=0.2):
        """(u, v) on a grid, near the middle of the face."""
        near = (site.center @ way + self.rng.uniform(-1, 1) * site.reach for way in (site.u, site.v))
        return tuple(self.length(round(value), held=held) for value in near)

    def inside(self, body):
        (found,) = self.find("body", body=body)
        return [round(c + self.rng.uniform(-0.4, 0.4) * s) for c, s in zip(found["center"], found["size"], strict=True)]

    def direction(self, way=None):
        way = np.array(way if way is not None else AXES[self.pick("XYZ")], float)
        words = [sign + word for word, axis in AXES.items() for sign, s in (("", 1), ("-", -1)) if way @ axis == s]
        return Either([*words, way.tolist(), (way * 4).tolist()])
