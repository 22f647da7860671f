"""Seeded random revolves, sweeps, lofts and threads at any size and place, each with its volume by formula."""

import itertools
from math import cos, dist, pi, radians, sin, sqrt, tan

import numpy as np

from modello.kernel.standards.fasteners import METRIC
from tests.support import circle, cmd, rectangle, sketch

MINOR = 5 * sqrt(3) / 8  # below the nominal diameter, in pitches


def bolt_radii(diameter, pitch):
    """The ISO 68-1 basic profile at even steps through one pitch."""
    stops = np.array([0, 2, 7, 11, 16]) / 16
    drops = np.array([0, 0, 1, 1, 0]) * MINOR * pitch / 2
    return diameter / 2 - np.interp((np.arange(16000) + 0.5) / 16000, stops, drops)


def bolt_area(diameter, pitch, stock, clearance=0):
    return pi * np.mean(np.minimum(bolt_radii(diameter, pitch) - clearance, stock / 2) ** 2)


def bore_area(diameter, pitch, stock, clearance=0):
    return pi * np.mean(np.maximum(bolt_radii(diameter, pitch) + clearance, stock / 2) ** 2)


class Dice:
    """Each method named in KINDS gives commands and the volume that they should make."""

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)
        self.size = self.pick(0.05, 1, 1, 3, 40)
        upright = self.pick(True, False)
        self.origin = np.zeros(3) if upright else self.rng.uniform(-300, 300, 3)
        self.x, self.y = np.eye(3)[:2] if upright else np.linalg.qr(self.rng.normal(size=(3, 2)))[0].T
        self.z = np.cross(self.x, self.y)
        self.axis = {"origin": self.at(0, 0, 0), "direction": self.z.tolist()}

    def pick(self, *options):
        return options[self.rng.integers(len(options))]

    def between(self, low, high):
        return float(self.rng.uniform(low, high))

    def at(self, x, y, z):
        return (self.origin + x * self.x + y * self.y + z * self.z).tolist()

    def level(self, height=0):
        return {"origin": self.at(0, 0, height), "normal": self.z.tolist(), "x_dir": self.x.tolist()}

    def meridian(self):
        return {"origin": self.at(0, 0, 0), "normal": (-self.y).tolist(), "x_dir": self.x.tolist()}

    def shape(self, r, u=0, kind=None):
        """Entities within r of their centre of area at (u, 0), and their area."""
        hexagon = [[u + r * cos(i * pi / 3), r * sin(i * pi / 3)] for i in range(6)]
        shapes = (
            ([circle(r, u)], pi),
            ([circle(r, u), circle(0.8 * r, u)], 0.36 * pi),
            ([rectangle(1.6 * r, 1.2 * r, u)], 1.92),
            ([rectangle(1.6 * r, 1.2 * r, u, radius=0.2 * r), circle(0.3 * r, u)], 1.76 - 0.05 * pi),
            ([{"type": "ellipse", "center": [u, 0], "radii": [r, r / 2]}], pi / 2),
            ([{"type": "polygon", "points": hexagon}], 1.5 * sqrt(3)),
        )
        entities, area = self.pick(*shapes) if kind is None else shapes[kind]
        return entities, area * r**2

    def revolve(self):
        radius, angle = self.size * self.between(1.01, 9), self.pick(360, 180, -90, self.between(-360, 360))
        entities, area = self.shape(self.size, radius)
        commands = sketch(self.meridian(), *entities), cmd("revolve", sketch="s", axis=self.axis, angle=angle)
        return commands, area * radius * radians(abs(angle))

    def pipe(self):
        entities, area = self.shape(self.size)
        points, bend = [np.zeros(3), np.array([0, 0, 12.0])], self.pick(None, 1.05, 3)
        for _ in range(self.pick(1, 2, 4)):
            way = np.array([*self.rng.normal(size=2), self.between(0.6, 2)])
            points.append(points[-1] + 18 * way / np.linalg.norm(way))
        ways = [(b - a) / dist(a, b) for a, b in itertools.pairwise(points)]
        turns = [np.arccos(a @ b) for a, b in itertools.pairwise(ways)]
        length = 18 * len(ways) - 6 + (bend or 0) * sum(turn - 2 * tan(turn / 2) for turn in turns)
        path = {"points": [self.at(*p * self.size) for p in points], "bend_radius": bend and bend * self.size}
        return (sketch(self.level(), *entities), cmd("sweep", sketch="s", path=path)), area * length * self.size

    def spring(self):
        radius, turns = self.size * self.pick(1.1, 4, 30), self.pick(1, 3, self.between(0.1, 12))
        entities, area = self.shape(self.size, radius)
        helix = {"radius": radius, "pitch": self.size * self.pick(2.002, 3, 25), "turns": turns, "axis": self.axis}
        path = {"helix": helix | {"left_handed": self.pick(True, False)}}
        return (sketch(self.meridian(), *entities), cmd("sweep", sketch="s", path=path)), area * 2 * pi * radius * turns

    def groove(self):
        """A round or square wire, half sunk in a rod, running out through both ends."""
        s, radius, pitch = self.size, self.size * self.pick(3, 8), self.size * self.between(2.3, 5)
        sign, height = self.pick(-1, -1, 1), pitch * self.pick(1, 1.6)
        wire, half, middle = self.pick((circle(s, radius), pi / 2, 4 / 3 / pi), (rectangle(2 * s, s, radius), 1, 0.5))
        low, turns = (pitch / 2, height / pitch + 1) if sign < 0 else (-pitch, height / pitch)
        length = height if sign < 0 else height + 2 * pitch
        rod = cmd("cylinder", radius=radius, height=length, origin=self.at(0, 0, low), direction=self.z.tolist())
        path = {"helix": {"radius": radius, "pitch": pitch, "turns": turns, "axis": self.axis}}
        sweep = cmd("sweep", sketch="s", path=path, operation="cut" if sign < 0 else "add")
        change = half * s**2 * 2 * pi * (radius + sign * middle * s) * height / pitch
        return (rod, sketch(self.meridian(), wire), sweep), pi * radius**2 * length + sign * change

    def loft(self):
        kind, radii = self.pick(*range(6)), [self.size * self.between(2, 6) for _ in range(self.pick(2, 3, 4))]
        step, unit = self.size * self.pick(-8, 1, 30), self.shape(1, kind=kind)[1]
        shapes = (self.shape(r, self.size * self.between(-2, 2), kind)[0] for r in radii)
        sections = [sketch(self.level(i * step), *entities, id=f"s{i}") for i, entities in enumerate(shapes)]
        volume = sum(unit * abs(step) * (a * a + a * b + b * b) / 3 for a, b in itertools.pairwise(radii))
        return (*sections, cmd("loft", sketches=[section["id"] for section in sections], ruled=True)), volume

    def twist(self):
        entities, area = self.shape(self.size, self.size * self.pick(0, 0.5, 3))
        distance, twist = self.size * self.pick(-5, 1, 20), self.pick(90, -360, self.between(-800, 800))
        extrude = cmd("extrude", sketch="s", distance=distance, twist=twist, twist_center=[0, 0])
        return (sketch(self.level(), *entities), extrude), area * abs(distance)

    def thread(self):
        size = self.pick(*METRIC)
        diameter, pitch, tap = METRIC[size][:3]
        outside, clearance = self.pick(True, False), self.pick(0, 0, 0.12 * pitch)
        stock = diameter if outside else self.pick(tap, diameter - MINOR * pitch)
        height, bevel = pitch * self.pick(3, 4.5, self.between(2, 7)), pitch * self.pick(0, MINOR / 2, 0.3, 1)
        stopped, length = self.pick(True, False), self.pick(None, None, pitch * 1.5)
        wall, tip = stock / 2, stock / 2 + (-bevel if outside else bevel)
        top = [[tip, height], [wall, height - bevel]] if bevel else [[wall, height]]
        if outside:
            points = [
                [0, height],
                *top,
                [wall, 0],
                *([[diameter, 0], [diameter, -2], [0, -2]] if stopped else [[0, 0]]),
            ]
        else:
            foot = [[0, 0], [0, -2], [diameter, -2]] if stopped else [[diameter, 0]]
            points = [[diameter, height], *top, [wall, 0], *foot]
        area, run = bolt_area if outside else bore_area, length or height
        stocks = 2 * (wall + (tip - wall) * (np.arange(200) + 0.5) / 200)
        core = bevel * np.mean([area(diameter, pitch, own, clearance) for own in stocks])
        core += (run - bevel) * area(diameter, pitch, stock, clearance) + (height - run) * pi * wall**2
        volume = (core if outside else pi * diameter**2 * height - core) + stopped * 2 * pi * diameter**2
        start = {"length": length, "start": {"type": "plane", "near": self.at(0, 0, 9 * height)}} if length else {}
        options = {"size": size, "clearance": clearance, "left_handed": self.pick(False, True), **start}
        return (
            sketch(self.meridian(), {"type": "polygon", "points": points}),
            cmd("revolve", sketch="s", axis=self.axis),
            cmd("thread", face={"type": "cylinder", "diameter": stock}, **options),
        ), volume


KINDS = "revolve", "pipe", "spring", "groove", "loft", "twist", "thread"


def case(kind, seed):
    return getattr(Dice([KINDS.index(kind), seed]), kind)()
