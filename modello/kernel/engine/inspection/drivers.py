"""Works back from a face or a feature to the input fields that place it, nearest first."""

import contextlib
import re
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial

from modello.kernel.base.errors import Json, ModelloError
from modello.kernel.document import inputs, names
from modello.kernel.document.inputs import Path
from modello.kernel.document.log import Entry
from modello.kernel.document.parameters import with_sources
from modello.kernel.engine.inspection import changes
from modello.kernel.engine.inspection.dependencies import Dependencies
from modello.kernel.engine.regeneration.recording import Use
from modello.kernel.features.registry import feature_class

_COPY = re.compile(r"([\w-]+)(?:\[([\d,]+)\])?/(.+)")
_ROUND_SIZE = ("diameter", "radius", "size", "fit")
_ROLE = re.compile(r"([\w-]+)\.(\w+)(?:\((.*)\))?")


def original_of(face: str) -> str:
    """The face that a copy, or a copy of a copy, was made from."""
    while copy := _COPY.fullmatch(face):
        face = copy[3]
    return face


class Drivers:
    """Gathers fields. Those of the subject's own features come first, then those of what they rest on."""

    def __init__(self, dependencies: Dependencies) -> None:
        self.dependencies, self.build, self.log = dependencies, dependencies.build, dependencies.log
        self.fields: dict[tuple[str, Path], bool] = {}  # a feature's id and a place in its input → whether it is direct
        self.moved_by: list[str] = []
        self._direct = True
        self._waiting: deque[Callable[[], None]] = deque()
        self._followed: set[tuple[str, object]] = set()
        built = self.build.entries[: self.build.built]
        self._movers = [i for i, entry in enumerate(built) if feature_class(entry).moves_faces and not entry.suppressed]

    def face(self, name: str, until: int) -> None:
        """Gathers the fields that place a face, as it is before the feature with the index `until`."""
        born = self.log.positions.get(names.owner(name), until)
        movers = [i for i in self._movers if born < i < until]
        if born >= until or not self._is_new(name, len(movers)):
            return
        resized = False
        for entry in (self.build.entries[i] for i in reversed(movers) if changes.was_moved(self.build, name, i)):
            self.moved_by += [entry.id] * self._direct
            mover = feature_class(entry)
            self._take(entry, [field for field in mover.placing_fields(entry.input) if field != ("faces",)], resized)
            resized |= mover.resizes
        entry = self.build.entries[born]
        if copy := _COPY.fullmatch(name):
            # A pattern repeats its features as they were made, while a body is copied as it then is.
            made_at = self.log.positions.get(names.owner(copy[3]), born)
            self.face(copy[3], made_at + 1 if self._repeated(entry) else born)
            self._take(entry, feature_class(entry).copy_fields(entry.input, copy[2] or ""))
        elif made := _ROLE.fullmatch(name):
            self._made(entry, made[2], made[3] or "", resized)
        else:
            self.feature(entry)

    def feature(self, entry: Entry) -> None:
        if self._is_new(entry.id, None):
            self._take(entry, [*feature_class(entry).placing_fields(entry.input), *self._repeated(entry)])

    def curve(self, sketch: Entry, curve: str) -> None:
        self._take(sketch, feature_class(sketch).curve_fields(sketch.input, curve))
        self._waiting.append(partial(self._plane_of, sketch))

    def finish(self) -> None:
        """Follows what the fields so far rest on."""
        self._direct = False
        while self._waiting:
            self._waiting.popleft()()

    def parameters(self) -> list[str]:
        named = [
            name
            for id, path in self.fields
            for name in self.dependencies.parameters(self.dependencies.entries[id], path)
        ]
        return list(dict.fromkeys([*named, *sorted(with_sources(set(named), self.log.parameters))]))

    def to_json(self, direct: bool) -> list[Json]:
        """The direct fields, or those of the indirect ones that hold numbers."""
        shown = (self._shown(*field) for field, is_direct in self.fields.items() if is_direct == direct)
        return [field for field in shown if direct or "parameters" in field or _has_number(field["value"])]

    def _shown(self, id: str, path: Path) -> Json:
        entry = self.dependencies.entries[id]
        value = inputs.part_at(entry.input, path)
        entity = inputs.part_at(entry.input, (*path[:2], "id")) if path[0] == "entities" else None
        optional = {"entity": entity, "parameters": self.dependencies.parameters(entry, path)}
        shown = {"feature": id, "field": inputs.dotted(path), "value": value}
        if (number := inputs.values_of(value, self.build.parameters, path).get(path)) is not None:
            shown["evaluated"] = number
        return shown | {key: item for key, item in optional.items() if item}

    def _repeated(self, entry: Entry) -> set[Path]:
        """The field that lists the features which it repeats, if it has one."""
        return {use.path[:1] for use in self.dependencies.uses(entry) if use.kind == "feature"}

    def _made(self, entry: Entry, role: str, argument: str, resized: bool) -> None:
        fields = feature_class(entry).face_fields(entry.input, role, argument)
        sketches = [use for use in self.dependencies.uses(entry) if use.kind == "sketch"]
        for profile in (use for use in sketches if use.path == ("sketch",)):
            fields, sketch = (
                [field for field in fields if field != profile.path],
                self.dependencies.entries[profile.name],
            )
            if argument:
                self.curve(sketch, argument.partition(",")[0])
            else:
                self._waiting.append(partial(self._plane_of, sketch))
        self._take(entry, fields, resized)
        if "." in argument and not sketches:
            self._waiting.append(partial(self._faces_of, argument, self.log.positions[entry.id]))

    def _take(self, entry: Entry, fields: Iterable[Path], resized: bool = False) -> None:
        """Notes fields, and queues what they refer to. After a resize, the sizes given earlier no longer count."""
        taken = {field: None for field in fields if not (resized and field[-1] in _ROUND_SIZE)}
        for field in taken:
            self.fields.setdefault((entry.id, field), self._direct)
        until = self.log.positions.get(entry.id, self.build.built)
        for use in self.dependencies.uses(entry):
            if any(use.path[:length] in taken for length in range(1, len(use.path) + 1)):
                self._waiting.append(partial(self._follow, use, until))

    def _plane_of(self, sketch: Entry) -> None:
        self._take(sketch, [(field,) for field in ("offset", "plane") if field in sketch.input])

    def _follow(self, use: Use, until: int) -> None:
        maker = self.dependencies.entries.get(use.makers[0]) if use.makers else None
        if use.kind == "entity":
            self._faces_of(use.name, until)
        elif maker and use.kind == "curve":
            self.curve(maker, use.name.partition(".")[2])
        elif maker:
            (self._plane_of if use.kind == "plane" else self.feature)(maker)

    def _faces_of(self, entity: str, until: int) -> None:
        with contextlib.suppress(ModelloError):  # an unbuilt feature's selector holds words that are no names
            for term in names.parse(entity).terms:
                self.face(term.names[0], until)

    def _is_new(self, name: str, version: object) -> bool:
        known = (name, version) in self._followed
        self._followed.add((name, version))
        return not known


def _has_number(value: object) -> bool:
    if isinstance(value, list | dict):
        return any(map(_has_number, value.values() if isinstance(value, dict) else value))
    return isinstance(value, int | float) and not isinstance(value, bool)
