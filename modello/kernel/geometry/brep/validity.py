"""The library's validity check for one face, in time that grows with the face and not with its square."""

from OCP.BRep import BRep_Builder
from OCP.BRepCheck import BRepCheck_Analyzer
from OCP.BRepTools import BRepTools
from OCP.TopoDS import TopoDS, TopoDS_Face, TopoDS_Shape

from modello.kernel.base.groups import Groups
from modello.kernel.base.space import Vec
from modello.kernel.geometry.brep.shapes import box_of, children
from modello.kernel.geometry.brep.surface_info import surface_form
from modello.kernel.planar.points import BoxTree

_AT_ONCE = 24  # inner outlines; the library tests each against every other


def face_is_valid(face: TopoDS_Face) -> bool:
    """Inner outlines whose boxes are apart can neither cross nor hold each other, so they are checked apart."""
    frame = surface_form(face).frame if face.NbChildren() > 2 * _AT_ONCE else None
    if frame is None:
        return BRepCheck_Analyzer(face).IsValid()
    outer = BRepTools.OuterWire_s(face)
    inner = [wire for wire in children(face) if not wire.IsSame(outer)]

    def bounds(wire: TopoDS_Shape, u: Vec, v: Vec) -> tuple[float, float, float, float]:
        box = box_of(wire)
        (left, right), (bottom, top) = box.span(u), box.span(v)
        return left, bottom, right, top

    touching: Groups[int] = Groups()
    for pair in BoxTree([bounds(wire, frame.u, frame.v) for wire in inner]).pairs(gap=0.02):
        touching.join(pair)
    batches: list[list[TopoDS_Shape]] = [[]]
    for group in touching.partition(range(len(inner))):
        if len(batches[-1]) >= _AT_ONCE:
            batches.append([])
        batches[-1] += [inner[index] for index in group]
    return all(BRepCheck_Analyzer(with_outlines(face, [outer, *batch])).IsValid() for batch in batches)


def with_outlines(face: TopoDS_Face, wires: list[TopoDS_Shape]) -> TopoDS_Face:
    """A face on the same surface, bounded by these wires as oriented for it."""
    builder, result = BRep_Builder(), face.EmptyCopied()
    for wire in wires:
        builder.Add(result, wire)
    return TopoDS.Face(result)
