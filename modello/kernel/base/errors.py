"""The one error that reaches users, and help for wording it."""

import difflib
from collections.abc import Iterable
from typing import Any, Literal

Json = dict[str, Any]

Code = Literal[
    "invalid_input", "unknown_command", "unknown_document", "no_match", "count_mismatch", "ambiguous_reference",
    "lost_reference", "no_effect", "disconnected", "geometry_failed", "constraint_conflict", "requirement_failed",
    "stale_revision", "nothing_to_undo", "nothing_to_redo", "unsaved_changes", "file_error", "limit_exceeded",
    "timeout", "kernel_crashed", "cancelled",
]  # fmt: skip


class ModelloError(Exception):
    """A refusal. `details` join the reply: `feature`, `step`, `field`, `candidates`, `fix` and the like."""

    def __init__(self, code: Code, message: str, **details: Any) -> None:
        super().__init__(code, message)
        self.code, self.message, self.details = code, message, details

    def __str__(self) -> str:
        feature = self.details.get("feature")
        return f"{self.code}{f' in {feature}' if feature else ''}: {self.message}"

    def with_details(self, **details: Any) -> "ModelloError":
        """A copy with more details; those it already has stay."""
        return self.reworded(self.message, **details)

    def reworded(self, message: str, **details: Any) -> "ModelloError":
        """A copy with another message, and more details."""
        return ModelloError(self.code, message, **(details | self.details))

    def to_json(self) -> Json:
        return {"code": self.code, "message": self.message, **self.details}


def closest(word: str, known: Iterable[str]) -> str | None:
    """The known word that `word` is most likely a misspelling of."""
    by_lower = {name.lower(): name for name in known}
    matches = difflib.get_close_matches(word.lower()[:200], by_lower, n=1, cutoff=0.7)
    return by_lower[matches[0]] if matches else None


def did_you_mean(word: str, known: Iterable[str]) -> str:
    match = closest(word, known)
    return f" Did you mean {match}?" if match else ""


def listing(words: Iterable[str], most: int = 8) -> str:
    items = list(words)
    more = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more if items else "none"


def quoted(value: object, most: int = 80) -> str:
    """A user's value, short enough for a message."""
    text = repr(value[:most] if isinstance(value, str | list) else value)
    return text if len(text) <= most else text[:most] + "…"


def figure(value: float, digits: int = 3) -> str:
    """A number without trailing zeros."""
    return f"{round(value, digits) + 0.0:.{digits}f}".rstrip("0").rstrip(".")


def unknown(code: Code, what: str, name: str, known: Iterable[str], **details: Any) -> ModelloError:
    """The error for a name that is not known. `suggestion` lets the transaction try the nearest as a fix."""
    known = list(known)
    if right := closest(name, known):
        details["suggestion"] = [name, right]
    hint = f"Did you mean {right}?" if right else f"Known: {listing(known)}."
    return ModelloError(code, f"There is no {what} {quoted(name)}. {hint}", **details)
