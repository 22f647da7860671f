"""Fills outlines with triangles, and adds points wherever a triangle strays from its face."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from modello.kernel.base.mesh import Floats, Ints
from modello.kernel.geometry.mesh.arrays import TINY, Mask, blocks, cross, greatest, norm, starts_of, wedge
from modello.kernel.geometry.mesh.creases import crosses
from modello.kernel.geometry.mesh.deviations import Deviations, Findings
from modello.kernel.geometry.mesh.nodes import BANDS, METRIC, NORMAL, POINT, XY, Nodes
from modello.kernel.geometry.mesh.outlines import Outlines
from modello.kernel.geometry.mesh.quality import Quality
from modello.kernel.geometry.mesh.triangulation import NEXT, NONE, OPPOSITE, Triangulation, clipped, lots_from

MOST_TRIANGLES = 2_000_000  # refinement stops here, and the faces report what is left
_MOST_ROUNDS = 150
_UNFOLDING_ROUNDS = 30
_PATIENCE = 8  # rounds
_FIRST_REVIEW, _POINTS_PER_DETAIL = 30_000, 16  # points in one face
_LEAST_AREA, _SLIVER = 1e-12, 1e-9  # of a chart
_NEAR = 0.3  # of a triangle: a new point that is this near to a side speaks for the neighbour too
_OFF_RIM = 0.25  # of a triangle: how far a new point keeps from the outline


class Patch(NamedTuple):
    """One face's mesh. Its points are numbered from its outline's on."""

    inner: Floats  # (n, 3): the points that are not on its outline
    normals: NDArray[np.float32]  # zero where the surface has none
    triangles: NDArray[np.int32]
    error: float  # how far it may lie from the face

    @property
    def nbytes(self) -> int:
        return self.inner.nbytes + self.normals.nbytes + self.triangles.nbytes + 600


def patches(outlines: Outlines, faces: Ints, quality: Quality) -> list[Patch]:
    return _Refinement(outlines, faces, quality).result()


class _Progress:
    """Gives up on a face whose error does not halve while its points grow fourfold, as where its surface is torn."""

    def __init__(self, details: Floats) -> None:
        """A face with more `details`, points on its outline and patches between its knots, has longer to show it."""
        self.is_hopeful: Mask = np.ones(count := len(details), bool)
        self._points, self._peaks = np.zeros(count), np.zeros(count)
        self._reviews = _FIRST_REVIEW + _POINTS_PER_DETAIL * details

    def note(self, worst: Floats, added: Ints) -> None:
        self._points += added
        self._peaks = np.maximum(self._peaks, worst)
        due = np.flatnonzero(self._points > self._reviews)
        self.is_hopeful[due] = worst[due] < self._peaks[due] / 2
        self._peaks[due], self._reviews[due] = worst[due], 4 * self._reviews[due]


class _Refinement:
    def __init__(self, outlines: Outlines, faces: Ints, quality: Quality) -> None:
        self.outlines, self.faces, self.quality = outlines, faces, quality
        self.charts, self.creases = outlines.division.charts, outlines.division.creases
        self.nodes, self.face_count = Nodes(outlines, quality), len(quality.tolerances)
        self.rim = np.flatnonzero(np.isin(outlines.faces, faces))
        self.node_faces = [outlines.faces[self.rim]]
        nodes = self.nodes.on_outlines(self.rim)
        self.mesh = mesh = Triangulation(
            nodes, *clipped(self._stretched(nodes), outlines.loops[self.rim], *self.node_faces)
        )

        is_curved = ~self.charts.is_flat[mesh.groups[: mesh.count]]
        # Any triangles will do for a flat face, except those without area.
        chosen = np.flatnonzero(is_curved | (self._areas(np.arange(mesh.count)) < _SLIVER))
        mesh.relax((3 * chosen[:, None] + np.arange(3)).ravel())
        mesh.is_new[: mesh.count] = is_curved
        if self.creases.is_creased.any():
            self._follow_creases()
        self._refine()

    def _stretched(self, nodes: Floats) -> Floats:
        """Each chart in its usual metric, so that few flips are left to do."""
        owners, count, (xx, _, yy) = self.node_faces[0], self.face_count, nodes[METRIC]
        is_known = (xx > 0) & (yy > 0)
        ratios = np.log(np.where(is_known, xx, 1) / np.where(is_known, yy, 1))
        stretch = np.exp(np.bincount(owners, ratios, count) / np.bincount(owners, is_known, count).clip(1) / 2)
        return np.column_stack([nodes[0] * stretch.clip(1e-4, 1e4)[owners], nodes[1]])

    def _areas(self, triangles: Ints) -> Floats:
        a, b, c = self.mesh.nodes[XY].take(self.mesh.triangles(triangles), axis=1).swapaxes(0, 1)
        return wedge(b - a, c - a)

    def _follow_creases(self) -> None:
        """Divides every side that crosses a crease, and lets no flip make one that does."""
        mesh = self.mesh
        mesh.forbids = lambda quads: _crossing(quads[:, 2], quads[:, 3]) & ~_crossing(quads[:, 0], quads[:, 1])
        for _ in range(_MOST_ROUNDS):
            own = np.flatnonzero(self.creases.is_creased[mesh.groups[: mesh.count]])
            own = own[self._areas(own) > _LEAST_AREA]
            corners, neighbours = mesh.nodes.take(mesh.triangles(own), axis=1), mesh.neighbours(own)
            side, place = np.nonzero(_crossing(corners, corners[:, NEXT]) & (neighbours != NONE))
            if not len(side) or mesh.count > MOST_TRIANGLES / 2:
                return
            start, end = corners[XY, side, place], corners[XY, (side + 1) % 3, place]
            won = mesh.unrivalled(np.array([own[place], neighbours[side, place]]), lots_from(norm(start + end * np.pi)))
            triangles, path = own[place[won]], partial(_between, start[:, won], end[:, won])
            self.node_faces.append(faces := mesh.groups[triangles])
            xy = path(self.creases.crossings(faces, path))
            mesh.insert(triangles, self.nodes.at(faces, xy, corners[POINT, side[won], place[won]]))

    def _refine(self) -> None:
        """Probing is the costlier test, so a face waits for it until no error is foretold, or for some rounds.

        Corners can foretell nothing of a triangle that runs right round a tube, from the seam to the seam.
        """
        mesh, count = self.mesh, self.face_count
        progress = _Progress(np.diff(self.outlines.starts) + self.charts.spans.prod(axis=0))
        self.found = Findings(np.zeros(mesh.count), np.zeros(mesh.count), np.zeros((mesh.count, 3)))
        unprobed = np.zeros(mesh.count, bool)
        for done in range(_MOST_ROUNDS + 1):
            if len(unprobed) < mesh.count:
                self.found = Findings(*(np.resize(a, (len(mesh.groups), *a.shape[1:])) for a in self.found))
                unprobed = np.resize(unprobed, len(mesh.groups))
            groups, excess = mesh.groups[: mesh.count], self.found.excess[: mesh.count]
            new = np.flatnonzero(mesh.is_new[: mesh.count])
            unprobed[new] = True
            self._foretell(new, done < _UNFOLDING_ROUNDS)
            is_open = progress.is_hopeful & (done < _MOST_ROUNDS and mesh.count < MOST_TRIANGLES)
            is_busy = is_open & (np.bincount(groups[excess > 1], minlength=count) > 0)
            waits = is_busy[groups]
            if (done + 1) % _PATIENCE == 0:
                waits &= mesh.is_new[: mesh.count] | (excess > 1)
            due = np.flatnonzero(unprobed[: mesh.count] & ~waits)
            mesh.is_new[new] = unprobed[due] = False
            self._probe(due)
            bad = np.flatnonzero(excess > 1)
            excess[bad[~(self._areas(bad) > _LEAST_AREA)]] = 0  # there is no room in them for a point
            bad = bad[is_open[groups[bad]] & (excess[bad] > 1)]
            if len(bad):
                worst = greatest(groups[bad], excess[bad], count)
                progress.note(worst, np.bincount(self._split(bad), minlength=count))
            elif not unprobed[: mesh.count].any():
                return

    def _deviations(self, triangles: Ints) -> Deviations:
        mesh = self.mesh
        corners, is_rim = mesh.nodes.take(mesh.triangles(triangles), axis=1), mesh.neighbours(triangles) == NONE
        return Deviations(self.charts, self.quality, mesh.groups[triangles], corners, is_rim)

    def _foretell(self, triangles: Ints, unfolding: bool) -> None:
        for block in blocks(len(triangles), 2048):
            some = triangles[block]
            found = self._deviations(some).foretold(unfolding)
            self.found.errors[some], self.found.excess[some], self.found.weights[some] = found

    def _probe(self, triangles: Ints) -> None:
        for block in blocks(len(triangles), 2048):
            some = triangles[block]
            errors, self.found.excess[some], self.found.weights[some] = self._deviations(some).probed()
            self.found.errors[some] = np.maximum(errors, self.found.errors[some])

    def _split(self, bad: Ints) -> Ints:
        """Inserts a point in the worst triangle of each neighbourhood, and returns their faces."""
        mesh, excess = self.mesh, self.found.excess[bad]
        neighbours, weights = mesh.neighbours(bad), self.found.weights[bad].T
        claims = np.where((weights[OPPOSITE] < _NEAR) & (neighbours != NONE), neighbours, bad)
        ranks = (8 * np.log2(excess)).clip(0, 1000).astype(np.int64) << 20 | lots_from(excess)
        won = mesh.unrivalled(np.vstack([bad, claims]), ranks)
        bad, weights = bad[won], np.maximum(weights, _OFF_RIM * (neighbours[NEXT] == NONE))[:, won]
        weights /= weights.sum(axis=0)
        corners, far, columns = (
            mesh.nodes[: POINT.stop].take(mesh.triangles(bad), axis=1),
            weights.argmin(axis=0),
            np.arange(len(bad)),
        )
        sides = corners[:, (far + 1) % 3, columns] - corners[:, (far + 2) % 3, columns]
        sags = self.found.errors[bad] * (weights[far, columns] < _NEAR / 2)
        self.node_faces.append(faces := mesh.groups[bad])
        between = np.einsum("ikn,kn->in", corners, weights)
        mesh.insert(bad, self.nodes.at(faces, between[XY], between[POINT], sides[XY], sags))
        return faces

    def _overlaps(self) -> Floats:
        """For each face, the width of the widest triangle that a crossing outline has turned over."""
        mesh = self.mesh
        turned = np.flatnonzero(self._areas(np.arange(mesh.count)) < -_LEAST_AREA)
        points = mesh.nodes[POINT].take(mesh.triangles(turned), axis=1)
        sides = points[:, NEXT] - points
        widths = norm(cross(sides[:, 0], sides[:, 1])) / (norm(sides).max(axis=0) + TINY)
        return greatest(mesh.groups[turned], np.nan_to_num(widths), self.face_count)

    def result(self) -> list[Patch]:
        mesh, count = self.mesh, self.face_count
        owners, groups = np.concatenate(self.node_faces), mesh.groups[: mesh.count]
        order, starts = np.argsort(owners, kind="stable"), starts_of(np.bincount(owners, minlength=count))
        numbers = np.empty(len(order), np.int32)
        numbers[order] = np.arange(len(order)) - starts[owners[order]]
        triangles = numbers[mesh.corners.reshape(-1, 3).take(np.argsort(groups, kind="stable"), axis=0)]
        points, normals = (mesh.nodes[rows].take(order, axis=1).T for rows in (POINT, NORMAL))
        errors = np.maximum(greatest(groups, self.found.errors[: mesh.count], count), self._overlaps())
        errors = np.where(self.charts.is_lid, self.nodes.sizes, errors)
        ends = starts_of(np.bincount(groups, minlength=count)).tolist()
        firsts, inner = starts.tolist(), (starts[:-1] + np.diff(self.outlines.starts)).tolist()
        return [
            Patch(  # of copies, so that one that stays in the cache does not hold on to the rest
                points[inner[n] : firsts[n + 1]].copy(),
                normals[firsts[n] : firsts[n + 1]].astype(np.float32, order="C"),
                triangles[ends[n] : ends[n + 1]].copy(),
                float(errors[n]),
            )
            for n in self.faces.tolist()
        ]


def _crossing(start: Floats, end: Floats) -> Mask:
    return np.logical_or(*crosses(start[BANDS], end[BANDS]))


def _between(start: Floats, end: Floats, shares: Floats) -> Floats:
    return start + (end - start) * shares
