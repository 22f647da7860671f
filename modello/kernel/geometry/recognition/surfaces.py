"""The whole surface that a face is a patch of, as something to measure against and to move."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from math import atan2, cos, hypot, pi, radians, sin, tau

from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Surface
from OCP.BRepTools import BRepTools
from OCP.Geom import (
    Geom_ConicalSurface,
    Geom_CylindricalSurface,
    Geom_Plane,
    Geom_SphericalSurface,
    Geom_Surface,
    Geom_ToroidalSurface,
)
from OCP.gp import gp_Ax3, gp_Dir, gp_Pnt, gp_Pnt2d, gp_Vec
from OCP.ShapeAnalysis import ShapeAnalysis_Surface
from OCP.TopAbs import TopAbs_Orientation

from modello.kernel.base.space import ORIGIN, Frame, Vec
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.shapes import vec
from modello.kernel.geometry.recognition.fitting import form_of

UV = tuple[float, float]


def unwrapped(value: float, near: float, period: float = tau) -> float:
    return value + period * round((near - value) / period)


@dataclass(frozen=True)
class Analytic:
    """With OpenCascade's own parameters, so that a moved sheet's points answer to the old one's."""

    type: str
    origin: Vec
    x: Vec
    y: Vec
    z: Vec
    radius: float = 0.0  # of a torus, the tube's; of a cone, at the origin
    major: float = 0.0
    angle: float = 0.0
    sense: int = 1  # -1 where the material is outside the round, or above the plane
    beyond: bool = False  # the face lies past a cone's apex or a torus's axis

    def __getstate__(self) -> dict[str, object]:
        """A face keeps its sheet among its facts, which go to the cache on disk."""
        return {name: value for name, value in vars(self).items() if name != "surface"}

    def gap(self, point: Vec) -> tuple[float, Vec]:
        """How far a point is outside the material, and the outward normal there."""
        # Written out in numbers, since an edit spends most of its time here.
        (ox, oy, oz), (zx, zy, zz) = self.origin, self.z
        x, y, z = point.x - ox, point.y - oy, point.z - oz
        height = x * zx + y * zy + z * zz
        x, y, z = x - height * zx, y - height * zy, z - height * zz
        reach = hypot(x, y, z) * (-1 if self.beyond else 1)
        if self.type == "plane":
            gap, out, up = height, 0.0, 1.0
        elif self.type in ("cylinder", "cone"):
            out, up = cos(self.angle), -sin(self.angle)
            gap = (reach - self.radius) * out + height * up
        else:
            distance = hypot(reach - self.major, height) or 1e-300
            gap, out, up = distance - self.radius, (reach - self.major) / distance, height / distance
        out, up = out * self.sense / (reach or 1), up * self.sense
        return gap * self.sense, Vec(x * out + zx * up, y * out + zy * up, z * out + zz * up)

    def uv(self, point: Vec, near: UV) -> UV:
        u, v = self._parameters(point)
        if self.type == "plane":
            return u, v
        u = near[0] if (point - self.origin).across(self.z).length < 1e-5 else unwrapped(u, near[0])
        return u, unwrapped(v, near[1]) if self.type == "torus" else v - self._start

    def carry(self, point: Vec, onto: Analytic) -> Vec:
        """Where a point of this sheet is on a changed one."""
        if self.type == "cone" and (point - self.apex).length < 1e-5:
            return onto.apex
        return onto._point_and_normal(*self._parameters(point))[0]

    def spine(self, point: Vec) -> Vec:
        """The centre of the ball that touches a cylinder, sphere or torus at a point."""
        foot, normal = self._point_and_normal(*self._parameters(point))
        return foot - normal * (self.sense * self.radius)

    def shifted(self, shift: Vec) -> Analytic:
        return replace(self, origin=self.origin + shift)

    def widened(self, growth: float) -> Analytic:
        return replace(self, radius=self.radius + growth)

    def offset(self, distance: float) -> Analytic:
        """Moved out of the material."""
        distance *= self.sense
        if self.type == "plane":
            return self.shifted(self.z * distance)
        return self.widened(distance * cos(self.angle)).shifted(self.z * (-distance * sin(self.angle)))

    @property
    def apex(self) -> Vec:
        return self.origin - self.z * (self.radius * cos(self.angle) / sin(self.angle))

    @cached_property
    def surface(self) -> Geom_Surface:
        place = gp_Ax3(gp_Pnt(*(self.apex if self._start else self.origin)), gp_Dir(*self.z), gp_Dir(*self.x))
        if self.x.cross(self.y).dot(self.z) < 0:
            place.YReverse()
        match self.type:
            case "plane":
                return Geom_Plane(place)
            case "cylinder":
                return Geom_CylindricalSurface(place, self.radius)
            case "cone":
                return Geom_ConicalSurface(place, self.angle, max(self.radius, 0))
            case "sphere":
                return Geom_SphericalSurface(place, self.radius)
        return Geom_ToroidalSurface(place, self.major, self.radius)

    @property
    def _start(self) -> float:
        """The library has no cone of negative radius, so such a one starts at its apex."""
        return -self.radius / sin(self.angle) if self.type == "cone" and self.radius < 0 else 0.0

    def _parameters(self, point: Vec) -> UV:
        ray = point - self.origin
        x, y, height = ray.dot(self.x), ray.dot(self.y), ray.dot(self.z)
        if self.type == "plane":
            return x, y
        u, reach = (atan2(-y, -x), -hypot(x, y)) if self.beyond else (atan2(y, x), hypot(x, y))
        if self.type in ("cylinder", "cone"):
            return u, (reach - self.radius) * sin(self.angle) + height * cos(self.angle)
        return u, atan2(height, reach - self.major)

    def _point_and_normal(self, u: float, v: float) -> tuple[Vec, Vec]:
        if self.type == "plane":
            return self.origin + self.x * u + self.y * v, self.z * self.sense
        out = self.x * cos(u) + self.y * sin(u)
        if self.type in ("cylinder", "cone"):
            s, c = sin(self.angle), cos(self.angle)
            return self.origin + out * (self.radius + v * s) + self.z * (v * c), (out * c - self.z * s) * self.sense
        normal = out * cos(v) + self.z * sin(v)
        return self.origin + out * self.major + normal * self.radius, normal * self.sense


