"""A page of a model's bodies."""

from modello.kernel import paging
from modello.kernel.abridging import abridged
from modello.kernel.document.log import Log
from modello.kernel.engine.evaluator import Evaluator
from modello.kernel.engine.overview import describe_body
from modello.kernel.errors import Json


def answer(evaluator: Evaluator, log: Log, offset: int, budget: int) -> Json:
    model = evaluator.build(log).model
    return paging.page(
        "bodies", list(model.bodies), offset, budget, lambda name: abridged(describe_body(model, name), budget)
    )
