"""One random document: features, edits, undo and redo, with the laws tried along the way."""

import random
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from tests.fuzz.laws import continuity, copies, edits, journal, spelling
from tests.fuzz.laws.drafting import Drafting, Unsuited
from tests.fuzz.laws.makers import MAKERS
from tests.fuzz.laws.shapes import Shape
from tests.fuzz.laws.stock import STOCK
from tests.fuzz.laws.templates import written
from tests.fuzz.subject import Subject

_MOST_FACES = 150
_REPEATERS = ["feature.linear_pattern", "feature.circular_pattern", "feature.mirror"]
_MOVERS = ("history.", "parameter.", "feature.transform", "feature.move_", "feature.draft", "body.", "feature.boolean")


@dataclass
class Revision:
    """What undo must give back, and what the generator knew then."""

    state: dict
    shape: Shape
    templates: dict


class History(Subject):
    def __init__(self, server, seed, tally, laws):
        super().__init__(server, tally)
        self.seed, self.laws, self.rng, self.count = seed, laws, random.Random(seed), 0
        self.revisions, self.originals, self.fresh = [Revision(self.state, Shape({}, {}), {})], [], []

    @property
    def shape(self):
        return self.revisions[-1].shape

    @property
    def templates(self):
        """Each feature's input, with its spellings."""
        return self.revisions[-1].templates

    @property
    def parameters(self):
        return {name: shown["value"] for name, shown in self.state["parameters"].items()}

    def dice(self, law):
        """A law has random numbers of its own, so that changing it changes few histories."""
        return random.Random(f"{self.seed} {self.count} {law}")

    def run(self):
        self._step(self.rng.choice(STOCK), None)
        for _ in range(self.rng.randint(8, 16)):
            if not 0 < len(self.shape.faces) <= _MOST_FACES:
                break
            if len(self.revisions) > 2 and self.rng.random() < 0.08:
                self._travel()
            while not self._step(*self._maker()):
                pass
            if "continuity" in self.laws and self.dice("continuity").random() < 0.25:
                continuity.check(self)

    def an_original(self, drafting):
        present = [original for original in self.originals if set(original.features) <= self.templates.keys()]
        return drafting.pick(self.fresh[-1:] if self.fresh and not drafting.before else present)

    def is_fresh(self, original):
        """Whether it is still where it was made."""
        return any(original is fresh for fresh in self.fresh)

    @contextmanager
    def trying(self, commands):
        """Gives the shape after these commands, or their error, and then takes them back."""
        self.tally.count("probes", "")
        self.sent.append(commands)
        reply = self.call("execute", commands=commands)
        if not reply["ok"]:
            self.is_clear("a probe", reply["error"])
        yield Shape.of(self) if reply["ok"] else reply["error"]
        self.sent.pop()
        if reply["ok"] and not reply.get("unchanged"):
            self.must("undo")
            self.state = self.read_state()

    def probe(self, commands):
        with self.trying(commands) as outcome:
            return outcome

    def commit(self, kind, commands, templates):
        revision = self.state["revision"]
        if built := self.transact(kind, commands):
            names = {feature["id"] for feature in self.pages("get_document", "features", list="features")}
            kept = {name: template for name, template in templates.items() if name in names}
            self.revisions[len(self.revisions) - (self.state["revision"] == revision) :] = [
                Revision(self.state, Shape.of(self), kept)
            ]
        return built

    def _maker(self):
        names = _REPEATERS if self.fresh and self.rng.random() < 0.4 else list(MAKERS)
        name = self.rng.choices(names, [MAKERS[name][1] for name in names])[0]
        return MAKERS[name][0], name

    def _step(self, maker, name):
        """Whether there was anything for it to work on."""
        self.count += 1
        later = [feature["id"] for feature in self.state["features"][2:]]
        inserting = later and maker.__module__ != edits.__name__ and self.rng.random() < 0.12
        drafting = Drafting(self, f"f{self.count}", self.rng.choice(later) if inserting else None)
        with suppress(Unsuited):
            maker(drafting)
            assert name is None or name in [command["command"] for command in drafting.commands]
            self._send(name or "stock", drafting)
            return True
        return False

    def _send(self, name, drafting):
        template, templates = drafting.parameters + drafting.commands, dict(self.templates)
        for command in drafting.commands:
            if command["command"] == "history.edit":
                feature = command["input"]["feature"]
                templates[feature] = templates[feature] | command["input"]["input"]
            elif "id" in command:
                templates[command["id"]] = command["input"]
        commands = written(template, self.dice("kept") if self.rng.random() < 0.5 else None)
        respelt = spelling.respelt(self, template) if "spelling" in self.laws else None
        copied = copies.written_out(self, drafting) if "copies" in self.laws else None
        built = self.commit(name, commands, templates)
        spelling.check(self, commands, built, respelt)
        copies.check(self, commands, built, copied)
        if built:
            if drafting.before or any(command["command"].startswith(_MOVERS) for command in drafting.commands):
                self.fresh = []
            if name in _REPEATERS:
                self.fresh = self.fresh[:-1]
            self.originals += [drafting.original] * bool(drafting.original)
            self.fresh += [drafting.original] * bool(drafting.original and not drafting.before)
            spelling.restate(self)

    def _travel(self):
        undone, self.fresh = self.revisions.pop(), []
        self._go("undo")
        if self.rng.random() < 0.5:
            self.revisions.append(undone)
            self._go("redo")

    def _go(self, tool):
        self.tally.count("transactions", tool)
        journal.travel(self, tool)
        self.tally.count("built", tool)
