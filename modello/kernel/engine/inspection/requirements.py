"""Holds a build against the document's requirements."""

import math
from dataclasses import dataclass
from typing import cast

from modello.kernel.base.errors import Json, ModelloError
from modello.kernel.base.tolerances import ROUND_OFF
from modello.kernel.document.fields import Scope
from modello.kernel.document.log import Entry, Log
from modello.kernel.engine.regeneration.evaluator import Build
from modello.kernel.engine.regeneration.faults import unexpected
from modello.kernel.features.history.requirement import Requirement
from modello.kernel.features.registry import parse


@dataclass(frozen=True)
class State:
    entry: Entry
    requirement: Requirement | None = None  # None if its input no longer evaluates
    value: float | None = None
    failure: str | None = None  # a sentence that names it, the limit and the value

    @property
    def met(self) -> bool:
        return self.failure is None

    def to_json(self) -> Json:
        shown = {"id": self.entry.id, "quantity": self.entry.input.get("quantity")}
        if known := self.requirement:
            shown |= {key: value for key in ("min", "max", "unit") if (value := getattr(known, key)) not in (None, "")}
        shown |= {"value": None if self.value is None else round(self.value, 6), "met": self.met}
        return shown | ({"message": self.failure} if self.failure else {})


def states(build: Build) -> list[Json]:
    """The limits, value and verdict of each requirement that is not suppressed."""
    return [_state(build, entry).to_json() for entry in build.log.requirements if not entry.suppressed]


def veto(build: Build, current: Log) -> None:
    """Raises `requirement_failed` if the build may not replace `current`.

    One that `current` already breaks is excused, or a document that came that way could not be mended step by step.
    """
    stored = {entry.digest for entry in current.requirements}
    for entry in build.log.requirements:
        if entry.suppressed or not (state := _state(build, entry, verdict_only=True)).failure:
            continue
        if entry.digest not in stored or _state(build.evaluator.build(current), entry, verdict_only=True).met:
            raise ModelloError("requirement_failed", state.failure, feature=entry.id, requirement=_brief(state))


def _brief(state: State) -> Json:
    return {key: value for key, value in state.to_json().items() if key != "message"}


def _state(build: Build, entry: Entry, verdict_only: bool = False) -> State:
    from modello.kernel.engine.inspection import readings  # it loads the analyses, which most documents never need

    requirement = None
    try:
        requirement = cast(Requirement, parse(entry, Scope(build.parameters), "requirements"))
        if build.failure:
            raise ModelloError("geometry_failed", "The history builds only in part.")
        reading = readings.read(build.model, requirement, verdict_only)
    except Exception as error:
        cause = error if isinstance(error, ModelloError) else unexpected(error, "measure it")
        return State(entry, requirement, None, f"Requirement {entry.id} cannot be evaluated. {cause.message}")

    value, low, high = reading.value, requirement.min, requirement.max
    slack = reading.slack + ROUND_OFF * (abs(value) if math.isfinite(value) else 0)
    if reading.clash or (low is not None and value < low - slack):
        limit = f"at least {_amount(low or 0, requirement)}"
    elif high is not None and value > high + slack:
        limit = f"at most {_amount(high, requirement)}"
    else:
        limit = ""
    found = reading.clash or (
        f"it is {_amount(value, requirement)}{reading.place}" if value < math.inf else "there is none"
    )
    failure = f"Requirement {entry.id} is not met: {requirement.quantity} must be {limit}, but {found}."
    return State(entry, requirement, value if value < math.inf else None, failure if limit else None)


def _amount(value: float, requirement: Requirement) -> str:
    return f"{round(value, 6):.12g} {requirement.unit}".strip()
