"""A transaction makes a pending log, has it evaluated, and commits it or drops it. Nothing is ever rolled back."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from modello.kernel.base import paging
from modello.kernel.base.errors import Json, ModelloError, listing
from modello.kernel.document.log import Log, digest
from modello.kernel.document.pending_log import PendingLog
from modello.kernel.features.base import step
from modello.kernel.protocol.queries import DependentsQuery, TransactQuery
from modello.kernel.workspace.applying import applied
from modello.kernel.workspace.journal import Change
from modello.kernel.workspace.preconditions import Precondition
from modello.kernel.workspace.worker import Watch
from modello.kernel.workspace.workspace import Workspace


@dataclass(frozen=True)
class Candidate:
    """A candidate that builds."""

    log: Log
    result: Json
    touched: list[str]


def evaluate(
    workspace: Workspace, log: Log, commands: Sequence[Any], watch: Watch, timeout: float | None = None
) -> Candidate:
    log = workspace.up_to_date(log, watch)
    crashing = workspace.crashing_features(log)
    try:
        candidate = applied(log, commands, workspace.roots)
    except ModelloError as error:
        raise _with_dependents(workspace, log, error, watch) from None
    proposed = candidate.log()
    crashing = {n: e for n, e in crashing.items() if proposed.parameters == log.parameters and n not in candidate.fresh}
    try:
        answer = workspace.worker.ask(TransactQuery(proposed, log, candidate.fresh), watch, timeout, crashing)
    except ModelloError as error:
        at = candidate.steps.get(error.details.get("feature", ""))
        placed = error.with_details(step=at, deleted=candidate.deleted)
        raise _with_dependents(workspace, log, placed, watch) from None
    features = tuple(answer.pinned.get(entry.id, entry) for entry in proposed.features)
    result = {**answer.overview, **_steps(candidate, commands, answer.reports)}
    if answer.rebuilt:
        result |= paging.summary("rebuilt", answer.rebuilt, 1200)
    return Candidate(replace(proposed, features=features), result, list(candidate.fresh))


def imported(workspace: Workspace, path: Path, watch: Watch) -> Candidate:
    """The document that opening a CAD file starts."""
    return evaluate(workspace, Log(), [step("feature.import", "part", path=str(path))], watch)


def _with_dependents(workspace: Workspace, log: Log, error: ModelloError, watch: Watch) -> ModelloError:
    """Where what fails rests on something that was deleted, lists all that does."""
    features, parameters = error.details.get("deleted", ((), ()))
    if features or parameters:
        with contextlib.suppress(ModelloError):
            users = workspace.ask(DependentsQuery(log, features, parameters), watch)
            if {error.details.get("feature"), *error.details.get("parameters", ())}.intersection(users):
                message = f"{error.message} These depend on {listing([*features, *parameters])}: {listing(users, 12)}."
                return ModelloError(error.code, message, **error.details, used_by=users)
    return error


def _steps(candidate: PendingLog, commands: Sequence[Any], reports: dict[str, Json]) -> Json:
    ids = {step: name for name, step in (*candidate.first_steps.items(), *candidate.steps.items())}

    def show(step: int) -> Json:
        name = ids.get(step)
        report = reports.get(name, {}) if name and candidate.steps[name] == step else {}
        shown = {"command": commands[step]["command"]} | ({"id": name} if name else {})
        return shown | (report if paging.size_of(report) < 4000 else {})

    return paging.summary("steps", range(len(commands)), 6000, show)


def execute(workspace: Workspace, handle: str, commands: Sequence[Any], expected: Precondition, watch: Watch) -> Json:
    journal, request = workspace.journal, digest(["execute", commands])
    while True:
        snapshot = workspace.snapshot(handle, watch)
        if earlier := expected.earlier_result(journal.database, handle, request):
            return earlier
        expected.check(snapshot.record)
        try:
            outcome = evaluate(workspace, snapshot.log, commands, watch)
        except ModelloError:
            # The same request, sent twice at once, may have been committed meanwhile.
            if earlier := expected.earlier_result(journal.database, handle, request):
                return earlier
            raise
        with journal.transaction(write=True):
            record = workspace.record(handle)
            if record.revision != snapshot.record.revision:
                continue  # another program got there first, so apply the commands to its result
            if earlier := expected.earlier_result(journal.database, handle, request):
                return earlier
            watch.check()
            changed = outcome.log.digest != snapshot.log.digest
            if changed:
                journal.commit(
                    record, outcome.log, Change(workspace.author, _summary(commands, outcome), outcome.touched)
                )
            result = {"revision": record.revision + changed} | ({} if changed else {"unchanged": True}) | outcome.result
            expected.store_result(journal.database, handle, request, result)
        return result


def travel(workspace: Workspace, handle: str, backwards: bool, expected: Precondition) -> Json:
    """Undo or redo. Every state was checked when it was committed, so nothing needs building."""
    journal, word = workspace.journal, "undo" if backwards else "redo"
    workspace.presence.join(workspace.stored(handle)[0].handle)
    with journal.transaction(write=True):
        record = workspace.record(handle)
        if earlier := expected.earlier_result(journal.database, handle, word):
            return earlier
        expected.check(record)
        state = record.undo_state if backwards else record.redo_state
        if state is None:
            raise ModelloError("nothing_to_undo" if backwards else "nothing_to_redo", f"There is nothing to {word}.")
        journal.log(state)  # a damaged one is refused
        result = {"revision": record.revision + 1, f"{word}ne": journal.move(record, state, workspace.author)}
        expected.store_result(journal.database, handle, word, result)
    return result


def _summary(commands: Sequence[Json], outcome: Candidate) -> str:
    verbs = listing(dict.fromkeys(command["command"] for command in commands), most=4)
    return verbs + (f" ({listing(outcome.touched, most=4)})" if outcome.touched else "")
