"""Checks input against its model and words the failure for whoever wrote it."""

import contextlib
import typing
from collections.abc import Iterator
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from modello.kernel.base.errors import Code, ModelloError, closest, listing, quoted
from modello.kernel.base.limits import MAX_NESTING
from modello.kernel.document.expressions import evaluate, names_in
from modello.kernel.document.fields import InputProblem, Scope
from modello.kernel.document.inputs import Path

M = TypeVar("M", bound=BaseModel)


def validate(model: type[M], data: object, scope: Scope | None = None, subject: str = "") -> M:
    """The input with its expressions evaluated. A failure has the `field`, and `suggestion` if a key looks misspelt."""
    try:
        return model.model_validate(data, context=scope or Scope())
    except ValidationError as failure:
        # A misspelt key also shows as a missing one, so it goes first.
        errors = sorted(failure.errors(include_url=False)[:50], key=lambda error: error["type"] != "extra_forbidden")
    first, path = errors[0], _path(errors[0], data)
    details: dict[str, Any] = {"field": field_name(path)} if path else {}
    details |= getattr(first.get("ctx", {}).get("error"), "details", {})
    if first["type"] == "extra_forbidden" and (right := closest(str(path[-1]), _fields_beside(model, first))):
        details["suggestion"] = [str(path[-1]), right]
    sentences = dict.fromkeys(_sentence(model, error, field_name(_path(error, data)), scope) for error in errors[:4])
    raise ModelloError(_code(first), f"{subject}: " * bool(subject) + " ".join(sentences), **details)


def check_plain(data: object) -> None:
    """Refuses what could not be stored as JSON text: deep nesting, other types, broken characters."""
    level = [data]
    for _ in range(MAX_NESTING):
        below: list[object] = []
        for value in level:
            if isinstance(value, dict):
                below += [*value, *value.values()]
            elif isinstance(value, list | tuple):
                below += value
            elif isinstance(value, str):
                if not value.isascii() and any("\ud800" <= letter <= "\udfff" for letter in value):
                    raise ModelloError("invalid_input", f"The text {quoted(ascii(value))} is not valid Unicode.")
            elif not isinstance(value, int | float | None):
                raise ModelloError("invalid_input", f"{quoted(value)} is not JSON data.")
        if not (level := below):
            return
    raise ModelloError("limit_exceeded", f"Input may nest at most {MAX_NESTING} deep.")


def field_name(path: Path) -> str:
    """A path as a user writes it, such as entities[0].radius."""
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step[:60]}" for step in path).lstrip(".")


def _path(error: ErrorDetails, data: Any) -> Path:
    """The error's place in the data, without pydantic's labels for the arms of unions."""
    path: list[str | int] = []
    for step in error["loc"]:
        in_list = isinstance(data, list | tuple) and isinstance(step, int) and step < len(data)
        if in_list or (isinstance(data, dict) and step in data):
            path.append(step)
            data = data[step]
    return (*path, error["loc"][-1]) if error["type"] == "missing" else tuple(path)


def _code(error: ErrorDetails) -> Code:
    cause = error.get("ctx", {}).get("error")
    if isinstance(cause, InputProblem):
        return cause.code
    past_a_limit = error["type"] == "too_long" and error["ctx"]["max_length"] >= 100
    return "limit_exceeded" if past_a_limit else "invalid_input"


def _sentence(model: type[BaseModel], error: ErrorDetails, place: str, scope: Scope | None) -> str:
    if error["type"] == "missing":
        return f"{place} is missing."
    if error["type"] == "extra_forbidden":
        known = _fields_beside(model, error)
        right = closest(str(error["loc"][-1]), known)
        return f"Unknown field {place}. " + (f"Did you mean {right}?" if right else f"Known: {listing(known, 30)}.")
    if error["type"] == "value_error":
        text = str(error["ctx"]["error"])
    else:
        text = f"{error['msg'][:400]}, got {quoted(error['input'])}"
        if scope and names_in(error["input"]):
            with contextlib.suppress(ModelloError):
                text += f" = {evaluate(error['input'], scope.values).value:g}"
    return f"{place}: " * bool(place) + text + "." * (text[-1] not in ".?")


def _fields_beside(model: type[BaseModel], error: ErrorDetails) -> list[str]:
    """The fields of the model in which an unknown key stood."""
    models = [model]
    for step in error["loc"][:-1]:
        inner = [
            found for m in models if step in m.model_fields for found in _models(m.model_fields[str(step)].annotation)
        ]
        tagged = [
            m for m in models if "type" in m.model_fields and step in typing.get_args(m.model_fields["type"].annotation)
        ]
        models = inner or tagged or models
    return list(dict.fromkeys(field.alias or name for m in models for name, field in m.model_fields.items()))


def _models(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield from (
            _models(annotation.model_fields["root"].annotation) if "root" in annotation.model_fields else [annotation]
        )
    for argument in typing.get_args(annotation):
        yield from _models(argument)
