"""Fills outlines with triangles, and adds points wherever a triangle strays from its face."""

from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from modello.kernel.geometry.mesh import records
from modello.kernel.geometry.mesh.arrays import (
    TINY,
    Mask,
    batches,
    best_of,
    blocks,
    cross,
    dot,
    greatest,
    norm,
    starts_of,
    unit,
    wedge,
)
from modello.kernel.geometry.mesh.outlines import Outlines
from modello.kernel.geometry.mesh.quality import Quality, allowance, excess_turn, gaps_of
from modello.kernel.geometry.mesh.triangulation import NONE, Triangulation, filled
from modello.kernel.mesh import Floats, Ints, runs

MOST_TRIANGLES = 3_000_000  # refinement stops here, and the faces report what is left
_MOST_ROUNDS = 150
_STALLED = 40_000  # points that a face may gain, and three times those it has, without its error falling
_LEAST_AREA = 1e-12  # of a chart
_SLIGHT = 0.02  # of the tolerance: an error in a height that the margin covers
_NEAR = 0.3  # of a triangle: a new point that is this near to a side speaks for the neighbour too
_MOST_LINES = 400  # on which a face is probed between its knots, each way
_XY, _METRIC, _POINT, _NORMAL, _GAP = np.s_[:2], np.s_[2:5], np.s_[5:8], np.s_[8:11], 11  # the rows of a node
_NEXT, _OPPOSITE = [1, 2, 0], [2, 0, 1]


def _cubic(weights: Floats) -> Floats:
    """The seven terms of a cubic that is zero at a triangle's corners."""
    sides = weights * weights[:, _NEXT]
    return np.hstack([sides * weights, sides * weights[:, _NEXT], weights.prod(axis=1, keepdims=True)])


# A triangle's height above its face is taken for a cubic, which the probes determine and the lattice searches.
_PROBES = np.vstack([2 * np.eye(3) + np.eye(3)[_NEXT], np.eye(3) + 2 * np.eye(3)[_NEXT], np.ones(3)]) / 3
_LATTICE = np.array([(i, j, 6 - i - j) for i, j in product(range(6), range(6)) if 0 < i + j <= 6]) / 6
_FROM_PROBES = (_cubic(_LATTICE) @ np.linalg.inv(_cubic(_PROBES))).T
_FROM_SLOPES = (_cubic(_LATTICE)[:, :6] + _cubic(_LATTICE)[:, 6:] / 2).T
_ON_SIDE = (_LATTICE[:, _OPPOSITE] == 0).T
_MIDDLES = (np.eye(3) + np.eye(3)[_NEXT]) / 2


class Patch(NamedTuple):
    """One face's mesh. Its points are numbered from its outline's on."""

    inner: Floats  # (n, 3): the points that are not on its outline
    normals: NDArray[np.float32]  # zero where the surface has none
    triangles: NDArray[np.int32]
    error: float  # how far it may lie from the face

    @property
    def nbytes(self) -> int:
        return self.inner.nbytes + self.normals.nbytes + self.triangles.nbytes + 600


class _Finding(NamedTuple):
    errors: Floats
    excess: Floats  # above 1 where a point is needed
    weights: Floats  # (n, 3): where


def patches(outlines: Outlines, faces: Ints, quality: Quality) -> list[Patch]:
    return _Refinement(outlines, faces, quality).result()


