"""Divides each edge once, for both its faces."""

from typing import NamedTuple

import numpy as np

from modello.kernel.base.mesh import Floats, Ints, runs
from modello.kernel.geometry.mesh import records
from modello.kernel.geometry.mesh.arrays import Mask, best_of, cross, dot, greatest, norm, off_chord, starts_of
from modello.kernel.geometry.mesh.charts import Charts
from modello.kernel.geometry.mesh.creases import Creases, crosses
from modello.kernel.geometry.mesh.quality import Quality, allowance, excess_turn, gaps_of

_AIM = 0.96  # of the allowance, so that few segments fail their check and faces can stay within theirs
_LEAST_SAMPLES, _MOST_SAMPLES = 12, 20_000  # on a free-form edge
_SLIGHT = 0.05  # of the tolerance: a gap whose direction is not worth finding
_LEAST_STATIONS = 4
_MOST_SEGMENTS = 400_000  # in all; edges that want more get coarser ones, and their faces report it
_MOST_CHECKS = 10
_PROBES = np.linspace(0, 1, 5)[:, None]
# On these, a line or a circle is a parameter line, along which the face bends just as the edge does.
_SIMPLE_SURFACES = records.PLANE, records.CYLINDER, records.CONE, records.TORUS


class Stations(NamedTuple):
    """Places on edges, sorted, with both ends of every edge."""

    edges: Ints
    fractions: Floats

    @property
    def segments(self) -> Ints:
        """The stations at which one begins."""
        return np.flatnonzero(self.edges[:-1] == self.edges[1:])

    @property
    def keys(self) -> Floats:
        return 2 * self.edges + self.fractions

    def across(self, segments: Ints, shares: Floats) -> Floats:
        return self.fractions[segments] * (1 - shares) + self.fractions[segments + 1] * shares


