"""The sheet that rises at a steady slope from an edge of a flat region."""

import math

from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Curve
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeFace
from OCP.Geom import (
    Geom_BSplineCurve,
    Geom_ConicalSurface,
    Geom_OffsetCurve,
    Geom_Plane,
    Geom_Surface,
    Geom_TrimmedCurve,
)
from OCP.GeomAbs import GeomAbs_Shape
from OCP.GeomConvert import GeomConvert, GeomConvert_ApproxCurve
from OCP.GeomFill import GeomFill
from OCP.gp import gp_Ax3, gp_Dir, gp_Pnt, gp_Vec
from OCP.TColgp import TColgp_Array1OfPnt
from OCP.TColStd import TColStd_Array1OfInteger, TColStd_Array1OfReal
from OCP.TopoDS import TopoDS_Edge, TopoDS_Shape

from modello.kernel.geometry import guards
from modello.kernel.geometry.face import Face
from modello.kernel.geometry.forms import curve_form
from modello.kernel.geometry.offsets.gauges import Gauge
from modello.kernel.geometry.offsets.sheets import one_turn
from modello.kernel.geometry.shapes import built, vec
from modello.kernel.space import Vec

Patch = tuple[Geom_Surface, float, float, float, float]
_FIT = 1e-6  # mm, of the spline that stands for a curve's offset


def ramp(edge: TopoDS_Edge, outward: Vec, rise: Vec, shift: float, before: float, after: float) -> list[TopoDS_Shape]:
    """Over `rise` it moves by `shift` along `outward`, which is given at the edge's middle and which it faces.

    It runs on `before` the edge's start and `after` its end. A closed free-form curve gives two halves.
    """
    curve = BRepAdaptor_Curve(edge)
    first, last = curve.FirstParameter(), curve.LastParameter()
    half = (first + last) / 2
    middle, tangent = vec(curve.Value(half)), vec(curve.DN(half, 1)).unit()
    slant = rise + outward * shift
    patches: list[Patch]
    match curve_form(edge).type:
        case "line":
            plane = Geom_Plane(gp_Ax3(gp_Pnt(*middle), gp_Dir(*tangent.cross(slant)), gp_Dir(*tangent)))
            patches = [(plane, first - half - before, last - half + after, 0, slant.length)]
        case "circle":
            patches = [_cone(curve, rise, slant.dot((middle - vec(curve.Circle().Location())).unit()), before, after)]
        case _:
            rightward = shift * math.copysign(1, tangent.cross(rise).dot(outward))
            spans = [(first, last, before, after)]
            if curve.IsClosed():
                kinked = (vec(curve.DN(first, 1)).unit() - vec(curve.DN(last, 1)).unit()).length > 1e-6
                spans = [(first, half, before * kinked, 0), (half, last, 0, after * kinked)]
            carrier = BRep_Tool.Curve_s(edge, 0.0, 0.0)
            patches = [_ruled(Geom_TrimmedCurve(carrier, a, b), rise, rightward, *more) for a, b, *more in spans]
    shapes = (built(BRepBuilderAPI_MakeFace(*patch, 1e-7), "a tapered wall") for patch in patches)
    return [s if Gauge(Face(s, ())).foot(middle).normal.dot(outward) > 0 else s.Reversed() for s in shapes]


def _cone(curve: BRepAdaptor_Curve, rise: Vec, widening: float, before: float, after: float) -> Patch:
    circle, first, last = curve.Circle(), curve.FirstParameter(), curve.LastParameter()
    axes, radius = gp_Ax3(circle.Position()), circle.Radius()
    way = math.copysign(1, vec(axes.Direction()).dot(rise))
    slant = math.hypot(widening, rise.length) * (min(1, radius / -widening) if widening < 0 else 1)
    us = one_turn((first - 2 * before / radius, last + 2 * after / radius), first, last)
    low, high = sorted((0, way * slant))
    return Geom_ConicalSurface(axes, way * math.atan(widening / rise.length), radius), *us, low, high


def _ruled(curve: Geom_TrimmedCurve, rise: Vec, rightward: float, before: float, after: float) -> Patch:
    _too_tight(curve, rise.unit(), rightward)
    # An ellipse's exact spline runs at another pace than the ellipse, and the two rails must keep step.
    is_spline = isinstance(curve.BasisCurve(), Geom_BSplineCurve)
    foot = GeomConvert.CurveToBSplineCurve_s(curve) if is_spline else _fitted(curve)
    head = _fitted(Geom_OffsetCurve(curve, rightward, gp_Dir(*rise), True))
    head.Translate(gp_Vec(*rise))
    surface = GeomFill.Surface_s(*(_prolonged(rail, curve, before, after) for rail in (foot, head)))
    return surface, *surface.Bounds()


def _fitted(curve: Geom_TrimmedCurve | Geom_OffsetCurve) -> Geom_BSplineCurve:
    fit = GeomConvert_ApproxCurve(curve, _FIT, GeomAbs_Shape.GeomAbs_C1, 1000, 7)
    if not fit.HasResult() or fit.MaxError() > 20 * _FIT:
        raise guards.failure("The geometry library could not follow a curve of the sketch at that taper.")
    return fit.Curve()


def _too_tight(curve: Geom_TrimmedCurve, up: Vec, rightward: float) -> None:
    """Past its centre of curvature, a curve's offset folds over itself."""
    first, last, steps = curve.FirstParameter(), curve.LastParameter(), 500
    for at in (first + (last - first) * step / steps for step in range(steps + 1)):
        speed, turn = vec(curve.DN(at, 1)), vec(curve.DN(at, 2))
        if (bend := speed.cross(turn).dot(up) / speed.length**3) * rightward <= -1:
            raise guards.failure(
                f"The taper moves the outline by {abs(rightward):.4g}, but near {vec(curve.Value(at))} it bends with a "
                f"radius of only {abs(1 / bend):.4g}, so the wall would fold."
            )


def _prolonged(rail: Geom_BSplineCurve, guide: Geom_TrimmedCurve, before: float, after: float) -> Geom_BSplineCurve:
    """With a straight piece at either end. Its parameter's span comes from the guide, so that rails keep step."""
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
