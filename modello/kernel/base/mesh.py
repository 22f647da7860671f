"""Triangles and lines for drawing and picking, as arrays that pass cheaply between processes."""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]


@dataclass(frozen=True)
class Mesh:
    """One body. Faces, edges and vertices are numbered as its topology lists them, so there are no seams."""

    points: NDArray[np.float64]  # (n, 3); not shared between faces, but exactly equal where faces meet
    normals: NDArray[np.float32]  # (n, 3), outward
    triangles: NDArray[np.int32]  # (m, 3), counter-clockwise from outside
    triangle_faces: NDArray[np.int32]  # (m,)
    segments: NDArray[np.float64]  # (k, 2, 3)
    segment_edges: NDArray[np.int32]  # (k,)
    corners: NDArray[np.float64]  # (j, 3): the vertices

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in vars(self).values())


def equal_rows(rows: NDArray[np.floating] | NDArray[np.integer]) -> tuple[Ints, Ints]:
    """One row of each distinct value, and for every row the number of its value. Far quicker than `np.unique`."""
    order = np.lexsort(rows.T)
    ordered = rows[order]
    starts = np.ones(len(rows), bool)
    starts[1:] = (ordered[1:] != ordered[:-1]).any(axis=1)
    group = np.empty(len(rows), np.intp)
    group[order] = np.cumsum(starts) - 1
    return order[starts], group


def runs(counts: Ints) -> tuple[Ints, Ints]:
    """For runs of these lengths laid end to end: the run that each item is in, and its place there."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner]


def segments_of(points: ArrayLike) -> Floats:
    """A polyline as separate lines."""
    array = np.asarray(points, float)
    return np.stack([array[:-1], array[1:]], axis=1)


def box_corners(bounds: ArrayLike) -> Floats:
    """The eight corners of a box that is given by its lowest and its highest."""
    return np.array(list(product(*np.transpose(bounds))))


def crossing(start: Floats, end: Floats, start_height: Floats, end_height: Floats) -> Floats:
    """Where lines pass height zero."""
    return start + (end - start) * (start_height / (start_height - end_height))[:, None]


class Cut(NamedTuple):
    corners: Floats
    sources: Ints  # the triangle that each is a piece of
    rims: Floats  # (k, 2, 3): the lines of the cut, in loops that run clockwise round the material, seen from above
    rim_sources: Ints


def cut_triangles(corners: Floats, heights: Floats) -> Cut:
    """What lies below height zero. A corner is a point, with any further values to interpolate after it."""
    count = (heights > 0).sum(axis=1)
    whole, crossed = np.flatnonzero(count == 0), np.flatnonzero((count == 1) | (count == 2))
    # Each crossed triangle is turned so that `a` is the corner that is alone on its side.
    tip_goes = count[crossed] == 1
    order = (np.argmax((heights[crossed] > 0) == tip_goes[:, None], axis=1) + np.arange(3)[:, None]) % 3
    (a, b, c), (ha, hb, hc) = corners[crossed, order], heights[crossed, order]
    ab, ac = crossing(a, b, ha, hb), crossing(a, c, ha, hc)
    pieces = [((a, ab, ac), ~tip_goes), ((ab, b, c), tip_goes), ((ab, c, ac), tip_goes)]
    rims = np.stack([ab, ac], axis=1)[..., :3]
    rims[tip_goes] = rims[tip_goes, ::-1]
    return Cut(
        np.concatenate([corners[whole], *(np.stack(piece, axis=1)[kept] for piece, kept in pieces)]),
        np.concatenate([whole, *(crossed[kept] for _, kept in pieces)]),
        rims,
        crossed,
    )
