"""Reads and writes OpenCascade's own format, which has no names, colours or unit."""

import io
import re
from collections.abc import Sequence

from OCP.BinTools import BinTools
from OCP.BRep import BRep_Builder
from OCP.BRepTools import BRepTools
from OCP.TopoDS import TopoDS_Shape

from modello.kernel.exchange.formats import BINARY_BREP, refusal
from modello.kernel.exchange.solids.assembly import Instance, Part
from modello.kernel.geometry.brep.guards import first_that_works
from modello.kernel.geometry.brep.shapes import compound


def read(path: str, data: bytes) -> list[Instance]:
    def parsed() -> TopoDS_Shape:
        shape = TopoDS_Shape()
        if re.match(BINARY_BREP, data):
            BinTools.Read_s(shape, io.BytesIO(data))
        else:
            BRepTools.Read_s(shape, io.BytesIO(data), BRep_Builder())
        return shape

    shape = first_that_works("the shape", parsed, TopoDS_Shape)
    if shape.IsNull():
        raise refusal(path, "is damaged or cut off: its BREP data cannot be read")
    BRepTools.Clean_s(shape)
    return [Instance(Part(shape))]


def write(parts: Sequence[Part], title: str) -> bytes:
    stream = io.BytesIO()
    BRepTools.Write_s(compound(part.shape for part in parts), stream)
    return stream.getvalue()
