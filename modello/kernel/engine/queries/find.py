from modello.kernel import paging
from modello.kernel.document.log import Log
from modello.kernel.engine.evaluator import Evaluator
from modello.kernel.engine.lookup import Lookup
from modello.kernel.errors import Json


def answer(evaluator: Evaluator, log: Log, select: str | Json, offset: int, before: str | None) -> Json:
    lookup = Lookup(evaluator.build(log), before)
    found = lookup.matches(lookup.target(select, "select"))
    return {
        "count": len(found),
        **paging.page("matches", found, offset, 9000, lookup.model.catalog.describe),
        **lookup.problems,
    }
