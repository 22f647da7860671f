"""Turns references into a model's entities, planes and axes, or says exactly why it cannot."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import cast

from modello.kernel.base.errors import Code, ModelloError, closest, listing, quoted, unknown
from modello.kernel.base.space import DIRECTIONS, ORIGIN, PLANES, SIDES, Axis, Frame
from modello.kernel.base.tolerances import ROUND_OFF
from modello.kernel.document import names
from modello.kernel.document.references import (
    Destination,
    Edges,
    Entities,
    Faces,
    GivenAxis,
    GivenPlane,
    Kind,
    Line,
    OneFace,
    Plane,
    Selector,
    Target,
)
from modello.kernel.engine.naming import selectors
from modello.kernel.engine.naming.catalog import merged_names
from modello.kernel.engine.regeneration.model import Model
from modello.kernel.engine.regeneration.recording import UseKind
from modello.kernel.geometry.brep.entities import EdgeEntity, Entity, FaceEntity
from modello.kernel.geometry.brep.topology import topology_of
from modello.kernel.planar.curves import Segment, Sketch


class Resolver:
    def __init__(self, model: Model, within: str | None = None, stored: bool = False) -> None:
        """Side words and selectors look `within` one body, if given. `stored` names must mean what they first meant."""
        self.model, self.within, self.stored = model, within, stored

    def used(self, reference: object, kind: UseKind, *found: str) -> None:
        """Told of all that a reference leads to. A feature's context records it."""

    def matches(self, target: Target, kind: Kind | None = None) -> list[Entity]:
        """The entities that a target fits, a name's pieces included. Only a selector may match nothing."""
        if isinstance(target, Selector):
            return self._selected(target, kind, required=False)
        if target in self.model.bodies and not (kind in ("face", "edge") and target in SIDES):
            return [topology_of(self.model.bodies[target].solid).body]
        if target in SIDES:
            if found := selectors.side(self.model.catalog, target, self._scope()):
                return found
            raise ModelloError("no_match", f"No flat face looks to the {target}.")
        name = names.parse(target)
        catalog = self.model.catalog
        found = catalog.matches(name) if self.stored else catalog.loose_matches(name)
        if not found:
            raise self._missing(target)
        return [entity for entity in found if catalog.body_of(entity) == self.within] or found

    def entities(self, target: Target, kind: Kind | None = None) -> list[Entity]:
        """The entities that a target means: at least one, and for a name exactly one."""
        found = self._required(target, kind)
        if len(found) > 1 and isinstance(target, str) and target not in SIDES:
            raise self.ambiguous(f"{target} is in {len(found)} pieces. Name those that you mean.", found)
        return found

    def faces(self, reference: Faces | OneFace) -> list[FaceEntity]:
        found = cast(list[FaceEntity], self.of_kind(reference, "face"))
        if isinstance(reference, OneFace) and len(found) > 1:
            raise self.ambiguous(f"One face is needed, but {len(found)} match.", found)
        return found

    def edges(self, reference: Edges) -> list[EdgeEntity]:
        return cast(list[EdgeEntity], self.of_kind(reference, "edge"))

    def of_kind(self, reference: Entities | OneFace, kind: Kind) -> list[Entity]:
        targets = reference.root if isinstance(reference, Entities) else [reference.root]
        found = list(dict.fromkeys(entity for target in targets for entity in self.expanded(target, kind)))
        self.used(reference, "entity", *(entity.aliases[0] for entity in found))
        return found

    def expanded(self, target: Target, kind: Kind) -> Iterator[Entity]:
        """A target's entities of one kind: a face stands for its edges, and a hole for its faces."""
        try:
            found = self.entities(target, kind)
            for entity in found if self.stored and isinstance(target, str) and target not in SIDES else ():
                self._check_unmerged(str(target), entity)
        except ModelloError as error:
            raise error.with_details(**({"reference": target} if isinstance(target, str) else {})) from None
        for entity in found:
            if entity.kind == kind:
                yield entity
            elif entity.kind in ("edge", "vertex", "body"):
                article = "an" if entity.kind == "edge" else "a"
                message = f"{self.model.catalog.name(entity)} is {article} {entity.kind}, but {kind}s are needed."
                raise ModelloError("invalid_input", message)
            else:
                yield from entity.faces if kind == "face" else (edge for face in entity.faces for edge in face.edges)

    def plane(self, reference: Plane) -> Frame:
        return self.plane_and_face(reference)[0]

    def plane_and_face(self, reference: Plane) -> tuple[Frame, str | None]:
        """The plane, and a lasting name of the face that gave it, if one did."""
        target = reference.root
        if isinstance(target, GivenPlane):
            return target.frame, None
        if isinstance(target, str) and (named := self._named_plane(target)):
            if target in self.model.datums or target in self.model.sketches:
                self.used(reference, "datum" if target in self.model.datums else "plane", target)
            return named
        frame, face = self._flat_face(target)
        self.used(reference, "entity", face)
        return frame, face

    def _flat_face(self, target: Target) -> tuple[Frame, str]:
        if isinstance(target, str):
            # Only the plane matters, so pieces will do, and a piece that has rejoined the others.
            whole = self._whole_face(target)
            frame = Frame.common([f for body in self.model.bodies.values() for f in body.solid.planes_named(whole)])
            alone = len(self.bodies_with(whole)) == 1
            if frame and (alone or target not in SIDES):
                return frame, whole if alone else target
        faces = self._required(target, "face")
        if not (frame := Frame.common([face.form.frame for face in faces])):
            if len(faces) == 1:
                raise self._refusal("invalid_input", f"{self.model.catalog.name(faces[0])} is not a flat face.", faces)
            raise self.ambiguous(f"The {len(faces)} faces that match are not in one plane.", faces)
        face = min(cast(list[FaceEntity], faces), key=lambda face: face.age)
        if len({face.solid for face in faces}) > 1 and not self.stored:
            raise self.ambiguous("The faces that match belong to several bodies. Name one.", faces)
        pieces = face.solid.planes_named(face.names[0])
        alone = bool(Frame.common(pieces)) and len(self.bodies_with(face.names[0])) == 1
        return frame, face.names[0] if alone else self.model.catalog.name(face)

    def destination(self, reference: Destination) -> tuple[Frame | None, list[Entity]]:
        """Its plane if it is flat, and its faces if it has any."""
        target = reference.root
        if isinstance(target, GivenPlane) or (isinstance(target, str) and self._named_plane(target)):
            return self.plane(reference), []
        faces = self._required(target, "face")
        if all(face.form.type == "plane" for face in faces):
            return self.plane(reference), faces
        if not all(face is faces[0] or face.form.is_same_surface(faces[0].form) for face in faces):
            raise self.ambiguous(f"The {len(faces)} faces that match are not one surface.", faces)
        self.used(reference, "entity", *(face.aliases[0] for face in faces))
        return None, faces

    def _named_plane(self, name: str) -> tuple[Frame, str | None] | None:
        if isinstance(datum := self.model.datums.get(name), Frame):
            return datum, None
        if name in self.model.sketches and name not in SIDES:
            return self.model.sketches[name].frame, self.model.sketches[name].face
        return (PLANES[name.upper()], None) if name.upper() in PLANES else None

    def _whole_face(self, name: str) -> str:
        """A name without its clauses, or the face that a side word stands for where that is plain to see."""
        if name in SIDES and (len(self.model.bodies) == 1 or self.within):
            faces = self.model.bodies[self._scope() or next(iter(self.model.bodies))].solid.outermost(SIDES[name])
            return faces[0].names[0] if faces else name
        return name.partition("{")[0]

    def bodies_with(self, face: str) -> list[str]:
        """The bodies that have a face of this name."""
        if "{" in face:
            holders = map(self.model.catalog.body_of, self.model.catalog.matches(names.parse(face)))
            return list(dict.fromkeys(holders)) or self.bodies_with(face.partition("{")[0])
        return [name for name, body in self.model.bodies.items() if body.solid.planes_named(face)]

    def axis(self, reference: Line) -> Axis:
        return self.axis_and_entity(reference)[0]

    def axis_and_entity(self, reference: Line) -> tuple[Axis, Entity | None]:
        target = reference.root
        if isinstance(target, GivenAxis):
            return target.axis, None
        if isinstance(target, str):
            if isinstance(datum := self.model.datums.get(target), Axis):
                self.used(reference, "datum", target)
                return datum, None
            if line := self._sketch_line(name := self.line_named(target) or ""):
                self.used(reference, "curve", name)
                return line, None
            if target.upper() in DIRECTIONS:
                return Axis(ORIGIN, DIRECTIONS[target.upper()]), None
        found = self._required(target, None)
        axes = [entity.form.axis for entity in found if entity.form.type not in ("plane", "sphere")]
        if len(axes) < len(found) or axes[0] is None:
            raise self._refusal("invalid_input", "An axis needs a straight or round edge, or a round face.", found)
        if not all(axis and axis.is_collinear(axes[0]) for axis in axes):
            raise self.ambiguous(f"The {len(found)} entities that match have different axes.", found)
        # OpenCascade's sense of an edge is arbitrary, so axes point up, else back, else right.
        along = axes[0].direction
        self.used(reference, "entity", found[0].aliases[0])
        forward = next(value for value in reversed(along) if abs(value) > ROUND_OFF) > 0
        return Axis(axes[0].origin, along if forward else -along), found[0]

    def sketch(self, name: str) -> Sketch:
        if name not in self.model.sketches:
            raise unknown("no_match", "earlier sketch", name, self.model.sketches, missing=name)
        self.used(name, "sketch", str(name))
        return self.model.sketches[name]

    def body_named(self, name: str) -> str:
        if name in self.model.bodies:
            self.used(name, "body", str(name))
            return str(name)
        if pieces := [body for body in self.model.bodies if body.startswith(name + "{")]:
            entities = [topology_of(self.model.bodies[piece].solid).body for piece in pieces]
            raise self.ambiguous(f"Body {name} is in {len(pieces)} pieces. Name one.", entities)
        raise unknown("no_match", "body", name, self.model.bodies, missing=name)

    def _scope(self) -> str | None:
        return self.within and self.body_named(self.within)

    def line_named(self, name: str, profile: str | None = None) -> str | None:
        """A sketch line's full name. Its own id means that in the `profile` sketch, else the latest that has one."""
        sketches = self.model.sketches
        places = [name, *(f"{sketch}.{name}" for sketch in (profile, *reversed(list(sketches))) if sketch)]
        return next(filter(self._sketch_line, places), None)

    def _sketch_line(self, name: str) -> Axis | None:
        sketch_id, _, line_id = name.partition(".")
        sketch = self.model.sketches.get(sketch_id)
        for curve in sketch.curves if sketch else ():
            if sketch and curve.id == line_id and isinstance(curve, Segment):
                start, end = sketch.frame.point(*curve.start), sketch.frame.point(*curve.end)
                return Axis(start, (end - start).unit())
        return None

    def _required(self, target: Target, kind: Kind | None) -> list[Entity]:
        """The entities that a target fits, of which there must be some."""
        return self._selected(target, kind, True) if isinstance(target, Selector) else self.matches(target, kind)

    def _selected(self, selector: Selector, kind: Kind | None, required: bool) -> list[Entity]:
        kind = selector.kind or kind or selectors.implied_kind(selector)
        body = self.body_named(selector.body) if selector.body else self._scope()
        inner = Resolver(self.model, body, self.stored)
        found, emptied_by, before = selectors.select(
            self.model.catalog, selector, kind, body, lambda t: inner.matches(t, "face")
        )
        if selector.expect is not None and len(found) != selector.expect:
            message = f"Expected {selector.expect} {kind}(s), but the selector matches {len(found)}."
            raise self._refusal("count_mismatch", message, found)
        if required and not found:
            cause = f": none of the {len(before)} left passes `{emptied_by[0]}`" if emptied_by else ""
            raise self._refusal("no_match", f"The selector matches no {kind}{cause}.", before)
        return found

    def _check_unmerged(self, text: str, entity: Entity) -> None:
        if entity.kind != "body" and (
            others := merged_names(entity) - {n for t in names.parse(text).terms for n in t.names}
        ):
            message = f"{text} has merged with {listing(sorted(others))} and grown. Pick it again."
            raise self.ambiguous(message, [entity])

    def _missing(self, text: str) -> ModelloError:
        catalog, name = self.model.catalog, names.parse(text)
        if name.clauses and (pieces := catalog.pieces(name)):
            cause = "it is in one piece" if len(pieces) == 1 else f"none of its {len(pieces)} pieces fits"
            return self._refusal("no_match", f"There is no {text}: {cause}.", pieces, missing=text)
        known = catalog.face_names()
        absent = [face for term in name.terms for face in term.names if face not in known]
        if not absent:
            sides = [entity for term in name.terms for entity in catalog.pieces(names.EntityName((term,), ()))]
            edges: list[Entity] = [*min((s.faces[0].edges for s in sides), key=lambda edges: len(edges), default=[])]
            return self._refusal(
                "no_match", f"There is no {name.kind} {text}: those faces do not meet.", edges or sides, missing=text
            )
        face = absent[0]
        derived = [other for other in known if f"({face})" in other]
        related = derived or [other for other in known if names.owner(other) == names.owner(face)]
        right = None if derived else closest(face, [*known, *SIDES, *self.model.bodies, *self.model.datums])
        hint = f" Did you mean {right}?" if right else f" Related faces: {listing(related)}." if related else ""
        found = [entity for other in related[:20] for entity in catalog.pieces(names.parse(other))]
        suggestion = {"suggestion": [face, right]} if right else {}
        return self._refusal("no_match", f"There is no face {quoted(face)}.{hint}", found, missing=text, **suggestion)

    def ambiguous(self, message: str, candidates: Sequence[Entity], **details: object) -> ModelloError:
        return self._refusal("ambiguous_reference", message, candidates, **details)

    def _refusal(self, code: Code, message: str, candidates: Sequence[Entity], **details: object) -> ModelloError:
        return ModelloError(code, message, candidates=self.model.catalog.candidates(candidates), **details)
