"""Works back from a face or a feature to the input fields that place it, nearest first."""

import re
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial

from modello.kernel.document import inputs, names
from modello.kernel.document.fields import as_list
from modello.kernel.document.inputs import Path
from modello.kernel.document.log import Entry
from modello.kernel.document.parameters import with_sources
from modello.kernel.engine.tracing import changes, roles
from modello.kernel.engine.tracing.links import Links
from modello.kernel.errors import Json, ModelloError

_COPY = re.compile(r"([\w-]+)(?:\[([\d,]+)\])?/(.+)")
_ROLE = re.compile(r"([\w-]+)\.(\w+)(?:\((.*)\))?")


def original_of(face: str) -> str:
    """The face that a copy, or a copy of a copy, was made from."""
    while copy := _COPY.fullmatch(face):
        face = copy[3]
    return face


class Drivers:
    """Gathers fields. Those of the subject's own features come first, then those of what they rest on."""

    def __init__(self, links: Links) -> None:
        self.links, self.build, self.log = links, links.build, links.log
        self.fields: dict[tuple[str, Path], bool] = {}  # a feature's id and a place in its input → whether it is direct
        self.moved_by: list[str] = []
        self._direct = True
        self._waiting: deque[Callable[[], None]] = deque()
        self._followed: set[tuple[str, object]] = set()
        built = self.build.entries[: self.build.built]
        self._movers = [i for i, entry in enumerate(built) if entry.command in changes.MOVERS and not entry.suppressed]

    def face(self, name: str, until: int) -> None:
        """As it is before the feature with the index `until`."""
        born = self.log.positions.get(names.owner(name), until)
        movers = [i for i in self._movers if born < i < until]
        if born >= until or not self._is_new(name, len(movers)):
            return
        resized = False
        for entry in (self.build.entries[i] for i in reversed(movers) if changes.was_moved(self.build, name, i)):
            self.moved_by += [entry.id] * self._direct
            self._take(entry, [f for f in roles.all_fields(entry) if f != ("faces",)], resized)
            resized |= entry.command.startswith("feature.resize_")
        entry = self.build.entries[born]
        if copy := _COPY.fullmatch(name):
            # A pattern repeats its features as they were made, while a body is copied as it then is.
            made_at = self.log.positions.get(names.owner(copy[3]), born)
            self.face(copy[3], made_at + 1 if "features" in entry.input else born)
            self._take(entry, roles.copy_fields(entry, copy[2] or ""))
        elif made := _ROLE.fullmatch(name):
            self._made(entry, made[2], made[3] or "", resized)
        else:
            self.feature(entry)

    def feature(self, entry: Entry) -> None:
        if self._is_new(entry.id, None):
            copied = [("features",)] * ("features" in entry.input)
            self._take(entry, [*roles.all_fields(entry), *copied])

    def curve(self, sketch: Entry, curve: str) -> None:
        self._take(sketch, roles.curve_fields(sketch, curve))
        self._waiting.append(partial(self._plane_of, sketch))

    def finish(self) -> None:
        """Follows what the fields so far rest on."""
        self._direct = False
        while self._waiting:
            self._waiting.popleft()()

    def parameters(self) -> list[str]:
        named = [name for id, path in self.fields for name in self.links.parameters(self.links.entries[id], path)]
        return list(dict.fromkeys([*named, *sorted(with_sources(set(named), self.log.parameters))]))

    def to_json(self, direct: bool) -> list[Json]:
        """Of the indirect fields, only those that hold numbers."""
        shown = (self._shown(*field) for field, is_direct in self.fields.items() if is_direct == direct)
        return [field for field in shown if direct or "parameters" in field or _has_number(field["value"])]

    def _shown(self, id: str, path: Path) -> Json:
        entry = self.links.entries[id]
        value = inputs.part_at(entry.input, path)
        entity = inputs.part_at(entry.input, (*path[:2], "id")) if path[0] == "entities" else None
        optional = {"entity": entity, "parameters": self.links.parameters(entry, path)}
        shown = {"feature": id, "field": inputs.dotted(path), "value": value}
        if (number := inputs.values_of(value, self.build.parameters, path).get(path)) is not None:
            shown["evaluated"] = number
        return shown | {key: item for key, item in optional.items() if item}

    def _made(self, entry: Entry, role: str, argument: str, resized: bool) -> None:
        until = self.log.positions[entry.id]
        fields = roles.face_fields(entry, role, argument)
        drawn_in = [self.links.entries[name] for name in as_list(entry.input.get("sketch") or [])]
        for sketch in drawn_in:
            fields = [field for field in fields if field != ("sketch",)]
            if argument:
                self.curve(sketch, argument.partition(",")[0])
            else:
                self._waiting.append(partial(self._plane_of, sketch))
        self._take(entry, fields, resized)
        if "." in argument and not drawn_in and "sketches" not in entry.input:
            self._waiting.append(partial(self._follow, argument, until, ()))

    def _take(self, entry: Entry, fields: Iterable[Path], resized: bool = False) -> None:
        """After a resize, the sizes given earlier no longer count."""
        taken = {field: None for field in fields if not (resized and field[-1] in roles.ROUND_SIZE)}
        for field in taken:
            self.fields.setdefault((entry.id, field), self._direct)
        until = self.log.positions.get(entry.id, self.build.built)
        for path, text in self.links.mentions(entry):
            if any(path[:length] in taken for length in range(1, len(path) + 1)):
                self._waiting.append(partial(self._follow, text, until, path))

    def _plane_of(self, sketch: Entry) -> None:
        self._take(sketch, [(field,) for field in ("offset", "plane") if field in sketch.input])

    def _follow(self, text: str, until: int, place: Path) -> None:
        owner, _, curve = text.partition(".")
        sketches = self.build.model.sketches
        if self.log.positions.get(text, until) < until:
            only_its_plane = text in sketches and place[:1] in (("plane",), ("face",), ("neutral",), ("to",))
            (self._plane_of if only_its_plane else self.feature)(self.links.entries[text])
        elif owner in sketches:
            self.curve(self.links.entries[owner], curve)
        elif holder := self.links.sketch_with(text, until):
            self.curve(self.links.entries[holder], text)
        else:
            try:
                terms = names.parse(text).terms
            except ModelloError:
                return  # a live selector's word, not a name
            for term in terms:
                self.face(term.names[0], until)

    def _is_new(self, name: str, version: object) -> bool:
        known = (name, version) in self._followed
        self._followed.add((name, version))
        return not known


def _has_number(value: object) -> bool:
    if isinstance(value, list | dict):
        return any(map(_has_number, value.values() if isinstance(value, dict) else value))
    return isinstance(value, int | float) and not isinstance(value, bool)
