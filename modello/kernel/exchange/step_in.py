"""Reads STEP: AP203, AP214 and AP242."""

import io
from collections.abc import Callable, Iterator
from typing import Any

from OCP.IFSelect import IFSelect_ReturnStatus
from OCP.Interface import Interface_EntityIterator
from OCP.StepAP214 import StepAP214_AppliedExternalIdentificationAssignment
from OCP.StepBasic import StepBasic_Document, StepBasic_ProductDefinition
from OCP.STEPCAFControl import STEPCAFControl_Reader
from OCP.STEPConstruct import STEPConstruct_ExternRefs
from OCP.STEPControl import STEPControl_Reader
from OCP.StepShape import StepShape_ManifoldSolidBrep
from OCP.TCollection import TCollection_HAsciiString
from OCP.TopoDS import TopoDS_Shape

from modello.kernel.errors import quoted
from modello.kernel.exchange import assembly, step_links
from modello.kernel.exchange.assembly import Instance
from modello.kernel.exchange.formats import named_format, refusal
from modello.kernel.exchange.sewing import surfaces_of
from modello.kernel.geometry.shapes import faces_of, solids_of


def read(path: str, data: bytes, follow: Callable[[str], list[Instance]]) -> list[Instance]:
    """`follow` reads a file that this one links to."""
    tree = STEPCAFControl_Reader()
    for mode in (tree.SetGDTMode, tree.SetLayerMode, tree.SetMatMode, tree.SetPropsMode, tree.SetViewMode):
        mode(False)
    reader, document = tree.ChangeReader(), assembly.new_document()
    if reader.ReadStream("", io.BytesIO(data)) != IFSelect_ReturnStatus.IFSelect_RetDone:
        raise refusal(path, "is damaged: its text breaks the rules of STEP")
    _cut_links(path, reader)
    tree.Transfer(document)
    linked = _linked_parts(path, data, reader, follow)
    return assembly.instances(document, _solid_names(path, reader), lambda shape: linked.get(assembly.key(shape)))


def _entities(reader: STEPControl_Reader, kind: Any) -> Iterator[Any]:
    found: Interface_EntityIterator = reader.Model().Entities()
    found.SelectType(kind.get_type_descriptor_s(), True)
    found.Start()
    while found.More():
        yield found.Value()
        found.Next()


def _shape(reader: STEPControl_Reader, entity: Any) -> TopoDS_Shape:
    """What the entity became, which may be a null shape."""
    results = reader.WS().TransferReader()
    results.RecordResult(entity)
    return results.ShapeResult(entity)


def _cut_links(path: str, reader: STEPControl_Reader) -> None:
    """Left alone, the library would open whatever paths the file names."""
    references = STEPConstruct_ExternRefs(reader.WS())
    if not references.LoadExternRefs():
        return
    nothing = TCollection_HAsciiString("")
    for document in _entities(reader, StepBasic_Document):
        document.SetId(nothing)
        document.SetName(nothing)
    for assignment in _entities(reader, StepAP214_AppliedExternalIdentificationAssignment):
        assignment.SetAssignedId(nothing)
        assignment.SetSource(None)
    if any(references.FileName(index + 1) for index in range(references.NbExternRefs())):
        raise refusal(path, "links to another file in a way that Modello cannot follow")


def _linked_parts(
    path: str, data: bytes, reader: STEPControl_Reader, follow: Callable[[str], list[Instance]]
) -> dict[int, list[Instance]]:
    """By the key of the empty shape that stands for each."""
    links, parts = step_links.links(path, data), {}
    for product in _entities(reader, StepBasic_ProductDefinition) if links else ():
        if link := links.get(reader.StepModel().IdentLabel(product)):
            if not named_format(link):
                raise refusal(path, f"keeps a part in {quoted(link)}, which is not a STEP, IGES or BREP file")
            if (shape := _shape(reader, product)).IsNull():
                raise refusal(path, f"links to {quoted(link)} but does not say where that part goes")
            parts[assembly.key(shape)] = follow(link)
    return parts


def _solid_names(path: str, reader: STEPControl_Reader) -> dict[int, str]:
    """Also makes sure that no solid was lost, which the library does in silence."""
    names = {}
    process = reader.WS().TransferReader().TransientProcess()
    for entity in _entities(reader, StepShape_ManifoldSolidBrep):
        shape = _shape(reader, entity)
        if not shape.IsNull() and faces_of(shape):
            name = assembly.real_name(entity.Name().ToCString() if entity.Name() else "")
            names |= dict.fromkeys(map(assembly.key, solids_of(shape) or surfaces_of(shape)), name)
        elif process.IsBound(entity):
            raise refusal(path, f"is damaged: its solid #{reader.StepModel().IdentLabel(entity)} cannot be read")
    return names
