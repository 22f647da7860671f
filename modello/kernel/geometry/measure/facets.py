"""A solid's surface as flat pieces, each with one outward normal, in a tree of boxes.

A groove's root or a drill's point faces many ways at once. It becomes a fan of lines or points, one for each way.
"""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from modello.kernel.base.mesh import Floats, Ints, equal_rows, runs
from modello.kernel.geometry.measure.triangles import dot, pierced, unit
from modello.kernel.geometry.mesh import Tessellation

_FAN_STEP = math.radians(15)
_BATCH = 4096
_INSET = 2e-4  # mm


class Facets(NamedTuple):
    corners: Floats  # (n, 3, 3)
    normals: Floats
    parts: Ints  # places in `solid.faces`


class Level(NamedTuple):
    """The nodes at one depth. Node i holds nodes 2i and 2i + 1 of the level below."""

    low: Floats  # (n, 7): the least x, y, z, normal and part
    high: Floats

    def at(self, nodes: Ints) -> "Level":
        return Level(self.low[nodes], self.high[nodes])

    def apart(self, other: "Level") -> Floats:
        """The distances between boxes."""
        gaps = np.maximum(self.low[:, :3] - other.high[:, :3], other.low[:, :3] - self.high[:, :3]).clip(0)
        return np.sqrt(dot(gaps, gaps))


def surface(mesh: Tessellation) -> Facets:
    normals = unit(mesh.normals[mesh.triangles].sum(axis=1, dtype=float))
    return Facets(mesh.points[mesh.triangles], normals, mesh.triangle_parts)


def with_creases(mesh: Tessellation) -> Facets:
    flat, welded = surface(mesh), mesh.welded()[1]
    return joined(flat, _grooves(flat, mesh.normals[mesh.triangles].astype(float), welded), _pits(flat, welded))


def joined(*groups: Facets) -> Facets:
    return Facets(*(np.concatenate(arrays) for arrays in zip(*groups, strict=True)))


class Tree:
    def __init__(self, facets: Facets) -> None:
        order = _spatial_order(facets)
        self.whole, self.normals, self.parts = facets.corners[order], facets.normals[order], facets.parts[order]
        # Drawn in a little, so that a line between two of them never runs exactly along a third face.
        inward = self.whole.mean(axis=1, keepdims=True) - self.whole
        self.corners = (
            self.whole + inward * (_INSET / np.sqrt(dot(inward, inward)).max(axis=1).clip(2 * _INSET))[:, None, None]
        )
        rest = np.column_stack([self.normals, self.parts])
        self.levels = [Level(np.hstack([self.whole.min(axis=1), rest]), np.hstack([self.whole.max(axis=1), rest]))]
        while len(self.levels[-1].low) > 1:
            low, high = self.levels[-1]
            pairs = np.arange(0, len(low), 2)
            self.levels.append(Level(np.minimum.reduceat(low, pairs), np.maximum.reduceat(high, pairs)))

    def pairs(self, possible: Callable[[Level, Level], NDArray[np.bool_]]) -> Iterator[tuple[Ints, Ints]]:
        """Batches of the pairs of facets that the test lets through, at every depth.

        It goes depth first, so that what the caller finds early can cut the rest short.
        """
        stack: list[tuple[int, Ints, Ints]] = [(len(self.levels) - 1, np.zeros(1, np.intp), np.zeros(1, np.intp))]
        while stack:
            depth, a, b = stack.pop()
            kept = possible(self.levels[depth].at(a), self.levels[depth].at(b))
            a, b = a[kept], b[kept]
            if len(a) and depth == 0:
                yield a, b
            elif len(a):
                a, b = np.add.outer(2 * a, [0, 0, 1, 1]).ravel(), np.add.outer(2 * b, [0, 1, 0, 1]).ravel()
                kept = (a <= b) & (b < len(self.levels[depth - 1].low))
                a, b = a[kept], b[kept]
                stack += [(depth - 1, a[n : n + _BATCH], b[n : n + _BATCH]) for n in range(0, len(a), _BATCH)]

    def crossed(self, start: Floats, end: Floats) -> Ints:
        """The lines that pass through the surface between their ends."""
        start, end = start + (end - start) * 1e-4, end + (start - end) * 1e-4
        low, high = np.minimum(start, end), np.maximum(start, end)
        lines, nodes = np.arange(len(start)), np.zeros(len(start), np.intp)
        for level in self.levels[-2::-1]:
            lines, nodes = np.repeat(lines, 2), (2 * nodes[:, None] + [0, 1]).ravel().clip(0, len(level.low) - 1)
            near = ((low[lines] <= level.high[nodes, :3]) & (high[lines] >= level.low[nodes, :3])).all(axis=1)
            lines, nodes = lines[near], nodes[near]
        return lines[pierced(self.whole[nodes], start[lines], end[lines])]


