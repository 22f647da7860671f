"""What a tool is: a model of its arguments, whose docstring the AI reads, and a `run`."""

from typing import Any, ClassVar, Literal

from modello.kernel.base.errors import Json
from modello.kernel.document.fields import Input
from modello.kernel.document.log import Log
from modello.kernel.protocol.queries import Query
from modello.kernel.workspace.worker import Watch
from modello.kernel.workspace.workspace import Workspace


class Tool(Input):
    tool: ClassVar[str]
    kind: ClassVar[Literal["read", "document", "write"]] = "read"

    def run(self, workspace: Workspace, watch: Watch) -> Json:
        """The result, without `ok`. PNG bytes go under `image`."""
        raise NotImplementedError


class DocumentTool(Tool):
    document: str


class QueryTool(DocumentTool):
    """A tool whose result is the worker's answer to one query."""

    def query(self, log: Log) -> Query[Any]:
        raise NotImplementedError

    def run(self, workspace: Workspace, watch: Watch) -> Json:
        snapshot = workspace.snapshot(self.document, watch)
        return {"revision": snapshot.record.revision, **workspace.ask(self.query(snapshot.log), watch)}
