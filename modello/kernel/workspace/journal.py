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

from modello.kernel.base.errors import Json, ModelloError, listing, quoted
from modello.kernel.document.delta import NOTHING, difference, patched
from modello.kernel.document.log import Log
from modello.kernel.workspace.database import Database

_CACHED_LOGS = 24
_MOST_SPELLINGS = 4096  # with more, a state that reads is trusted
_NOTICE_SECONDS = 30 * 86400
_RECORDS = """
SELECT d.*, now.digest, now.parent, now.redo, saved.digest AS saved_digest FROM documents d
LEFT JOIN states now ON now.id = d.state LEFT JOIN states saved ON saved.id = d.saved_state
"""


class DamagedState(ModelloError):
    def __init__(self) -> None:
        super().__init__("file_error", "That revision's record in the journal is damaged.")


@dataclass(frozen=True)
class Record:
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

    def records(self, where: str = "", *values: object) -> list[Record]:
        with self.transaction() as sql:
            rows = sql.execute(f"{_RECORDS} {where} ORDER BY used_at DESC", values).fetchall()
        try:
            return list(map(_record, rows))
        except IndexError:  # a column has lost its name
            raise self.database.damaged() from None

    def find(self, handle: str) -> Record | None:
        return next(iter(self.records("WHERE d.handle = ?", handle)), None)

    def at_path(self, path: Path) -> Record | None:
        return next(iter(self.records("WHERE d.path = ?", str(path))), None)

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
                        if log.digest != digest and not (log.version == 1 and _is_respelt(log, digest)):
                            raise ValueError("it is not what was committed")
                        self._remember(log, digest)
                except (ValueError, TypeError, LookupError, AttributeError):
                    raise DamagedState from None
            return self._remember(log, chain[0][1] if chain else digest)

    def recover(self, handle: str, saved: Log | None) -> None:
        """Takes a document whose state is damaged back to its latest sound revision, and leaves a notice.

        `saved` is what its file holds, which stands in for the state in which it was saved.
        """
        with self.transaction(write=True) as sql:
            record = self.find(handle)
            if record is None or self._is_sound(record.state):
                return
            query = "SELECT revision, state FROM revisions WHERE handle = ? ORDER BY revision DESC"
            rows = sql.execute(query, [handle]).fetchall()
            usable = (row for row in rows if self._is_sound(row[1]) or (saved and row[1] == record.saved_state))
            revision, state = next(usable, (-1, None))
            change = Change("journal", f"Recover revision {revision}" if state else "Recover")
            if state is None or not self._is_sound(state):
                state = self._add_state(sql, handle, None, NOTHING, saved or Log(), change)
                self.update(handle, saved_state=state if saved else None)
            sql.execute("UPDATE states SET redo = NULL WHERE id = ?", [state])
            sql.execute("DELETE FROM requests WHERE handle = ?", [handle])  # their results may no longer hold
            self._point(sql, handle, record.revision + 1, state, change)
            lost = listing(
                entry["summary"] for entry in self.changes(record) if revision < entry["revision"] <= record.revision
            )
            place = f"as it was at revision {revision}" if revision >= 0 else "as it is saved" if saved else "empty"
            text = f"A record in the journal was damaged, so {record.name} is now {place}. Lost: {lost}."
            sql.execute("INSERT INTO notices (handle, text, at) VALUES (?, ?, ?)", [handle, text, time.time()])

    def take_notices(self, handle: str | None, author: str) -> list[str]:
        """Those about a document or the whole journal that this kind of program has not had yet."""
        untold = "(handle IS NULL OR handle = ?) AND NOT instr(told, ?) AND at > ?"
        values = [handle, author, time.time() - _NOTICE_SECONDS]
        with self.transaction() as sql:
            texts = [text for (text,) in sql.execute(f"SELECT text FROM notices WHERE {untold}", values)]
        if texts:
            with self.transaction(write=True) as sql:
                sql.execute(f"UPDATE notices SET told = told || ' ' || ? WHERE {untold}", [author, *values])
        return texts

    def log_at_revision(self, record: Record, revision: int) -> Log:
        with self.transaction() as sql:
            row = sql.execute(
                "SELECT state FROM revisions WHERE handle = ? AND revision = ?",
                [record.handle, min(revision, record.revision + 1)],
            ).fetchone()
        if row is None:
            raise ModelloError(
                "invalid_input", f"There is no revision {revision}; the document is at {record.revision}."
            )
        return self.log(row[0])

    def saved_revision(self, record: Record) -> int:
        """The latest revision at which the document was as it is saved."""
        query = "SELECT max(revision) FROM revisions WHERE handle = ? AND state = ?"
        with self.transaction() as sql:
            return sql.execute(query, [record.handle, record.saved_state]).fetchone()[0] or 0

    def changes(self, record: Record, most: int = 200) -> list[Json]:
        """The latest revisions, each with its author, summary and time."""
        query = "SELECT revision, author, summary, at FROM revisions WHERE handle = ? ORDER BY revision DESC LIMIT ?"
        with self.transaction() as sql:
            return list(map(dict, sql.execute(query, [record.handle, most])))

    def authors(self, record: Record) -> dict[str, str]:
        """Who last made or edited each feature, as far as the journal knows."""
        query = """WITH RECURSIVE line AS (SELECT id, parent, author, touched FROM states WHERE id = ? UNION
            SELECT s.id, s.parent, s.author, s.touched FROM states s JOIN line ON s.id = line.parent)
            SELECT author, touched FROM line ORDER BY id"""
        with self.transaction() as sql:
            return {name: author for author, touched in sql.execute(query, [record.state]) for name in _names(touched)}

    def create(self, name: str, root: Path, log: Log, change: Change) -> str:
        handle = f"doc-{secrets.token_hex(4)}"
        with self.transaction(write=True) as sql:
            sql.execute(
                "INSERT INTO documents (handle, name, root, revision, state, used_at) VALUES (?, ?, ?, 0, 0, 0)",
                [handle, name, str(root)],
            )
            self._point(sql, handle, 0, self._add_state(sql, handle, None, NOTHING, log, change), change)
        return handle

    def commit(self, record: Record, log: Log, change: Change) -> int:
        """Returns the new state. The caller holds the write transaction in which it read `record`."""
        with self.transaction(write=True) as sql:
            state = self._add_state(sql, record.handle, record.state, self.log(record.state), log, change)
            self._point(sql, record.handle, record.revision + 1, state, change)
        return state

    def move(self, record: Record, state: int, author: str) -> str:
        """Undoes or redoes by going to a neighbouring state. Returns the summary of the change between the two."""
        backwards = state == record.undo_state
        with self.transaction(write=True) as sql:
            if backwards:
                sql.execute("UPDATE states SET redo = ? WHERE id = ?", [record.state, state])
            (summary,) = sql.execute("SELECT summary FROM states WHERE id = ?", [max(state, record.state)]).fetchone()
            change = Change(author, f"{'Undo' if backwards else 'Redo'}: {summary}")
            self._point(sql, record.handle, record.revision + 1, state, change)
        return summary

    def update(self, handle: str, **columns: object) -> None:
        with self.transaction(write=True) as sql:
            assignments = ", ".join(f"{column} = ?" for column in columns)
            sql.execute(f"UPDATE documents SET {assignments} WHERE handle = ?", [*columns.values(), handle])

    def delete(self, handle: str) -> None:
        with self.transaction(write=True) as sql:
            sql.execute("DELETE FROM documents WHERE handle = ?", [handle])

    def earlier_result(self, handle: str, request_id: str | None, digest: str) -> Json | None:
        if request_id is None:
            return None
        with self.transaction() as sql:
            row = sql.execute(
                "SELECT digest, result FROM requests WHERE handle = ? AND id = ?", [handle, request_id]
            ).fetchone()
        if row and row["digest"] != digest:
            raise ModelloError(
                "invalid_input", f"The request_id {quoted(request_id)} was used for another request. Use a new one."
            )
        return row and json.loads(row["result"])

    def store_result(self, handle: str, request_id: str | None, digest: str, result: Json) -> None:
        if request_id is not None:
            with self.transaction(write=True) as sql:
                sql.execute(
                    "INSERT INTO requests VALUES (?, ?, ?, ?)", [handle, request_id, digest, json.dumps(result)]
                )

    def count_unknown_command(self, place: Path, command: str) -> None:
        with self.transaction(write=True) as sql:
            sql.execute(
                "INSERT INTO unknown_commands VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET count = count + 1",
                [str(place), command],
            )

    def unknown_commands(self) -> list[tuple[Path, str, int]]:
        """What models asked for and did not find: the document's file or root, the command, and how often."""
        with self.transaction() as sql:
            return [
                (Path(place), command, count) for place, command, count in sql.execute("SELECT * FROM unknown_commands")
            ]

    def _is_sound(self, state: int) -> bool:
        try:
            self.log(state)
        except DamagedState:
            return False
        return True

    def _add_state(
        self, sql: sqlite3.Connection, handle: str, parent: int | None, old: Log, new: Log, change: Change
    ) -> int:
        cursor = sql.execute(
            "INSERT INTO states (handle, parent, digest, delta, author, summary, touched) VALUES (?, ?, ?, ?, ?, ?, ?)",
            [
                handle,
                parent,
                new.digest,
                json.dumps(difference(old, new)),
                change.author,
                change.summary,
                json.dumps(list(change.touched)),
            ],
        )
        self._remember(new, new.digest)
        return cursor.lastrowid or 0

    def _point(self, sql: sqlite3.Connection, handle: str, revision: int, state: int, change: Change) -> None:
        now = time.time()
        self.update(handle, revision=revision, state=state, used_at=now)
        sql.execute(
            "INSERT INTO revisions VALUES (?, ?, ?, ?, ?, ?)",
            [handle, revision, state, change.author, change.summary, now],
        )

    def _remember(self, log: Log, digest: str) -> Log:
        self._logs[digest] = log
        self._logs.move_to_end(digest)
        if len(self._logs) > _CACHED_LOGS:
            self._logs.popitem(last=False)
        return log


def _is_respelt(log: Log, digest: str) -> bool:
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


def _record(row: sqlite3.Row) -> Record:
    return Record(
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
