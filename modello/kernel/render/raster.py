"""A z-buffer in NumPy. Coordinates are pixels, with pixel centres on whole numbers and z towards the viewer."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from modello.kernel.base.mesh import Floats, Ints, runs
from modello.kernel.base.tolerances import NEAR_ZERO, NO_PIXELS, ROUND_OFF

Mask = NDArray[np.bool_]
_BATCH = 1_000_000  # rows or pixels at a time, which bounds memory however many triangles overlap
_FAR = -1e9


def planes_through(corners: Floats, values: Floats) -> Floats:
    """The (a, b, c) of each triangle for which a x + b y + c takes the values at its corners."""
    (x1, y1), (x2, y2) = ((corners[:, n, :2] - corners[:, 0, :2]).T for n in (1, 2))
    v1, v2 = (values[:, n] - values[:, 0] for n in (1, 2))
    area = x1 * y2 - x2 * y1
    a, b = (v1 * y2 - v2 * y1) / area, (v2 * x1 - v1 * x2) / area
    return np.stack([a, b, values[:, 0] - a * corners[:, 0, 0] - b * corners[:, 0, 1]], axis=1)


def facing(corners: Floats, width: int, height: int) -> Ints:
    """The triangles that are turned to the viewer and may be in the picture."""
    (x0, x1, x2), (y0, y1, y2) = corners[..., 0].T, corners[..., 1].T
    inside = np.ones(len(corners), bool)
    for (p, q, r), size in (((x0, x1, x2), width), ((y0, y1, y2), height)):
        inside &= (np.maximum(np.maximum(p, q), r) >= 0) & (np.minimum(np.minimum(p, q), r) < size)
    return np.flatnonzero(inside & ((x1 - x0) * (y2 - y0) - (x2 - x0) * (y1 - y0) < -NO_PIXELS))


class Buffer:
    """For each pixel the number of the nearest plane, -1 for none, and its height."""

    def __init__(self, corners: Floats, planes: Floats, width: int, height: int) -> None:
        """`planes` are those of the triangles, then any that `cover` will use."""
        self.planes, self.width, self.height = planes, width, height
        # Height and number share one integer, so that a single maximum settles both.
        low, high = (corners[..., 2].min() - 2, corners[..., 2].max() + 2) if len(corners) else (0.0, 1.0)
        steps = 2.0**30 / (high - low)
        nearest = np.full(width * height, -1, np.int64)
        for triangle, y, start, count in _spans(corners, width, height):
            a, b, c = planes[triangle].T
            before = np.cumsum(count) - count
            places = np.arange(count.sum())
            level = np.repeat(a * steps, count)
            level *= places
            level += np.repeat((a * (start - before) + b * y + c - low) * steps, count)
            keys = level.astype(np.int64)
            keys <<= 32
            keys |= np.repeat(triangle, count)
            places += np.repeat(y * width + start - before, count)
            np.maximum.at(nearest, places, keys)
        self.ids = nearest.astype(np.int32).reshape(height, width)
        self.z = (nearest >> 32).reshape(height, width).astype(np.float32) * np.float32(1 / steps) + np.float32(low)
        self.z[self.ids < 0] = _FAR

    def cover(self, outline: Floats, plane: int) -> None:
        """Lays one plane over all else, inside closed loops of lines."""
        (x0, y0), (x1, y1) = outline[:, 0, :2].T, outline[:, 1, :2].T
        first, last = (np.ceil(y).clip(0, self.height).astype(int) for y in (np.minimum(y0, y1), np.maximum(y0, y1)))
        line, step = runs(last - first)
        y = first[line] + step
        x = np.ceil(x0[line] + (y - y0[line]) * (x1 - x0)[line] / (y1 - y0)[line]).clip(0, self.width).astype(int)
        if len(y):
            turns = np.zeros((y.max() - y.min() + 1, x.max() - x.min() + 1), np.int8)
            np.add.at(turns, (y - y.min(), x - x.min()), np.sign(y1 - y0)[line].astype(np.int8))
            rows, columns = np.nonzero(turns.cumsum(axis=1, dtype=np.int8)[:, :-1])
            rows, columns = rows + y.min(), columns + x.min()
            a, b, c = self.planes[plane]
            self.ids[rows, columns], self.z[rows, columns] = plane, a * columns + b * rows + c

    def trace(self, lines: Floats) -> tuple[Ints, Ints, Mask]:
        """The pixels along lines, each the upper left of the four round its point, and whether it is in sight."""
        start, direction = lines[:, 0], lines[:, 1] - lines[:, 0]
        pace = np.where(abs(direction[:, :2]) < ROUND_OFF, ROUND_OFF, direction[:, :2])
        entry, exit = -start[:, :2] / pace, ([self.width - 2, self.height - 2] - start[:, :2]) / pace
        low, high = np.minimum(entry, exit).max(axis=1).clip(0), np.maximum(entry, exit).min(axis=1).clip(None, 1)
        counts = np.where(low <= high, np.ceil((high - low) * abs(direction[:, :2]).max(axis=1)) + 1, 0).astype(int)
        line, step = runs(counts)
        along = low[line] + step * ((high - low) / np.maximum(counts - 1, 1))[line]
        x, y, z = (start[line, n] + direction[line, n] * along for n in range(3))
        columns, rows = x.astype(int), y.astype(int)
        # A line lies in the planes of the faces beside it, so against those the test is exact at any slant.
        hidden = np.arange(len(x))
        for down, right in ((0, 0), (1, 1), (0, 1), (1, 0)) if len(self.planes) else ():
            ids = self.ids[rows[hidden] + down, columns[hidden] + right]
            a, b, c = self.planes[ids].T
            hidden = hidden[(ids >= 0) & (a * x[hidden] + b * y[hidden] + c > z[hidden] + 0.3)]
        seen = np.ones(len(x), bool)
        seen[hidden] = not len(self.planes)
        return rows, columns, seen

    def contours(self, groups: Ints) -> Mask:
        """The pixels on either side of a jump in height, or of a border between two groups of planes."""
        found = np.zeros(self.ids.size, bool)
        ids, z = self.ids.ravel(), self.z.ravel()
        groups = np.append(groups, -1)
        for axis, stride in enumerate((1, self.width)):
            slopes = np.append(abs(self.planes[:, axis]), 0)
            here = np.flatnonzero(ids[:-stride] != ids[stride:])
            here = here[(here + 1) % self.width > 0]
            first, second = ids[here], ids[here + stride]
            jump = abs(z[here] - z[here + stride]) > 1.5 * np.maximum(slopes[first], slopes[second]) + 2
            here = here[jump | (groups[first] != groups[second])]
            found[here] = found[here + stride] = True
        return found.reshape(self.ids.shape)


def _batches(counts: Ints) -> Iterator[slice]:
    ends = np.cumsum(counts)
    cuts = np.searchsorted(ends, np.arange(0, ends[-1] if len(ends) else 0, _BATCH))
    return (slice(start, end) for start, end in pairwise([*cuts, len(counts)]))


def _spans(corners: Floats, width: int, height: int) -> Iterator[tuple[Ints, Ints, Ints, Ints]]:
    """Runs of covered pixels: triangle, row, first column and length. Neighbours compute a shared side alike."""
    order = np.argsort(corners[..., 1], axis=1)
    (x0, x1, x2), (y0, y1, y2) = (np.take_along_axis(corners[..., n], order, axis=1).T for n in (0, 1))
    top, middle, bottom = (np.ceil(y).clip(0, height).astype(int) for y in (y0, y1, y2))
    long = (x2 - x0) / np.maximum(y2 - y0, NEAR_ZERO)
    for first, last, xa, ya, xb, yb in ((top, middle, x0, y0, x1, y1), (middle, bottom, x1, y1, x2, y2)):
        short = (xb - xa) / np.maximum(yb - ya, NEAR_ZERO)
        for batch in _batches(last - first):
            t, step = runs((last - first)[batch])
            t += batch.start
            y = first[t] + step
            one, other = x0[t] + (y - y0[t]) * long[t], xa[t] + (y - ya[t]) * short[t]
            start, end = (np.ceil(pick(one, other)).clip(0, width).astype(int) for pick in (np.minimum, np.maximum))
            kept = np.flatnonzero(end > start)
            for part in _batches((end - start)[kept]):
                some = kept[part]
                yield t[some], y[some], start[some], end[some] - start[some]
