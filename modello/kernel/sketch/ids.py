"""Gives entities the ids that a commit stores, so that a curve's walls follow it through later edits."""

import itertools
import json
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

from modello.kernel.base.errors import Json
from modello.kernel.base.limits import MAX_SKETCH_ENTITIES
from modello.kernel.document.pending_log import retire

Likeness = Callable[[Json], Hashable]  # the same for entities that draw the same


def as_written(entity: Json) -> str:
    return json.dumps(entity | {"id": None}, sort_keys=True)


def with_ids(
    entities: Any, earlier: Sequence[Json] = (), last_ids: Mapping[str, int] = {}, likeness: Likeness = as_written
) -> Any:
    """The raw entities, each with an id. `earlier` is the stored list that an edit replaces.

    An unnamed entity keeps an earlier id if it is unchanged, or if only numbers changed in the whole list.
    Otherwise it is a new curve and inherits nothing. Malformed input passes through, for validation to refuse.
    """
    if not well_formed(entities) or all(entity.get("id") is not None for entity in entities):
        return entities
    ids = [entity.get("id") for entity in entities]
    for alike in (as_written, likeness):
        taken, unchanged = set(ids), defaultdict(list)
        for entity in reversed(earlier):
            if entity["id"] not in taken:
                unchanged[alike(entity)].append(entity["id"])
        for i, entity in enumerate(entities if unchanged else ()):
            if ids[i] is None and (same := unchanged[alike(entity)]):
                ids[i] = same.pop()
    same_types = [entity["type"] for entity in entities] == [entity["type"] for entity in earlier]
    if same_types and all(id in (None, old["id"]) for id, old in zip(ids, earlier, strict=True)):
        ids = [old["id"] for old in earlier]
    taken, last = set(ids), retired(earlier, last_ids)
    numbers: dict[str, Any] = {}
    for i, entity in enumerate(entities):
        if ids[i] is None:
            stem = re.sub(r"\W", "", entity["type"][:40])
            unused = numbers.setdefault(stem, itertools.count(last.get(stem, 0) + 1))
            ids[i] = next(id for number in unused if (id := f"{stem}{number}") not in taken)
    return [entity | {"id": id} for entity, id in zip(entities, ids, strict=True)]


def retired(entities: Sequence[Json], last_ids: Mapping[str, int]) -> dict[str, int]:
    """For each type, the highest number that is not to be generated again once these entities are gone too."""
    last = dict(last_ids)
    for entity in entities:
        retire(entity["id"], last)
    return last


def well_formed(entities: Any) -> bool:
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
