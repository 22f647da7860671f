"""Exact sizes of subjects."""

from collections.abc import Sequence
from typing import Any

from modello.kernel import geometry
from modello.kernel.base.errors import Json, ModelloError, listing
from modello.kernel.base.space import Box
from modello.kernel.engine.inspection.subjects import Subject
from modello.kernel.engine.regeneration.model import Model
from modello.kernel.geometry.brep.entities import Entity
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.mass import Extent, length_of
from modello.kernel.geometry.brep.shapes import box_of
from modello.kernel.geometry.brep.topology import topology_of
from modello.kernel.planar.curves import Sketch


def bodies_in(model: Model, subject: Subject) -> list[str]:
    return [model.catalog.body_of(entity) for entity in subject.entities if entity.kind == "body"]


def whole(model: Model, bodies: Sequence[str] | None = None) -> Subject:
    return Subject(
        [topology_of(model.bodies[name].solid).body for name in (model.bodies if bodies is None else bodies)]
    )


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
    edges = sketch_edges(sketch)
    extent = Extent.total(map(length_of, edges))
    result: Json = {"length": extent.size}
    try:
        extent = Extent.total(Face(region.face, ()).area for region in geometry.create.profiles.regions(sketch))
        result["area"] = extent.size
    except ModelloError as error:
        result["area_unknown"] = error.message
    return result | placed(list(map(box_of, edges)), extent) | {"frame": sketch.frame.to_json()}


def sketch_edges(sketch: Sketch) -> list[Any]:
    if curves := [curve for curve in sketch.curves if not curve.construction]:
        return [geometry.create.profiles.edge(curve, sketch.frame) for curve in curves]
    raise ModelloError("no_match", f"Sketch {sketch.id} has only construction curves. Name one of them.")
