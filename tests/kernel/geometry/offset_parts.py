"""Seeded random parts to shell, draft or taper, each with its volume from arithmetic or from meshes."""

import random
from math import cos, pi, radians, sin, sqrt, tan

import numpy as np
from manifold3d import CrossSection, JoinType, Manifold

from tests.support import CORNER, block, circle, cmd, rectangle, sketch

SEGMENTS = 720
SIDES = ["base.left", "base.right", "base.front", "base.back"]


def integral(area, low, high, steps=20000):
    heights = low + (np.arange(steps) + 0.5) * (high - low) / steps
    return float(area(heights).sum()) * (high - low) / steps if high > low else 0.0


def shelled(rng, commands, moved, openings, thickness, outward=None):
    """`moved(d)` is the volume with every wall moved inward by d. The expected volume is None if nothing is hollow."""
    outward = rng.random() < 0.2 if outward is None else outward
    cavity = moved(-thickness if outward else thickness)
    scale = rng.choice([1, 1, 1, 0.1, 20])
    if rng.random() < 0.5 or scale != 1:
        turn = {"axis": [rng.uniform(-1, 1) for _ in range(3)], "angle": rng.uniform(0, 360)}
        shift = [rng.uniform(-300, 300) for _ in range(3)]
        commands = [*commands, cmd("transform", body="base", rotate=turn, translate=shift, scale=scale)]
    shell = cmd("shell", "sh", thickness=thickness * scale, open=openings, outward=outward, allow_split=True)
    return [*commands, shell], abs(moved(0) - cavity) * scale**3 if cavity > 1e-6 else None


def tray(rng):
    """A block with rounded uprights, and a draft or a blend round its bottom or both ends."""
    length, width, height = rng.randint(24, 60), rng.randint(20, 40), rng.randint(12, 30)
    corner, size = rng.choice([0, 1, 2, 3, 5]), rng.choice([1, 2, 3, 5])
    kind = rng.choice(["plain", "fillet", "fillet", "chamfer", "draft", "pillow"])
    size = min(size, corner or size)
    wall = rng.choice([0.5, 1.2, 2, size, corner or 3, size + 0.01, size - 0.01, 2 * size, 4])
    is_open, angle = rng.random() < 0.75 and kind != "pillow", rng.choice([-5, 1, 3])
    commands = [block(length, width, height)]
    if kind == "draft" and corner and corner < height * tan(radians(angle)) + 0.1:
        angle = -angle
    if corner:
        commands.append(cmd("fillet", "up", edges={"parallel_to": "Z"}, radius=corner))
    if kind == "draft":
        commands.append(cmd("draft", faces=SIDES, angle=angle, neutral="XY"))
    elif kind == "chamfer":
        commands.append(cmd("chamfer", edges="bottom", distance=(size := size * 0.8)))
    elif kind != "plain":
        commands.append(cmd("fillet", edges=["bottom", "top"] if kind == "pillow" else "bottom", radius=size))

    def moved(d):
        def area(z):
            inset, radius = np.full_like(z, d), size - d
            if kind == "draft":
                inset = z * tan(radians(angle)) + d / cos(radians(angle))
            elif kind == "chamfer":
                inset = np.maximum(d, size - z + d * sqrt(2))
            elif kind != "plain" and radius > 0:
                rise = (size - (np.minimum(z, height - z) if kind == "pillow" else z)).clip(0)
                inset = size - np.sqrt(radius**2 - rise**2)
            rounding = (corner - inset).clip(0) if corner else 0
            return (length - 2 * inset).clip(0) * (width - 2 * inset).clip(0) - 4 * CORNER * rounding**2

        return integral(area, d, height - d * (not is_open))

    return shelled(rng, commands, moved, ["base.top"] * is_open, wall)


