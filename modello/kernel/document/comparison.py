"""What differs between two logs, in a reviewer's terms."""

import difflib
from collections.abc import Iterator
from typing import Any

from modello.kernel.base.errors import Json
from modello.kernel.document import inputs
from modello.kernel.document.inputs import Path
from modello.kernel.document.log import Entry, Log
from modello.kernel.document.parameters import Values, known_values


def shown_parameter(log: Log, values: Values, name: str) -> Json | None:
    if name not in log.parameters:
        return None
    source, value = log.parameters[name], values.get(name)
    return {"value": value and round(value.value, 9)} | ({"expression": source} if isinstance(source, str) else {})


def compared(old: Log, new: Log) -> dict[str, list]:
    """Feature ids `added`, `removed` and `changed`; the `changes` field by field; and the `parameters` that differ."""
    was, now = known_values(old.parameters), known_values(new.parameters)
    parameters = [
        {"name": name, "old": before, "new": after}
        for name in {**new.parameters, **old.parameters}
        if (before := shown_parameter(old, was, name)) != (after := shown_parameter(new, now, name))
    ]
    kept = [entry for entry in new.features if entry.id in old.positions]
    moved = _moved([entry.id for entry in old.features if entry.id in new.positions], [entry.id for entry in kept])
    changes = []
    for entry in kept:
        earlier = old.features[old.positions[entry.id]]
        found = list(_edits(earlier, entry))
        if parameters:
            found += _through_parameters(earlier, entry, was, now)
        if entry.id in moved:
            found.append({"field": "(position)", "old": old.positions[entry.id], "new": new.positions[entry.id]})
        changes += [{"feature": entry.id} | change for change in found]
    added = [entry for entry in new.features if entry.id not in old.positions]
    return {
        "added": [entry.id for entry in added],
        "removed": [entry.id for entry in old.features if entry.id not in new.positions],
        "changed": list(dict.fromkeys(change["feature"] for change in changes)),
        "changes": changes,
        "parameters": parameters,
        "added_features": [{"id": entry.id, "command": entry.command, "input": entry.input} for entry in added],
    }


def _moved(before: list[str], after: list[str]) -> set[str]:
    blocks = difflib.SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks()
    return set(after) - {name for _, start, size in blocks for name in after[start : start + size]}


def _edits(old: Entry, new: Entry) -> Iterator[Json]:
    if old.digest == new.digest:
        return
    for word in ("command", "suppressed", "files"):
        if getattr(old, word) != getattr(new, word):
            yield {"field": f"({word})", "old": getattr(old, word), "new": getattr(new, word)}
    for path, before, after in _differences(old.input, new.input, ()):
        yield {"field": inputs.dotted(path), "old": before, "new": after}


def _differences(old: Any, new: Any, path: Path) -> Iterator[tuple[Path, Any, Any]]:
    """Goes into objects, and into lists of objects by their ids. A point stays whole."""
    if old == new:
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for key in {**new, **old}:
            yield from _differences(old.get(key), new.get(key), (*path, key))
    elif (before := _by_id(old)) and (after := _by_id(new)) and before != after:
        yield from _differences(before, after, path)
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new) > 3:
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from _differences(pair[0], pair[1], (*path, index))
    else:
        yield path, old, new


def _by_id(items: Any) -> Json | None:
    if isinstance(items, list) and all(isinstance(item, dict) and isinstance(item.get("id"), str) for item in items):
        return {item["id"]: item for item in items}
    return None


def _through_parameters(old: Entry, new: Entry, was: Values, now: Values) -> Iterator[Json]:
    before, after = inputs.values_of(old.input, was), inputs.values_of(new.input, now)
    for path, value in after.items():
        source = inputs.part_at(new.input, path)
        if before.get(path, value) != value and source == inputs.part_at(old.input, path):
            yield {"field": inputs.dotted(path), "old": before[path], "new": value, "through": source}
