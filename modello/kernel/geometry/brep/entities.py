"""Bodies, faces, edges and vertices as users see them: with no seams, so one entity may be several shapes."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import islice, product

from OCP.BRepAdaptor import BRepAdaptor_Curve
from OCP.gp import gp_Pnt, gp_Vec
from OCP.TopAbs import TopAbs_Orientation
from OCP.TopExp import TopExp
from OCP.TopoDS import TopoDS_Edge, TopoDS_Shape

from modello.kernel.base.errors import Json
from modello.kernel.base.space import Axis, Box, Vec
from modello.kernel.document.references import Kind
from modello.kernel.geometry.brep.face import JUST_INSIDE, STALLED, Face
from modello.kernel.geometry.brep.mass import Extent, length_of
from modello.kernel.geometry.brep.shapes import box_of, compound, position, vec
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.brep.surface_info import Form, curve_form

SMOOTH = 1e-3  # the sine of the largest crease that counts as none
_MOST_ALIASES = 16


class Entity:
    kind: Kind
    also_types: Sequence[str] = ()  # besides its form's: a counterbored hole is through or blind as well
    solid: Solid
    shapes: Sequence[TopoDS_Shape]
    faces: Sequence[FaceEntity]  # those that it is, lies between, or is made of

    @cached_property
    def shape(self) -> TopoDS_Shape:
        return self.shapes[0] if len(self.shapes) == 1 else compound(self.shapes)

    @cached_property
    def box(self) -> Box:
        return box_of(self.shape)

    @cached_property
    def form(self) -> Form:
        return Form(self.kind)

    @cached_property
    def extent(self) -> Extent:
        """Its length, area or volume, and its centre of mass."""
        return Extent.total(part.area for face in self.faces for part in face.parts)

    @cached_property
    def convex(self) -> bool | None:
        return None

    @cached_property
    def neighbours(self) -> list[FaceEntity]:
        """The faces that it touches, its own aside."""
        return []

    @property
    def aliases(self) -> list[str]:
        """Every name of a face, edge or vertex, the usual one first. Pieces share them."""
        combinations = islice(product(*(face.names for face in self.faces)), _MOST_ALIASES)
        return ["|".join(sorted(names)) for names in combinations]

    def sizes(self) -> Json:
        """What `find` shows besides name, type and centre."""
        form, shown = self.form, dict[str, object]()
        if measure := {"face": "area", "edge": "length", "body": "volume"}.get(self.kind):
            shown[measure] = round(self.extent.size, 6)
        if form.radius is not None:
            shown |= {"radius": round(form.radius, 6), "diameter": round(2 * form.radius, 6)}
        if form.axis and form.type != "sphere":
            shown[{"plane": "normal", "line": "direction"}.get(form.type, "axis")] = form.axis.direction.rounded()
        if form.axis and form.type not in ("plane", "line") and (point := self._on_axis(form.axis)):
            shown["axis_point"] = point.rounded()
        if self.convex is not None:
            shown["convex"] = self.convex
        return shown

    def _on_axis(self, axis: Axis) -> Vec | None:
        """For part of a circle or of a round face, whose centre of mass is not the centre of its curve."""
        center = self.extent.center
        point = axis.origin if self.form.type == "sphere" else center - (center - axis.origin).across(axis.direction)
        return point if (point - center).length > 1e-5 else None


class BodyEntity(Entity):
    kind = "body"

    def __init__(self, solid: Solid) -> None:
        self.solid, self.shapes, self.faces = solid, [solid.shape], solid.topology.faces

    @cached_property
    def box(self) -> Box:
        return self.solid.box

    @cached_property
    def form(self) -> Form:
        return Form("solid")

    @cached_property
    def extent(self) -> Extent:
        return self.solid.bulk

    def sizes(self) -> Json:
        return super().sizes() | {"size": self.box.size.rounded()}


class FaceEntity(Entity):
    kind = "face"

    def __init__(self, solid: Solid, parts: Sequence[Face], age: int) -> None:
        self.solid, self.parts, self.faces = solid, parts, [self]
        self.shapes = [part.shape for part in parts]
        self.names = parts[0].names
        self.age = age  # its place among the solid's faces, the oldest first

    @cached_property
    def box(self) -> Box:
        return Box.union(part.box for part in self.parts)

    @cached_property
    def form(self) -> Form:
        return self.parts[0].form

    @cached_property
    def convex(self) -> bool | None:
        return self.parts[0].bulges

    @property
    def edges(self) -> list[EdgeEntity]:
        return self.solid.topology.edges_of(self)

    @cached_property
    def neighbours(self) -> list[FaceEntity]:
        return list(dict.fromkeys(face for edge in self.edges for face in edge.faces if face is not self))


class EdgeEntity(Entity):
    kind = "edge"
    shapes: Sequence[TopoDS_Edge]

    def __init__(self, solid: Solid, shapes: Sequence[TopoDS_Edge], faces: Sequence[FaceEntity]) -> None:
        """`shapes` are oriented as the first face uses them."""
        self.solid, self.shapes, self.faces = solid, shapes, faces

    @cached_property
    def form(self) -> Form:
        return curve_form(self.shapes[0])

    @cached_property
    def extent(self) -> Extent:
        return length_of(self.shape)

    def point_and_tangent(self, fraction: float = 0.5, shape: TopoDS_Edge | None = None) -> tuple[Vec, Vec]:
        """At a fraction of one shape's parameter range; the tangent runs with the first face on its left."""
        shape = self.shapes[0] if shape is None else shape
        curve, point, tangent = BRepAdaptor_Curve(shape), gp_Pnt(), gp_Vec()
        curve.D1(curve.FirstParameter() * (1 - fraction) + curve.LastParameter() * fraction, point, tangent)
        if tangent.Magnitude() < STALLED and fraction in (0, 1):
            return vec(point), self.point_and_tangent(abs(fraction - JUST_INSIDE), shape)[1]
        backwards = shape.Orientation() == TopAbs_Orientation.TopAbs_REVERSED
        return vec(point), vec(tangent).unit() * (-1 if backwards else 1)

    def normals(self, fraction: float = 0.5, shape: TopoDS_Edge | None = None) -> tuple[Vec, Vec]:
        """The outward normals of its two faces at that same point."""
        shape = self.shapes[0] if shape is None else shape
        first, second = (part.normal_on(edge, fraction) for part, edge in self.solid.topology.uses_of(shape))
        return first, second

    @cached_property
    def convex(self) -> bool | None:
        """None where the faces meet smoothly."""
        first, second = self.normals()
        turn = first.cross(second).dot(self.point_and_tangent()[1])
        return None if abs(turn) < SMOOTH else turn > 0

    @cached_property
    def ends(self) -> tuple[TopoDS_Shape | None, TopoDS_Shape | None]:
        """Its first and last vertex; a closed edge has neither."""
        firsts = {hash(v): v for v in (TopExp.FirstVertex_s(shape, True) for shape in self.shapes)}
        lasts = {hash(v): v for v in (TopExp.LastVertex_s(shape, True) for shape in self.shapes)}
        return (
            next((vertex for key, vertex in firsts.items() if key not in lasts), None),
            next((vertex for key, vertex in lasts.items() if key not in firsts), None),
        )

    def faces_at(self, vertex: TopoDS_Shape | None) -> list[FaceEntity]:
        """The other faces at one of its ends."""
        return [] if vertex is None else [f for f in self.solid.topology.faces_at(vertex) if f not in self.faces]

    @cached_property
    def neighbours(self) -> list[FaceEntity]:
        return list(dict.fromkeys(face for end in self.ends for face in self.faces_at(end)))


class VertexEntity(Entity):
    kind = "vertex"

    def __init__(self, solid: Solid, shape: TopoDS_Shape, faces: Sequence[FaceEntity]) -> None:
        self.solid, self.shapes, self.faces = solid, [shape], faces

    @cached_property
    def extent(self) -> Extent:
        return Extent(0.0, position(self.shape))

    @cached_property
    def neighbours(self) -> list[FaceEntity]:
        """The faces one edge away, since no other touches a vertex."""
        edges = [
            e for face in self.faces for e in face.edges if any(v is not None and v.IsSame(self.shape) for v in e.ends)
        ]
        return list(dict.fromkeys(face for edge in edges for face in edge.neighbours if face not in self.faces))