class _Refinement:
    def __init__(self, outlines: Outlines, faces: Ints, quality: Quality) -> None:
        self.outlines, self.faces, self.quality = outlines, faces, quality
        self.charts = charts = outlines.division.charts
        self.face_count = count = len(charts.is_flat)
        self.rim = rim = np.flatnonzero(np.isin(outlines.faces, faces))
        self.node_faces = [owners := outlines.faces[rim]]
        points = outlines.points.take(rim, axis=1)
        offsets = points - outlines.points.take(outlines.starts[owners], axis=1)
        self.sizes = greatest(owners, norm(offsets), count).clip(1e-9)
        self.has_knots = (charts.brep.surfaces.kinds > records.TORUS) & (charts.spans.max(axis=0) > 1)

        nodes, is_flat = np.zeros((12, len(rim))), charts.is_flat[owners]
        xy = outlines.xy.take(rim, axis=1)
        flat, curved = np.flatnonzero(is_flat), np.flatnonzero(~is_flat)
        nodes[_XY, flat] = (xy - outlines.xy.take(outlines.starts[owners], axis=1))[:, flat] / self.sizes[owners[flat]]
        nodes[2, flat] = nodes[4, flat] = 1
        nodes[_POINT, flat], nodes[_NORMAL, flat] = points.take(flat, axis=1), charts.flat_normals(owners[flat])
        nodes[:, curved] = self._nodes(owners[curved], xy.take(curved, axis=1))
        nodes[_GAP] = gaps_of(nodes[_POINT] - points, nodes[_NORMAL])
        self.mesh = mesh = Triangulation(nodes, *self._clipped(nodes))

        everything = np.arange(mesh.count)
        # Any triangles will do for a flat face, except those without area.
        chosen = everything[~charts.is_flat[mesh.groups[everything]] | (self._areas(everything) < 1e-9)]
        mesh.relax((3 * chosen + np.arange(3)[:, None]).T.ravel())
        self._refine()

    def _nodes(self, faces: Ints, xy: Floats) -> Floats:
        nodes = np.zeros((12, len(faces)))
        for block in blocks(len(faces), 2048):
            own, jets = faces[block], self.charts.jets(faces[block], xy[:, block])
            # Along a direction in which the face is straight, it counts as sagging a little over its whole length.
            metric = jets.bending + jets.lengths * (self.quality.tolerances[own] / self.sizes[own] ** 2)
            nodes[:_GAP, block] = np.concatenate([xy[:, block], metric, jets.points, jets.normals])
        return nodes

    def _clipped(self, nodes: Floats) -> tuple[Ints, Ints]:
        """Each chart is first stretched to its usual metric, so that few flips are left to do."""
        owners, count = self.node_faces[0], self.face_count
        is_known = (nodes[2] > 0) & (nodes[4] > 0)
        ratios = np.log(np.where(is_known, nodes[2], 1) / np.where(is_known, nodes[4], 1))
        stretch = np.exp(np.bincount(owners, ratios, count) / np.bincount(owners, is_known, count).clip(1) / 2)
        rows = np.column_stack([nodes[0] * stretch.clip(1e-4, 1e4)[owners], nodes[1]])
        firsts = np.flatnonzero(np.diff(self.outlines.loops[self.rim], prepend=-1))
        bounds, loops = np.searchsorted(owners[firsts], np.arange(count + 1)).tolist(), [*firsts.tolist(), len(owners)]
        present = np.unique(owners)
        pieces = [filled(rows, loops[bounds[face] : bounds[face + 1] + 1]) for face in present.tolist()]
        groups = np.repeat(present, [len(piece) for piece in pieces])
        triangles = np.concatenate([np.empty((0, 3), np.intp), *pieces])
        return triangles + np.searchsorted(owners, groups)[:, None], groups

    def _areas(self, triangles: Ints) -> Floats:
        a, b, c = self.mesh.nodes[_XY].take(self.mesh.triangles(triangles), axis=1).swapaxes(0, 1)
        return wedge(b - a, c - a)

    def _refine(self) -> None:
        """The corners' normals foretell most errors. Only when a face passes that test is it probed."""
        mesh, count = self.mesh, self.face_count
        mesh.is_new[: mesh.count] = ~self.charts.is_flat[mesh.groups[: mesh.count]]
        self.found = _Finding(np.zeros(mesh.count), np.zeros(mesh.count), np.zeros((mesh.count, 3)))
        unprobed = np.zeros(mesh.count, bool)
        records, gained, total = np.full(count, np.inf), np.zeros(count), np.zeros(count)
        for remaining in range(_MOST_ROUNDS, -1, -1):
            if len(unprobed) < mesh.count:
                self.found = _Finding(*(np.resize(a, (len(mesh.groups), *a.shape[1:])) for a in self.found))
                unprobed = np.resize(unprobed, len(mesh.groups))
            groups, excess = mesh.groups[: mesh.count], self.found.excess[: mesh.count]
            new = np.flatnonzero(mesh.is_new[: mesh.count])
            mesh.is_new[new], unprobed[new] = False, True
            self._examine(new, probing=False)
            is_open = (gained < _STALLED + 3 * (total - gained)) & bool(remaining and mesh.count < MOST_TRIANGLES)
            is_busy = is_open & (np.bincount(groups[excess > 1], minlength=count) > 0)
            due = np.flatnonzero(unprobed[: mesh.count] & ~is_busy[groups])
            unprobed[due] = False
            self._examine(due, probing=True)
            bad = np.flatnonzero(excess > 1)
            bad = bad[is_open[groups[bad]]]
            if not len(bad):
                return
            worst = greatest(groups[bad], excess[bad], count)
            improved = worst < 0.8 * records
            records[improved & (worst > 0)], gained[improved] = worst[improved & (worst > 0)], 0
            added = np.bincount(self._split(bad), minlength=count)
            gained, total = gained + added, total + added

    def _examine(self, triangles: Ints, probing: bool) -> None:
        for block in blocks(len(triangles), 2048):
            chosen = triangles[block]
            finding = self._finding(chosen, probing)
            if probing:
                finding = finding._replace(errors=np.maximum(finding.errors, self.found.errors[chosen]))
            for column, values in zip(self.found, finding, strict=True):
                column[chosen] = values

    def _finding(self, triangles: Ints, probing: bool) -> _Finding:
        mesh, rows = self.mesh, np.arange(len(triangles))
        faces, corners = mesh.groups[triangles], mesh.nodes.take(mesh.triangles(triangles), axis=1)
        points, normals, gaps = corners[_POINT], corners[_NORMAL], corners[_GAP].max(axis=0)
        tolerances, is_rim = self.quality.tolerances[faces], mesh.neighbours(triangles) == NONE
        sides, has_normal = points[:, _NEXT] - points, dot(normals, normals)
        turns = np.sqrt(2 * (has_normal * has_normal[_NEXT] - dot(normals, normals[:, _NEXT])).clip(0))
        lengths = norm(sides)
        if probing:
            drifts = 2 * _SLIGHT * tolerances / (turns / (lengths + TINY)).max(axis=0)
            heights = self._heights(faces, _PROBES @ corners, drifts).T @ _FROM_PROBES
        else:
            heights = np.concatenate([-dot(normals, sides), dot(normals[:, _NEXT], sides)]).T @ _FROM_SLOPES
        heights = np.abs(heights, out=heights)
        worst = heights.argmax(axis=1)
        errors, weights = np.nan_to_num(heights[rows, worst]), _LATTICE[worst]
        limits = allowance(tolerances, gaps)
        # The boundary is not ours to divide, so a triangle beside it may stray as far as that does.
        beside = np.flatnonzero(is_rim.any(axis=0) & (errors > limits))
        on_rim = (heights[beside] * (is_rim[:, beside].T @ _ON_SIDE)).max(axis=1)
        limits[beside] = np.fmax(limits[beside], 1.02 * on_rim)
        excess = errors / limits
        if probing:
            self._probe_between_knots(faces, corners, limits, drifts, _Finding(errors, excess, weights))
        else:
            pieces = excess_turn(turns, lengths, 2 * self.quality.angle, tolerances) ** 2 * ~is_rim
            turning = np.flatnonzero(np.maximum(np.maximum(pieces[0], pieces[1]), pieces[2]) > excess.clip(1))
            excess[turning], weights[turning] = (
                pieces[:, turning].max(axis=0),
                _MIDDLES[pieces[:, turning].argmax(axis=0)],
            )
        a, b, c = corners[_XY].swapaxes(0, 1)
        excess[~(wedge(b - a, c - a) > _LEAST_AREA)] = 0
        return _Finding(errors + gaps, excess, weights)

    def _heights(self, faces: Ints, between: Floats, drifts: Floats) -> Floats:
        """How far the surface is from nodes that have been interpolated.

        A point of the chart may lie to one side of its node. If that is by more than the square root of `drifts`, the
        surface's curvature would show in the height, so the point above the node is looked for.
        """
        offsets = self.charts.points(faces, between[_XY]) - between[_POINT]
        sideways = dot(offsets, offsets) - dot(offsets, between[_NORMAL]) ** 2
        if (far := np.nonzero(sideways > drifts))[0].size:
            xy, targets = between[_XY, *far], between[_POINT, *far]
            offsets[:, *far] = self.charts.feet(faces[far[-1]], xy, targets) - targets
        normals = between[_NORMAL]
        squares = dot(normals, normals)
        heights = dot(offsets, normals) / np.sqrt(squares + TINY)
        return heights if squares.min(initial=1) > 0.01 else np.where(squares > 0.01, heights, norm(offsets))

    def _probe_between_knots(self, faces: Ints, corners: Floats, limits: Floats, drifts: Floats, finding: _Finding) -> None:
        """A triangle that covers several spans may miss a whole bump.

        Lines run along the knots and halfway between them. It is probed where they cross its sides and each other.
        """
        chosen = np.flatnonzero(self.has_knots[faces] & (finding.excess <= 1))
        if not len(chosen):
            return
        charts, knots, faces = self.charts, self.charts.brep.surfaces.knots, faces[chosen]
        uv = charts.parameters(faces, corners[_XY].take(chosen, axis=2))
        density = (_MOST_LINES / charts.spans[:, faces].clip(1)).clip(None, 2)
        lines = np.array([knots[n].count(faces, uv[n]) * density[n] for n in (0, 1)])
        first = np.floor(lines.min(axis=1) + 1e-3) + 1
        counts = (np.ceil(lines.max(axis=1) - 1e-3) - first).clip(0, _MOST_LINES).astype(np.intp)
        wide = np.flatnonzero(counts.max(axis=0) > 1)
        for batch in batches((counts[:, wide] + 1).prod(axis=0), 100_000):
            some, owners, weights = wide[batch], [], []
            values, starts = [], []
            for n in (0, 1):
                owner, place = runs(counts[n, some])
                owner = some[owner]
                values.append(knots[n].parameter(faces[owner], (first[n, owner] + place) / density[n, owner]))
                starts.append(starts_of(counts[n, some]))
                at = uv[n].take(owner, axis=1)
                shares = (values[n] - at) / (at[_NEXT] - at + TINY)
                side, line = np.nonzero((shares > 0) & (shares < 1))
                owners.append(owner[line])
                weights.append(np.eye(3)[side] + (np.eye(3)[_NEXT] - np.eye(3))[side] * shares[side, line, None])
            owner, place = runs(counts[:, some].prod(axis=0))
            row, column = np.divmod(place, counts[1, some[owner]])
            rays = (
                uv.take(some[owner], axis=2)
                - np.array([values[0][starts[0][owner] + row], values[1][starts[1][owner] + column]])[:, None]
            )
            areas = wedge(rays[:, _NEXT], rays[:, _OPPOSITE])
            areas /= areas.sum(axis=0) + TINY
            inside = np.flatnonzero((areas > 0).all(axis=0))
            owner, weight = np.concatenate([*owners, some[owner[inside]]]), np.vstack([*weights, areas.T[inside]])
            between = np.einsum("rkn,nk->rn", corners.take(chosen[owner], axis=2), weight)
            heights = np.nan_to_num(abs(self._heights(faces[owner], between, drifts[chosen[owner]])))
            worse = np.flatnonzero(heights > finding.errors[chosen[owner]])
            worse = worse[best_of(owner[worse], heights[worse])]
            triangles = chosen[owner[worse]]
            finding.errors[triangles], finding.weights[triangles] = heights[worse], weight[worse]
            finding.excess[triangles] = heights[worse] / limits[triangles]

    def _split(self, bad: Ints) -> Ints:
        """Inserts a point in the worst of each neighbourhood, and returns their faces."""
        mesh = self.mesh
        neighbours, weights = mesh.neighbours(bad), self.found.weights[bad].T
        is_near = (weights[_OPPOSITE] < _NEAR) & (neighbours != NONE)
        excess = self.found.excess[bad]
        ranks = (np.log2(excess) * 8).astype(np.int64).clip(0, 1000) << 20 | excess.view(np.int64) >> 22 & 0xFFFFF
        won = mesh.unrivalled(np.vstack([bad, np.where(is_near, neighbours, bad)]), ranks)
        bad, weights = bad[won], weights[:, won]
        weights = np.maximum(weights, 0.25 * (neighbours[:, won][_NEXT] == NONE))
        weights /= weights.sum(axis=0)
        faces, corners = mesh.groups[bad], mesh.nodes[: _POINT.stop].take(mesh.triangles(bad), axis=1)
        self.node_faces.append(faces)
        mesh.insert(bad, self._nodes(faces, np.einsum("ikn,kn->in", corners[_XY], weights)))
        return faces

    def _overlaps(self) -> Floats:
        """For each face, the width of the widest triangle that a crossing outline has turned over."""
        mesh = self.mesh
        turned = np.flatnonzero(self._areas(np.arange(mesh.count)) < -_LEAST_AREA)
        points = mesh.nodes[_POINT].take(mesh.triangles(turned), axis=1)
        sides = points[:, _NEXT] - points
        widths = norm(cross(sides[:, 0], sides[:, 1])) / (norm(sides).max(axis=0) + TINY)
        return greatest(mesh.groups[turned], np.nan_to_num(widths), self.face_count)

    def result(self) -> list[Patch]:
        mesh, outlines, count = self.mesh, self.outlines, self.face_count
        owners, groups = np.concatenate(self.node_faces), mesh.groups[: mesh.count]
        order, by_face = np.argsort(owners, kind="stable"), np.argsort(groups, kind="stable")
        starts = starts_of(np.bincount(owners, minlength=count))
        numbers = np.empty(len(order), np.int32)
        numbers[order] = np.arange(len(order)) - starts[owners[order]]
        triangles = numbers[mesh.corners.reshape(-1, 3).take(by_face, axis=0)]
        points, normals = (mesh.nodes[rows].T.take(order, axis=0) for rows in (_POINT, _NORMAL))
        errors = np.maximum(greatest(groups, self.found.errors[: mesh.count], count), self._overlaps())
        errors = np.where(self.charts.is_lid, self.sizes, errors).tolist()
        ends = starts_of(np.bincount(groups, minlength=count)).tolist()
        firsts, inner = starts.tolist(), (starts[:-1] + np.diff(outlines.starts)).tolist()
        return [
            Patch(  # of copies, so that one that stays in the cache does not hold on to the rest
                points[inner[n] : firsts[n + 1]].copy(),
                normals[firsts[n] : firsts[n + 1]].astype(np.float32),
                triangles[ends[n] : ends[n + 1]].copy(),
                errors[n],
            )
            for n in self.faces.tolist()
        ]


