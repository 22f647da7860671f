"""Which points of an edited list are which of the list before."""

import math
from collections.abc import Sequence
from typing import Any

from modello.kernel.planar.points import UV

_DIGITS = 5  # places that agree to this many decimals are one
_MOST_MOVED = 200  # beyond this many, they go by their order


def followed(
    was: Sequence[UV], now: Sequence[UV], old_texts: Sequence[Any], new_texts: Sequence[Any]
) -> list[int | None]:
    """For each point, the index that it had, or None if it is new.

    One that is written as before, or lies where one did, is that one. If the count is the same, the others have moved.
    """
    sources: list[int | None] = [None] * len(now)
    free = dict.fromkeys(range(len(was)))
    for old, new in (list(map(repr, old_texts)), list(map(repr, new_texts))), (_places(was), _places(now)):
        known: dict[Any, int] = {old[index]: index for index in free}
        for index, key in enumerate(new):
            if sources[index] is None and key in known:
                sources[index] = source = known.pop(key)
                del free[source]
    if len(was) == len(now):
        moved = [index for index, source in enumerate(sources) if source is None]
        order = _nearest([was[index] for index in free], [now[index] for index in moved])
        left = list(free)
        for index, place in zip(moved, order, strict=True):
            sources[index] = left[place]
    return sources


def _places(points: Sequence[UV]) -> list[Any]:
    return [(round(u, _DIGITS), round(v, _DIGITS)) for u, v in points]


def _nearest(was: Sequence[UV], now: Sequence[UV]) -> Sequence[int]:
    """Their order, unless each has moved only a little from another place in the list."""
    if 1 < len(was) <= _MOST_MOVED:
        ranked = [sorted((math.dist(point, old), index) for index, old in enumerate(was))[:2] for point in now]
        nearest = [first[1] for first, second in ranked if first[0] < second[0] / 3]
        if len(set(nearest)) == len(was):
            return nearest
    return range(len(was))
