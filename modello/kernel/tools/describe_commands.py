from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from modello.kernel.base import paging
from modello.kernel.base.errors import Json, ModelloError
from modello.kernel.features import manual, signatures
from modello.kernel.features.base import Command
from modello.kernel.features.registry import command_named, commands
from modello.kernel.tools.arguments import decoded_list
from modello.kernel.tools.base import Tool
from modello.kernel.workspace.worker import Watch
from modello.kernel.workspace.workspace import Workspace

_REPLY_BYTES = 11_700


def _names(value: Any) -> Any:
    items = decoded_list(value)
    return [part for item in items for part in (item.replace(",", " ").split() if isinstance(item, str) else [item])]


class DescribeCommands(Tool):
    """The commands that execute takes: one line for each or, with `names`, their inputs and a working example."""

    tool = "describe_commands"

    names: Annotated[list[str], BeforeValidator(_names)] = Field(default_factory=list, max_length=200)

    def run(self, workspace: Workspace, watch: Watch) -> Json:
        if not self.names:
            return {"commands": [{"name": name, "summary": manual.summary(c)} for name, c in commands().items()]}
        wanted, unknown = _looked_up(self.names)
        extra = paging.summary("unknown", unknown, 1500) if unknown else {}
        full = [manual.describe(command) for command in wanted]
        if paging.size_of({"commands": full} | extra) <= _REPLY_BYTES:
            return {"commands": full} | extra
        result: Json = {
            "commands": [],
            "legend": signatures.LEGEND,
            "ask_again_for": [c.command for c in wanted],
        } | extra
        for described in full:
            short = described | {"schema": signatures.shortened(described["schema"])}
            if paging.size_of(result) + paging.size_of(short) <= _REPLY_BYTES:
                result["commands"].append(short)
                result["ask_again_for"].remove(short["name"])
        return {key: value for key, value in result.items() if value}


def _looked_up(names: list[str]) -> tuple[list[type[Command]], list[str]]:
    """One wrong name among several does not cost the others. A feature's prefix may be left out."""
    found: dict[type[Command], None] = {}
    refusals = []
    for name in dict.fromkeys(names):
        try:
            found[command_named(f"feature.{name}" if f"feature.{name}" in commands() else name)] = None
        except ModelloError as error:
            refusals.append(error)
    if not found:
        raise refusals[0]
    return list(found), [error.message for error in refusals]
