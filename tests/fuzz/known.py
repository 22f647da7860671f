"""Blends, shells and direct edits of a plain block or rod, whose answers are known."""

from itertools import product

import numpy as np
from manifold3d import CrossSection, Manifold

from tests.fuzz import meshes
from tests.fuzz.draws import Step
from tests.fuzz.meshes import AXES, SAG
from tests.fuzz.solids import drill

# An edge of a block is the side, -1 or 1, on which it lies along each axis, and 0 along its own.
EDGES = [np.array(edge) for edge in product((-1, 0, 1), repeat=3) if edge.count(0) == 1]
UPRIGHT = [edge for edge in EDGES if not edge[2]]


def _known(commands, result, sag=0.0):
    return Step(commands, result=lambda _: result, sag=sag)


def _limit(d, room):
    """A size that often just uses up the room, or just does not."""
    return d.lead(d.pick([room, room / 2, room / 2, room / 4, 0.5, 1, 1, 2])) + d.nudge()


def _on(low, high, side):
    return (low + high) / 2 + side * (high - low) / 2


def _blend(d, kind, places, size, suffix=""):
    field = "radius" if kind == "fillet" else "distance"
    return d.command(kind, suffix, edges=[d.pose.near(place) for place in places], **{field: d.pose.length(size)})


def _blended(low, high, edges, kind, size):
    for axis, face, side in product(range(3), range(3), (-1, 1)):
        if axis != face and size * sum(e[face] == side and e[axis] != 0 for e in edges) > (high - low)[axis]:
            return None
    if len(edges) == 12:
        return Manifold.batch_hull([meshes.ball(size, _on(low + size, high - size, s)) for s in _corners()])
    curve = meshes.arc(size, (-size, -size), 90, 0) if kind == "fillet" else [(-size, 0), (0, -size)]
    body, waste = meshes.box(low, high), np.vstack([curve, [(1, -size), (1, 1), (-size, 1)]])
    for edge in edges:
        u, v = (AXES[axis] * edge[axis] for axis in np.flatnonzero(edge))
        body -= meshes.prism(waste, np.column_stack([u, v, np.cross(u, v), _on(low, high, edge)]), -99, 99)
    return body


def _corners():
    return [np.array(corner) for corner in product((-1, 1), repeat=3)]


def block_blend(d, low, high):
    kind, size = d.pick(["fillet", "fillet", "chamfer"]), _limit(d, d.pick(high - low))
    rim = [edge for edge in EDGES if edge[2] == 1]
    edges = d.pick([UPRIGHT, rim, d.rng.sample(EDGES, 1), d.rng.sample(EDGES, 2), EDGES if kind == "fillet" else rim])
    command = _blend(d, kind, [_on(low, high, edge) for edge in edges], size)
    return _known([command], _blended(low, high, edges, kind, size), 2 * SAG * size)


def rod_blend(d, plane, radius, height):
    kind, size, both = d.pick(["fillet", "chamfer"]), _limit(d, d.pick([radius, height])), d.chance(0.5)
    command = _blend(d, kind, [plane @ [radius, 0, z, 1] for z in (height, 0)[: 1 + both]], size)
    if size > radius or size * (1 + both) > height:
        return _known([command], None)
    top = meshes.arc(size, (radius - size, height - size), 0, 90)
    top = top if kind == "fillet" else top[[0, -1]]
    bottom = (top * [1, -1] + [0, height])[::-1] if both else [(radius, 0)]
    return _known([command], meshes.turned([(0, 0), *bottom, *top, (0, height)], plane), SAG * (radius + size))


def _rounded(low, high, radius):
    outline = meshes.rounded_rectangle(*(high - low)[:2], radius, (low + high)[:2] / 2)
    return meshes.prism(outline, meshes.frame([0, 0, 0], AXES[2]), low[2], high[2])


def block_shell(d, low, high):
    radius = d.pick([0, 0, 1, 1, min((high - low)[:2]) / 2])
    wall, outward = d.size(0.5, 1, 1, 1.5), d.chance(0.25)
    sides = d.pick([[], [AXES[2]], [AXES[2]], [AXES[2], -AXES[2]], [AXES[2]] if radius else [AXES[2], AXES[0]]])
    commands = [_blend(d, "fillet", [_on(low, high, e) for e in UPRIGHT], radius, "r")] if radius else []
    opened = [d.pose.near(_on(low, high, side)) for side in sides] or None
    commands.append(d.command("shell", thickness=d.pose.length(wall), open=opened, outward=outward))
    below, above = (wall * (1 - sum((np.maximum(s * way, 0) for s in sides), np.zeros(3))) for way in (-1, 1))
    if 2 * radius > min((high - low)[:2]):
        return None
    if outward:
        result = _rounded(low - below, high + above, radius and radius + wall) - _rounded(low, high, radius)
    elif (high - above - low - below).min() > 0:
        result = _rounded(low, high, radius) - _rounded(low + below, high - above, max(radius - wall, 0))
    else:
        result = None
    return _known(commands, result, radius and SAG * (radius + wall))


def rod_shell(d, plane, radius, height):
    wall = d.size(0.5, 1)
    command = d.command("shell", thickness=d.pose.length(wall), open=[d.pose.near(plane @ [0, 0, height, 1])])
    cup = [(0, 0), (radius, 0), (radius, height), (radius - wall, height), (radius - wall, wall), (0, wall)]
    return _known([command], meshes.turned(cup, plane) if wall < min(radius, height) else None, SAG * radius)


