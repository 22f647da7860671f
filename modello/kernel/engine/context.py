"""What a feature's `build` works with: the model before it, and the ways to change that model."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from modello.kernel.document.log import Entry, Log, unpack
from modello.kernel.document.names import qualified
from modello.kernel.document.references import Destination, Entities, OneFace, Plane, Reference
from modello.kernel.engine.model import Body, Model
from modello.kernel.engine.pieces import distinguish
from modello.kernel.engine.resolver import Resolver
from modello.kernel.errors import ModelloError, listing
from modello.kernel.features.base import Feature
from modello.kernel.geometry import booleans, guards
from modello.kernel.geometry.solid import Solid
from modello.kernel.sketch.curves import Sketch
from modello.kernel.space import Axis, Frame


class Context(Resolver):
    """References resolve against `model`, which stays as it was; changes gather in `result`."""

    def __init__(
        self,
        entry: Entry,
        feature: Feature,
        key: str,
        model: Model,
        log: Log,
        earlier: Callable[[str], Context],
        stored: bool = True,
    ) -> None:
        super().__init__(model, getattr(feature, "body", None), stored)
        self.id, self.entry, self.feature, self.log = entry.id, entry, feature, log
        self.key = key  # of its evaluated input
        self.earlier = earlier  # the context in which an earlier feature was built
        self.result = replace(model, report={}, effect=None)

    def body(self) -> str:
        """The body that the feature works on: the one it names, the only one, or the one its references are in."""
        named = self.within and self.body_named(self.within)
        if len(self.model.bodies) == 1:
            return next(iter(self.model.bodies))
        if not self.model.bodies:
            raise ModelloError(
                "no_match", "There is no body to work on at this point of the history.", missing=self.within or ""
            )
        holding = list(dict.fromkeys(self._referenced_bodies(planes=False)))
        if named and set(holding) - {named}:
            raise ModelloError(
                "invalid_input", f"The body is {named}, but the references lie in {listing(holding)}.", field="body"
            )
        settled = [named] if named else holding or list(dict.fromkeys(self._referenced_bodies(planes=True)))
        settled = settled or self._destination_bodies()
        if len(settled) != 1:
            bodies = [self.model.bodies[name].solid.topology.body for name in settled or self.model.bodies]
            message = f"Give `body`: it could be {listing(settled or self.model.bodies)}."
            raise self._refusal("ambiguous_reference", message, bodies, field="body")
        return settled[0]

    def heir(self, body: str) -> str:
        """What an earlier body is called now, after any renaming or joining."""
        while body not in self.result.bodies and body in self.result.successors:
            body = self.result.successors[body]
        return body if body in self.result.bodies else self.body_named(body)

    def solid(self, body: str) -> Solid:
        """With the changes made so far."""
        return self.result.bodies[body].solid

    def file(self, path: str) -> bytes:
        """An embedded file."""
        if path not in self.entry.files:
            raise ModelloError("file_error", f"{path} is not embedded in the document.", field="path")
        return unpack(self.log.files[self.entry.files[path]])

    def report(self, **facts: Any) -> None:
        """Adds to this step's part of the reply."""
        self.result.report.update(facts)

    def add_sketch(self, sketch: Sketch) -> None:
        self.result = replace(self.result, sketches={**self.result.sketches, sketch.id: sketch})

    def add_datum(self, datum: Frame | Axis) -> None:
        self.result = replace(self.result, datums={**self.result.datums, self.id: datum})

    def add_body(self, name: str, solid: Solid, color: str | None = None, like: str | None = None) -> None:
        """`like` is a body whose colour and material it takes."""
        self._swap(None, {name: replace(self.model.bodies[like], solid=solid) if like else Body(solid, color)})

    def create(self, solids: Sequence[Solid], like: str | None = None) -> None:
        """A new body, named after the feature. `like` is the body that it was part of."""
        for name, solid in self._named_pieces(self.id, solids, like).items():
            self.add_body(name, solid, like=like)

    def combine(self, body: str, tools: Sequence[Solid], operation: booleans.Operation) -> None:
        self.replace(body, booleans.combine(self.solid(body), tools, operation))

    def replace(self, body: str, solids: Sequence[Solid]) -> None:
        """Gives a body its new, checked solid. Several pieces need `allow_split` in the input."""
        old = self.result.bodies[body]
        self._swap(
            body, {name: replace(old, solid=solid) for name, solid in self._named_pieces(body, solids, body).items()}
        )

    def restyle(self, body: str | None, **changes: Any) -> None:
        """Sets a body's colour or material, or with no body the default material."""
        if body is None:
            self.result = replace(self.result, **changes)
        else:
            self._swap(body, {body: replace(self.result.bodies[body], **changes)})

    def remove(self, body: str, successor: str | None = None) -> None:
        """Deletes a body. `successor` is the body that has taken it in, or a new name for it."""
        renamed = {successor: self.result.bodies[body]} if successor and successor not in self.result.bodies else {}
        self._swap(body, renamed)
        if successor:
            self.result = replace(self.result, successors={**self.result.successors, body: successor})

    def _swap(self, old: str | None, new: dict[str, Body]) -> None:
        if taken := [name for name in new if name != old and name in self.result.bodies]:
            raise ModelloError("invalid_input", f"There is already a body named {taken[0]}.")
        for body in new.values():
            guards.out_of_range(body.solid)
        bodies: dict[str, Body] = {}
        for name, body in self.result.bodies.items():
            bodies |= new if name == old else {name: body}
        self.result = replace(self.result, bodies=bodies | new)

    def _named_pieces(self, name: str, solids: Sequence[Solid], source: str | None) -> dict[str, Solid]:
        if len(solids) == 1:
            return {name: solids[0]}
        if not getattr(self.feature, "allow_split", False):
            places = listing((f"{solid.box.low} to {solid.box.high}" for solid in solids), most=4)
            fell_apart = source and sum(solid.volume for solid in solids) < self.solid(source).volume
            advice = (
                'It cuts the body apart. Set "allow_split": true if that is meant.'
                if fell_apart
                else 'Make them overlap, use "operation": "new" for a separate part, or set "allow_split": true.'
            )
            raise ModelloError(
                "disconnected", f"The result would be {len(solids)} separate pieces, spanning {places}. {advice}"
            )
        pieces = [solid.topology.body for solid in solids]
        named = {qualified(name, distinguish(piece, pieces)): piece.solid for piece in pieces}
        if len(named) < len(solids):
            raise ModelloError("geometry_failed", "The pieces cannot be told apart by name.")
        return dict(sorted(named.items()))

    def _referenced_bodies(self, planes: bool) -> Iterator[str]:
        """Faces and edges that are worked on settle the body first; then the faces that sketches and holes lie on."""
        for _, reference in references(self.feature):
            if isinstance(reference, Entities) and not planes:
                yield from map(self.model.catalog.body_of, self.of_kind(reference, reference.kind))
            elif isinstance(reference, Plane) and planes and not isinstance(reference, Destination):
                yield from self.bodies_with(self.plane_and_face(reference)[1] or "")
            elif isinstance(reference, OneFace) and planes:
                yield from map(self.model.catalog.body_of, self.matches(reference.root, "face"))
        if planes and (sketch := getattr(self.feature, "sketch", None)):
            yield from self.bodies_with(self.sketch(sketch).face or "")

    def _destination_bodies(self) -> list[str]:
        to = getattr(self.feature, "to", None)
        faces = self.destination(to)[1] if isinstance(to, Destination) and not to.is_next else []
        return list(dict.fromkeys(map(self.model.catalog.body_of, faces)))


def references(value: object, path: tuple[str | int, ...] = ()) -> Iterator[tuple[tuple[str | int, ...], Reference]]:
    """Every reference in an input, with its place."""
    if isinstance(value, Reference):
        yield path, value
    elif isinstance(value, BaseModel):
        for name in value.model_fields_set:
            yield from references(getattr(value, name), (*path, name))
    elif isinstance(value, list) and value and isinstance(value[0], BaseModel):
        for index, item in enumerate(value):
            yield from references(item, (*path, index))
