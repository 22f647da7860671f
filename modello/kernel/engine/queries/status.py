"""How a log stands: its volume, whether it builds, and its requirements."""

from modello.kernel.engine.inspection import requirements
from modello.kernel.engine.inspection.summary import problems
from modello.kernel.engine.regeneration.evaluator import Evaluator
from modello.kernel.protocol.queries import StatusQuery
from modello.kernel.protocol.results import Status, typed


def answer(evaluator: Evaluator, query: StatusQuery) -> Status:
    build = evaluator.build(query.log)
    result = {"volume": build.model.volume, "requirements": requirements.states(build), "problems": []}
    return typed(Status, result | problems(build))
