"""Mends the points at which a painted area's border is no wall: pinches, and the specks that rounded coordinates leave.

All within a tiny circle is taken out, and the curves that reach the circle are joined in pairs across the material.
"""

import cmath
import math
from collections.abc import Iterator, Sequence

from modello.kernel.base.limits import MIN_SIZE
from modello.kernel.base.tolerances import TOUCH
from modello.kernel.planar.crossings import contacts
from modello.kernel.planar.curves import Arc, Curve, Segment
from modello.kernel.planar.joining import JOIN
from modello.kernel.planar.overlay import rise
from modello.kernel.planar.points import PROBE, UV, BoxTree, Points, dot, uv
from modello.kernel.planar.projection import direction, extent
from modello.kernel.planar.splitting import cut

_RADII = [0.005 * 1.4**step for step in range(16)]  # mm
_APART = 2 * MIN_SIZE  # the shortest curve that is left, and the narrowest gap
_CUSP = -0.999  # the cosine of a turn so sharp that its sides may cross


def without_pinches(border: Sequence[Curve], widest: float) -> tuple[list[Curve], list[UV]]:
    """The border, and the points at which it was mended, each within a radius of `widest` at most."""
    if not (spots := list(_spots(border, widest))):
        return list(border), []
    tree, pieces = BoxTree([curve.bounds for curve in border]), [[curve] for curve in border]
    mended: list[Arc] = []
    for spot in spots:
        if any(math.dist(spot, circle.center) < circle.radius for circle in mended[-20:]):
            continue
        near = list(tree.meeting((*spot, *spot), 2 * widest))
        for circle in (Arc("", spot, radius) for radius in _RADII if radius <= max(widest, _RADII[0])):
            outside = {i: [part for piece in pieces[i] for part in _outside(piece, circle)] for i in near}
            if all(outside[i] == pieces[i] for i in near):  # gone with an earlier one
                break
            if (ends := _ends_on(circle, [part for parts in outside.values() for part in parts])) is not None:
                outside[near[0]] += _chords(circle, ends, border, tree)
                for i in near:
                    pieces[i] = outside[i]
                mended.append(circle)
                break
    return [piece for own in pieces for piece in own], [circle.center for circle in mended]


def _spots(border: Sequence[Curve], widest: float) -> Iterator[UV]:
    joints = Points(JOIN)
    leaving: dict[int, list[tuple[Curve, int]]] = {}
    for curve in border:
        for t, end in enumerate((curve.start, curve.end)):
            leaving.setdefault(joints.number(end), []).append((curve, t))
    for joint, met in sorted(leaving.items(), key=lambda item: joints.places[item[0]]):
        if len(met) != 2 or any(extent(curve) < (widest if curve.closed else _APART) / 1.5 for curve, _ in met):
            yield joints.places[joint]
        elif (a := met[0][0]) is not (b := met[1][0]):
            first, second = (direction(curve, t) * (1 - 2 * t) for curve, t in met)
            if -dot(first, second) < _CUSP and (crossings := contacts(a, b)):
                yield crossings[0]


def _outside(curve: Curve, circle: Arc) -> list[Curve]:
    parts = cut(curve, contacts(curve, circle))
    return [part for part in parts if math.dist(part.at(0.5), circle.center) > circle.radius]


def _ends_on(circle: Arc, curves: Sequence[Curve]) -> list[tuple[float, UV, str]] | None:
    """The angle, place and id of each, in order round it; None unless they are clear of each other."""
    ends = []
    for curve in curves:
        for end in (curve.start, curve.end):
            spoke = complex(*end) - complex(*circle.center)
            if (beyond := abs(spoke) - circle.radius) < 10 * TOUCH:
                ends.append((cmath.phase(spoke), end, curve.id))
            elif beyond < 5 * _APART:
                return None
    ends.sort()
    apart = all(math.dist(ends[i - 1][1], ends[i][1]) > _APART for i in range(len(ends)))
    return ends if apart and len(ends) % 2 == 0 else None


def _chords(circle: Arc, ends: list[tuple[float, UV, str]], border: Sequence[Curve], tree: BoxTree) -> list[Curve]:
    if len(ends) > 2:
        # Material and air alternate round the circle, and the widest stretch is the surest to probe.
        width, after = max(((ends[i][0] - ends[i - 1][0]) % math.tau, i) for i in range(len(ends)))
        probe = uv(complex(*circle.center) + cmath.rect(circle.radius, ends[after][0] - PROBE * width))
        is_material = sum(rise(border[i], probe) for i in tree.meeting((*probe, math.inf, probe[1]))) % 2
        ends = ends if after % 2 == is_material else [*ends[1:], ends[0]]
    return [Segment(f"{min(a[2], b[2])}_tip", a[1], b[1]) for a, b in zip(ends[::2], ends[1::2], strict=True)]
