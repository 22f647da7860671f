"""Describes commands from their definitions, for the AI, the manual and the app's forms."""

import inspect
from typing import Any

from pydantic import BaseModel

from modello.kernel.base.errors import Json
from modello.kernel.features.base import Command

COMMON_FIELDS = ("operation", "body", "allow_split")  # they come first in a class, but matter least


def schema_of(model: type[BaseModel]) -> Json:
    """A model's JSON schema, compact and with no $ref, which several clients cannot follow."""
    schema = model.model_json_schema()
    schema.pop("description", None)
    return _compact(schema, schema.get("$defs", {}), ())


def summary(command: type[Command]) -> str:
    return inspect.cleandoc(command.__doc__ or "").partition("\n")[0]


def describe(command: type[Command]) -> Json:
    schema = schema_of(command)
    schema["properties"] = dict(sorted(schema["properties"].items(), key=lambda item: item[0] in COMMON_FIELDS))
    shown = {"name": command.command, "description": " ".join((command.__doc__ or "").split()), "schema": schema}
    return shown | ({"faces": roles} if (roles := getattr(command, "roles", "")) else {}) | {"example": command.example}


def _compact(schema: Any, definitions: Json, within: tuple[str, ...]) -> Any:
    if isinstance(schema, list):
        return [_compact(item, definitions, within) for item in schema]
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        target = {"type": "object"} if name in within else definitions[name]
        return _compact(target | {k: v for k, v in schema.items() if k != "$ref"}, definitions, (*within, name))
    options = [option for option in schema.get("anyOf", ()) if option != {"type": "null"}]
    if len(options) == 1:
        return _compact(options[0] | {k: v for k, v in schema.items() if k != "anyOf"}, definitions, within)
    result: Json = {}
    fields: Json = schema | ({"anyOf": options} if options else {})
    for key, value in fields.items():
        if key == "properties":
            result[key] = {name: _compact(field, definitions, within) for name, field in value.items()}
        elif key == "default":
            result |= {} if value is None or value is False else {key: value}
        elif key not in ("title", "$defs", "discriminator", "additionalProperties", "minLength", "maxLength"):
            result[key] = _compact(value, definitions, within)
    # Some clients close an object that lists no properties, and then send it empty.
    return result | (
        {"additionalProperties": True} if result.get("type") == "object" and "properties" not in result else {}
    )
