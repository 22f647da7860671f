"""Seeded ordinary parts with one blend each, and the volume that a closed form gives for it.

`python -m tests.kernel.geometry.blends.parts COUNT` runs as many as you like, and counts the outcomes.
"""

import random
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from math import acos, atan2, cos, dist, pi, sin, sqrt, tan

from modello.kernel.base.errors import ModelloError
from modello.kernel.workspace.workspace import Workspace
from tests.support import CORNER, Part, block, cmd, rectangle, sketch


@dataclass
class Case:
    title: str
    commands: list
    before: float
    change: float | None  # None where the blend must be refused


class Dice(random.Random):
    """Picks the scale, the kind of blend and its size."""

    def __init__(self, seed):
        super().__init__(seed)
        self.unit = self.choice([0.01, 0.1, 1, 1, 1, 30])
        self.round = self.random() < 0.65
        self.fit = self.choice(["loose", "loose", "exact", "exact", "close", "over"])

    def length(self, low, high):
        return round(self.uniform(low, high), self.choice([0, 3])) * self.unit

    def size(self, limit, reachable=True):
        """Where `limit` is only a safe size and not the true limit, the size stays below it."""
        self.fit = self.fit if reachable else "loose"
        share = {"loose": self.uniform(0.05, 0.95), "exact": 1, "close": 0.999, "over": self.uniform(1.002, 1.3)}
        self.s = s = limit * share[self.fit]
        # A blend of square edges moves each slice's outline in by some d. These are the integrals of d and of d².
        self.first, self.second = (CORNER * s**2, (5 / 3 - pi / 2) * s**3) if self.round else (s**2 / 2, s**3 / 3)
        return s

    def rim(self, perimeter, turning=pi):
        """What a blend takes from an outline. `turning` adds up tan(turn / 2) for corners and turn / 2 for arcs."""
        return perimeter * self.first - turning * self.second

    def corner(self, turn):
        """The area that a blend takes from a corner, which is negative for an inner one."""
        return self.s**2 * (tan(turn / 2) - turn / 2 if self.round else sin(turn) / 2)


def edges_of(*faces):
    return [{"of": face} for face in faces]


def blocks(d):
    a, b, h = d.length(20, 60), d.length(12, 40), d.length(4, 30)
    way = d.choice(["one", "pair", "uprights", "top", "both", "all", "corner"])
    limits = {"one": min(b, h), "pair": min(b, h / 2), "uprights": min(a, b) / 2, "top": min(a / 2, b / 2, h)}
    s = d.size(min(a, b, h) if way == "corner" else limits.get(way, min(a, b, h) / 2))
    ball = (1 - pi / 6) * s**3 if d.round else 5 / 6 * s**3
    front, left = "base.front|base.top", "base.front|base.left"
    edges, removed = {
        "one": ([front], a * d.first),
        "pair": ([front, "base.front|base.bottom"], 2 * a * d.first),
        "uprights": ([left, "base.front|base.right", "base.back|base.left", "base.back|base.right"], 4 * h * d.first),
        "top": (edges_of("base.top"), d.rim(2 * (a + b), 4)),
        "both": (edges_of("base.top", "base.bottom"), 2 * d.rim(2 * (a + b), 4)),
        "all": ([{}], 4 * (a + b + h - 6 * s) * d.first + 8 * ball),
        "corner": ([front, left, "base.left|base.top"], (a + b + h - 3 * s) * d.first + ball),
    }[way]
    return way, [block(a, b, h)], edges, a * b * h, -removed


def outline(points):
    """A polygon's area, the length of each side, and the turn at the start of each."""
    sides = [(p, points[(i + 1) % len(points)]) for i, p in enumerate(points)]
    headings = [atan2(q[1] - p[1], q[0] - p[0]) for p, q in sides]
    turns = [(heading - headings[i - 1] + pi) % (2 * pi) - pi for i, heading in enumerate(headings)]
    return sum(p[0] * q[1] - p[1] * q[0] for p, q in sides) / 2, [dist(p, q) for p, q in sides], turns


