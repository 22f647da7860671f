"""What a sketch takes over from the version that an edit replaces."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any

from modello.kernel.base.errors import Json, ModelloError
from modello.kernel.base.space import Frame, Vec
from modello.kernel.document.fields import Input, Scope, as_list
from modello.kernel.document.log import Entry
from modello.kernel.document.quantities import Quantity
from modello.kernel.document.validation import validate
from modello.kernel.planar.points import rounded
from modello.kernel.sketch.choices import Choices
from modello.kernel.sketch.entities.drawn import Drawn, Sketchpad
from modello.kernel.sketch.ids import as_written, retired, well_formed, with_ids
from modello.kernel.sketch.solving import SketchEntity

_PLACES = ("center", "corner", "start", "mid", "end", "points", "control_points", "steps", "at", "rotation", "face")


class _One(Input):
    entity: SketchEntity


def revised(entry: Entry, previous: Entry, parameters: Mapping[str, Quantity], frame: Frame) -> Entry:
    """The entry with its entities' ids, and the choices that still stand. World points are compared in `frame`."""
    written, before = entry.input.get("entities"), previous.input.get("entities")
    if not well_formed(written) or not well_formed(before):
        return entry
    reader, choices = _Reader(parameters, frame), stored_choices(entry.choices)
    earlier = {entity["id"]: entity for entity in before or () if entity.get("id")}
    entities = with_ids(written, list(earlier.values()), choices.last_ids, reader.likeness)
    kept = {entity["id"]: entity for entity in entities}
    input, redrawn = entry.input | {"entities": entities}, set(choices.redrawn)
    if isinstance(constraints := input.get("constraints"), list):
        redrawn |= {id for id in kept.keys() & earlier.keys() if reader.was_moved(earlier[id], kept[id])}
        input["constraints"] = _with_readings(constraints, previous.input.get("constraints"), redrawn)
    changes = {
        "last_ids": retired([entity for id, entity in earlier.items() if id not in kept], choices.last_ids),
        "redrawn": sorted(redrawn),
        "guesses": choices.guesses and all(input.get(f) == previous.input.get(f) for f in ("entities", "constraints")),
    }
    return replace(entry, input=input, choices={name: v for name, v in (entry.choices | changes).items() if v})


def stored_choices(choices: Mapping[str, Any]) -> Choices:
    own = {name: value for name, value in choices.items() if name in Choices.model_fields and value is not None}
    return validate(Choices, own, subject="The sketch's stored choices")


class _Reader:
    """Reads entities by what they draw, however that is written."""

    def __init__(self, parameters: Mapping[str, Quantity], frame: Frame) -> None:
        self.parameters, self.frame = parameters, frame

    def likeness(self, written: Json) -> Hashable:
        if (entity := self._parsed(written)) is None:
            return as_written(written)
        try:
            curves = entity.curves(_Projection(self.frame))
        except (ValueError, ModelloError):  # it is made from others, or from a face
            return repr(entity.model_dump(exclude={"id", "construction", "cut"}, warnings=False))
        points = (tuple(rounded(curve.at(t / 4))) for curve in curves for t in range(5))
        return written["type"], frozenset(points)

    def was_moved(self, old: Json, new: Json) -> bool:
        """A change of size alone moves nothing."""
        if old["type"] == new["type"] and all(old.get(name) == new.get(name) for name in _PLACES):
            return False
        before, after = self._parsed(old), self._parsed(new)
        if before is None or after is None or old["type"] != new["type"]:
            return True
        return any(self._place(before, name) != self._place(after, name) for name in _PLACES)

    def _place(self, entity: Drawn, name: str) -> Any:
        value = getattr(entity, name, None)
        return rounded(_Projection(self.frame).uv(value)) if isinstance(value, tuple) else value

    def _parsed(self, written: Json) -> Drawn | None:
        try:
            return validate(_One, {"entity": written}, Scope(self.parameters)).entity
        except ModelloError:
            return None


class _Projection(Sketchpad):
    def uv(self, point: Any) -> Any:
        return self.frame.uv(Vec(*point)) if len(point) == 3 else point


def _with_readings(constraints: list[Any], previous: Any, redrawn: set[str]) -> list[Any]:
    """The raw constraints, in which an angle between lines that have not moved is measured as it was."""

    def lines(rule: Any) -> tuple[str, ...]:
        is_angle = isinstance(rule, dict) and rule.get("type") == "angle"
        return tuple(str(name).strip() for name in as_list(rule.get("on"))) if is_angle else ()

    known = {
        lines(rule): {"reverse": rule["reverse"]}
        for rule in as_list(previous)
        if lines(rule) and "reverse" in rule and redrawn.isdisjoint(name.partition(".")[0] for name in lines(rule))
    }
    return [known[lines(rule)] | rule if lines(rule) in known else rule for rule in constraints]
