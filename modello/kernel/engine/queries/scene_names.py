"""The lasting names and the sizes of entities that were picked in a scene."""

from collections.abc import Sequence

from modello.kernel.document.log import Log
from modello.kernel.engine.evaluator import Evaluator
from modello.kernel.engine.queries.scene_data import Pick
from modello.kernel.errors import Json


def answer(evaluator: Evaluator, log: Log, before: str | None, picks: Sequence[Pick]) -> list[Json]:
    model = evaluator.build(log).model_before(before)
    return [model.catalog.describe(model.bodies[p.body].solid.topology.of_kind(p.kind)[p.number]) for p in picks]
