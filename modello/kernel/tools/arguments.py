"""The types of the tools' arguments, which forgive what clients commonly send. The worker checks references."""

import contextlib
import json
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, WithJsonSchema


def decoded(value: Any) -> Any:
    """Some clients send an object or a list as a JSON string."""
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
        with contextlib.suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def without_blanks(value: Any) -> Any:
    """Some models send an empty text for a field that they leave out."""
    if isinstance(value, dict):
        return {key: without_blanks(item) for key, item in value.items() if item != ""}
    return list(map(without_blanks, value)) if isinstance(value, list | tuple) else value


def decoded_list(value: Any) -> Any:
    value = decoded(value)
    return value if isinstance(value, list | tuple) else [value]


def _target(value: Any) -> Any:
    value = decoded(value)
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    if not isinstance(value, str | dict):
        raise ValueError("expected a name, a side word or a selector object")
    return value


def _is_point(value: Any) -> bool:
    def is_number(item: Any) -> bool:
        return isinstance(item, int | float) or (isinstance(item, str) and item.lstrip("-+.")[:1].isdigit())

    return isinstance(value, list | tuple) and len(value) == 3 and sum(map(is_number, value)) >= 2


def _one(value: Any) -> Any:
    value = decoded(value)
    if isinstance(value, list | tuple) and len(value) == 1:
        value = value[0]
    if _is_point(value):
        return list(value)
    if not isinstance(value, str | dict):
        raise ValueError("expected one name, side word, selector object or [x, y, z]")
    return value


def _several(value: Any) -> list[Any]:
    """Lets one item stand for a list of one, also where that item is itself [x, y, z]."""
    value = decoded(value)
    return list(map(_one, value if isinstance(value, list | tuple) and not _is_point(value) else [value]))


_ONE = {"anyOf": [{"type": "string"}, {"type": "object"}, {"type": "array", "items": {"type": "number"}}]}
SubjectArgument = Annotated[Any, BeforeValidator(_one), WithJsonSchema(_ONE)]
Subjects = Annotated[list[Any], BeforeValidator(_several), WithJsonSchema({"type": "array", "items": _ONE})]
TargetArgument = Annotated[
    Any, BeforeValidator(_target), WithJsonSchema({"anyOf": [{"type": "string"}, {"type": "object"}]})
]
PageOffset = Annotated[int, Field(ge=0, description="A reply's next_offset.")]
Before = Annotated[str | None, Field(description="Look at the model just before this feature.")]
