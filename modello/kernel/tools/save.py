from pydantic import Field

from modello.kernel.document.file_format import EXTENSION
from modello.kernel.errors import Json, ModelloError
from modello.kernel.tools.base import DocumentTool
from modello.kernel.workspace import storage
from modello.kernel.workspace.worker import Watch
from modello.kernel.workspace.workspace import Workspace


class Save(DocumentTool):
    """Saves the document as a .modello file, which the desktop app opens."""

    tool, kind = "save", "write"

    path: str | None = Field(None, description="Default: the document's own file.")
    overwrite: bool = False

    def run(self, workspace: Workspace, watch: Watch) -> Json:
        record = workspace.record(self.document)
        if not (self.path or record.path):
            raise ModelloError("invalid_input", f"The document has no file yet. Give a path, such as part{EXTENSION}.")
        path = workspace.roots.resolve(self.path or record.path or "")
        if not storage.is_document(path):
            raise ModelloError("file_error", f"{path.name} does not end in {EXTENSION}.")
        record = storage.save(workspace, self.document, path, self.overwrite)
        return {"revision": record.revision, "path": str(path), "saved": record.saved}
