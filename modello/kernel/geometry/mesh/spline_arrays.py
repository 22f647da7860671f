"""Many B-splines of any degrees, evaluated together."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from modello.kernel.base.mesh import Floats, Ints, runs
from modello.kernel.geometry.mesh.arrays import starts_of
from modello.kernel.geometry.mesh.records import KNOT_BYTES, Dump, Knotting, Record, places

_OVERSHOOT = 3.0  # how far past its end a spline is extrapolated, in halves of its last span


class Knots:
    """Knot vectors. The spans of all are numbered through, and each has its basis functions as polynomials."""

    def __init__(self, dump: Dump, knottings: Sequence[Knotting]) -> None:
        self.degrees, periodic, poles, counts, at = np.array(knottings, np.intp).reshape(-1, 5).T
        owner, place = runs(counts)
        where = at[owner] + KNOT_BYTES * place
        values, repeats = dump.reals(where, 1)[0], dump.integers(where + 8)
        repeats = np.where(at[owner] == 0, self.degrees[owner] + 1, repeats)
        bounds = starts_of(counts)
        self.periods = periodic * (values[bounds[1:] - 1] - values[bounds[:-1]])
        self._flat, self._firsts = np.repeat(values, repeats), starts_of(repeats)[bounds[:-1]]
        # A periodic spline is unrolled: it gains knots at both ends, and its first poles come again.
        self._lead = periodic * (self.degrees + 1 - repeats[bounds[:-1]])
        self._cycle = np.where(periodic, poles, poles + self.degrees + 1)
        self.unrolled = poles + self._lead

        owner, first_pole = runs(self.unrolled - self.degrees)
        low, high = (self._knot(owner, first_pole + self.degrees[owner] + step) for step in (0, 1))
        real = high > low
        self.owners, self.first_poles, low, high = owner[real], first_pole[real], low[real], high[real]
        self._middles, self._halves = (low + high) / 2, (high - low) / 2
        self.spans = np.bincount(self.owners, minlength=len(counts))
        self.starts = starts_of(self.spans)
        # Where a knot is repeated as often as the degree, the span that begins there may begin with a kink.
        self.is_joint = (self._knot(self.owners, self.first_poles + 1) == low) & (at[self.owners] > 2 * KNOT_BYTES)
        self.is_joint[self.starts[:-1]] &= self.periods > 0
        self._low = low[self.starts[:-1]]
        self._length = high[self.starts[1:] - 1] - self._low
        self._keys = 2 * self.owners + (low - self._low[self.owners]) / self._length[self.owners]

    def _knot(self, owner: Ints, index: Ints) -> Floats:
        turns, place = np.divmod(index - self._lead[owner], self._cycle[owner])
        return self._flat[self._firsts[owner] + place] + turns * self.periods[owner]

    def locate(self, ids: Ints, t: Floats) -> tuple[Ints, Floats, Floats | float]:
        """The span that each parameter lies in, its place there from -1 to 1, and the whole periods before it."""
        share, turns = (t - self._low[ids]) / self._length[ids], 0.0
        if self._has_period:
            turns = np.floor(share) * (self.periods[ids] > 0)
            share, t = share - turns, t - turns * self.periods[ids]
        span = np.searchsorted(self._keys, 2 * ids + share.clip(0, 1), "right") - 1
        return span, ((t - self._middles[span]) / self._halves[span]).clip(-_OVERSHOOT, _OVERSHOOT), turns

    @cached_property
    def _has_period(self) -> bool:
        return bool(self.periods.any())

    def count(self, ids: Ints, t: Floats) -> Floats:
        """How many spans lie before each parameter."""
        span, place, turns = self.locate(ids, t)
        return span - self.starts[ids] + (place.clip(-1, 1) + 1) / 2 + turns * self.spans[ids]

    def parameter(self, ids: Ints, count: Floats) -> Floats:
        """The inverse of `count`."""
        turns = np.floor(count / self.spans[ids]) * (self.periods[ids] > 0)
        count = count - turns * self.spans[ids]
        whole = count.astype(np.intp).clip(0, self.spans[ids] - 1)
        span = self.starts[ids] + whole
        return self._middles[span] + self._halves[span] * (2 * (count - whole) - 1) + turns * self.periods[ids]

    def polynomials(self) -> Floats:
        """By power, basis function and span, from Cox and de Boor's recurrence. Lower degrees are padded with zeros."""
        degrees = self.degrees[self.owners]
        result = np.zeros((degrees.max() + 1, degrees.max() + 1, len(degrees)))
        for degree in np.unique(self.degrees).tolist():
            own = np.flatnonzero(degrees == degree)
            near = self._knot(self.owners[own], self.first_poles[own] + np.arange(1, 2 * degree + 1)[:, None])
            near = (near - self._middles[own]) / self._halves[own]
            values = np.ones((1, 1, len(own)))
            for level in range(1, degree + 1):
                low, high = near[degree - level : degree], near[degree : degree + level]
                shares = values / (high - low)
                values = np.zeros((level + 1, level + 1, len(own)))
                values[:-1, :-1] = shares * high
                values[1:, :-1] -= shares
                values[:-1, 1:] -= shares * low
                values[1:, 1:] += shares
            result[: degree + 1, : degree + 1, own] = values
        return result


