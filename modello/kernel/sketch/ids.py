"""Gives entities the ids that a commit stores, so that a curve's walls follow it through later edits."""

import itertools
import json
import re
from collections import defaultdict
from typing import Any

from modello.kernel.limits import MAX_SKETCH_ENTITIES


def with_ids(entities: Any, previous: Any = None) -> Any:
    """The raw entities, each with an id. `previous` is the stored list that an edit replaces.

    An unnamed entity keeps an earlier id if it is unchanged, or if only numbers changed in the whole list.
    Otherwise it is a new curve and inherits nothing. Malformed input passes through, for validation to refuse.
    """
    if not _well_formed(entities) or all(entity.get("id") is not None for entity in entities):
        return entities
    earlier = [entity for entity in previous if entity.get("id")] if _well_formed(previous) else []
    ids = [entity.get("id") for entity in entities]
    taken = set(ids)
    unchanged = defaultdict(list)
    for entity in reversed(earlier):
        if entity["id"] not in taken:
            unchanged[_shape(entity)].append(entity["id"])
    for i, entity in enumerate(entities if earlier else ()):
        if ids[i] is None and (same := unchanged[_shape(entity)]):
            ids[i] = same.pop()
    taken.update(ids)
    alike = [entity["type"] for entity in entities] == [entity["type"] for entity in earlier]
    if alike and all(id in (None, old["id"]) for id, old in zip(ids, earlier, strict=True)):
        ids = [old["id"] for old in earlier]
    taken.update(entity["id"] for entity in earlier)
    numbers: dict[str, Any] = defaultdict(lambda: itertools.count(1))
    for i, entity in enumerate(entities):
        if ids[i] is None:
            stem = re.sub(r"\W", "", entity["type"][:40])
            ids[i] = next(id for number in numbers[stem] if (id := f"{stem}{number}") not in taken)
    return [entity | {"id": id} for entity, id in zip(entities, ids, strict=True)]


def _well_formed(entities: Any) -> bool:
    return (
        isinstance(entities, list | tuple)
        and len(entities) <= MAX_SKETCH_ENTITIES
        and all(
            isinstance(entity, dict)
            and isinstance(entity.get("type"), str)
            and isinstance(entity.get("id"), str | None)
            for entity in entities
        )
    )


def _shape(entity: dict[str, Any]) -> str:
    """The entity without its id, the same whichever way it runs."""
    fields = {name: value for name, value in entity.items() if name not in ("id", "start", "end", "construction")}
    ends = sorted(json.dumps(entity.get(name)) for name in ("start", "end"))
    return json.dumps([fields, ends], sort_keys=True)
