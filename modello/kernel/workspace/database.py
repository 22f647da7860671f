"""The SQLite file behind the journal: its schema, its transactions, and what happens when it is damaged."""

import contextlib
import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock

from modello.kernel.errors import ModelloError

_VERSION = 1
_SCHEMA = """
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


class Database:
    """With no folder it lives in memory, and nothing is shared or recovered."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._inode = 0

    @contextlib.contextmanager
    def transaction(self, write: bool = False) -> Iterator[sqlite3.Connection]:
        """Nested use joins the outer transaction."""
        with self._lock:
            if self._connection and self._connection.in_transaction:
                yield self._connection
                return
            try:
                connection = self._connected()
                connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                try:
                    yield connection
                    connection.commit()
                finally:
                    connection.rollback()
            except (sqlite3.Error, OSError) as error:
                if _is_damage(error):
                    raise self.damaged() from None
                raise ModelloError("file_error", f"The journal in {self.folder} cannot be used: {error}.") from None

    def damaged(self) -> ModelloError:
        """Sets the file aside, so that the next call starts a new one."""
        with self._lock:
            self.close()
            if self.folder:
                with contextlib.suppress(OSError), FileLock(self.folder / "journal.lock"):
                    if _inode(self.folder / "journal.sqlite") == self._inode:
                        _set_aside(self.folder)
        message = f"The journal in {self.folder} was damaged and is set aside. Saved files are whole: open them again."
        return ModelloError("file_error", message, journal_reset=True)

    def close(self) -> None:
        with self._lock:
            if self._connection:
                with contextlib.suppress(sqlite3.Error):
                    self._connection.close()
                self._connection = None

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
                except sqlite3.Error as error:
                    if not _is_damage(error):
                        raise
                    _set_aside(self.folder)
                    self._connection = _open(path)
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
        return isinstance(error, sqlite3.OperationalError)  # text that does not decode
    # The statements are fixed, so a plain error means that the schema is not what was written.
    return code & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


def _set_aside(folder: Path) -> None:
    for file in folder.glob("journal.sqlite*"):
        file.replace(folder / f"damaged-{time.time_ns() // 10**6}-{file.name}")


def _open(path: Path | str) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=30, isolation_level=None, check_same_thread=False)
    try:
        connection.row_factory = sqlite3.Row
        connection.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA foreign_keys=ON")
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version == 0:
            connection.executescript(f"BEGIN; {_SCHEMA}; PRAGMA user_version={_VERSION}; COMMIT")
        elif version > _VERSION:
            advice = "Upgrade Modello, or set MODELLO_HOME to another folder."
            raise ModelloError("file_error", f"The journal {path} was written by a newer Modello. {advice}")
    except BaseException:
        connection.close()
        raise
    return connection
