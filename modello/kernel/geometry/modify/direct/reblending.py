"""The second way for fillets to follow an edit or change size: take them off, and round the sharp edges afresh."""

from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from itertools import combinations

from modello.kernel import geometry
from modello.kernel.base.space import ORIGIN, Vec
from modello.kernel.geometry.brep.entities import EdgeEntity
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.guards import failure
from modello.kernel.geometry.brep.shapes import nearest_points, vertex_at
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.brep.topology import topology_of
from modello.kernel.geometry.modify.direct.refilleting import followers
from modello.kernel.geometry.modify.direct.removing import without
from modello.kernel.geometry.recognition.adjacency import flood, neighbours
from modello.kernel.geometry.recognition.fillets import Fillet, Fillets
from modello.kernel.geometry.recognition.fitting import form_of
from modello.kernel.geometry.recognition.surfaces import middle_of

_MOST_ON_FREE_FORM = 8  # with more, the library takes minutes to extend the faces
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
    sizes = {fillet: radii.get(fillet, abs(fillet.ball)) for fillet in _entangled(fillets, [*radii, *resting])}
    if not sizes:
        return edit(fillets.solid)
    faces = [part for fillet in sizes for part in fillet.parts]
    if len(faces) > _MOST_ON_FREE_FORM and any(form_of(f).type == "spline" for f in neighbours(fillets.solid, *faces)):
        raise failure(f"The fillets at {faces[0].names[0]} are too many to make again on free-form faces.")
    solid = edit(without(fillets.solid, faces))
    while sizes:
        waiting = {part for fillet in sizes for part in fillet.parts}
        ready = [fillet for fillet in sizes if waiting.isdisjoint(fillet.supports)] or list(sizes)
        edges = {edge: sizes[fillet] for fillet in ready for edge in _sharp_edges(solid, fillet, shift)}
        blends = [
            blend
            for radius in set(edges.values())
            for blend in geometry.modify.blends.fillets(_FRESH, [e for e in edges if edges[e] == radius], radius)
        ]
        solid = _renamed(geometry.modify.blends.build(solid, blends), ready, shift)
        sizes = {fillet: size for fillet, size in sizes.items() if fillet not in ready}
    return solid


def _entangled(fillets: Fillets, start: Sequence[Fillet]) -> list[Fillet]:
    """With those that they run into, which must come off too if the corner is to be made as it was."""
    held = {face for fillet in start for face in fillet.supports}

    def onward(face: Face) -> Iterator[Face]:
        for fillet in filter(None, map(fillets.at, neighbours(fillets.solid, face))):
            if held.isdisjoint(fillet.parts):
                held.update(fillet.supports)
                yield from fillet.parts

    return list(dict.fromkeys(filter(None, map(fillets.at, flood((p for f in start for p in f.parts), onward)))))


def _middle(face: Face) -> Vec:
    return face.point_and_normal(*middle_of(face))[0]


def _sharp_edges(solid: Solid, fillet: Fillet, shift: Vec) -> Iterator[EdgeEntity]:
    if fillet.form.type == "sphere":
        return
    place, found = vertex_at(_middle(fillet.parts[0]) + shift), False
    for first, second in combinations(fillet.supports, 2):
        edges = [
            edge
            for face in topology_of(solid).named(first.names[0])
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
    for face in fresh:
        stray_fillet(face, beside[face], fillets)
    taken = {name for own in names.values() for name in own}
    for fillet, part in olds:
        if fresh and part.names[0] not in taken:
            names[min(fresh, key=lambda face: unlike(face, fillet, part))] += part.names
    return Solid(solid.shape, [f.renamed(names[f]) if f in names else f for f in solid.faces], solid.fused)


def stray_fillet(face: Face, beside: Set[str], olds: Sequence[Fillet]) -> None:
    """A fillet goes on along every edge that continues its own, which may be further than the old one went."""
    kept = {name for name in beside if not name.startswith(_FRESH)}
    if len(kept) > 1 and all(sum(face.names[0] in kept for face in old.supports) < 2 for old in olds):
        raise failure(f"Made again, the fillet would run on to the edge near {face.box.center}.")
