"""The grammar of entity names, such as `f1.blend(base.front|base.top)|base.left{touches slot.left}`."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from modello.kernel.base.errors import ModelloError, quoted
from modello.kernel.base.limits import MAX_NESTING

_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_OWNER = re.compile(r"[\w-]*")
_MAKERS = re.compile(r"(?<![\w.-])[\w-]+(?=[.\[/{]|$)")
VERBS = ("touches", "not", "from", "above", "below", "toward", "at")
Clause = tuple[str, str]  # a verb and its object


@dataclass(frozen=True)
class Term:
    """A face. It has several names, joined by +, where it is known to be merged."""

    names: tuple[str, ...]
    clauses: tuple[Clause, ...] = ()


@dataclass(frozen=True)
class EntityName:
    """One term is a face, two are an edge, and more are a vertex. The clauses pick one of several pieces."""

    terms: tuple[Term, ...]
    clauses: tuple[Clause, ...]

    @property
    def kind(self) -> Literal["face", "edge", "vertex"]:
        return "face" if len(self.terms) == 1 else "edge" if len(self.terms) == 2 else "vertex"


def owner(face_name: str) -> str:
    """The feature that made a face: the pattern, for a copy."""
    match = _OWNER.match(face_name)
    return match[0] if match else ""


def qualified(name: str, clauses: list[Clause] | tuple[Clause, ...]) -> str:
    return name + "{" + ", ".join(map(" ".join, clauses)) + "}" if clauses else name


@lru_cache(maxsize=4096)
def parse(text: str) -> EntityName:
    terms = [_term(part, text) for part in _split(text, "|", text)]
    return EntityName((*terms[:-1], Term(terms[-1].names)), terms[-1].clauses)


def _malformed(whole: str, reason: str) -> ModelloError:
    return ModelloError("invalid_input", f"{quoted(whole)} is not a name: {reason}.")


def _split(text: str, separator: str, whole: str) -> list[str]:
    """Splits outside all brackets."""
    parts, start, expected = [], 0, list[str]()
    for index, letter in enumerate(text):
        if letter in _CLOSERS:
            expected.append(_CLOSERS[letter])
            if len(expected) > MAX_NESTING:
                raise ModelloError("limit_exceeded", f"A name may nest at most {MAX_NESTING} deep.")
        elif letter in ")]}":
            if not expected or expected.pop() != letter:
                raise _malformed(whole, "its brackets do not match")
        elif letter == separator and not expected:
            parts.append(text[start:index].strip())
            start = index + 1
    if expected:
        raise _malformed(whole, "its brackets do not match")
    return [*parts, text[start:].strip()]


def _term(text: str, whole: str) -> Term:
    head, brace, rest = text.partition("{")
    if brace and not rest.endswith("}"):
        raise _malformed(whole, "nothing may follow the closing brace")
    clauses = tuple(_clause(part, whole) for part in _split(rest[:-1], ",", whole)) if brace else ()
    return Term(tuple(_face(part, whole) for part in _split(head, "+", whole)), clauses)


def _clause(text: str, whole: str) -> Clause:
    verb, _, subject = text.partition(" ")
    if verb not in VERBS or not subject:
        raise _malformed(whole, "a piece is written as in base.top{touches slot.left}")
    return verb, " ".join(subject.split()) if verb == "at" else _face(subject, whole)


def _face(text: str, whole: str) -> str:
    """A face's name without spaces, and with the faces of an inner edge in their sorted order."""
    text = "".join(text.split())
    if not text:
        raise _malformed(whole, "a part of it is empty")
    head, bracket, rest = text.partition("(")
    if not bracket or not rest.endswith(")") or "|" not in rest:
        return text
    return f"{head}({'|'.join(sorted(_face(part, whole) for part in _split(rest[:-1], '|', whole)))})"


def makers(name: str) -> list[str]:
    """Every id in a name that may be a feature's: that of its own maker, and those of the faces that it came from."""
    return _MAKERS.findall(name)
