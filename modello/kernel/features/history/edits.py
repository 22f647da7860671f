from dataclasses import replace
from typing import Any

from pydantic import Field

from modello.kernel.base.errors import Json, ModelloError
from modello.kernel.base.space import SIDES
from modello.kernel.document.fields import OTHER_SIZE, as_list
from modello.kernel.document.inputs import part_at
from modello.kernel.document.log import WAIVED
from modello.kernel.document.pending_log import PendingLog
from modello.kernel.document.references import FeatureId
from modello.kernel.features.base import BLOCK, Edit, Stored, step
from modello.kernel.features.registry import command_named

_ROUND = step("feature.fillet", "round", edges=["base.front|base.top"], radius=3)


class EditFeature(Edit):
    """Changes fields of a feature, a requirement or a note; what follows is rebuilt."""

    command = "history.edit"
    example = [BLOCK, step("history.edit", feature="base", input={"height": 8})]

    feature: FeatureId
    input: dict[str, Any] = Field(description="The fields to replace; null removes one.", min_length=1)

    @classmethod
    def amended(cls, input: Json, feature: str, changes: Json) -> Json:
        return {"feature": feature, "input": input["input"] | changes}

    def apply(self, pending: PendingLog) -> None:
        entry = pending.entry(self.feature)
        replaced = {OTHER_SIZE[name]: None for name, value in self.input.items() if name in OTHER_SIZE and value}
        definition = command_named(entry.command)
        # Removing a field that cannot exist is a misspelling, so it stays for validation to name.
        unknown = self.input.keys() - definition.model_fields.keys() - entry.input.keys()
        merged = {k: v for k, v in (entry.input | replaced | self.input).items() if v is not None or k in unknown}
        if issubclass(definition, Stored):
            merged = definition.prepared(merged, entry.input)
        # A choice that is kept under a field's path goes with that field. So does a waiver, with any edit.
        choices = {
            key: value
            for key, value in entry.choices.items()
            if key != WAIVED and part_at(merged, path := tuple(key.split("."))) == part_at(entry.input, path)
        }
        edited = replace(entry, input=merged, choices=choices)
        edited = definition.edited(edited, entry, pending.parameters) if issubclass(definition, Stored) else edited
        pending.update(self.feature, self.input, input=edited.input, choices=edited.choices)


class DeleteFeature(Edit):
    """Removes a feature, a requirement or a note. It fails if a later feature needs it."""

    command = "history.delete"
    example = [BLOCK, _ROUND, step("history.delete", feature="round")]

    feature: FeatureId

    def apply(self, pending: PendingLog) -> None:
        pending.remove(self.feature)


class SuppressFeature(Edit):
    """Switches a feature or a requirement off, or on again."""

    command = "history.suppress"
    example = [BLOCK, _ROUND, step("history.suppress", feature="round")]

    feature: FeatureId
    suppressed: bool = True

    def apply(self, pending: PendingLog) -> None:
        entry = pending.entry(self.feature)
        # Selectors and side words that were written while it was off have not been pinned yet.
        loose = [
            field
            for field, value in entry.input.items()
            if entry.suppressed and any(isinstance(item, dict) or item in tuple(SIDES) for item in as_list(value))
        ]
        pending.update(self.feature, loose, suppressed=self.suppressed)


class ReorderFeature(Edit):
    """Moves a feature to another place in the history."""

    command = "history.reorder"
    example = [
        BLOCK,
        _ROUND,
        step("feature.block", "stud", length=4, width=4, height=4, origin=[10, 10, 20]),
        step("history.reorder", feature="stud", before="round"),
    ]

    feature: FeatureId
    before: FeatureId | None = Field(None, description="Default: to the end.")

    def apply(self, pending: PendingLog) -> None:
        pending.update(self.feature)
        if self.feature not in pending.sections["features"] or self.before == self.feature:
            raise ModelloError("invalid_input", "Only a feature can be moved, and only before another one.")
        pending.sections["features"].remove(self.feature)
        pending.place("features", self.feature, self.before)
