"""Argument types for the tools that look at a model. The worker checks them, where the parameters are known."""

from typing import Annotated, Any

from pydantic import BeforeValidator, WithJsonSchema

from modello.kernel.tools.base import decoded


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


def several(value: Any) -> list[Any]:
    """Lets one item stand for a list of one, also where that item is itself [x, y, z]."""
    value = decoded(value)
    return list(map(_one, value if isinstance(value, list | tuple) and not _is_point(value) else [value]))


_ONE = {"anyOf": [{"type": "string"}, {"type": "object"}, {"type": "array", "items": {"type": "number"}}]}
Subject = Annotated[Any, BeforeValidator(_one), WithJsonSchema(_ONE)]
Subjects = Annotated[list[Any], BeforeValidator(several), WithJsonSchema({"type": "array", "items": _ONE})]
