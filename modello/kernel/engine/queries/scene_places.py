"""Where names and selectors lie in a scene. One that matches nothing gives no picks."""

import contextlib
from functools import cache

from modello.kernel.base.errors import Json, ModelloError
from modello.kernel.document.references import Kind
from modello.kernel.engine.inspection.lookup import Lookup
from modello.kernel.engine.regeneration.evaluator import Evaluator
from modello.kernel.geometry.brep.entities import Entity
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.brep.topology import topology_of
from modello.kernel.protocol.queries import ScenePlacesQuery
from modello.kernel.protocol.scene import Pick


def answer(evaluator: Evaluator, query: ScenePlacesQuery) -> list[list[Pick]]:
    """The picks of each target."""
    lookup = Lookup(evaluator.build(query.log), query.before)

    @cache
    def numbers(solid: Solid, kind: Kind) -> dict[Entity, int]:
        return {entity: number for number, entity in enumerate(topology_of(solid).of_kind(kind))}

    def picks(target: str | Json, kind: Kind | None) -> list[Pick]:
        with contextlib.suppress(ModelloError):
            return [
                Pick(lookup.model.catalog.body_of(part), part.kind, numbers(part.solid, part.kind)[part])
                for entity in lookup.matches(lookup.target(target, "select"), kind)
                for part in ([entity] if entity.kind in ("edge", "vertex", "body") else entity.faces)
            ]
        return []

    return [picks(target, kind) for target, kind in query.targets]
