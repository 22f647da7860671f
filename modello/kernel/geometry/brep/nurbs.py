"""Fits polynomial B-splines to functions on [0, 1]."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray
from OCP.BSplCLib import BSplCLib
from OCP.Geom import Geom_BSplineCurve, Geom_BSplineSurface
from OCP.Geom2d import Geom2d_BSplineCurve
from OCP.gp import gp_Pnt, gp_Pnt2d
from OCP.TColgp import TColgp_Array1OfPnt, TColgp_Array1OfPnt2d, TColgp_Array2OfPnt
from OCP.TColStd import TColStd_Array1OfInteger, TColStd_Array1OfReal

from modello.kernel.geometry.brep.guards import failure

Array = NDArray[np.float64]
Joints = Sequence[tuple[float, int]]  # where a function is less than smooth, and how many derivatives it has there
_DEGREE = 9  # follows a whole circle with few spans, and other CAD systems still read it
_SMOOTH_DEGREE = 4  # from 5 on, OpenCascade's adaptors report no knots, and integrals miss the short spans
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


def through(places: Array, degree: int = 3) -> tuple[Basis, Array]:
    """The spline through values at these places: its basis, and the matrix that turns the values into poles."""
    basis = _interpolating(places, degree)
    return basis, np.linalg.inv(basis.at(places)).astype(np.float64)


def _interpolating(places: Array, degree: int) -> Basis:
    """Its knots are at the places for an odd degree, and between them for an even one."""
    knots, skipped = places if degree % 2 else (places[:-1] + places[1:]) / 2, (degree + 1) // 2
    return Basis(min(degree, len(places) - 1), tuple(knots[skipped:-skipped].tolist()))


def interpolated(
    function: Callable[[float], Array],
    places: Sequence[float],
    misses: Callable[[Basis, Array, Array, Array], Array],
    error: float,
    pace: Callable[[Array, Array], Array] = lambda places, _: places,
) -> tuple[Basis, Array, float]:
    """A smooth spline through a function whose kinks are not known, and how far it strays: within `error` if it can.

    It starts from `places`, and halves each step at whose middle it `misses`, given its basis and poles, and the
    parameters and the function's values there. `pace` gives the parameters of places with their values.
    """
    value, nodes = cache(function), np.array(places)
    for remaining in reversed(range(_MOST_ROUNDS)):
        every = np.insert(nodes, np.arange(1, len(nodes)), (nodes[:-1] + nodes[1:]) / 2)
        values = np.array([value(place) for place in every.tolist()])
        parameters = pace(every, values)
        basis = _interpolating(parameters[::2], _SMOOTH_DEGREE)
        poles = np.linalg.solve(basis.at(parameters[::2]), values[::2].reshape(len(nodes), -1))
        poles = poles.reshape(values[::2].shape)
        gaps = misses(basis, poles, parameters[1::2], values[1::2])
        if gaps.max() <= error or not remaining or 2 * len(nodes) > _MOST_POLES:
            break
        halved, steps = gaps > max(error, gaps.max() / 30), np.diff(nodes)
        # A long step beside a much shorter one makes the spline swing.
        while (uneven := ~halved & (steps > 2.5 * _minimum_beside(np.where(halved, steps / 2, steps)))).any():
            halved |= uneven
        nodes = np.union1d(nodes, every[1::2][halved])
    return basis, poles, float(gaps.max())


def _minimum_beside(values: Array) -> Array:
    padded = np.pad(values, 1, mode="edge")
    return np.minimum(padded[:-2], padded[2:])


def space_curve(basis: Basis, poles: Array) -> Geom_BSplineCurve:
    points = TColgp_Array1OfPnt(1, len(poles))
    for index, pole in enumerate(poles.tolist(), 1):
        points.SetValue(index, gp_Pnt(*pole))
    return Geom_BSplineCurve(points, *basis.arrays, basis.degree)


def plane_curve(basis: Basis, poles: Array, first: float, last: float) -> Geom2d_BSplineCurve:
    """Its parameter runs from `first` to `last`."""
    points, knots = TColgp_Array1OfPnt2d(1, len(poles)), TColStd_Array1OfReal(basis.arrays[0])
    for index, pole in enumerate(poles.tolist(), 1):
        points.SetValue(index, gp_Pnt2d(*pole))
    BSplCLib.Reparametrize_s(first, last, knots)
    return Geom2d_BSplineCurve(points, knots, basis.arrays[1], basis.degree)


def spline_surface(in_u: Basis, in_v: Basis, poles: Array) -> Geom_BSplineSurface:
    """Poles by [u, v]."""
    points = TColgp_Array2OfPnt(1, poles.shape[0], 1, poles.shape[1])
    for i, row in enumerate(poles.tolist(), 1):
        for j, pole in enumerate(row, 1):
            points.SetValue(i, j, gp_Pnt(*pole))
    (u_knots, u_repeats), (v_knots, v_repeats) = in_u.arrays, in_v.arrays
    return Geom_BSplineSurface(points, u_knots, v_knots, u_repeats, v_repeats, in_u.degree, in_v.degree)
