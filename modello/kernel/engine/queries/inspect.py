"""Answers `inspect`. Each kind of target gives its facts, and its lists, which are paged together."""

from collections.abc import Iterable

from modello.kernel.base import paging
from modello.kernel.base.abridging import abridged, shared_page
from modello.kernel.base.errors import Json, ModelloError, closest, quoted
from modello.kernel.base.space import SIDES
from modello.kernel.document import inputs, names
from modello.kernel.document.log import Entry
from modello.kernel.document.parameters import with_sources
from modello.kernel.engine.inspection import changes, requirements
from modello.kernel.engine.inspection.dependencies import Dependencies, Node
from modello.kernel.engine.inspection.drivers import Drivers, original_of
from modello.kernel.engine.inspection.lookup import Lookup
from modello.kernel.engine.inspection.summary import describe_body
from modello.kernel.engine.regeneration.evaluator import Evaluator
from modello.kernel.features.registry import feature_class
from modello.kernel.geometry.brep.entities import Entity
from modello.kernel.protocol.queries import InspectQuery
from modello.kernel.protocol.results import Inspected, typed

_REPLY_BYTES = 11_000
_AS_PARAMETER = "parameter:"
Answer = tuple[Json, dict[str, list]]


def answer(evaluator: Evaluator, query: InspectQuery) -> Inspected:
    lookup = Lookup(evaluator.build(query.log), query.before)
    until = lookup.build.built if query.before is None else query.log.position(query.before)
    facts, lists = _inspected(lookup, query.target, until)
    facts = abridged(facts, 7000) | abridged(lookup.problems, 1200)
    page = shared_page(lists, query.offset, _REPLY_BYTES - paging.size_of(facts))
    shown = {key: value for key, value in page.items() if value or key in ("parameters", "used_by", "changed_by")}
    return typed(Inspected, facts | shown)


def _inspected(lookup: Lookup, target: str | Json, until: int) -> Answer:
    dependencies, model = Dependencies(lookup.build), lookup.model
    if isinstance(target, dict):
        return _entity(dependencies, lookup, lookup.entities(lookup.target(target, "target")), until)
    name = target.strip()
    if name in dependencies.entries:
        return _entry(dependencies, lookup, dependencies.entries[name], until)
    if name.removeprefix(_AS_PARAMETER) in dependencies.log.parameters:
        return _parameter(dependencies, name.removeprefix(_AS_PARAMETER))
    owner, _, part = name.partition(".")
    if owner in model.sketches and any(part in (c.id, c.entity) for c in model.sketches[owner].curves):
        return _curve(dependencies, lookup, owner, part)
    if not part and name not in SIDES and name not in model.bodies:
        right = closest(name, [*dependencies.entries, *dependencies.log.parameters, *model.bodies, *SIDES])
        hint = f"Did you mean {right}?" if right else "get_document and find list them."
        raise ModelloError("no_match", f"There is no feature, parameter, body or face {quoted(name)}. {hint}")
    return _entity(dependencies, lookup, lookup.matches(name), until)


def _parameter(dependencies: Dependencies, name: str) -> Answer:
    source, known = dependencies.log.parameters[name], dependencies.build.parameters.get(name)
    facts = {"kind": "parameter", "name": name, "value": known and round(known.value, 9), "created_by": None}
    direct, indirect = dependencies.dependents([("parameter", name)], bodies=False)
    lists = {
        "parameters": sorted(with_sources({name}, dependencies.log.parameters) - {name}),
        **_users(direct, indirect),
    }
    lists["derived_parameters"] = [user for kind, user in (*direct, *indirect) if kind == "parameter"]
    return facts | ({"expression": source} if isinstance(source, str) else {}), lists


