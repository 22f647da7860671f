"""The window's documents. It watches the journal, so an edit looks the same whoever made it."""

import contextlib
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import platformdirs
from PySide6.QtCore import QObject, Signal

from modello.app.jobs import Failed, Lane, ignore
from modello.kernel.base.errors import Json, ModelloError
from modello.kernel.document.log import Log
from modello.kernel.tools import dispatch
from modello.kernel.workspace import storage
from modello.kernel.workspace.files import Roots
from modello.kernel.workspace.folders import default_root
from modello.kernel.workspace.journal import DocumentRecord
from modello.kernel.workspace.worker import Watch
from modello.kernel.workspace.workspace import Workspace

_POLL_SECONDS = 0.03
_LIST_SECONDS = 0.4
WHO = {"ai": "AI", "person": "You", "script": "Script"}


@dataclass(frozen=True)
class DocumentState:
    record: DocumentRecord
    log: Log
    authors: dict[str, str] = field(default_factory=dict)
    changes: list[Json] = field(default_factory=list)  # the latest first


@dataclass(frozen=True)
class Listed:
    """A document of the journal, open in this window or not."""

    record: DocumentRecord
    others: list[str]  # the authors of the other running programs that use it


class WindowSession(QObject):
    changed = Signal()  # the current document, or which one is current
    switched = Signal()  # comes before `changed` when another document becomes current
    listed = Signal()
    noticed = Signal(str)  # what an upgrade or a damaged journal has done to a document
    lost = Signal(str)  # the journal no longer has the current document

    def __init__(self, root: Path | None = None) -> None:
        super().__init__()
        self._root_is_chosen = root is not None or Path.cwd() not in (Path.home(), Path(Path.cwd().anchor))
        self.workspace = Workspace([root or default_root()], author="person")
        self.lane = Lane(self)
        self.handles: list[str] = []  # the window's tabs
        self.document: DocumentState | None = None
        self.listing: list[Listed] = []
        self._current: str | None = None
        self._seen: DocumentRecord | None = None
        self._reading = threading.Lock()
        self._stop = threading.Event()
        self._watcher = threading.Thread(target=self._watch, daemon=True, name="modello-journal")
        self._watcher.start()

    @property
    def log(self) -> Log:
        return self.document.log if self.document else Log()

    def start(self, done: Callable[[list[str]], object]) -> None:
        """`done` gets the documents with unsaved work that a window has left behind."""

        def work(_: Watch) -> list[str]:
            left = []
            for record in self.workspace.records():
                authors = {change["author"] for change in self.workspace.journal.changes(record)}
                if "person" in authors and not self.workspace.presence.others(record.handle):
                    if record.has_unsaved_work:
                        left.append(record.handle)
                    elif authors == {"person"} and record.revision == 0 and record.path is None:
                        storage.close(self.workspace, record.handle, discard=False)  # a killed window's empty tab
            for handle in left:
                self.workspace.presence.join(handle)
            return left

        self.lane.submit(work, done, lambda _: done([]), label="Starting")

    def new(self) -> None:
        def work(watch: Watch) -> str:
            self._choose_root()
            return self._started(dispatch.run(self.workspace, "new_document", {}, watch))

        self.lane.submit(work, self.show)

    def open(self, path: Path, done: Callable[[], object] = ignore, failed: Failed | None = None) -> None:
        def work(watch: Watch) -> str:
            if storage.is_document(path):  # its tab shows at once, and building follows
                return storage.open_file(self.workspace, self.workspace.roots.resolve(path))
            self._choose_root()
            return self._started(dispatch.run(self.workspace, "open_document", {"path": str(path)}, watch))

        def opened(handle: str) -> None:
            self.show(handle, replace_blank=True)
            done()

        self.lane.submit(work, opened, failed, label=f"Opening {path.name}")

    def show(self, handle: str, replace_blank: bool = False) -> None:
        record = self.document and self.document.record
        if handle not in self.handles:
            self.handles.append(handle)
        self._current = handle
        self.lane.submit(lambda _: self.refresh(listing=True))
        if replace_blank and record and record.handle != handle and record.revision == 0 and record.path is None:
            self.close_document(record.handle, discard=False, failed=ignore)

    def close_document(
        self, handle: str, discard: bool, done: Callable[[], object] = ignore, failed: Failed | None = None
    ) -> None:
        def work(_: Watch) -> None:
            with self._reading:
                if self.workspace.journal.find(handle):
                    self.workspace.select(handle, [])
                    storage.close(self.workspace, handle, discard)
                if self._current == handle:
                    self._current = self._seen = None

        def closed(_: None) -> None:
            self.handles = [other for other in self.handles if other != handle]
            if self._current is None and self.handles:
                self.show(self.handles[-1])
            self.listed.emit()
            done()

        self.lane.submit(work, closed, failed, label="Closing")

    def call(
        self, tool: str, done: Callable[[Json], object] = ignore, failed: Failed | None = None,
        *, label: str = "Working", key: str | None = None, **arguments: object,
    ) -> None:  # fmt: skip
        """Runs a tool on the current document."""
        if self.document:
            given = {"document": self.document.record.handle} | arguments
            self.lane.submit(partial(self._run, tool, given), done, failed, label=label, key=key)

    def execute(
        self, commands: Sequence[Json], done: Callable[[Json], object] = ignore, failed: Failed | None = None,
        premise: Callable[[Log], object] | None = None,
    ) -> None:  # fmt: skip
        """`premise` raises if the log is no longer what the commands were written for. No edit can slip in after it."""
        if not self.document:
            return
        handle = self.document.record.handle

        def work(watch: Watch) -> Json:
            while True:
                snapshot, arguments = self.workspace.snapshot(handle), {"document": handle, "commands": commands}
                if premise is None:
                    return self._run("execute", arguments, watch)
                self.refresh()
                premise(snapshot.log)
                try:
                    return self._run("execute", arguments | {"expect_revision": snapshot.record.revision}, watch)
                except ModelloError as error:
                    if error.code != "stale_revision":
                        raise

        def report(error: ModelloError) -> None:
            self.lane.failed.emit(error.with_details(commands=list(commands)))  # which its fix amends

        self.lane.submit(work, done, failed or report, label="Building")

    def after(self, action: Callable[[], object]) -> None:
        """Runs it once the jobs that are waiting now are done."""
        self.lane.submit(lambda _: None, lambda _: action())

    def move_to(self, folder: Path) -> None:
        """Puts the current, never saved document under another root, and later new ones too."""
        if document := self.document:

            def work(_: Watch) -> None:
                self.workspace.roots, self._root_is_chosen = Roots([folder], confined=False), True
                self.workspace.journal.update(document.record.handle, root=str(self.workspace.roots.folders[0]))
                self.refresh()

            self.lane.submit(work)

    def refresh(self, listing: bool = False) -> None:
        """Reads the journal, which may have to wait, so never on the window's thread."""
        with self._reading:
            journal = self.workspace.journal
            if listing:
                found = [Listed(_plain(r), self.workspace.presence.others(r.handle)) for r in journal.records()]
                self.lane.post(partial(self._take_listing, found))
            if (handle := self._current) is None:
                return
            if (record := journal.find(handle)) is None:
                self._current = None
                self.lane.post(partial(self.lost.emit, handle))
            elif _plain(record) != self._seen:
                snapshot = self.workspace.snapshot(handle)
                record = snapshot.record
                document = DocumentState(record, snapshot.log, journal.authors(record), journal.changes(record))
                self._seen = _plain(record)
                self.lane.post(partial(self._take, document))
                self._pass_on(self.workspace.take_notices(handle))

    def close(self) -> None:
        self._stop.set()
        self.lane.close()
        self._watcher.join(2)
        self.workspace.close()

    def _run(self, tool: str, arguments: Json, watch: Watch) -> Json:
        result = dispatch.run(self.workspace, tool, arguments, watch)
        self.refresh(listing=tool == "save")
        self._pass_on(result.get("notices", []))
        return result

    def _started(self, result: Json) -> str:
        self._pass_on(result.get("notices", []))
        return result["document"]

    def _pass_on(self, notices: list[str]) -> None:
        if notices:
            self.lane.post(partial(self.noticed.emit, "\n\n".join(notices)))

    def _choose_root(self) -> None:
        """Started from a launcher, the working folder says nothing, so new documents go where the AI last worked."""
        if not self._root_is_chosen:
            records = self.workspace.records()
            made_by_ai = (r.root for r in records if self.workspace.journal.changes(r, 1 << 30)[-1]["author"] == "ai")
            folder = next(filter(Path.is_dir, made_by_ai), platformdirs.user_documents_path() / "Modello")
            with contextlib.suppress(OSError):
                folder.mkdir(parents=True, exist_ok=True)
                self.workspace.roots = Roots([folder], confined=False)

    def _watch(self) -> None:
        listed_at = 0.0
        while not self._stop.wait(_POLL_SECONDS):
            if due := time.monotonic() - listed_at > _LIST_SECONDS:
                listed_at = time.monotonic()
            with contextlib.suppress(ModelloError):  # the person's next action reports a journal that cannot be used
                self.refresh(listing=due)

    def _take(self, document: DocumentState) -> None:
        earlier, self.document = self.document, document
        if earlier is None or earlier.record.handle != document.record.handle:
            self.switched.emit()
        self.changed.emit()

    def _take_listing(self, listing: list[Listed]) -> None:
        if listing != self.listing:
            self.listing = listing
            self.listed.emit()


def _plain(record: DocumentRecord) -> DocumentRecord:
    """The record without its selection, which this window sets itself."""
    return replace(record, selection=[])
