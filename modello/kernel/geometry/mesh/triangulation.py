"""Triangles in the plane, for many polygons at once. Points are inserted and diagonals flipped, many at a time.

Neither step touches a polygon's own sides, so whatever the coordinates are, the triangles have just that boundary.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise

import manifold3d
import numpy as np

from modello.kernel.base.mesh import Floats, Ints
from modello.kernel.geometry.mesh.arrays import Mask, blocks, wedge
from modello.kernel.geometry.mesh.diagonals import without_holes

_MOST_PASSES = 400
_FLAT = 1e-13  # in a unit square, twice the area of a triangle that has none
_TIE = 1e-6  # so that the diagonals of a rectangle are not flipped to and fro
_SLIGHT = 1e-7  # of a polygon's area: an overlap that is not worth another try
_RETRIES = 0, 0, 1e-5, 1e-5, 1e-4, 1e-4, 1e-3, 1e-3, 1e-2  # precisions, as shares of a polygon's width
_RETRIED_POINTS = 200_000
_MANY_HOLES = 100
NEXT, OPPOSITE = [1, 2, 0], [2, 0, 1]  # for each side, the corner at its end, and the one that faces it
NONE = -1  # the twin of a side on the boundary; the arrays' last entries are spare, so it can be used as an index


def clipped(points: Floats, loops: Ints, groups: Ints) -> tuple[Ints, Ints]:
    """Triangles that fill polygons, and the group of each. `points` has rows, sorted by group and loop.

    Where loops cross, however slightly, the library may turn over a whole hole's worth of triangles. Such a polygon is
    tried from other directions and with coarser precision, and the triangles that overlap least are kept.
    """
    firsts = np.flatnonzero(np.diff(loops, prepend=-1))
    starts, present = [*firsts.tolist(), len(points)], np.flatnonzero(np.diff(groups[firsts], prepend=-1)).tolist()
    polygons = [starts[first : last + 1] for first, last in pairwise([*present, len(firsts)])]
    pieces = [_ears(points, bounds) for bounds in polygons]
    sizes = np.array([len(piece) for piece in pieces], np.intp)
    owners, offsets = np.repeat(np.arange(len(pieces)), sizes), firsts[present]
    triangles = np.concatenate([np.empty((0, 3), np.intp), *pieces]) + offsets[owners, None]
    areas = _areas(points, triangles)
    overlaps, totals = (np.bincount(owners, values, len(pieces)) for values in (-areas.clip(None, 0), abs(areas)))
    for number in np.flatnonzero(overlaps > _SLIGHT * totals).tolist():
        low, high = polygons[number][0], polygons[number][-1]
        own, bounds = points[low:high] - points[low], [start - low for start in polygons[number]]
        for attempt, precision in enumerate(_RETRIES[: _RETRIED_POINTS // len(own) + 1], 1):
            turned = (own @ [1, 1j] * np.exp(2.4j * attempt)).view(float).reshape(-1, 2)
            piece = _ears(turned, bounds, precision * float(np.ptp(own, axis=0).min()))
            if (overlap := -_areas(own, piece).clip(None, 0).sum()) < overlaps[number]:
                overlaps[number], pieces[number] = overlap, piece
            if overlap <= _SLIGHT * totals[number]:
                break
    owners = np.repeat(np.arange(len(pieces)), np.array([len(piece) for piece in pieces], np.intp))
    return np.concatenate([triangles[:0], *pieces]) + offsets[owners, None], groups[offsets][owners]


def _ears(points: Floats, bounds: Sequence[int], precision: float = 0) -> Ints:
    """manifold3d's ear clipping promises triangles with just this boundary, even if the loops cross."""
    if bounds[-1] - bounds[0] == 3:
        return np.arange(3)[None]
    if len(bounds) > _MANY_HOLES and not precision:  # it would search the whole outline for each hole's way out
        pieces = without_holes(points[bounds[0] : bounds[-1]], np.diff(bounds))
        own = [points[bounds[0] :][piece] for piece in pieces]
        return np.concatenate(pieces)[manifold3d.triangulate(own, allow_convex=False)]
    loops = [points[start:end] for start, end in pairwise(bounds)]
    return np.asarray(manifold3d.triangulate(loops, precision or -1, allow_convex=False))


