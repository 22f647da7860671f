"""Moves free-form faces. The results are splines: the library's own offset surfaces are slow to measure and mesh."""

import math

from OCP.BRep import BRep_Tool
from OCP.BRepLib import BRepLib
from OCP.BRepTools import BRepTools
from OCP.Geom import (
    Geom_OffsetSurface,
    Geom_RectangularTrimmedSurface,
    Geom_Surface,
    Geom_SurfaceOfLinearExtrusion,
    Geom_SurfaceOfRevolution,
)
from OCP.GeomAbs import GeomAbs_Shape
from OCP.GeomConvert import GeomConvert_ApproxSurface
from OCP.TopAbs import TopAbs_Orientation
from OCP.TopoDS import TopoDS_Face

from modello.kernel.geometry.brep import guards
from modello.kernel.geometry.brep.shapes import axis_of, vec
from modello.kernel.geometry.modify.offsets import offset_curves
from modello.kernel.geometry.modify.offsets.projectors import Gauge

Span = tuple[float, float]
Patch = tuple[Geom_Surface, Span, Span]
_FIT = 1e-5  # mm


def one_turn(span: Span, low: float, high: float) -> Span:
    """An angle's span, cut back to leave a gap unless the face already goes all the way round."""
    spare = math.tau - (high - low)
    if span[1] - span[0] < math.tau - 0.1 * spare:
        return span
    return (
        (low, low + math.tau)
        if spare < math.pi - 1e-6
        else (max(span[0], low - 0.45 * spare), min(span[1], high + 0.45 * spare))
    )


def patches(gauge: Gauge, distance: float, margin: float, grows: list[bool]) -> list[Patch]:
    """`grows` says which of the low and high u and v get the margin."""
    face, (u0, u1, v0, v1) = gauge.face.shape, gauge.bounds
    distance *= 1 if face.Orientation() == TopAbs_Orientation.TopAbs_FORWARD else -1
    surface, more = BRep_Tool.Surface_s(face), [margin * grow for grow in grows]
    if isinstance(surface, Geom_RectangularTrimmedSurface):
        surface = surface.BasisSurface()
    if distance and isinstance(surface, Geom_SurfaceOfLinearExtrusion):
        way = surface.Direction()
        whole = offset_curves.stretches(surface.BasisCurve(), u0, u1, more[0], more[1])
        parts = (part for stretch in whole for part in offset_curves.unfolded(stretch, vec(way), distance))
        return [
            (
                Geom_SurfaceOfLinearExtrusion(c, way),
                (c.FirstParameter(), c.LastParameter()),
                (v0 - more[2], v1 + more[3]),
            )
            for c in (offset_curves.rail(part, vec(way), distance) for part in parts)
        ]
    if distance and isinstance(surface, Geom_SurfaceOfRevolution):
        axis, meridian = axis_of(surface.Axis()), surface.BasisCurve()
        radial = (vec(meridian.Value((v0 + v1) / 2)) - axis.origin).across(axis.direction)
        up, turn = radial.unit().cross(axis.direction), 2 / radial.length
        before, after = (min(m, axis.distance(vec(meridian.Value(v))) / 2) for m, v in ((more[2], v0), (more[3], v1)))
        whole = offset_curves.stretches(meridian, v0, v1, before * (before > _FIT), after * (after > _FIT))
        parts = (part for stretch in whole for part in offset_curves.unfolded(stretch, up, distance))
        us = one_turn((u0 - more[0] * turn, u1 + more[1] * turn), u0, u1)
        return [
            (Geom_SurfaceOfRevolution(c, surface.Axis()), us, (c.FirstParameter(), c.LastParameter()))
            for c in (offset_curves.rail(part, up, distance) for part in parts)
        ]
    larger = TopoDS_Face()
    BRepLib.ExtendFace_s(face, margin, grows[0], grows[1], grows[2], grows[3], larger)
    surface, (u0, u1, v0, v1) = BRep_Tool.Surface_s(larger), BRepTools.UVBounds_s(larger)
    if not distance:
        return [(surface, (u0, u1), (v0, v1))]
    return [
        (_fitted(surface, us, vs, distance, gauge.face.names[0]), us, vs)
        for us in _halves(u0, u1, surface.IsUClosed())
        for vs in _halves(v0, v1, surface.IsVClosed())
    ]


def _halves(low: float, high: float, closed: bool) -> list[Span]:
    return [(low, (low + high) / 2), ((low + high) / 2, high)] if closed else [(low, high)]


def _fitted(surface: Geom_Surface, us: Span, vs: Span, distance: float, name: str) -> Geom_Surface:
    exact = Geom_RectangularTrimmedSurface(Geom_OffsetSurface(surface, distance, True), *us, *vs)
    smooth = GeomAbs_Shape.GeomAbs_C1
    fit = GeomConvert_ApproxSurface(exact, _FIT, smooth, smooth, 9, 9, 200, 1)
    if not fit.HasResult() or fit.MaxError() > 10 * _FIT:
        raise guards.failure(f"The geometry library could not offset {name} by {abs(distance):g}.")
    return fit.Surface()
