"""Composes what `render` draws, and says in words what it shows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle

from modello.kernel.base.abridging import abridged
from modello.kernel.base.errors import Json, ModelloError, figure, listing, quoted
from modello.kernel.base.mesh import Mesh
from modello.kernel.base.space import ORIGIN, PLANES, SIDES, Box, Frame, Vec
from modello.kernel.base.tolerances import EDGE_ON, PARALLEL, TOUCH
from modello.kernel.document.fields import Direction, Input
from modello.kernel.engine.inspection import highlights
from modello.kernel.engine.inspection.lookup import Lookup
from modello.kernel.engine.inspection.section_planes import drawn_section, section_plane
from modello.kernel.engine.inspection.subjects import Subject, subject
from modello.kernel.engine.regeneration.evaluator import Evaluator
from modello.kernel.engine.regeneration.model import Model
from modello.kernel.geometry.analysis.overlays import overlaid_faces
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.mesh import DISPLAY_TOLERANCE, display_meshes
from modello.kernel.planar.curves import Sketch
from modello.kernel.protocol.queries import RenderQuery
from modello.kernel.protocol.results import Rendered, typed
from modello.kernel.render.colors import told_apart
from modello.kernel.render.composition import BODY_COLORS, MARK_COLORS, Composition, Shape, View
from modello.kernel.render.picture import closest_span, draw
from modello.kernel.render.views import ALL_ROUND, ISO, STANDARD, named_view, named_views

_MOST_SKETCH_LABELS = 6
_CLOSEST, _CLOSE_ANGLE = 0.1, 10.0  # the least share of the usual tolerance, and the angle, of a zoomed mesh
_END_ON = 0.25  # of a body's diagonal: a view that spans less is as close as a zoom


class _Eye(Input):
    direction: Direction


def answer(evaluator: Evaluator, query: RenderQuery) -> Rendered:
    lookup = Lookup(evaluator.build(query.log), query.before)
    model = lookup.model
    colors = {name: b.color or color for (name, b), color in zip(model.bodies.items(), cycle(BODY_COLORS))}
    solids = {name: model.bodies[name].solid for name in map(lookup.body_named, query.body or model.bodies)}
    sketches = [] if query.body else _unused_sketches(model)
    boxes = [solid.box for solid in solids.values()] or [b for s in sketches if (b := Subject(other=s).box)]
    box = Box.union(boxes or [Box(ORIGIN, ORIGIN)])

    closely = None if query.zoom is None else subject(lookup, query.zoom, "zoom", pieces=True)
    focus = _focus(closely, box) if closely else None
    chosen = [_view(lookup, raw) for raw in query.views or []]
    plane = None if query.section is None else _cut(lookup, query.section, box, focus or box, chosen)
    chosen = chosen or (_section_views(plane) if plane else _views_of(closely) if closely else STANDARD)
    meshes = _meshes(list(solids.values()), focus, closest_span(focus or box, chosen))
    asked = highlights.marks(lookup, query.highlight or [], meshes, box)
    drawn = [highlights.sketch_mark(sketch) for sketch in sketches if sketch.id not in (query.highlight or [])]
    drawn[_MOST_SKETCH_LABELS:] = [replace(mark, label="") for mark in drawn[_MOST_SKETCH_LABELS:]]

    size = " × ".join(map(figure, box.size)) + " mm" if boxes else "Empty"
    title = size + (f", cut at {_place(plane)}" if plane else "") + (f", before {query.before}" if query.before else "")
    title += ", BUILT ONLY IN PART" * bool(lookup.problems)
    sunken = overlaid_faces(list(solids.values()))
    shapes = [Shape(meshes[s], colors[name], name, sunken=sunken.get(s, {})) for name, s in solids.items()]
    shapes = told_apart(shapes) if plane else shapes
    composition = Composition(
        shapes, [*asked, *drawn], box if solids else None, focus, plane, title, query.hidden_lines
    )
    picture = draw(composition, chosen)
    if chosen is STANDARD and not (picture.seen - picture.edge_on).issuperset(range(len(asked))):
        picture = draw(composition, chosen := ALL_ROUND)

    def sentences() -> Iterator[str]:
        yield f"Orthographic views, row by row: {', '.join(view.name[:80] for view in chosen)}."
        if solids:
            yield f"Bodies: {listing(name[:80] for name in solids)}. Overall {size}, from {box.low} to {box.high}."
        else:
            yield "There is no body."
        if plane:
            yield f"Cut at {_place(plane)}, with the side towards {plane.normal} removed; cut material is hatched."
        if any(shape.color != colors[shape.name] for shape in shapes):
            yield "Bodies that touch and have like colours are drawn in different ones, as the legend shows."
        if query.hidden_lines:
            yield "Hidden lines are dashed."
        if sketches:
            yield f"Sketches that no feature uses are blue: {listing(sketch.id for sketch in sketches)}."
        words = {color: word for word, color in MARK_COLORS.items()}
        for index, mark in enumerate(asked):
            hidden = "" if index in picture.seen else ", but in sight in no view (hidden outlines are dashed)"
            yield f"{mark.label[:120]} is {words[mark.color]}{hidden}{', seen edge-on' * (index in picture.edge_on)}."

    return typed(Rendered, {"caption": abridged(" ".join(sentences()), 8000), **lookup.problems, "image": picture.png})


def _meshes(solids: list[Solid], focus: Box | None, span: float) -> dict[Solid, Mesh]:
    """The meshes for a view that shows `span` mm: finer for a close one, or one of the end of a long part."""
    shares = [min(max(span / solid.box.diagonal, _CLOSEST), 1) for solid in solids]
    if focus is None and min(shares, default=1) > _END_ON:
        return dict(zip(solids, display_meshes(solids), strict=True))
    tolerances = [
        DISPLAY_TOLERANCE * solid.box.diagonal * (share if focus is None or solid.box.overlaps(focus) else 1)
        for solid, share in zip(solids, shares, strict=True)
    ]
    return dict(zip(solids, display_meshes(solids, tolerances, _CLOSE_ANGLE), strict=True))


def _unused_sketches(model: Model) -> list[Sketch]:
    """One that only lends its plane to another still shows."""
    used = {use.name for uses in model.uses().values() for use in uses if use.path != ("plane",)}
    return [sketch for name, sketch in model.sketches.items() if name not in used]


def _views_of(closely: Subject) -> list[View]:
    """Views from the side that the faces look to, if they agree on one."""
    faces = [face for entity in closely.entities if entity.kind != "body" for face in entity.faces]
    normals = [normal for face in faces[:8] for _, normal in face.parts[0].samples(12)]
    mean = sum(normals, ORIGIN) * (1 / max(len(normals), 1))
    if mean.length < 0.5:
        return STANDARD
    words = [word for word, along in SIDES.items() if along.dot(mean) > 0.2]
    return [*named_views(" ".join(["iso", *words])), View("facing it", mean.unit())]


def _focus(closely: Subject, whole: Box) -> Box:
    if (box := closely.box) is None:
        raise ModelloError("invalid_input", "zoom: a plane or an axis has no size to zoom to.", field="zoom")
    margin = Vec(1.0, 1.0, 1.0) * (0.15 * box.diagonal or 0.04 * whole.diagonal or 1.0)
    return Box(box.low - margin, box.high + margin)


def _view(lookup: Lookup, raw: str | list | Json) -> View:
    if not isinstance(raw, str):
        given = raw if isinstance(raw, dict) else {"direction": raw}
        eye = lookup.build.validated(_Eye, given, "views").direction
        return View(f"from {Vec(*eye.rounded(2))}", eye)
    if view := named_view(raw):
        return view
    known = raw.upper() in PLANES or raw in lookup.model.datums or raw in lookup.model.sketches
    if not known and "." not in raw:
        choices = f"iso, {', '.join(SIDES)}, several of them as in 'iso back', a flat face's name, or [x, y, z]"
        raise ModelloError("invalid_input", f"There is no view {quoted(raw)}. Give {choices}.", field="views")
    return View(f"facing {raw}", section_plane(lookup, raw, Box(ORIGIN, ORIGIN)).normal)


def _cut(lookup: Lookup, raw: str | Json, box: Box, focus: Box, views: Sequence[View]) -> Frame:
    """The section plane, turned so that the side nearer to the viewer goes, if views say which that is."""
    plane = drawn_section(lookup, raw, focus)
    low, high = box.span(plane.normal)
    if not low + TOUCH < plane.origin.dot(plane.normal) < high - TOUCH:
        if not (isinstance(raw, str) and raw.upper() in PLANES):
            message = f"The plane at {_place(plane)} does not cut the model, which spans {box.low} to {box.high}."
            raise ModelloError("invalid_input", message, field="section")
        plane = Frame.at(focus.center, plane.normal)  # it would show nothing, so only its direction can be meant
    slants = [view.eye.dot(plane.normal) for view in views]
    is_away = next((slant < 0 for slant in slants if abs(slant) > EDGE_ON), False)
    return Frame.at(plane.origin, -plane.normal) if is_away else plane


def _section_views(plane: Frame) -> list[View]:
    """A view from a corner, and one square on as a drawing shows it."""
    words = [word for word, along in SIDES.items() if along.dot(plane.normal) > 0.2]
    (corner,) = [ISO] if ISO.eye.dot(plane.normal) > 0.3 else named_views(" ".join(["iso", *words]))
    is_side = SIDES[words[0]].dot(plane.normal) > 1 - PARALLEL
    return [corner, View(words[0] if is_side else "facing the cut", plane.normal, plane.u)]


def _place(plane: Frame) -> str:
    for name, share, at in zip("XYZ", plane.normal, plane.origin, strict=True):
        if abs(share) > 1 - PARALLEL:
            return f"{name} = {figure(at)}"
    return f"{plane.origin} across {plane.normal}"
