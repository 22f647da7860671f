"""Which fields of its feature's input place a face, the one to edit first. With no entry here, they all do."""

from collections.abc import Iterator

from modello.kernel.document.inputs import Path, part_at
from modello.kernel.document.log import Entry
from modello.kernel.errors import Json

ROUND_SIZE = ("diameter", "radius", "size", "fit")
_BOOKKEEPING = ("body", "operation", "allow_split", "numbers", "keep_tools", "copy", "as_copy", "skip", "features")
_ROD = {"top": "height origin direction", "bottom": "origin direction"}
_FIELDS: dict[str, dict[str, str]] = {
    "feature.cylinder": _ROD | {"side": "diameter radius origin direction"},
    "feature.cone": _ROD,
    "feature.hole": {
        "wall": "diameter radius size fit at face",
        "floor": "depth to tip_angle face",
        "counterbore": "counterbore.diameter counterbore.radius size at face",
        "shoulder": "counterbore.depth size face",
        "countersink": "countersink size at face",
    },
    "feature.extrude": {
        "start": "symmetric sketch",
        "end": "distance to through_all symmetric sketch",
        "side": "sketch taper twist twist_center",
        "rear": "sketch taper",
    },
    "feature.revolve": {"side": "sketch axis", "start": "symmetric sketch", "end": "angle symmetric axis sketch"},
    "feature.fillet": {"blend": "radius diameter end_radius"},
    "feature.chamfer": {"blend": "distance distance2"},
    "feature.shell": {"inner": "thickness", "outer": "thickness", "rim": "thickness"},
    "feature.rib": {"start": "thickness sketch", "end": "thickness sketch", "side": "sketch"},
}
_BLOCK = {
    "left": ("length", 0), "right": ("length", 0), "front": ("width", 1), "back": ("width", 1),
    "bottom": ("height", 2), "top": ("height", 2),
}  # fmt: skip
_RECTANGLE = {"left": ("width", 0), "right": ("width", 0), "bottom": ("height", 1), "top": ("height", 1)}


def all_fields(entry: Entry) -> list[Path]:
    return [(field,) for field in entry.input if field not in _BOOKKEEPING]


def face_fields(entry: Entry, role: str, argument: str) -> list[Path]:
    given = entry.input
    if entry.command == "feature.block" and role in _BLOCK:
        size, axis = _BLOCK[role]
        is_far = role in ("right", "back", "top") or (given.get("centered") and axis < 2)
        return [(size,), ("origin", axis)] if is_far else [("origin", axis)]
    if role not in _FIELDS.get(entry.command, {}):
        return all_fields(entry)
    fields: list[Path] = [tuple(field.split(".")) for field in _FIELDS[entry.command][role].split()]
    if role == "start" and given.get("symmetric"):
        fields = [("distance",), ("angle",), *fields]
    if entry.command == "feature.hole":
        if role in ("counterbore", "shoulder") and given.get("counterbore") is not True:
            fields.remove(("size",))
        numbers = given.get("numbers") or range(1, len(given["at"]) + 1)
        if argument.isdecimal() and int(argument) in numbers and isinstance(given["at"][0], list):
            fields = [("at", numbers.index(int(argument))) if field == ("at",) else field for field in fields]
    # A face that lies where the defaults put it is moved by giving one of them.
    unset: list[Path] = [field for field in fields if field == ("origin",)]
    return [field for field in fields if part_at(given, field) is not None] or unset


def copy_fields(entry: Entry, index: str) -> list[Path]:
    """What places one copy. `index` is as in its name: "2,1"."""
    if entry.command != "feature.linear_pattern":
        return all_fields(entry)
    steps = zip(index.split(","), ("", "2"), strict=False)
    return [(field + suffix,) for step, suffix in steps if step != "0" for field in ("spacing", "direction")]


def curve_fields(entry: Entry, curve: str) -> Iterator[Path]:
    """The parts of a sketch's input that place one curve: its entity, what that is drawn from, and constraints."""
    entities: list[Json] = entry.input.get("entities", [])
    places = {entity.get("id"): index for index, entity in enumerate(entities)}
    name, _, side = curve.partition(".")
    if name not in places:
        yield from all_fields(entry)
        return
    ties: dict[str, list[int]] = {}
    constraints: list[Json] = entry.input.get("constraints", [])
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
    # A dimension overrules the drawing, so it comes first.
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
