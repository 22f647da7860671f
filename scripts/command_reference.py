"""Writes docs/commands.md from the commands' definitions."""

import inspect
import json
from collections.abc import Iterator
from pathlib import Path

from modello.kernel.base.errors import Json
from modello.kernel.features.manual import describe, summary
from modello.kernel.features.registry import commands

PAGE = Path(__file__).parent.parent / "docs" / "commands.md"
_INTRODUCTION = """# Command reference

Generated from the definitions by `make docs`. [Modelling](modelling.md) explains units, planes and names.
Fields in **bold** are required.
"""


def _kind(field: Json) -> str:
    if "x-kind" in field:
        return field["x-kind"].replace("_", " ")
    if values := field.get("enum") or ([field["const"]] if "const" in field else None):
        return ", ".join(f"`{json.dumps(value).strip(chr(34))}`" for value in values)
    if options := field.get("anyOf") or field.get("oneOf"):
        return " or ".join(dict.fromkeys(map(_kind, options)))
    if field.get("type") == "array":
        return f"list of {_kind(field.get('items', {}))}"
    kind = field.get("type", "any")
    return " or ".join(kind) if isinstance(kind, list) else kind


def _objects(field: Json) -> Iterator[Json]:
    if "properties" in field:
        yield field
    for inner in (*field.get("anyOf", ()), *field.get("oneOf", ()), *([field["items"]] if "items" in field else ())):
        yield from _objects(inner)


def _rows(schema: Json, prefix: str = "") -> Iterator[str]:
    for name, field in schema["properties"].items():
        if name == "type" and "const" in field:
            continue
        label = f"**{prefix}{name}**" if name in schema.get("required", ()) else prefix + name
        default = f"Default: `{json.dumps(field['default'])}`." if field.get("default") not in (None, []) else ""
        notes = " ".join(f"{field.get('description', '')} {default}".split()).replace("|", "\\|").replace("<", "&lt;")
        yield f"| {label} | {_kind(field)} | {notes} |"
        for inner in _objects(field) if prefix.count(".") < 2 else ():
            tag = inner["properties"].get("type", {}).get("const")
            yield from _rows(inner, f"{prefix}{name}({tag})." if tag else f"{prefix}{name}.")


def _table(schema: Json) -> list[str]:
    return ["| Field | Kind | Notes |", "| --- | --- | --- |", *dict.fromkeys(_rows(schema)), ""]


def text() -> str:
    lines = [_INTRODUCTION, "| Command | Summary |", "| --- | --- |"]
    lines += [f"| [{name}](#{name.replace('.', '')}) | {summary(command)} |" for name, command in commands().items()]
    for name, command in commands().items():
        shown = describe(command)
        lines += ["", f"## {name}", "", inspect.cleandoc(command.__doc__ or ""), "", *_table(shown["schema"])]
        lines += [f"Faces: `{shown['faces']}`", ""] if "faces" in shown else []
        lines += [
            "```json",
            "[" + ",\n ".join(json.dumps(step, ensure_ascii=False) for step in command.example) + "]",
            "```",
        ]
    return "\n".join([*lines, ""])


if __name__ == "__main__":
    PAGE.write_text(text(), encoding="utf-8")