def _grooves(flat: Facets, normals: Floats, welded: Ints) -> Facets:
    start, end = welded.ravel(), np.roll(welded, -1, axis=1).ravel()
    first, side = equal_rows(np.sort(np.column_stack([start, end]), axis=1))
    other = np.flatnonzero(first[side] != np.arange(len(side)))
    one = first[side[other]]
    along = unit(normals + np.roll(normals, -1, axis=1)).reshape(-1, 3)
    a, b = flat.corners.reshape(-1, 3)[one], np.roll(flat.corners, -1, axis=1).reshape(-1, 3)[one]
    turn = np.arctan2(-dot(np.cross(along[one], along[other]), unit(b - a)), dot(along[one], along[other]))
    steps = np.where((turn > 0) & (turn < 3.1), np.ceil(turn / _FAN_STEP - 1e-6), 1).clip(1).astype(int)
    groove, step = runs(steps - 1)
    share, turn = ((step + 1) / steps[groove])[:, None], turn[groove, None]
    fan = unit(np.sin((1 - share) * turn) * along[one[groove]] + np.sin(share * turn) * along[other[groove]])
    nearer = np.where(share[:, 0] < 0.5, one[groove], other[groove]) // 3
    return Facets(np.stack([a, b, b], axis=1)[groove], fan, flat.parts[nearer])


def _pits(flat: Facets, welded: Ints) -> Facets:
    """Corners from which the surface rises all round."""
    at, rays = welded.ravel(), unit(np.roll(flat.corners, -1, axis=1) - flat.corners).reshape(-1, 3)
    opening, steepest = np.zeros((at.max() + 1, 3)), np.ones(at.max() + 1)
    spread = np.arccos(dot(rays, -np.roll(rays.reshape(-1, 3, 3), 1, axis=1).reshape(-1, 3)).clip(-1, 1))
    np.add.at(opening, at, np.repeat(flat.normals, 3, axis=0) * spread[:, None])
    np.minimum.at(steepest, at, dot(rays, unit(opening)[at]))
    uses = np.flatnonzero(steepest[at] > 0.2)
    if not len(uses):
        return Facets(flat.corners[:0], flat.normals[:0], flat.parts[:0])
    uses = uses[np.argsort(at[uses], kind="stable")]
    firsts = np.flatnonzero(np.diff(at[uses], prepend=-1))
    pit, way = np.nonzero(np.logical_and.reduceat(rays[uses] @ _DIRECTIONS.T > 0, firsts))
    use = uses[firsts[pit]]
    return Facets(np.repeat(flat.corners.reshape(-1, 1, 3)[use], 3, axis=1), _DIRECTIONS[way], flat.parts[use // 3])


def _even_directions(count: int) -> Floats:
    z, turn = np.linspace(-1, 1, count), np.arange(count) * math.pi * (3 - math.sqrt(5))
    return np.column_stack([np.sqrt(1 - z * z) * np.cos(turn), np.sqrt(1 - z * z) * np.sin(turn), z])


_DIRECTIONS = _even_directions(250)


def _spatial_order(facets: Facets) -> Ints:
    """Face by face, with neighbours near each other in the order."""
    centers = facets.corners.mean(axis=1)
    counts = np.bincount(facets.parts).clip(1)
    faces = np.column_stack([np.bincount(facets.parts, column) / counts for column in centers.T])
    return np.lexsort([_morton(centers), facets.parts, _morton(faces)[facets.parts]])


def _morton(points: Floats) -> Ints:
    cells = ((points - points.min(axis=0)) * (65535 / (np.ptp(points, axis=0).max() or 1))).astype(np.int64)
    for shift, mask in ((16, 0xFF0000FF), (8, 0xF00F00F00F), (4, 0xC30C30C30C3), (2, 0x249249249249)):
        cells = (cells | cells << shift) & mask
    return cells @ np.array([1, 2, 4])
