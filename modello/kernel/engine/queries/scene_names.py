"""The lasting names and the sizes of entities that were picked in a scene."""

from modello.kernel.engine.regeneration.evaluator import Evaluator
from modello.kernel.geometry.brep.topology import topology_of
from modello.kernel.protocol.queries import SceneNamesQuery
from modello.kernel.protocol.results import Match


def answer(evaluator: Evaluator, query: SceneNamesQuery) -> list[Match]:
    model = evaluator.build(query.log).model_before(query.before)
    return [
        model.catalog.describe(topology_of(model.bodies[p.body].solid).of_kind(p.kind)[p.number]) for p in query.picks
    ]
