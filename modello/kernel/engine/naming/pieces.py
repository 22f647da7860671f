"""Tells apart entities that share a name, by what they touch and never by their order."""

from collections.abc import Iterator, Sequence

from modello.kernel.base.space import DIRECTIONS, PLANES, Frame, Vec
from modello.kernel.base.tolerances import AS_SHOWN
from modello.kernel.document.names import Clause, owner
from modello.kernel.geometry.brep.entities import EdgeEntity, Entity, FaceEntity


def distinguish(entity: Entity, pieces: Sequence[Entity]) -> list[Clause]:
    """The fewest and most lasting clauses that hold for this piece alone."""
    rivals = [piece for piece in pieces if piece is not entity]
    for tier in (_by_neighbours, _by_place):
        options = list(tier(entity, pieces))
        for clause in options:
            if not any(holds(clause, rival, pieces) for rival in rivals):
                return [clause]
        chosen, left = list[Clause](), rivals
        for clause in options:
            if len(still := [rival for rival in left if holds(clause, rival, pieces)]) < len(left):
                chosen, left = [*chosen, clause], still
            if not left:
                return chosen
    return [("at", _place(entity.extent.center))]


def holds(clause: Clause, entity: Entity, pieces: Sequence[Entity]) -> bool:
    verb, subject = clause
    if verb in ("touches", "not"):
        return any(subject in face.names for face in _touched(entity)) == (verb == "touches")
    if verb == "from":
        return any(subject in face.names for face in _at_start(entity))
    center = entity.extent.center
    if verb in ("above", "below"):
        plane = _plane(entity, subject)
        return plane is not None and plane.height(center) * (1 if verb == "above" else -1) > AS_SHOWN
    if verb == "toward":
        direction = DIRECTIONS.get(subject)
        return direction is not None and all(
            (center - p.extent.center).dot(direction) > AS_SHOWN for p in pieces if p is not entity
        )
    return subject == _place(center)


def _touched(entity: Entity) -> Sequence[FaceEntity]:
    return entity.faces if entity.kind == "body" else entity.neighbours


def _at_start(entity: Entity) -> list[FaceEntity]:
    """An edge runs with its older face on its left, however the part is turned."""
    return entity.faces_at(entity.ends[0]) if isinstance(entity, EdgeEntity) else []


def _place(point: Vec) -> str:
    return " ".join(f"{value:.10g}" for value in point.rounded(4))


def _plane(entity: Entity, name: str) -> Frame | None:
    return PLANES.get(name) or Frame.common(entity.solid.planes_named(name))


def _by_neighbours(entity: Entity, pieces: Sequence[Entity]) -> Iterator[Clause]:
    rivals = [piece for piece in pieces if piece is not entity]
    theirs = {face.names[0] for rival in rivals for face in _touched(rival)}
    # The feature that made the split touches the other pieces too, where a hole that happens to lie in one does not.
    splitters = {owner(name) for name in theirs}
    ranked = sorted(_touched(entity), key=lambda face: (owner(face.names[0]) not in splitters, -face.age))
    yield from dict.fromkeys(("touches", face.names[0]) for face in ranked)
    yield from (("from", name) for name in sorted(face.names[0] for face in _at_start(entity)))
    yield from (("not", name) for name in sorted(theirs) if holds(("not", name), entity, pieces))


def _by_place(entity: Entity, pieces: Sequence[Entity]) -> Iterator[Clause]:
    yield from _by_neighbours(entity, pieces)
    near = [face.names[0] for own in entity.faces for face in (own, *own.neighbours)]
    sides = [(verb, name) for name in dict.fromkeys(sorted(near)) for verb in ("above", "below")]
    directions = [("toward", direction) for direction in DIRECTIONS]
    world = [(verb, name) for name in PLANES for verb in ("above", "below")]
    yield from (clause for clause in (*sides, *directions, *world) if holds(clause, entity, pieces))
