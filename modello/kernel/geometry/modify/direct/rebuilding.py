"""Puts changed faces into a solid. Every other face stays the very object that it was."""

from collections.abc import Iterable, Mapping, Set

from OCP.BRep import BRep_Builder
from OCP.BRepTools import BRepTools
from OCP.TopAbs import TopAbs_Orientation
from OCP.TopoDS import TopoDS, TopoDS_Face, TopoDS_Shape

from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.shapes import children
from modello.kernel.geometry.brep.solid import Solid

FORWARD = TopAbs_Orientation.TopAbs_FORWARD


def forward(face: Face) -> TopoDS_Face:
    return TopoDS.Face(face.shape.Oriented(FORWARD))


def filled(empty: TopoDS_Shape, parts: Iterable[TopoDS_Shape]) -> TopoDS_Shape:
    builder = BRep_Builder()
    for part in parts:
        builder.Add(empty, part)
    return empty


def refilled(shape: TopoDS_Shape, parts: Iterable[TopoDS_Shape]) -> TopoDS_Shape:
    """A shape like this one, made of other parts."""
    result = filled(shape.EmptyCopied(), parts)
    result.Closed(shape.Closed())
    return result


def without_outlines(face: Face, edges: Set[int]) -> TopoDS_Shape:
    """The face, oriented forward, without the inner outlines that are wholly made of these edges."""
    whole = forward(face)
    wires = [(wire, set(map(hash, children(wire))) <= edges) for wire in children(whole)]
    outer = BRepTools.OuterWire_s(whole)
    return refilled(whole, [wire for wire, goes in wires if not goes or wire.IsSame(outer)])


def with_faces(solid: Solid, changes: Mapping[Face, TopoDS_Shape | None]) -> tuple[Solid, dict[Face, Face]]:
    """The solid with some faces replaced or left out, and each replacement. They come oriented forward."""
    heirs = {old: Face(new.Oriented(old.shape.Orientation()), old.names) for old, new in changes.items() if new}
    shapes = {hash(old.shape): heirs[old].shape if old in heirs else None for old in changes}
    shells = []
    for shell in children(solid.shape):
        if faces := [kept for face in children(shell) if (kept := shapes.get(hash(face), face))]:
            shells.append(refilled(shell, faces))
    kept_faces = [heirs.get(face, face) for face in solid.faces if face in heirs or face not in changes]
    return Solid(refilled(solid.shape, shells), kept_faces, solid.fused), heirs
