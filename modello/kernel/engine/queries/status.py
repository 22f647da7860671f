"""How a log stands: its volume, whether it builds, and its requirements."""

from modello.kernel.engine import requirements
from modello.kernel.engine.evaluator import Evaluator
from modello.kernel.engine.overview import problems
from modello.kernel.protocol import queries, results


def answer(evaluator: Evaluator, query: queries.Status) -> results.Status:
    build = evaluator.build(query.log)
    return results.typed(
        results.Status,
        {"volume": build.model.volume, "requirements": requirements.states(build), "problems": []} | problems(build),
    )
