"""What each entry of a log names: parameters, earlier features, and their faces."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from modello.kernel.document import inputs
from modello.kernel.document.expressions import names_in
from modello.kernel.document.inputs import Path
from modello.kernel.document.log import Entry
from modello.kernel.engine.context import references
from modello.kernel.engine.evaluator import Build
from modello.kernel.errors import ModelloError

_ID_FIELDS = ("sketch", "sketches", "path", "features", "tools", "body")
_OWNERS = re.compile(r"(?<![\w.-])[\w-]+(?=[.\[/{]|$)")
Node = tuple[str, str]  # "parameter" or "entry", and its name


class Links:
    def __init__(self, build: Build) -> None:
        self.build, self.log = build, build.log
        self.entries = {entry.id: entry for entry in (*self.log.features, *self.log.requirements, *self.log.notes)}
        self._mentions: dict[str, list[tuple[Path, str]]] = {}

    def mentions(self, entry: Entry) -> list[tuple[Path, str]]:
        """The names of geometry in an input, each with its place."""
        if entry.id not in self._mentions:
            places: list[Path] = [(field,) for field in (*_ID_FIELDS, "of", "to")]
            try:
                if entry.id in self.log.positions:
                    feature = self.build.evaluator.parse(entry, self.build.parameters).feature
                    places = [(field,) for field in _ID_FIELDS if not (feature.embeds and field == "path")]
                    places += [path for path, _ in references(feature)]
            except ModelloError:
                places = [(field,) for field in entry.input]  # it no longer validates, so any string may be a name
            self._mentions[entry.id] = [
                (path, text.strip())
                for place in places
                for path, text in inputs.strings(inputs.part_at(entry.input, place), place)
                if path == place or not {"origin", "direction", "points", "helix", "kind", "type"} & set(path)
            ]
        return self._mentions[entry.id]

    def parameters(self, entry: Entry, path: Path = ()) -> list[str]:
        """Those that a part of an input names itself."""
        found = inputs.parameters_in(inputs.part_at(entry.input, path), path) & self.log.parameters.keys()
        index = self.log.positions.get(entry.id, len(self.build.parsed))
        parsed = self.build.parsed[index] if index < len(self.build.parsed) else None
        return sorted(found & parsed.uses if parsed else found)

    def features_in(self, text: str, until: int) -> list[str]:
        """The features before `until` that a name comes from."""
        found = [name for name in _OWNERS.findall(text) if self.log.positions.get(name, until) < until]
        return found or [*filter(None, [self.sketch_with(text, until) or self._named_bodies.get(text)])]

    def sketch_with(self, curve: str, until: int) -> str | None:
        """An axis may be a line's bare id, which means the latest sketch that has it."""
        holders = [name for name in self._sketches_by_curve.get(curve, ()) if self.log.positions[name] < until]
        return holders[-1] if holders else None

    def rests_on(self, entry: Entry, bodies: bool = True) -> list[str]:
        until = self.log.positions.get(entry.id, len(self.log.features))
        texts = dict.fromkeys(text for path, text in self.mentions(entry) if bodies or path != ("body",))
        return list(dict.fromkeys(name for text in texts for name in self.features_in(text, until)))

    def naming(self, names: Iterable[str]) -> list[str]:
        """The entries that refer to one of these faces or edges, alone or as part of another name."""
        pattern = re.compile(rf"(?<![\w./-])(?:{'|'.join(map(re.escape, names))})(?![\w.(-])")
        return [e.id for e in self.entries.values() if any(pattern.search(text) for _, text in self.mentions(e))]

    def dependents(self, starts: Iterable[Node], bodies: bool) -> tuple[list[Node], list[Node]]:
        """What names one of `starts`, and what depends on those in turn. Only with `bodies` is sharing one a link."""
        users: dict[Node, list[Node]] = defaultdict(list)
        for user, used in self._edges(bodies):
            users[used].append(user)
        direct = list(dict.fromkeys(user for start in starts for user in users[start]))
        found, seen = list(direct), set(direct)
        for node in found:
            fresh = [user for user in users[node] if user not in seen]
            seen.update(fresh)
            found += fresh
        return direct, found[len(direct) :]

    def _edges(self, bodies: bool) -> Iterator[tuple[Node, Node]]:
        for name, source in self.log.parameters.items():
            yield from ((("parameter", name), ("parameter", used)) for used in names_in(source))
        for entry in self.entries.values():
            yield from ((("entry", entry.id), ("parameter", used)) for used in self.parameters(entry))
            yield from ((("entry", entry.id), ("entry", used)) for used in self.rests_on(entry, bodies))

    @cached_property
    def _sketches_by_curve(self) -> dict[str, list[str]]:
        holders = defaultdict(list)
        for name, sketch in self.build.model.sketches.items():
            for curve in sketch.curves:
                holders[curve.id].append(name)
        return holders

    @cached_property
    def _named_bodies(self) -> dict[str, str]:
        return {str(e.input.get("name")): e.id for e in self.log.features if e.command == "body.rename"}
