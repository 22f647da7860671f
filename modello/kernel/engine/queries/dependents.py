"""All that rests on some features and parameters, the nearest first."""

from modello.kernel.engine.inspection.dependencies import Dependencies, Node
from modello.kernel.engine.regeneration.evaluator import Evaluator
from modello.kernel.protocol.queries import DependentsQuery


def answer(evaluator: Evaluator, query: DependentsQuery) -> list[str]:
    starts: list[Node] = [("entry", name) for name in query.features]
    starts += [("parameter", name) for name in query.parameters]
    direct, indirect = Dependencies(evaluator.build(query.log)).dependents(starts, bodies=bool(query.features))
    return [node[1] for node in (*direct, *indirect) if node not in starts]
