"""The loop rules: loops that overlap are united, then each level of nesting alternates between material and hole."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from modello.kernel.errors import ModelloError
from modello.kernel.limits import TOUCH
from modello.kernel.sketch.contacts import contacts
from modello.kernel.sketch.curves import Arc, Curve, Segment, Sketch
from modello.kernel.sketch.cutting import cut
from modello.kernel.sketch.groups import Groups
from modello.kernel.sketch.joining import Network, is_closed, turned_round
from modello.kernel.sketch.loops import Loop, loops
from modello.kernel.sketch.plane import UV, BoxTree, dot, rounded, shown
from modello.kernel.sketch.probes import direction, distance, nearest

Stops = dict[tuple[int, int], list[UV]]  # by the numbers of a loop and of a curve in it
_PROBE = 0.4371  # along a curve; off its middle, where symmetric drawings tend to touch


@dataclass
class Area:
    """One connected piece of material, which lies to the left of every curve."""

    outline: Loop
    holes: list[Loop] = field(default_factory=list)

    @property
    def size(self) -> float:
        return self.outline.area + sum(hole.area for hole in self.holes)


@dataclass
class _Piece:
    """A stretch of a loop that meets no other, with the loops that hold the ground on either side."""

    loop: int
    curves: list[Curve]
    left: set[int]
    right: set[int]


def areas_of(sketch: Sketch) -> list[Area]:
    if "areas" not in sketch.memo:
        sketch.memo["areas"] = areas(sketch.curves, f"Sketch {sketch.id}")
    return sketch.memo["areas"]


def areas(curves: Iterable[Curve], subject: str) -> list[Area]:
    found = loops(curves, subject)
    if len(found) == 1:
        return [Area(found[0])]
    pairs = list(BoxTree([loop.bounds for loop in found]).pairs())
    stops, neighbours = _meetings(found, pairs)
    near: list[list[int]] = [[] for _ in found]
    for a, b in pairs:
        near[a].append(b)
        near[b].append(a)
    pieces = [piece for i in range(len(found)) for piece in _pieces(i, found, near[i], stops, neighbours[i])]
    groups = _overlapping_groups(pieces, neighbours)
    borders: list[Loop] = []
    fragments: list[Curve] = []
    for piece in pieces:
        left, right = (len(set(map(groups.leader, side))) % 2 for side in (piece.left, piece.right))
        if left != right and piece.loop == min(piece.left ^ piece.right):  # a shared stretch counts once
            run = piece.curves if left else turned_round(piece.curves)
            if neighbours[piece.loop]:
                fragments += run
            else:
                borders.append(found[piece.loop] if left else Loop(run))
    return _nested(borders + _rejoined(fragments, subject))


def _meetings(found: list[Loop], pairs: list[tuple[int, int]]) -> tuple[Stops, dict[int, set[int]]]:
    """The points at which each curve meets other loops, and the loops that each loop meets."""
    stops: Stops = defaultdict(list)
    neighbours: dict[int, set[int]] = defaultdict(set)
    for pair in pairs:
        small, large = sorted(pair, key=lambda i: abs(found[i].area))
        if next(found[large].tree.meeting(found[small].bounds), None) is None:
            continue
        for i in found[small].tree.meeting(found[large].bounds):
            a = found[small].curves[i]
            for j in found[large].tree.meeting(a.bounds):
                b = found[large].curves[j]
                points = contacts(a, b)
                if points or math.dist(a.start, b.start) <= TOUCH:
                    stops[small, i] += points
                    stops[large, j] += points
                    neighbours[small].add(large)
                    neighbours[large].add(small)
    return stops, neighbours


def _pieces(index: int, found: list[Loop], near: list[int], stops: Stops, neighbours: set[int]) -> Iterable[_Piece]:
    curves = list(found[index].curves)
    runs = (
        [[part] for i, curve in enumerate(curves) for part in cut(curve, stops[index, i])] if neighbours else [curves]
    )
    tree = BoxTree([found[other].bounds for other in near]) if len(runs) > 1 else None
    for run in runs:
        point = run[0].at(_PROBE)
        piece = _Piece(index, run, {index}, set())
        for other in [near[i] for i in tree.meeting((*point, *point))] if tree else near:
            if other in neighbours and (along := _runs_along(run[0], found[other])):
                (piece.left if along > 0 else piece.right).add(other)
            elif found[other].holds(point):
                piece.left.add(other)
                piece.right.add(other)
        yield piece


def _runs_along(curve: Curve, loop: Loop) -> float:
    """Positive if the curve lies on the loop and runs with it, negative if against it, else 0."""
    point = curve.at(_PROBE)
    for i in loop.tree.meeting((*point, *point)):
        other = loop.curves[i]
        t = nearest(other, point)
        if math.dist(other.at(t), point) <= TOUCH:
            return dot(direction(curve, _PROBE), direction(other, t))
    return 0


def _overlapping_groups(pieces: list[_Piece], neighbours: dict[int, set[int]]) -> Groups[int]:
    enters: set[tuple[int, int]] = set()
    leaves: set[tuple[int, int]] = set()
    for piece in pieces:
        for other in neighbours[piece.loop]:
            (enters if other in piece.left else leaves).add((piece.loop, other))
    groups: Groups[int] = Groups()
    for a, b in enters:
        if ((a, b) in leaves) == ((b, a) in leaves):  # each sticks out of the other, or they are the same
            groups.join((a, b))
    return groups


def _rejoined(fragments: list[Curve], subject: str) -> list[Loop]:
    network = Network(fragments, 10 * TOUCH)
    for place, members in zip(network.places, network.meeting, strict=True):
        if len(members) != 2:
            names = " and ".join(list(dict.fromkeys(fragments[i].entity for i in members))[:2])
            raise ModelloError(
                "geometry_failed",
                f"{subject}: {names} touch at the single point (u, v) = {shown(place)}, which leaves no thickness "
                "there. Make them overlap, or part them.",
                at=rounded(place),
            )
    return [Loop(_mended(run)) for run in network.runs() if is_closed(run)]


def _mended(run: list[Curve]) -> list[Curve]:
    """Makes one again of a line or arc whose pieces follow each other, as they do across a circle's start."""
    mended = run[:1]
    for curve in run[1:]:
        mended[-1:] = _as_one(mended[-1], curve)
    if len(mended) > 1 and len(whole := _as_one(mended[-1], mended[0])) == 1:
        return [*whole, *mended[1:-1]]
    return mended


def _as_one(a: Curve, b: Curve) -> list[Curve]:
    if a.id == b.id and isinstance(a, Segment) and isinstance(b, Segment):
        whole = Segment(a.id, a.start, b.end)
        return [whole] if distance(whole, a.end) <= TOUCH else [a, b]
    if a.id == b.id and isinstance(a, Arc) and isinstance(b, Arc) and math.dist(a.center, b.center) <= TOUCH:
        sweep = a.sweep + b.sweep
        return [Arc(a.id, a.center, a.radius, a.start_angle, round(sweep) if abs(sweep) > 360 - 1e-9 else sweep)]
    return [a, b]


def _nested(borders: list[Loop]) -> list[Area]:
    """Gives each hole to the smallest outline around it."""
    found = [Area(loop) for loop in borders if loop.area > 0]
    tree = BoxTree([area.outline.bounds for area in found])
    for hole in (loop for loop in borders if loop.area < 0):
        point = hole.curves[0].at(_PROBE)
        around = sorted((found[i] for i in tree.meeting((*point, *point))), key=lambda area: area.outline.area)
        next(area for area in around if area is around[-1] or area.outline.holds(point)).holes.append(hole)
    return sorted(found, key=lambda area: min(curve.id for curve in area.outline.curves))
