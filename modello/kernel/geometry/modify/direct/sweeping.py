"""The second way to move a face: add or cut the space that it sweeps. That may run into other faces, or outside."""

from collections.abc import Collection, Iterator, Sequence
from math import tau

from OCP.BRepAlgoAPI import BRepAlgoAPI_Splitter
from OCP.BRepBuilderAPI import BRepBuilderAPI_Copy, BRepBuilderAPI_MakeFace
from OCP.BRepPrimAPI import BRepPrimAPI_MakePrism
from OCP.gp import gp_Vec
from OCP.TopoDS import TopoDS_Shape

from modello.kernel.base.errors import ModelloError, listing
from modello.kernel.base.space import Box, Frame, Vec
from modello.kernel.geometry.boolean import booleans
from modello.kernel.geometry.brep import guards
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.shapes import built, listed, shape_list
from modello.kernel.geometry.brep.solid import Solid, carry_names, modified_by, split_solids
from modello.kernel.geometry.create import primitives
from modello.kernel.geometry.modify.direct import edit_guards
from modello.kernel.geometry.modify.direct.rebuilding import without_outlines
from modello.kernel.geometry.modify.direct.reshaping import Moves
from modello.kernel.geometry.recognition.adjacency import borders, neighbours, same_surface
from modello.kernel.geometry.recognition.holes import Holes
from modello.kernel.geometry.recognition.rounds import Band, axis_of_wall, span
from modello.kernel.geometry.recognition.surfaces import Analytic, analytic_sheet, sheet_of

_OVERLAP = 0.02  # of the radius: keeps a ring off the old wall, where a boolean would be unsure


def applied(
    solid: Solid,
    tools: Sequence[Solid],
    adds: bool,
    moves: Moves,
    new: Collection[str] = (),
    since: Solid | None = None,
) -> Solid:
    """The checked result of adding or cutting tools whose faces are named for what they stand for."""
    results = booleans.combine(solid, tools, "add" if adds else "cut", each_counts=False)
    if len(results) > 1:
        moved = listing(dict.fromkeys(face.names[0] for face in moves))
        raise ModelloError("disconnected", f"The change to {moved} would cut the body into {len(results)} pieces.")
    edit_guards.foreign_face(since or solid, results[0], moves, new)
    edit_guards.far_face_changed(solid, results[0], [*(tool.box for tool in tools), *(face.box for face in moves)])
    return results[0]


def pushed(name: str, solid: Solid, faces: Sequence[Face], shift: Vec) -> Solid:
    """Moves flat faces whose neighbours all run along the shift. They may vanish, as a floor pushed through does."""
    sheets = [sheet for face in faces if (sheet := analytic_sheet(face)) and sheet.type == "plane"]
    advances = [shift.dot(sheet.z) * sheet.sense for sheet in sheets]
    if len(sheets) < len(faces) or min(advances) * max(advances) <= 0:
        raise guards.failure("Only flat faces that look one way can be pushed.")
    adds, step, holes = advances[0] > 0, f"{name}.side", Holes(solid)
    tools = []
    for face in faces:
        rim = list(borders(solid, face))
        # A cut may go below a counterbore or a hole's floor, so it takes the holes' places along.
        mouths = set() if adds else {hash(b.edge) for b in rim if not b.concave and holes.at(b.other)}
        base = Face(without_outlines(face, mouths), ())
        copier = BRepBuilderAPI_Copy(base.shape)
        maker = BRepPrimAPI_MakePrism(copier.Shape(), gp_Vec(*shift))
        shape = built(maker, "the moved face")
        born = [(end, n) for end in (maker.FirstShape(), maker.LastShape()) for n in face.names]
        kept = set(map(hash, base.edges))
        for border in (border for border in rim if hash(border.edge) in kept):
            names = [step] if same_surface(face, border.other) else border.other.names
            if names != [step] and abs(border.normals[1].dot(shift.unit())) > 1e-6:
                raise guards.failure(f"Face {border.other.names[0]} does not run along the move.")
            born += [(side, n) for side in listed(maker.Generated(copier.ModifiedShape(border.edge))) for n in names]
        tools.append(Solid(shape, carry_names(shape, born=born)))
    return applied(solid, tools, adds, {f: s.shifted(shift) for f, s in zip(faces, sheets, strict=True)}, [step])


