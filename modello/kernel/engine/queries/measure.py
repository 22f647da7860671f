"""Answers `measure`. The extras are imported when they are asked for, so that the plain call stays instant."""

from collections.abc import Sequence

import numpy as np

from modello.kernel.base import paging
from modello.kernel.base.errors import Json, ModelloError
from modello.kernel.base.space import Axis, Box, Frame, Vec
from modello.kernel.base.tolerances import ROUND_OFF
from modello.kernel.engine.inspection import measures
from modello.kernel.engine.inspection.lookup import Lookup
from modello.kernel.engine.inspection.section_planes import section_plane
from modello.kernel.engine.inspection.subjects import Subject, subject
from modello.kernel.engine.regeneration.evaluator import Evaluator
from modello.kernel.engine.regeneration.model import Model
from modello.kernel.geometry.brep.mass import Extent
from modello.kernel.planar.curves import Sketch
from modello.kernel.protocol.queries import MeasureQuery
from modello.kernel.protocol.results import Measured, typed


def answer(evaluator: Evaluator, query: MeasureQuery) -> Measured:
    lookup = Lookup(evaluator.build(query.log), query.before)
    model = lookup.model
    first = None if query.of is None else subject(lookup, query.of, "of")
    bodies = list(model.bodies) if first is None else measures.bodies_in(model, first)
    result = _sizes(model, first) if first and not bodies else measures.of_bodies(model, bodies)
    if len(bodies) > 1:
        result |= paging.summary("bodies", bodies, 3000, lambda name: _body(model, name))
    if not bodies and (query.inertia or query.section is not None or (query.to is not None and first is None)):
        cause = "there is none" if first is None else "`of` is not one"
        raise ModelloError("invalid_input", f"This measurement needs a body, and {cause}.", field="of")
    if query.to is not None:
        result |= _relation(first or measures.whole(model), subject(lookup, query.to, "to"))
    if query.inertia:
        result["inertia"] = _inertia(model, bodies, Vec(*result["center_of_mass"]))
    if query.section is not None:
        box = Box.union(model.bodies[name].solid.box for name in bodies)
        result["section"] = _section(model, bodies, section_plane(lookup, query.section, box))
    return typed(Measured, result | lookup.problems)


def _body(model: Model, name: str) -> Json:
    mass = model.mass(name)
    return {"name": name, "volume": round(model.bodies[name].solid.volume, 6)} | (
        {"mass": round(mass, 6)} if mass else {}
    )


def _sizes(model: Model, found: Subject) -> Json:
    match found.other:
        case Sketch() as sketch:
            return measures.of_sketch(sketch)
        case Frame() as frame:
            return {"frame": frame.to_json()}
        case Axis(origin, direction):
            return {"origin": origin.rounded(), "direction": direction.rounded()}
        case Vec() as point:
            return {"center_of_mass": point.rounded(9)}
    entity, *others = found.entities
    if others:
        return {"count": len(found.entities)} | measures.of_entities(found.entities)
    own = {"name": model.catalog.name(entity), "type": entity.form.type} | entity.sizes()
    return own | measures.of_entities([entity])


def _relation(first: Subject, second: Subject) -> Json:
    from modello.kernel.engine.inspection import relations

    near = relations.approach(first, second)
    result: Json = {"distance": near.gap.size, "points": [near.gap.start.rounded(), near.gap.end.rounded()]}
    if near.contact:
        result["contact"] = near.contact
    if near.overlaps and all(found.volume for found in near.overlaps):
        result["overlap_volume"] = sum(found.volume or 0 for found in near.overlaps)
    return result | relations.angles(first, second)


def _inertia(model: Model, bodies: Sequence[str], center: Vec) -> Json:
    from modello.kernel.geometry.measure import inertia

    solids, has_mass = [model.bodies[name].solid for name in bodies], not measures.no_mass(model, bodies)
    densities = [(model.mass(name) or 0) / model.bodies[name].solid.volume if has_mass else 1.0 for name in bodies]
    tensor = inertia.tensor(solids, densities, center)
    tensor[abs(tensor) < ROUND_OFF * tensor.trace()] = 0.0
    values, axes = np.linalg.eigh(tensor)
    return {
        "unit": "g·mm²" if has_mass else "mm⁵: multiply by the density",
        "about": "center_of_mass",
        "tensor": tensor.tolist(),
        "principal_moments": values.tolist(),
        "principal_axes": [Vec(*axis).rounded() for axis in axes.T.tolist()],
    }


def _section(model: Model, bodies: Sequence[str], plane: Frame) -> Json:
    from modello.kernel.geometry.measure.sections import Section, section

    cut = Section([face for name in bodies for face in section(model.bodies[name].solid, plane).faces])
    extent = Extent.total(face.area for face in cut.faces)
    result = {"area": extent.size, "perimeter": cut.perimeter, "regions": cut.regions, "frame": plane.to_json()}
    return result | (measures.placed([face.box for face in cut.faces], extent) if cut.faces else {})
