from modello.kernel.base.errors import Json
from modello.kernel.engine.regeneration.evaluator import Evaluator
from modello.kernel.engine.regeneration.repair import repair
from modello.kernel.protocol import queries


def answer(evaluator: Evaluator, query: queries.Repair) -> Json | None:
    return repair(evaluator.build(query.log, query.fresh))
