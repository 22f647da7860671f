"""Outlines in which more than two curves meet: the cells that they enclose are united, as loops that overlap are."""

import cmath
from collections import defaultdict
from collections.abc import Sequence

from modello.kernel.planar.curves import Curve, Segment
from modello.kernel.planar.joining import JOIN, Network, OpenOutline, gap_error
from modello.kernel.planar.points import BoxTree, rounded, shown
from modello.kernel.planar.projection import distance, length, swept_area
from modello.kernel.planar.splitting import cut_where_they_meet, originals

Side = tuple[int, bool]  # a curve's index, and whether it is walked forwards


def untangled(loose: Sequence[Curve], closed: Sequence[Sequence[Curve]], subject: str) -> list[Sequence[Curve]]:
    """The closed runs, with the loose curves joined to each other and to the runs that they end on."""
    as_drawn = Network(loose)
    ends = [place for place, _ in as_drawn.loose_ends()]
    tree = BoxTree([(*end, *end) for end in ends])
    touched = {
        number
        for number, run in enumerate(closed)
        for curve in run
        if any(distance(curve, ends[i]) <= JOIN for i in tree.meeting(curve.bounds, JOIN))
    }
    curves = [*loose, *(curve for number in sorted(touched) for curve in closed[number])]
    pieces, makers = _pieces(curves)
    network = Network(pieces)
    if open_ends := network.loose_ends():
        raise gap_error(open_ends, subject)
    walks = [walk for walk in _walks(network) if _encloses(network, walk) < 0]
    outside = {index for walk in walks for index, _ in walk}
    walled = {maker for index in outside for maker in makers[index]}
    for made_by in makers:
        if len(made_by) == 1 and (maker := made_by[0]) < len(loose) and maker not in walled:
            _check_shared(as_drawn, maker, subject)
    apart = [run for number, run in enumerate(closed) if number not in touched]
    return apart + [[_walked(network, side) for side in walk] for walk in walks]


def _pieces(curves: Sequence[Curve]) -> tuple[list[Curve], list[list[int]]]:
    """The curves cut wherever they meet, each stretch once, and the curves that each stretch is part of."""
    parts = [(i, part) for i, pieces in enumerate(cut_where_they_meet(curves)) for part in pieces]
    firsts = originals([part for _, part in parts])
    makers: dict[int, list[int]] = defaultdict(list)
    for (maker, _), first in zip(parts, firsts, strict=True):
        makers[first].append(maker)
    return [parts[first][1] for first in makers], list(makers.values())


def _walked(network: Network, side: Side) -> Curve:
    return network.curves[side[0]] if side[1] else network.curves[side[0]].reversed()


def _encloses(network: Network, walk: list[Side]) -> float:
    return sum(swept_area(_walked(network, side), network.curves[walk[0][0]].start) for side in walk)


def _walks(network: Network) -> list[list[Side]]:
    """The walks round each cell anticlockwise, and round the outside of each connected figure clockwise."""
    onward: dict[Side, Side] = {}
    for joint, members in enumerate(network.meeting):
        leaving = [(i, forwards) for i in set(members) for forwards in (True, False)]
        leaving = [(i, forwards) for i, forwards in leaving if network.ends[i][not forwards] == joint]
        # A short chord tells tangent curves apart, which their directions would not.
        reach = min(length(network.curves[i]) for i in members) / 100
        chords = {}
        for side in leaving:
            curve = _walked(network, side)
            chords[side] = cmath.phase(complex(*curve.at(reach / length(curve))) - complex(*curve.start))
        leaving.sort(key=chords.__getitem__)
        onward |= {(i, not forwards): leaving[k - 1] for k, (i, forwards) in enumerate(leaving)}
    walks = []
    for side in sorted(onward):
        walk = []
        while side in onward:
            walk.append(side)
            side = onward.pop(side)
        walks += [walk] * bool(walk)
    return walks


def _check_shared(network: Network, index: int, subject: str) -> None:
    """A curve that makes no wall must be a side that two cells share. Any other may be meant as a notch or a trim."""
    curve = network.curves[index]
    if not isinstance(curve, Segment) or any(len(network.meeting[joint]) < 3 for joint in network.ends[index]):
        raise OpenOutline(
            "invalid_input",
            f"{subject}: {curve.id}, from (u, v) = {shown(curve.start)}, divides a region, so it is not clear which "
            "part is meant. Leave it out or make it construction, or draw the part to remove as a closed shape.",
            at=rounded(curve.start),
        )
