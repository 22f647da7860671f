"""Curves at a constant distance from others. Where the outline is too narrow for the distance, that part drops out."""

import itertools
import math
from collections.abc import Sequence

from modello.kernel.base.limits import MIN_SIZE
from modello.kernel.base.tolerances import NO_TURN, OFFSET_FIT, TOUCH
from modello.kernel.planar import bspline
from modello.kernel.planar.corners import arc_about, beside, carried_to, turn_between
from modello.kernel.planar.crossings import carrier_crossings
from modello.kernel.planar.curves import Arc, Curve, Segment, Spline
from modello.kernel.planar.joining import JOIN, Network, is_closed, with_ends
from modello.kernel.planar.loops import Loop
from modello.kernel.planar.points import UV, BoxTree, dot, shown, uv
from modello.kernel.planar.projection import descend, direction, distance, length
from modello.kernel.planar.splitting import cut_where_they_meet, originals

Mitre = tuple[Loop, list[str]]  # the ground that a sharp corner takes, and the ids of the curves that bound it


def offset(runs: Sequence[Sequence[Curve]], left: float, sharp: bool) -> list[Curve]:
    """What lies `left` to the left of the runs. Outer corners are carried on to a point if `sharp`, else rounded."""
    mitres: list[Mitre] = []
    raw = [curve for run in runs for curve in _raw(run, left, mitres if sharp else None)]
    sources = [curve for run in runs for curve in run]
    tree = BoxTree([curve.bounds for curve in sources])
    least = abs(left) - (TOUCH if all(isinstance(curve, Segment | Arc) for curve in sources) else 4 * OFFSET_FIT)

    def is_clear(point: UV) -> bool:
        return all(distance(sources[i], point) >= least for i in tree.meeting((*point, *point), least))

    # A long mitre may pass right through the source, so it is cut there too.
    parts = cut_where_they_meet(raw + sources if mitres else raw)[: len(raw)]
    pieces = [piece for part in parts for piece in part]
    kept = [p for p in pieces if length(p) > JOIN and all(is_clear(p.at(t)) for t in (0.5, 0, 1, 0.25, 0.75))]
    corners = BoxTree([corner.bounds for corner, _ in mitres])

    def is_in_a_mitre(piece: Curve) -> bool:
        point = piece.at(0.5)
        near = (mitres[i] for i in corners.meeting((*point, *point)))
        return any(
            piece.id not in sides and corner.holds(point) and all(distance(c, point) > TOUCH for c in corner.curves)
            for corner, sides in near
        )

    closed = all(map(is_closed, runs))
    network = Network(_once([piece for piece in kept if not is_in_a_mitre(piece)]))
    while closed and network.loose_ends():  # stubs that lead into an inner corner
        loose = {members[0] for members in network.meeting if len(members) == 1}
        network = Network([curve for i, curve in enumerate(network.curves) if i not in loose])
    found = network.runs()
    if not found:
        raise ValueError(f"nothing is left at a distance of {abs(left):g}")
    if network.fork() or (not closed and len(found) != len(runs)):
        raise ValueError(f"at a distance of {abs(left):g} the offset runs into itself")
    return [curve for run in found for curve in run]


def _once(pieces: list[Curve]) -> list[Curve]:
    """The pieces without repeats. Two that coincide and run opposite ways enclose nothing, so both go."""
    firsts = originals(pieces)
    opposed = {i for i, piece in zip(firsts, pieces, strict=True) if math.dist(piece.start, pieces[i].start) > JOIN}
    return [pieces[i] for i in dict.fromkeys(firsts) if i not in opposed]


def _raw(run: Sequence[Curve], left: float, mitres: list[Mitre] | None) -> list[Curve]:
    """Each curve moved sideways, with the gaps at outer corners bridged. At inner corners they cross.

    Corners are mitred, and added to `mitres`, if that is given.
    """
    moved = [beside(curve, left) if isinstance(curve, Segment | Arc) else _fitted(curve, left) for curve in run]
    bridges: list[Curve] = []
    for i in range(len(run) - (not is_closed(run))):
        j = (i + 1) % len(run)
        turn, first, second = turn_between(run[i], run[j]), moved[i], moved[j]
        start, end = _aside(run[i], 1, left), _aside(run[j], 0, left)
        if math.dist(start, end) <= JOIN:
            if first and second and first is not second:
                moved[i] = with_ends(first, first.start, second.start)
            continue
        if turn * left > 0 and abs(turn) < 180 - NO_TURN:
            continue
        name = ".".join(sorted((run[i].id, run[j].id)))
        if mitres is None or not (first and second) or abs(turn) > 179:
            bridges.append(arc_about(name, complex(*run[i].end), start, end, -math.copysign(1, left)))
            continue
        sides = [run[i].id, run[j].id, f"{run[i].id}.{run[j].id}", f"{run[j].id}.{run[i].id}"]
        if tip := _meeting_ahead(first, second):
            point = first.at(tip[0])
            moved[i], moved[j] = first.part(0, tip[0]), second.part(1 - tip[1], 1)
        else:
            reach = abs(left * math.tan(math.radians(turn) / 2))
            point = uv(complex(*start) + direction(run[i], 1) * reach)
            bridges += [Segment(sides[2], start, point), Segment(sides[3], point, end)]
        corner = itertools.pairwise((run[i].end, start, point, end, run[i].end))
        mitres.append((Loop([Segment("", *side) for side in corner]), sides))
    return [curve for curve in moved if curve] + bridges


def _meeting_ahead(first: Curve, second: Curve) -> tuple[float, float] | None:
    """How far two lines or arcs must be carried on, forwards and backwards, to meet."""
    if not (isinstance(first, Segment | Arc) and isinstance(second, Segment | Arc)):
        return None
    points = sorted(carrier_crossings(first, second), key=lambda point: abs(point - complex(*first.end)))
    reaches = [(carried_to(first, point), carried_to(second.reversed(), point)) for point in points[:1]]
    return next((reach for reach in reaches if min(reach) >= 1), None)


def _aside(curve: Curve, t: float, left: float) -> UV:
    return uv(complex(*curve.at(t)) + direction(curve, t) * 1j * left)


def _fitted(curve: Curve, left: float) -> Curve:
    """A cubic through points of the offset, with more of them wherever it strays."""
    count = max(8, curve.samples() // 3)
    stops = [i / count for i in range(count + 1)]
    for _ in range(10):
        points = [_aside(curve, t, left) for t in stops]
        for t, here, there in zip(stops, points, points[1:], strict=False):
            if dot(complex(*there) - complex(*here), direction(curve, t)) < MIN_SIZE / 100:
                raise ValueError(f"{curve.id} bends more tightly than the distance near {shown(curve.at(t))}")
        ends = direction(curve, 0), direction(curve, 1)
        fit = Spline.of(curve.id, *bspline.through(points, ends))
        times = [fit.share(knot) for knot in fit.knots[3:-3]]
        extra = [
            (stops[i] + stops[i + 1]) / 2
            for i in range(len(stops) - 1)
            if _strays(fit, (times[i] + times[i + 1]) / 2, curve, stops[i], stops[i + 1], left)
        ]
        if not extra:
            return fit
        stops = sorted(stops + extra)
    raise ValueError(f"{curve.id} bends too sharply to be offset")


def _strays(fit: Curve, t: float, curve: Curve, low: float, high: float, left: float) -> bool:
    point = fit.at(t)
    return abs(math.dist(curve.at(descend(curve, point, low, high)), point) - abs(left)) > OFFSET_FIT / 2
