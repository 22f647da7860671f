"""Round faces of different bodies that lie on one surface, as a painted band does on a resistor.

Their meshes weave through each other, which a picture would show as a knurl.
"""

from collections.abc import Sequence
from functools import cache

from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.brep.topology import topology_of
from modello.kernel.geometry.measure.distances import neighbours
from modello.kernel.geometry.mesh import DISPLAY_TOLERANCE

_MOST_PAIRS = 2000  # of bodies
_WEAVE = 1.5  # display tolerances


def overlaid_faces(solids: Sequence[Solid]) -> dict[Solid, dict[int, float]]:
    """For each body, its face entities that a later body's lie on, and how deep their meshes may weave."""

    @cache
    def by_size(solid: Solid) -> dict[tuple[str, float], list[Face]]:
        found: dict[tuple[str, float], list[Face]] = {}
        for face in solid.faces:
            if size := face.form.radius or face.form.half_angle:
                found.setdefault((face.form.type, round(size, 4)), []).append(face)
        return found

    overlaid: dict[Solid, dict[int, float]] = {}
    for first, second in ((solids[a], solids[b]) for a, b in neighbours(solids, 0)[:_MOST_PAIRS]):
        depth = _WEAVE * DISPLAY_TOLERANCE * max(first.box.diagonal, second.box.diagonal)
        for size in by_size(first).keys() & by_size(second).keys():
            others = [face for face in by_size(second)[size] if face.box.overlaps(first.box)]
            for face in (face for face in by_size(first)[size] if face.box.overlaps(second.box)):
                if any(face.form.is_same_surface(other.form) and face.box.overlaps(other.box) for other in others):
                    overlaid.setdefault(first, {})[topology_of(first).entity_of(face).age] = depth
    return overlaid
