"""Open documents, shared by every program of one user. A document's states form a tree that undo and redo walk."""

import contextlib
import json
import math
import os
import secrets
import sqlite3
import time
from collections import OrderedDict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

from modello.kernel.base.errors import Json, ModelloError
from modello.kernel.document.delta import NOTHING, difference, patched
from modello.kernel.document.log import Log
from modello.kernel.workspace.database import Database

_CACHED_LOGS = 24
_MOST_SPELLINGS = 4096  # with more, a state that reads is trusted
_RECORDS = """
SELECT d.*, now.digest, now.parent, now.redo, saved.digest AS saved_digest FROM documents d
LEFT JOIN states now ON now.id = d.state LEFT JOIN states saved ON saved.id = d.saved_state
"""


class DamagedState(ModelloError):
    def __init__(self) -> None:
        super().__init__("file_error", "That revision's record in the journal is damaged.")


@dataclass(frozen=True)
class DocumentRecord:
    """A document at one moment."""

    handle: str
    name: str
    root: Path
    path: Path | None
    revision: int
    state: int
    undo_state: int | None
    redo_state: int | None
    saved_state: int | None
    saved: bool
    own_file_digests: tuple[str | None, ...]  # the file as last read or written, and as a killed save may have left it
    selection: list[str]
    renamed: bool  # it has been saved under a new name, which not every program may know

    @property
    def has_unsaved_work(self) -> bool:
        """A new document that nobody has edited has nothing to lose."""
        return not self.saved and (self.path is not None or self.undo_state is not None)


@dataclass(frozen=True)
class Change:
    author: str
    summary: str
    touched: Iterable[str] = ()


