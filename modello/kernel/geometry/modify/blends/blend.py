"""One stretch of edge with the blend that it is to get."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from OCP.BRepAdaptor import BRepAdaptor_Curve, BRepAdaptor_Curve2d, BRepAdaptor_Surface
from OCP.gp import gp_Pnt, gp_Vec
from OCP.TopAbs import TopAbs_Orientation
from OCP.TopExp import TopExp
from OCP.TopoDS import TopoDS_Edge, TopoDS_Shape

from modello.kernel.base.errors import ModelloError
from modello.kernel.base.space import Axis, Vec
from modello.kernel.base.tolerances import TOUCH
from modello.kernel.geometry.brep.entities import SMOOTH, EdgeEntity, Entity, VertexEntity
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.guards import failure
from modello.kernel.geometry.brep.mass import length_of
from modello.kernel.geometry.brep.shapes import vec
from modello.kernel.geometry.brep.surface_info import Form, curve_form
from modello.kernel.geometry.brep.topology import topology_of
from modello.kernel.geometry.modify.blends import cross_sections
from modello.kernel.geometry.modify.blends.cross_sections import Section, Side

Label = Callable[[Entity], list[str]]  # the names of the face that replaces an edge or a vertex


def labelled(feature: str) -> Label:
    return lambda entity: [f"{feature}.blend({alias})" for alias in entity.aliases]


@dataclass(frozen=True, eq=False)
class Blend:
    """Fractions and ends count the way that the edge runs: with its first face on the left."""

    edge: EdgeEntity
    shape: TopoDS_Edge
    kind: Literal["fillet", "chamfer"]
    sizes: tuple[float, float]  # a fillet's radius at each end, or a chamfer's distance on each face
    label: Label
    chosen: bool = True  # or else reached by running on from an edge that was
    _sections: dict[float, Section | None] = field(default_factory=dict, init=False, repr=False)

    def onto(self, edge: EdgeEntity, shape: TopoDS_Edge, opposed: bool) -> Blend:
        """The same blend for another edge. If that runs the `opposed` way, its faces are swapped too."""
        return replace(self, edge=edge, shape=shape, sizes=(self.sizes[1], self.sizes[0]) if opposed else self.sizes)

    @cached_property
    def names(self) -> list[str]:
        return self.label(self.edge)

    def corner_names(self, end: int) -> list[str]:
        return self.label(self.corner(end))

    def corner(self, end: int) -> VertexEntity:
        solid, vertex = self.edge.solid, self.vertices[end]
        return VertexEntity(solid, vertex, topology_of(solid).faces_at(vertex))

    @property
    def subject(self) -> str:
        """How a message starts."""
        size = " to ".join(dict.fromkeys(f"{size:g}" for size in self.sizes))
        return f"Radius {size}" if self.kind == "fillet" else f"A chamfer of {size.replace(' to ', ' by ')}"

    def misfit(self, reason: str) -> ModelloError:
        return failure(f"{self.subject} does not fit edge {self.edge.aliases[0]}: {reason}.")

    @property
    def varies(self) -> bool:
        return self.kind == "fillet" and self.sizes[0] != self.sizes[1]

    @cached_property
    def vertices(self) -> tuple[TopoDS_Shape, TopoDS_Shape]:
        return TopExp.FirstVertex_s(self.shape, True), TopExp.LastVertex_s(self.shape, True)

    @cached_property
    def length(self) -> float:
        return length_of(self.shape).size

    @cached_property
    def form(self) -> Form:
        return curve_form(self.shape)

    @cached_property
    def convex(self) -> bool | None:
        """None where the faces meet smoothly all along."""
        turns = (self._turn(fraction) for fraction in (0.5, 0.2, 0.8))
        return next((turn > 0 for turn in turns if abs(turn) >= SMOOTH), None)

    @cached_property
    def track(self) -> Axis | None:
        """If the section is the same all along: the line that it slides on, or the axis that it turns about."""
        axis = self.form.axis
        if self.varies or axis is None or self.form.type not in ("line", "circle"):
            return None
        fits = _slides if self.form.type == "line" else _turns
        if not all(fits(face.form, axis) for face in self.edge.faces):
            return None
        point, tangent = self.at(0.5)
        if self.form.type == "line":
            return Axis(self.at(0)[0], tangent)
        return Axis(
            axis.origin, axis.direction * math.copysign(1, (point - axis.origin).cross(tangent).dot(axis.direction))
        )

    def at(self, fraction: float) -> tuple[Vec, Vec]:
        """The point and the tangent."""
        return self.edge.point_and_tangent(self._native(fraction), self.shape)

    def normals(self, fraction: float) -> tuple[Vec, Vec]:
        return self.edge.normals(self._native(fraction), self.shape)

    def outward(self, end: int) -> Vec:
        return self._outwards[end]

    def section(self, fraction: float = 0.5) -> Section | None:
        """Exact with a `track`, and otherwise close. None where there is no such blend."""
        if fraction not in self._sections:
            self._sections[fraction] = self._section(fraction)
        return self._sections[fraction]

    def end_section(self, end: int) -> Section | None:
        """For its measures alone, so one from the middle may stand in."""
        return (None if self.track else self.section(end)) or self.section()

    def unrolled(self, point: Vec) -> tuple[float, Vec]:
        """With a track: how far a point is past the edge's middle, and its offset once carried back to there."""
        section, track = self.section(), self.track
        assert section and track
        if self.form.type == "line":
            offset = point - section.corner
            return offset.dot(track.direction), offset.across(track.direction)
        spoke, offset = section.corner - track.origin, point - track.origin
        angle = math.atan2(offset.dot(section.tangent), offset.dot(spoke.unit()))
        height = track.direction * offset.dot(track.direction)
        return angle * spoke.length, spoke.unit() * track.distance(point) + height - spoke

    def overrun(self, end: int) -> float:
        """How far before or past an end the faces there can stop the blend."""
        section = self.end_section(end)
        if section is None:
            return 2 * max(self.sizes)
        normals = self.end_normals(end)
        if slopes := [slope for n in normals.values() if (slope := abs(n.dot(self.outward(end)))) > SMOOTH]:
            return min(section.reach * 1.5 / min(slopes), self.edge.solid.box.diagonal)
        return section.reach * 1.5 + max((face.form.radius or 0.0 for face in normals), default=0.0)  # they curve away

    def end_normals(self, end: int) -> dict[Face, Vec]:
        """The other faces at an end, with their normals there."""
        vertex, found = hash(self.vertices[end]), {}
        for face in self.edge.faces_at(self.vertices[end]):
            for part in face.parts:
                if frame := part.form.frame:
                    found[part] = frame.normal
                    continue
                for edge in part.edges:
                    for at, other in enumerate((TopExp.FirstVertex_s(edge), TopExp.LastVertex_s(edge))):
                        if hash(other) == vertex:
                            found[part] = part.normal_on(edge, at)
        return found

    def bend(self, fraction: float) -> tuple[float, Vec]:
        """The edge's length per unit of fraction, and its curvature as a vector."""
        curve, point, first, second = BRepAdaptor_Curve(self.shape), gp_Pnt(), gp_Vec(), gp_Vec()
        span = curve.LastParameter() - curve.FirstParameter()
        curve.D2(curve.FirstParameter() + span * self._native(fraction), point, first, second)
        speed = first.Magnitude()
        return speed * span, vec(second).across(vec(first).unit()) * speed**-2

    @cached_property
    def _outwards(self) -> tuple[Vec, Vec]:
        return -self.at(0)[1], self.at(1)[1]

    def _native(self, fraction: float) -> float:
        return 1 - fraction if self.shape.Orientation() == TopAbs_Orientation.TopAbs_REVERSED else fraction

    def _turn(self, fraction: float) -> float:
        first, second = self.normals(fraction)
        return first.cross(second).dot(self.at(fraction)[1])

    def _section(self, fraction: float) -> Section | None:
        (point, tangent), normals = self.at(fraction), self.normals(fraction)
        if normals[0].cross(normals[1]).length < SMOOTH:
            return None
        sides = []
        for (face, edge), normal, left in zip(
            topology_of(self.edge.solid).uses_of(self.shape), normals, (1, -1), strict=True
        ):
            along, facing = normal.cross(tangent) * left, -normal if self.convex else normal
            sides.append(Side(along, facing, _curvature(face, edge, self._native(fraction), along, facing)))
        if self.kind == "chamfer":
            return cross_sections.bevelled(point, tangent, (sides[0], sides[1]), self.sizes)
        radius = self.sizes[0] + (self.sizes[1] - self.sizes[0]) * fraction
        return cross_sections.rounded(point, tangent, (sides[0], sides[1]), radius)


