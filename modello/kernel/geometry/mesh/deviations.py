"""How far triangles stray from their faces, and where a new point would help most.

A triangle's height above its face is taken for a cubic. The corners' normals foretell it at no cost, and points on the
surface then confirm it.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from modello.kernel.base.mesh import Floats, Ints, runs
from modello.kernel.geometry.mesh import records
from modello.kernel.geometry.mesh.arrays import TINY, Mask, batches, best_of, cross, dot, norm, starts_of, unit, wedge
from modello.kernel.geometry.mesh.charts import Charts
from modello.kernel.geometry.mesh.nodes import BANDS, GAP, NORMAL, POINT, XY
from modello.kernel.geometry.mesh.quality import Quality, allowance, excess_turn
from modello.kernel.geometry.mesh.triangulation import NEXT, OPPOSITE

_SLIGHT = 0.02  # of the tolerance: an error in a height that the margin covers
_MOST_LINES = 400  # on which a face is probed between its knots, each way
_LEAST_FOLD = 0.9  # of the tolerance: a narrower triangle may lie upside down, as where a chord cuts into the face
_CORNERS = np.eye(3)


def _cubic(weights: Floats) -> Floats:
    """The seven terms of a cubic that is zero at a triangle's corners."""
    sides = weights * weights[:, NEXT]
    return np.hstack([sides * weights, sides * weights[:, NEXT], weights.prod(axis=1, keepdims=True)])


# Places in a triangle, as weights of its corners. The probes determine the cubic, and the lattice searches it.
_PROBES = np.vstack([2 * _CORNERS + _CORNERS[NEXT], _CORNERS + 2 * _CORNERS[NEXT], np.ones(3)]) / 3
_LATTICE = np.array([(i, j, 6 - i - j) for i, j in product(range(6), range(6)) if 0 < i + j <= 6]) / 6
_MIDDLES = (_CORNERS + _CORNERS[NEXT]) / 2
_FROM_PROBES = (_cubic(_LATTICE) @ np.linalg.inv(_cubic(_PROBES))).T
_FROM_SLOPES = (_cubic(_LATTICE)[:, :6] + _cubic(_LATTICE)[:, 6:] / 2).T
_ON_SIDE = (_LATTICE[:, OPPOSITE] == 0).T


class Findings(NamedTuple):
    errors: Floats  # in mm
    excess: Floats  # above 1 where a point is needed
    weights: Floats  # (n, 3): where


