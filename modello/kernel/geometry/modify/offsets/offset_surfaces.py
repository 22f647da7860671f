"""Faces moved along their normals and made oversize, so that neighbours cross wherever they should meet."""

import math
from collections.abc import Collection

from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Curve2d
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeEdge, BRepBuilderAPI_MakeFace
from OCP.BRepPrimAPI import BRepPrimAPI_MakePrism, BRepPrimAPI_MakeRevol
from OCP.Geom import (
    Geom_ConicalSurface,
    Geom_CylindricalSurface,
    Geom_Plane,
    Geom_SphericalSurface,
    Geom_ToroidalSurface,
)
from OCP.gp import gp_Pnt, gp_Vec
from OCP.TopAbs import TopAbs_Orientation
from OCP.TopoDS import TopoDS_Edge, TopoDS_Shape

from modello.kernel.base.tolerances import TOUCH
from modello.kernel.geometry.brep import guards
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.shapes import ax1, built, vec
from modello.kernel.geometry.brep.surface_info import curve_form
from modello.kernel.geometry.modify.offsets import freeform
from modello.kernel.geometry.modify.offsets.freeform import Patch, Span, one_turn
from modello.kernel.geometry.modify.offsets.projectors import Gauge, points_along


def survives(gauge: Gauge, distance: float) -> bool:
    """Whether all of a round face keeps a radius when it moves this far along its outward normal."""
    form = gauge.face.form
    if form.type == "cone":
        apex = _moved_cone(gauge, distance)[1]
        half = _half(gauge)
        return all((v - apex) * half > TOUCH for v in gauge.bounds[2:])
    return form.radius is None or _moved_radius(gauge, distance) > TOUCH


def moved(gauge: Gauge, distance: float, margin: float, seamless: Collection[TopoDS_Edge]) -> list[TopoDS_Shape]:
    """The oversize face, in any number of pieces. It is not extended past the `seamless` edges."""
    grows = _open_sides(gauge, seamless)
    patches = (freeform.patches if gauge.face.form.type == "spline" else _analytic)(gauge, distance, margin, grows)
    makers = (BRepBuilderAPI_MakeFace(surface, *us, *vs, 1e-7) for surface, us, vs in patches)
    return [built(maker, "a moved face").Oriented(gauge.face.shape.Orientation()) for maker in makers]


def _analytic(gauge: Gauge, distance: float, margin: float, grows: list[bool]) -> list[Patch]:
    face, form, surface = gauge.face, gauge.face.form, gauge.surface
    u0, u1, v0, v1 = gauge.bounds

    def us(step: float) -> Span:
        return u0 - step * grows[0], u1 + step * grows[1]

    def vs(step: float) -> Span:
        return v0 - step * grows[2], v1 + step * grows[3]

    if form.type == "plane":
        shift = gp_Vec(*face.point_and_normal(u0, v0)[1] * distance)
        return [(Geom_Plane(surface.Plane().Translated(shift)), us(margin), vs(margin))]
    if form.type == "cone":
        cone, apex = _moved_cone(gauge, distance)
        low, high = (v - apex for v in vs(margin))
        low, high = (max(low, 0), high) if _half(gauge) > 0 else (low, min(high, 0))
        if high - low < TOUCH:
            return []
        widest = max(-low, high) * abs(math.sin(cone.SemiAngle()))
        return [(cone, one_turn(us(2 * margin / widest), u0, u1), (low, high))]
    radius = _moved_radius(gauge, distance)
    if radius <= TOUCH:
        return []
    turn = margin / radius
    if form.type == "cylinder":
        cylinder = Geom_CylindricalSurface(surface.Cylinder().Position(), radius)
        return [(cylinder, one_turn(us(turn), u0, u1), vs(margin))]
    if form.type == "sphere":
        sphere, (low, high) = Geom_SphericalSurface(surface.Sphere().Position(), radius), vs(turn)
        return [(sphere, one_turn(us(turn), u0, u1), (max(low, -math.pi / 2), min(high, math.pi / 2)))]
    major = surface.Torus().MajorRadius()
    low, high = one_turn(vs(turn), v0, v1)
    if radius >= major:  # the tube reaches the axis, and the sheet must stop there
        middle, limit = math.tau * round((v0 + v1) / 2 / math.tau), math.acos(-major / radius)
        low, high = max(low, middle - limit), min(high, middle + limit)
    torus = Geom_ToroidalSurface(surface.Torus().Position(), major, radius)
    return [(torus, one_turn(us(margin / major), u0, u1), (low, high))]


