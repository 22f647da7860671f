"""Exact sizes of subjects, and how two of them stand to each other."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from modello.kernel import geometry
from modello.kernel.engine.model import Model
from modello.kernel.engine.subjects import Subject
from modello.kernel.errors import Json, ModelloError, listing
from modello.kernel.geometry.analysis import distances
from modello.kernel.geometry.analysis.distances import Gap, Overlap, Piece
from modello.kernel.geometry.entities import Entity
from modello.kernel.geometry.face import Face
from modello.kernel.geometry.forms import Form, curve_form
from modello.kernel.geometry.mass import Extent, length_of
from modello.kernel.geometry.shapes import vertex_at
from modello.kernel.limits import MAX_COORDINATE
from modello.kernel.sketch.curves import Sketch
from modello.kernel.space import ORIGIN, Axis, Box, Frame, Vec

_EVERYWHERE = Box(ORIGIN, Vec(1.0, 1.0, 1.0) * MAX_COORDINATE)


def bodies_in(model: Model, subject: Subject) -> list[str]:
    return [model.catalog.body_of(entity) for entity in subject.entities if entity.kind == "body"]


def whole(model: Model, bodies: Sequence[str] | None = None) -> Subject:
    return Subject([model.bodies[name].solid.topology.body for name in (model.bodies if bodies is None else bodies)])


def no_mass(model: Model, bodies: Sequence[str]) -> str | None:
    """Why their mass is unknown, if it is."""
    bare = [name[:80] for name in bodies if model.material_of(name) is None]
    return f"No material is set for {listing(bare, 4)}; use material.set." if bare else None


def of_bodies(model: Model, bodies: Sequence[str]) -> Json:
    solids = [model.bodies[name].solid for name in bodies]
    if not solids:
        return {"volume": 0.0, "area": 0.0}
    bulk = Extent.total(solid.bulk for solid in solids)
    result: Json = {"volume": bulk.size}
    if reason := no_mass(model, bodies):
        result["mass_unknown"] = reason
    else:
        bulk = Extent.total(Extent(model.mass(n) or 0, s.bulk.center) for n, s in zip(bodies, solids, strict=True))
        result["mass"] = bulk.size
    return result | {"area": sum(solid.area for solid in solids)} | placed([solid.box for solid in solids], bulk)


def placed(boxes: Sequence[Box], extent: Extent) -> Json:
    return {"bbox": Box.union(boxes).to_json(), "center_of_mass": extent.center.rounded(9)}


def of_entities(entities: Sequence[Entity]) -> Json:
    """Faces, edges or vertices, all of one kind."""
    kind, boxes = entities[0].kind, [entity.box for entity in entities]
    if kind == "vertex":
        return placed(boxes, Extent.total(Extent(1.0, entity.extent.center) for entity in entities))
    extent = Extent.total(entity.extent for entity in entities)
    return {"length" if kind == "edge" else "area": extent.size} | placed(boxes, extent)


def of_sketch(sketch: Sketch) -> Json:
    """The length of its curves, and the area that they enclose if they are closed."""
    edges = _pieces(Subject(other=sketch), _EVERYWHERE)
    extent = Extent.total(length_of(edge.shape) for edge in edges)
    result: Json = {"length": extent.size}
    try:
        extent = Extent.total(Face(region.face, ()).area for region in geometry.profiles.regions(sketch))
        result["area"] = extent.size
    except ModelloError as error:
        result["area_unknown"] = error.message
    return result | placed([edge.box for edge in edges], extent) | {"frame": sketch.frame.to_json()}


@dataclass(frozen=True)
class Approach:
    gap: Gap
    contact: str | None = None  # bodies touch or overlap, other shapes meet, and anything may be inside a body
    overlaps: Sequence[Overlap] = ()


def approach(first: Subject, second: Subject) -> Approach:
    """A body counts as filled, so whatever is in its material is at no distance from it."""
    ours, theirs = _pieces(first, second.box or _EVERYWHERE), _pieces(second, first.box or _EVERYWHERE)
    gap = distances.least_gap(ours, theirs)
    assert gap
    solids = [[entity.solid for entity in side.entities if entity.kind == "body"] for side in (first, second)]
    if gap.size:
        # No surfaces meet, so each part is wholly inside a body or wholly outside, and one point of it tells which.
        for holders, side in zip(solids, (second, first), strict=True):
            parts = [distances.pieces_of([e])[0] for e in side.entities] or (theirs if side is second else ours)
            for point in map(distances.point_on, parts if holders and side.box else ()):
                if any(solid.contains(point) for solid in holders):
                    return Approach(Gap(point, point), "inside")
        return Approach(gap)
    if not all(solids):
        return Approach(gap, "meet")
    overlaps = [found for a in solids[0] for b in solids[1] if (found := distances.overlap(a, b))]
    return Approach(gap, "overlap" if overlaps else "touch", overlaps)


def angles(first: Subject, second: Subject) -> Json:
    """Between planes and axes. A round face or edge stands for its axis."""
    one, other = _form(first), _form(second)
    if not (one and other and one.axis and other.axis):
        return {}
    turn = one.axis.direction.degrees_to(other.axis.direction)
    acute, planes = min(turn, 180 - turn), [form.type == "plane" for form in (one, other)]
    result = {"angle": 90 - acute if planes[0] != planes[1] else acute}
    if all(planes):
        result["angle_between_normals"] = turn
    elif not any(planes) and math.isclose(acute, 0, abs_tol=1e-6):
        result["axis_distance"] = one.axis.distance(other.axis.origin)
    elif any(planes) and math.isclose(acute, 90, abs_tol=1e-6):
        normal = (one.axis if planes[0] else other.axis).direction
        result["axis_distance"] = abs((one.axis.origin - other.axis.origin).dot(normal))
    return {name: round(value, 9) for name, value in result.items()}


def _form(subject: Subject) -> Form | None:
    match subject.other:
        case Frame(origin, normal):
            return Form("plane", Axis(origin, normal))
        case Axis() as axis:
            return Form("line", axis)
        case Sketch(curves=[curve]) as sketch:
            return curve_form(geometry.profiles.edge(curve, sketch.frame))
    forms = [e.form if e.kind in ("face", "edge", "vertex", "body") else e.faces[0].form for e in subject.entities]
    is_one = forms and forms[0].type != "sphere" and all(forms[0].is_same_surface(form) for form in forms[1:])
    return forms[0] if is_one else None


def _pieces(subject: Subject, near: Box) -> list[Piece]:
    match subject.other:
        case Frame() | Axis() as datum:
            return [distances.endless(datum, near)]
        case Vec() as point:
            return [distances.piece(vertex_at(point))]
        case Sketch() as sketch:
            if curves := [curve for curve in sketch.curves if not curve.construction]:
                return [distances.piece(geometry.profiles.edge(curve, sketch.frame)) for curve in curves]
            raise ModelloError("no_match", f"Sketch {sketch.id} has only construction curves. Name one of them.")
    return distances.pieces_of(subject.entities)