class FreeForm:
    """A spline, which ends where its definition does."""

    type = "spline"

    def __init__(self, face: Face) -> None:
        self.surface = BRep_Tool.Surface_s(face.shape)
        self._finder = ShapeAnalysis_Surface(self.surface)
        self._sense = _sense_of(face)
        self._last: tuple[Vec, gp_Pnt2d] | None = None
        self._stride = face.box.diagonal / 20

    def gap(self, point: Vec) -> tuple[float, Vec]:
        if self._last and (self._last[0] - point).length < self._stride:
            at = self._finder.NextValueOfUV(self._last[1], gp_Pnt(*point), 1e-9)
        else:
            at = self._finder.ValueOfUV(gp_Pnt(*point), 1e-9)
        self._last = point, at
        foot, along, across = gp_Pnt(), gp_Vec(), gp_Vec()
        self.surface.D1(at.X(), at.Y(), foot, along, across)
        normal = vec(along).cross(vec(across))
        normal = normal.unit() * self._sense if normal.length > 1e-14 else ORIGIN
        return (point - vec(foot)).dot(normal), normal

    def uv(self, point: Vec, near: UV) -> UV:
        u, v = self._finder.NextValueOfUV(gp_Pnt2d(*near), gp_Pnt(*point), 1e-9).Coord()
        u0, u1, v0, v1 = self.surface.Bounds()
        return (
            unwrapped(u, near[0], u1 - u0) if self.surface.IsUClosed() else u,
            unwrapped(v, near[1], v1 - v0) if self.surface.IsVClosed() else v,
        )


Sheet = Analytic | FreeForm


def sheet_of(face: Face) -> Sheet:
    return analytic_sheet(face) or FreeForm(face)


def analytic_sheet(face: Face) -> Analytic | None:
    if form_of(face).type == "spline":
        return None
    return face.fact("sheet", lambda: _fitted(face) if face.form.type == "spline" else _stored(face))


def uv_on_sheet(face: Face, sheet: Sheet, at: UV) -> UV:
    """The sheet's parameters for the face's own, which differ if it is stored as a spline."""
    if face.form.type == sheet.type:
        return at
    (u, v), found = middle_of(face), (pi, pi)
    path = [(u + (at[0] - u) * n / 4, v) for n in range(5)] + [(at[0], v + (at[1] - v) * n / 4) for n in range(1, 5)]
    for place in path:  # short steps from the middle never lose count of the turns
        found = sheet.uv(face.point_and_normal(*place)[0], found)
    return found


def middle_of(face: Face) -> UV:
    def middle() -> UV:
        u0, u1, v0, v1 = BRepTools.UVBounds_s(face.shape)
        return (u0 + u1) / 2, (v0 + v1) / 2

    return face.fact("middle", middle)


def _sense_of(face: Face) -> int:
    return -1 if face.shape.Orientation() == TopAbs_Orientation.TopAbs_REVERSED else 1


def _facing(sheet: Analytic, face: Face) -> Analytic:
    point, normal = face.point_and_normal(*middle_of(face))
    return sheet if sheet.gap(point)[1].dot(normal) > 0 else replace(sheet, sense=-sheet.sense)


def _stored(face: Face) -> Analytic:
    form = face.form
    shape = getattr(BRepAdaptor_Surface(face.shape, False), form.type.capitalize())()
    place = shape.Position()
    origin, x, y, z = map(vec, (place.Location(), place.XDirection(), place.YDirection(), place.Direction()))
    sheet = Analytic(form.type, origin, x, y, z, form.radius or 0.0, form.major_radius or 0.0)
    if form.type == "plane":
        return replace(sheet, sense=1 if form.axis and form.axis.direction.dot(sheet.z) > 0 else -1)
    v = middle_of(face)[1]
    if form.type == "cone":
        sheet = replace(sheet, radius=shape.RefRadius(), angle=shape.SemiAngle())
        sheet = replace(sheet, beyond=sheet.radius + v * sin(sheet.angle) < 0)
    elif form.type == "torus":
        sheet = replace(sheet, beyond=sheet.major + sheet.radius * cos(v) < 0)
    return _facing(sheet, face)


def _fitted(face: Face) -> Analytic:
    """Its parameters turn the same way as the spline's, so the face's outline keeps its direction."""
    form = form_of(face)
    assert form.axis
    origin, z = form.axis.origin, form.axis.direction
    ray = face.point_and_normal(*middle_of(face))[0] - origin
    if form.type == "sphere":
        z = Frame.at(origin, ray.unit()).u
    elif form.type == "cone" and ray.dot(z) < 0:
        z = -z
    x = Frame.at(origin, z).u if form.type == "plane" else -ray.across(z).unit()
    sizes = form.radius or 0.0, form.major_radius or 0.0, radians(form.half_angle or 0.0)
    sheet = _facing(Analytic(form.type, origin, x, z.cross(x), z, *sizes), face)
    return sheet if sheet.sense == _sense_of(face) else replace(sheet, y=-sheet.y)
