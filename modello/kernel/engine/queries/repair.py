from modello.kernel.engine.evaluator import Evaluator
from modello.kernel.engine.repair import repair
from modello.kernel.errors import Json
from modello.kernel.protocol import queries


def answer(evaluator: Evaluator, query: queries.Repair) -> Json | None:
    return repair(evaluator.build(query.log, query.fresh))
