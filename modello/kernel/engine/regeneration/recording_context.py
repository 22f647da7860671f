"""The context in which a feature is built, which records what it reads and writes."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from modello.kernel.base.errors import ModelloError
from modello.kernel.base.space import Axis, Frame, Placement, Vec
from modello.kernel.base.tolerances import TOUCH
from modello.kernel.document.inputs import Path, dotted
from modello.kernel.document.log import WAIVED, Entry, Log, unpack
from modello.kernel.document.names import makers
from modello.kernel.document.quantities import Quantity
from modello.kernel.document.references import Destination, GivenPlane, Line, Plane, Reference, references
from modello.kernel.engine.regeneration.bodies import disconnected, named_pieces, worked_body
from modello.kernel.engine.regeneration.copies import copied
from modello.kernel.engine.regeneration.model import Body, Model
from modello.kernel.engine.regeneration.recording import Effect, Recording, Use, UseKind, reads, writes
from modello.kernel.engine.regeneration.resolver import Resolver
from modello.kernel.features.base import Copies, Feature
from modello.kernel.features.context import BodyId, Context
from modello.kernel.geometry.boolean import booleans
from modello.kernel.geometry.brep import guards
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.create.cutting import Target
from modello.kernel.planar.curves import Sketch
from modello.kernel.standards.materials import Material


class RecordingContext(Resolver):
    """Implements `features.context.Context`. `model` stays as it was, and changes gather in `result`."""

    def __init__(
        self,
        entry: Entry,
        feature: Feature,
        key: str,
        model: Model,
        log: Log,
        parameters: Mapping[str, Quantity],
        earlier: Callable[[str], RecordingContext],
        stored: bool = True,
    ) -> None:
        super().__init__(model, getattr(feature, "body", None), stored)
        self.id, self.entry, self.feature, self.log = entry.id, entry, feature, log
        self.key, self.parameters = key, parameters  # the key is of its evaluated input
        self.result = replace(model, report={}, choices={}, effect=None)
        self.record, self.route = Recording(), tuple[str, ...]()
        self._open_earlier, self._earlier = earlier, dict[str, RecordingContext]()

    faces, edges = reads(Resolver.faces), reads(Resolver.edges)
    plane, plane_and_face = reads(Resolver.plane), reads(Resolver.plane_and_face)
    destination, sketch = reads(Resolver.destination), reads(Resolver.sketch)
    body_named = reads(Resolver.body_named)

    def used(self, reference: object, kind: UseKind, *found: str) -> None:
        if not self.route and (path := self._paths.get(id(reference))) is not None:
            for name in found:
                made_by = [self.model.bodies[name].named_by] if kind == "body" else makers(name)
                made_by = made_by[:1] if kind == "curve" else made_by
                self.record.uses[Use(path, kind, name, tuple(dict.fromkeys(made_by)))] = None

    def frame(self, reference: Plane) -> Frame:
        plane, given = self.plane(reference), reference.root
        if given.x_dir if isinstance(given, GivenPlane) else self._has_own_frame(reference):
            return plane
        return plane.carried_from(self._direction_chosen(reference, plane.normal))

    def axis(self, reference: Line) -> Axis:
        axis, has_own_sense = self._axis(reference)
        if has_own_sense or axis.direction.dot(self._direction_chosen(reference, axis.direction)) > -TOUCH:
            return axis
        return Axis(axis.origin, -axis.direction)

    @reads
    def chosen(self, name: str) -> Any:
        return self.entry.choices.get(name)

    def choose(self, name: str, value: Any) -> Any:
        self.result.choices[name] = value
        return value

    def waived(self, rule: str) -> bool:
        waivers = self.chosen(WAIVED)
        if waived := waivers is True or (isinstance(waivers, list) and rule in waivers):
            self.choose(WAIVED, sorted({rule, *self.result.choices.get(WAIVED, ())}))
        return waived

    def earlier(self, name: str) -> RecordingContext:
        self._earlier_key(name)
        self.used(name, "feature", str(name))
        return self._earlier[name]

    @reads
    def in_order(self, features: tuple[str, ...]) -> list[str]:
        return sorted(features, key=self.log.position)

    @reads
    def has_bodies(self) -> bool:
        return bool(self.model.bodies)

    @reads
    def bodies(self) -> list[str]:
        return list(self.model.bodies)

    @reads
    def body(self) -> str:
        return worked_body(self, self.feature)

    @reads
    def body_id(self, body: str) -> BodyId:
        return body, self.model.bodies[body].named_by if body in self.model.bodies else self.id

    def successor(self, body: BodyId) -> str:
        name, _ = latest = self._latest(body)
        if name in self.result.bodies and self.body_id(name) != latest:
            raise ModelloError(
                "no_match", f"The body {name} that it worked on is gone; another has that name now.", missing=name
            )
        return name if name in self.result.bodies else Resolver(self.result).body_named(name)

    def solid(self, body: str) -> Solid:
        self._solid_before(body)
        return self.result.bodies[body].solid

    def span(self, frame: Frame) -> tuple[float, float]:
        return frame.span(self.solid(self.body()).box)

    def beyond(self, frame: Frame, sign: float) -> float:
        box = self.solid(self.body()).box
        return sign * (max(sign * frame.height(box.center), 0) + box.diagonal + 1)

    def target(self, to: Destination, start: Vec, normal: Vec) -> Target:
        plane, faces = self.destination(to)
        return Target(plane, tuple(part for entity in faces for part in entity.faces[0].parts))

    def copied(self, original: Context, copies: Copies, make: Callable[[Context], list[Solid]]) -> list[Solid]:
        return copied(self, original, copies, make)

    @reads
    def pose(self, body: BodyId) -> Placement:
        return self.model.poses.get(body, Placement())

    @writes
    def note_move(self, body: str, placement: Placement) -> None:
        own = self.body_id(body)
        names = [own, *(name for name in self.model.successors if self._latest(name) == own)]
        poses = {name: self.pose(name).then(placement) for name in names}
        self._change(poses={**self.result.poses, **poses})

    def changed(self) -> list[Solid]:
        before = self.model.bodies
        return [
            b.solid for name, b in self.result.bodies.items() if name not in before or before[name].solid is not b.solid
        ]

    def file(self, path: str) -> bytes:
        if path not in self.entry.files:
            raise ModelloError("file_error", f"{path} is not embedded in the document.", field="path")
        return unpack(self.log.files[self.entry.files[path]])

    def report(self, **facts: Any) -> None:
        self.result.report.update(facts)

    @writes
    def add_sketch(self, sketch: Sketch) -> None:
        self._change(sketches={**self.result.sketches, sketch.id: sketch})

    @writes
    def add_datum(self, datum: Frame | Axis) -> None:
        self._change(datums={**self.result.datums, self.id: datum})

    @writes
    def add_body(self, name: str, solid: Solid, color: str | None = None) -> None:
        self._swap(None, {name: Body(solid, self.id, color)})

    @writes
    def add_copy(self, name: str, solid: Solid, like: str) -> None:
        self._swap(None, {name: replace(self.model.bodies[like], solid=solid, named_by=self.id)})

    def create(self, solids: Sequence[Solid], like: str | None = None) -> None:
        for name, solid in self._named_pieces(self.id, solids, like).items():
            self.add_copy(name, solid, like) if like else self.add_body(name, solid)

    def combine(self, body: str, tools: Sequence[Solid], operation: booleans.Operation) -> None:
        self.replace(body, booleans.combine(self.solid(body), tools, operation))

    def replace(self, body: str, solids: Sequence[Solid]) -> None:
        self._set_solids(body, self._named_pieces(body, solids, body))

    @writes
    def set_color(self, body: str, color: str) -> None:
        self._swap(body, {body: replace(self.result.bodies[body], color=color)})

    @writes
    def set_material(self, body: str | None, material: Material) -> None:
        if body is None:
            self._change(material=material)
        else:
            self._swap(body, {body: replace(self.result.bodies[body], material=material)})

    @writes
    def remove(self, body: str, into: str | None = None) -> None:
        self._swap(body, {})
        if into and into in self.result.bodies:
            self._change(successors={**self.result.successors, self.body_id(body): self.body_id(into)})

    @writes
    def rename(self, body: str, name: str) -> None:
        if name in self.result.bodies:
            raise ModelloError("invalid_input", f"There is already a body named {name}.", field="name")
        self._swap(body, {name: replace(self.result.bodies[body], named_by=self.id)})
        self._change(successors={**self.result.successors, self.body_id(body): (name, self.id)})

    def unrecorded(self) -> RecordingContext:
        """The same context before anything was asked of it."""
        given = self.entry, self.feature, self.key, self.model, self.log, self.parameters
        return RecordingContext(*given, self._open_earlier, self.stored)

    def effect(self) -> Effect:
        record, result = self.record, self.result
        # A build that keeps to the choices that this one made is the same build.
        settled = (
            read._replace(answer=result.choices.get(read.arguments[0])) if read[:2] == ((), "chosen") else read
            for read in record.reads.values()
        )
        return Effect(tuple(settled), tuple(record.writes), tuple(record.uses), result.report, result.choices)

    def applied(self, effect: Effect) -> Model:
        for method, arguments in effect.writes:
            getattr(self, method)(*arguments)
        return self.finished(effect)

    def finished(self, effect: Effect) -> Model:
        trail = self.id, effect.uses, self.model.trail
        return replace(self.result, trail=trail, report=effect.report, choices=effect.choices, effect=effect)

    @cached_property
    def _paths(self) -> dict[int, Path]:
        return {id(reference): path for path, reference in references(self.feature)}

    def _direction_chosen(self, reference: Reference, present: Vec) -> Vec:
        name = dotted(self._paths[id(reference)])
        return Vec(*self.choose(name, self.chosen(name) or present.rounded(12)))

    @reads
    def _has_own_frame(self, reference: Plane) -> bool:
        return isinstance(reference.root, str) and self._named_plane(reference.root) is not None

    @reads
    def _axis(self, reference: Line) -> tuple[Axis, bool]:
        axis, entity = self.axis_and_entity(reference)
        return axis, entity is None

    @reads
    def _earlier_key(self, name: str) -> str:
        original = self._earlier[name] = self._open_earlier(name)
        original.record, original.route = self.record, (*self.route, name)
        return original.key

    @reads
    def _latest(self, body: BodyId) -> BodyId:
        while body in self.model.successors:
            body = self.model.successors[body]
        return body

    @reads
    def _solid_before(self, body: str) -> Solid | None:
        return self.model.bodies[body].solid if body in self.model.bodies else None

    @writes
    def _set_solids(self, body: str, solids: dict[str, Solid]) -> None:
        self._swap(body, {name: replace(self.result.bodies[body], solid=solid) for name, solid in solids.items()})

    def _change(self, **parts: Any) -> None:
        self.result = replace(self.result, **parts)

    def _swap(self, old: str | None, new: dict[str, Body]) -> None:
        if taken := [name for name in new if name != old and name in self.result.bodies]:
            raise ModelloError("invalid_input", f"There is already a body named {taken[0]}.")
        for body in new.values():
            guards.out_of_range(body.solid)
        bodies: dict[str, Body] = {}
        for name, body in self.result.bodies.items():
            bodies |= new if name == old else {name: body}
        self._change(bodies=bodies | new)

    def _named_pieces(self, name: str, solids: Sequence[Solid], source: str | None) -> dict[str, Solid]:
        if len(solids) != 1 and not getattr(self.feature, "allow_split", False):
            raise disconnected(solids, self.solid(source) if source else None)
        return named_pieces(name, solids)
