"""A log under edit: what one transaction's commands work on before anything is built."""

import re
from collections.abc import Iterable
from dataclasses import replace

from modello.kernel.base.errors import ModelloError
from modello.kernel.base.limits import MAX_FEATURES
from modello.kernel.document.log import SECTIONS, Entry, Log, LogSection, no_such_feature

Fresh = dict[str, frozenset[str] | None]  # feature id → the fields just written, or None for a new feature


class PendingLog:
    def __init__(self, log: Log) -> None:
        self.parameters = dict(log.parameters)
        self.files = dict(log.files)
        self.last_ids = dict(log.last_ids)
        self.sections = {name: [e.id for e in getattr(log, name)] for name in SECTIONS}
        self.entries = dict(log.entries)
        self.fresh: Fresh = {}
        self.step = 0  # of the command being applied
        self.steps: dict[str, int] = {}  # id → the last step that made or edited it
        self.first_steps: dict[str, int] = {}  # id → the step that made it
        self.parameter_steps: dict[str, int] = {}
        self.reserved = set(self.entries)  # ids that may not be generated
        self._start = log
        self._counters: dict[str, int] = {}

    @property
    def deleted(self) -> tuple[list[str], list[str]]:
        """The features and the parameters that have gone."""
        features = [name for name in self._start.positions if name not in self.entries]
        return features, [name for name in self._start.parameters if name not in self.parameters]

    def new_id(self, stem: str) -> str:
        number = max(self._counters.get(stem, 0), self.last_ids.get(stem, 0)) + 1
        while f"{stem}{number}" in self.reserved:
            number += 1
        self._counters[stem] = number
        return f"{stem}{number}"

    def entry(self, name: str) -> Entry:
        if name not in self.entries:
            raise no_such_feature(name, self.entries)
        return self.entries[name]

    def add(self, section: LogSection, entry: Entry, before: str | None = None) -> None:
        if entry.id in self.entries:
            taken_by = self.entries[entry.id].command
            message = (
                f"The id {entry.id} is taken by a {taken_by}. Choose another, or change that one with history.edit."
            )
            raise ModelloError("invalid_input", message, field="id")
        if len(self.entries) >= MAX_FEATURES:
            raise ModelloError("limit_exceeded", f"A document may have at most {MAX_FEATURES} features.")
        self.place(section, entry.id, before)
        self.first_steps[entry.id] = self.step
        self.entries[entry.id], self.fresh[entry.id], self.steps[entry.id] = entry, None, self.step

    def place(self, section: LogSection, name: str, before: str | None) -> None:
        order = self.sections[section]
        if before is not None and before not in order:
            raise no_such_feature(before, dict.fromkeys(order))
        order.insert(len(order) if before is None else order.index(before), name)

    def update(self, name: str, fields: Iterable[str] = (), **changes: object) -> None:
        self.entries[name] = replace(self.entry(name), **changes)  # type: ignore[arg-type]
        written = self.fresh.get(name, frozenset())
        self.fresh[name] = None if written is None else written | frozenset(fields)
        self.steps[name] = self.step

    def remove(self, name: str) -> None:
        self.entry(name)
        next(order for order in self.sections.values() if name in order).remove(name)
        del self.entries[name]
        self.fresh.pop(name, None)
        retire(name, self.last_ids)

    def log(self) -> Log:
        features, requirements, notes = (tuple(self.entries[key] for key in self.sections[name]) for name in SECTIONS)
        used = sorted({key for entry in features for key in entry.files.values()})
        return Log(
            self.parameters, features, requirements, notes, {key: self.files[key] for key in used}, self.last_ids
        )


def retire(name: str, last_ids: dict[str, int]) -> None:
    """Sees that this id is never generated again, so that nothing which named it lands on another feature."""
    if match := re.fullmatch(r"([a-z_]+)([1-9]\d{0,8})", name):
        last_ids[match[1]] = max(last_ids.get(match[1], 0), int(match[2]))
