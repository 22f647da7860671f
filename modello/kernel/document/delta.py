"""The difference between two logs, so that a commit writes what changed and not the whole document."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from modello.kernel.base.errors import Json
from modello.kernel.document.log import SECTIONS, Entry, Log

_WHOLE = ("parameters", "last_ids", "version")
NOTHING = Log(version=1)  # what a document's first delta applies to


def difference(old: Log, new: Log) -> Json:
    delta: Json = {name: _runs(getattr(old, name), getattr(new, name)) for name in SECTIONS}
    for name in _WHOLE:
        if repr(getattr(old, name)) != repr(getattr(new, name)):  # 10 == 10.0, but they are stored differently
            delta[name] = getattr(new, name)
    if old.files.keys() != new.files.keys():
        delta["files"] = {key: None if key in old.files else packed for key, packed in new.files.items()}
    return delta


def patched(old: Log, delta: Json) -> Log:
    changes: Json = {name: delta[name] for name in _WHOLE if name in delta}
    for name in SECTIONS:
        entries: list[Entry] = []
        for run in delta[name]:
            entries += [Entry(**run)] if isinstance(run, dict) else getattr(old, name)[run[0] : run[1]]
        changes[name] = tuple(entries)
    if "files" in delta:
        changes["files"] = {key: packed or old.files[key] for key, packed in delta["files"].items()}
    return replace(old, **changes)


def _runs(old: Sequence[Entry], new: Sequence[Entry]) -> list[Any]:
    """New entries in full, and the kept ones as [start, end] slices of the old."""
    places = {entry.digest: index for index, entry in enumerate(old)}
    runs: list[Any] = []
    for entry in new:
        index = places.get(entry.digest)
        if index is None:
            runs.append(entry.to_json())
        elif runs and isinstance(runs[-1], list) and runs[-1][1] == index:
            runs[-1][1] += 1
        else:
            runs.append([index, index + 1])
    return runs
