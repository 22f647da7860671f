"""One random document, from its first step to the checks at its end."""

import json
import random
from dataclasses import dataclass, replace

import numpy as np

from tests.fuzz import bounded, known, meshes, solids
from tests.fuzz.draws import Draw, Pose, Step
from tests.fuzz.shadow import IMPOSSIBLE, POSSIBLE, Measures, Shadow, advanced, disagreement
from tests.fuzz.subject import Finding, Subject
from tests.support import cmd, param

_MAKERS = {
    solids.block: 4, solids.cylinder: 6, solids.cone: 1.5, solids.sphere: 2.5, solids.torus: 1, solids.extrude: 4,
    solids.leaning_extrude: 1, solids.revolve: 1.5, solids.sweep: 1, solids.loft: 1,
}  # fmt: skip
_CHANGERS = {
    solids.hole: 6, solids.repetition: 5, solids.mirror_body: 1, solids.split: 1.5, solids.transform: 0.7,
    bounded.blend: 4, bounded.shell: 1, bounded.move_face: 1, bounded.redrill: 1.5,
}  # fmt: skip
_MESH_TOLERANCE = 0.008


class Finished(Exception):
    """The shadow cannot follow the document any further."""


@dataclass(frozen=True)
class Link:
    """A step, what it was drawn from, and the shadow after it."""

    step: Step
    shadow: Shadow
    maker: object
    draw: Draw