def _entry(dependencies: Dependencies, lookup: Lookup, entry: Entry, until: int) -> Answer:
    build, model, index = dependencies.build, lookup.model, dependencies.log.positions.get(entry.id)
    kind = "feature" if index is not None else "requirement" if entry in dependencies.log.requirements else "note"
    shown = abridged(entry.input, 3000)
    facts = {"kind": kind, "id": entry.id, "command": entry.command, "input": shown, "created_by": entry.id}
    if shown is not entry.input:
        facts["abridged"] = "get_document with `feature` and `field` pages through the whole input."
    if entry.suppressed:
        facts["suppressed"] = True
    elif kind == "requirement":
        facts["state"] = abridged(next(state for state in requirements.states(build) if state["id"] == entry.id), 1200)
    elif index is not None and index >= build.built:
        facts["built"] = False
    elif index is not None and (report := build.model_at(index + 1).report):
        facts["report"] = abridged(report, 2000)
    if entry.id in dependencies.log.parameters:
        facts["also"] = f"A parameter has this name too: inspect {_AS_PARAMETER}{entry.id}."
    drivers = Drivers(dependencies)
    drivers.feature(entry)
    drivers.finish()
    faces = [face for face in model.catalog.all("face") if entry.id in map(names.owner, face.faces[0].names)]
    values = inputs.values_of(entry.input, build.parameters)
    lists: dict[str, list] = {
        "parameters": drivers.parameters(),
        "evaluated": [{"field": inputs.dotted(path), "value": value} for path, value in values.items()],
        "rests_on": dependencies.rests_on(entry),
        **_users(*dependencies.dependents([("entry", entry.id)], bodies=True)),
        "faces": list(map(model.catalog.name, faces)),
    }
    if entry.id in model.bodies and index is not None:
        facts["body"] = describe_body(model, entry.id)
        lists["changed_by"] = changes.body_changers(build, entry.id, index, until)[0]
    return facts, lists


def _curve(dependencies: Dependencies, lookup: Lookup, sketch: str, curve: str) -> Answer:
    drivers = Drivers(dependencies)
    drivers.curve(dependencies.entries[sketch], curve)
    drivers.finish()
    walls = [
        face
        for face in lookup.model.catalog.all("face")
        for name in map(original_of, face.faces[0].names[:1])
        if any(f"({curve}{end}" in name for end in ").,")
        and sketch in dependencies.rests_on(dependencies.entries[names.owner(name)])
    ]
    facts = {"kind": "curve", "name": f"{sketch}.{curve}", "created_by": sketch}
    users = _users(*dependencies.dependents([("entry", sketch)], bodies=False))
    return facts, _driven(drivers) | users | {"faces": list(map(lookup.model.catalog.name, walls))}


def _entity(dependencies: Dependencies, lookup: Lookup, found: list[Entity], until: int) -> Answer:
    build, catalog, entity = dependencies.build, lookup.model.catalog, found[0]
    if any(other.kind == "body" or other.aliases[0] != entity.aliases[0] for other in found[1:]):
        message = f"{len(found)} entities match. Inspect one of them."
        raise ModelloError("ambiguous_reference", message, candidates=catalog.candidates(found))
    facts: Json = {"kind": entity.kind, **catalog.describe(entity)} | ({"pieces": len(found)} if found[1:] else {})
    born, drivers = dependencies.log.positions[facts["created_by"]], Drivers(dependencies)
    if entity.kind == "body":
        changed, complete = changes.body_changers(build, facts["name"], born, until)
        for name in (facts["created_by"], *changed):
            drivers.feature(dependencies.entries[name])
        known_as = [facts["name"]]
    else:
        changed, complete = changes.changers(build, entity, born, until)
        faces = sorted(entity.faces, key=lambda face: -face.age) if entity.kind in ("edge", "vertex") else entity.faces
        for face in faces:
            drivers.face(face.names[0], until)
        if (original := original_of(faces[0].names[0])) != faces[0].names[0]:
            facts |= {"original": original, "original_feature": names.owner(original)}
        known_as = entity.aliases if entity.kind in ("edge", "vertex") else [n for face in faces for n in face.names]
        changed = sorted({*changed, *drivers.moved_by}, key=dependencies.log.position)
    drivers.finish()
    if not complete:
        facts["note"] = "The history is long, so changed_by may lack features that have left no face beside it."
    direct: list[Node] = [("entry", name) for name in dependencies.naming(known_as)]
    reached = dict.fromkeys(
        [*direct, *(node for nodes in dependencies.dependents(direct, bodies=False) for node in nodes)]
    )
    further = list(reached)[len(direct) :]
    facts["command"] = dependencies.entries[facts["created_by"]].command
    if hint := feature_class(dependencies.entries[facts["created_by"]]).hint:
        facts["hint"] = hint
    return facts, _driven(drivers) | {"changed_by": changed} | _users(direct, further)


def _driven(drivers: Drivers) -> dict[str, list]:
    return {"edit": drivers.to_json(True), "parameters": drivers.parameters(), "also_follows": drivers.to_json(False)}


def _users(direct: list[Node], indirect: Iterable[Node]) -> dict[str, list]:
    further = [name for _, name in indirect]
    return {"used_by": [name for _, name in direct] + further, "used_only_indirectly_by": further}
