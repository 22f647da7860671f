"""Brings back a document whose record in the journal is damaged, and tells its users."""

import time

from modello.kernel.base.errors import listing
from modello.kernel.document.log import Log
from modello.kernel.workspace.database import Database
from modello.kernel.workspace.journal import Change, DamagedState, Journal

_NOTICE_SECONDS = 30 * 86400


def recover(journal: Journal, handle: str, saved: Log | None) -> None:
    """Takes a document back to its latest sound revision, and leaves a notice.

    `saved` is what its file holds, which stands in for the state in which it was saved.
    """
    with journal.transaction(write=True) as sql:
        record = journal.find(handle)
        if record is None or _is_sound(journal, record.state):
            return
        rows = journal.database.rows("SELECT revision, state FROM revisions WHERE handle = ? ORDER BY 1 DESC", handle)
        usable = (row for row in rows if _is_sound(journal, row[1]) or (saved and row[1] == record.saved_state))
        revision, state = next(usable, (-1, None))
        change = Change("journal", f"Recover revision {revision}" if state else "Recover")
        if state is None or not _is_sound(journal, state):
            state = journal.add_state(handle, None, saved or Log(), change)
            journal.update(handle, saved_state=state if saved else None)
        sql.execute("UPDATE states SET redo = NULL WHERE id = ?", [state])
        sql.execute("DELETE FROM requests WHERE handle = ?", [handle])  # their results may no longer hold
        journal.add_revision(handle, record.revision + 1, state, change)
        lost = (
            entry["summary"] for entry in journal.changes(record) if revision < entry["revision"] <= record.revision
        )
        place = f"as it was at revision {revision}" if revision >= 0 else "as it is saved" if saved else "empty"
        text = f"A record in the journal was damaged, so {record.name} is now {place}. Lost: {listing(lost)}."
        sql.execute("INSERT INTO notices (handle, text, at) VALUES (?, ?, ?)", [handle, text, time.time()])


def take_notices(database: Database, handle: str | None, author: str) -> list[str]:
    """The notices about a document or the whole journal that this kind of program has not had yet."""
    untold = "(handle IS NULL OR handle = ?) AND NOT instr(told, ?) AND at > ?"
    values = handle, author, time.time() - _NOTICE_SECONDS
    if texts := [text for (text,) in database.rows(f"SELECT text FROM notices WHERE {untold}", *values)]:
        database.write(f"UPDATE notices SET told = told || ' ' || ? WHERE {untold}", author, *values)
    return texts


def _is_sound(journal: Journal, state: int) -> bool:
    try:
        journal.log(state)
    except DamagedState:
        return False
    return True