class Journal:
    def __init__(self, folder: Path | None) -> None:
        self.database = Database(folder)
        self.transaction = self.database.transaction
        self._logs: OrderedDict[str, Log] = OrderedDict()

    def records(self, where: str = "", *values: object) -> list[DocumentRecord]:
        rows = self.database.rows(f"{_RECORDS} {where} ORDER BY used_at DESC", *values)
        try:
            return list(map(_record, rows))
        except IndexError:  # a column has lost its name
            raise self.database.damaged() from None

    def find(self, handle: str) -> DocumentRecord | None:
        return next(iter(self.records("WHERE d.handle = ?", handle)), None)

    def log(self, state: int) -> Log:
        """Raises `DamagedState` if it, or one that it is an edit of, cannot be read."""
        with self.transaction() as sql:
            chain, log = list[tuple[int, str]](), NOTHING
            link: int | None = state
            while link is not None:
                row = sql.execute("SELECT parent, CAST(digest AS BLOB) FROM states WHERE id = ?", [link]).fetchone()
                if row is None or not (row[0] is None or (isinstance(row[0], int) and row[0] < link)):
                    raise DamagedState
                if (digest := (row[1] or b"").decode(errors="replace")) in self._logs:
                    log = self._logs[digest]
                    break
                chain.append((link, digest))
                link = row[0]
            for remaining, (link, digest) in reversed(list(enumerate(chain))):
                (text,) = sql.execute("SELECT CAST(delta AS BLOB) FROM states WHERE id = ?", [link]).fetchone()
                try:
                    log = patched(log, json.loads(text))
                    if remaining < _CACHED_LOGS // 2:  # the next undos will want these
                        if log.digest != digest and not (log.version == 1 and _matches_other_spelling(log, digest)):
                            raise ValueError("it is not what was committed")
                        self._remember(log, digest)
                except (ValueError, TypeError, LookupError, AttributeError):
                    raise DamagedState from None
            return self._remember(log, chain[0][1] if chain else digest)

    def log_at_revision(self, record: DocumentRecord, revision: int) -> Log:
        query = "SELECT state FROM revisions WHERE handle = ? AND revision = ?"
        for (state,) in self.database.rows(query, record.handle, min(revision, record.revision + 1)):
            return self.log(state)
        raise ModelloError("invalid_input", f"There is no revision {revision}; the document is at {record.revision}.")

    def saved_revision(self, record: DocumentRecord) -> int:
        """The latest revision at which the document was as it is saved."""
        query = "SELECT max(revision) FROM revisions WHERE handle = ? AND state = ?"
        return self.database.rows(query, record.handle, record.saved_state)[0][0] or 0

    def changes(self, record: DocumentRecord, most: int = 200) -> list[Json]:
        """The latest revisions, each with its author, summary and time."""
        query = "SELECT revision, author, summary, at FROM revisions WHERE handle = ? ORDER BY revision DESC LIMIT ?"
        return list(map(dict, self.database.rows(query, record.handle, most)))

    def authors(self, record: DocumentRecord) -> dict[str, str]:
        """Who last made or edited each feature, as far as the journal knows."""
        query = """WITH RECURSIVE line AS (SELECT id, parent, author, touched FROM states WHERE id = ? UNION
            SELECT s.id, s.parent, s.author, s.touched FROM states s JOIN line ON s.id = line.parent)
            SELECT author, touched FROM line ORDER BY id"""
        return {name: author for author, touched in self.database.rows(query, record.state) for name in _names(touched)}

    def create(self, name: str, root: Path, log: Log, change: Change) -> str:
        handle = f"doc-{secrets.token_hex(4)}"
        statement = "INSERT INTO documents (handle, name, root, revision, state, used_at) VALUES (?, ?, ?, 0, 0, 0)"
        with self.transaction(write=True):
            self.database.write(statement, handle, name, str(root))
            self.add_revision(handle, 0, self.add_state(handle, None, log, change), change)
        return handle

    def commit(self, record: DocumentRecord, log: Log, change: Change) -> int:
        """Returns the new state. The caller holds the write transaction in which it read `record`."""
        with self.transaction(write=True):
            state = self.add_state(record.handle, record.state, log, change)
            self.add_revision(record.handle, record.revision + 1, state, change)
        return state

    def move(self, record: DocumentRecord, state: int, author: str) -> str:
        """Undoes or redoes by going to a neighbouring state. Returns the summary of the change between the two."""
        backwards = state == record.undo_state
        with self.transaction(write=True) as sql:
            if backwards:
                sql.execute("UPDATE states SET redo = ? WHERE id = ?", [record.state, state])
            (summary,) = sql.execute("SELECT summary FROM states WHERE id = ?", [max(state, record.state)]).fetchone()
            change = Change(author, f"{'Undo' if backwards else 'Redo'}: {summary}")
            self.add_revision(record.handle, record.revision + 1, state, change)
        return summary

    def update(self, handle: str, **columns: object) -> None:
        assignments = ", ".join(f"{column} = ?" for column in columns)
        self.database.write(f"UPDATE documents SET {assignments} WHERE handle = ?", *columns.values(), handle)

    def delete(self, handle: str) -> None:
        self.database.write("DELETE FROM documents WHERE handle = ?", handle)

    def count_unknown_command(self, place: Path, command: str) -> None:
        statement = "INSERT INTO unknown_commands VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET count = count + 1"
        self.database.write(statement, str(place), command)

    def unknown_commands(self) -> list[tuple[Path, str, int]]:
        """What models asked for and did not find: the document's file or root, the command, and how often."""
        rows = self.database.rows("SELECT * FROM unknown_commands")
        return [(Path(place), command, count) for place, command, count in rows]

    def add_state(self, handle: str, parent: int | None, log: Log, change: Change) -> int:
        """Stores a log as its difference from its parent's."""
        delta = json.dumps(difference(NOTHING if parent is None else self.log(parent), log))
        values = handle, parent, log.digest, delta, change.author, change.summary, json.dumps(list(change.touched))
        columns = "handle, parent, digest, delta, author, summary, touched"
        self._remember(log, log.digest)
        return self.database.write(f"INSERT INTO states ({columns}) VALUES (?, ?, ?, ?, ?, ?, ?)", *values)

    def add_revision(self, handle: str, revision: int, state: int, change: Change) -> None:
        """Makes a state the document's present one. The caller holds a write transaction."""
        self.update(handle, revision=revision, state=state, used_at=(now := time.time()))
        values = handle, revision, state, change.author, change.summary, now
        self.database.write("INSERT INTO revisions VALUES (?, ?, ?, ?, ?, ?)", *values)

    def _remember(self, log: Log, digest: str) -> Log:
        self._logs[digest] = log
        self._logs.move_to_end(digest)
        if len(self._logs) > _CACHED_LOGS:
            self._logs.popitem(last=False)
        return log


def _matches_other_spelling(log: Log, digest: str) -> bool:
    """Format 1 stored no change from 10 to 10.0, so a state's digest may be that of another spelling."""
    spellings = [
        (int(value), float(value)) if not isinstance(value, str) and value == int(value) else (value,)
        for value in log.parameters.values()
    ]
    if math.prod(map(len, spellings)) > _MOST_SPELLINGS:
        return True
    tried = (dict(zip(log.parameters, values, strict=True)) for values in product(*spellings))
    return any(replace(log, parameters=parameters).digest == digest for parameters in tried)


def _names(text: object) -> list[str]:
    """A list that only adds detail, so one that is damaged counts as empty."""
    with contextlib.suppress(ValueError, TypeError):
        return [str(name) for name in json.loads(str(text))]
    return []


def _record(row: sqlite3.Row) -> DocumentRecord:
    return DocumentRecord(
        handle=row["handle"],
        name=str(row["name"]),
        root=Path(str(row["root"])),
        path=row["path"] and Path(str(row["path"])),
        revision=row["revision"],
        state=row["state"],
        undo_state=row["parent"],
        redo_state=row["redo"],
        saved_state=row["saved_state"],
        saved=row["digest"] == row["saved_digest"] and row["path"] is not None and os.path.isfile(row["path"]),
        own_file_digests=(row["file_digest"], row["next_file_digest"]),
        selection=_names(row["selection"]),
        renamed=bool(row["renamed"]),
    )
