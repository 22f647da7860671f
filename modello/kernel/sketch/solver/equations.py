"""The algebra that constraints are written in. Points and vectors are complex numbers, linear in the unknowns.

An equation is a sum of a few kinds of measure, each of which gives its own exact gradient.
"""

from __future__ import annotations

import cmath
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from modello.kernel.base.tolerances import NEAR_ZERO
from modello.kernel.planar.points import cross

Measure = Callable[..., tuple[float, tuple[complex, ...]]]


@dataclass(frozen=True, eq=False)
class Linear:
    """A weighted sum of unknowns, by their numbers. Unknown 0 is always 1."""

    weights: dict[int, complex]

    @staticmethod
    def constant(value: complex) -> Linear:
        return Linear({0: value})

    def __add__(self, other: Linear) -> Linear:
        weights = dict(self.weights)
        for unknown, weight in other.weights.items():
            weights[unknown] = weights.get(unknown, 0) + weight
        return Linear({unknown: weight for unknown, weight in weights.items() if weight})

    def __sub__(self, other: Linear) -> Linear:
        return self + other * -1

    def __mul__(self, factor: complex) -> Linear:
        return Linear({unknown: weight * factor for unknown, weight in self.weights.items()})

    def at(self, values: Sequence[float]) -> complex:
        total = 0j
        for unknown, weight in self.weights.items():
            total += weight * values[unknown]
        return total


@dataclass(frozen=True, eq=False)
class Sum:
    """Weighted measures and a constant. As an equation, it is to be 0; its unit is millimetres."""

    terms: tuple[tuple[float, Measure, tuple[Linear, ...]], ...] = ()
    constant: float = 0.0

    def __sub__(self, other: Sum | float) -> Sum:
        if not isinstance(other, Sum):
            return Sum(self.terms, self.constant - other)
        return Sum(self.terms + (other * -1).terms, self.constant - other.constant)

    def __mul__(self, factor: float) -> Sum:
        return Sum(tuple((weight * factor, *rest) for weight, *rest in self.terms), self.constant * factor)  # type: ignore[misc]

    @property
    def unknowns(self) -> set[int]:
        return {unknown for _, _, vectors in self.terms for vector in vectors for unknown in vector.weights} - {0}

    @property
    def is_linear(self) -> bool:
        return all(measure is _real for _, measure, _ in self.terms)

    def at(self, values: Sequence[float]) -> float:
        return self.with_gradient(values)[0]

    def with_gradient(self, values: Sequence[float]) -> tuple[float, dict[int, float]]:
        total = self.constant
        derivatives: dict[int, float] = {}
        for weight, measure, vectors in self.terms:
            value, gradients = measure(*[vector.at(values) for vector in vectors])
            total += weight * value
            for vector, gradient in zip(vectors, gradients, strict=True):
                pull = weight * gradient.conjugate()
                for unknown, share in vector.weights.items():
                    derivatives[unknown] = derivatives.get(unknown, 0.0) + (pull * share).real
        return total, derivatives


def _measure(function: Measure) -> Callable[..., Sum]:
    return lambda *vectors: Sum(((1.0, function, vectors),))


def _real(vector: complex) -> tuple[float, tuple[complex, ...]]:
    """The u of a vector, or the value of a size."""
    return vector.real, (1,)


real = _measure(_real)


@_measure
def norm(vector: complex) -> tuple[float, tuple[complex, ...]]:
    return abs(vector), (vector / abs(vector) if vector else 1,)


@_measure
def turn(first: complex, second: complex) -> tuple[float, tuple[complex, ...]]:
    """The angle from one vector to another, in radians. Unlike a cross product, it is not met by shrinking."""
    first, second = first or NEAR_ZERO, second or NEAR_ZERO
    return cmath.phase(second / first), (-1j / first.conjugate(), 1j / second.conjugate())


@_measure
def height(direction: complex, offset: complex) -> tuple[float, tuple[complex, ...]]:
    """How far `offset` reaches to the left of `way`."""
    unit = direction / abs(direction)
    return cross(unit, offset), (-1j * unit * (offset / direction).real, 1j * unit)


@_measure
def arc_length(start: complex, mid: complex) -> tuple[float, tuple[complex, ...]]:
    """An arc's length, from the spokes to its start and middle; positive anticlockwise."""
    half, unit = cmath.phase(mid / start), start / abs(start)
    return 2 * abs(start) * half, (2 * unit * (half - 1j), 2j * abs(start) / mid.conjugate())


def zero(vector: Linear) -> list[Sum]:
    return [real(vector), real(vector * -1j)]
