"""Ends a solid at a plane, at a face or at the next material."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import pairwise

from OCP.BRepAlgoAPI import BRepAlgoAPI_Splitter
from OCP.BRepBuilderAPI import BRepBuilderAPI_Transform
from OCP.TopoDS import TopoDS_Shape

from modello.kernel.base.errors import ModelloError
from modello.kernel.base.limits import MIN_SIZE
from modello.kernel.base.space import Box, Frame, Placement, Vec
from modello.kernel.geometry.boolean import booleans
from modello.kernel.geometry.brep import guards
from modello.kernel.geometry.brep.classifier import WAYS, Rays
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.shapes import built, listed, shape_list, trsf
from modello.kernel.geometry.brep.solid import Solid, carry_names, modified_by, split_solids
from modello.kernel.geometry.brep.topology import topology_of
from modello.kernel.geometry.create import primitives


@dataclass(frozen=True)
class Target:
    """What a tool ends at: a plane, or else curved faces."""

    plane: Frame | None
    faces: tuple[Face, ...] = field(compare=False)
    placement: Placement = field(default_factory=Placement)  # of the faces

    def placed(self, placement: Placement) -> Target:
        if self.plane:
            return Target(placement.frame(self.plane), self.faces)
        return Target(None, self.faces, self.placement.then(placement))

    @cached_property
    def shapes(self) -> list[TopoDS_Shape]:
        if self.placement == Placement():
            return [face.shape for face in self.faces]
        return [BRepBuilderAPI_Transform(face.shape, trsf(self.placement), True).Shape() for face in self.faces]

    @property
    def ball(self) -> tuple[Vec, float]:
        """The centre and diameter of a ball that holds the faces."""
        box = Box.union(face.box for face in self.faces)
        return self.placement.point(box.center), box.diagonal * self.placement.scale


def below(solid: Solid, plane: Frame, name: str) -> list[Solid]:
    """The pieces behind a plane, with the cut faces called `name`."""
    reach, height = solid.box.diagonal, plane.height(solid.box.center)
    if abs(height) > reach / 2:
        return [solid] if height < 0 else []
    centred = Frame(solid.box.center - plane.normal * height, plane.normal, plane.u)
    cutter = primitives.box("", Vec(-reach, -reach, 0), Vec(2 * reach, 2 * reach, 2 * reach)).placed(
        Placement.onto(centred)
    )
    cutter = Solid(cutter.shape, [face.renamed([name]) for face in cutter.faces])
    try:
        return booleans.combine(solid, [cutter], "cut", each_counts=False)
    except ModelloError:
        if booleans.pieces(solid, [cutter], "cut"):
            raise
        return []


def divided(solid: Solid, sheets: Sequence[tuple[TopoDS_Shape, str]]) -> list[Solid]:
    """The pieces into which named faces part a solid."""
    maker = BRepAlgoAPI_Splitter()
    maker.SetArguments(shape_list([solid.shape]))
    maker.SetTools(shape_list(sheet for sheet, _ in sheets))
    maker.SetNonDestructive(True)
    result = built(maker, "the division")
    born = [(image, name) for sheet, name in sheets for image in listed(maker.Modified(sheet)) or [sheet]]
    pieces = split_solids(result, carry_names(result, solid.faces, modified_by(maker), born))
    if abs(sum(piece.volume for piece in pieces) - solid.volume) > 1e-5 * solid.volume:
        raise guards.failure("The geometry library lost material in dividing the shape.")
    return pieces


def has_face(solid: Solid, name: str) -> bool:
    return bool(solid.planes_named(name))


def own_names(piece: Solid, tool: Solid, others: str) -> Solid:
    """A piece of a tool, in which faces that came from elsewhere are called `others`."""
    own = {name for face in tool.faces for name in face.names}
    return Solid(piece.shape, [face.renamed([n for n in face.names if n in own] or [others]) for face in piece.faces])


def up_to(tool: Solid, target: Frame | Target, near: str, far: str, start: Vec) -> list[Solid]:
    """What lies of an overlong tool between its `near` face, which holds `start`, and a plane or some faces."""
    ending = f"{far}~"
    if isinstance(target, Frame):
        pieces = below(
            tool, target if target.height(start) < 0 else Frame(target.origin, -target.normal, target.u), ending
        )
        if any(
            abs(target.height(point)) < 1e-6 or target.height(point) * target.height(start) < 0
            for point in _corners(tool, near)
        ):
            raise guards.failure("The target plane passes through the profile.")
    else:
        pieces = divided(tool, [(face, ending) for face in target.shapes])
    return _ended([piece for piece in pieces if has_face(piece, near)], tool, far, "The target face")


def up_to_next(
    tool: Solid, body: Solid, cutting: bool, near: str, far: str, way: Vec, one_wall: Callable[[], bool]
) -> list[Solid]:
    """The first stretch of an overlong tool that lies in the material, or for adding, outside it.

    A cut takes every wall that no other stands in front of, unless there are several and `one_wall` says otherwise.
    """
    attempts = (partial(_stretches, tool, body, cutting, near, way, fuzzy) for fuzzy in (False, True))
    pieces = guards.first_that_works("the end at the next face", *attempts)
    first = [piece for piece in pieces if has_face(piece, near)]
    if cutting:
        first = first or sorted(pieces, key=lambda piece: piece.bulk.center.dot(way))[:1]
        exposed = [
            p for p in pieces if p in first or not any(_shades(other, p, way) for other in pieces if other is not p)
        ]
        first = first if exposed == first or one_wall() else exposed
    return _ended(first, tool, far, "The body")


def _stretches(tool: Solid, body: Solid, inside: bool, near: str, way: Vec, fuzzy: bool) -> list[Solid]:
    """The pieces of a tool inside the body, or outside it. OpenCascade can drop one, so rays look for each."""
    pieces = booleans.pieces(tool, [body], "intersect" if inside else "cut", fuzzy)
    in_tool, in_body, in_pieces = Rays(tool), Rays(body), list(map(Rays, pieces))
    for start, _ in (sample for face in tool.faces if near in face.names for sample in face.samples(3)):
        for low, high in pairwise([0.0, *in_body.crossings(start, way)[:3]]):
            point = start + way * ((low + high) / 2)
            wanted = high - low > MIN_SIZE and in_body.contains(point, WAYS) is inside and in_tool.contains(point, WAYS)
            if wanted and all(piece.contains(point, [ray]) is False for piece in in_pieces for ray in WAYS[:2]):
                raise guards.failure(f"The geometry library lost the stretch of the shape near {point}.")
    return pieces


def _shades(front: Solid, back: Solid, way: Vec) -> bool:
    """Whether some line along `way` passes through one solid and then the other."""
    for start, other, direction in (front, back, way), (back, front, -way):
        rays = Rays(other)
        looking = (p for face in start.faces for p, normal in face.samples(8) if normal.dot(direction) > 1e-3)
        if any(rays.meets(point, direction) for point in looking):
            return True
    return False


def _corners(tool: Solid, name: str) -> list[Vec]:
    faces = topology_of(tool).named(name)
    return [
        edge.point_and_tangent(step / 8, shape)[0]
        for f in faces
        for edge in f.edges
        for shape in edge.shapes
        for step in range(9)
    ]


def _ended(pieces: list[Solid], tool: Solid, far: str, target: str) -> list[Solid]:
    if not pieces or any(has_face(piece, far) for piece in pieces):
        raise guards.failure(f"{target} does not stop the whole profile, so it would not end. Give a distance instead.")
    return [own_names(piece, tool, far) for piece in pieces]
