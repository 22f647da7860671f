"""One program's view of the open documents."""

import contextlib
import json
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from modello.kernel.base import paging
from modello.kernel.base.errors import ModelloError, listing, quoted
from modello.kernel.base.limits import TIMEOUT
from modello.kernel.document import file_format
from modello.kernel.document.log import FORMAT_VERSION, Log, digest
from modello.kernel.protocol.queries import Query, R, UpgradeQuery
from modello.kernel.workspace import files, recovery
from modello.kernel.workspace.files import Roots
from modello.kernel.workspace.folders import default_root, state_folder
from modello.kernel.workspace.journal import DamagedState, DocumentRecord, Journal
from modello.kernel.workspace.presence import Presence
from modello.kernel.workspace.worker import Watch, Worker

Author = Literal["ai", "person", "script"]
_RETRY_SECONDS = 5.0  # to start another worker, and build up to the feature that stopped the last
_UPGRADES = 16  # logs kept in their upgraded form


@dataclass(frozen=True)
class Snapshot:
    record: DocumentRecord
    log: Log


class Workspace:
    def __init__(
        self, roots: Sequence[Path] = (), *, author: Author = "script", confined: bool = False,
        shared: bool = True, read_only: bool = False, timeout: float = TIMEOUT,
    ) -> None:  # fmt: skip
        """Unless `shared`, documents are private and end with the program."""
        self.roots = Roots(roots or [default_root()], confined)
        self.author, self.read_only = author, read_only
        self.worker = Worker(timeout)
        self.journal = Journal(state_folder() if shared else None)
        self.presence = Presence(self.journal.database, author)
        self._crashing: dict[str, dict[str, ModelloError]] = {}
        self._upgrades: dict[str, tuple[Log, list[str]]] = {}
        self.known_paths: dict[str, Path | None] = {}  # each document's file, as this program last knew it
        self._notices: dict[str | None, list[str]] = {}
        self._told: dict[str, set[str]] = {}
        self._last_crash: tuple[str, str] | None = None

    def __enter__(self) -> "Workspace":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Documents stay in the journal, for the next program."""
        self.presence.close()
        self.journal.database.close()
        self.worker.close()

    def records(self) -> list[DocumentRecord]:
        return [record for record in self.journal.records() if self._sees(record)]

    def record(self, handle: str) -> DocumentRecord:
        record = self.journal.find(handle)
        if record is None or not self._sees(record):
            known = listing(f"{other.handle} ({other.name})" for other in self.records())
            raise ModelloError("unknown_document", f"There is no open document {quoted(handle)}. Open ones: {known}.")
        return record

    def snapshot(self, handle: str, watch: Watch | None = None) -> Snapshot:
        """The document as it is now. From here on this program counts as using it."""
        record, stored = self.stored(handle)
        self.presence.join(handle)
        self.known_paths.setdefault(handle, None if record.renamed else record.path)
        log, changes = self._upgraded(stored, watch)
        self.tell(handle, changes)
        return Snapshot(record, log)

    def stored(self, handle: str) -> tuple[DocumentRecord, Log]:
        """The document as the journal holds it. A damaged record costs it only the edits from there on."""
        record = self.record(handle)
        try:
            return record, self.journal.log(record.state)
        except DamagedState:
            saved = None
            with contextlib.suppress(ModelloError):
                if record.path and digest(data := files.read(record.path)) in record.own_file_digests:
                    saved = file_format.from_bytes(data, record.path.name)
            recovery.recover(self.journal, handle, saved)
        record = self.record(handle)
        return record, self.journal.log(record.state)

    def up_to_date(self, log: Log, watch: Watch | None = None) -> Log:
        """A stored log in today's format."""
        upgraded, changes = self._upgraded(log, watch)
        self.tell(None, [text for text in changes if not any(text in told for told in self._told.values())])
        return upgraded

    def tell(self, handle: str | None, notices: Sequence[str]) -> None:
        """Queues those that a document's user has not had yet. With no handle, they go with the next reply."""
        if notices:
            told = self._told.setdefault(handle, set()) if handle else set()
            waiting = self._notices.setdefault(handle, [])
            waiting += [text for text in notices if text not in told and text not in waiting]
            told.update(notices)

    def take_notices(self, handle: str | None, budget: int = 10**9) -> list[str]:
        """What has happened to a document, or to the journal. Those past the budget in bytes wait for the next time."""
        notices = self._notices.pop(handle, []) + self._notices.pop(None, [])
        with contextlib.suppress(ModelloError):
            notices += recovery.take_notices(self.journal.database, handle, self.author)
        taken = paging.take(notices, budget)
        if rest := notices[len(taken) :]:
            self._notices[handle] = rest
        return taken

    def select(self, handle: str, names: Sequence[str]) -> None:
        """Publishes what the person has selected."""
        self.journal.update(self.record(handle).handle, selection=json.dumps(list(names)))

    def ask(self, query: Query[R], watch: Watch) -> R:
        """Puts a question about a stored log to the worker.

        If one of its features kills the worker, the log counts as failing there, so that the document can still be
        opened and repaired.
        """
        log, tries = query.log, 0
        while True:
            try:
                spare = min(_RETRY_SECONDS, self.worker.timeout / 5)
                return self.worker.ask(query, watch, None, self._crashing.get(log.digest), spare)
            except ModelloError as error:
                feature = error.details.get("feature")
                if (tries := tries + 1) == 3 or not error.details.get("fatal") or feature not in log.positions:
                    raise
                # A crash counts only if it happens again: the worker may have been killed from outside.
                if error.code != "kernel_crashed" or (log.digest, feature) == self._last_crash:
                    self._crashing[log.digest] = {feature: ModelloError(error.code, error.message)}
                self._last_crash = log.digest, feature
                watch.deadline = max(watch.deadline, time.monotonic() + _RETRY_SECONDS)

    def crashing_features(self, log: Log) -> dict[str, ModelloError]:
        return self._crashing.get(log.digest, {})

    def _upgraded(self, log: Log, watch: Watch | None) -> tuple[Log, list[str]]:
        if log.version == FORMAT_VERSION:
            return log, []
        if (result := self._upgrades.get(log.digest)) is None:
            result = self.ask(UpgradeQuery(log), watch or Watch())
            self._upgrades = dict([*self._upgrades.items(), (log.digest, result)][-_UPGRADES:])
            self._crashing[result[0].digest] = self.crashing_features(log)
        return result

    def _sees(self, record: DocumentRecord) -> bool:
        return self.roots.holds(record.path or record.root)
