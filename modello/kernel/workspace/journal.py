"""Open documents, shared by every program of one user. A document's states form a tree that undo and redo walk."""

import json
import secrets
import sqlite3
import time
from collections import OrderedDict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from modello.kernel.document.delta import NOTHING, difference, patched
from modello.kernel.document.log import Log
from modello.kernel.errors import Json, ModelloError, quoted
from modello.kernel.workspace.database import Database

_CACHED_LOGS = 24
_RECORDS = """
SELECT d.*, now.digest, now.parent, now.redo, saved.digest AS saved_digest FROM documents d
JOIN states now ON now.id = d.state LEFT JOIN states saved ON saved.id = d.saved_state
"""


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
        except (ValueError, TypeError):
            raise self.database.damaged() from None

    def find(self, handle: str) -> Record | None:
        return next(iter(self.records("WHERE d.handle = ?", handle)), None)

    def at_path(self, path: Path) -> Record | None:
        return next(iter(self.records("WHERE d.path = ?", str(path))), None)

    def log(self, state: int) -> Log:
        with self.transaction() as sql:
            chain, log, next_state = [], NOTHING, state
            try:
                while next_state is not None:
                    parent, digest = sql.execute(
                        "SELECT parent, digest FROM states WHERE id = ?", [next_state]
                    ).fetchone()
                    if digest in self._logs:
                        log = self._logs[digest]
                        break
                    if parent is not None and parent >= next_state:
                        raise ValueError("states are out of order")
                    chain.append((next_state, digest))
                    next_state = parent
                for remaining, (link, digest) in reversed(list(enumerate(chain))):
                    log = patched(
                        log, json.loads(sql.execute("SELECT delta FROM states WHERE id = ?", [link]).fetchone()[0])
                    )
                    if remaining < _CACHED_LOGS // 2:  # the next undos will want these
                        if log.digest != digest:
                            raise ValueError("a state is not what was committed")
                        self._remember(log)
                return self._remember(log)
            except (ValueError, TypeError, LookupError):
                pass
        raise self.database.damaged()

    def log_at_revision(self, record: Record, revision: int) -> Log:
        with self.transaction() as sql:
            row = sql.execute(
                "SELECT state FROM revisions WHERE handle = ? AND revision = ?", [record.handle, revision]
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
            return {
                name: author for author, touched in sql.execute(query, [record.state]) for name in json.loads(touched)
            }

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
        self._remember(new)
        return cursor.lastrowid or 0

    def _point(self, sql: sqlite3.Connection, handle: str, revision: int, state: int, change: Change) -> None:
        now = time.time()
        self.update(handle, revision=revision, state=state, used_at=now)
        sql.execute(
            "INSERT INTO revisions VALUES (?, ?, ?, ?, ?, ?)",
            [handle, revision, state, change.author, change.summary, now],
        )

    def _remember(self, log: Log) -> Log:
        self._logs[log.digest] = log
        self._logs.move_to_end(log.digest)
        if len(self._logs) > _CACHED_LOGS:
            self._logs.popitem(last=False)
        return log


def _record(row: sqlite3.Row) -> Record:
    return Record(
        handle=row["handle"],
        name=row["name"],
        root=Path(row["root"]),
        path=row["path"] and Path(row["path"]),
        revision=row["revision"],
        state=row["state"],
        undo_state=row["parent"],
        redo_state=row["redo"],
        saved_state=row["saved_state"],
        saved=row["path"] is not None and row["digest"] == row["saved_digest"],
        own_file_digests=(row["file_digest"], row["next_file_digest"]),
        selection=json.loads(row["selection"]),
    )
