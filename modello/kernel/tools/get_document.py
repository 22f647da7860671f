import contextlib

from modello.kernel import paging
from modello.kernel.document.log import Entry, Log
from modello.kernel.document.parameters import evaluate_all
from modello.kernel.errors import Json, ModelloError
from modello.kernel.limits import MAX_REPLY_BYTES
from modello.kernel.tools.base import Offset, Tool
from modello.kernel.workspace.journal import Record
from modello.kernel.workspace.worker import Watch
from modello.kernel.workspace.workspace import Workspace


class GetDocument(Tool):
    """A document's parameters, bodies and features, and what the person has selected in the app.
    Without `document`, lists the open documents."""

    tool = "get_document"

    document: str | None = None
    offset: Offset = 0

    def run(self, workspace: Workspace, watch: Watch) -> Json:
        if self.document is None:
            listed = paging.page("documents", workspace.records(), self.offset, 9000, lambda r: _heading(workspace, r))
            return listed | {"roots": [str(root) for root in workspace.roots.folders]}
        snapshot = workspace.snapshot(self.document)
        log = snapshot.log
        result = _heading(workspace, snapshot.record) | {"parameters": _parameters(log)}
        result |= workspace.ask("overview", log, watch) | paging.summary("selection", snapshot.record.selection, 1000)
        result["feature_count"] = len(log.features)
        room = MAX_REPLY_BYTES - 300 - paging.size_of(result)
        return result | paging.page("features", log.features, self.offset, room, Entry.to_json)


def _heading(workspace: Workspace, record: Record) -> Json:
    return {
        "document": record.handle, "name": record.name, "path": record.path and str(record.path),
        "revision": record.revision, "saved": record.saved, "also_open_for": workspace.presence.others(record.handle),
    }  # fmt: skip


def _parameters(log: Log) -> Json:
    values = {}
    with contextlib.suppress(ModelloError):  # a stored document may be broken, and says so in its problems
        values = {name: round(quantity.value, 9) for name, quantity in evaluate_all(log.parameters).items()}
    return {
        name: {"value": values.get(name)} | ({"expression": source} if isinstance(source, str) else {})
        for name, source in log.parameters.items()
    }
