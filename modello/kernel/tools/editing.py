"""Transactions: making them, trying them, and taking them back."""

import contextlib
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, WithJsonSchema

from modello.kernel.base.errors import Json, ModelloError
from modello.kernel.base.limits import MAX_COMMANDS
from modello.kernel.document.fields import InputProblem
from modello.kernel.document.validation import check_plain
from modello.kernel.tools.arguments import decoded, decoded_list, without_blanks
from modello.kernel.tools.base import DocumentTool
from modello.kernel.workspace import transactions
from modello.kernel.workspace.fixes import with_fix
from modello.kernel.workspace.preconditions import Precondition
from modello.kernel.workspace.worker import Watch
from modello.kernel.workspace.workspace import Workspace

_COMMAND = {
    "type": "object",
    "properties": {
        "command": {"type": "string", "description": "Such as feature.block."},
        "id": {"type": "string", "description": "Names the feature and its faces: base gives base.top."},
        "before": {"type": "string", "description": "Insert before this feature."},
        "input": {"type": "object"},
    },
    "required": ["command"],
}


def _commands(value: Any) -> Any:
    if isinstance(decoded(value), str):
        raise ValueError("expected a list of commands, or that list as valid JSON text")
    if len(listed := decoded_list(value)) > MAX_COMMANDS:
        raise InputProblem(ModelloError("limit_exceeded", f"one call may have at most {MAX_COMMANDS} commands"))
    commands = list(map(_with_decoded_input, listed))
    for command in commands:
        try:
            check_plain(command)
        except ModelloError as error:
            raise InputProblem(error) from None
    return without_blanks(commands)


def _with_decoded_input(value: Any, depth: int = 2) -> Any:
    """An edit has an input within its input."""
    value = decoded(value)
    if depth and isinstance(value, dict) and "input" in value:
        return value | {"input": _with_decoded_input(value["input"], depth - 1)}
    return value


Commands = Annotated[
    list[Any], Field(min_length=1), BeforeValidator(_commands),
    WithJsonSchema({"type": "array", "items": _COMMAND}),
]  # fmt: skip


class _Transaction(DocumentTool):
    commands: Commands

    def explained(self, workspace: Workspace, watch: Watch, attempt: Callable[[], Json]) -> Json:
        try:
            return attempt()
        except ModelloError as error:
            if "step" in error.details:
                snapshot = workspace.snapshot(self.document, watch)
                if error.code == "unknown_command" and not workspace.read_only:
                    with contextlib.suppress(ModelloError):
                        place = snapshot.record.path or snapshot.record.root
                        workspace.journal.count_unknown_command(place, error.details["command"])
                error = with_fix(workspace, snapshot.log, self.commands, error, watch)
            raise error.reworded(f"{error.message} Nothing changed.", step=None, feature=None) from None


class _Change(DocumentTool):
    expect_revision: int | None = Field(None, description="Fail if the document is no longer at this revision.")
    request_id: str | None = Field(None, max_length=200, description="Repeating it returns the first result.")

    @property
    def expected(self) -> Precondition:
        return Precondition(self.expect_revision, self.request_id)


class Execute(_Change, _Transaction):
    """Runs modelling commands as one all-or-nothing transaction and one undo step; send many at once.
    describe_commands gives each command's input. Returns the exact volume and each body's box.
    A failure changes nothing, names the step and the cause, and may hold a tried `fix` to use in that step's place."""

    tool, kind = "execute", "write"

    def run(self, workspace: Workspace, watch: Watch) -> Json:
        attempt = partial(transactions.execute, workspace, self.document, self.commands, self.expected, watch)
        return self.explained(workspace, watch, attempt)


class Preview(_Transaction):
    """Returns what execute would for these commands, and changes nothing."""

    tool = "preview"

    def run(self, workspace: Workspace, watch: Watch) -> Json:
        def attempt() -> Json:
            snapshot = workspace.snapshot(self.document, watch)
            outcome = transactions.evaluate(workspace, snapshot.log, self.commands, watch)
            return {"revision": snapshot.record.revision} | outcome.result

        return self.explained(workspace, watch, attempt)


class Undo(_Change):
    """Takes back the last transaction, whoever made it."""

    tool, kind = "undo", "write"

    def run(self, workspace: Workspace, watch: Watch) -> Json:
        return transactions.travel(workspace, self.document, True, self.expected)


class Redo(_Change):
    """Makes the last undone transaction again."""

    tool, kind = "redo", "write"

    def run(self, workspace: Workspace, watch: Watch) -> Json:
        return transactions.travel(workspace, self.document, False, self.expected)