def _areas(points: Floats, triangles: Ints) -> Floats:
    a, b, c = points.take(triangles.T, axis=0).transpose(0, 2, 1)
    return wedge(b - a, c - a)


class Triangulation:
    """Side 3 t + k runs from corner k of triangle t to the next corner.

    The first two rows of `nodes` are the coordinates, the next three the metric in which it is kept Delaunay.
    """

    def __init__(self, nodes: Floats, triangles: Ints, groups: Ints) -> None:
        self.nodes, self.node_count, self.count = nodes, nodes.shape[1], len(triangles)
        self.corners, self.groups = triangles.ravel().astype(np.intp), groups
        self.twins = twins_of(triangles)
        self.is_new: Mask = np.ones(self.count, bool)  # for the caller to clear
        self.forbids: Callable[[Floats], Mask] | None = None  # from the nodes at a side's ends and at its successor's
        self._reserve(2 * self.count + 16)

    def triangles(self, chosen: Ints) -> Ints:
        """As three rows of corners."""
        return self.corners.reshape(-1, 3).take(chosen, axis=0).T

    def neighbours(self, chosen: Ints) -> Ints:
        return self.twins.reshape(-1, 3).take(chosen, axis=0).T // 3

    def insert(self, triangles: Ints, nodes: Floats) -> None:
        """One node in each of these triangles, or on its side."""
        count, added = len(triangles), self.node_count + np.arange(len(triangles))
        if self.count + 2 * count >= len(self.groups):
            self._reserve(2 * (self.count + 2 * count))
        if self.node_count + count > self.nodes.shape[1]:
            self.nodes = np.hstack([self.nodes, np.empty((len(self.nodes), self.node_count + count))])
        self.nodes[:, self.node_count : self.node_count + count] = nodes
        parts = np.array([triangles, *(self.count + np.arange(2 * count).reshape(2, -1))])
        self.node_count, self.count = self.node_count + count, self.count + 2 * count
        corners, sides = self.triangles(triangles), 3 * parts
        self._move(np.append(sides[0] + 1, sides[0] + 2), sides[1:].ravel())
        self.corners[sides], self.corners[sides + 1], self.corners[sides + 2] = corners, corners[NEXT], added
        self.twins[sides + 1], self.twins[sides + 2] = sides[NEXT] + 2, sides[OPPOSITE] + 1
        self.groups[parts], self.is_new[parts] = self.groups[triangles], True
        self.relax(sides.ravel())

    def relax(self, sides: Ints) -> None:
        """Flips these sides, and then those round them, until they are Delaunay."""
        corners, twins, ahead, behind = self.corners, self.twins, self._ahead, self._behind
        for _ in range(_MOST_PASSES):
            sides = np.minimum(sides, twins[sides])
            sides = sides[sides != NONE]
            self._marks[sides] = places = np.arange(len(sides))
            sides = sides[self._marks[sides] == places]
            gains = np.concatenate([np.empty(0), *(self._gains(sides[block]) for block in blocks(len(sides)))])
            wanted = np.flatnonzero(gains > 0)
            if not len(wanted):
                return
            sides = sides[wanted]
            won = self.unrivalled(np.array([sides, twins[sides]]) // 3, lots_from(gains[wanted]))
            one, waiting = sides[won], sides[~won]
            pair = np.append(one, twins[one])
            last = behind[pair]
            swapped = np.append(last[len(one) :], last[: len(one)])
            corners[pair] = corners[swapped]
            waiting = self._move(swapped, pair, waiting)
            twins[last] = swapped
            self.is_new[pair // 3] = True
            sides = np.concatenate([pair, ahead[pair], waiting])

    def unrivalled(self, claims: Ints, ranks: Ints) -> Mask:
        """Which of the columns have the highest rank at every triangle that they claim."""
        keys, marks = ranks << 32 | np.arange(len(ranks)), self._marks
        marks[claims] = 0
        for row in claims:
            np.maximum.at(marks, row, keys)
        return (marks[claims] == keys).all(axis=0)

    def _gains(self, sides: Ints) -> Floats:
        """Positive for the sides to flip. Where triangles are upside down, a flip must lessen their overlap."""
        other = self.twins[sides]
        corners = self.corners[np.array([sides, other, self._behind[sides], self._behind[other]])]
        quads = self.nodes[:5].take(corners, axis=1)
        (a, b, c, d), (xx, xy, yy) = quads[:2].swapaxes(0, 1), quads[2:].sum(axis=1)
        ca, cb, da, db = a - c, b - c, a - d, b - d
        at_c, at_d, at_a = wedge(ca, cb), wedge(db, da), wedge(da, ca)
        at_b = at_c + at_d - at_a

        def inner(p: Floats, q: Floats) -> Floats:
            return p[0] * (xx * q[0] + xy * q[1]) + p[1] * (xy * q[0] + yy * q[1])

        # The two angles that face the side add up to more than a half turn if their cotangents add up to less than 0.
        first, second = inner(ca, cb) * at_d, inner(da, db) * at_c
        gains = -(first + second) - _TIE * (abs(first) + abs(second) + np.sqrt(abs(xx * yy - xy * xy)) * at_c * at_d)
        gains[np.minimum(at_a, at_b) <= _FLAT] = 0
        if (odd := np.flatnonzero(np.minimum(at_c, at_d) < -_FLAT)).size:
            gains[odd] = abs(at_c[odd]) + abs(at_d[odd]) - abs(at_a[odd]) - abs(at_b[odd]) - _FLAT
        return gains * ~self.forbids(self.nodes.take(corners, axis=1)) if self.forbids else gains

    def _move(self, old: Ints, new: Ints, others: Ints | None = None) -> Ints:
        """Gives sides new numbers, and tells their twins. Returns the numbers that the `others` now have."""
        moved, twins = self._moved, self.twins
        moved[old] = new
        facing, others = moved[twins[old]], moved[old[:0] if others is None else others]
        moved[old] = old
        twins[new], twins[facing] = facing, new
        twins[NONE] = NONE
        return others

    def _reserve(self, count: int) -> None:
        self.corners, self.twins = np.resize(self.corners, 3 * count), np.resize(self.twins, 3 * count)
        self.groups, self.is_new = np.resize(self.groups, count), np.resize(self.is_new, count)
        self._moved, self._marks = np.arange(3 * count), np.empty(3 * count, np.int64)
        self._ahead, self._behind = (self._moved + np.tile(steps, count) for steps in ([1, 1, -2], [2, -1, -1]))
        self._moved[NONE] = self.twins[NONE] = NONE


def lots_from(values: Floats) -> Ints:
    """Twenty of each value's lower bits: repeatable ranks that leave no long chain of rivals waiting for one."""
    return values.view(np.int64) >> 22 & 0xFFFFF


def side_keys(start: Ints, end: Ints) -> Ints:
    """One number for each pair of points, whichever comes first."""
    return np.minimum(start, end).astype(np.int64) << 32 | np.maximum(start, end)


def twins_of(triangles: Ints) -> Ints:
    """For each side the one that runs back along it, or NONE if there is not just one."""
    start, end = triangles.ravel(), triangles[:, NEXT].ravel()
    keys = side_keys(start, end)
    order = np.argsort(keys)
    same = np.concatenate([[False], np.diff(keys[order]) == 0, [False]])
    pairs = np.flatnonzero(same[1:-1] & ~same[:-2] & ~same[2:])
    one, other = order[pairs], order[pairs + 1]
    opposed = start[one] == end[other]
    twins = np.full(len(start), NONE)
    twins[one[opposed]], twins[other[opposed]] = other[opposed], one[opposed]
    return twins