def upright(face: Face, edge: TopoDS_Edge, distance: float) -> TopoDS_Shape:
    """The strip that stands square on a face along one of its edges."""
    first, *others = (face.normal_on(edge, at) for at in (0, 0.3, 0.7))
    if all((first - other).length < 1e-7 for other in others):
        return built(BRepPrimAPI_MakePrism(edge, gp_Vec(*first * distance), True), "the rim")
    form = curve_form(edge)
    if form.type != "circle" or form.axis is None:
        raise guards.failure(f"The wall of {face.names[0]} cannot end where it runs smoothly into an opened face.")
    (start,), (low, high) = points_along(edge, [0]), BRep_Tool.Range_s(edge)
    ruling = BRepBuilderAPI_MakeEdge(gp_Pnt(*start), gp_Pnt(*start + first * distance)).Edge()
    return built(BRepPrimAPI_MakeRevol(ruling, ax1(form.axis), high - low), "the rim")


def _open_sides(gauge: Gauge, seamless: Collection[TopoDS_Edge]) -> list[bool]:
    """For the low and high u and v: whether some edge there, or none at all, calls for more surface."""
    keys = {hash(edge) for edge in seamless}
    verdicts: list[list[bool]] = [[], [], [], []]
    for edge in gauge.face.edges if keys else ():
        trace = BRepAdaptor_Curve2d(edge, gauge.face.shape)
        first, last = trace.FirstParameter(), trace.LastParameter()
        places = [trace.Value(first + (last - first) * at).Coord() for at in (0, 0.4, 1)]
        for side, bound in enumerate(gauge.bounds):
            if all(abs(place[side // 2] - bound) < 1e-5 for place in places):
                verdicts[side].append(hash(edge) in keys)
    return [not (found and all(found)) for found in verdicts]


def _middle(gauge: Gauge) -> tuple[float, float]:
    u0, u1, v0, v1 = gauge.bounds
    return (u0 + u1) / 2, (v0 + v1) / 2


def _moved_radius(gauge: Gauge, distance: float) -> float:
    # A round surface's own normal points away from its centre if its axes are right-handed.
    kind, surface = gauge.face.form.type, gauge.surface
    round = surface.Cylinder() if kind == "cylinder" else surface.Sphere() if kind == "sphere" else surface.Torus()
    bulges = round.Direct() == (gauge.face.shape.Orientation() == TopAbs_Orientation.TopAbs_FORWARD)
    return (gauge.face.form.radius or 0) + (distance if bulges else -distance)


def _half(gauge: Gauge) -> float:
    """Which side of the apex a conical face is on, along v."""
    cone = gauge.surface.Cone()
    return math.copysign(1, _middle(gauge)[1] + cone.RefRadius() / math.sin(cone.SemiAngle()))


def _moved_cone(gauge: Gauge, distance: float) -> tuple[Geom_ConicalSurface, float]:
    """The moved surface, whose v starts at its apex, and the face's own v at that apex."""
    cone, (u, v) = gauge.surface.Cone(), _middle(gauge)
    axes, slope = cone.Position(), cone.SemiAngle()
    shift = gauge.face.point_and_normal(u, v)[1] * distance
    radial = vec(axes.XDirection()) * math.cos(u) + vec(axes.YDirection()) * math.sin(u)
    apex, along = -(cone.RefRadius() + shift.dot(radial)) / math.sin(slope), vec(axes.Direction())
    axes = axes.Translated(gp_Vec(*along * (shift.dot(along) + apex * math.cos(slope))))
    return Geom_ConicalSurface(axes, slope, 0), apex
