"""Hollows a solid, or wraps it in a wall."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

from OCP.BRepOffset import BRepOffset_Mode
from OCP.BRepOffsetAPI import BRepOffsetAPI_MakeThickSolid
from OCP.GeomAbs import GeomAbs_JoinType, GeomAbs_SurfaceType
from OCP.TopoDS import TopoDS_Edge

from modello.kernel.base.errors import ModelloError
from modello.kernel.base.space import Vec
from modello.kernel.geometry.boolean import booleans
from modello.kernel.geometry.brep import guards
from modello.kernel.geometry.brep.entities import FaceEntity
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.shapes import built, listed, shape_list, solids_of
from modello.kernel.geometry.brep.solid import Solid, carry_names, modified_by, split_solids
from modello.kernel.geometry.modify.offsets import offset_surfaces
from modello.kernel.geometry.modify.offsets.cells import Sheet, attempt, enclosed, tries
from modello.kernel.geometry.modify.offsets.prismatic_shell import tray
from modello.kernel.geometry.modify.offsets.projectors import Gauge
from modello.kernel.geometry.modify.offsets.shell_guards import check_shell, derived, lining_role, no_room
from modello.kernel.geometry.modify.offsets.wall import Wall

_SWEPT = GeomAbs_SurfaceType.GeomAbs_SurfaceOfExtrusion, GeomAbs_SurfaceType.GeomAbs_SurfaceOfRevolution


def shell(name: str, solid: Solid, openings: Sequence[FaceEntity], thickness: float, outward: bool) -> list[Solid]:
    """The checked pieces of the wall."""
    wall = Wall(solid, dict.fromkeys(part for face in openings for part in face.parts), thickness, outward)
    if not wall.kept:
        raise ModelloError("invalid_input", "Every face is opened, so no wall is left.", field="open")
    no_room(wall)
    regular = _keeps_its_layout(wall)
    if regular and (results := attempt(partial(by_outline, name, wall))):
        return results
    fitted = any(face.form.type == "spline" for face in wall.kept)
    # Where round faces meet in free-form edges, the library's offset often hangs or crashes, and cells do not.
    tame = fitted or all(face.is_simple for face in solid.faces)
    library = partial(by_library, name, wall) if regular and tame else None
    if library and not any(_is_swept(wall.gauges[face], thickness) for face in wall.kept):
        if results := attempt(library):
            return results
        library = None
    reach = max((crease.reach for crease in wall.creases if crease.gapes or crease.opens), default=1.0)
    first, *others = (
        partial(by_cells, name, wall, margin, fuzzy)
        for margin, fuzzy in tries(min(reach * thickness, solid.box.diagonal + 2 * thickness), fitted)
    )
    return guards.first_that_works("the shell", first, *filter(None, [library]), *others)


def _is_swept(gauge: Gauge, thickness: float) -> bool:
    """Whether the library would approximate a face that can be moved by moving the curve that sweeps it."""
    form = gauge.face.form
    return gauge.surface.GetType() in _SWEPT or (form.major_radius or math.inf) <= (form.radius or 0) + thickness


def _keeps_its_layout(wall: Wall) -> bool:
    """The library's offset needs every face and edge to have its like in the result, and may crash otherwise."""
    smooth_or_concave = (None, not wall.outward)
    return not any(crease.opens and crease.gapes in smooth_or_concave for crease in wall.creases) and all(
        offset_surfaces.survives(wall.gauges[face], wall.thickness * wall.sign) for face in wall.kept
    )


def by_outline(name: str, wall: Wall) -> list[Solid]:
    if (result := tray(name, wall)) is None:
        return []
    guards.check_solids([result], wall.solid)
    check_shell(name, wall, [result], samples=2)
    return [result]


def by_library(name: str, wall: Wall) -> list[Solid]:
    copy, twin = wall.solid.scratch()
    maker = BRepOffsetAPI_MakeThickSolid()
    maker.MakeThickSolidByJoin(
        copy.shape, shape_list(twin(face.shape) for face in wall.opened), wall.thickness * wall.sign, 1e-7,
        BRepOffset_Mode.BRepOffset_Skin, False, False, GeomAbs_JoinType.GeomAbs_Intersection,
    )  # fmt: skip
    if not maker.IsDone() or maker.Shape().IsNull():
        raise guards.failure("The geometry library could not build the shell.")
    result = built(maker, "the shell")
    born = [
        (shape, alias)
        for faces, role, history in (
            (wall.kept, lining_role(wall), maker.Generated),
            (wall.opened, "rim", maker.Modified),
        )
        for face in faces
        for shape in listed(history(twin(face.shape)))
        for alias in derived(name, role, face)
    ]
    if wall.opened:
        kept = [new for old, new in zip(wall.solid.faces, copy.faces, strict=True) if old not in wall.opened]
        results = split_solids(result, carry_names(result, kept, modified_by(maker), born), wall.solid.fused)
        guards.check_solids(results, wall.solid)
    else:
        shape = guards.only(solids_of(result))
        both_ways = (Solid(side, carry_names(side, born=born)) for side in (shape, shape.Reversed()))
        moved = max(both_ways, key=lambda solid: solid.volume)
        guards.check_solids([moved], wall.solid)
        results = _between(name, wall, [moved])
    check_shell(name, wall, results, samples=2)
    return results


def by_cells(name: str, wall: Wall, margin: float, fuzzy: float) -> list[Solid]:
    def wanted(points: list[Vec]) -> bool:
        if any(wall.face_over(point, wall.thickness) for point in points):
            return wall.outward
        # The long mitre of a sharp crease can graze a large cell, so a corner takes only cells that are mostly in it.
        if 2 * sum(wall.fills_corner(point, wall.thickness) for point in points) >= max(len(points), 1):
            return wall.outward
        return 2 * sum(wall.solid.contains(point) is True for point in points[:3]) > len(points[:3])

    moved = enclosed(list(_sheets(name, wall, margin)), wanted, fuzzy)
    results = _between(name, wall, moved) if moved else [wall.solid]
    check_shell(name, wall, results, samples=8)
    return results


def _sheets(name: str, wall: Wall, margin: float) -> Iterator[Sheet]:
    distance = wall.thickness * wall.sign
    seamless: dict[Face, list[TopoDS_Edge]] = {face: [] for face in wall.solid.faces}
    for crease in wall.creases:
        walled = (crease.face,) if crease.opens else (crease.face, crease.other)
        if crease.gapes is None and all(offset_surfaces.survives(wall.gauges[face], distance) for face in walled):
            seamless[crease.face].append(crease.edge)
            seamless[crease.other].append(crease.edge)
            if crease.opens:
                strip = offset_surfaces.upright(crease.face, crease.edge, distance)
                yield Sheet(Face(strip, derived(name, "rim", crease.other)), crease.edge, two_sided=True)
    for face in wall.solid.faces:
        role, shift = ("rim", 0.0) if face in wall.opened else (lining_role(wall), distance)
        for shape in offset_surfaces.moved(wall.gauges[face], shift, margin, seamless[face]):
            yield Sheet(Face(shape, derived(name, role, face)), face.shape)


def _between(name: str, wall: Wall, moved: Sequence[Solid]) -> list[Solid]:
    """The material between the solid and what its moved faces enclose."""
    faces = [face.renamed(derived(name, "rim", face)) if face in wall.opened else face for face in wall.solid.faces]
    body = Solid(wall.solid.shape, faces, wall.solid.fused)
    if wall.outward:
        return [piece for grown in moved for piece in booleans.combine(grown, [body], "cut", each_counts=False)]
    return booleans.combine(body, moved, "cut", each_counts=False)
