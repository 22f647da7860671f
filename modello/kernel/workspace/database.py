"""The SQLite file behind the journal: its schema, its transactions, and what happens when it is damaged."""

import contextlib
import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock

from modello.kernel.base.errors import ModelloError
from modello.kernel.workspace.folders import is_on_a_network

_TABLES = ("documents", "states", "revisions", "requests", "unknown_commands")  # those worth salvaging
_ERRORS = sqlite3.Error, UnicodeDecodeError  # the second where a message quotes a damaged schema
_WAIT_SECONDS = 30.0
_MOST_FAILURES = 5_000  # unreadable rows, after which a table is given up
_FIRST_SCHEMA = """
CREATE TABLE documents (
    handle TEXT PRIMARY KEY, name TEXT NOT NULL, root TEXT NOT NULL, path TEXT UNIQUE,
    revision INTEGER NOT NULL, state INTEGER NOT NULL, saved_state INTEGER,
    file_digest TEXT, next_file_digest TEXT, selection TEXT NOT NULL DEFAULT '[]', used_at REAL NOT NULL
);
CREATE TABLE states (
    id INTEGER PRIMARY KEY, handle TEXT NOT NULL REFERENCES documents ON DELETE CASCADE,
    parent INTEGER, redo INTEGER, digest TEXT NOT NULL, delta TEXT NOT NULL,
    author TEXT NOT NULL, summary TEXT NOT NULL, touched TEXT NOT NULL
);
CREATE INDEX states_by_handle ON states (handle);
CREATE TABLE revisions (
    handle TEXT NOT NULL REFERENCES documents ON DELETE CASCADE, revision INTEGER NOT NULL, state INTEGER NOT NULL,
    author TEXT NOT NULL, summary TEXT NOT NULL, at REAL NOT NULL, PRIMARY KEY (handle, revision)
);
CREATE TABLE requests (
    handle TEXT NOT NULL REFERENCES documents ON DELETE CASCADE, id TEXT NOT NULL, digest TEXT NOT NULL,
    result TEXT NOT NULL, PRIMARY KEY (handle, id)
);
CREATE TABLE users (
    handle TEXT NOT NULL REFERENCES documents ON DELETE CASCADE, program TEXT NOT NULL, author TEXT NOT NULL,
    PRIMARY KEY (handle, program)
);
CREATE TABLE unknown_commands (
    place TEXT NOT NULL, command TEXT NOT NULL, count INTEGER NOT NULL, PRIMARY KEY (place, command)
)
"""
# What takes the journal from each version to the next. Version 2 may also hold logs of format 2.
_STEPS = [
    _FIRST_SCHEMA,
    """ALTER TABLE documents ADD COLUMN renamed INTEGER NOT NULL DEFAULT 0;
    CREATE TABLE notices (handle TEXT, text TEXT NOT NULL, told TEXT NOT NULL DEFAULT '', at REAL NOT NULL)""",
]


class Database:
    """The journal's connection. With no folder it lives in memory, and nothing is shared or recovered."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._inode = 0
        self._writing = FileLock(folder / "writing.lock", thread_local=False) if folder else None

    @contextlib.contextmanager
    def transaction(self, write: bool = False) -> Iterator[sqlite3.Connection]:
        """Nested use joins the outer transaction."""
        with self._lock:
            if self._connection and self._connection.in_transaction:
                yield self._connection
                return
            try:
                connection = self._connected()
                with self._turn_to_write() if write else contextlib.nullcontext():
                    connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                    try:
                        yield connection
                        connection.commit()
                    finally:
                        connection.rollback()
            except (*_ERRORS, OSError) as error:
                if _is_damage(error):
                    raise self.damaged() from None
                raise ModelloError("file_error", f"The journal in {self.folder} cannot be used: {error}.") from None

    def rows(self, query: str, *values: object) -> list[sqlite3.Row]:
        with self.transaction() as sql:
            return sql.execute(query, values).fetchall()

    def write(self, statement: str, *values: object) -> int:
        """Returns the id of the row, if it inserts one."""
        with self.transaction(write=True) as sql:
            return sql.execute(statement, values).lastrowid or 0

    def damaged(self) -> ModelloError:
        """Sets the file aside, and starts a new one with all that can still be read of it."""
        with self._lock:
            self.close()
            if self.folder:
                with contextlib.suppress(OSError, sqlite3.Error), FileLock(self.folder / "journal.lock"):
                    if _inode(self.folder / "journal.sqlite") == self._inode:
                        _renewed(self.folder).close()
        message = f"The journal in {self.folder} was damaged, and has been rebuilt from what could be read. Try again."
        return ModelloError("file_error", message, journal_reset=True)

    def close(self) -> None:
        with self._lock:
            if self._connection:
                with contextlib.suppress(sqlite3.Error):
                    self._connection.close()
                self._connection = None

    def _turn_to_write(self) -> contextlib.AbstractContextManager[object]:
        """Up to 3.51.2, SQLite can lose a commit that races another program's checkpoint. This lock covers both."""
        return self._writing.acquire(_WAIT_SECONDS, poll_interval=0.002) if self._writing else contextlib.nullcontext()

    def _connected(self) -> sqlite3.Connection:
        if self.folder is None:
            self._connection = self._connection or _open(":memory:")
            return self._connection
        path = self.folder / "journal.sqlite"
        # Another program may have set the file aside; writing on to it would lose edits.
        if self._connection is None or _inode(path) != self._inode:
            self.close()
            self.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            with FileLock(self.folder / "journal.lock"):
                try:
                    self._connection = _open(path)
                except _ERRORS as error:
                    if not _is_damage(error):
                        raise
                    self._connection = _renewed(self.folder)
                self._inode = _inode(path)
        return self._connection


