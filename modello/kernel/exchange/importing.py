"""Turns a CAD file into solids with numbered faces."""

import io
from itertools import count

from OCP.STEPControl import STEPControl_Reader

from modello.kernel.errors import ModelloError
from modello.kernel.geometry.face import Face
from modello.kernel.geometry.shapes import faces_of, solids_of
from modello.kernel.geometry.solid import Solid


def solids(owner: str, path: str, data: bytes) -> list[Solid]:
    reader, numbers = STEPControl_Reader(), count(1)
    reader.ReadStream(path, io.BytesIO(data))
    if not reader.TransferRoots():
        raise ModelloError("file_error", f"{path} holds no solid.")
    return [
        Solid(shape, [Face(face, [f"{owner}.face({next(numbers)})"]) for face in faces_of(shape)])
        for shape in solids_of(reader.OneShape())
    ]
