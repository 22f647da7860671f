"""Starting and ending work on a document."""

from pydantic import Field

from modello.kernel.base.errors import Json
from modello.kernel.protocol.queries import OverviewQuery
from modello.kernel.tools.base import DocumentTool, Tool
from modello.kernel.workspace import storage, transactions
from modello.kernel.workspace.worker import Watch
from modello.kernel.workspace.workspace import Workspace


class NewDocument(Tool):
    """Starts an empty document and returns its handle, which the other tools take as `document`."""

    tool, kind = "new_document", "document"

    name: str = Field("Untitled", max_length=200)

    def run(self, workspace: Workspace, watch: Watch) -> Json:
        return {"document": storage.create(workspace, self.name), "revision": 0}


class OpenDocument(Tool):
    """Opens a .modello file (joining it if the app or another agent has it open), or starts a new document from a
    STEP, IGES or BREP file."""

    tool, kind = "open_document", "document"

    path: str

    def run(self, workspace: Workspace, watch: Watch) -> Json:
        path = workspace.roots.resolve(self.path)
        if storage.is_document(path):
            snapshot = workspace.snapshot(storage.open_file(workspace, path), watch)
            record, shown = snapshot.record, dict(workspace.ask(OverviewQuery(snapshot.log), watch))
        else:
            outcome = transactions.imported(workspace, path, watch)
            record, shown = (
                workspace.record(storage.create(workspace, path.stem, outcome.log, "Import")),
                outcome.result,
            )
        return {"document": record.handle, "revision": record.revision, "saved": record.saved, **shown}


class CloseDocument(DocumentTool):
    """Closes a document. With unsaved changes it fails unless `discard` is set."""

    tool, kind = "close_document", "document"

    discard: bool = False

    def run(self, workspace: Workspace, watch: Watch) -> Json:
        others = storage.close(workspace, self.document, self.discard)
        return {"closed": not others} | ({"still_open_for": others} if others else {})
