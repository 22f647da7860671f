from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from modello.kernel.document.log import Entry, Log
from modello.kernel.features.base import Stored, step

_Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=4000)]


class Note(Stored):
    """Stores a question for the user, or a gap: a capability that was missing and had to be worked around.

    A question is open until history.edit gives it an `answer`; get_document shows both.
    """

    command, section = "note.add", "notes"
    example = [
        step("note.add", "screws", kind="question", text="I assumed M3 screws. Is that right?"),
        step("history.edit", feature="screws", input={"answer": "No, M4."}),
    ]

    kind: Literal["question", "gap"]
    text: _Text = Field(min_length=1)
    answer: _Text | None = None


def is_question(note: Entry) -> bool:
    return note.input.get("kind") == "question"


def is_open(note: Entry) -> bool:
    return is_question(note) and not str(note.input.get("answer") or "").strip() and not note.suppressed


def open_questions(log: Log) -> list[Entry]:
    return list(filter(is_open, log.notes))


def gap_notes(log: Log) -> list[Entry]:
    return [note for note in log.notes if note.input.get("kind") == "gap" and not note.suppressed]
