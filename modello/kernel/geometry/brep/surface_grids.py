"""A face's surface evaluated at thousands of points at once, which is far quicker in NumPy than a call for each."""

from collections.abc import Callable
from math import ceil, cos, pi, sin
from typing import Any, NamedTuple

import numpy as np
from OCP.BRepAdaptor import BRepAdaptor_Surface
from OCP.GeomAbs import GeomAbs_Shape
from OCP.GeomAbs import GeomAbs_SurfaceType as SurfaceType
from OCP.gp import gp_Pnt, gp_Vec
from OCP.TColStd import TColStd_Array1OfReal

from modello.kernel.base.mesh import Floats, Ints

# From u and v, one of them a single column, to the points and their two derivatives, with x, y and z first.
Evaluate = Callable[[Floats, Floats], tuple[Floats, Floats, Floats]]
SMOOTH = GeomAbs_Shape.GeomAbs_CN
_ROUND = SurfaceType.GeomAbs_Cylinder, SurfaceType.GeomAbs_Cone, SurfaceType.GeomAbs_Sphere, SurfaceType.GeomAbs_Torus


class Grid(NamedTuple):
    evaluate: Evaluate
    breaks: tuple[Floats, Floats]  # in u and in v; between them the surface is smooth and turns little


def grid_of(surface: BRepAdaptor_Surface) -> Grid:
    kind = surface.GetType()
    u = np.array([surface.FirstUParameter(), surface.LastUParameter()])
    v = np.array([surface.FirstVParameter(), surface.LastVParameter()])
    if kind == SurfaceType.GeomAbs_Plane:
        return Grid(_plane(surface), (u, v))
    if kind in _ROUND:
        return Grid(_round(surface), (by_angle(*u), v if kind in _ROUND[:2] else by_angle(*v)))
    u, v = (
        spans(surface.NbUIntervals(SMOOTH), surface.UIntervals),
        spans(surface.NbVIntervals(SMOOTH), surface.VIntervals),
    )
    if kind == SurfaceType.GeomAbs_BSplineSurface:
        return Grid(_spline(surface), (u, v))
    return Grid(_pointwise(surface), (by_angle(*u) if kind == SurfaceType.GeomAbs_SurfaceOfRevolution else u, v))


def by_angle(first: float, last: float) -> Floats:
    return np.linspace(first, last, ceil(abs(last - first) / (pi / 4) - 1e-6) + 1 + (abs(last - first) < 1e-5))


def spans(count: int, fill: Callable[[TColStd_Array1OfReal, GeomAbs_Shape], None]) -> Floats:
    ends = TColStd_Array1OfReal(1, count + 1)
    fill(ends, SMOOTH)
    return np.array([ends.Value(index + 1) for index in range(count + 1)])


def _frame(shape: Any) -> Floats:
    """Its origin and its three axes, each ready to be multiplied by a grid."""
    at = shape.Position()
    rows = at.Location(), at.XDirection(), at.YDirection(), at.Direction()
    return np.array([row.Coord() for row in rows])[:, :, None, None]


def _plane(surface: BRepAdaptor_Surface) -> Evaluate:
    origin, x, y, _ = _frame(surface.Plane())
    return lambda u, v: (origin + x * u + y * v, x, y)


def _round(surface: BRepAdaptor_Surface) -> Evaluate:
    """Each is a line or a circle, turned about its axis."""
    kind = _ROUND.index(surface.GetType())
    shape: Any = (surface.Cylinder, surface.Cone, surface.Sphere, surface.Torus)[kind]()
    origin, x, y, z = _frame(shape)

    def evaluate(u: Floats, v: Floats) -> tuple[Floats, Floats, Floats]:
        if kind < 2:
            start, slant = (shape.RefRadius(), shape.SemiAngle()) if kind else (shape.Radius(), 0.0)
            widening, rise = np.array(sin(slant)), np.array(cos(slant))
            radius, height = start + v * widening, v * rise
        else:
            ring, tube = (0.0, shape.Radius()) if kind == 2 else (shape.MajorRadius(), shape.MinorRadius())
            rise, height = tube * np.cos(v), tube * np.sin(v)
            radius, widening = ring + rise, -height
        cosine, sine = np.cos(u), np.sin(u)
        out = x * cosine + y * sine
        return origin + out * radius + z * height, (y * cosine - x * sine) * radius, out * widening + z * rise

    return evaluate


