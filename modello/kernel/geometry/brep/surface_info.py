"""What kind of surface or curve a face or edge lies on."""

from dataclasses import dataclass
from functools import cached_property
from math import degrees

from OCP.BRepAdaptor import BRepAdaptor_Curve, BRepAdaptor_Surface
from OCP.GeomAbs import GeomAbs_CurveType as CurveType
from OCP.GeomAbs import GeomAbs_SurfaceType as SurfaceType
from OCP.TopAbs import TopAbs_Orientation
from OCP.TopoDS import TopoDS_Edge, TopoDS_Face

from modello.kernel.base.space import Axis, Frame, Z
from modello.kernel.base.tolerances import TOUCH
from modello.kernel.geometry.brep.shapes import axis_of, vec


@dataclass(frozen=True)
class Form:
    """`axis` is a plane's outward normal, a line's direction, or a round shape's axis (a cone's starts at its apex)."""

    type: str
    axis: Axis | None = None
    radius: float | None = None  # of a torus, the tube's
    major_radius: float | None = None
    half_angle: float | None = None

    @cached_property
    def frame(self) -> Frame | None:
        return Frame.of_face(self.axis.origin, self.axis.direction) if self.axis and self.type == "plane" else None

    def is_same_surface(self, other: "Form") -> bool:
        a, b = self.axis, other.axis
        if self.type != other.type or a is None or b is None or not a.direction.is_parallel(b.direction):
            return False
        apart = b.origin - a.origin
        if self.type == "plane":
            return a.direction.dot(b.direction) > 0 and abs(apart.dot(a.direction)) < TOUCH
        sizes = (
            (self.radius, other.radius),
            (self.major_radius, other.major_radius),
            (self.half_angle, other.half_angle),
        )
        if self.type == "cylinder":
            apart = apart.across(a.direction)
        return apart.length < TOUCH and all(abs((p or 0) - (q or 0)) < TOUCH for p, q in sizes)


def surface_form(face: TopoDS_Face) -> Form:
    surface = BRepAdaptor_Surface(face, False)
    match surface.GetType():
        case SurfaceType.GeomAbs_Plane:
            plane = surface.Plane()
            axis = axis_of(plane.Axis())
            flipped = (face.Orientation() == TopAbs_Orientation.TopAbs_REVERSED) == plane.Direct()
            return Form("plane", Axis(axis.origin, -axis.direction) if flipped else axis)
        case SurfaceType.GeomAbs_Cylinder:
            cylinder = surface.Cylinder()
            return Form("cylinder", axis_of(cylinder.Axis()), cylinder.Radius())
        case SurfaceType.GeomAbs_Cone:
            cone = surface.Cone()
            axis = Axis(vec(cone.Apex()), vec(cone.Axis().Direction()))
            return Form("cone", axis, half_angle=abs(degrees(cone.SemiAngle())))
        case SurfaceType.GeomAbs_Sphere:
            sphere = surface.Sphere()
            return Form("sphere", Axis(vec(sphere.Location()), Z), sphere.Radius())
        case SurfaceType.GeomAbs_Torus:
            torus = surface.Torus()
            return Form("torus", axis_of(torus.Axis()), torus.MinorRadius(), torus.MajorRadius())
    return Form("spline")


def curve_form(edge: TopoDS_Edge) -> Form:
    curve = BRepAdaptor_Curve(edge)
    match curve.GetType():
        case CurveType.GeomAbs_Line:
            return Form("line", Axis(vec(curve.Value(curve.FirstParameter())), vec(curve.Line().Direction())))
        case CurveType.GeomAbs_Circle:
            circle = curve.Circle()
            return Form("circle", axis_of(circle.Axis()), circle.Radius())
        case CurveType.GeomAbs_Ellipse:
            return Form("ellipse", axis_of(curve.Ellipse().Axis()))
        case CurveType.GeomAbs_BSplineCurve | CurveType.GeomAbs_BezierCurve:
            return Form("spline")
    return Form("other")
