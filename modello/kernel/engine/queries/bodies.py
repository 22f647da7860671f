"""A page of a model's bodies."""

from modello.kernel import paging
from modello.kernel.abridging import abridged
from modello.kernel.engine.evaluator import Evaluator
from modello.kernel.engine.overview import describe_body
from modello.kernel.errors import Json
from modello.kernel.protocol import queries


def answer(evaluator: Evaluator, query: queries.Bodies) -> Json:
    model = evaluator.build(query.log).model
    return paging.page(
        "bodies",
        list(model.bodies),
        query.offset,
        query.budget,
        lambda name: abridged(describe_body(model, name), query.budget),
    )