def _inode(path: Path) -> int:
    try:
        return os.stat(path).st_ino
    except FileNotFoundError:
        return -1


def _is_damage(error: Exception) -> bool:
    code = getattr(error, "sqlite_errorcode", None)
    if code is None:
        return isinstance(error, sqlite3.OperationalError | UnicodeDecodeError)  # text that does not decode
    # The statements are fixed, so a plain error means that the schema is not what was written.
    return code & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


def _renewed(folder: Path) -> sqlite3.Connection:
    prefix = f"damaged-{time.time_ns() // 10**6}-"
    for file in folder.glob("journal.sqlite*"):
        file.replace(folder / (prefix + file.name))
    connection, aside = _open(folder / "journal.sqlite"), folder / f"{prefix}journal.sqlite"
    with contextlib.closing(sqlite3.connect(aside)) as old, connection:
        old.row_factory = sqlite3.Row
        with contextlib.suppress(*_ERRORS):
            old.execute("PRAGMA writable_schema=ON")  # lets it read a file that is cut short
        connection.execute("BEGIN IMMEDIATE")
        for table in _TABLES:
            for row in _readable(old, table):
                columns = ", ".join(f'"{name}"' for name in row.keys())  # noqa: SIM118
                with contextlib.suppress(sqlite3.Error):  # its document is lost
                    connection.execute(f"INSERT INTO {table} ({columns}) VALUES ({', '.join('?' * len(row))})", row)
        text = (
            f"The journal was damaged, and is set aside as {aside}. What could be read of it was kept, and saved files "
            "are whole. A document that is no longer open has lost its unsaved edits."
        )
        connection.execute("INSERT INTO notices (text, at) VALUES (?, ?)", [text, time.time()])
    return connection


def _readable(connection: sqlite3.Connection, table: str) -> Iterator[sqlite3.Row]:
    """A damaged page ends a scan, so the rows beyond it are sought one by one."""
    place = failures = 0
    while failures < _MOST_FAILURES:
        try:
            found = connection.execute(f"SELECT rowid FROM {table} WHERE rowid >= ? LIMIT 1", [place]).fetchone()
            if found is None:
                return
            place = max(found[0], place)
            yield from connection.execute(f"SELECT * FROM {table} WHERE rowid = ?", [place]).fetchall()
        except _ERRORS:
            failures += 1
        place += 1


def _open(path: Path | str) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=_WAIT_SECONDS, isolation_level=None, check_same_thread=False)
    try:
        connection.row_factory = sqlite3.Row
        # Only with fullfsync does a commit survive a power cut on macOS.
        connection.executescript("PRAGMA synchronous=FULL; PRAGMA fullfsync=ON; PRAGMA foreign_keys=ON")
        # WAL commits four times as fast, but needs shared memory, which a network folder lacks.
        if isinstance(path, Path):
            connection.execute(f"PRAGMA journal_mode={'DELETE' if is_on_a_network(path) else 'WAL'}")
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version < len(_STEPS):
            steps = "; ".join(_STEPS[version:])
            connection.executescript(f"BEGIN IMMEDIATE; {steps}; PRAGMA user_version={len(_STEPS)}; COMMIT")
        elif version > len(_STEPS):
            advice = "Upgrade Modello, or set MODELLO_HOME to another folder."
            raise ModelloError("file_error", f"The journal {path} was written by a newer Modello. {advice}")
    except BaseException:
        connection.close()
        raise
    return connection
