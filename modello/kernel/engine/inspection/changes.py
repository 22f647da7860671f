"""Finds the later features that changed an entity, by looking at it in the models between them."""

from collections.abc import Callable, Sequence
from functools import cache

from modello.kernel.document import names
from modello.kernel.engine.regeneration.evaluator import Build
from modello.kernel.geometry.brep.entities import Entity
from modello.kernel.geometry.brep.face import Face

_FACES_LOOKED_AT = 30_000


def was_moved(build: Build, face: str, index: int) -> bool:
    """Whether the feature at `index` gave the face another surface, rather than only another outline."""
    before, after = _faces(build, face, index), _faces(build, face, index + 1)
    if not before or not after:
        return False
    if before[0].form.type in ("spline", "other"):
        return _state([f.area for f in before]) != _state([f.area for f in after])
    return not all(any(new.form.is_same_surface(old.form) for old in before) for new in after)


def changers(build: Build, entity: Entity, born: int, until: int) -> tuple[list[str], bool]:
    """The features after index `born` that changed it, and whether the search was complete."""
    name = names.parse(entity.aliases[0])

    def state(index: int) -> object:
        if entity.kind in ("edge", "vertex"):
            return _state([piece.extent for piece in build.model_at(index).catalog.pieces(name)])
        return _state([face.area for face in _faces(build, entity.faces[0].names[0], index)])

    found, complete = _steps(cache(state), born + 1, until, max(16, _FACES_LOOKED_AT // entity.solid.weight))
    # What borders it now and is younger has cut into it, which spares a look at each of a thousand holes.
    if not complete:
        found |= {build.log.positions.get(names.owner(face.names[0]), -1) for face in entity.neighbours}
    return [build.entries[index].id for index in sorted(found) if born < index < until], complete


def body_changers(build: Build, body: str, born: int, until: int) -> tuple[list[str], bool]:
    def state(index: int) -> object:
        found = build.model_at(index).bodies.get(body)
        return found and _state([found.solid.bulk])

    found, complete = _steps(cache(state), born + 1, until, 300)
    if not complete:
        users = (name for name, uses in build.model.uses().items() if any(use[1:3] == ("body", body) for use in uses))
        found |= {index for name in users if born < (index := build.log.position(name)) < until}
    return [build.entries[index].id for index in sorted(found) if not build.entries[index].suppressed], complete


def _steps(state: Callable[[int], object], start: int, end: int, looks: int) -> tuple[set[int], bool]:
    """Bisects for the indices at which the state changes. Changes that cancel out are seen in short stretches only."""
    found, stretches = set(), [(start, end)]
    thorough = end - start <= min(looks, 40)
    while stretches and looks:
        low, high = stretches.pop()
        if high - low == 1 and state(low) != state(high):
            found.add(low)
        elif high - low > 1 and (thorough or state(low) != state(high)):
            stretches += [(low, (low + high) // 2), ((low + high) // 2, high)]
            looks -= 1
    return found, not stretches


def _faces(build: Build, name: str, index: int) -> list[Face]:
    return [face for body in build.model_at(index).bodies.values() for face in body.solid.faces if name in face.names]


def _state(extents: Sequence[tuple]) -> list[tuple[float, ...]]:
    return sorted((float(f"{size:.9g}"), *center.rounded(5)) for size, center in extents)
