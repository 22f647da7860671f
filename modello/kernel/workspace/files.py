"""Reads and writes users' files: only under the roots, and never in part."""

import contextlib
import os
import secrets
import stat
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from modello.kernel.base.errors import ModelloError, did_you_mean, listing, quoted
from modello.kernel.base.limits import MAX_FILE_BYTES


class Roots:
    """Relative paths lie under the first root. A person's own programs are not `confined` to the roots."""

    def __init__(self, folders: Sequence[Path], confined: bool) -> None:
        self.folders, self.confined = [folder.expanduser().resolve() for folder in folders], confined
        for folder in self.folders:
            if not folder.is_dir():
                raise ModelloError("file_error", f"The root {folder} is not a folder.")

    def holds(self, path: Path) -> bool:
        return not self.confined or any(path.is_relative_to(folder) for folder in self.folders)

    def resolve(self, path: str | Path) -> Path:
        try:
            resolved = (self.folders[0] / Path(path).expanduser()).resolve()
        except (OSError, RuntimeError, ValueError) as error:
            raise ModelloError("file_error", f"{quoted(str(path))} is not a usable path: {error!s:.200}.") from None
        if not self.holds(resolved):
            roots = listing(map(str, self.folders))
            raise ModelloError("file_error", f"{quoted(str(path), 300)} lies outside the allowed folders: {roots}.")
        return resolved


@contextlib.contextmanager
def _reported(doing: str, path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ModelloError("file_error", f"Cannot {doing} {path!s:.300}: {error.strerror or error}.") from None


def exists(path: Path) -> bool:
    return os.path.exists(path)


def check_free(path: Path, overwrite: bool) -> None:
    if exists(path) and not overwrite:
        raise ModelloError("file_error", f"{path} already exists. Choose another name, or pass overwrite.", exists=True)


def read(path: Path) -> bytes:
    with _reported("read", path):
        if not exists(path):
            hint = did_you_mean(path.name, os.listdir(path.parent)) if os.path.isdir(path.parent) else ""
            raise ModelloError("file_error", f"There is no file {path!s:.300}.{hint}")
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise ModelloError("file_error", f"{path} is a folder or a device, not a file.")
        if status.st_size > MAX_FILE_BYTES:
            raise ModelloError("limit_exceeded", f"{path.name} is larger than the limit of {MAX_FILE_BYTES >> 20} MB.")
        return path.read_bytes()


def write(path: Path, data: bytes) -> None:
    """Afterwards the file is wholly new or, if this fails or is killed, wholly as it was."""
    partial = path.with_name(f".modello-{secrets.token_hex(6)}.tmp")
    with _reported("write", path):
        if exists(path.parent) and not path.parent.is_dir():
            raise NotADirectoryError(0, f"{path.parent.name} is a file, not a folder")
        if exists(path) and not (path.is_file() and os.access(path, os.W_OK)):
            raise PermissionError(0, "it is read-only" if path.is_file() else "it is a folder or a device")
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("xb") as file:
                if exists(path):
                    partial.chmod(stat.S_IMODE(path.stat().st_mode))
                file.write(data)
                file.flush()
                _sync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    with contextlib.suppress(OSError):  # Windows cannot open a folder, and needs no such sync
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            _sync(folder)
        finally:
            os.close(folder)


def _sync(descriptor: int) -> None:
    """On macOS fsync stops at the drive's cache, which a power cut empties."""
    os.fsync(descriptor)
    if sys.platform == "darwin":
        import fcntl

        with contextlib.suppress(OSError):  # not every file system has it
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


def remove(path: Path) -> None:
    with _reported("remove", path):
        path.unlink(missing_ok=True)


def append(path: Path, data: bytes) -> None:
    with _reported("write", path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            file.write(data)