class Deviations:
    """Of some triangles. `corners` are their nodes, and `is_rim` tells for each side whether it is on the outline."""

    def __init__(self, charts: Charts, quality: Quality, faces: Ints, corners: Floats, is_rim: Mask) -> None:
        self._charts, self._angle = charts, quality.angle
        self._faces, self._corners, self._is_rim = faces, corners, is_rim
        self._tolerances, self._gaps = quality.tolerances[faces], corners[GAP].max(axis=0)
        self._limits = allowance(self._tolerances, self._gaps)
        normals, self._sides = corners[NORMAL], corners[POINT, NEXT] - corners[POINT]
        has_normal, self._lengths = dot(normals, normals), norm(self._sides)
        self._has_normals = has_normal * has_normal[NEXT]  # for each side, at both its ends
        self._turns = np.sqrt(2 * (self._has_normals - dot(normals, normals[:, NEXT])).clip(0))

    def foretold(self, unfolding: bool) -> Findings:
        """Also finds the triangles that turn too far, and if `unfolding` those that lie upside down."""
        normals, sides = self._corners[NORMAL], self._sides
        slopes = np.array([-dot(normals, sides), dot(normals[:, NEXT], sides)]) * self._has_normals
        found = self._peaks(slopes.reshape(6, -1).T @ _FROM_SLOPES)
        needs = excess_turn(self._turns, self._lengths, 2 * self._angle, self._tolerances) ** 2
        # A side that is straight in the chart may be so bent on the face that the third corner is behind its chord.
        areas = dot(cross(sides[:, 0], sides[:, 1]), unit(normals.sum(axis=1)))
        folded = np.flatnonzero(unfolding & (areas < -_LEAST_FOLD * self._tolerances * self._lengths.max(axis=0)))
        needs[(self._lengths * ~self._is_rim)[:, folded].argmax(axis=0), folded] += 2
        needs *= ~self._is_rim
        worse = np.flatnonzero(needs.max(axis=0) > found.excess.clip(1))
        found.excess[worse], found.weights[worse] = (
            needs[:, worse].max(axis=0),
            _MIDDLES[needs[:, worse].argmax(axis=0)],
        )
        return found

    def probed(self) -> Findings:
        corners, everyone = self._corners, np.arange(len(self._faces))
        if len(corners) > BANDS.start:  # on a crease, each triangle has its own normal
            own = unit(cross(self._sides[:, 0], self._sides[:, 1]))
            corners[NORMAL] += own[:, None] * (corners[BANDS] % 2).any(axis=0)
        found = self._peaks(self._heights(everyone, _PROBES @ corners).T @ _FROM_PROBES)
        has_knots = self._charts.brep.surfaces.kinds[self._faces] > records.TORUS
        if (chosen := np.flatnonzero(has_knots & (found.excess <= 1))).size:
            self._probe_between_knots(chosen, found)
        return found

    def _peaks(self, heights: Floats) -> Findings:
        heights = np.abs(heights, out=heights)
        worst = heights.argmax(axis=1)
        errors = np.fmax(heights[np.arange(len(worst)), worst], 0)
        # The outline is not ours to divide, so a triangle beside it may stray as far as that does.
        beside = np.flatnonzero(self._is_rim.any(axis=0) & (errors > self._limits))
        on_rim = (heights[beside] * (self._is_rim[:, beside].T @ _ON_SIDE)).max(axis=1)
        self._limits[beside] = np.fmax(self._limits[beside], (1 + _SLIGHT) * on_rim)
        return Findings(errors + self._gaps, errors / self._limits, _LATTICE[worst])

    def _heights(self, owners: Ints, between: Floats) -> Floats:
        """How far the surface is from nodes that have been interpolated in these triangles."""
        faces, normals = self._faces[owners], between[NORMAL]
        offsets = self._charts.points(faces, between[XY]) - between[POINT]
        # The point of the chart may lie so far to one side of its node that the curvature would show in the height.
        curvatures = (self._turns / (self._lengths + TINY)).max(axis=0)
        sideways = dot(offsets, offsets) - dot(offsets, normals) ** 2
        if (far := sideways * (curvatures / self._tolerances)[owners] > 2 * _SLIGHT).any():
            own, targets = np.broadcast_to(faces, far.shape)[far], between[POINT, far]
            offsets[:, far] = self._charts.feet(own, between[XY, far], targets) - targets
        squares = dot(normals, normals)
        heights = dot(offsets, normals) / np.sqrt(squares + TINY)
        return heights if squares.min(initial=1) > 0.01 else np.where(squares > 0.01, heights, norm(offsets))

    def _probe_between_knots(self, chosen: Ints, found: Findings) -> None:
        """A triangle that covers several spans may miss a whole bump. Lines run along the knots and halfway between."""
        charts, knots, faces = self._charts, self._charts.brep.surfaces.knots, self._faces[chosen]
        uv = charts.parameters(faces, self._corners[XY].take(chosen, axis=2))
        density = (_MOST_LINES / charts.spans[:, faces].clip(1)).clip(None, 2)
        lines = np.array([knots[n].count(faces, uv[n]) * density[n] for n in (0, 1)])
        first = np.floor(lines.min(axis=1) + 1e-3) + 1
        counts = (np.ceil(lines.max(axis=1) - 1e-3) - first).clip(0, _MOST_LINES).astype(np.intp)
        wide = np.flatnonzero(counts.max(axis=0) > 1)
        for batch in batches((counts[:, wide] + 1).prod(axis=0), 100_000):
            some, values = wide[batch], []
            for n in (0, 1):
                owner, place = runs(counts[n, some])
                own = some[owner]
                values.append(knots[n].parameter(faces[own], (first[n, own] + place) / density[n, own]))
            owners, weights = _crossings(uv.take(some, axis=2), counts[:, some], values)
            owners = chosen[some[owners]]
            between = np.einsum("rkn,nk->rn", self._corners.take(owners, axis=2), weights)
            heights = abs(self._heights(owners, between))
            worse = np.flatnonzero(heights + self._gaps[owners] > found.errors[owners])
            worse = worse[best_of(owners[worse], heights[worse])]
            owners, heights = owners[worse], heights[worse]
            found.errors[owners], found.weights[owners] = heights + self._gaps[owners], weights[worse]
            found.excess[owners] = heights / self._limits[owners]


def _crossings(uv: Floats, counts: Ints, values: list[Floats]) -> tuple[Ints, Floats]:
    """Where lines cross the sides of triangles and, inside them, each other: the triangles, and the weights there.

    Each triangle has `counts` lines of constant u and of constant v, which lie at these `values`.
    """
    owners, weights = [], []
    for n in (0, 1):
        owner = runs(counts[n])[0]
        at = uv[n].take(owner, axis=1)
        shares = (values[n] - at) / (at[NEXT] - at + TINY)
        side, line = np.nonzero((shares > 0) & (shares < 1))
        owners.append(owner[line])
        weights.append(_CORNERS[side] + (_CORNERS[NEXT] - _CORNERS)[side] * shares[side, line, None])
    owner, place = runs(counts.prod(axis=0))
    lines = np.divmod(place, counts[1, owner])
    rays = (
        uv.take(owner, axis=2) - np.array([values[n][starts_of(counts[n])[owner] + lines[n]] for n in (0, 1)])[:, None]
    )
    areas = wedge(rays[:, NEXT], rays[:, OPPOSITE])
    areas /= areas.sum(axis=0) + TINY
    inside = np.flatnonzero((areas > 0).all(axis=0))
    return np.concatenate([*owners, owner[inside]]), np.vstack([*weights, areas.T[inside]])