class Trial(Subject):
    def __init__(self, server, seed, tally):
        super().__init__(server, tally)
        self.rng = random.Random(seed)
        self.pose, self.links, self.error, self.count = Pose.random(self.rng), [], Measures(), 0

    def run(self):
        for _ in range(self.rng.randint(4, 9)):
            if self.links and not self.links[-1].step.placed:
                break
            if not (self.links and self.rng.random() < 0.14 and self._revise()):
                self._extend()
        if self.links and self.rng.random() < 0.25:
            self._undo_and_redo()
        if self.links and self.rng.random() < 0.12:
            self._names_resolve()
            self._reopens()

    def _extend(self):
        makers = _MAKERS | _CHANGERS if self.links else _MAKERS | {solids.block: 14}
        stock = self.links[0].step.stock if len(self.links) == 1 else None
        before, step = self.links[-1].shadow if self.links else Shadow(), None
        while step is None:
            maker = self.rng.choices(list(makers), makers.values())[0]
            if stock and stock[0] in known.EDITS and self.rng.random() < 0.55:
                edit = self.rng.choice(known.EDITS[stock[0]])
                maker = lambda d, edit=edit: edit(d, *stock[1:])  # noqa: E731
            self.count += 1
            places = [[v for link in self.links for v in link.draw.new_places[axis]] for axis in range(3)]
            sizes = [size for link in self.links for size in link.draw.new_sizes]
            name, steps = f"f{self.count if self.links else 0}", tuple(link.step for link in self.links)
            draw = Draw(self.rng.random(), name, self.pose, before.body, steps, places, sizes, self._find)
            step = _drawn(maker, draw)
        if step.within:
            self._bounded(Link(step, before, maker, draw))
        else:
            link = Link(step, advanced(before, step), maker, draw)
            self._exact(step.kind, step.commands, [*self.links, link], fresh=bool(step.result))

    def _revise(self):
        """Edits, deletes or suppresses a step that only portable ones follow."""
        index = self.rng.randrange(len(self.links))
        old, later = self.links[index], self.links[index + 1 :]
        if old.step.within or not all(link.step.portable for link in later):
            return False
        if index and self.rng.random() < 0.3:
            kind, changed = self.rng.choice(["history.delete", "history.suppress"]), []
            commands = [cmd(kind, feature=command["id"]) for command in old.step.commands[::-1] if "id" in command]
        else:
            draw = replace(old.draw, stretch=self.rng.choice([-1, -0.5, 0.5, 1, 2]))
            step = _drawn(old.maker, draw)
            if not (commands := step and _edits(old.step.commands, step.commands)):
                return False
            kind, changed = commands[0]["command"], [Link(step, old.shadow, old.maker, draw)]
        links = self.links[:index]
        for link in changed + later:
            before = links[-1].shadow if links else Shadow()
            if before.body is not None and before.body.is_empty():
                return False
            if links and before.verdict != POSSIBLE and len(links) > index:
                return False
            links.append(replace(link, shadow=advanced(before, link.step)))
        self._exact(kind, commands, links, fresh=True)
        return True

    def _exact(self, kind, commands, links, fresh):
        shadow = links[-1].shadow
        if not self.transact(kind, commands, shadow.verdict):
            return
        if shadow.verdict == IMPOSSIBLE:
            raise Finding("wrong success", f"{kind} built, but {shadow.reason}")
        if shadow.body is None:  # it misses its limit by a hair
            self.tally.count("unjudged", kind)
            raise Finished
        self.tally.count("exact", kind)
        if fresh:
            shadow = replace(shadow, slack=sum(link.shadow.slack for link in links))
        reply, known_error = self.must("measure"), Measures() if fresh else self.error
        if complaint := disagreement(reply, self.pose, shadow, known_error, links[-1].step.placed):
            raise Finding("wrong success", f"{kind}: {complaint}")
        if shadow.body.is_empty() or len(self.state["bodies"]) > 1 or self.state["bodies"][0]["name"] != "f0":
            raise Finished  # only a sliver is left, or a split left several bodies
        self._accept(links, reply)

    def _bounded(self, link):
        step, before = link.step, link.shadow
        if not self.transact(step.kind, step.commands, "unknown"):
            return
        saved = self.call("save", path="shape.stl", overwrite=True, tolerance=self.pose.length(_MESH_TOLERANCE))
        self.tally.count("bounds" if saved["ok"] else "unjudged", step.kind)
        if not saved["ok"]:
            raise Finding("export refused", saved["error"]["message"])
        points, triangles = meshes.read_stl(saved["path"])
        body, reply = meshes.solid(self.pose.local(points), triangles), self.must("measure")
        sag = max(before.sag, _MESH_TOLERANCE)
        shadow = Shadow(body, sag, crisp=False, slack=sag * body.surface_area())
        complaint = disagreement(reply, self.pose, shadow, Measures(), True)
        if complaint := complaint or step.within(before.body, body, 2 * sag + _MESH_TOLERANCE):
            raise Finding("wrong success", f"{step.kind}: {complaint}")
        self._accept([*self.links, replace(link, shadow=shadow)], reply)

    def _accept(self, links, reply):
        shadow = links[-1].shadow
        self.links = [*links[:-1], replace(links[-1], shadow=replace(shadow, verdict=POSSIBLE))]
        self.error = Measures.reported(reply, self.pose) - Measures.of(shadow.body)

    def _find(self, kind):
        return self.must("find", select={"kind": kind})["matches"]

    def _undo_and_redo(self):
        self.must("undo"), self.must("redo")
        self.tally.count("undone and redone", "")
        if self.read_state() != self.state | {"revision": self.state["revision"] + 2}:
            raise Finding("changed state", "undo and redo do not give the same model")

    def _names_resolve(self):
        shown = self._find("face") + self._find("edge") + self._find("vertex")
        for entity in self.rng.sample(shown, min(len(shown), 15)):
            self.tally.count("names resolved", "")
            if (found := self.must("find", select=entity["name"])["matches"]) != [entity]:
                raise Finding("wrong name", f"{entity['name']} gives {[match['name'] for match in found]}")

    def _reopens(self):
        live = self.must("measure")
        path = self.must("save", path="part.modello", overwrite=True)["path"]
        self.must("close_document")
        self.document = self.server.call("open_document", path=path)["document"]
        self.tally.count("reopened", "")
        again = self.must("measure")
        same = np.allclose(*([m["volume"], *m["center_of_mass"]] for m in (live, again)), rtol=1e-9)
        if not same or self.read_state()["features"] != self.state["features"]:
            raise Finding("changed state", "the reopened file differs from the live model")


def _drawn(maker, draw):
    """The step, now and then with its first size held in a parameter."""
    if (step := maker(draw)) is None:
        return None
    step.crisp &= not draw.nudged
    step.commands = json.loads(json.dumps(step.commands))
    input, size = step.commands[-1]["input"], draw.leading and draw.pose.length(draw.leading)
    fields = [field for field in ("radius", "thickness", "distance", "minor_radius") if input.get(field, 0) == size]
    if fields and draw.seed < 0.4:
        input[fields[0]] = f"p_{draw.id}"
        step.commands.insert(0, param(f"p_{draw.id}", size))
    return step


def _edits(old, new):
    """The commands that turn one version of a step into another, if it has the same features."""
    if [(c["command"], c.get("id")) for c in old] != [(c["command"], c.get("id")) for c in new]:
        return None
    edits = []
    for was, now in zip(old, new, strict=True):
        fields = dict.fromkeys(was["input"]) | now["input"]
        if changes := {name: value for name, value in fields.items() if was["input"].get(name) != value}:
            edits.append(cmd("history.edit", feature=now["id"], input=changes) if "id" in now else now)
    return edits