def prism(points, height):
    return [
        sketch("XY", {"type": "polygon", "id": "p", "points": points}),
        cmd("extrude", "e", sketch="s", distance=height),
    ]


def polygons(d):
    count, radius, h = d.randint(3, 8), d.length(20, 40), d.length(2, 12)
    while True:
        angles = [2 * pi * (i + d.uniform(-0.2, 0.2)) / count for i in range(count)]
        radii = [radius * d.uniform(0.5 if count > 4 else 0.9, 1) for _ in angles]
        points = [[r * cos(angle), r * sin(angle)] for r, angle in zip(radii, angles, strict=True)]
        area, lengths, turns = outline(points)
        if min(map(abs, turns)) > 0.15:
            break
    bites = [abs(tan(turn / 2)) if d.round else 1 for turn in turns]
    widest = min(length / (bites[i] + bites[(i + 1) % count]) for i, length in enumerate(lengths))
    safe = min(radius / 6, min(lengths) / 5, widest)
    way = d.choice(["uprights", "top", "both", "all"] if d.round else ["uprights", "top", "both"])
    if way == "uprights":
        d.size(min(widest, radius / 2), widest < radius / 2)
        edges = [f"e.side(p.{i + 1}of{count})|e.side(p.{(i + 1) % count + 1}of{count})" for i in range(count)]
        return way, prism(points, h), edges, area * h, -h * sum(map(d.corner, turns))
    deepest = h if way == "top" else h / 2
    s = d.size(min(deepest, safe), deepest * 1.3 < safe)
    if way == "all":
        perimeter = sum(lengths) - s * sum(2 * bite - abs(turn) for bite, turn in zip(bites, turns, strict=True))
        return way, prism(points, h), [{}], area * h, -h * sum(map(d.corner, turns)) - 2 * d.rim(perimeter)
    faces = ["e.end"] if way == "top" else ["e.end", "e.start"]
    removed = len(faces) * d.rim(sum(lengths), sum(tan(turn / 2) for turn in turns))
    return way, prism(points, h), edges_of(*faces), area * h, -removed


def brackets(d):
    a, b, t, h = d.length(25, 50), d.length(20, 40), d.length(2, 6), d.length(15, 40)
    commands, before = prism([[0, 0], [a, 0], [a, t], [t, t], [t, b], [0, b]], h), (a + b - t) * t * h
    way = d.choice(["inner", "outer", "side", "all"] if d.round else ["inner", "outer", "side"])
    if way == "inner":
        d.size(min(a, b) - t)
        return way, commands, [{"convex": False}], before, d.first * h
    if way == "outer":
        d.size(1.5 * t, False)
        return way, commands, ["e.side(p.1of6)|e.side(p.6of6)"], before, -d.first * h
    s = d.size(t / 2)
    if way == "side":
        return way, commands, edges_of("e.end"), before, -d.rim(2 * (a + b), 4)
    return way, commands, [{}], before, -4 * d.first * h - 2 * d.rim(2 * (a + b) - 6 * s * (2 - pi / 2))


def turned_parts(d):
    radius, h = d.length(5, 20), d.length(4, 50)
    rod, way = cmd("cylinder", "c", radius=radius, height=h), d.choice(["end", "both", "tube"])
    if way == "tube":
        bore = radius * d.uniform(0.3, 0.9)
        d.size(min(h, (radius - bore) / 2))
        commands = [rod, cmd("hole", "h", face="c.top", at=[[0, 0]], radius=bore)]
        return way, commands, edges_of("c.top"), pi * (radius**2 - bore**2) * h, -d.rim(2 * pi * (radius + bore), 0)
    faces = ["c.top"] if way == "end" else ["c.top", "c.bottom"]
    d.size(min(radius, h / len(faces)))
    return way, [rod], edges_of(*faces), pi * radius**2 * h, -len(faces) * d.rim(2 * pi * radius)


