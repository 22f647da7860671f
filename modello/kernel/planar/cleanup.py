"""Mends what drawings from other programs commonly have: specks, curves drawn twice and small gaps."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from modello.kernel.base.limits import MIN_SIZE
from modello.kernel.planar.corners import carried_to
from modello.kernel.planar.crossings import carrier_crossings
from modello.kernel.planar.curves import Arc, Curve, Segment
from modello.kernel.planar.joining import PLIANCY, Network, closed_figures, with_ends
from modello.kernel.planar.points import UV, BoxTree, uv
from modello.kernel.planar.projection import extent, length
from modello.kernel.planar.splitting import originals

End = tuple[int, bool]  # a curve's index, and whether its end is meant or its start


@dataclass(frozen=True)
class Cleaned:
    curves: list[Curve]
    duplicates: int
    gaps: list[float]  # the width of each that was closed


def cleaned(curves: Sequence[Curve], tolerance: float) -> Cleaned:
    closed, loose = closed_figures(curve for curve in curves if extent(curve) >= MIN_SIZE)
    in_loops = [curve for run in closed for curve in run]
    firsts = originals([*in_loops, *loose], MIN_SIZE)
    # Closed figures may share sides, so one goes only if it repeats another whole.
    remaining = iter(firsts)
    distinct: dict[frozenset[int], list[Curve]] = {}
    for run in closed:
        sides = _without_spikes([(next(remaining), curve) for curve in run])
        distinct.setdefault(frozenset(first for first, _ in sides), [curve for _, curve in sides])
    single = [curve for index, curve in enumerate(loose, len(in_loops)) if firsts[index] == index]
    kept = [curve for run in distinct.values() for curve in run]
    duplicates = len(in_loops) + len(loose) - len(kept) - len(single)
    mended, gaps = _closed_up(single, tolerance)
    return Cleaned(kept + mended, duplicates, gaps)


def _without_spikes(sides: list[tuple[int, Curve]]) -> list[tuple[int, Curve]]:
    """A loop without the curves that go out and straight back. Curves that run along each other share a number."""
    kept: list[tuple[int, Curve]] = []
    for side in sides:
        kept[-1:] = [] if kept and kept[-1][0] == side[0] else [*kept[-1:], side]
    while len(kept) > 1 and kept[0][0] == kept[-1][0]:
        kept = kept[1:-1]
    return kept


def _place(curves: Sequence[Curve], end: End) -> UV:
    return curves[end[0]].end if end[1] else curves[end[0]].start


def _closed_up(loose: list[Curve], tolerance: float) -> tuple[list[Curve], list[float]]:
    """Joins loose ends in pairs, the nearest first."""
    network = Network(loose)
    curves = network.curves
    ends = [
        (i, last)
        for i in range(len(curves))
        for last in (False, True)
        if len(network.meeting[network.ends[i][last]]) == 1
    ]
    places = [_place(curves, end) for end in ends]
    pairs = sorted(
        (math.dist(places[i], places[j]), ends[i], ends[j])
        for i, j in BoxTree([(*place, *place) for place in places]).pairs(tolerance)
    )
    free, gaps = set(ends), []
    for gap, one, other in pairs:
        too_short = one[0] == other[0] and length(curves[one[0]]) < 4 * gap
        if gap <= tolerance and one in free and other in free and not too_short:
            free -= {one, other}
            _join(curves, one, other, gap)
            gaps.append(gap)
    specks = {i for i, last in free if (i, not last) in free and extent(curves[i]) < tolerance}
    return [curve for i, curve in enumerate(curves) if i not in specks], gaps


def _join(curves: list[Curve], one: End, other: End, gap: float) -> None:
    """Carries lines and arcs on to where they cross, if that is near. Otherwise the more pliant curve bends."""
    a, b = (curves[i] if last else curves[i].reversed() for i, last in (one, other))
    crossings = carrier_crossings(a, b) if isinstance(a, Segment | Arc) and isinstance(b, Segment | Arc) else []
    near = [point for point in crossings if math.dist(uv(point), a.end) + math.dist(uv(point), b.end) < 3 * gap]
    if one[0] == other[0]:
        curves[one[0]] = with_ends(a, a.start, a.start)
    elif near and isinstance(a, Segment | Arc) and isinstance(b, Segment | Arc) and 3 * gap < min(map(length, (a, b))):
        for (index, last), curve in ((one, a), (other, b)):
            carried = curve.part(0, carried_to(curve, near[0]))
            curves[index] = carried if last else carried.reversed()
    else:
        stays, moves = sorted((one, other), key=lambda end: (PLIANCY[type(curves[end[0]])], length(curves[end[0]])))
        bent, target = curves[moves[0]], _place(curves, stays)
        curves[moves[0]] = with_ends(bent, bent.start, target) if moves[1] else with_ends(bent, target, bent.end)
