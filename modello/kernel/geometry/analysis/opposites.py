"""Finds, on the mesh, every pair of faces that lie back to back with little material between them.

All pairs of facets are covered, not a sample of points, so a thin place cannot be too small to be found.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from modello.kernel.base.mesh import Floats, Ints
from modello.kernel.base.space import Vec
from modello.kernel.geometry.measure.facets import Level, Tree, with_creases
from modello.kernel.geometry.measure.triangles import closest_points, dot
from modello.kernel.geometry.mesh import Tessellation

WEDGE = 20.0  # degrees; two sides that are further from parallel make an edge and not a wall
_CHORD = 2 * math.sin(math.radians(WEDGE) / 2)


class Opposite(NamedTuple):
    distance: float
    parts: tuple[int, int]  # places in `solid.faces`
    start: Vec
    end: Vec
    sure: bool  # else they are closer than the mesh can resolve, and there may be air between them


class Search:
    def __init__(self, meshed: Tessellation, errors: Floats) -> None:
        """`errors` tells for each face how far its mesh may be from it."""
        self.tree, self.errors = Tree(with_creases(meshed)), errors
        self.found: dict[int, Opposite] = {}

    def within(self, limit: float) -> list[Opposite]:
        """The nearest place of each pair of faces that may be closer than the limit, the nearest first."""
        self.limit, self.found = limit, {}
        self._keys, self._bounds = np.array([-1]), np.array([0.0])
        for a, b in self.tree.pairs(self._possible):
            self._measure(a, b)
        return sorted(self.found.values())

    def _key(self, first: Ints, second: Ints) -> Ints:
        return first * len(self.errors) + second

    def _bound(self, first: Ints, second: Ints) -> Floats:
        """How close facets of these faces must be to be news."""
        keys = self._key(first, second)
        places = np.searchsorted(self._keys, keys, "right") - 1
        return np.where(
            self._keys[places] == keys, self._bounds[places], self.limit + self.errors[first] + self.errors[second]
        )

    def _possible(self, a: Level, b: Level) -> NDArray[np.bool_]:
        askew = np.maximum(a.low[:, 3:6] + b.low[:, 3:6], -a.high[:, 3:6] - b.high[:, 3:6]).clip(0)
        one_pair = (a.low[:, 6] == a.high[:, 6]) & (b.low[:, 6] == b.high[:, 6])
        bounds = self._bound(a.low[:, 6].astype(np.intp), b.low[:, 6].astype(np.intp))
        bounds[~one_pair] = self.limit + 2 * self.errors.max()
        return (a.apart(b) < bounds) & (dot(askew, askew) < _CHORD**2)

    def _measure(self, a: Ints, b: Ints) -> None:
        tree = self.tree
        errors, bounds = (
            self.errors[tree.parts[a]] + self.errors[tree.parts[b]],
            self._bound(tree.parts[a], tree.parts[b]),
        )
        # Along the mean inward normal, the second must lie behind the first, and not too far.
        inward = (tree.normals[b] - tree.normals[a])[:, None] / 2
        ours, theirs = dot(tree.corners[a], inward), dot(tree.corners[b], inward)
        kept = (theirs.max(axis=1) - ours.min(axis=1) > -errors) & (theirs.min(axis=1) - ours.max(axis=1) < bounds)
        a, b, errors, bounds = a[kept], b[kept], errors[kept], bounds[kept]
        start, end = closest_points(tree.corners[a], tree.corners[b])
        distances = np.sqrt(dot(end - start, end - start))
        straight = np.minimum(dot(start - end, tree.normals[a]), dot(end - start, tree.normals[b]))
        sure = straight > distances * math.cos(math.radians(WEDGE))
        keys = self._key(tree.parts[a], tree.parts[b])

        waiting = np.flatnonzero(sure & (distances < bounds))
        waiting = waiting[np.lexsort([distances[waiting], keys[waiting]])]
        # The nearest candidate of a pair is nearly always good, so the others are tested only if it is not.
        for first in (1, 8, len(waiting)):
            if not len(waiting):
                break
            tried = _leading(keys[waiting], first)
            clear = np.delete(waiting[tried], tree.crossed(start[waiting[tried]], end[waiting[tried]]))
            self._record(clear[_leading(keys[clear], 1)], a, b, start, end, True)
            waiting = waiting[~tried & ~np.isin(keys[waiting], keys[clear])]
        blurred = np.flatnonzero(~sure & (distances < errors))
        self._record(blurred[np.unique(keys[blurred], return_index=True)[1]], a, b, start, end, False)

    def _record(self, chosen: Ints, a: Ints, b: Ints, start: Floats, end: Floats, sure: bool) -> None:
        if not len(chosen):
            return
        firsts, seconds = self.tree.parts[a[chosen]], self.tree.parts[b[chosen]]
        keys, points = self._key(firsts, seconds), np.hstack([start[chosen], end[chosen]])
        for key, first, second, p in zip(
            keys.tolist(), firsts.tolist(), seconds.tolist(), points.tolist(), strict=True
        ):
            self.found[key if sure else -1 - key] = Opposite(
                math.dist(p[:3], p[3:]), (first, second), Vec(*p[:3]), Vec(*p[3:]), sure
            )
        if sure:
            # A place that is nearer by less than the mesh's error is no better to start the exact measurement from.
            bounds = (
                np.linalg.norm(end[chosen] - start[chosen], axis=1)
                - 1e-6
                - (self.errors[firsts] + self.errors[seconds]) / 8
            )
            self._keys, newest = np.unique(np.concatenate([keys, self._keys]), return_index=True)
            self._bounds = np.concatenate([bounds, self._bounds])[newest]


def _leading(keys: Ints, count: int) -> NDArray[np.bool_]:
    """The first few of each run of equal, sorted keys."""
    return np.arange(len(keys)) - np.searchsorted(keys, keys) < count
