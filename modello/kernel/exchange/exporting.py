"""Writes solids in an exact format, and reads the result back before anyone relies on it."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from OCP.BRep import BRep_Builder, BRep_Tool
from OCP.BRepBuilderAPI import BRepBuilderAPI_Copy
from OCP.ShapeCustom import ShapeCustom
from OCP.ShapeUpgrade import ShapeUpgrade_ShapeDivideClosed
from OCP.TopoDS import TopoDS_Shape, TopoDS_Wire

from modello.kernel import exchange
from modello.kernel.base.errors import ModelloError
from modello.kernel.exchange import importing
from modello.kernel.exchange.importing import Piece
from modello.kernel.exchange.solids import sewing
from modello.kernel.exchange.solids.assembly import Part
from modello.kernel.geometry.brep import mass
from modello.kernel.geometry.brep.guards import failure, first_that_works, is_valid
from modello.kernel.geometry.brep.shapes import children, edges_of, faces_of, vertices_of
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.brep.topology import connected

_DRIFT = 1e-4  # of a volume or an area; a reader fits the edges of spline faces anew
_MOST_DOUBT = 1e-2  # of a volume, however loosely its faces meet
_MOST_FACES_TO_POLISH = 1500  # above this, writing a right file again to please readers takes too long


def write(kind: str, bodies: Sequence[Piece], title: str) -> bytes:
    """Of the ways to write them, the first that a reader takes whole and sound; failing that, one that is right."""
    polish = kind == "STEP" and sum(len(body.solid.faces) for body in bodies) <= _MOST_FACES_TO_POLISH
    faults, right, wrong = [], list[bytes](), []
    for data in _spellings(kind, bodies, title, lambda: bool(right)):
        try:
            back = _read_back(kind, data, bodies)
        except ModelloError as fault:
            faults.append(fault)
            wrong.append(data)
            continue
        if not polish or all(_flaws(solid) <= _flaws(body.solid) for body, solid in zip(bodies, back, strict=True)):
            return data
        right.append(data)
    if right:
        return right[0]
    if kind != "STEP":
        raise faults[0]
    _read_back(kind, wrong[0], bodies, as_written=True)  # the reader's repairs take apart a solid that has flaws
    return wrong[0]


def _spellings(kind: str, bodies: Sequence[Piece], title: str, has_right: Callable[[], bool]) -> Iterator[bytes]:
    """Where a face's outlines touch, OpenCascade's reader may take that for a crossing, and ruin it in mending it.

    STEP has no edge for a pole, so the reader must also guess which part of a closed surface a face covers. If it is
    wrong each time, such faces are written in halves. Last, surfaces of revolution become splines: STEP would hold
    their whole circle or ellipse, which crosses the axis.
    """
    writer = exchange.step.step_out if kind == "STEP" else exchange.iges if kind == "IGES" else exchange.brep
    yield writer.write(list(map(_part, bodies)), title)
    if kind == "STEP":
        yield exchange.step.step_out.write(list(map(_part, bodies)), title, pcurves=False)
        joined = [replace(part, shape=_with_outlines_joined(part.shape)) for part in map(_part, bodies)]
        yield exchange.step.step_out.write(joined, title, pcurves=False)
        for change in (_with_closed_faces_halved, _with_revolutions_as_splines):
            if not has_right():
                with contextlib.suppress(ModelloError):
                    changed = [replace(part, shape=_changed(change, part.shape)) for part in map(_part, bodies)]
                    yield exchange.step.step_out.write(changed, title)


def _read_back(kind: str, data: bytes, bodies: Sequence[Piece], as_written: bool = False) -> list[Solid]:
    try:
        back = importing.solids_in(f"the {kind} file", data, as_written)
    except ModelloError as error:
        raise failure(f"Nothing was written, because when it was read back {error.message}") from None
    if len(back) != len(bodies):
        raise failure(
            f"Nothing was written, because the {kind} file read back as {len(back)} solid(s), not {len(bodies)}."
        )
    for body, solid in zip(bodies, back, strict=True):
        if not _is_same(body.solid, solid):
            found = f"with a volume of {solid.volume:.8g} at {solid.bulk.center}"
            wanted = f"{body.solid.volume:.8g} at {body.solid.bulk.center}"
            raise failure(f"Nothing was written, because {body.name} read back from {kind} {found}, not {wanted}.")
    return back


def _part(body: Piece) -> Part:
    """A copy with no placement of its own: writers alter their input, and take bodies with one shape for one body."""
    copy = BRepBuilderAPI_Copy(body.solid.shape, False, False).Shape()
    return Part(sewing.solid_of(map(faces_of, sewing.shells_of(copy))), body.name, body.color)


def _with_outlines_joined(solid: TopoDS_Shape) -> TopoDS_Shape:
    """Outlines of a face that share a vertex become one."""
    builder = BRep_Builder()

    def joined(face: TopoDS_Shape) -> TopoDS_Shape:
        result = face.EmptyCopied()
        for outlines in connected(list(children(face)), lambda outline: map(hash, vertices_of(outline))):
            builder.MakeWire(wire := TopoDS_Wire())
            for edge in (edge for outline in outlines for edge in children(outline)):
                builder.Add(wire, edge)
            builder.Add(result, wire)
        return result

    return sewing.solid_of(map(joined, faces_of(shell)) for shell in sewing.shells_of(solid))


def _changed(change: Callable[[TopoDS_Shape], TopoDS_Shape], solid: TopoDS_Shape) -> TopoDS_Shape:
    """On a copy with geometry of its own, which OpenCascade's ShapeUpgrade alters."""
    return first_that_works("the STEP file", lambda: change(BRepBuilderAPI_Copy(solid).Shape()))


def _with_closed_faces_halved(solid: TopoDS_Shape) -> TopoDS_Shape:
    divider = ShapeUpgrade_ShapeDivideClosed(solid)
    divider.Perform()
    return divider.Result()


def _with_revolutions_as_splines(solid: TopoDS_Shape) -> TopoDS_Shape:
    return _with_closed_faces_halved(ShapeCustom.ConvertToBSpline_s(solid, False, True, False, False))


def _flaws(solid: Solid) -> int:
    """Among its curved faces. Flat ones come through, and cost the most to check."""
    return sum(not is_valid(face) for face in solid.faces if face.form.type != "plane")


def _is_same(solid: Solid, back: Solid) -> bool:
    def agree(doubt: float) -> bool:
        moved = (solid.bulk.center - back.bulk.center).length
        return abs(solid.volume - back.volume) <= doubt * solid.volume and moved <= doubt * solid.box.diagonal

    if agree(_DRIFT):
        return True
    # Faces that meet only within their edges' tolerance leave cracks, and each reader closes those in its own way.
    edges = (edge for edge in edges_of(solid.shape) if not BRep_Tool.Degenerated_s(edge))
    cracks = sum(BRep_Tool.Tolerance_s(edge) * mass.length_of(edge).size for edge in edges)
    doubt = min(_DRIFT + cracks * solid.box.diagonal / 3 / solid.volume, _MOST_DOUBT)
    return agree(doubt) and abs(solid.area - back.area) <= _DRIFT * solid.area + cracks
