"""A face with its names. An unchanged face passes from solid to solid, and all that is known about it goes along."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, TypeVar

from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Curve, BRepAdaptor_Curve2d
from OCP.BRepGProp import BRepGProp_Face
from OCP.BRepTools import BRepTools
from OCP.BRepTopAdaptor import BRepTopAdaptor_FClass2d
from OCP.GeomAbs import GeomAbs_CurveType
from OCP.gp import gp_Pnt, gp_Pnt2d, gp_Vec
from OCP.TopAbs import TopAbs_State
from OCP.TopoDS import TopoDS, TopoDS_Edge, TopoDS_Face, TopoDS_Shape

from modello.kernel.base.space import ORIGIN, Box, Vec
from modello.kernel.geometry.brep import mass
from modello.kernel.geometry.brep.face_boxes import trimmed_box
from modello.kernel.geometry.brep.quadrature import Moments, moments_of
from modello.kernel.geometry.brep.shapes import Kind, box_of, explore, vec
from modello.kernel.geometry.brep.surface_info import Form, surface_form

T = TypeVar("T")
_LINE_OR_CIRCLE = GeomAbs_CurveType.GeomAbs_Line, GeomAbs_CurveType.GeomAbs_Circle
# The steps of the R2 sequence, whose points spread evenly and line up with no symmetry of a part.
_SCATTER = 0.7548776662466927, 0.5698402909980532
# A Bézier curve whose handle is drawn in has no speed at that end, so its direction is taken from just inside.
STALLED, JUST_INSIDE = 1e-9, 1e-6


def _unit(normal: gp_Vec) -> Vec:
    return vec(normal).unit() if normal.Magnitude() > 1e-14 else ORIGIN


class Face:
    def __init__(self, shape: TopoDS_Shape, names: Iterable[str], facts: dict[Any, Any] | None = None) -> None:
        self.shape: TopoDS_Face = TopoDS.Face(shape)  # oriented out of its solid
        self.names = tuple(dict.fromkeys(names))  # several after a merge, the oldest first
        self.facts = {} if facts is None else facts  # plain data, shared by faces of identical geometry

    def __reduce__(self) -> tuple[Any, ...]:
        return Face, (self.shape, self.names, self.facts)

    def fact(self, key: object, compute: Callable[[], T]) -> T:
        if key not in self.facts:
            self.facts[key] = compute()
        return self.facts[key]

    def renamed(self, names: Iterable[str]) -> Face:
        return Face(self.shape, names, self.facts)

    @property
    def form(self) -> Form:
        return self.fact("form", lambda: surface_form(self.shape))

    @property
    def box(self) -> Box:
        def box() -> Box:
            ruled = self.form.type in ("plane", "cylinder", "cone")
            return box_of(self.shape) if ruled or not self.edges else trimmed_box(self.shape, self.edges)

        return self.fact("box", box)

    @property
    def is_simple(self) -> bool:
        """Flat and bounded by lines and circles, or analytic and bounded by its own parameter lines."""

        def simple() -> bool:
            if self.form.type in ("plane", "cylinder", "cone"):  # on the last two, those are the parameter lines
                return all(BRepAdaptor_Curve(edge).GetType() in _LINE_OR_CIRCLE for edge in self.edges)
            traces = (BRepAdaptor_Curve2d(edge, self.shape).GetType() for edge in self.edges)
            return self.form.type != "spline" and all(trace == GeomAbs_CurveType.GeomAbs_Line for trace in traces)

        return self.fact("simple", simple)

    @property
    def area(self) -> mass.Extent:
        if moments := self._moments:
            return mass.Extent(moments.area, moments.center)
        return self.fact("area", lambda: mass.area_of(self.shape))

    @cached_property
    def bulges(self) -> bool | None:
        """For a round face: whether it is convex, as a boss is and a hole is not."""
        form = self.form
        if form.axis is None or form.type == "plane" or not (samples := self.samples(1)):
            return None
        point, normal = samples[0]
        outward = point - form.axis.origin
        radial = outward.across(form.axis.direction)
        if form.major_radius is not None:
            outward -= radial.unit() * form.major_radius
        return normal.dot(outward if form.type in ("sphere", "torus") else radial) > 0

    def cone(self, apex: Vec) -> mass.Extent:
        if moments := self._moments:
            return mass.Extent(*moments.cone(apex))
        if frame := self.form.frame:
            area = self.area
            return mass.Extent(-area.size * frame.height(apex) / 3, apex + (area.center - apex) * 0.75)
        return self.fact(("cone", apex), lambda: mass.cone_of(self.shape, apex))

    @property
    def _moments(self) -> Moments | None:
        return None if self.is_simple else self.fact("moments", lambda: moments_of(self.shape))

    @cached_property
    def edges(self) -> list[TopoDS_Edge]:
        """Oriented as the face uses them. A seam comes twice, and a pole's point-like edge not at all."""
        edges = map(TopoDS.Edge, explore(self.shape, Kind.TopAbs_EDGE))
        return [edge for edge in edges if not BRep_Tool.Degenerated_s(edge)]

    def point_and_normal(self, u: float, v: float) -> tuple[Vec, Vec]:
        point, normal = gp_Pnt(), gp_Vec()
        self._evaluator.Normal(u, v, point, normal)
        return vec(point), _unit(normal)

    def normal_on(self, edge: TopoDS_Edge, fraction: float = 0.5) -> Vec:
        """The outward normal at a point of one of its edges."""
        trace = BRepAdaptor_Curve2d(edge, self.shape)
        at = trace.Value(trace.FirstParameter() * (1 - fraction) + trace.LastParameter() * fraction)
        point, normal = gp_Pnt(), gp_Vec()
        self._evaluator.Normal(at.X(), at.Y(), point, normal)
        if normal.Magnitude() < STALLED and fraction in (0, 1) and self.form.type == "spline":
            return self.normal_on(edge, abs(fraction - JUST_INSIDE))
        return _unit(normal)

    def samples(self, count: int) -> list[tuple[Vec, Vec]]:
        """Up to `count` points spread over the inside of the face, with their outward normals."""
        u0, u1, v0, v1 = BRepTools.UVBounds_s(self.shape)
        inside = BRepTopAdaptor_FClass2d(self.shape, 1e-7)
        found: list[tuple[Vec, Vec]] = []
        for step in range(1, 20 * count + 40):
            u, v = u0 + (u1 - u0) * ((0.5 + step * _SCATTER[0]) % 1), v0 + (v1 - v0) * ((0.5 + step * _SCATTER[1]) % 1)
            if inside.Perform(gp_Pnt2d(u, v)) == TopAbs_State.TopAbs_IN:
                found.append(self.point_and_normal(u, v))
                if len(found) == count:
                    break
        return found

    @cached_property
    def _evaluator(self) -> BRepGProp_Face:
        return BRepGProp_Face(self.shape)