class SplineCurves:
    def __init__(self, dump: Dump, records: Sequence[Record], dimension: int) -> None:
        self._knots = knots = Knots(dump, [record.u for record in records])
        owner, index = runs(knots.unrolled)
        poles = _poles(dump, records, owner, index % np.array([record.u[2] for record in records])[owner], dimension)
        basis = knots.polynomials()
        first = starts_of(knots.unrolled)[knots.owners] + knots.first_poles
        near = poles.take(first + np.arange(len(basis))[:, None], axis=1, mode="clip")
        self._polynomials = np.einsum("pbs,cbs->pcs", basis, near)

    def __call__(self, ids: Ints, t: Floats) -> Floats:
        span, place, _ = self._knots.locate(ids, t)
        weighted = _horner(self._polynomials, span, place)
        return weighted[:-1] / weighted[-1]


class SplineSurfaces:
    def __init__(self, dump: Dump, records: Sequence[Record]) -> None:
        self._u, self._v = Knots(dump, [r.u for r in records]), Knots(dump, [r.v for r in records])
        self._bases = self._u.polynomials(), self._v.polynomials()
        rows, columns = np.array([(record.u[2], record.v[2]) for record in records]).T
        sizes = self._u.unrolled * self._v.unrolled
        owner, index = runs(sizes)
        row, column = np.divmod(index, self._v.unrolled[owner])
        poles = _poles(dump, records, owner, row % rows[owner] * columns[owner] + column % columns[owner], 3)
        # Each pole is stored with those after it in its row, so that one look-up fetches all that a span needs.
        strips = np.arange(len(owner))[:, None] + np.arange(len(self._bases[1]))
        self._strips = poles.T.take(strips, axis=0, mode="clip").reshape(len(owner), -1)
        self._starts = starts_of(sizes)

    def __call__(self, ids: Ints, uv: Floats) -> Floats:
        (u_span, u, _), (v_span, v, _) = self._u.locate(ids, uv[0]), self._v.locate(ids, uv[1])
        in_u, in_v = (
            _horner(self._bases[0], u_span.ravel(), u.ravel()),
            _horner(self._bases[1], v_span.ravel(), v.ravel()),
        )
        width = np.broadcast_to(self._v.unrolled[ids], u.shape)
        first = self._starts[ids] + self._u.first_poles[u_span] * width + self._v.first_poles[v_span]
        rows = first.ravel() + width.ravel() * np.arange(len(in_u))[:, None]
        curves = np.einsum("un,unk->nk", in_u, self._strips.take(rows, axis=0, mode="clip"))
        weighted = np.einsum("vn,vcn->cn", in_v, np.ascontiguousarray(curves.T).reshape(len(in_v), 4, -1))
        return (weighted[:3] / weighted[3]).reshape(3, *u.shape)


def _poles(dump: Dump, records: Sequence[Record], owner: Ints, index: Ints, dimension: int) -> Floats:
    """Multiplied by their weights, which come last."""
    rational = np.array([record.is_rational for record in records])[owner]
    poles = dump.reals(places(records)[owner] + 8 * index * (dimension + rational), dimension + 1)
    poles[-1, ~rational] = 1
    poles[:-1] *= poles[-1]
    return poles


def _horner(polynomials: Floats, span: Ints, place: Floats) -> Floats:
    terms = polynomials.take(span, axis=2)
    value = terms[-1]
    for term in terms[-2::-1]:
        value *= place
        value += term
    return value
