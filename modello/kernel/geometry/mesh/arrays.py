"""Array idioms of this package. Vectors have x, y and z first, so that each component is contiguous."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from modello.kernel.base.mesh import Floats, Ints

Mask = NDArray[np.bool_]
TINY = 1e-300
BLOCK = 8192  # items at a time: temporaries stay in the processor's cache, and memory stays bounded


def dot(a: Floats, b: Floats) -> Floats:
    return np.einsum("i...,i...->...", a, b)


def norm(a: Floats) -> Floats:
    return np.sqrt(dot(a, a))


def unit(a: Floats) -> Floats:
    """A zero vector stays zero."""
    return a / np.sqrt(dot(a, a) + TINY)


def cross(a: Floats, b: Floats) -> Floats:
    return np.array([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])


def wedge(a: Floats, b: Floats) -> Floats:
    """The cross product in the plane."""
    return a[0] * b[1] - a[1] * b[0]


def off_chord(points: Floats, start: Floats, end: Floats) -> Floats:
    """The distances from line segments."""
    chord, offset = end - start, points - start
    return norm(offset - chord * (dot(offset, chord) / (dot(chord, chord) + TINY)).clip(0, 1))


def starts_of(counts: Ints) -> Ints:
    """Where each run begins when they are laid end to end, and where the last one ends."""
    starts = np.zeros(len(counts) + 1, np.intp)
    np.cumsum(counts, out=starts[1:])
    return starts


def greatest(groups: Ints, values: NDArray[Any], count: int, least: float = 0) -> NDArray[Any]:
    """The greatest value in each group."""
    result = np.full(count, least, values.dtype)
    np.maximum.at(result, groups, values)
    return result


def best_of(groups: Ints, values: Floats) -> Ints:
    """For each group that occurs, the place of its greatest value."""
    order = np.lexsort([-values, groups])
    return order[np.diff(groups[order], prepend=-1) != 0]


def blocks(count: int, size: int = BLOCK) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, count, size))


def batches(counts: Ints, size: int) -> Iterator[slice]:
    """Slices of runs, each with about `size` items in all."""
    cuts = np.flatnonzero(np.diff((np.cumsum(counts) - counts) // size, prepend=-1))
    return (slice(start, end) for start, end in pairwise([*cuts.tolist(), len(counts)]))
