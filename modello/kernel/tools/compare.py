from pydantic import Field

from modello.kernel.base import paging
from modello.kernel.base.abridging import abridged, shared_page
from modello.kernel.base.errors import Json, ModelloError
from modello.kernel.document.log import Log
from modello.kernel.tools.arguments import PageOffset
from modello.kernel.tools.base import DocumentTool
from modello.kernel.tools.review_packet import log_in, packet
from modello.kernel.workspace.journal import DocumentRecord
from modello.kernel.workspace.worker import Watch
from modello.kernel.workspace.workspace import Workspace

_ALWAYS = ("added", "removed", "changed")


class Compare(DocumentTool):
    """What has changed since a `revision`, the file at `path`, or by default the last save: features, fields and
    parameters, the exact material added and removed and where, requirements before and after, open questions, and who
    made each revision. `draw` adds a picture."""

    tool = "compare"

    revision: int | None = Field(None, ge=0)
    path: str | None = None
    draw: bool = False
    offset: PageOffset = 0

    def run(self, workspace: Workspace, watch: Watch) -> Json:
        snapshot = workspace.snapshot(self.document, watch)
        record = snapshot.record
        against, old, since = self._baseline(workspace, record, watch)
        whole = packet(workspace, workspace.up_to_date(old, watch), snapshot.log, watch, self.draw)
        whole["revisions"] = [
            {key: change[key] for key in ("revision", "author", "summary")}
            for change in workspace.journal.changes(record, record.revision - since)
        ]
        picture = {"image": whole.pop("image")} if "image" in whole else {}
        lists = {key: items for key, items in whole.items() if isinstance(items, list) and (items or key in _ALWAYS)}
        facts = {"revision": record.revision, "against": against}
        facts = abridged(facts | {key: value for key, value in whole.items() if not isinstance(value, list)})
        return facts | shared_page(lists, self.offset, 11_000 - paging.size_of(facts)) | picture

    def _baseline(self, workspace: Workspace, record: DocumentRecord, watch: Watch) -> tuple[str, Log, int]:
        """Its name, its log, and the revision after which the journal's changes lead from it to here."""
        journal = workspace.journal
        if self.path is not None and self.revision is not None:
            raise ModelloError("invalid_input", "Give `revision` or `path`, not both.", field="path")
        if self.path is not None:
            return self.path, log_in(workspace, self.path, watch), record.revision
        if self.revision is not None:
            return f"revision {self.revision}", journal.log_at_revision(record, self.revision), self.revision
        if record.saved_state is None:
            return "the empty document", Log(), -1
        return "the last save", journal.log(record.saved_state), journal.saved_revision(record)
