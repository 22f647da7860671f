"""How a log stands: its volume, whether it builds, and its requirements."""

from modello.kernel.document.log import Log
from modello.kernel.engine import requirements
from modello.kernel.engine.evaluator import Evaluator
from modello.kernel.engine.overview import problems
from modello.kernel.errors import Json


def answer(evaluator: Evaluator, log: Log) -> Json:
    build = evaluator.build(log)
    return {"volume": build.model.volume, "requirements": requirements.states(build), "problems": []} | problems(build)
