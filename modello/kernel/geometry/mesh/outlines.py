"""The faces' boundaries as polygons in their charts."""

import numpy as np

from modello.kernel.base.mesh import Floats, Ints, runs
from modello.kernel.geometry.mesh.arrays import TINY, batches, best_of, dot, greatest, starts_of, wedge
from modello.kernel.geometry.mesh.charts import JUMP
from modello.kernel.geometry.mesh.edges import Division

_MOST_ROUNDS = 6
_PAIRS = 200_000  # at a time
_MOST_PAIRS = 100_000_000
_SWEEP = np.array([0.8, 0.6 * 2**0.5])  # a direction along which no row of holes is likely to run
_BULGE = 1.3  # a curve stays within this many times the parabola through its ends and its middle
_END = 0.01  # of a segment: a point this near to its end is beside that end


class Outlines:
    """Points, loop by loop and face by face. Each is the start of a segment that runs to the one `following` it."""

    def __init__(self, division: Division, faces: Ints | None = None) -> None:
        brep, charts, self.division = division.brep, division.charts, division
        chosen = np.s_[:] if faces is None else np.isin(brep.coedge_faces[charts.order], faces)
        coedges, loops = charts.order[chosen], charts.loops[chosen]
        counts = np.diff(division.starts)[brep.coedge_edges[coedges]]
        owner, place = runs(counts)
        coedges, loops = coedges[owner], loops[owner]
        is_last = place == counts[owner] - 1
        place = np.where(brep.is_reversed[coedges], counts[owner] - 1 - place, place)
        stations = division.starts[brep.coedge_edges[coedges]] + place
        points = division.points.take(stations, axis=1)
        xy = charts.of_coedges(coedges, division.stations.fractions[stations], points)

        following, ids = _following(loops), division.ids[stations]
        is_repeated = (ids == ids[following]) & (abs(xy - xy.take(following, axis=1)).max(axis=0) < JUMP)
        kept = np.flatnonzero(~is_repeated & (np.bincount(loops, ~is_repeated) > 2)[loops])
        self.coedges, self.stations, self.ids, self.loops = coedges[kept], stations[kept], ids[kept], loops[kept]
        self.xy, self.points = xy.take(kept, axis=1), points.take(kept, axis=1)
        self.faces, self.following = brep.coedge_faces[self.coedges], _following(self.loops)
        self.starts = starts_of(np.bincount(self.faces, minlength=len(charts.is_flat)))
        self._is_on_edge = ~is_last[kept]  # else it spans a gap to the next coedge

        near = self.xy - self.xy.take(self.starts[self.faces], axis=1)
        areas = np.bincount(self.faces, wedge(near, near.take(self.following, axis=1)), len(charts.is_flat))
        charts.mirrors[areas < 0] *= -1
        self.xy[0, (areas < 0)[self.faces]] *= -1

    def crowded(self) -> tuple[Ints, Floats]:
        """Where to divide the edges whose chords pass on the wrong side of another point of the outline."""
        division, brep = self.division, self.division.brep
        edges = brep.coedge_edges[self.coedges]
        is_straight = division.is_straight[edges] & division.charts.is_flat[self.faces]
        own = np.flatnonzero(self._is_on_edge & ~is_straight & ~brep.is_degenerate[edges])
        edges, fractions = edges[own], division.stations.fractions
        first = fractions[self.stations[own]]
        step = fractions[self.stations[own] + np.where(brep.is_reversed[self.coedges[own]], -1, 1)] - first
        start = self.xy.take(own, axis=1)
        chord = self.xy.take(self.following[own], axis=1) - start
        middles = first + step / 2
        middle = division.charts.of_coedges(self.coedges[own], middles, brep.edge_points(edges, middles)) - start
        squares = dot(chord, chord) + TINY
        bulges = wedge(chord, middle) / squares

        along = _SWEEP @ self.xy
        low = -greatest(self.faces, -along, len(self.starts), -np.inf)[self.faces]
        size = greatest(self.faces, along - low, len(self.starts))[self.faces] + TINY
        keys = 2 * self.faces + (along - low) / size
        order = np.argsort(keys)
        ends = keys[own], keys[self.following[own]]
        reach = 2 * abs(bulges) * np.sqrt(squares) / size[own]
        bounds = np.array([np.minimum(*ends) - reach, np.maximum(*ends) + reach])
        firsts, lasts = np.searchsorted(keys[order], bounds.clip(2 * self.faces[own] - 0.5, 2 * self.faces[own] + 1.5))
        counts = (lasts - firsts) * (abs(bulges) > 1e-7)
        counts *= (np.bincount(self.faces[own], counts) < _MOST_PAIRS)[self.faces[own]]

        found, ordered = [(np.empty(0, np.intp), np.empty(0))], self.xy.take(order, axis=1)
        for batch in batches(counts, _PAIRS):
            segment, place = runs(counts[batch])
            segment += batch.start
            offset, way = ordered.take(firsts[segment] + place, axis=1) - start.take(segment, 1), chord.take(segment, 1)
            share, height = dot(offset, way) / squares[segment], wedge(way, offset) / (squares * bulges + TINY)[segment]
            inside = (abs(share - 0.5) < 0.5 - _END) & (height > -1e-3) & (height < 4 * _BULGE * share * (1 - share))
            found.append((segment[inside], share[inside]))
        segments, shares = map(np.concatenate, zip(*found, strict=True))
        best = best_of(segments, -abs(shares - 0.5))
        return edges[segments[best]], first[segments[best]] + step[segments[best]] * shares[best]


def untangled(division: Division) -> Outlines:
    """Where two edges of a face come closer than their chords sag, they are divided until the chords do not cross."""
    brep, latest = division.brep, Outlines(division)
    for done in range(_MOST_ROUNDS):
        edges, fractions = latest.crowded()
        if not len(edges):
            return Outlines(division) if done else latest
        division.split(edges, fractions)
        latest = Outlines(division, brep.coedge_faces[np.isin(brep.coedge_edges, edges)])
    return Outlines(division)


def _following(loops: Ints) -> Ints:
    following = np.arange(1, len(loops) + 1)
    firsts = np.flatnonzero(np.diff(loops, prepend=-1))
    following[np.append(firsts[1:], len(loops))[: len(firsts)] - 1] = firsts
    return following
