"""Reads STEP: AP203, AP214 and AP242."""

import io
import re
from collections.abc import Callable, Iterator
from typing import Any, Literal

from OCP.IFSelect import IFSelect_ReturnStatus
from OCP.Interface import Interface_EntityIterator, Interface_Static
from OCP.Resource import Resource_DataMapOfAsciiStringAsciiString
from OCP.StepAP214 import StepAP214_AppliedExternalIdentificationAssignment
from OCP.StepBasic import StepBasic_Document
from OCP.STEPCAFControl import STEPCAFControl_Reader
from OCP.STEPConstruct import STEPConstruct_ExternRefs
from OCP.STEPControl import STEPControl_Reader
from OCP.StepShape import StepShape_ManifoldSolidBrep
from OCP.TCollection import TCollection_AsciiString, TCollection_HAsciiString

from modello.kernel.base.errors import listing, quoted
from modello.kernel.exchange.formats import named_format, refusal
from modello.kernel.exchange.solids import assembly
from modello.kernel.exchange.solids.assembly import Instance
from modello.kernel.exchange.solids.sewing import surfaces_of
from modello.kernel.exchange.step import step_instances, step_links
from modello.kernel.geometry.brep.shapes import Kind, solids_of

Repairs = Literal["all", "quick", "none"]
# The searches for crossing outlines grow with the square of a face's holes, and find nothing in a sound file.
_CROSSINGS = {"FixSelfIntersection": 0, "FixIntersectingWires": 0, "FixSplitFace": 0, "CreateOpenSolid": 0}
_MODES = {
    "quick": _CROSSINGS,
    "none": _CROSSINGS | {"FixLoopWires": 0, "FixFaceOrientation": 0, "FixShellOrientation": 0, "CreateOpenSolid": 1},
}


def read(
    path: str,
    data: bytes,
    follow: Callable[[str], list[Instance]],
    lost: list[str],
    repairs: Repairs,
    excused: Callable[[], bool],
) -> list[Instance]:
    """`follow` reads a file that this one links to. The names of solids that do not come through join `lost`.

    Even with no `repairs`, OpenCascade adds what STEP does not hold: seams, and edges at poles. `excused` is asked
    whether instances may stay wherever OpenCascade puts them.
    """
    links = step_links.links(path, data)
    faults = step_instances.faults(data, links)
    tree = STEPCAFControl_Reader()
    # It takes the axes that place mapped instances for a placement of the whole as well.
    Interface_Static.SetIVal_s("read.step.root.transformation", int(not faults.has_mapped or excused()))
    for mode in (tree.SetGDTMode, tree.SetLayerMode, tree.SetMatMode, tree.SetPropsMode, tree.SetViewMode):
        mode(False)
    reader, document = tree.ChangeReader(), assembly.new_document()
    text = step_links.with_apostrophes_escaped(data.decode(errors="replace"))
    if reader.ReadStream("", io.BytesIO(text.encode())) != IFSelect_ReturnStatus.IFSelect_RetDone:
        raise refusal(path, "is damaged: its text breaks the rules of STEP")
    if reader.Model().GlobalCheck(True).HasFailed() and (missing := step_links.missing_records(data)):
        # The library would go on, with a part dropped, misplaced or in another unit, or else crash.
        if needed := [f"#{number}" for number in sorted(missing) if missing[number]]:
            raise refusal(path, f"is damaged: it lacks records that its shapes depend on ({listing(needed)})")
        tree.SetColorMode(False)
    if faults.misplaced and not excused():
        raise refusal(path, f"is damaged, so parts would be missing or misplaced: {listing(faults.misplaced, 5)}")
    _cut_links(path, reader)
    if repairs in _MODES:
        settings = Resource_DataMapOfAsciiStringAsciiString()
        for repair, setting in _MODES[repairs].items():
            settings.Bind(TCollection_AsciiString(f"FixShape.{repair}Mode"), TCollection_AsciiString(str(setting)))
        reader.SetShapeFixParameters(settings)
    tree.Transfer(document)
    lost += _lost_solids(reader) + faults.dropped
    names = _solid_names(reader)
    linked = _linked_parts(path, links, reader, follow)
    return assembly.instances(document, names, lambda shape: linked.get(assembly.key(shape)))


def has_crowded_face(data: bytes) -> bool:
    return re.search(rb"_FACE\s*\([^;()]*\((?:\s*#\d+\s*,){60}", data) is not None


def _entities(reader: STEPControl_Reader, kind: Any) -> Iterator[Any]:
    found: Interface_EntityIterator = reader.Model().Entities()
    found.SelectType(kind.get_type_descriptor_s(), True)
    found.Start()
    while found.More():
        yield found.Value()
        found.Next()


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
    path: str, links: dict[int, str], reader: STEPControl_Reader, follow: Callable[[str], list[Instance]]
) -> dict[int, list[Instance]]:
    """By the key of the empty shape that stands for each."""
    parts = {}
    for label, link in links.items():
        if not named_format(link):
            raise refusal(path, f"keeps a part in {quoted(link)}, which is not a STEP, IGES or BREP file")
        known = reader.NbShapes()
        reader.TransferOne(reader.Model().NextNumberForLabel(f"#{label}", 0, True))  # gives the earlier result again
        if reader.NbShapes() == known or (shape := reader.Shape(known + 1)).IsNull():
            raise refusal(path, f"links to {quoted(link)} but does not say where that part goes")
        parts[assembly.key(shape)] = follow(link)
    return parts


def _name(entity: StepShape_ManifoldSolidBrep) -> str:
    return assembly.real_name(entity.Name().ToCString() if entity.Name() else "")


def _solid_names(reader: STEPControl_Reader) -> dict[int, str]:
    """Of all that the file calls a solid, though it may have arrived as an open shell."""
    everything, source = reader.OneShape(), reader.WS().TransferReader().EntityFromShapeResult
    if everything.IsNull():
        return {}
    shells = (shape for shape in surfaces_of(everything) if shape.ShapeType() == Kind.TopAbs_SHELL)
    shapes = {assembly.key(shape): shape for shape in (*solids_of(everything), *shells)}
    entities = {key: source(shape, 1) for key, shape in shapes.items()}
    return {key: _name(entity) for key, entity in entities.items() if isinstance(entity, StepShape_ManifoldSolidBrep)}


def _lost_solids(reader: STEPControl_Reader) -> list[str]:
    """The library passes in silence over a solid that it cannot read, or that no product uses."""
    # These bindings cannot hand an entity back to the library, so its result is found by number.
    waiting = set(_entities(reader, StepShape_ManifoldSolidBrep))
    process = reader.WS().TransferReader().TransientProcess()
    for number in range(1, process.NbMapped() + 1 if process else 0):
        if (entity := process.Mapped(number)) in waiting and process.MapItem(number).HasResult():
            waiting.remove(entity)
    return sorted(map(_name, waiting))
