"""Writes solids in an exact format, and reads the result back before anyone relies on it."""

from collections.abc import Sequence

from OCP.BRepBuilderAPI import BRepBuilderAPI_Copy

from modello.kernel import exchange
from modello.kernel.errors import ModelloError
from modello.kernel.exchange import importing, sewing
from modello.kernel.exchange.assembly import Part
from modello.kernel.exchange.importing import Piece
from modello.kernel.geometry.guards import failure
from modello.kernel.geometry.shapes import faces_of
from modello.kernel.geometry.solid import Solid

_DRIFT = 1e-4  # of a volume; a reader fits the edges of spline faces anew


def write(kind: str, bodies: Sequence[Piece], title: str) -> bytes:
    writer = exchange.step_out if kind == "STEP" else exchange.iges if kind == "IGES" else exchange.brep
    data: bytes = writer.write([_part(body) for body in bodies], title)
    try:
        back = importing.solids_in(f"the {kind} file", data)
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
    return data


def _part(body: Piece) -> Part:
    """A copy with no placement of its own: writers alter their input, and take bodies with one shape for one body."""
    copy = BRepBuilderAPI_Copy(body.solid.shape, False, False).Shape()
    return Part(sewing.solid_of(map(faces_of, sewing.shells_of(copy))), body.name, body.color)


def _is_same(first: Solid, second: Solid) -> bool:
    moved = (first.bulk.center - second.bulk.center).length
    return abs(first.volume - second.volume) <= _DRIFT * first.volume and moved <= _DRIFT * first.box.diagonal
