"""Which running programs use a document. Each program holds an OS file lock, which a crash releases."""

import contextlib
import secrets
from pathlib import Path

from filelock import FileLock, Timeout

from modello.kernel.base.errors import ModelloError
from modello.kernel.workspace.database import Database


class Presence:
    def __init__(self, database: Database, author: str) -> None:
        self._database, self._author = database, author
        self._program = secrets.token_hex(8)
        self._lock: FileLock | None = None
        self._joined: set[str] = set()

    def join(self, handle: str) -> None:
        if handle not in self._joined:
            with self._database.transaction(write=True) as sql:
                if self._lock is None and (lock := self._lock_of(self._program)):
                    lock.acquire()
                    self._lock = lock
                statement = "INSERT OR IGNORE INTO users SELECT handle, ?, ? FROM documents WHERE handle = ?"
                sql.execute(statement, [self._program, self._author, handle])
            self._joined.add(handle)

    def leave(self, handle: str) -> None:
        self._joined.discard(handle)
        self._database.write("DELETE FROM users WHERE handle = ? AND program = ?", handle, self._program)

    def others(self, handle: str) -> list[str]:
        """The authors of the other running programs that use it."""
        with self._database.transaction() as sql:
            rows = sql.execute("SELECT program, author FROM users WHERE handle = ?", [handle]).fetchall()
            return sorted(
                {author for program, author in rows if program != self._program and self._is_running(program)}
            )

    def close(self) -> None:
        with contextlib.suppress(ModelloError), self._database.transaction(write=True) as sql:
            sql.execute("DELETE FROM users WHERE program = ?", [self._program])
        if self._lock:
            self._release(self._lock)

    def _lock_of(self, program: str) -> FileLock | None:
        folder = self._database.folder
        return FileLock(folder / "programs" / f"{program}.lock", timeout=0, thread_local=False) if folder else None

    def _is_running(self, program: str) -> bool:
        lock = self._lock_of(program)
        if lock is None:
            return False
        try:
            lock.acquire()
        except Timeout:
            return True
        self._release(lock)
        return False

    @staticmethod
    def _release(lock: FileLock) -> None:
        lock.release()
        with contextlib.suppress(OSError):
            Path(lock.lock_file).unlink()
