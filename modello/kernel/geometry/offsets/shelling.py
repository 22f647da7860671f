"""Hollows a solid, or wraps it in a wall."""

from collections.abc import Sequence

from OCP.BRepOffset import BRepOffset_Mode
from OCP.BRepOffsetAPI import BRepOffsetAPI_MakeThickSolid
from OCP.GeomAbs import GeomAbs_JoinType

from modello.kernel.geometry import booleans, guards
from modello.kernel.geometry.entities import FaceEntity
from modello.kernel.geometry.shapes import built, listed, shape_list
from modello.kernel.geometry.solid import Solid, carry_names, modified_by, split_solids


def shell(name: str, solid: Solid, openings: Sequence[FaceEntity], thickness: float, outward: bool) -> list[Solid]:
    return guards.first_that_works("the shell", lambda: _plain(name, solid, openings, thickness, outward))


def _plain(name: str, solid: Solid, openings: Sequence[FaceEntity], thickness: float, outward: bool) -> list[Solid]:
    copy, twin = solid.scratch()
    opened = [part for face in openings for part in face.parts]
    maker = BRepOffsetAPI_MakeThickSolid()
    maker.MakeThickSolidByJoin(
        copy.shape, shape_list(twin(f.shape) for f in opened), thickness if outward else -thickness, 1e-6,
        BRepOffset_Mode.BRepOffset_Skin, False, False, GeomAbs_JoinType.GeomAbs_Intersection,
    )
    result = built(maker, "the shell")
    kept = [new for old, new in zip(solid.faces, copy.faces, strict=True) if old not in opened]
    role = "outer" if outward else "inner"
    born = [(g, f"{name}.{role}({n})") for f in kept for g in listed(maker.Generated(f.shape)) for n in f.names]
    born += [(g, f"{name}.rim({n})") for f in opened for g in listed(maker.Modified(twin(f.shape))) for n in f.names]
    if not opened:
        from modello.kernel.geometry.face import Face
        from modello.kernel.geometry.shapes import solids_of
        piece = solids_of(result)[0]
        moved = Solid(piece, carry_names(piece, born=born))
        if moved.volume < 0:
            moved = Solid(piece.Reversed(), carry_names(piece.Reversed(), born=born))
        return booleans.combine(moved, [solid], "cut") if outward else booleans.combine(solid, [moved], "cut")
    solids = split_solids(result, carry_names(result, kept, modified_by(maker), born), solid.fused)
    guards.check_solids(solids, solid)
    if abs(solids[0].volume - solid.volume) < 1e-9 * solid.volume:
        raise guards.failure("The wall leaves no cavity.")
    return solids
