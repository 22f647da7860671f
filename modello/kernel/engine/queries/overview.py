from modello.kernel.engine.evaluator import Evaluator
from modello.kernel.engine.overview import overview
from modello.kernel.protocol import queries, results


def answer(evaluator: Evaluator, query: queries.Overview) -> results.Overview:
    build = evaluator.build(query.log)
    evaluator.cache.keep(build.key, build.model)
    return overview(build)
