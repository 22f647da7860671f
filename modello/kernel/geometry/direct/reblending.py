"""The second way for fillets to follow an edit or change size: take them off, and round the sharp edges afresh."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations

from modello.kernel import geometry
from modello.kernel.geometry.direct.adjacency import neighbours
from modello.kernel.geometry.direct.fillets import Fillet, Fillets
from modello.kernel.geometry.direct.following import followers
from modello.kernel.geometry.direct.removing import without
from modello.kernel.geometry.direct.sheets import middle_of
from modello.kernel.geometry.entities import EdgeEntity
from modello.kernel.geometry.face import Face
from modello.kernel.geometry.guards import failure
from modello.kernel.geometry.shapes import nearest_points, vertex_at
from modello.kernel.geometry.solid import Solid
from modello.kernel.space import ORIGIN, Vec

_FRESH = "~"  # no feature's id, so the new faces stand out until they get the old ones' names


def reblended(
    fillets: Fillets,
    moved: Sequence[Face],
    edit: Callable[[Solid], Solid] = lambda solid: solid,
    radii: Mapping[Fillet, float] | None = None,
    shift: Vec = ORIGIN,
) -> Solid:
    """`edit` moves those faces of the sharp solid, by about `shift`."""
    radii = radii or {}
    resting = followers(fillets, [*moved, *(part for fillet in radii for part in fillet.parts)])
    sizes = {fillet: radii.get(fillet, abs(fillet.ball)) for fillet in fillets.run([*radii, *resting])}
    if not sizes:
        return edit(fillets.solid)
    solid = edit(without(fillets.solid, [part for fillet in sizes for part in fillet.parts]))
    while sizes:
        waiting = {part for fillet in sizes for part in fillet.parts}
        ready = [fillet for fillet in sizes if waiting.isdisjoint(fillet.supports)] or list(sizes)
        radius = max(sizes[fillet] for fillet in ready)
        batch = [fillet for fillet in ready if sizes[fillet] > radius * (1 - 5e-3)]
        edges = list(dict.fromkeys(edge for fillet in batch for edge in _sharp_edges(solid, fillet, shift)))
        solid = _renamed(geometry.blends.fillet(_FRESH, solid, edges, radius), batch, shift)
        sizes = {fillet: size for fillet, size in sizes.items() if fillet not in batch}
    return solid


def _middle(face: Face) -> Vec:
    return face.point_and_normal(*middle_of(face))[0]


def _sharp_edges(solid: Solid, fillet: Fillet, shift: Vec) -> Iterator[EdgeEntity]:
    if fillet.form.type == "sphere":
        return
    place, found = vertex_at(_middle(fillet.parts[0]) + shift), False
    for first, second in combinations(fillet.supports, 2):
        edges = [
            edge
            for face in solid.topology.named(first.names[0])
            for edge in face.edges
            if edge.convex == fillet.convex and any(second.names[0] in f.names for f in edge.faces if f is not face)
        ]
        if edges:
            found = True
            yield min(
                edges, key=lambda edge: (nearest_points(edge.shape, place)[0] - _middle(fillet.parts[0]) - shift).length
            )
    if not found:
        raise failure(f"The edge that {fillet.parts[0].names[0]} rounds would be gone.")


def _renamed(solid: Solid, fillets: Sequence[Fillet], shift: Vec) -> Solid:
    """Each new face takes the name of the old one that rested on the same faces, or else of the nearest."""
    fresh = [face for face in solid.faces if face.names[0].startswith(_FRESH)]
    beside = {face: {name for other in neighbours(solid, face) for name in other.names} for face in fresh}

    def unlike(face: Face, fillet: Fillet, old: Face) -> tuple[bool, int, float]:
        shared = sum(support.names[0] in beside[face] for support in fillet.supports)
        corners = (face.form.type == "sphere") != (fillet.form.type == "sphere")
        return corners, -min(shared, 2), (face.area.center - old.area.center - shift).length

    olds = [(fillet, part) for fillet in fillets for part in fillet.parts]
    names = {face: list(min(olds, key=lambda old: unlike(face, *old))[1].names) for face in fresh}
    taken = {name for own in names.values() for name in own}
    for fillet, part in olds:
        if fresh and part.names[0] not in taken:
            names[min(fresh, key=lambda face: unlike(face, fillet, part))] += part.names
    return Solid(solid.shape, [f.renamed(names[f]) if f in names else f for f in solid.faces], solid.fused)
