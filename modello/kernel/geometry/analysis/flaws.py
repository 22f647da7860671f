"""What is wrong with a solid as it stands, and the voids inside it."""

from collections.abc import Iterator
from typing import NamedTuple

from modello.kernel.base.space import Vec
from modello.kernel.geometry.brep import guards
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.mass import Extent
from modello.kernel.geometry.brep.shapes import Kind, box_of, distinct, faces_of
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.brep.topology import edge_uses


class Flaw(NamedTuple):
    what: str
    at: Vec
    faces: list[Face]


class Cavity(NamedTuple):
    bulk: Extent
    faces: list[Face]


def flaws(solid: Solid) -> Iterator[Flaw]:
    """Features refuse to make these, but an import may bring them along."""
    if solid.volume <= 0:
        yield Flaw("is empty or inside out", solid.box.center, [])
    for face in solid.faces:
        if not guards.is_valid(face):
            yield Flaw("has an invalid face", face.box.center, [face])
    for uses in edge_uses(solid.faces).values():
        if len(uses) != 2 or uses[0][1].Orientation() == uses[1][1].Orientation():
            what = {1: "is open", 2: "has a face that is turned over"}.get(len(uses), "has zero thickness")
            yield Flaw(f"{what} along an edge", box_of(uses[0][1]).center, [face for face, _ in uses])


def cavities(solid: Solid) -> Iterator[Cavity]:
    shells = distinct(solid.shape, Kind.TopAbs_SHELL)
    by_shape = {hash(face.shape): face for face in solid.faces} if len(shells) > 1 else {}
    for shell in shells if by_shape else ():
        faces = [by_shape[hash(shape)] for shape in faces_of(shell)]
        enclosed = Extent.total(face.cone(faces[0].box.center) for face in faces)
        if enclosed.size < 0:
            yield Cavity(Extent(-enclosed.size, enclosed.center), faces)
