"""Which parts of a sketch's input place one of its curves."""

from collections.abc import Iterator

from modello.kernel.base.errors import Json
from modello.kernel.document.inputs import Path

_RECTANGLE = {"left": ("width", 0), "right": ("width", 0), "bottom": ("height", 1), "top": ("height", 1)}


def curve_fields(input: Json, curve: str) -> Iterator[Path]:
    """The parts of a sketch's input that place one curve: its entity, what that is drawn from, and constraints."""
    entities: list[Json] = input.get("entities", [])
    places = {entity.get("id"): index for index, entity in enumerate(entities)}
    name, _, side = curve.partition(".")
    if name not in places:
        return
    ties: dict[str, list[int]] = {}
    constraints: list[Json] = input.get("constraints", [])
    for index, constraint in enumerate(constraints):
        for other in _entities_in(constraint.get("on")):
            ties.setdefault(other, []).append(index)
    linked, seen, held = [name], {name}, dict[int, None]()
    for current in linked:
        entity = entities[places[current]]
        others = _entities_in([entity.get("of"), entity.get("about")])
        for index in ties.get(current, ()):
            held[index] = None
            others += _entities_in(constraints[index]["on"])
        linked += [other for other in dict.fromkeys(others) if other in places and other not in seen]
        seen.update(others)
    # A dimension overrules the drawn numbers, so it comes first.
    yield from (("constraints", index) for index in held if "value" in constraints[index])
    first = entities[places[name]]
    if first.get("type") == "rectangle" and side in _RECTANGLE and not held:
        size, axis = _RECTANGLE[side]
        anchor = "corner" if "corner" in first else "center"
        if anchor == "center" or side in ("right", "top"):
            yield "entities", places[name], size
        if point := first.get(anchor):
            yield ("entities", places[name], anchor, *([axis] if len(point) == 2 else []))
    else:
        yield from (("entities", places[other]) for other in linked)


def _entities_in(value: object) -> list[str]:
    if isinstance(value, list):
        return [name for item in value for name in _entities_in(item)]
    return [value.partition(".")[0]] if isinstance(value, str) else []
