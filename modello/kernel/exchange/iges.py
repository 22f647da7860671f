"""Reads and writes IGES."""

import io
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from OCP.IFSelect import IFSelect_ReturnStatus
from OCP.IGESCAFControl import IGESCAFControl_Reader, IGESCAFControl_Writer
from OCP.IGESControl import IGESControl_Controller
from OCP.Interface import Interface_Static

from modello.kernel.exchange.formats import refusal
from modello.kernel.exchange.solids import assembly
from modello.kernel.exchange.solids.assembly import Instance, Part


def read(path: str, data: bytes) -> list[Instance]:
    reader, document = IGESCAFControl_Reader(), assembly.new_document()
    with tempfile.TemporaryDirectory() as folder:  # this reader takes no stream
        copy = Path(folder, "part.igs")
        copy.write_bytes(data)
        if reader.ReadFile(str(copy)) != IFSelect_ReturnStatus.IFSelect_RetDone:
            raise refusal(path, "is damaged: its text breaks the rules of IGES")
    reader.Transfer(document)
    return assembly.instances(document)


def write(parts: Sequence[Part], title: str) -> bytes:
    IGESControl_Controller.Init_s()
    Interface_Static.SetIVal_s("write.iges.brep.mode", 1)  # solids, not loose faces
    writer, stream = IGESCAFControl_Writer(), io.BytesIO()
    # In a group, parts would lose their names.
    writer.Transfer(assembly.document_of([replace(part, name=_plain(part.name)) for part in parts], None))
    writer.ComputeModel()
    writer.Write(stream)
    return stream.getvalue()


def _plain(name: str) -> str:
    """IGES has only printable ASCII."""
    return "".join(letter if " " <= letter <= "~" else "_" for letter in name)
