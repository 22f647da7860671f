"""What rests on what in a log, by the record that each feature's build left."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal

from modello.kernel.base.errors import ModelloError
from modello.kernel.document import inputs, names
from modello.kernel.document.expressions import names_in
from modello.kernel.document.fields import Scope
from modello.kernel.document.inputs import Path
from modello.kernel.document.log import Entry, LogSection
from modello.kernel.document.references import NameReference, references
from modello.kernel.engine.regeneration.evaluator import Build
from modello.kernel.engine.regeneration.recording import Use
from modello.kernel.features.registry import parse

Node = tuple[Literal["parameter", "entry"], str]


class Dependencies:
    def __init__(self, build: Build) -> None:
        self.build, self.log = build, build.log
        self.entries = self.log.entries
        self._uses = build.model.uses()

    def uses(self, entry: Entry) -> tuple[Use, ...]:
        if entry.id not in self._uses:
            self._uses[entry.id] = tuple(self._declared(entry))
        return self._uses[entry.id]

    def parameters(self, entry: Entry, path: Path = ()) -> list[str]:
        """The parameters that a part of an input names directly."""
        found = inputs.parameters_in(inputs.part_at(entry.input, path), path) & self.log.parameters.keys()
        index = self.log.positions.get(entry.id, len(self.build.parsed))
        parsed = self.build.parsed[index] if index < len(self.build.parsed) else None
        return sorted(found & parsed.uses if parsed else found)

    def rests_on(self, entry: Entry, bodies: bool = True) -> list[str]:
        until = self.log.positions.get(entry.id, len(self.log.features))
        makers = (name for use in self.uses(entry) if bodies or use.path != ("body",) for name in use.makers)
        return [name for name in dict.fromkeys(makers) if self.log.positions.get(name, until) < until]

    def naming(self, entities: Iterable[str]) -> list[str]:
        """The entries that use one of these faces, edges or bodies, alone or as part of another name."""
        pattern = re.compile(rf"(?<![\w./-])(?:{'|'.join(map(re.escape, entities))})(?![\w.(-])")
        return [e.id for e in self.entries.values() if any(pattern.search(use.name) for use in self.uses(e))]

    def dependents(self, starts: Iterable[Node], bodies: bool) -> tuple[list[Node], list[Node]]:
        """What uses one of `starts`, and what depends on those in turn. Only with `bodies` is sharing one a link."""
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

    def _declared(self, entry: Entry) -> Iterator[Use]:
        """A requirement, or a feature that is not built, has no record: this is what its references name."""
        section: LogSection = "features" if entry.id in self.log.positions else "requirements"
        try:
            found = list(references(parse(entry, Scope(self.build.parameters), section)))
        except ModelloError:
            return
        for place, reference in found:
            for path, text in inputs.strings(inputs.part_at(entry.input, place), place):
                if path[-1] not in ("kind", "type", "normal", "direction"):
                    body = self.build.model.bodies.get(name := text.strip())
                    makers = (body.named_by,) if body else tuple(names.makers(name))
                    yield Use(path, reference.kind if isinstance(reference, NameReference) else "entity", name, makers)