class Division:
    def __init__(self, charts: Charts, quality: Quality) -> None:
        self.charts, self.brep = charts, (brep := charts.brep)
        count, edges, faces = brep.edge_count, brep.coedge_edges, brep.coedge_faces
        self._angle, self._tolerances = quality.angle, greatest(edges, quality.tolerances[faces], count)
        self.is_straight = brep.curves.kinds == records.LINE
        curved = np.flatnonzero(~charts.is_flat[faces])
        self._uses = curved[np.argsort(edges[curved], kind="stable")]  # the coedges on curved faces, edge by edge
        self._use_starts = starts_of(np.bincount(edges[curved], minlength=count))
        awkward = ~np.isin(brep.surfaces.kinds, _SIMPLE_SURFACES) | charts.is_warped
        self._is_simple = np.bincount(edges, awkward[faces], count) == 0
        self._is_simple &= brep.curves.kinds <= records.CIRCLE
        self._is_simple |= brep.is_degenerate

        # The curve is sampled at its knots, its faces at about the final spacing, and then each segment is checked.
        samples = self._samples()
        sags, turns = self._curve_needs(samples)
        rough = np.maximum(sags / np.sqrt(self._tolerances[samples.edges[samples.segments]]), turns)
        stations = _spread(samples, rough, np.where(self._is_simple, 1, _LEAST_STATIONS), self._is_simple)
        sags, turns = (np.diff(np.interp(stations.keys, samples.keys, _summed(samples, n))) for n in (sags, turns))
        sags, turns = sags[stations.segments], turns[stations.segments]
        self._add_face_needs(stations, sags, turns)
        self.gaps = self._gaps(stations)
        self._allowed = allowance(self._tolerances, greatest(edges, self.gaps, count))
        needs = np.maximum(sags / np.sqrt(_AIM * self._allowed[stations.edges[stations.segments]]), turns)
        self._settle(_spread(stations, needs, self._least_segments()))
        self.errors = self._allowed * (~self.is_straight | ~self._is_simple)  # for each edge, how far its chords sag
        self.creases = Creases(charts, quality.tolerances)
        for _ in range(_MOST_CHECKS):
            if not (self.creases.is_creased.any() and self._split_at_creases()):
                break
        self._check(samples)

    def split(self, edges: Ints, fractions: Floats) -> None:
        keys = np.append(self.stations.keys, 2 * edges + fractions)
        order = np.unique(keys, return_index=True)[1]
        self._settle(
            Stations(*(np.append(*both)[order] for both in zip(self.stations, (edges, fractions), strict=True)))
        )

    def _settle(self, stations: Stations) -> None:
        brep, self.stations = self.brep, stations
        self.starts = starts_of(np.bincount(stations.edges))
        self.points = np.nan_to_num(brep.edge_points(*stations))
        self.ids = np.arange(len(stations.edges)) + brep.vertices.shape[1]  # equal where edges meet
        for places, vertices in zip((self.starts[:-1], self.starts[1:] - 1), brep.edge_vertices, strict=True):
            self.points[:, places], self.ids[places] = brep.vertices.take(vertices, axis=1), vertices

    def _samples(self) -> Stations:
        brep = self.brep
        first, last = brep.edge_spans()
        is_free = brep.curves.kinds > records.CIRCLE
        counts = np.ceil(np.nan_to_num(abs(last - first)) * np.where(is_free, 2, 1) - 1e-6).astype(np.intp)
        counts = np.where(is_free, counts.clip(_LEAST_SAMPLES, _MOST_SAMPLES), counts.clip(1, 8))
        edges, place = runs(counts + 1)
        fractions = place / counts[edges]
        # On a spline they are evenly spaced in its spans, which are short where it has detail.
        inner = np.flatnonzero((brep.curves.kinds[edges] == records.SPLINE) & (place > 0) & (fractions < 1))
        own = edges[inner]
        fractions[inner] = brep.fractions_at(own, first[own] + (last - first)[own] * fractions[inner]).clip(0, 1)
        return Stations(edges, fractions)

    def _curve_needs(self, samples: Stations) -> tuple[Floats, Floats]:
        """Into how many pieces each segment goes: for a sag of 1 mm, and for the angle."""
        segments = samples.segments
        edges, points = samples.edges[segments], self.brep.edge_points(*samples)
        middles = self.brep.edge_points(edges, samples.across(segments, np.array(0.5)))
        before, after = middles - points.take(segments, axis=1), points.take(segments + 1, axis=1) - middles
        turns = np.nan_to_num(2 * np.arctan2(norm(cross(before, after)), dot(before, after))) * ~self.is_straight[edges]
        lengths = np.nan_to_num(norm(before) + norm(after)) / np.sinc(turns / (4 * np.pi)).clip(0.5)
        return np.sqrt(turns * lengths / 8), excess_turn(turns, lengths, self._angle, self._tolerances[edges])

    def _used(self, edges: Ints) -> tuple[Ints, Ints]:
        """Each of these edges once for every curved face beside it: its place among them, and the coedge."""
        owner, place = runs(np.diff(self._use_starts)[edges])
        return owner, self._uses[self._use_starts[edges[owner]] + place]

    def _add_face_needs(self, stations: Stations, sags: Floats, turns: Floats) -> None:
        """A face may twist along a straight edge."""
        segments = stations.segments
        chosen = np.flatnonzero(~self._is_simple[stations.edges[segments]])
        owner, coedges = self._used(stations.edges[segments[chosen]])
        chosen, faces = chosen[owner], self.brep.coedge_faces[coedges]
        twisting = ~np.isin(self.brep.surfaces.kinds[faces], (records.CYLINDER, records.CONE))
        chosen, coedges, faces = chosen[twisting], coedges[twisting], faces[twisting]
        start, end = self.charts.of_pcurves(coedges, stations.across(segments[chosen], _PROBES[::4])).swapaxes(0, 1)
        jets, (x, y) = self.charts.jets(faces, (start + end) / 2), end - start
        squares = np.array([x * x, 2 * x * y, y * y])
        lengths, bending = np.sqrt(dot(jets.lengths, squares).clip(0)), dot(jets.bending, squares).clip(0)
        np.maximum.at(sags, chosen, np.sqrt(np.minimum(bending, lengths) / 8))
        tolerances = self._tolerances[stations.edges[segments[chosen]]]
        turned = np.minimum(bending / (lengths + 1e-12), 1)
        np.maximum.at(turns, chosen, excess_turn(turned, lengths, 2 * self._angle, tolerances))

    def _gaps(self, stations: Stations) -> Floats:
        """For each coedge, how far its edge and vertices lie from its face."""
        brep, charts = self.brep, self.charts
        self._settle(stations)
        coedges, place = runs(np.diff(self.starts)[brep.coedge_edges])
        chosen, faces = self.starts[brep.coedge_edges[coedges]] + place, brep.coedge_faces[coedges]
        points = self.points.take(chosen, axis=1)
        gaps = abs(charts.heights(faces, points)) * ~charts.is_lid[faces]
        curved = np.flatnonzero(~charts.is_flat[faces])
        uv = brep.pcurve_points(coedges[curved], stations.fractions[chosen[curved]])
        offsets = brep.surfaces.at(faces[curved], uv) - points.take(curved, axis=1)
        gaps[curved] = np.nan_to_num(norm(offsets))
        wide = np.flatnonzero(gaps[curved] > _SLIGHT * self._tolerances[stations.edges[chosen[curved]]])
        own = curved[wide]
        normals = charts.jets(faces[own], charts.of_pcurves(coedges[own], stations.fractions[chosen[own]])).normals
        gaps[own] = gaps_of(offsets.take(wide, axis=1), normals)
        return greatest(coedges, gaps, len(brep.coedge_edges))

    def _least_segments(self) -> Ints:
        """Enough that no loop is flattened into a line."""
        brep, charts = self.brep, self.charts
        edges = brep.coedge_edges[charts.order]
        sides = np.bincount(charts.loops, ~brep.is_degenerate[edges]).astype(np.intp)[charts.loops]
        least = greatest(edges, 4 - sides, brep.edge_count, 1)
        least[brep.edge_vertices[0] == brep.edge_vertices[1]] = 3
        return np.where(self.is_straight, 1, least)

    def _split_at_creases(self) -> bool:
        """Whether a segment crossed one."""
        stations, charts, faces = self.stations, self.charts, self.brep.coedge_faces
        owner, coedges = self._used(stations.edges[stations.segments])
        own = self.creases.is_creased[faces[coedges]] & ~self.brep.is_degenerate[self.brep.coedge_edges[coedges]]
        segments, coedges = stations.segments[owner[own]], coedges[own]

        def path(shares: Floats) -> Floats:
            return charts.of_pcurves(coedges, stations.across(segments, shares))

        own = crosses(*(self.creases.bands(faces[coedges], path(np.array(end))) for end in (0.0, 1.0))).any(axis=0)
        firsts = np.flatnonzero(own)[np.unique(segments[own], return_index=True)[1]]  # both faces may have the crease
        if len(firsts):
            segments, coedges = segments[firsts], coedges[firsts]
            self.split(
                stations.edges[segments], stations.across(segments, self.creases.crossings(faces[coedges], path))
            )
        return len(firsts) > 0

    def _check(self, samples: Stations) -> None:
        unsure: Mask = ~self._is_simple
        for remaining in range(_MOST_CHECKS, -1, -1):
            segments = self.stations.segments
            segments = segments[unsure[self.stations.edges[segments]]]
            if not len(segments):
                return
            owners, fractions, sags = self._probed(segments, samples, unsure)
            edges = self.stations.edges[owners]
            self.errors[unsure] = greatest(edges, sags, len(unsure))[unsure]
            failed = np.flatnonzero(sags > self._allowed[edges])
            failed = failed[best_of(owners[failed], sags[failed])]
            if not (len(failed) and remaining) or len(self.ids) > 2 * _MOST_SEGMENTS:
                return
            self.split(edges[failed], fractions[failed])
            unsure = np.bincount(edges[failed], minlength=len(unsure)) > 0

    def _probed(self, segments: Ints, samples: Stations, unsure: Mask) -> tuple[Ints, Floats, Floats]:
        """Places within segments, and how far the curve or a face is from the chord there."""
        stations, charts = self.stations, self.charts
        edges, fractions = stations.edges[segments], stations.across(segments, _PROBES)
        points = self.brep.edge_points(edges, fractions)
        sags = off_chord(points[:, 1:-1], points[:, :1], points[:, -1:])

        owner, coedges = self._used(edges)
        start, end = charts.of_pcurves(coedges, fractions[::4].take(owner, axis=1))[:, :, None].swapaxes(0, 1)
        on_face = charts.points(self.brep.coedge_faces[coedges], start + (end - start) * _PROBES)
        for row, found in zip(sags, off_chord(on_face[:, 1:-1], on_face[:, :1], on_face[:, -1:]), strict=True):
            np.fmax.at(row, owner, found)

        inner = np.flatnonzero(unsure[samples.edges] & (samples.fractions > 0) & (samples.fractions < 1))
        holders = np.searchsorted(stations.keys[segments], samples.keys[inner], "right") - 1
        chords = (points[:, end].take(holders, axis=1) for end in (0, -1))
        missed = off_chord(self.brep.edge_points(samples.edges[inner], samples.fractions[inner]), *chords)
        return (
            np.append(np.tile(segments, 3), segments[holders]),
            np.append(fractions[1:-1], samples.fractions[inner]),
            np.nan_to_num(np.append(sags, missed)),
        )


def _summed(stations: Stations, needs: Floats) -> Floats:
    steps = np.zeros(len(stations.edges))
    steps[stations.segments + 1] = needs
    return np.cumsum(steps)


def _spread(stations: Stations, needs: Floats, least: Ints, sparse: Mask | None = None) -> Stations:
    """Stations that share out each edge's needs evenly. The `sparse` edges get no more than two segments."""
    segments = stations.segments
    needs = needs + 1e-4 * np.diff(stations.fractions)[segments]
    totals = np.bincount(stations.edges[segments], needs)
    counts = np.maximum(np.ceil(totals * min(1, _MOST_SEGMENTS / totals.sum()) - 1e-3).astype(np.intp), least)
    counts = counts if sparse is None else np.where(sparse, counts.clip(1, 2), counts)
    edges, place = runs(counts + 1)
    even = place / counts[edges]
    shares = _summed(stations, needs / totals[stations.edges[segments]]) + stations.edges
    fractions = np.interp(2 * edges + even, shares, stations.fractions)
    # Rounded, so that an edge is divided alike whatever is meshed along with it.
    return Stations(edges, np.where((place == 0) | (even == 1), even, (fractions * 2**26).round() / 2**26))
