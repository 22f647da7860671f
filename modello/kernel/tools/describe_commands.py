from typing import Annotated

from pydantic import BeforeValidator

from modello.kernel import paging
from modello.kernel.errors import Json
from modello.kernel.features import reference
from modello.kernel.features.registry import command_named, commands
from modello.kernel.tools.base import Tool, decoded_list
from modello.kernel.workspace.worker import Watch
from modello.kernel.workspace.workspace import Workspace


class DescribeCommands(Tool):
    """The commands that execute takes: one line for each or, with `names`, their inputs and a working example."""

    tool = "describe_commands"

    names: Annotated[list[str], BeforeValidator(decoded_list)] = []

    def run(self, workspace: Workspace, watch: Watch) -> Json:
        if not self.names:
            return {"commands": [{"name": name, "summary": reference.summary(c)} for name, c in commands().items()]}
        wanted = [command_named(name) for name in dict.fromkeys(self.names)]
        shown = paging.take(wanted, 11_000, reference.describe)
        rest = [command.command for command in wanted[len(shown) :]]
        return {"commands": shown} | ({"ask_again_for": rest} if rest else {})