def _slides(face: Form, line: Axis) -> bool:
    return face.type == "plane" or bool(
        face.type == "cylinder" and face.axis and face.axis.direction.is_parallel(line.direction)
    )


def _turns(face: Form, axis: Axis) -> bool:
    if face.axis is None:
        return False
    if face.type == "sphere":
        return axis.distance(face.axis.origin) < TOUCH
    return axis.direction.is_parallel(face.axis.direction) if face.type == "plane" else axis.is_collinear(face.axis)


def _curvature(face: Face, edge: TopoDS_Edge, fraction: float, along: Vec, facing: Vec) -> float:
    """The face's normal curvature in one direction, at a point of its edge."""
    if face.form.type == "plane":
        return 0.0
    trace = BRepAdaptor_Curve2d(edge, face.shape)
    at = trace.Value(trace.FirstParameter() * (1 - fraction) + trace.LastParameter() * fraction)
    derivatives = [gp_Vec() for _ in range(5)]
    BRepAdaptor_Surface(face.shape, False).D2(at.X(), at.Y(), gp_Pnt(), *derivatives)
    du, dv, duu, dvv, duv = map(vec, derivatives)
    area = du.cross(dv).dot(facing)
    if abs(area) < 1e-14:
        return 0.0
    u, v = along.cross(dv).dot(facing) / area, du.cross(along).dot(facing) / area
    curvature = (duu * u**2 + duv * (2 * u * v) + dvv * v**2).dot(facing)
    return curvature if abs(curvature) > 1e-9 else 0.0
