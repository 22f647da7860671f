"""Creating, opening, saving and closing documents."""

import contextlib
import os
from pathlib import Path

from modello.kernel.base.errors import ModelloError
from modello.kernel.document import file_format
from modello.kernel.document.log import Log, digest
from modello.kernel.workspace import files
from modello.kernel.workspace.journal import Change, DocumentRecord
from modello.kernel.workspace.worker import Watch
from modello.kernel.workspace.workspace import Workspace


def is_document(path: Path) -> bool:
    return path.suffix.lower() == file_format.EXTENSION


def read_log(path: Path) -> Log:
    return file_format.from_bytes(files.read(path), path.name)


def create(workspace: Workspace, name: str, log: Log | None = None, summary: str = "New document") -> str:
    with workspace.journal.transaction(write=True):
        handle = workspace.journal.create(
            name, workspace.roots.folders[0], log or Log(), Change(workspace.author, summary)
        )
        workspace.presence.join(handle)
    return handle


def open_file(workspace: Workspace, path: Path) -> str:
    """Joins the document if it is open already."""
    handle = _opened(workspace, path)
    workspace.known_paths[handle] = workspace.record(handle).path
    return handle


def own_file(workspace: Workspace, handle: str) -> Path | None:
    """Where a plain save goes. A name that another program has given it since may be meant for a copy."""
    record = workspace.record(handle)
    known = workspace.known_paths.get(handle, None if record.renamed else record.path)
    if record.path not in (None, known) and (known or record.renamed):
        choices = f"{record.path}" + f", or with overwrite {known}" * bool(known)
        message = f"Another program has saved this document as {record.path}. Give the path to save to: {choices}."
        raise ModelloError("file_error", message, renamed=True)
    return record.path


def _opened(workspace: Workspace, path: Path) -> str:
    journal = workspace.journal
    with journal.transaction(write=True):  # so that no save comes between reading the file and the record
        record = _record_of(workspace, path)
        record = record and workspace.stored(record.handle)[0]
        if record and record.has_unsaved_work and not files.exists(path):
            return record.handle  # the journal holds the only copy
        data = files.read(path)
        on_disk = digest(data)
        if record and on_disk == record.own_file_digests[0]:
            return record.handle
        log = file_format.from_bytes(data, path.name)
        if record is None:
            record = workspace.record(create(workspace, path.stem, log, "Open"))
        state = record.state
        if log.digest != journal.log(state).digest:
            if on_disk in record.own_file_digests:
                return record.handle  # a save that was killed just after writing, and edits since
            if record.has_unsaved_work:
                choice = "Save it elsewhere or with overwrite, or close it with discard and open the file again."
                message = f"{path.name} has changed on disk, but {record.handle} has unsaved changes. {choice}"
                raise ModelloError("unsaved_changes", message, document=record.handle)
            state = journal.commit(record, log, Change(workspace.author, "Reload the changed file"))
        journal.update(record.handle, path=str(path), saved_state=state, file_digest=on_disk, next_file_digest=None)
    return record.handle


def save(workspace: Workspace, handle: str, path: Path, overwrite: bool, watch: Watch) -> DocumentRecord:
    journal = workspace.journal
    while True:
        snapshot = workspace.snapshot(handle, watch)
        data = file_format.to_bytes(snapshot.log)
        with journal.transaction(write=True):
            record = workspace.record(handle)
            _check_replaceable(workspace, record, path, overwrite, digest(data))
            if record.path == path:
                # Noted first, so that a file written by a save that is then killed still counts as the document's own.
                current = digest(files.read(path)) if files.exists(path) and not overwrite else None
                settled = {"file_digest": current} if current and current == record.own_file_digests[1] else {}
                journal.update(handle, next_file_digest=digest(data), **settled)
        with journal.transaction(write=True):
            record = workspace.record(handle)
            if record.state != snapshot.record.state:
                continue
            if other := _check_replaceable(workspace, record, path, overwrite, digest(data)):
                journal.update(other.handle, path=None, saved_state=None)  # it stays open, now with no file
            journal.update(
                handle,
                path=str(path),
                name=path.stem,
                saved_state=record.state,
                file_digest=digest(data),
                next_file_digest=None,
                # A program that knew no name, and gives this one, has confirmed it.
                renamed=record.path not in (None, path) or (record.renamed and bool(workspace.known_paths.get(handle))),
            )
            files.write(path, data)
            workspace.known_paths[handle] = path
            return workspace.record(handle)


def is_only_copy(record: DocumentRecord) -> bool:
    """Whether closing would lose work: it is unsaved, or its file has been replaced since."""
    if record.has_unsaved_work or record.path is None:
        return record.has_unsaved_work
    with contextlib.suppress(ModelloError):
        return digest(files.read(record.path)) not in record.own_file_digests
    return True


def close(workspace: Workspace, handle: str, discard: bool) -> list[str]:
    """Returns who still uses the document, in which case it stays open for them."""
    with workspace.journal.transaction(write=True):
        record = workspace.record(handle)
        if others := workspace.presence.others(handle):
            workspace.presence.leave(handle)
            return others
        if is_only_copy(record) and (workspace.read_only or not discard):
            advice = (
                "A read-only server discards nothing." if workspace.read_only else "Save it, or close it with discard."
            )
            state = (
                "no longer has its file"
                if record.saved or not files.exists(record.path or Path())
                else "has unsaved changes"
            )
            raise ModelloError("unsaved_changes", f"{record.name} {state}. {advice}")
        workspace.presence.leave(handle)
        workspace.journal.delete(handle)
    return []


def _record_of(workspace: Workspace, path: Path) -> DocumentRecord | None:
    """The open document of a file, also under another case of its name where the file system ignores case."""
    alike = workspace.journal.records("WHERE d.path = ? COLLATE NOCASE", str(path))
    same = (
        r
        for r in alike
        if r.path == path or (r.path and files.exists(r.path) and files.exists(path) and os.path.samefile(r.path, path))
    )
    return next(same, None)


def _check_replaceable(
    workspace: Workspace, record: DocumentRecord, path: Path, overwrite: bool, new: str
) -> DocumentRecord | None:
    """Returns the other open document whose file this is, if any."""
    holder = _record_of(workspace, path)
    is_own = holder is not None and holder.handle == record.handle
    if files.exists(path) and not overwrite:
        if holder is None and path.is_file() and digest(files.read(path)) == new:
            return None  # the very same bytes, so nothing is replaced
        files.check_free(path, overwrite=is_own)
        if digest(files.read(path)) not in (*record.own_file_digests, new):
            message = (
                f"{path} was changed by another program since it was opened. Choose another name, or pass overwrite."
            )
            raise ModelloError("file_error", message, exists=True)
    return None if is_own else holder