def housing(rng):
    """A block with bosses, steps, pockets and holes, open at the bottom or sealed."""
    height, wall, is_open = rng.randint(10, 20), rng.choice([0.8, 1, 2, 3]), rng.random() < 0.8
    commands, extras = [block(60, 40, height)], []
    for x in rng.sample([12, 30, 48], rng.randint(1, 3)):
        kind, size, y = rng.choice(["boss", "pad", "hole", "blind", "pocket"]), rng.randint(2, 8), rng.randint(10, 30)
        reach = height + 50 if kind == "hole" else rng.randint(2, 9)
        adds = kind in ("boss", "pad")
        z, operation = (height, "add") if adds else (height - reach, "cut")
        if kind in ("pad", "pocket"):
            commands.append(block(2 * size, 2 * size, reach, None, origin=[x - size, y - size, z], operation=operation))
        else:
            commands.append(cmd("cylinder", radius=size, height=reach, origin=[x, y, z], operation=operation))
        extras.append((adds, kind in ("pad", "pocket"), size, x, y, reach))

    def moved(d):
        floor = d * (not is_open)
        body = Manifold.cube([60 - 2 * d, 40 - 2 * d, height - d - floor]).translate([d, d, floor])
        for adds, square, size, x, y, reach in sorted(extras, reverse=True):
            r = size - d if adds else size + d
            low, high = (floor, height + reach - d) if adds else (height - reach - d, height + (d < 0) * 40 + 1e-3)
            if r > 0:
                outline = CrossSection.square([2 * r, 2 * r], True) if square else CrossSection.circle(r, SEGMENTS)
                tool = outline.extrude(high - low).translate([x, y, low])
                body = body + tool if adds else body - tool
        return body.volume()

    return shelled(rng, commands, moved, ["base.bottom"] * is_open, wall, outward=False)


def mitred(points, distance):
    return CrossSection([points]).offset(-distance, JoinType.Miter, 100)


def polygon(points):
    return [
        {"type": "line", "id": f"e{i}", "start": list(point), "end": list(points[(i + 1) % len(points)])}
        for i, point in enumerate(points)
    ]


def outline(rng):
    a, b = rng.choice([3, 4, 8, 12]), rng.choice([4, 10, 15])
    count = rng.randint(3, 8)
    return rng.choice([
        [(0, 0), (40, 0), (40, a), (b, a), (b, 30), (0, 30)],
        [(0, 0), (40, 0), (40, 30), (40 - b, 30), (40 - b, a), (b, a), (b, 25), (0, 25)],
        [(0, 0), (40, 0), (40, 28), (38, 30), (1, 30), (0, 29)],
        [(20 * cos(2 * pi * i / count), 20 * sin(2 * pi * i / count)) for i in range(count)],
        [((25 - 10 * (i % 2)) * cos(pi * i / 5), (25 - 10 * (i % 2)) * sin(pi * i / 5)) for i in range(10)],
    ])  # fmt: skip


def bracket(rng):
    """An extruded polygon, open at no end, one or both."""
    points, ends = outline(rng), rng.sample(["base.start", "base.end"], rng.randint(0, 2))
    commands = [sketch("XY", *polygon(points)), cmd("extrude", "base", sketch="s", distance=20)]
    wall = rng.choice([1, 1.5, 2, 3, 4])
    return shelled(rng, commands, lambda d: mitred(points, d).area() * (20 - d * (2 - len(ends))), ends, wall)


def bottle(rng):
    """Cylinders and cones, one on another, open at the top or sealed."""
    radii = [rng.randint(8, 20), rng.randint(10, 20), rng.randint(4, 9)]
    body, shoulder, is_open = rng.randint(15, 30), rng.choice([0, 4, 10]), rng.random() < 0.8
    top = body + shoulder + 12
    side = [(radii[0], 0), (radii[1], body), (radii[2], body + shoulder), (radii[2], top)]
    commands = [cmd("cone", "base", radius=radii[0], top_radius=radii[1], height=body)]
    if shoulder:
        commands.append(cmd("cone", radius=radii[1], top_radius=radii[2], height=shoulder, origin=[0, 0, body]))
    commands.append(cmd("cylinder", "neck", radius=radii[2], height=12, origin=[0, 0, body + shoulder]))

    def moved(d):
        right = [*side[:-1], (radii[2], top + 50 * is_open)]
        section = mitred([*right, *((-r, z) for r, z in reversed(right))], d)
        section ^= CrossSection.square([100, 100 + top + 50 * (not is_open)]).translate([0, -100])
        return section.revolve(4 * SEGMENTS).volume()

    return shelled(rng, commands, moved, ["neck.top"] * is_open, rng.choice([0.5, 1, 2, 3]))


