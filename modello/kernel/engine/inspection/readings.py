"""The value that a model has for a requirement's quantity."""

import math
from typing import NamedTuple

from modello.kernel.base.errors import ModelloError
from modello.kernel.base.tolerances import TOUCH
from modello.kernel.engine.inspection import measures, relations
from modello.kernel.engine.inspection.subjects import Subject, resolved
from modello.kernel.engine.regeneration.model import Model
from modello.kernel.engine.regeneration.resolver import Resolver
from modello.kernel.features.history.requirement import Requirement
from modello.kernel.geometry.analysis import walls
from modello.kernel.geometry.measure import distances


class Reading(NamedTuple):
    value: float
    place: str = ""  # where it was taken, as the end of a sentence
    clash: str = ""  # what fails the requirement whatever its limits
    slack: float = TOUCH


def read(model: Model, requirement: Requirement, verdict_only: bool) -> Reading:
    """Measures a requirement's quantity. With `verdict_only`, a value safely within the limits may be left infinite."""
    resolver, quantity = Resolver(model), requirement.quantity
    if quantity == "count":
        return Reading(len(resolver.matches(requirement.of.root) if requirement.of else model.bodies))
    of = resolved(resolver, requirement.of.root) if requirement.of else measures.whole(model)
    if quantity == "clearance":
        return _clearance(model, of, requirement)
    if quantity == "min_wall":
        return _wall(model, of, requirement.min if verdict_only and requirement.max is None else None)
    if quantity in ("volume", "mass"):
        bodies = measures.bodies_in(model, of)
        if requirement.of and not bodies:
            raise ModelloError("invalid_input", f"Only a body has a {quantity}.")
        if quantity == "mass" and (reason := measures.no_mass(model, bodies)):
            raise ModelloError("invalid_input", reason)
        return Reading(measures.of_bodies(model, bodies).get(quantity, 0.0))
    if of.other and not of.entities:
        raise ModelloError("invalid_input", "A size needs bodies, faces or edges.")
    return Reading(of.box.size["xyz".index(quantity[-1])] if of.box else 0.0)


def _clearance(model: Model, of: Subject, requirement: Requirement) -> Reading:
    if requirement.to:
        pairs = [(of, resolved(Resolver(model), requirement.to.root))]
    elif requirement.of:
        own = {model.catalog.body_of(entity) for entity in of.entities}
        pairs = [(of, measures.whole(model, others))] if (others := [n for n in model.bodies if n not in own]) else []
    else:
        solids = [entity.solid for entity in of.entities]
        pairs = []
        # Boxes rule out most pairs: none that is further apart than some pair can be the nearest.
        if len(solids) > 1:
            reach = relations.approach(Subject(of.entities[:1]), Subject(of.entities[1:])).gap.size
            pairs = [
                (Subject([of.entities[a]]), Subject([of.entities[b]])) for a, b in distances.neighbours(solids, reach)
            ]
    if not pairs:
        raise ModelloError("no_match", "A clearance needs a second body.")
    approaches = [relations.approach(*pair) for pair in pairs]
    if clash := next((near for near in approaches if near.contact in ("overlap", "inside")), None):
        return Reading(0.0, clash=f"they overlap at {clash.overlaps[0].at if clash.overlaps else clash.gap.start}")
    gap = min((near.gap for near in approaches), key=lambda gap: gap.size)
    return Reading(gap.size, f", from {gap.start} to {gap.end}")


def _wall(model: Model, of: Subject, enough: float | None) -> Reading:
    if of.other or any(entity.kind in ("edge", "vertex") for entity in of.entities):
        raise ModelloError("invalid_input", "A wall thickness needs bodies or faces.")
    found: list[walls.Wall | None] = []
    for solid in dict.fromkeys(entity.solid for entity in of.entities):
        search = walls.Walls(solid, {face for entity in of.entities if entity.solid is solid for face in entity.faces})
        found += [search.thinnest()] if enough is None else search.thinner_than(enough, 20)
    wall = min(filter(None, found), key=lambda wall: wall.thickness, default=None)
    if wall is None:
        return Reading(math.inf)
    return Reading(round(wall.thickness, 4), f" {wall_place(model, wall)}", slack=walls.SLACK)


def wall_place(model: Model, wall: walls.Wall) -> str:
    names = dict.fromkeys(model.catalog.name(face)[:200] for face in wall.faces)
    return f"at {wall.at}, {'between' if len(names) > 1 else 'across'} {' and '.join(names)}"
