"""Lays regions over each other, however their outlines cross, and says which of them cover each side of each curve."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from modello.kernel.base.tolerances import BESIDE, TOUCH
from modello.kernel.planar.crossings import self_contact
from modello.kernel.planar.curves import Conic, Curve, Segment, Spline
from modello.kernel.planar.joining import JOIN, Network
from modello.kernel.planar.points import PROBE, UV, BoxTree, cross, uv, within
from modello.kernel.planar.projection import direction, extent
from modello.kernel.planar.splitting import cut_where_they_meet, originals

Windings = dict[int, int]  # by a region's number, how often its outline goes round a place; never 0


@dataclass
class Stretch:
    """Pieces of curves that follow each other and meet no others."""

    pieces: list[int]
    left: Windings
    right: Windings


class Overlay:
    """A region is given by closed runs of curves. Where curves coincide, the earliest stands for them all."""

    def __init__(self, regions: Sequence[Sequence[Curve]]) -> None:
        owners = [number for number, region in enumerate(regions) for _ in region]
        self.sources = [_unfolded(curve) for region in regions for curve in region]
        parts = [(i, part) for i, curve in enumerate(self.sources) for part in _uncrossed(curve)]
        parts = [(i, part) for i, part in parts if extent(part) > TOUCH]
        cuts = cut_where_they_meet([part for _, part in parts])
        parts = [(i, piece) for (i, _), pieces in zip(parts, cuts, strict=True) for piece in pieces]
        self._counts = Counter(i for i, _ in parts)
        network = Network([piece for _, piece in parts])
        kept = [i for i, (start, end) in enumerate(network.ends) if start != end or extent(parts[i][1]) > 3 * JOIN]
        self._makers, self._pieces = [parts[i][0] for i in kept], [parts[i][1] for i in kept]
        self._joined, self._ends = [network.curves[i] for i in kept], [network.ends[i] for i in kept]
        # By piece, how much further each region winds on its left than on its right.
        self._steps: dict[int, Counter[int]] = defaultdict(Counter)
        curves = self._joined
        for index, first in enumerate(originals(curves, JOIN)):
            self._steps[first][owners[self._makers[index]]] += 1 if _runs_with(curves[index], curves[first]) else -1
        self._distinct = list(self._steps)
        self._tree = BoxTree([curves[i].bounds for i in self._distinct])
        self.stretches = list(map(self._stretch, self._chains()))

    def border(self, is_material: Callable[[Windings], bool]) -> list[Curve]:
        """The curves with material on just one side, each as it was drawn or a part of it."""
        kept = (s for s in self.stretches if is_material(s.left) != is_material(s.right))
        return self._curves([piece for stretch in kept for piece in stretch.pieces])

    def trimmed(self, is_within: Callable[[Windings], bool]) -> list[Curve]:
        """The parts of the first region's curves that lie in or along a place. They need not close."""
        kept = (s for s in self.stretches if is_within(s.left) or is_within(s.right))
        return self._curves([piece for stretch in kept for piece in stretch.pieces if 0 in self._steps[piece]])

    def _curves(self, pieces: list[int]) -> list[Curve]:
        joints = Counter(joint for piece in pieces for joint in self._ends[piece])
        by_source = itertools.groupby(pieces, self._makers.__getitem__)
        return [curve for source, own in by_source for curve in self._rejoined(source, list(own), joints)]

    def _chains(self) -> Iterator[list[int]]:
        """Runs of pieces with no fork between them, which therefore have the same regions on each side."""
        ends = self._ends
        joints = Counter(joint for piece in self._distinct for joint in ends[piece])
        chain: list[int] = []
        for piece in self._distinct:
            if chain and not (ends[chain[-1]][1] == ends[piece][0] and joints[ends[piece][0]] == 2):
                yield chain
                chain = []
            chain.append(piece)
        yield from [chain] * bool(chain)

    def _stretch(self, chain: list[int]) -> Stretch:
        curves = self._joined
        longest = max(chain, key=lambda piece: math.dist(curves[piece].start, curves[piece].end))
        point = uv(complex(*curves[longest].at(PROBE)) + 1j * BESIDE * direction(curves[longest], PROBE))
        left: Counter[int] = Counter()
        for met in (self._distinct[i] for i in self._tree.meeting((*point, math.inf, point[1]))):
            # Parted beside the point, its own curve need not be halved over and over to tell which side that is on.
            parts = (curves[met].part(0, PROBE), curves[met].part(PROBE, 1)) if met == longest else (curves[met],)
            if crossings := sum(rise(part, point) for part in parts):
                for region, step in self._steps[met].items():
                    left[region] += crossings * step
        right = left.copy()
        right.subtract(self._steps[longest])
        return Stretch(chain, *({region: n for region, n in side.items() if n} for side in (left, right)))

    def _rejoined(self, source: int, pieces: list[int], joints: Counter[int]) -> list[Curve]:
        """Undoes the cuts that the border does not need."""
        whole, ends = self.sources[source], self._ends
        runs = [pieces[:1]]
        for before, piece in itertools.pairwise(pieces):
            if piece == before + 1 and joints[ends[piece][0]] == 2:
                runs[-1].append(piece)
            else:
                runs.append([piece])
        if len(runs[0]) == self._counts[source]:
            return [whole]
        seam = ends[pieces[0]][0]
        if isinstance(whole, Conic) and runs[1:] and ends[pieces[-1]][1] == seam and joints[seam] == 2:
            runs[0] = runs.pop() + runs[0]
        return [_as_one(whole, [self._pieces[piece] for piece in run]) for run in runs]


