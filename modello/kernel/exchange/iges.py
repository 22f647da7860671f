"""Reads and writes IGES."""

import tempfile
from pathlib import Path

from OCP.IFSelect import IFSelect_ReturnStatus
from OCP.IGESCAFControl import IGESCAFControl_Reader

from modello.kernel.exchange import assembly
from modello.kernel.exchange.assembly import Instance
from modello.kernel.exchange.formats import refusal


def read(path: str, data: bytes) -> list[Instance]:
    reader, document = IGESCAFControl_Reader(), assembly.new_document()
    with tempfile.TemporaryDirectory() as folder:  # this reader takes no stream
        copy = Path(folder, "part.igs")
        copy.write_bytes(data)
        if reader.ReadFile(str(copy)) != IFSelect_ReturnStatus.IFSelect_RetDone:
            raise refusal(path, "is damaged: its text breaks the rules of IGES")
    reader.Transfer(document)
    return assembly.instances(document)
