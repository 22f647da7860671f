"""A thin wall that fills the space between an open curve and a body."""

from collections.abc import Sequence

from OCP.BRepBuilderAPI import BRepBuilderAPI_Transform
from OCP.BRepPrimAPI import BRepPrimAPI_MakePrism
from OCP.gp import gp_Vec
from OCP.TopoDS import TopoDS_Shape

from modello.kernel.base.errors import ModelloError
from modello.kernel.base.space import Box, Placement, Vec
from modello.kernel.base.tolerances import TOUCH
from modello.kernel.geometry.boolean import booleans
from modello.kernel.geometry.brep import guards
from modello.kernel.geometry.brep.merging import merge_faces
from modello.kernel.geometry.brep.shapes import built, compound, nearest_points, trsf
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.brep.topology import topology_of
from modello.kernel.geometry.create import cutting, primitives, profiles
from modello.kernel.planar import joining, projection
from modello.kernel.planar.curves import Curve, Segment, Sketch
from modello.kernel.planar.points import uv

_OUTSIDE = "~outside"


def rib(name: str, body: Solid, sketch: Sketch, thickness: float, toward: Vec | None) -> list[Solid]:
    """Centred on the sketch's plane. The curve runs on straight from both ends until it meets the body."""
    frame, path = sketch.frame, joining.path(sketch.curves, f"Sketch {sketch.id}")
    if joining.is_closed(path):
        raise ModelloError(
            "invalid_input", f"A rib needs an open curve, but sketch {sketch.id} is closed. Extrude it instead."
        )
    drawn = compound(profiles.edge(curve, frame) for curve in path)
    bounds = Box.union([body.box, Box.around(frame.point(*point) for curve in path for point in curve.points())])
    reach = bounds.diagonal
    u, v = frame.uv(bounds.center)
    slab = primitives.box("", Vec(u - reach, v - reach, -thickness / 2), Vec(2 * reach, 2 * reach, thickness))
    roles = {".bottom": f"{name}.start", ".top": f"{name}.end"}
    slab = slab.placed(Placement.onto(frame))
    slab = Solid(slab.shape, [face.renamed([roles.get(face.names[0], _OUTSIDE)]) for face in slab.faces])
    sheets = []
    for curve in _extended(path, 4 * reach):
        lowered = BRepBuilderAPI_Transform(
            profiles.edge(curve, frame), trsf(Placement.translation(frame.normal * -thickness)), True
        )
        sheet = built(BRepPrimAPI_MakePrism(lowered.Shape(), gp_Vec(*frame.normal * (2 * thickness))), "the rib")
        sheets.append((sheet, f"{name}.side({curve.id})"))
    free = [cutting.own_names(piece, slab, f"{name}.root") for piece in booleans.pieces(slab, [body], "cut")]
    pockets = [
        piece for space in free for piece in cutting.divided(space, sheets) if not cutting.has_face(piece, _OUTSIDE)
    ]
    walls = {role for _, role in sheets}
    pockets = [p for p in pockets if any(cutting.has_face(p, wall) for wall in walls) and _touches(p, drawn)]
    if toward:
        pockets = [p for p in pockets if sum(_lean(p, wall, toward) for wall in walls) < 0]
    if not pockets:
        causes = "the curve and its continuation miss the body, or the rib is wider than the faces that it stands on"
        raise guards.failure(f"The curve and the body enclose no space for the rib. Likely causes: {causes}.")
    if not toward and len({hash(f.shape) for p in pockets for f in p.faces}) < sum(len(p.faces) for p in pockets):
        raise ModelloError("invalid_input", "The body encloses both sides of the curve. Give `toward`.", field="toward")
    return [merge_faces(pocket) for pocket in pockets]


def filled_side(name: str, pieces: Sequence[Solid]) -> Vec:
    """The way from a rib's curve into its material."""
    walls = [face for piece in pieces for face in piece.faces if face.names[0].startswith(f"{name}.side(")]
    return -max(walls, key=lambda face: face.area.size).samples(1)[0][1]


def _touches(pocket: Solid, drawn: TopoDS_Shape) -> bool:
    first, second = nearest_points(pocket.shape, drawn)
    return (first - second).length < 10 * TOUCH


def _lean(pocket: Solid, wall: str, toward: Vec) -> float:
    """How much the pocket's faces of this name look that way."""
    parts = [part for face in topology_of(pocket).named(wall) for part in face.parts]
    return sum(part.area.size * normal.dot(toward) for part in parts for _, normal in part.samples(1))


def _extended(path: list[Curve], length: float) -> list[Curve]:
    before = uv(complex(*path[0].start) - projection.direction(path[0], 0) * length)
    after = uv(complex(*path[-1].end) + projection.direction(path[-1], 1) * length)
    curves = list(path)
    curves[:1] = (
        [Segment(path[0].id, before, path[0].end)]
        if isinstance(path[0], Segment)
        else [Segment(f"{path[0].id}.before", before, path[0].start), path[0]]
    )
    last = curves[-1]
    curves[-1:] = (
        [Segment(last.id, last.start, after)]
        if isinstance(last, Segment)
        else [last, Segment(f"{last.id}.after", last.end, after)]
    )
    return curves
