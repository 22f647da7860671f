"""How a log stands: its volume, whether it builds, and its requirements."""

from modello.kernel.engine.inspection import requirements
from modello.kernel.engine.inspection.summary import problems
from modello.kernel.engine.regeneration.evaluator import Evaluator
from modello.kernel.protocol import queries, results


def answer(evaluator: Evaluator, query: queries.Status) -> results.Status:
    build = evaluator.build(query.log)
    return results.typed(
        results.Status,
        {"volume": build.model.volume, "requirements": requirements.states(build), "problems": []} | problems(build),
    )