def bosses_and_pockets(d):
    side, t, a, b, h = 120 * d.unit, d.length(14, 20), d.length(12, 30), d.length(10, 20), d.length(2, 10)
    is_boss, shape = d.random() < 0.5, d.choice(["round", "square", "rounded"])
    corner = min(a, b) / 2 * d.choice([1, d.uniform(0.6, 0.9)])
    figure, area, perimeter, turning, widest = {
        "round": ({"type": "circle", "center": [0, 0], "radius": a / 2}, pi * a**2 / 4, pi * a, pi, a / 2),
        "square": (rectangle(a, b), a * b, 2 * (a + b), 4, min(a, b) / 2),
        "rounded": (
            rectangle(a, b, radius=corner),
            a * b - 4 * CORNER * corner**2, 2 * (a + b) - 8 * CORNER * corner, pi, corner,
        ),
    }[shape]  # fmt: skip
    sign = 1 if is_boss else -1
    commands = [
        block(side, side, t, centered=True),
        sketch("base.top", figure),
        cmd("extrude", "e", sketch="s", distance=sign * h, operation="add" if is_boss else "cut"),
    ]
    foot = {"of": "base.top", "created_by": "e"}
    way = d.choice(["foot", "end", "both", "all"] if shape == "square" and d.round else ["foot", "end", "both"])
    deepest = h if way in ("foot", "end") else h / 2
    is_limit = shape != "rounded" or deepest * 1.3 < widest
    s = d.size(deepest) if way == "foot" else d.size(min(deepest, widest), is_limit)
    if way == "all":
        perimeter, turning = perimeter - 8 * CORNER * s, pi
    at_foot, at_end = d.rim(perimeter, -turning), -d.rim(perimeter, turning)
    edges, change = {
        "foot": ([foot], at_foot),
        "end": (edges_of("e.end"), at_end),
        "both": ([foot, {"of": "e.end"}], at_foot + at_end),
        "all": ([{"created_by": "e"}], at_foot + at_end - 4 * d.first * h),
    }[way]
    title = f"{shape} {'boss' if is_boss else 'pocket'} {way}"
    return title, commands, edges, side**2 * t + sign * area * h, sign * change


def integral(function, low, high, steps=4000):
    """Smooth enough for square roots at both ends."""
    angles = [pi * (i + 0.5) / steps for i in range(steps)]
    return sum(function(low + (high - low) * (1 - cos(a)) / 2) * sin(a) for a in angles) * (high - low) * pi / steps / 2


def depth_at(d, distance):
    """How deep the blend of a square edge lies, at a distance from the edge along one face."""
    if distance >= d.s:
        return 0.0
    return d.s - (sqrt(d.s**2 - (d.s - distance) ** 2) if d.round else distance)


def tight_corners(d):
    a, b, h, corner = d.length(30, 60), d.length(25, 40), d.length(4, 9), d.length(1, 3)
    s = d.size(h) if d.random() < 0.7 else d.size(corner, False)
    commands = [sketch("XY", rectangle(a, b, radius=corner)), cmd("extrude", "e", sketch="s", distance=h)]

    def area(inset):
        return (a - 2 * inset) * (b - 2 * inset) - 4 * CORNER * max(corner - inset, 0) ** 2

    removed = integral(lambda z: area(0) - area(depth_at(d, z)), 0, s)
    return "top", commands, edges_of("e.end"), area(0) * h, -removed


def obstacles(d):
    a, b, t, h = d.length(30, 60), d.length(25, 40), d.length(10, 14), d.length(10, 15)
    s = d.size(9 * d.unit, False)
    radius = d.length(1, 3)
    y = radius + s * d.uniform(0.05, 0.9)
    over = integral(lambda v: depth_at(d, v) * 2 * sqrt(max(radius**2 - (v - y) ** 2, 0)), y - radius, y + radius)
    way = d.choice(["hole under a round", "boss on a round", "hole under a cove", "boss in a cove"])
    commands, before, wall = [block(a, b, t)], a * b * t, 0
    if "cove" in way:
        wall = 3 * d.unit
        commands, before = [*commands, block(a, wall, h, "wall", origin=[0, 0, t])], before + a * wall * h
    if "hole" in way:
        commands.append(cmd("hole", "h", face="base.top", at=[[a / 3, y + wall]], radius=radius))
    else:
        commands.append(cmd("cylinder", "h", origin=[a / 3, y + wall, t], radius=radius, height=t))
    before += pi * radius**2 * t * (-1 if "hole" in way else 1)
    edge = "wall.back|base.top" if wall else "base.front|base.top"
    return way, commands, [edge], before, (a * d.first - over) * (1 if wall else -1)


