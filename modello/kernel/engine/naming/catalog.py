"""A model's entities by name, and the name of each entity. Every name given resolves back to exactly that entity."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from modello.kernel import geometry
from modello.kernel.base.errors import Json
from modello.kernel.base.paging import take
from modello.kernel.document import names
from modello.kernel.document.names import Clause, EntityName, Term
from modello.kernel.document.references import Kind
from modello.kernel.engine.naming.pieces import distinguish, holds
from modello.kernel.geometry.brep.entities import EdgeEntity, Entity, FaceEntity
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.brep.topology import topology_of
from modello.kernel.protocol.results import Match, typed

_CANDIDATE_BYTES = 5000


class Catalog:
    def __init__(self, solids: Mapping[str, Solid]) -> None:
        self.solids = solids
        self._bodies = {solid: name for name, solid in solids.items()}
        self._names: dict[Entity, str] = {}

    def body_of(self, entity: Entity) -> str:
        return self._bodies[entity.solid]

    def all(self, kind: Kind, body: str | None = None) -> list[Entity]:
        solids = self.solids.values() if body is None else [self.solids[body]]
        return [entity for solid in solids for entity in _entities(solid, kind)]

    def face_names(self) -> list[str]:
        return list(
            dict.fromkeys(name for solid in self.solids.values() for face in solid.faces for name in face.names)
        )

    def pieces(self, name: EntityName) -> list[Entity]:
        """The entities that a name fits if its closing clauses are ignored."""
        sides = [self._faces(term) for term in name.terms]
        if len(sides) == 1:
            return list(sides[0])
        # Start from the face with the fewest edges: a plate may have thousands.
        edges = min(([edge for face in side for edge in face.edges] for side in sides), key=len)
        found: Sequence[Entity] = list(dict.fromkeys(edges))
        if len(sides) > 2:
            found = [v for solid in dict.fromkeys(edge.solid for edge in edges) for v in topology_of(solid).vertices]
        sets = [set(side) for side in sides]
        fitting = [
            entity
            for entity in found
            if all(side.intersection(entity.faces) for side in sets)
            and sum(any(face in side for side in sets) for face in entity.faces) >= len(sets)
        ]
        return [entity for entity in fitting if len(entity.faces) == len(sets)] or fitting

    def matches(self, name: EntityName) -> list[Entity]:
        return _chosen(self.pieces(name), name.clauses)

    def loose_matches(self, name: EntityName) -> list[Entity]:
        """The matches, also with closing clauses read as the last face's, as in an edge's name written by hand."""
        if (found := self.matches(name)) or not name.clauses or name.kind == "face":
            return found
        return self.pieces(EntityName((*name.terms[:-1], replace(name.terms[-1], clauses=name.clauses)), ()))

    def name(self, entity: Entity) -> str:
        if entity not in self._names:
            if entity.kind == "body":
                return self.body_of(entity)
            if entity.kind not in ("face", "edge", "vertex"):
                return self.name(entity.faces[0])  # a hole, fillet or boss goes by its main face
            self._names[entity] = self._qualified(entity, entity.aliases[0])
        return self._names[entity]

    def exact_name(self, entity: Entity) -> str:
        """A name that also lists what the entity has merged with, so that a later merge shows."""
        merged = merged_names(entity)
        terms = ["+".join([name for name in face.names if name in merged] or face.names[:1]) for face in entity.faces]
        return self._qualified(entity, "|".join(sorted(terms)))

    def creator(self, entity: Entity) -> str:
        """An edge or vertex is as new as its newest face, and a body as old as its oldest."""
        pick = max if entity.kind in ("edge", "vertex") else min
        face = (
            pick(entity.faces, key=lambda face: face.age)
            if entity.kind in ("edge", "vertex", "body")
            else entity.faces[0]
        )
        return names.owner(face.names[0])

    def describe(self, entity: Entity) -> Match:
        shown = {"name": self.name(entity), "type": entity.form.type, "center": entity.extent.center.rounded()}
        shown |= {"created_by": self.creator(entity), **entity.sizes()}
        shown |= {"body": self.body_of(entity)} if len(self.solids) > 1 and entity.kind != "body" else {}
        return typed(Match, shown)

    def candidates(self, entities: Sequence[Entity]) -> list[Json]:
        return take(entities, _CANDIDATE_BYTES, self.describe)

    def _qualified(self, entity: Entity, plain: str) -> str:
        pieces = self.pieces(names.parse(plain))
        return plain if len(pieces) < 2 else names.qualified(plain, distinguish(entity, pieces))

    def _faces(self, term: Term) -> list[FaceEntity]:
        first, *others = term.names
        found = [face for solid in self.solids.values() for face in topology_of(solid).named(first)]
        found = [face for face in found if all(name in face.names for name in others)]
        return [face for face in _chosen(found, term.clauses) if isinstance(face, FaceEntity)]


def _entities(solid: Solid, kind: Kind) -> Sequence[Entity]:
    topology = topology_of(solid)
    if kind in ("body", "face", "edge", "vertex"):
        return topology.of_kind(kind)
    if kind not in topology.recognised:
        topology.recognised[kind] = geometry.recognition.recognising.recognise(solid, kind)
    return topology.recognised[kind]


def merged_names(entity: Entity) -> set[str]:
    """The face names that make up an entity that is a merger of several, else nothing."""
    if isinstance(entity, FaceEntity):
        return set(entity.names) if len(entity.names) > 1 else set()
    if not isinstance(entity, EdgeEntity):
        return set()
    first, second = (set(face.names) for face in entity.faces)
    return {
        name
        for group in entity.solid.fused
        if group & first and group & second and group <= first | second
        for name in group
    }


def _chosen(pieces: Sequence[Entity], clauses: Sequence[Clause]) -> list[Entity]:
    if clauses and len(pieces) < 2:
        return []  # the pieces have rejoined, and the whole is not the piece that was meant
    return [piece for piece in pieces if all(holds(clause, piece, pieces) for clause in clauses)]
