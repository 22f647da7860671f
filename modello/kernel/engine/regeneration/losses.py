"""Explains a reference that no longer resolves, by finding the feature after which it was gone."""

import bisect

from modello.kernel.base.errors import ModelloError
from modello.kernel.document import names
from modello.kernel.engine.regeneration.evaluator import Build
from modello.kernel.engine.regeneration.model import Model


def explained(build: Build, is_new: bool) -> ModelloError:
    """The build's failure. A name that resolved earlier, or before this edit, is lost and not mistyped."""
    assert build.failure
    details = dict(build.failure.details)
    missing = details.pop("missing", None)
    if missing is None:
        return build.failure
    message, suggestion = build.failure.message, details.pop("suggestion", None)
    if culprit := _consumer(build, missing):
        cause = f"{missing} no longer exists: feature {culprit} consumed it."
        return ModelloError("lost_reference", f"{cause} {message}", consumed_by=culprit, **details)
    if is_new:
        return ModelloError("no_match", message, **details, **({"suggestion": suggestion} if suggestion else {}))
    return ModelloError("lost_reference", f"{_why_not_made(build, missing)}{message}", **details)


def _exists(model: Model, text: str) -> bool:
    if text in model.bodies:
        return True
    try:
        return bool(model.catalog.matches(names.parse(text)))
    except ModelloError:
        return False


def _owners(text: str) -> list[str]:
    try:
        return [names.owner(name) for term in names.parse(text).terms for name in term.names]
    except ModelloError:
        return []


def _consumer(build: Build, text: str) -> str | None:
    positions = [build.log.positions.get(owner) for owner in _owners(text)]
    if not positions or None in positions:
        return None
    born = max(position or 0 for position in positions) + 1
    if born > build.built or not _exists(build.model_at(born), text):
        return None
    gone = bisect.bisect_left(range(build.built + 1), True, lo=born, key=lambda i: not _exists(build.model_at(i), text))
    return build.entries[gone - 1].id if gone <= build.built else None


def _why_not_made(build: Build, text: str) -> str:
    owners = _owners(text)
    for owner in owners:
        position = build.log.positions.get(owner)
        if position is None:
            return f"It needs {owner}, which is no longer in the history. "
        if position >= build.built:
            return f"It needs {owner}, which now comes later in the history. "
        if build.entries[position].suppressed:
            return f"It needs {owner}, which is suppressed. "
    return f"With these inputs, {' and '.join(dict.fromkeys(owners))} no longer gives {text}. " if owners else ""
