"""The sheet that rises at a steady slope from an edge of a flat region."""

import math

from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Curve
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeFace
from OCP.Geom import (
    Geom_ConicalSurface,
    Geom_Plane,
    Geom_Surface,
    Geom_TrimmedCurve,
)
from OCP.GeomFill import GeomFill
from OCP.gp import gp_Ax3, gp_Dir, gp_Pnt, gp_Vec
from OCP.TopoDS import TopoDS_Edge, TopoDS_Shape

from modello.kernel.base.space import Vec
from modello.kernel.geometry.brep import guards
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.shapes import built, vec
from modello.kernel.geometry.brep.surface_info import curve_form
from modello.kernel.geometry.modify.offsets import offset_curves
from modello.kernel.geometry.modify.offsets.freeform import one_turn
from modello.kernel.geometry.modify.offsets.projectors import Gauge

Patch = tuple[Geom_Surface, float, float, float, float]


def ramp(edge: TopoDS_Edge, outward: Vec, rise: Vec, shift: float, before: float, after: float) -> list[TopoDS_Shape]:
    """Over `rise` it moves by `shift` along `outward`, which is given at the edge's middle and which it faces.

    It runs on `before` the edge's start and `after` its end.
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
            stretches = offset_curves.stretches(BRep_Tool.Curve_s(edge, 0.0, 0.0), first, last, before, after)
            patches = [_ruled(stretch, rise, rightward) for stretch in stretches]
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


def _ruled(stretch: offset_curves.Stretch, rise: Vec, rightward: float) -> Patch:
    _too_tight(stretch[0], rise.unit(), rightward)
    foot, head = offset_curves.rail(stretch, rise, 0), offset_curves.rail(stretch, rise, rightward)
    head.Translate(gp_Vec(*rise))
    surface = GeomFill.Surface_s(foot, head)
    return surface, *surface.Bounds()


def _too_tight(curve: Geom_TrimmedCurve, up: Vec, rightward: float) -> None:
    """Past its centre of curvature, a curve's offset folds over itself."""
    at, bend = min(offset_curves.bends(curve, up), key=lambda pair: pair[1] * rightward)
    if bend * rightward <= -1:
        raise guards.failure(
            f"The taper moves the outline by {abs(rightward):.4g}, but near {vec(curve.Value(at))} it bends with a "
            f"radius of only {abs(1 / bend):.4g}, so the wall would fold."
        )
