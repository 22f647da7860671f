from modello.kernel.base import paging
from modello.kernel.engine.inspection.lookup import Lookup
from modello.kernel.engine.regeneration.evaluator import Evaluator
from modello.kernel.protocol import queries, results


def answer(evaluator: Evaluator, query: queries.Find) -> results.Found:
    lookup = Lookup(evaluator.build(query.log), query.before)
    found = lookup.matches(lookup.target(query.select, "select"))
    return results.typed(
        results.Found,
        {
            "count": len(found),
            **paging.page("matches", found, query.offset, 9000, lookup.model.catalog.describe),
            **lookup.problems,
        },
    )