def block_draft(d, low, high):
    angle, sides = d.pick([1, 3, 10, 30, -5]), d.rng.sample([AXES[0], -AXES[0], AXES[1], -AXES[1]], d.pick([1, 2, 4]))
    faces, neutral = [d.pose.near(_on(low, high, s)) for s in sides], d.pose.near(_on(low, high, -AXES[2]))
    lean = (high - low)[2] * np.tan(np.radians(angle))
    top_low, top_high = (end - lean * sum(s for s in sides if s.sum() == way) for end, way in ((low, -1), (high, 1)))
    if (top_high - top_low).min() < 0.01:
        return None
    points = [_on(low, high, c) if c[2] < 0 else _on(top_low, top_high, c) for c in _corners()]
    step = _known([d.command("draft", faces=faces, angle=angle, neutral=neutral)], Manifold.hull_points(points))
    step.crisp = False
    return step


def block_move_face(d, low, high):
    side, distance = d.way(0), d.size() * d.pick([1, -1])
    command = d.command("move_face", faces=[d.pose.near(_on(low, high, side))], distance=d.pose.length(distance))
    low, high = low + np.minimum(side, 0) * distance, high + np.maximum(side, 0) * distance
    return _known([command], meshes.box(low, high) if (high - low).min() > 0 else None)


def block_refillet(d, low, high):
    room, faces = min((high - low)[:2]) / 2, [{"type": "cylinder"}]
    first, size = _blend(d, "fillet", [_on(low, high, e) for e in UPRIGHT], room / 3, "r"), _limit(d, room)
    if d.chance(0.3):
        return _known([first, d.command("remove_faces", faces=faces)], meshes.box(low, high))
    command = d.command("resize_fillet", faces=faces, radius=d.pose.length(size))
    return _known([first, command], _rounded(low, high, size) if size <= room else None, SAG * size)


def block_redrill(d, low, high):
    room, plane = min((high - low)[:2]) / 2, meshes.frame(_on(low, high, AXES[2]), AXES[2])
    radius, depth, shift = room / 4, d.pick([None, (high - low)[2] / 2]), np.zeros(2)
    first, faces = drill(d, plane, radius, depth)[0] | {"id": d.id + "h"}, [{"type": "cylinder"}]
    kind = d.pick(["resize_hole", "move_hole", "remove_faces"])
    if kind == "remove_faces":
        return _known([first, d.command(kind, faces=faces)], meshes.box(low, high))
    if kind == "resize_hole":
        radius = d.lead(room * d.pick([0.125, 0.5, 0.875]))
        command = d.command(kind, faces=faces, diameter=d.pose.length(2 * radius))
    else:
        shift = np.array([d.lead(room * d.pick([0.125, 0.25, 0.5])), d.pick([0, room / 4])])
        command = d.command(kind, faces=faces, by=d.pose.length(d.pose.way([*shift, 0])))
    if radius + shift.max() > 0.99 * room or (radius == room / 4 and not shift.any()):
        return None
    return _known([first, command], meshes.box(low, high) - drill(d, plane, radius, depth, [shift])[1][0], SAG * radius)


def block_rib(d, low, high):
    """Takes a step out of the block, and braces it."""
    (length, width, height), mm = high - low, d.pose.length
    if min(length, height) < 2:
        return None
    plane = meshes.frame([low[0] + 1, (low[1] + high[1]) / 2, low[2] + 1], -AXES[1])
    run, rise = (length - 1) * d.pick([0.5, 1]), (height - 1) * d.pick([0.5, 1])
    thickness = min(d.lead(d.pick([0.5, 1, width])), width)
    notch = {"type": "rectangle", "corner": [0, 0], "width": mm(length), "height": mm(height)}
    commands = [
        d.sketch(plane, [notch], "n"),
        d.command("extrude", "e", sketch=d.id + "n", through_all=True, operation="cut"),
        d.sketch(plane, [{"type": "line", "start": mm([0, rise]), "end": mm([run, 0])}]),
        d.command("rib", sketch=d.id + "s", thickness=mm(thickness)),
    ]
    web = meshes.prism(np.array([(0, 0), (run, 0), (0, rise)]), plane, -thickness / 2, thickness / 2)
    return _known(commands, meshes.box(low, high) - meshes.box(low + np.array([1, -1, 1]), high + 1) + web)


def rod_thread(d, plane, radius, height):
    """Every section of the ISO basic profile has the same area, so the volume is that of a plain prism."""
    pitch = d.pick([0.25, 0.5]) * radius
    if height > 5 * pitch or d.pose.length(pitch) < 0.05:
        return None
    phase = np.arange(meshes.SIDES) / meshes.SIDES
    depth = np.clip(np.abs(phase - 0.5) - 1 / 16, 0, 5 / 16) * 3**0.5 * pitch
    section = CrossSection([meshes.arc(1) * (radius - depth)[:, None]])
    command = d.command("thread", face="f0.side", pitch=d.pose.length(pitch))
    step = _known([command], meshes.prism(section, plane, 0, height), 2 * SAG * radius)
    step.placed = False
    return step


EDITS = {
    "block": [block_blend] * 3
    + [block_shell] * 2
    + [block_draft, block_move_face, block_refillet, block_redrill, block_redrill, block_rib],
    "cylinder": [rod_blend, rod_blend, rod_shell, rod_thread],
}
