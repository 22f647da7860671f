"""Points on many curves or surfaces in one call.

`ids` has the shape (n,), and the parameters (n,) or (m, n), which gives m points on each.
"""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from modello.kernel.base.mesh import Floats, Ints
from modello.kernel.geometry.mesh import records as kinds
from modello.kernel.geometry.mesh.arrays import BLOCK, blocks, cross, dot
from modello.kernel.geometry.mesh.records import Dump, Record, places
from modello.kernel.geometry.mesh.spline_arrays import Knots, SplineCurves, SplineSurfaces

Evaluate = Callable[[Ints, Floats], Floats]
_USUAL_DEGREES = 3, 5


class _Table:
    """Sorts records into families, each of which is evaluated by one formula."""

    _SPLINE: int

    def __init__(self, dump: Dump, records: Sequence[Record], dimension: int, matrices: Floats | None = None) -> None:
        """`matrices` has the shape (3, 4, n), and places each in the world."""
        self.dump, self.records, self.dimension, self.matrices = dump, records, dimension, matrices
        self.kinds = np.array([record.kind for record in records], np.intp)
        distinct, copies = np.unique(places(records), return_index=True, return_inverse=True)[1:]
        # The rare splines of high degree go apart, since the others would be padded to match them.
        degrees = np.array([max(records[n].u[0], records[n].v[0]) for n in distinct.tolist()])
        kind = self.kinds[distinct]
        names = self._family(kind) * 4 + np.searchsorted(_USUAL_DEGREES, degrees) * (kind == self._SPLINE)
        families, rows = np.unique(names, return_inverse=True)[1], np.empty(len(distinct), np.intp)
        members = []
        for family in range(families.max(initial=-1) + 1):
            own = np.flatnonzero(families == family)
            rows[own] = np.arange(len(own))
            members.append([records[n] for n in distinct[own].tolist()])
        self._families, self._rows = families[copies], rows[copies]
        self._formulas = [self._formula(own) for own in members]

    def _family(self, kind: Ints) -> Ints:
        raise NotImplementedError

    def _formula(self, records: Sequence[Record]) -> Evaluate:
        raise NotImplementedError

    def _at(self, ids: Ints, parameters: Floats, shape: tuple[int, ...]) -> Floats:
        points, families = np.empty((self.dimension, *shape)), self._families[ids]
        size = BLOCK // (shape[0] if len(shape) > 1 else 1) + 1
        for family, formula in enumerate(self._formulas):
            own = np.flatnonzero(families == family)
            for block in blocks(len(own), size):
                some = block if len(own) == len(ids) else own[block]
                points[..., some] = formula(self._rows[ids[some]], parameters[..., some])
        if self.matrices is None:
            return points
        matrices = _rows_for(self.matrices.take(ids, axis=2), len(shape))
        return np.einsum("ij...,j...->i...", matrices[:, :3], points) + matrices[:, 3]


class Curves(_Table):
    _SPLINE = kinds.SPLINE

    def at(self, ids: Ints, t: Floats) -> Floats:
        return self._at(ids, t, t.shape)

    @cached_property
    def knots(self) -> Knots:
        return Knots(self.dump, [record.u for record in self.records])

    def _family(self, kind: Ints) -> Ints:
        return np.where(kind == kinds.ELLIPSE, kinds.CIRCLE, kind)

    def _formula(self, records: Sequence[Record]) -> Evaluate:
        dump, size, kind = self.dump, self.dimension, records[0].kind
        if kind == kinds.SPLINE:
            return SplineCurves(dump, records, size)
        if kind > kinds.ELLIPSE:
            return _point_by_point(dump, records, size)
        if kind == kinds.LINE:
            table = dump.reals(places(records), 2 * size).reshape(2, size, -1)

            def line(ids: Ints, t: Floats) -> Floats:
                origin, direction = _rows_for(table.take(ids, axis=2), t.ndim)
                return origin + direction * t

            return line
        numbers = dump.reals(places(records), size * (size + 1) + 2)  # in space, the normal comes before the axes
        major = numbers[-2]
        minor = np.where([record.kind == kinds.ELLIPSE for record in records], numbers[-1], major)
        axes = np.array([numbers[:size], numbers[-2 - 2 * size : -2 - size] * major, numbers[-2 - size : -2] * minor])

        def ellipse(ids: Ints, t: Floats) -> Floats:
            center, x, y = _rows_for(axes.take(ids, axis=2), t.ndim)
            return center + x * np.cos(t) + y * np.sin(t)

        return ellipse


