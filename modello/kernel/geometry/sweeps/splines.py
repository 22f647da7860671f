"""Fits polynomial B-splines to functions on [0, 1], keeping the function's own parameter."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from OCP.TColStd import TColStd_Array1OfInteger, TColStd_Array1OfReal

from modello.kernel.geometry.guards import failure

Array = NDArray[np.float64]
Joints = Sequence[tuple[float, int]]  # where a function is less than smooth, and how many derivatives it has there
_DEGREE = 9  # follows a whole circle with few spans, and other CAD systems still read it
_MOST_ROUNDS = 14
_MOST_POLES = 3_000


@dataclass(frozen=True)
class Basis:
    degree: int
    inner: tuple[float, ...] = ()  # the knots between 0 and 1, with their repeats

    @cached_property
    def knots(self) -> Array:
        return np.array([0.0] * (self.degree + 1) + list(self.inner) + [1.0] * (self.degree + 1))

    def at(self, places: Array) -> Array:
        """A row of weights for each place, which turns poles into points."""
        knots, degree, count = self.knots, self.degree, len(self.inner) + self.degree + 1
        spans = np.clip(np.searchsorted(knots, places, side="right") - 1, degree, count - 1)[:, None]
        weights = np.ones((len(places), 1))
        for level in range(1, degree + 1):
            low, high = knots[spans + np.arange(1 - level, 1)], knots[spans + np.arange(1, level + 1)]
            share = (places[:, None] - low) / (high - low)
            raised = np.zeros((len(places), level + 1))
            raised[:, 1:] = weights * share
            raised[:, :-1] += weights * (1 - share)
            weights = raised
        rows = np.zeros((len(places), count))
        np.put_along_axis(rows, spans + np.arange(-degree, 1), weights, axis=1)
        return rows

    @cached_property
    def arrays(self) -> tuple[TColStd_Array1OfReal, TColStd_Array1OfInteger]:
        values, repeats = np.unique(self.knots, return_counts=True)
        knots, multiplicities = TColStd_Array1OfReal(1, len(values)), TColStd_Array1OfInteger(1, len(values))
        for index, (value, repeat) in enumerate(zip(values.tolist(), repeats.tolist(), strict=True), 1):
            knots.SetValue(index, value)
            multiplicities.SetValue(index, repeat)
        return knots, multiplicities


def accuracy(size: float) -> float:
    """How closely, in mm, a fitted surface follows a shape of this size."""
    return max(5e-8, 1e-9 * size)


def fit(function: Callable[[float], Array], joints: Joints, error: float, degree: int = 0) -> tuple[Basis, Array]:
    """A spline within `error` of the function, and through its ends. `degree` is one at which it may be exact."""
    smoothness: dict[float, int] = {}
    for place, derivatives in sorted(joints):
        near = next((known for known in list(smoothness)[-1:] if place - known < 1e-9), place)
        if 1e-9 < near < 1 - 1e-9:
            smoothness[near] = min(derivatives, smoothness.get(near, derivatives))
    for order in [degree] * bool(degree) + [_DEGREE] * _MOST_ROUNDS:
        inner = [place for place in sorted(smoothness) for _ in range(max(1, order - smoothness[place]))]
        if len(inner) > _MOST_POLES:
            break
        basis, ends = Basis(order, tuple(inner)), np.array([0.0, *sorted(smoothness), 1.0])
        nodes = (1 - np.cos(np.linspace(0, np.pi, order + 4))) / 2
        places = (ends[:-1, None] + np.diff(ends)[:, None] * nodes).ravel()
        values = np.array([function(place) for place in places.tolist()])
        flat, rows = values.reshape(len(places), -1), basis.at(places)
        free, first = rows[:, 1:-1], flat[0]
        rest = flat - first - rows[:, -1:] * (flat[-1] - first)
        middle = np.linalg.solve(free.T @ free, free.T @ rest)
        misses = np.abs(free @ middle - rest).reshape(len(ends) - 1, -1).max(axis=1)
        if misses.max() <= error:
            return basis, np.vstack([first, middle + first, flat[-1]]).reshape(-1, *values.shape[1:])
        if order == _DEGREE:
            poor = misses > max(error, misses.max() / 100)
            smoothness |= dict.fromkeys(((ends[:-1] + ends[1:]) / 2)[poor].tolist(), _DEGREE - 2)
    raise failure("A curve has a kink or too much detail for a smooth surface to follow it.")


def through(places: Array) -> tuple[Basis, Array]:
    """The cubic through values at these places: its basis, and the matrix that turns the values into poles."""
    basis = Basis(min(3, len(places) - 1), tuple(places[2:-2].tolist()))
    return basis, np.linalg.inv(basis.at(places)).astype(np.float64)
