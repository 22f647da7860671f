"""Which faces of two solids come near each other, from their meshes.

The library takes tenths of a second over the distance between two spline faces, and boxes say nothing about a bolt in
its nut.
"""

import numpy as np
from numpy.typing import NDArray

from modello.kernel.base.mesh import Floats
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.measure.facets import Level, Tree, joined, surface
from modello.kernel.geometry.measure.triangles import closest_points, dot, pierced, unit
from modello.kernel.geometry.mesh import tessellations

_MOST_ERROR = 5  # tolerances
_SAFETY = 1.1


def are_apart(first: Solid, second: Solid) -> bool:
    """Whether meshes prove that the surfaces do not meet. A close fit, as of a bolt in its nut, takes finer ones."""
    finer = min(first.box.diagonal, second.box.diagonal) / 4000
    return any(near_faces(first, second, 0.0, tolerance) == [] for tolerance in (None, finer))


def near_faces(
    first: Solid, second: Solid, within: float, tolerance: float | None = None
) -> list[tuple[float, Face, Face]] | None:
    """Every pair that may be the nearest and under `within`, with the least that its distance can be, nearest first.

    None if a face is so flawed that its mesh proves nothing.
    """
    meshes = tessellations([first, second], [tolerance] * 2)
    if any(meshed.errors.max() > _MOST_ERROR * meshed.tolerance for meshed in meshes):
        return None
    faces, split = [*first.faces, *second.faces], len(first.faces)
    ours, theirs = map(surface, meshes)
    tree = Tree(joined(ours, theirs._replace(parts=theirs.parts + split)))
    error = _SAFETY * sum(max(meshed.tolerance, meshed.errors.max()) for meshed in meshes)
    reach, found = within + error, dict[tuple[int, int], float]()

    def possible(a: Level, b: Level) -> NDArray[np.bool_]:
        mixed = (np.minimum(a.low[:, 6], b.low[:, 6]) < split) & (np.maximum(a.high[:, 6], b.high[:, 6]) >= split)
        return mixed & (a.apart(b) <= reach)

    for a, b in tree.pairs(possible):
        one, other = tree.whole[a], tree.whole[b]
        kept = np.flatnonzero(_at_least(one, other) <= reach)
        distances = _distances(one[kept], other[kept])
        # The true nearest pair may look further by one error, and the one that looks nearest be so by another.
        reach = min(reach, distances.min(initial=np.inf) + 2 * error)
        near = distances <= reach
        pairs = np.sort([tree.parts[a[kept[near]]], tree.parts[b[kept[near]]]], axis=0)
        for pair, distance in zip(zip(*pairs.tolist(), strict=True), distances[near].tolist(), strict=True):
            found[pair] = min(distance, found.get(pair, distance))
    ranked = sorted((distance, pair) for pair, distance in found.items() if distance <= reach)
    return [(max(distance - error, 0.0), faces[a], faces[b]) for distance, (a, b) in ranked]


def _at_least(first: Floats, second: Floats) -> Floats:
    """A quick lower bound: the gap along the line between the centres, or along either's normal."""
    normals = [np.cross(t[:, 1] - t[:, 0], t[:, 2] - t[:, 0]) for t in (first, second)]
    ways = unit(np.stack([*normals, (second - first).sum(axis=1)], axis=1))
    ours, theirs = (ways @ triangles.transpose(0, 2, 1) for triangles in (first, second))
    return np.maximum(theirs.min(axis=2) - ours.max(axis=2), ours.min(axis=2) - theirs.max(axis=2)).max(axis=1)


def _distances(first: Floats, second: Floats) -> Floats:
    start, end = closest_points(first, second)
    cross = [pierced(a, b[:, n - 1], b[:, n]) for a, b in ((first, second), (second, first)) for n in range(3)]
    return np.where(np.any(cross, axis=0), 0.0, np.sqrt(dot(end - start, end - start)))
