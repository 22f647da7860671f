"""Reconciles an open form with edits that arrive meanwhile, so that neither overwrites the other."""

from collections.abc import Iterable

from modello.kernel.base.errors import Json, ModelloError
from modello.kernel.document.fields import OTHER_SIZE
from modello.kernel.document.log import Entry


def differing(old: Json, new: Json) -> list[str]:
    return [name for name in old | new if old.get(name) != new.get(name)]


class Merge:
    def __init__(self, stored: Json, shown: Json) -> None:
        self.stored = stored  # the entry's input when the form last saw it
        self.shown = shown  # the same as the editors give it back
        self.clashes: set[str] = set()  # fields that both sides have changed

    def changes(self, values: Json) -> Json:
        """The input for history.edit: only the fields that the person changed."""
        return {name: values.get(name) for name in differing(self.shown, values)}

    def arrive(self, stored: Json, values: Json) -> Json:
        """Notes the entry's new input, and returns the fields that the form should take over."""
        mine, theirs = self.changes(values), {name: stored.get(name) for name in differing(self.stored, stored)}
        touched = mine.keys() | {OTHER_SIZE[name] for name in mine if name in OTHER_SIZE}
        self.clashes |= {name for name in theirs.keys() & touched if theirs[name] != values.get(name)}
        self.stored, self.shown = stored, self.shown | theirs
        return {name: value for name, value in theirs.items() if name not in self.clashes}


def require_unchanged(entry: Entry | None, seen: Json, fields: Iterable[str]) -> None:
    """The premise of an edit: its fields are still what the person saw."""
    if entry is None or set(differing(seen, entry.input)) & set(fields):
        raise ModelloError("stale_revision", "It was changed elsewhere just now, so nothing was applied.")
