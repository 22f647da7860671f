from modello.kernel.engine.inspection.summary import overview
from modello.kernel.engine.regeneration.evaluator import Evaluator
from modello.kernel.protocol.queries import OverviewQuery
from modello.kernel.protocol.results import Overview


def answer(evaluator: Evaluator, query: OverviewQuery) -> Overview:
    build = evaluator.build(query.log)
    evaluator.cache.keep(build.key, build.model)
    return overview(build)
