"""Splines that run beside a free-form curve at a fixed distance."""

from collections.abc import Iterator
from itertools import groupby

from OCP.Geom import Geom_BSplineCurve, Geom_Curve, Geom_OffsetCurve, Geom_TrimmedCurve
from OCP.GeomAbs import GeomAbs_Shape
from OCP.GeomConvert import GeomConvert, GeomConvert_ApproxCurve
from OCP.gp import gp_Dir, gp_Pnt
from OCP.TColgp import TColgp_Array1OfPnt
from OCP.TColStd import TColStd_Array1OfInteger, TColStd_Array1OfReal

from modello.kernel.base.space import Vec
from modello.kernel.geometry.brep import guards
from modello.kernel.geometry.brep.shapes import vec

Stretch = tuple[Geom_TrimmedCurve, float, float]  # and how far to run on before its start and after its end
_FIT = 1e-6  # mm
_STEPS = 400


def stretches(curve: Geom_Curve, first: float, last: float, before: float, after: float) -> list[Stretch]:
    """A closed curve gives two halves, because a fitted surface does not close on itself exactly."""
    if curve.Value(first).Distance(curve.Value(last)) > 1e-6:
        return [(Geom_TrimmedCurve(curve, first, last), before, after)]
    half = (first + last) / 2
    kinked = (vec(curve.DN(first, 1)).unit() - vec(curve.DN(last, 1)).unit()).length > 1e-6
    return [
        (Geom_TrimmedCurve(curve, first, half), before * kinked, 0),
        (Geom_TrimmedCurve(curve, half, last), 0, after * kinked),
    ]


def bends(curve: Geom_TrimmedCurve, up: Vec) -> Iterator[tuple[float, float]]:
    """Parameters along the curve, each with the curvature there as seen from `up`, positive to the left."""
    first, last = curve.FirstParameter(), curve.LastParameter()
    for at in (first + (last - first) * step / _STEPS for step in range(_STEPS + 1)):
        speed = vec(curve.DN(at, 1)).across(up)
        yield at, speed.cross(vec(curve.DN(at, 2))).dot(up) / speed.length**3


def unfolded(stretch: Stretch, up: Vec, rightward: float) -> Iterator[Stretch]:
    """The parts whose offset stays short of the centre of curvature. The rest folds away behind them."""
    curve, before, after = stretch
    for sound, run in groupby(bends(curve, up), key=lambda pair: pair[1] * rightward > -0.995):
        if sound and len(places := [at for at, _ in run]) > 1:
            starts, ends = places[0] == curve.FirstParameter(), places[-1] > curve.LastParameter() - 1e-9
            yield (
                Geom_TrimmedCurve(curve, places[0], min(places[-1], curve.LastParameter())),
                before * starts,
                after * ends,
            )


def rail(stretch: Stretch, up: Vec, rightward: float) -> Geom_BSplineCurve:
    """The offset curve. All rails of one stretch keep step with each other."""
    curve, before, after = stretch
    if rightward:
        beside = _fitted(Geom_OffsetCurve(curve, rightward, gp_Dir(*up), True))
    elif isinstance(curve.BasisCurve(), Geom_BSplineCurve):
        beside = GeomConvert.CurveToBSplineCurve_s(curve)
    else:  # an ellipse's exact spline would run at another pace
        beside = _fitted(curve)
    return _prolonged(beside, curve, before, after)


def _fitted(curve: Geom_TrimmedCurve | Geom_OffsetCurve) -> Geom_BSplineCurve:
    fit = GeomConvert_ApproxCurve(curve, _FIT, GeomAbs_Shape.GeomAbs_C1, 1000, 7)
    if not fit.HasResult() or fit.MaxError() > 20 * _FIT:
        raise guards.failure("The geometry library could not offset a free-form curve.")
    return fit.Curve()


def _prolonged(rail: Geom_BSplineCurve, guide: Geom_TrimmedCurve, before: float, after: float) -> Geom_BSplineCurve:
    """With a straight piece at either end."""
    rail.SetNotPeriodic()
    poles = [(vec(rail.Pole(i + 1)), rail.Weight(i + 1)) for i in range(rail.NbPoles())]
    knots = [[rail.Knot(i + 1), rail.Multiplicity(i + 1)] for i in range(rail.NbKnots())]
    degree = rail.Degree()
    for length, at, way in ((before, guide.FirstParameter(), -1), (after, guide.LastParameter(), 1)):
        poles.reverse()
        knots.reverse()
        if length:
            speed, (end, weight) = vec(guide.DN(at, 1)), poles[-1]
            poles += [(end + speed.unit() * (way * length * (i + 1) / degree), weight) for i in range(degree)]
            knots[-1][1] = degree
            knots.append([at + way * length / speed.length, degree + 1])
    points, weights = TColgp_Array1OfPnt(1, len(poles)), TColStd_Array1OfReal(1, len(poles))
    for i, (pole, weight) in enumerate(poles, 1):
        points.SetValue(i, gp_Pnt(*pole))
        weights.SetValue(i, weight)
    values, repeats = TColStd_Array1OfReal(1, len(knots)), TColStd_Array1OfInteger(1, len(knots))
    for i, (value, repeat) in enumerate(knots, 1):
        values.SetValue(i, value)
        repeats.SetValue(i, int(repeat))
    return Geom_BSplineCurve(points, weights, values, repeats, degree)
