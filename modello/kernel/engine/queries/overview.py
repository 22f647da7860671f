from modello.kernel.engine.inspection.summary import overview
from modello.kernel.engine.regeneration.evaluator import Evaluator
from modello.kernel.protocol import queries, results


def answer(evaluator: Evaluator, query: queries.Overview) -> results.Overview:
    build = evaluator.build(query.log)
    evaluator.cache.keep(build.key, build.model)
    return overview(build)
