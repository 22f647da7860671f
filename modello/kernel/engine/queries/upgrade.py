"""A log of an older format as it is meant today, and what its user should know of that."""

from modello.kernel.document.delta import difference, patched
from modello.kernel.document.log import Log, digest
from modello.kernel.engine.regeneration.evaluator import Evaluator
from modello.kernel.engine.regeneration.model import Model
from modello.kernel.engine.upgrading.inputs import rewritten
from modello.kernel.engine.upgrading.rules import settled, unsettled
from modello.kernel.protocol.queries import UpgradeQuery


def answer(evaluator: Evaluator, query: UpgradeQuery) -> tuple[Log, list[str]]:
    # It takes every step of the history, so the outcome is cached as the report of an empty model.
    key = digest([evaluator.version, "upgrade", query.log.digest])
    if (known := evaluator.cache.get(key)) is None:
        notices: list[str] = []
        build = settled(evaluator, unsettled(rewritten(query.log, notices)), notices)
        evaluator.cache.keep(build.key, build.model)
        known = Model(report={"delta": difference(query.log, build.log), "notices": notices})
        if not evaluator.crashing:
            evaluator.cache.write(key, known)
    return patched(query.log, known.report["delta"]), known.report["notices"]
