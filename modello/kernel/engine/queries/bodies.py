"""A page of a model's bodies."""

from modello.kernel.base import paging
from modello.kernel.base.abridging import abridged
from modello.kernel.base.errors import Json
from modello.kernel.engine.inspection.summary import describe_body
from modello.kernel.engine.regeneration.evaluator import Evaluator
from modello.kernel.protocol.queries import BodiesQuery


def answer(evaluator: Evaluator, query: BodiesQuery) -> Json:
    model, budget = evaluator.build(query.log).model, query.budget
    names = list(model.bodies)
    return paging.page("bodies", names, query.offset, budget, lambda name: abridged(describe_body(model, name), budget))