class Surfaces(_Table):
    _SPLINE = kinds.PATCH

    def at(self, ids: Ints, uv: Floats) -> Floats:
        return self._at(ids, uv, uv.shape[1:])

    @cached_property
    def knots(self) -> tuple[Knots, Knots]:
        return Knots(self.dump, [r.u for r in self.records]), Knots(self.dump, [r.v for r in self.records])

    def _family(self, kind: Ints) -> Ints:
        return np.select([kind == kinds.CONE, kind == kinds.TORUS], [kinds.CYLINDER, kinds.SPHERE], kind)

    def _formula(self, records: Sequence[Record]) -> Evaluate:
        kind = records[0].kind
        if kind == kinds.PATCH:
            return SplineSurfaces(self.dump, records)
        if kind == kinds.OFFSET_PATCH:
            return _point_by_point(self.dump, records, None)
        return (_analytic if kind <= kinds.TORUS else _swept)(self.dump, records)


def _analytic(dump: Dump, records: Sequence[Record]) -> Evaluate:
    """A plane; or a line or a circle, turned about an axis."""
    numbers, kind = dump.reals(places(records), 14), records[0].kind
    frames, (first, second) = numbers[:12].reshape(4, 3, -1), numbers[12:]
    has_second = np.array([record.kind in (kinds.CONE, kinds.TORUS) for record in records])
    if kind < kinds.SPHERE:
        slant = np.where(has_second, second, 0)
        sizes = np.array([first, np.sin(slant), np.cos(slant)])
    else:
        sizes = np.array([first * has_second, np.where(has_second, second, first)])

    def evaluate(ids: Ints, uv: Floats) -> Floats:
        (u, v), (origin, z, x, y) = uv, _rows_for(frames.take(ids, axis=2), uv.ndim - 1)
        if kind == kinds.PLANE:
            return origin + x * u + y * v
        own = sizes.take(ids, axis=1)
        if kind < kinds.SPHERE:
            radius, height = own[0] + own[1] * v, own[2] * v
        else:
            radius, height = own[0] + own[1] * np.cos(v), own[1] * np.sin(v)
        return origin + x * (radius * np.cos(u)) + y * (radius * np.sin(u)) + z * height

    return evaluate


def _swept(dump: Dump, records: Sequence[Record]) -> Evaluate:
    profiles = Curves(dump, [record.profile for record in records if record.profile], 3)
    table = dump.reals(places(records), 6).reshape(2, 3, -1)

    def extrusion(ids: Ints, uv: Floats) -> Floats:
        return profiles.at(ids, uv[0]) + _rows_for(table.take(ids, axis=2), uv.ndim - 1)[0] * uv[1]

    def revolution(ids: Ints, uv: Floats) -> Floats:
        origin, axis = _rows_for(table.take(ids, axis=2), uv.ndim - 1)
        offset = profiles.at(ids, uv[1]) - origin
        along = axis * dot(offset, axis)
        return origin + along + (offset - along) * np.cos(uv[0]) + cross(axis, offset) * np.sin(uv[0])

    return extrusion if records[0].kind == kinds.EXTRUSION else revolution


def _point_by_point(dump: Dump, records: Sequence[Record], dimension: int | None) -> Evaluate:
    """Offsets, parabolas and hyperbolas are rare, and left to OpenCascade. With no dimension they are surfaces."""
    functions = [dump.geometry(record, dimension).Value for record in records]
    nowhere = (np.nan,) * (dimension or 3)

    def point(index: int, *parameters: float) -> tuple[float, ...]:
        try:
            return functions[index](*parameters).Coord()
        except Exception:  # an offset has no value where its basis has no normal
            return nowhere

    def evaluate(ids: Ints, parameters: Floats) -> Floats:
        columns = np.broadcast_arrays(ids, *([parameters] if dimension else parameters))
        points = np.array(list(map(point, *(column.ravel().tolist() for column in columns))))
        return points.T.reshape(-1, *columns[0].shape)

    return evaluate


def _rows_for(vectors: Floats, dimensions: int) -> Floats:
    """Ready to be multiplied by parameters of so many dimensions."""
    return vectors if dimensions == 1 else vectors[..., None, :]
