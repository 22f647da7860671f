"""Divides a polygon with holes into polygons with none, by diagonals up from each hole's top and down from its bottom.

Level lines through all the corners would cut it into trapezoids. Each diagonal stays within one, so none cross.
"""

import numpy as np
from numpy.typing import NDArray

from modello.kernel.base.mesh import Floats, Ints, runs
from modello.kernel.geometry.mesh.arrays import batches, best_of

_TURN = np.exp(0.4371j)  # so that no two corners are likely to be level
_PAIRS = 200_000  # at a time


def without_holes(points: Floats, counts: Ints) -> list[Ints]:
    """From loops of so many points each. Even if those cross, the new ones have their sides, and others in pairs."""
    places, (loops, place) = points @ [1, 1j] * _TURN, runs(counts)
    following = np.arange(len(loops)) - place + (place + 1) % counts[loops]
    found = np.hstack([_upward(way * places, loops, following) for way in (1, -1)])
    low, high = np.unique(np.sort(found, axis=0), axis=1)
    tails, heads = np.concatenate([np.arange(len(places)), low, high]), np.concatenate([following, high, low])
    # Round each point, the sides that arrive and those that leave are paired off in order, from its own side on.
    own = places[following] - places

    def in_order(at: Ints, towards: Ints, own_angle: float) -> Ints:
        angles = np.angle((places[towards] - places[at]) * own[at].conj()) % (2 * np.pi)
        angles[: len(places)] = own_angle
        return np.lexsort([angles, at])

    onward = np.empty(len(tails), np.intp)
    onward[in_order(heads, tails, np.inf)] = in_order(tails, heads, -np.inf)
    result, waiting = [], dict(enumerate(onward.tolist()))
    while waiting:
        sides = [waiting.popitem()[1]]
        while sides[-1] in waiting:
            sides.append(waiting.pop(sides[-1]))
        result.append(tails[sides])
    return result


def _upward(places: NDArray[np.complex128], loops: Ints, following: Ints) -> Ints:
    """Two rows: the tops of holes, and for each the lowest corner above it between the sides to its left and right."""
    x, y = places.real, places.imag
    tops = best_of(loops, y)
    tops = tops[np.argsort(y[tops])]
    slopes = (x[following] - x) / (y[following] - y)

    def across(sides: Ints, corners: Ints) -> Floats:
        return x[sides] + slopes[sides] * (y[corners] - y[sides]) - x[corners]

    firsts = np.searchsorted(y[tops], np.minimum(y, y[following]))
    counts = np.searchsorted(y[tops], np.maximum(y, y[following])) - firsts
    walls, nearest = np.full(2 * len(tops), -1), np.full(2 * len(tops), np.inf)
    for batch in batches(counts, _PAIRS):
        sides, place = runs(counts[batch])
        sides += batch.start
        gaps = across(sides, tops[rays := firsts[sides] + place])
        np.minimum.at(nearest, rays := 2 * rays + (gaps > 0), abs(gaps))
        is_nearest = abs(gaps) == nearest[rays]
        walls[rays[is_nearest]] = sides[is_nearest]
    left, right = walls.reshape(-1, 2).T
    inside = (left >= 0) & (right >= 0) & (y[following[left]] < y[left]) & (y[following[right]] > y[right])
    tops, left, right = tops[inside], left[inside], right[inside]

    order, found = np.argsort(y), [np.empty((2, 0), np.intp)]
    ranks, width = np.argsort(order)[tops] + 1, 16
    while len(tops):
        above = order[(ranks + np.arange(width)[:, None]).clip(None, len(order) - 1)]
        is_between = (across(left, above) < 0) & (across(right, above) > 0)
        is_between |= (above == left) | (above == following[right])
        done = is_between.any(axis=0)
        found.append(np.array([tops, above[is_between.argmax(axis=0), np.arange(len(tops))]])[:, done])
        tops, left, right, ranks = (values[~done] for values in (tops, left, right, ranks + width))
        width = max(min(2 * width, _PAIRS // max(len(tops), 1)), 1)
    return np.hstack(found)
