"""Adds a tried `fix` to a failed transaction's error, where one can be found in a bounded time."""

import contextlib
import re
from collections.abc import Sequence
from typing import Any

from modello.kernel.base.errors import Json, ModelloError
from modello.kernel.base.paging import size_of
from modello.kernel.document.log import Log
from modello.kernel.features.registry import command_named
from modello.kernel.protocol.queries import RepairQuery
from modello.kernel.workspace.applying import Envelope, applied
from modello.kernel.workspace.transactions import evaluate
from modello.kernel.workspace.worker import Watch
from modello.kernel.workspace.workspace import Workspace

_SECONDS = 12.0
_MOST_BYTES = 4000


def with_fix(
    workspace: Workspace, log: Log, commands: Sequence[Any], error: ModelloError, watch: Watch
) -> ModelloError:
    """A crash or a hang while searching costs only the fix."""
    fix = None
    with contextlib.suppress(ModelloError):
        if "suggestion" in error.details:
            fix = _suggested(workspace, log, commands, error, watch)
        elif error.details.get("feature") and error.code in ("geometry_failed", "no_effect", "disconnected"):
            fix = _repaired(workspace, log, commands, error, watch)
    return error.with_details(fix=fix) if fix and size_of(fix) < _MOST_BYTES else error


def _repaired(
    workspace: Workspace, log: Log, commands: Sequence[Any], error: ModelloError, watch: Watch
) -> Json | None:
    candidate = applied(log, commands, workspace.roots)
    changes = workspace.worker.ask(RepairQuery(candidate.log(), candidate.fresh), watch, _SECONDS)
    if changes is None:
        return None
    feature, step = error.details["feature"], error.details.get("step")
    if step is None:
        return {"command": "history.edit", "input": {"feature": feature, "input": changes}}
    given = Envelope.model_validate(commands[step]).model_dump(exclude_none=True)
    amended = command_named(given["command"]).amended(given["input"], feature, changes)
    return None if amended is None else given | {"input": amended}


def _suggested(
    workspace: Workspace, log: Log, commands: Sequence[Any], error: ModelloError, watch: Watch
) -> Json | None:
    if (step := error.details.get("step")) is None:
        return None
    fix = commands[step]
    for _ in range(4):  # a step may hold several slips
        fix = _replaced(fix, *error.details["suggestion"])
        try:
            evaluate(workspace, log, [*commands[:step], fix], watch, _SECONDS)
        except ModelloError as again:
            if "suggestion" not in again.details or again.details.get("step") != step:
                return None
            error = again
        else:
            return fix
    return None


def _replaced(value: Any, wrong: str, right: str) -> Any:
    if isinstance(value, dict):
        return {
            right if key == wrong else key: item if key == "id" else _replaced(item, wrong, right)
            for key, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [_replaced(item, wrong, right) for item in value]
    if isinstance(value, str):
        return re.sub(rf"(?<![\w.]){re.escape(wrong)}(?![\w.])", lambda _: right, value)
    return value