def rebored(solid: Solid, walls: Sequence[Face], radius: float) -> Solid:
    """Gives the pieces of one cylinder a new radius, by a ring that its neighbours' surfaces cut to length."""
    old, axis = analytic_sheet(walls[0]), axis_of_wall(walls[0])
    assert old
    low, high = span([Band(wall, axis) for wall in walls])
    margin = 2.1 * max(radius, old.radius)
    frame = Frame(axis.origin + axis.direction * (low - margin), axis.direction, old.x)
    behind = old.radius * (1 - _OVERLAP if radius > old.radius else 1 + _OVERLAP)
    outer, inner = (
        primitives.cone("ring", frame.offset(-more), size, size, high - low + 2 * (margin + more))
        for size, more in ((max(radius, behind), 0), (min(radius, behind), 1))
    )
    ring = guards.only(booleans.pieces(outer, [inner], "cut"))
    ring = Solid(ring.shape, [face.renamed(n for wall in walls for n in wall.names) for face in ring.faces])
    probes = [point for wall in walls for point, _ in wall.samples(24)]
    cells = [cell for cell in _cells(ring, neighbours(solid, *walls)) if any(map(cell.contains, probes))]
    if not cells:
        raise guards.failure(f"The geometry library could not find the ends of {walls[0].names[0]}.")
    grows = radius - old.radius
    result = applied(solid, cells, grows * old.sense > 0, dict.fromkeys(walls, old.widened(grows)))
    edit_guards.misplaced_face(result, dict.fromkeys(walls, old.widened(grows)))
    swept = sum(wall.area.size for wall in walls) * abs(grows) * (1 + grows / (2 * old.radius))
    gained = edit_guards.gain(solid, result, ring.box) * (1 if grows * old.sense > 0 else -1)
    edit_guards.wrong_volume(gained, 0.8 * swept, 0.8 * swept)  # less where it breaks out, more where its ends slant
    return result


def _cells(tool: Solid, limits: Sequence[Face]) -> list[Solid]:
    knives = [Face(_extended(face, tool.box), face.names) for face in _distinct(limits)]
    splitter = BRepAlgoAPI_Splitter()
    splitter.SetArguments(shape_list([tool.shape]))
    splitter.SetTools(shape_list(knife.shape for knife in knives))
    splitter.SetNonDestructive(True)
    shape = built(splitter, "the space between the old and the new face")
    return split_solids(shape, carry_names(shape, [*tool.faces, *knives], modified_by(splitter)))


def _distinct(faces: Sequence[Face]) -> Iterator[Face]:
    return (face for index, face in enumerate(faces) if not any(same_surface(face, f) for f in faces[:index]))


def _extended(face: Face, box: Box) -> TopoDS_Shape:
    """Enough of a face's surface to cut right through a box."""
    sheet = sheet_of(face)
    if not isinstance(sheet, Analytic) or sheet.type in ("sphere", "torus"):
        return BRepBuilderAPI_MakeFace(sheet.surface, 1e-7).Face()
    (u, v), reach = sheet.uv(box.center, (0, 0)), box.diagonal
    (u0, u1), (v0, v1) = (u - reach, u + reach) if sheet.type == "plane" else (0, tau), (v - reach, v + reach)
    if sheet.type == "cone":
        apex = sheet.uv(sheet.apex, (0, 0))[1]
        far = (box.center - sheet.apex).length + reach
        v0, v1 = sorted((apex, apex + (far if (sheet.angle > 0) != sheet.beyond else -far)))
    return BRepBuilderAPI_MakeFace(sheet.surface, u0, u1, v0, v1, 1e-7).Face()