def _pointwise(surface: BRepAdaptor_Surface) -> Evaluate:
    def evaluate(u: Floats, v: Floats) -> tuple[Floats, Floats, Floats]:
        point, along_u, along_v, rows = gp_Pnt(), gp_Vec(), gp_Vec(), []
        u, v = np.broadcast_arrays(u, v)
        for at in zip(u.ravel().tolist(), v.ravel().tolist(), strict=True):
            surface.D1(*at, point, along_u, along_v)
            rows.append(point.Coord() + along_u.Coord() + along_v.Coord())
        table = np.array(rows).T.reshape(3, 3, *u.shape)
        return table[0], table[1], table[2]

    return evaluate


class _Basis(NamedTuple):
    knots: Floats
    degree: int
    period: float | None

    def at(self, t: Floats) -> tuple[Ints, Floats, Floats]:
        """For each t: the poles that count, their weights, and the derivatives of those, by Cox and de Boor."""
        knots, degree = self.knots, self.degree
        if self.period:
            t = knots[degree] + (t - knots[degree]) % self.period
        span = np.clip(np.searchsorted(knots, t, "right") - 1, degree, len(knots) - degree - 2)
        near = knots[span + np.arange(1 - degree, degree + 1)[:, None]]
        values = np.ones((1, len(t)))
        for level in range(1, degree + 1):
            low, high = near[degree - level : degree], near[degree : degree + level]
            shares = values / (high - low)
            values = np.zeros((level + 1, len(t)))
            values[:-1] = shares * (high - t)
            values[1:] += shares * (t - low)
        slopes = np.zeros_like(values)
        slopes[:-1] = shares * -degree
        slopes[1:] += shares * degree
        return span + np.arange(-degree, 1)[:, None], values, slopes


def _spline(surface: BRepAdaptor_Surface) -> Evaluate:
    spline: Any = surface.BSpline().Copy()
    periods = spline.UPeriod() if spline.IsUPeriodic() else None, spline.VPeriod() if spline.IsVPeriodic() else None
    spline.SetUNotPeriodic()
    spline.SetVNotPeriodic()
    rows, columns = range(1, spline.NbUPoles() + 1), range(1, spline.NbVPoles() + 1)
    poles = np.array([[(*spline.Pole(i, j).Coord(), 1.0) for j in columns] for i in rows])
    if spline.IsURational() or spline.IsVRational():
        poles *= np.array([[spline.Weight(i, j) for j in columns] for i in rows])[:, :, None]
    u_knots = [spline.UKnot(i + 1) for i in range(spline.NbUKnots()) for _ in range(spline.UMultiplicity(i + 1))]
    v_knots = [spline.VKnot(i + 1) for i in range(spline.NbVKnots()) for _ in range(spline.VMultiplicity(i + 1))]
    in_u = _Basis(np.array(u_knots), spline.UDegree(), periods[0])
    in_v = _Basis(np.array(v_knots), spline.VDegree(), periods[1])

    def evaluate(u: Floats, v: Floats) -> tuple[Floats, Floats, Floats]:
        if u.shape[1] == 1:
            return _along_rows(poles, in_u, u, in_v, v)
        point, along_v, along_u = _along_rows(poles.transpose(1, 0, 2), in_v, v, in_u, u)
        return point, along_u, along_v

    return evaluate


def _along_rows(
    poles: Floats, outer: _Basis, fixed: Floats, inner: _Basis, free: Floats
) -> tuple[Floats, Floats, Floats]:
    """Each row has one fixed parameter, which reduces the surface to a curve."""
    numbers, values, slopes = outer.at(fixed[:, 0])
    near = poles[numbers]
    curves, drifts = (np.einsum("ak,akpc->kpc", weights, near) for weights in (values, slopes))
    numbers, values, slopes = inner.at(free.ravel())
    dense = np.zeros((2, free.size, poles.shape[1]))
    dense[0, np.arange(free.size), numbers], dense[1, np.arange(free.size), numbers] = values, slopes
    level, slope = dense.reshape(2, *free.shape, -1)
    here, across, along = ((a @ b).transpose(2, 0, 1) for a, b in ((level, curves), (level, drifts), (slope, curves)))
    point = here[:3] / here[3]
    return point, (across[:3] - point * across[3]) / here[3], (along[:3] - point * along[3]) / here[3]
