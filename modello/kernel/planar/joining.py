"""Joins curves end to end, whatever their order and direction, into loops and paths."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from modello.kernel.base.errors import ModelloError, listing
from modello.kernel.base.limits import MIN_SIZE
from modello.kernel.base.tolerances import ROUND_OFF, TOUCH
from modello.kernel.planar.curves import Arc, Curve, EllipseArc, Segment, Spline, bent, sweep_through
from modello.kernel.planar.points import UV, Affine, Points, rounded, shown

JOIN = MIN_SIZE / 2  # ends this close are one point, as no curve is so short
PLIANCY = {EllipseArc: 0, Arc: 1, Spline: 2, Segment: 3}


class OpenOutline(ModelloError):
    """The curves bound no region, though they may serve as a path or an axis."""


class GapInOutline(OpenOutline):
    """Two loose ends face each other."""


def with_ends(curve: Curve, start: UV, end: UV) -> Curve:
    """The curve, bent the least that takes it to these ends."""
    if math.dist(start, curve.start) < ROUND_OFF > math.dist(end, curve.end):
        return curve
    if isinstance(curve, Segment):
        return replace(curve, start=start, end=end)
    if isinstance(curve, Spline):
        return replace(curve, poles=(start, *curve.poles[1:-1], end))
    if isinstance(curve, Arc | EllipseArc) and start == end:
        return replace(curve, sweep=math.copysign(360, curve.sweep))
    if isinstance(curve, Arc):
        sweep = sweep_through(start, curve.at(0.5), end) if abs(curve.sweep) > 180 else curve.sweep
        return replace(bent(curve.id, start, end, sweep), construction=curve.construction)
    turn = (complex(*end) - complex(*start)) / (complex(*curve.end) - complex(*curve.start))
    return curve.mapped(Affine(turn, turn * 1j, complex(*start) - turn * complex(*curve.start)))


class Network:
    """Curves and the numbered joints at their ends. Where ends differ a little, lines give way to arcs."""

    def __init__(self, curves: Sequence[Curve], reach: float = JOIN) -> None:
        joints = Points(reach)
        self.ends = [(0, 0)] * len(curves)
        for i in sorted(range(len(curves)), key=lambda i: PLIANCY[type(curves[i])]):
            self.ends[i] = joints.number(curves[i].start), joints.number(curves[i].end)
        self.places = joints.places
        self.curves = [
            with_ends(curve, self.places[a], self.places[b]) for curve, (a, b) in zip(curves, self.ends, strict=True)
        ]
        self.meeting: list[list[int]] = [[] for _ in self.places]
        for i, ends in enumerate(self.ends):
            for joint in ends:
                self.meeting[joint].append(i)

    def runs(self) -> list[list[Curve]]:
        """The longest runs with no fork in them, each in order and pointing as its earliest curve does."""
        runs, taken = [], set()
        for first, (start, end) in enumerate(self.ends):
            if first not in taken:
                taken.add(first)
                ahead, behind = self._follow(end, taken), self._follow(start, taken)
                runs.append([*turned_round(behind), self.curves[first], *ahead])
        return runs

    def _follow(self, joint: int, taken: set[int]) -> list[Curve]:
        run = []
        while len(self.meeting[joint]) == 2 and (left := [i for i in self.meeting[joint] if i not in taken]):
            taken.add(left[0])
            start, end = self.ends[left[0]]
            run.append(self.curves[left[0]] if start == joint else self.curves[left[0]].reversed())
            joint = end if start == joint else start
        return run

    def loose_ends(self) -> list[tuple[UV, str]]:
        return [(self.places[j], self.curves[ids[0]].id) for j, ids in enumerate(self.meeting) if len(ids) == 1]

    def fork(self) -> str | None:
        """Describes a place where more than two curves meet, if there is one."""
        for place, members in zip(self.places, self.meeting, strict=True):
            if len(members) > 2:
                return f"{listing(dict.fromkeys(self.curves[i].id for i in members))} meet at {shown(place)}"
        return None


def turned_round(run: Sequence[Curve]) -> list[Curve]:
    return [curve.reversed() for curve in reversed(run)]


def is_closed(run: Sequence[Curve]) -> bool:
    return math.dist(run[0].start, run[-1].end) <= TOUCH


def drawn(curves: Iterable[Curve]) -> list[Curve]:
    return [curve for curve in curves if not curve.construction]


def closed_figures(curves: Iterable[Curve]) -> tuple[list[list[Curve]], list[Curve]]:
    """The loops that a figure makes by itself, whatever else shares their corners, and the curves that are left."""
    figures: dict[str, list[Curve]] = defaultdict(list)
    for curve in curves:
        figures[curve.id.rpartition(".")[0] or curve.id].append(curve)
    runs = []
    for members in figures.values():
        in_order = all(math.dist(a.end, b.start) < ROUND_OFF for a, b in itertools.pairwise(members))
        runs += [members] if in_order else Network(members).runs()
    return _sorted_out(runs)


def closed_runs(curves: Iterable[Curve]) -> tuple[list[list[Curve]], list[Curve]]:
    """The loops that have no fork in them, and the curves that are left."""
    figures, rest = closed_figures(curves)
    joined, loose = _sorted_out(Network(rest).runs())
    return figures + joined, loose


def _sorted_out(runs: list[list[Curve]]) -> tuple[list[list[Curve]], list[Curve]]:
    return [run for run in runs if is_closed(run)], [curve for run in runs if not is_closed(run) for curve in run]


def gap_error(loose: list[tuple[UV, str]], subject: str) -> ModelloError:
    """Names the narrowest gap among the first few loose ends."""
    pairs = [(a, b) for a in loose[:20] for b in loose if a is not b]
    if not pairs:
        where = f"{loose[0][1]} ends at {shown(loose[0][0])}, where nothing continues it"
        return OpenOutline("invalid_input", f"{subject} is open: {where}.", at=rounded(loose[0][0]))
    (here, one), (there, other) = min(pairs, key=lambda pair: math.dist(pair[0][0], pair[1][0]))
    more = f" There are {len(loose)} loose ends in all." * (len(loose) > 2)
    return GapInOutline(
        "invalid_input",
        f"{subject} is open: there is a gap of {math.dist(here, there):.4g} mm between {one} at (u, v) = "
        f"{shown(here)} and {other} at {shown(there)}.{more}",
        at=rounded(here),
    )


def path(curves: Iterable[Curve], subject: str) -> list[Curve]:
    """The curves as one run, open or closed."""
    network = Network(drawn(curves))
    runs = network.runs()
    if not runs:
        raise ModelloError("invalid_input", f"{subject} has no curve that is not construction.")
    if fork := network.fork():
        raise ModelloError("invalid_input", f"{subject} is not one path: {fork}.")
    if len(runs) > 1:
        pieces = listing((f"{shown(run[0].start)} to {shown(run[-1].end)}" for run in runs), 4)
        raise ModelloError("invalid_input", f"{subject} is not one path but {len(runs)}: {pieces}.")
    return runs[0]
