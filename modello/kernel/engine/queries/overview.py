from modello.kernel.document.log import Log
from modello.kernel.engine.evaluator import Evaluator
from modello.kernel.engine.overview import overview
from modello.kernel.errors import Json


def answer(evaluator: Evaluator, log: Log) -> Json:
    build = evaluator.build(log)
    evaluator.cache.keep(build.key, build.model)
    return overview(build)
