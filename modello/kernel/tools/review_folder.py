"""Looks over the documents in a folder: which need attention, and which capabilities they lacked."""

import contextlib
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from modello.kernel.base.errors import Json, ModelloError
from modello.kernel.document.log import Log
from modello.kernel.features.history.note import gap_notes
from modello.kernel.features.registry import commands
from modello.kernel.protocol.queries import CheckQuery
from modello.kernel.tools.review_packet import log_in, questions
from modello.kernel.workspace import storage
from modello.kernel.workspace.folders import state_folder
from modello.kernel.workspace.journal import DamagedState, DocumentRecord, Journal
from modello.kernel.workspace.worker import Watch
from modello.kernel.workspace.workspace import Workspace

URGENCY = ("open question", "fails", "unsaved changes", "fine")


def check_file(workspace: Workspace, path: Path, **limits: object) -> Json:
    """All pages of `check` on a file as it is saved, and its open questions."""
    log = log_in(workspace, path, Watch())
    return _checked(workspace, log, limits) | {"open_questions": questions(log)}


def check_folder(workspace: Workspace, folder: Path, **limits: object) -> Json:
    """The most urgent first. It has `passed` unless a document fails or waits for an answer."""
    folder, listed = folder.resolve(), []
    _checked(workspace, Log(), limits)  # a bad limit is the caller's fault, not each document's
    unsaved = dict(_unsaved(folder))
    for path in _documents(folder):
        name = path.relative_to(folder).as_posix()
        asked: list[Json] = []
        try:
            log = storage.read_log(path)
            asked = questions(log)
            found = _checked(workspace, workspace.up_to_date(log), limits)
        except ModelloError as error:
            found = {"problems": [{"code": error.code, "message": error.message}]}
        notices = {"notices": found["notices"]} if "notices" in found else {}
        listed.append(_verdict(name, asked, found["problems"], unsaved.pop(name, None)) | notices)
    listed += [_verdict(name, [], [], log) for name, log in unsaved.items()]
    listed.sort(key=lambda document: (URGENCY.index(document["status"]), document["path"]))
    return {"passed": all(document["status"] in URGENCY[2:] for document in listed), "documents": listed}


def _verdict(name: str, asked: list[Json], problems: list[Json], unsaved: Log | None) -> Json:
    asked = asked if unsaved is None else questions(unsaved)
    status = next(word for word, holds in zip(URGENCY, (asked, problems, unsaved, True), strict=True) if holds)
    return {"path": name, "status": status, "open_questions": asked, "problems": problems, "unsaved": bool(unsaved)}


def _checked(workspace: Workspace, log: Log, limits: Json) -> Json:
    result: Json = dict(page := workspace.ask(CheckQuery(log, limits), Watch()))
    while "next_offset" in page:
        page = workspace.ask(CheckQuery(log, limits, page["next_offset"]), Watch())
        for key in ("problems", "warnings", "requirements", "clearances"):
            result[key] = result.get(key, []) + page.get(key, [])
    result |= {"notices": notices} if (notices := workspace.take_notices(None)) else {}
    return {key: value for key, value in result.items() if key != "next_offset"}


def _documents(folder: Path) -> list[Path]:
    """The documents in a folder and its visible subfolders. One that cannot be listed may hide a failure: an error."""

    def refuse(error: OSError) -> None:
        raise ModelloError("file_error", f"Cannot list {error.filename}: {error.strerror}.")

    found = []
    for place, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith(".")]
        # macOS leaves a ._ file beside each real one on foreign disks.
        found += [Path(place, name) for name in names if storage.is_document(Path(name)) and not name.startswith("._")]
    return sorted(found)


@contextlib.contextmanager
def _shared_journal() -> Iterator[Journal]:
    journal = Journal(state_folder())
    with contextlib.closing(journal.database):
        yield journal


def _unsaved(folder: Path) -> list[tuple[str, Log]]:
    def name(record: DocumentRecord) -> str:
        return record.path.relative_to(folder).as_posix() if record.path else f"{record.name} ({record.handle})"

    with _shared_journal() as journal:
        records = [r for r in journal.records() if r.has_unsaved_work and (r.path or r.root).is_relative_to(folder)]
        found = []
        for record in records:
            with contextlib.suppress(DamagedState):  # whoever opens it is told
                found.append((name(record), journal.log(record.state)))
        return found


@dataclass
class _Gap:
    text: str
    documents: dict[str, None] = field(default_factory=dict)


def gaps(folder: Path) -> Json:
    """Gap notes that differ only in case, spacing or a closing full stop are one. The most frequent come first."""
    folder, logs, unreadable = folder.resolve(), [], []
    for path in _documents(folder):
        try:
            logs.append((path.relative_to(folder).as_posix(), storage.read_log(path)))
        except ModelloError as error:
            unreadable.append(error.message)
    merged: dict[str, _Gap] = {}
    for name, log in (*logs, *_unsaved(folder)):
        for note in gap_notes(log):
            text = " ".join(str(note.input.get("text", "")).split())
            merged.setdefault(text.casefold().rstrip(". "), _Gap(text)).documents[name] = None
    counts: dict[str, int] = {}
    with _shared_journal() as journal:
        for place, command, count in journal.unknown_commands():
            if place.is_relative_to(folder) and command not in commands():
                counts[command] = counts.get(command, 0) + count
    noted = sorted(merged.values(), key=lambda gap: (-len(gap.documents), gap.text))
    return {
        "gaps": [{"text": gap.text, "documents": list(gap.documents)} for gap in noted],
        "unknown_commands": [{"command": c, "count": counts[c]} for c in sorted(counts, key=lambda c: (-counts[c], c))],
        "unreadable": unreadable,
    }


def as_markdown(found: Json) -> str:
    sections = {
        "Missing capabilities": [
            f"{_code(gap['text'])} in {', '.join(map(_code, gap['documents']))}" for gap in found["gaps"]
        ],
        "Unknown commands": [f"{_code(c['command'])} × {c['count']}" for c in found["unknown_commands"]],
        "Files that could not be read": list(map(_code, found["unreadable"])),
    }
    parts = [f"## {title}\n\n" + "\n".join(f"- {line}" for line in lines) for title, lines in sections.items() if lines]
    return "\n\n".join(["# Gaps", *(parts or ["None."])])


def _code(text: str) -> str:
    """A code span, in which no Markdown, HTML, link or mention takes effect."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text or not text.strip() else f"`{text}`"
