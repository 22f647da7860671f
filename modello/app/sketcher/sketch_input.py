"""A sketch as it is written, and the edits that the mouse makes to it. Expressions are never overwritten."""

import itertools
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from modello.kernel.base.errors import Json
from modello.kernel.document.fields import as_list


def written(point: complex) -> list[float]:
    return [number(point.real), number(point.imag)]


def number(value: float) -> float:
    rounded = round(value, 9)
    return int(rounded) if rounded == int(rounded) else rounded


def owner(name: str) -> str:
    return name.partition(".")[0]


def _is_plain(value: Any) -> bool:
    return all(map(_is_plain, value)) if isinstance(value, list | tuple) else not isinstance(value, str)


def _tidied(value: Any) -> Any:
    return [_tidied(item) for item in value] if isinstance(value, list | tuple) else number(value)


@dataclass(frozen=True)
class SketchInput:
    entities: list[Json] = field(default_factory=list)
    constraints: list[Json] = field(default_factory=list)

    def entity(self, name: str) -> Json | None:
        return next((entity for entity in self.entities if entity.get("id") == owner(name)), None)

    def new_id(self, type: str, retired: Collection[str], last_ids: Mapping[str, int]) -> str:
        """An id that no erased entity had, as its walls' names must not pass to another curve."""
        taken = {entity.get("id") for entity in self.entities}
        numbers = itertools.count(last_ids.get(type, 0) + 1)
        return next(id for n in numbers if (id := f"{type}{n}") not in taken and id not in retired)

    def adding(self, entities: Sequence[Json] = (), constraints: Sequence[Json] = ()) -> "SketchInput":
        return SketchInput(
            [*self.entities, *entities], [*self.constraints, *(c for c in constraints if c not in self.constraints)]
        )

    def without(self, chosen: Collection[str | int]) -> "SketchInput":
        """Names erase their entities, with the constraints on them. Numbers erase constraints."""
        gone = {owner(item) for item in chosen if isinstance(item, str)} & {e.get("id") for e in self.entities}
        return SketchInput(
            [entity for entity in self.entities if entity.get("id") not in gone],
            [
                rule
                for index, rule in enumerate(self.constraints)
                if index not in chosen and gone.isdisjoint(map(owner, as_list(rule["on"])))
            ],
        )

    def with_entity(self, id: str, entity: Json) -> "SketchInput":
        return replace(self, entities=[entity if old.get("id") == id else old for old in self.entities])

    def with_value(self, index: int, value: float | str) -> "SketchInput":
        rules = [rule | {"value": value} if i == index else rule for i, rule in enumerate(self.constraints)]
        return replace(self, constraints=rules)

    def with_fields(self, fields: Mapping[str, Json]) -> "SketchInput":
        """Writes numbers into entities, such as the solved ones, which then are the solver's next start."""

        def updated(entity: Json) -> Json:
            changes = fields.get(entity.get("id", ""), {})
            return entity | {name: _tidied(value) for name, value in changes.items() if _is_plain(entity.get(name))}

        return replace(self, entities=[updated(entity) for entity in self.entities])

    def dragged(self, name: str, points: Mapping[str, complex], start: complex, end: complex) -> "SketchInput":
        """Moves a point or a curve. Points that are joined to what moves go with it."""
        entity, shift = self.entity(name), end - start
        if entity is None:
            return self
        if entity["type"] == "circle" and name not in points:
            radius, size = abs(end - points[f"{name}.center"]), "diameter" if "diameter" in entity else "radius"
            return self.with_fields({name: {size: radius * (1 + (size == "diameter"))}})
        if entity["type"] == "rectangle" and not name.endswith(".center"):
            return self.with_fields({entity["id"]: _stretched(entity, name, points, shift)})
        own = [f"{entity['id']}.{part}" for part in ("start", "mid", "end", "center")]
        whole = name not in points or name.endswith(".center") or (entity["type"], name) == ("line", own[1])
        moving = set(own if whole else [name]) & points.keys()
        for rule in self.constraints:
            if rule["type"] == "coincident" and moving.intersection(on := as_list(rule["on"])):
                moving |= points.keys() & on
        fields: dict[str, Json] = {}
        for point in moving:
            holder, part = self.entity(point) or {}, point.partition(".")[2]
            if part == "center" and "corner" in holder:
                fields[owner(point)] = {"corner": written(points[f"{owner(point)}.bottom_left"] + shift)}
            elif part in holder or (part == "center" and holder.get("type") in _CENTRED):
                fields.setdefault(owner(point), {})[part] = written(points[point] + shift)
        return self.with_fields(fields)


_CENTRED = ("circle", "rectangle", "ellipse", "regular_polygon")


def _stretched(rectangle: Json, name: str, points: Mapping[str, complex], shift: complex) -> Json:
    part = name.partition(".")[2]
    low, high = (points[f"{rectangle['id']}.{corner}"] for corner in ("bottom_left", "top_right"))
    low += complex(shift.real * ("left" in part), shift.imag * ("bottom" in part))
    high += complex(shift.real * ("right" in part), shift.imag * ("top" in part))
    size = high - low
    if min(size.real, size.imag) <= 0:
        return {}
    place = {"corner": written(low)} if "corner" in rectangle else {"center": written((low + high) / 2)}
    return place | {"width": size.real, "height": size.imag}