def bowl(rng):
    """A ball, whole or with a slice off, and open at the flat, at the round face or nowhere."""
    radius, wall = rng.randint(10, 20), rng.choice([1, 2, 4])
    level, opening = rng.choice([None, 0, 0, -3, 4]), rng.choice([None, "cut.bottom", "cut.bottom", "base.surface"])
    commands = [cmd("sphere", "base", radius=radius)]
    if level is None:
        return shelled(rng, commands, lambda d: 4 / 3 * pi * (radius - d) ** 3, [], wall)
    commands.append(block(100, 100, 50, "cut", origin=[-50, -50, level], operation="cut"))

    def moved(d):
        r = radius - d * (opening != "base.surface")
        depth = max(0, r + level - d * (opening != "cut.bottom"))
        return pi * depth**2 * (r - depth / 3)

    return shelled(rng, commands, moved, [opening] if opening else [], wall)


def tapered_polygon(rng):
    points, height, angle = outline(rng), rng.choice([5, 10, -10]), rng.choice([-15, -3, 1, 5, 10, 20])
    symmetric, slope = rng.random() < 0.25, tan(radians(angle))
    reach = abs(height) / (1 + symmetric)
    area = np.vectorize(lambda z: mitred(points, z * slope).area())
    extrude = cmd("extrude", "base", sketch="s", distance=height, taper=angle, symmetric=symmetric)
    volume = integral(area, 0, reach, 400) * (1 + symmetric)
    return [sketch(rng.choice(["XY", "XZ"]), *polygon(points)), extrude], volume if area(reach) > 0 else None


def tapered_plate(rng):
    """Rounded corners that may run out, and a hole."""
    corner, bore, angle = rng.choice([0.5, 1, 2, 6]), rng.choice([0, 2, 4]), rng.choice([-10, -2, 2, 10, 20])
    slope = tan(radians(angle))
    entities = [rectangle(50, 30, radius=corner), *([circle(bore, 5, 1)] if bore else [])]

    def area(z):
        d = z * slope
        return (50 - 2 * d) * (30 - 2 * d) - 4 * CORNER * (corner - d).clip(0) ** 2 - bool(bore) * pi * (bore + d) ** 2

    plane = {"origin": [10, -20, 5], "normal": [rng.uniform(-1, 1), rng.uniform(-1, 1), 1]}
    return [sketch(plane, *entities), cmd("extrude", "base", sketch="s", distance=10, taper=angle)], integral(
        area, 0, 10
    )


def drafted(rng):
    """Walls and a bore, about a plane at any height."""
    corner, level, angle = rng.choice([0, 3, 6]), rng.choice([0, 12, 5, -4]), rng.choice([-8, -1, 0.5, 3, 8])
    commands = [block(50, 30, 12), cmd("hole", "h", face="top", at=[[20, 15]], diameter=8)]
    if corner:
        commands.append(cmd("fillet", edges={"parallel_to": "Z", "type": "line"}, radius=corner))
    neutral = {"origin": [0, 0, level], "normal": rng.choice(["Z", "-Z"])}
    commands.append(cmd("draft", "d", faces=[*SIDES[: 1 if corner else 4], "h.wall"], angle=angle, neutral=neutral))

    def area(z):
        d = abs(z - level) * tan(radians(angle))
        return (50 - 2 * d) * (30 - 2 * d) - bool(corner) * 4 * CORNER * (corner - d) ** 2 - pi * (4 + d) ** 2

    return commands, integral(area, 0, 12)


FAMILIES = [tray, housing, bracket, bottle, bowl, tapered_polygon, tapered_plate, drafted]


def part(family, seed):
    return family(random.Random(seed))