def _unfolded(curve: Curve) -> Curve:
    """A spline that goes back and forth along a line bounds the same as a line between its ends."""
    if not isinstance(curve, Spline):
        return curve
    spokes = [complex(*pole) - complex(*curve.start) for pole in curve.poles]
    longest = max(spokes, key=abs)
    is_flat = all(abs(cross(longest, spoke)) <= 10 * TOUCH * abs(longest) for spoke in spokes)
    return Segment(curve.id, curve.start, curve.end) if is_flat else curve


def _uncrossed(curve: Curve, depth: int = 4) -> list[Curve]:
    """The curve, in parts if it crosses itself."""
    if not depth or not self_contact(curve):
        return [curve]
    return [part for half in (curve.part(0, PROBE), curve.part(PROBE, 1)) for part in _uncrossed(half, depth - 1)]


def _runs_with(curve: Curve, twin: Curve) -> bool:
    if curve is twin or not curve.closed:
        return math.dist(curve.start, twin.start) <= TOUCH
    return (direction(curve, 0) / direction(twin, 0)).real > 0


def rise(curve: Curve, point: UV, depth: int = 48) -> int:
    """How often the curve crosses the ray from `point` along u going up, less how often going down."""
    if depth and not isinstance(curve, Segment) and within(curve.bounds, point):
        return rise(curve.part(0, 0.5), point, depth - 1) + rise(curve.part(0.5, 1), point, depth - 1)
    (u0, v0), (u1, v1) = curve.start, curve.end
    if (v0 > point[1]) == (v1 > point[1]) or u0 + (u1 - u0) * (point[1] - v0) / (v1 - v0) <= point[0]:
        return 0
    return 1 if v1 > v0 else -1


def _as_one(whole: Curve, pieces: Sequence[Curve]) -> Curve:
    first, last = pieces[0], pieces[-1]
    if first is last:
        return first
    if isinstance(first, Conic):
        sweep = sum(piece.sweep for piece in pieces if isinstance(piece, Conic))
        return first.part(0, sweep / first.sweep)
    if isinstance(first, Segment):
        return replace(first, end=last.end)
    # A part of a spline keeps the knots of the whole.
    assert isinstance(whole, Spline) and isinstance(first, Spline) and isinstance(last, Spline)
    return whole.part(whole.share(first.knots[0]), whole.share(last.knots[-1]))