def trays(d):
    a, b, h, t = d.length(30, 60), d.length(25, 40), d.length(10, 20), d.length(1, 4)
    commands = [block(a, b, h), block(a - 2 * t, b - 2 * t, h, "in", origin=[t, t, t], operation="cut")]
    before, way = a * b * h - (a - 2 * t) * (b - 2 * t) * (h - t), d.choice(["outer", "inner", "rim"])
    d.size(t / 2 if way == "rim" else t)
    outer, inner = d.rim(2 * (a + b), 4), d.rim(2 * (a + b) - 8 * t, -4)
    edges = {"of": "base.top"} | {"outer": {"created_by": "base"}, "inner": {"created_by": "in"}, "rim": {}}[way]
    return way, commands, [edges], before, -{"outer": outer, "inner": inner, "rim": outer + inner}[way]


def flats(d):
    """A shaft with a flat, whose straight edges lie between a plane and a cylinder."""
    radius, h = d.length(5, 20), d.length(10, 30)
    x = radius * d.uniform(0, 0.7)
    d.round = True
    s = d.size((radius + x) / 2, False)
    cut = block(radius, 4 * radius, h, "flat", origin=[x, -2 * radius, 0], operation="cut")
    y = sqrt((radius - s) ** 2 - (x - s) ** 2)
    angle = atan2(y, x - s)
    before = radius**2 * (pi - acos(x / radius)) + x * sqrt(radius**2 - x**2)
    after = radius**2 * (pi - angle) + s**2 * angle + y * (x + s)
    return (
        "edges",
        [cmd("cylinder", "c", radius=radius, height=h), cut],
        [{"between": ["c.side", "flat.left"]}],
        before * h,
        (after - before) * h,
    )


FAMILIES = [blocks, polygons, brackets, turned_parts, bosses_and_pockets, tight_corners, obstacles, trays]
FAMILIES += [blocks, polygons, bosses_and_pockets, flats]


def case(seed):
    d, family = Dice(seed), FAMILIES[seed % len(FAMILIES)]
    way, commands, edges, before, change = family(d)
    if d.random() < 0.6:
        turn = {"axis": [d.uniform(-1, 1) for _ in "xyz"], "angle": d.uniform(5, 175)}
        far = d.choice([0, 100, 10_000])
        commands.append(cmd("transform", "move", rotate=turn, translate=[d.uniform(-far, far) for _ in "xyz"]))
    blend = cmd("fillet", "f", edges=edges, radius=d.s) if d.round else cmd("chamfer", "f", edges=edges, distance=d.s)
    title = f"{family.__name__}, {way}, {blend['command']}, {d.fit}, scale {d.unit}"
    return Case(title, [*commands, blend], before, None if d.fit == "over" else change)


def verdict(case, volume):
    """`volume` is None after a refusal."""
    if volume is None:
        return "right" if case.change is None else "refused"
    if case.change is None or abs(volume - case.before - case.change) > 1e-4 * abs(case.change) + 1e-7 * case.before:
        return "wrong"
    return "right"


def outcome(workspace, case):
    part = Part(workspace, *case.commands[:-1])
    try:
        return verdict(case, part.run(case.commands[-1])["volume"])
    except ModelloError as error:
        return verdict(case, None) if error.code == "geometry_failed" else error.code


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Workspace([folder], confined=True, shared=False) as workspace:
        print(Counter(outcome(workspace, case(seed)) for seed in range(int(sys.argv[1]))))
