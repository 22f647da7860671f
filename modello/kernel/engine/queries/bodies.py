"""A page of a model's bodies."""

from modello.kernel.base import paging
from modello.kernel.base.abridging import abridged
from modello.kernel.base.errors import Json
from modello.kernel.engine.inspection.summary import describe_body
from modello.kernel.engine.regeneration.evaluator import Evaluator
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
