"""Makes the bytes of an exported file, checked, and says what they hold."""

from modello.kernel import exchange
from modello.kernel.base import paging
from modello.kernel.base.errors import Json, ModelloError, listing
from modello.kernel.base.space import Box, Frame
from modello.kernel.base.tolerances import DRAWING_FIT
from modello.kernel.document.fields import Input, Size
from modello.kernel.engine.inspection.lookup import Lookup
from modello.kernel.engine.inspection.section_planes import drawn_section
from modello.kernel.engine.regeneration.evaluator import Evaluator
from modello.kernel.exchange.formats import DRAWINGS, MESHES
from modello.kernel.geometry.brep.face import Face
from modello.kernel.planar.curves import Curve
from modello.kernel.protocol.queries import ExportQuery


class _Options(Input):
    tolerance: Size | None = None


def answer(evaluator: Evaluator, query: ExportQuery) -> tuple[bytes, Json]:
    lookup = Lookup(evaluator.build(query.log))
    for problem in lookup.problems.get("problems", ()):
        message = f"Nothing was exported, because the document does not build. {problem['message']}"
        raise ModelloError(problem["code"], f"{message} Repair or suppress that feature.", feature=problem["feature"])
    limit = lookup.build.validated(_Options, {"tolerance": query.tolerance}, "save").tolerance
    names = list(dict.fromkeys(map(lookup.body_named, query.body))) or list(lookup.model.bodies)
    if query.kind in DRAWINGS.values():
        lookup.within = names[0] if len(query.body) == 1 else None
        return _drawing(query.kind, *_outline(lookup, names, query.of, query.section), limit or DRAWING_FIT)
    if not names:
        raise ModelloError("no_match", "The document has no body to export.")
    bodies = {name: lookup.model.bodies[name] for name in names}
    facts = paging.summary("bodies", names, 1500) | {"volume": sum(b.solid.volume for b in bodies.values())}
    pieces = [exchange.importing.Piece(b.solid, name, b.color) for name, b in bodies.items()]
    if query.kind not in MESHES.values():
        return exchange.exporting.write(query.kind, pieces, query.title), facts
    meshes = exchange.meshes.mesh_files.meshed(pieces, limit)
    formats = exchange.meshes
    writer = formats.stl if query.kind == "STL" else formats.threemf if query.kind == "3MF" else formats.glb
    return writer.write(meshes), facts | exchange.meshes.mesh_files.report(meshes)


def _drawing(kind: str, runs: list[list[Curve]], frame: Frame, tolerance: float) -> tuple[bytes, Json]:
    if not runs:
        raise ModelloError("no_match", "The sketch has nothing to draw: construction curves are left out.", field="of")
    drawing = exchange.outlines_out.write(kind, runs, tolerance)
    left, bottom, right, top = drawing.bounds
    facts = {"frame": frame.to_json(), "size": [round(right - left, 2), round(top - bottom, 2)], "loops": drawing.loops}
    return drawing.data, facts | ({"open_curves": drawing.open_curves} if drawing.open_curves else {})


def _outline(
    lookup: Lookup, bodies: list[str], of: str | Json | None, section: str | Json | None
) -> tuple[list[list[Curve]], Frame]:
    sketches = lookup.model.sketches
    if section is not None:
        faces, frame = _section(lookup, bodies, section)
    elif of is None and (bodies or len(sketches) != 1):
        choices = f"a flat face such as top, or a sketch ({listing(sketches)})"
        raise ModelloError("invalid_input", f"Say what to draw: `of` {choices}; or a `section`.", field="of")
    elif of is None or (isinstance(of, str) and of.strip() in sketches):
        sketch = sketches[str(of).strip()] if of else next(iter(sketches.values()))
        return exchange.outlines_out.sketch_runs(sketch), sketch.frame
    else:
        faces, frame = _flat_faces(lookup, of)
    return exchange.outlines_out.face_runs(faces, frame), frame


def _flat_faces(lookup: Lookup, of: str | Json) -> tuple[list[Face], Frame]:
    found = lookup.entities(lookup.target(of, "of"), "face")
    if not (frame := Frame.common([entity.form.frame if entity.kind == "face" else None for entity in found])):
        message = "`of` must be a sketch, or flat faces in one plane. For a cut through a body, give `section`."
        raise ModelloError("invalid_input", message, field="of", candidates=lookup.model.catalog.candidates(found))
    return [part for entity in found for part in entity.faces[0].parts], frame


def _section(lookup: Lookup, bodies: list[str], raw: str | Json) -> tuple[list[Face], Frame]:
    from modello.kernel.geometry.measure.sections import section  # other exports need not load it

    if not bodies:
        raise ModelloError("no_match", "The document has no body to cut.", field="section")
    solids = [lookup.model.bodies[name].solid for name in bodies]
    box = Box.union(solid.box for solid in solids)
    frame = drawn_section(lookup, raw, box)
    if not (faces := [face for solid in solids for face in section(solid, frame).faces]):
        message = f"The plane cuts no material. The model spans {box.low} to {box.high}."
        raise ModelloError("no_match", message, field="section")
    return faces, frame
