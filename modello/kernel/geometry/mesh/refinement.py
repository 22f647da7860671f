"""Fills outlines with triangles, and adds points wherever a triangle strays from its face."""

from functools import partial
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
from modello.kernel.geometry.mesh.creases import crosses
from modello.kernel.geometry.mesh.outlines import Outlines
from modello.kernel.geometry.mesh.quality import Quality, allowance, excess_turn, gaps_of
from modello.kernel.geometry.mesh.triangulation import NONE, Triangulation, clipped
from modello.kernel.mesh import Floats, Ints, runs

MOST_TRIANGLES = 3_000_000  # refinement stops here, and the faces report what is left
_MOST_ROUNDS = 150
_STALLED = 40_000  # points that a face may gain, and three times those it has, without its error falling
_LEAST_AREA = 1e-12  # of a chart
_SLIGHT = 0.02  # of the tolerance: an error in a height that the margin covers
_NEAR = 0.3  # of a triangle: a new point that is this near to a side speaks for the neighbour too
_MOST_LINES = 400  # on which a face is probed between its knots, each way
_XY, _METRIC, _POINT, _NORMAL, _GAP, _BANDS = (
    np.s_[:2],
    np.s_[2:5],
    np.s_[5:8],
    np.s_[8:11],
    11,
    np.s_[12:],
)  # of a node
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
        self.has_knots = charts.brep.surfaces.kinds > records.TORUS

        self.creases = outlines.division.creases
        self.rows = 14 if self.creases.is_creased.any() else 12

        nodes, is_flat = np.zeros((self.rows, len(rim))), charts.is_flat[owners]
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
        if self.creases.is_creased.any():
            self._follow_creases()
        self._refine()

    def _nodes(self, faces: Ints, xy: Floats, sides: Floats | None = None, sags: Floats | None = None) -> Floats:
        """`sides` are those that the nodes divide, and `sags` how far each strayed."""
        nodes = np.zeros((self.rows, len(faces)))
        for block in blocks(len(faces), 2048):
            own, jets = faces[block], self.charts.jets(faces[block], xy[:, block])
            if (creased := np.flatnonzero(self.creases.is_creased[own])).size:
                nodes[_BANDS, block.start + creased] = self.creases.bands(own[creased], xy[:, block.start + creased])
                is_smooth = (nodes[_BANDS, block] % 2 == 0).all(axis=0)
                jets = jets._replace(normals=jets.normals * is_smooth, bending=jets.bending * is_smooth)
            # Along a direction in which the face is straight, it counts as sagging a little over its whole length.
            metric = jets.bending + jets.lengths * (self.quality.tolerances[own] / self.sizes[own] ** 2)
            if sides is not None and sags is not None:
                metric += _unforeseen(metric, jets.lengths, sides[:, block], sags[block])
            nodes[:_GAP, block] = np.concatenate([xy[:, block], metric, jets.points, jets.normals])
        return nodes

    def _follow_creases(self) -> None:
        """Divides every side that crosses a crease, and from then on lets no flip make one that does."""
        mesh = self.mesh
        mesh.forbids = lambda quads: (
            crosses(quads[_BANDS, 2], quads[_BANDS, 3]) & ~crosses(quads[_BANDS, 0], quads[_BANDS, 1])
        ).any(axis=0)
        for _ in range(_MOST_ROUNDS):
            own = np.flatnonzero(self.creases.is_creased[mesh.groups[: mesh.count]])
            own = own[self._areas(own) > _LEAST_AREA]
            corners, neighbours = mesh.nodes.take(mesh.triangles(own), axis=1), mesh.neighbours(own)
            side, place = np.nonzero(
                crosses(corners[_BANDS], corners[_BANDS, _NEXT]).any(axis=0) & (neighbours != NONE)
            )
            if not len(side) or mesh.count > MOST_TRIANGLES / 2:
                return
            lots = np.random.default_rng(0).integers(2**20, size=len(side))
            won = mesh.unrivalled(np.array([own[place], neighbours[side, place]]), lots)
            side, place, faces = side[won], place[won], mesh.groups[own[place[won]]]
            path = partial(_between, corners[_XY, side, place], corners[_XY, (side + 1) % 3, place])
            xy = path(self.creases.crossings(faces, path))
            self.node_faces.append(faces)
            mesh.insert(own[place], self._nodes(faces, xy))

    def _clipped(self, nodes: Floats) -> tuple[Ints, Ints]:
        """Each chart is first stretched to its usual metric, so that few flips are left to do."""
        owners, count = self.node_faces[0], self.face_count
        is_known = (nodes[2] > 0) & (nodes[4] > 0)
        ratios = np.log(np.where(is_known, nodes[2], 1) / np.where(is_known, nodes[4], 1))
        stretch = np.exp(np.bincount(owners, ratios, count) / np.bincount(owners, is_known, count).clip(1) / 2)
        rows = np.column_stack([nodes[0] * stretch.clip(1e-4, 1e4)[owners], nodes[1]])
        return clipped(rows, self.outlines.loops[self.rim], owners)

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
        sides = points[:, _NEXT] - points
        if probing and len(corners) > _BANDS.start:  # on a crease, each triangle has its own normal
            normals += unit(cross(sides[:, 0], sides[:, 1]))[:, None] * (corners[_BANDS] % 2).any(axis=0)
        has_normal = dot(normals, normals)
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

    def _probe_between_knots(
        self, faces: Ints, corners: Floats, limits: Floats, drifts: Floats, finding: _Finding
    ) -> None:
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
        wide = np.flatnonzero(counts.max(axis=0) + self.creases.is_kinked[faces] > 1)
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
        faces, corners = mesh.groups[bad], mesh.nodes[_XY].take(mesh.triangles(bad), axis=1)
        self.node_faces.append(faces)
        far, columns = weights.argmin(axis=0), np.arange(len(bad))
        sides = corners[:, (far + 1) % 3, columns] - corners[:, (far + 2) % 3, columns]
        sags = self.found.errors[bad] * (weights[far, columns] < _NEAR / 2)
        mesh.insert(bad, self._nodes(faces, np.einsum("ikn,kn->in", corners, weights), sides, sags))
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


def _between(start: Floats, end: Floats, shares: Floats) -> Floats:
    return start + (end - start) * shares


def _unforeseen(metric: Floats, lengths: Floats, sides: Floats, sags: Floats) -> Floats:
    """What a metric lacks where sides sag far more than it foretold. Without that, flips would make such sides again."""
    (x, y), (xx, xy, yy) = sides, lengths
    squares = np.array([x * x, 2 * x * y, y * y])
    p, q = np.array([xx * x + xy * y, xy * x + yy * y]) / (dot(lengths, squares) + TINY)
    return np.array([p * p, p * q, q * q]) * (8 * sags * (dot(metric, squares) < sags))
