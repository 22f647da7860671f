"""What lies beside a face, and how the two meet. It looks no further, so its cost does not grow with the part."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from OCP.BRepAdaptor import BRepAdaptor_Curve
from OCP.TopAbs import TopAbs_Orientation
from OCP.TopoDS import TopoDS_Edge

from modello.kernel.base.space import Vec
from modello.kernel.geometry.brep.entities import SMOOTH, FaceEntity
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.shapes import vec
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.brep.topology import topology_of
from modello.kernel.geometry.recognition.fitting import FIT, form_of
from modello.kernel.geometry.recognition.surfaces import analytic_sheet, middle_of

TANGENT = 5 * SMOOTH  # files hold their fillets less exactly than a model does


@dataclass(frozen=True)
class Border:
    face: Face
    edge: TopoDS_Edge  # as `face` uses it
    other: Face

    def at(self, fraction: float) -> Vec:
        return point_on(self.edge, fraction)

    @cached_property
    def normals(self) -> tuple[Vec, Vec]:
        return self.face.normal_on(self.edge, 0.4), self.other.normal_on(self.edge, 0.4)

    @property
    def smooth(self) -> bool:
        return (self.normals[0] - self.normals[1]).length < TANGENT

    @property
    def concave(self) -> bool:
        sense = -1 if self.edge.Orientation() == TopAbs_Orientation.TopAbs_REVERSED else 1
        turn = self.normals[0].cross(self.normals[1]).dot(self.at(0.401) - self.at(0.399))
        return not self.smooth and turn * sense < 0


def point_on(edge: TopoDS_Edge, fraction: float) -> Vec:
    curve = BRepAdaptor_Curve(edge)
    return vec(curve.Value(curve.FirstParameter() * (1 - fraction) + curve.LastParameter() * fraction))


def borders(solid: Solid, *faces: Face) -> Iterator[Border]:
    """Where these faces meet others."""
    own = set(faces)
    for face in faces:
        for edge in face.edges:
            yield from (Border(face, edge, other) for other, _ in topology_of(solid).uses_of(edge) if other not in own)


def neighbours(solid: Solid, *faces: Face) -> list[Face]:
    return list(dict.fromkeys(border.other for border in borders(solid, *faces)))


def flood(start: Iterable[Face], onward: Callable[[Face], Iterable[Face]]) -> list[Face]:
    found = list(dict.fromkeys(start))
    seen = set(found)
    for face in found:
        for other in onward(face):
            if other not in seen:
                seen.add(other)
                found.append(other)
    return found


def same_surface(first: Face, second: Face) -> bool:
    """To within what files hold, and facing the same way."""
    a, b = form_of(first), form_of(second)
    if a.type != b.type or abs((a.radius or 0) - (b.radius or 0)) > FIT or not (sheet := analytic_sheet(first)):
        return False
    point, normal = second.point_and_normal(*middle_of(second))
    gap, own = sheet.gap(point)
    if (
        abs(gap) > (2 * FIT if "spline" in (first.form.type, second.form.type) else 1e-5)
        or (own - normal).length > SMOOTH
    ):
        return False
    assert a.axis and b.axis
    return a.type == "sphere" or a.axis.direction.cross(b.axis.direction).length < SMOOTH


def patch(solid: Solid, *faces: Face) -> list[Face]:
    """The faces with those that go on from them on one surface, as the halves of a wall do."""
    return flood(faces, lambda face: (other for other in neighbours(solid, face) if same_surface(face, other)))


def parts_of(entities: Iterable[FaceEntity]) -> list[Face]:
    return [part for entity in entities for part in entity.parts]


def entities_of(solid: Solid, faces: Iterable[Face]) -> list[FaceEntity]:
    return list(dict.fromkeys(map(topology_of(solid).entity_of, faces)))


def found_again(solid: Solid, faces: Iterable[Face]) -> list[Face]:
    """What faces of an earlier solid are in this one, if their surfaces have stayed."""
    found: dict[Face, None] = {}
    for face in faces:
        named = parts_of(topology_of(solid).named(face.names[0]))
        alike = (f for f in named if f.box.overlaps(face.box) and (same_surface(face, f) or f.form == face.form))
        found |= dict.fromkeys([face] if face in named else alike)
    return list(found)
