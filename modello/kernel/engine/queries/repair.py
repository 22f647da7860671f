from modello.kernel.document.draft import Fresh
from modello.kernel.document.log import Log
from modello.kernel.engine.evaluator import Evaluator
from modello.kernel.engine.repair import repair
from modello.kernel.errors import Json


def answer(evaluator: Evaluator, log: Log, fresh: Fresh) -> Json | None:
    return repair(evaluator.build(log, fresh))
