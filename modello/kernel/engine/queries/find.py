from modello.kernel.base import paging
from modello.kernel.engine.inspection.lookup import Lookup
from modello.kernel.engine.regeneration.evaluator import Evaluator
from modello.kernel.protocol.queries import FindQuery
from modello.kernel.protocol.results import Found, typed


def answer(evaluator: Evaluator, query: FindQuery) -> Found:
    lookup = Lookup(evaluator.build(query.log), query.before)
    found = lookup.matches(lookup.target(query.select, "select"))
    page = paging.page("matches", found, query.offset, 9000, lookup.model.catalog.describe)
    return typed(Found, {"count": len(found), **page, **lookup.problems})
