"""Judges a candidate log: whether it may replace the current one, and what to store."""

from modello.kernel.document.log import WAIVED, Log
from modello.kernel.document.parameters import with_sources
from modello.kernel.engine.inspection import requirements
from modello.kernel.engine.inspection.summary import overview
from modello.kernel.engine.regeneration.evaluator import Build, Evaluator
from modello.kernel.engine.regeneration.losses import explained
from modello.kernel.protocol.queries import TransactQuery
from modello.kernel.protocol.results import Transacted


def answer(evaluator: Evaluator, query: TransactQuery) -> Transacted:
    build = evaluator.build(query.log, query.fresh, query.current)
    if build.failure and not _no_worse(build, evaluator, query.current):
        written = query.fresh.get(build.failure.details.get("feature", ""), frozenset())
        raise explained(build, is_new=written is None or build.failure.details.get("field") in written)
    reports, notices = build.reports, list[str]()
    if any(entry.choices.get(WAIVED) is True and not entry.suppressed for entry in build.entries[: build.built]):
        from modello.kernel.engine.upgrading.rules import settled

        build = settled(evaluator, build.log, notices)  # an old document that did not build this far until now
    if not build.failure:
        requirements.veto(build, query.current)
    result = overview(build)
    result |= {"notices": notices} if notices else {}
    evaluator.cache.keep(build.key, build.model)
    pinned = {
        entry.id: entry for entry, given in zip(build.entries, query.log.features, strict=True) if entry is not given
    }
    return Transacted(pinned, reports, _rebuilt(build, query.current), result)


def _no_worse(build: Build, evaluator: Evaluator, current: Log) -> bool:
    """A document that was already broken takes any edit that does not make it fail earlier."""
    assert build.failure
    failed = build.failure.details.get("feature")
    if failed not in current.positions:
        return False
    before = evaluator.build(current)
    return before.failure is not None and current.positions[failed] >= before.built


def _rebuilt(build: Build, current: Log) -> list[str]:
    """The features that were there before, from the first whose input or place has changed."""
    edited = {name for name, source in build.log.parameters.items() if source != current.parameters.get(name)}
    for index, (entry, old) in enumerate(zip(build.entries[: build.built], current.features, strict=False)):
        parsed = build.parsed[index]
        if entry.digest != old.digest or (
            parsed and edited and with_sources(set(parsed.uses), build.log.parameters) & edited
        ):
            return [e.id for e in build.entries[index : build.built] if e.id in current.positions and not e.suppressed]
    return []
