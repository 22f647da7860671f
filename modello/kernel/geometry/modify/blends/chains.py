"""How blends join: along edges that continue one another smoothly, and at corners."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from OCP.TopoDS import TopoDS_Edge

from modello.kernel.base.errors import ModelloError, listing
from modello.kernel.geometry.brep.entities import EdgeEntity, FaceEntity
from modello.kernel.geometry.brep.topology import connected, edge_vertices, topology_of
from modello.kernel.geometry.modify.blends.blend import Blend

End = tuple[Blend, int]
_KINK = 1e-2  # radians; the library runs a blend on past any smaller one


def joints(blends: Sequence[Blend]) -> dict[int, list[End]]:
    """For each vertex's hash, the blends that end there."""
    found: dict[int, list[End]] = {}
    for blend in blends:
        for end, vertex in enumerate(blend.vertices):
            found.setdefault(hash(vertex), []).append((blend, end))
    return found


def continues(first: End, second: End) -> bool:
    """Whether two blends that end at one vertex have the same section there."""
    (a, a_end), (b, b_end) = first, second
    if first == second or (a.outward(a_end) + b.outward(b_end)).length > _KINK or a.convex != b.convex:
        return False
    theirs = b.normals(b_end)[:: -1 if a_end == b_end else 1]
    return all((mine - other).length < 10 * _KINK for mine, other in zip(a.normals(a_end), theirs, strict=True))


def open_ends(blends: Sequence[Blend]) -> list[End]:
    return [end for ends in joints(blends).values() for end in ends if not any(continues(end, e) for e in ends)]


def extended(seeds: Sequence[Blend]) -> list[Blend]:
    """The blends of sharp edges, and of all that continue those. A smooth edge needs none."""
    blends = list({hash(seed.shape): seed for seed in seeds if seed.convex is not None}.values())
    if not blends:
        names = listing(dict.fromkeys(seed.edge.aliases[0] for seed in seeds), most=4)
        raise ModelloError("no_effect", f"There is no corner to blend: the faces meet smoothly at {names}.")
    known = {hash(blend.shape) for blend in blends}
    at_vertex: dict[FaceEntity, dict[int, list[tuple[EdgeEntity, TopoDS_Edge]]]] = {}
    for blend in blends:  # grows on the way
        for end, vertex in enumerate(blend.vertices):
            for face in topology_of(blend.edge.solid).faces_at(vertex):
                if face not in at_vertex:
                    at_vertex[face] = _edges_by_vertex(face)
                for edge, shape in at_vertex[face].get(hash(vertex), ()):
                    if hash(shape) not in known and (follower := _follower(blend, end, edge, shape)):
                        known.add(hash(shape))
                        blends.append(replace(follower, chosen=False))
    # Whatever the order of the input, so that the faces' ages do not depend on it.
    return sorted(blends, key=lambda blend: [face.age for face in blend.edge.faces[::-1]])


def _edges_by_vertex(face: FaceEntity) -> dict[int, list[tuple[EdgeEntity, TopoDS_Edge]]]:
    found: dict[int, list[tuple[EdgeEntity, TopoDS_Edge]]] = {}
    for edge in face.edges:
        for shape in edge.shapes:
            for vertex in edge_vertices(shape):
                found.setdefault(hash(vertex), []).append((edge, shape))
    return found


def _follower(blend: Blend, end: int, edge: EdgeEntity, shape: TopoDS_Edge) -> Blend | None:
    if edge.form.axis and edge.form.type == "line" and abs(edge.form.axis.direction.dot(blend.outward(end))) < 0.9:
        return None
    other = blend.onto(edge, shape, False)
    other_end = int(other.vertices[1].IsSame(blend.vertices[end]))
    return blend.onto(edge, shape, other_end == end) if continues((blend, end), (other, other_end)) else None


def chains(blends: Sequence[Blend]) -> Iterator[list[End]]:
    """Each run of blends in order, with the end by which each is entered."""
    at = joints(blends)

    def onward(end: End) -> End | None:
        return next((other for other in at[hash(end[0].vertices[end[1]])] if continues(end, other)), None)

    def links(blend: Blend) -> list[frozenset[Blend]]:
        return [frozenset((blend, other[0])) for end in (0, 1) if (other := onward((blend, end)))]

    for group in connected(blends, links):
        chain = [next(((b, end) for b in group for end in (0, 1) if not onward((b, end))), (group[0], 0))]
        while len(chain) < len(group) and (following := onward((chain[-1][0], 1 - chain[-1][1]))):
            chain.append(following)
        yield chain


def tapered(blends: Sequence[Blend], start: Sequence[FaceEntity], radii: tuple[float, float]) -> list[Blend]:
    """Fillets whose radius changes evenly along each chain, from the end that touches a `start` face."""
    result = []
    for chain in chains(blends):
        (first, entry), (last, way_in) = chain[0], chain[-1]
        ends, name = (first.corner(entry), last.corner(1 - way_in)), first.edge.aliases[0]
        if ends[0].shape.IsSame(ends[1].shape):
            message = f"Edge {name} runs round in a closed loop, so its radius cannot go from one value to another."
            raise ModelloError("invalid_input", message, field="end_radius")
        touches = [any(face in start for face in end.faces) for end in ends]
        if touches[0] == touches[1]:
            choices = (listing(f.names[0] for f in a.faces if f not in b.faces) for a, b in (ends, ends[::-1]))
            message = f"`start` must touch just one end of edge {name}. At its ends are {' and '.join(choices)}."
            raise ModelloError("invalid_input", message, field="start")
        radius, final = radii if touches[0] else radii[::-1]
        slope = (final - radius) / sum(blend.length for blend, _ in chain)
        for blend, entered in chain:
            before, radius = radius, radius + slope * blend.length
            result.append(replace(blend, sizes=(radius, before) if entered else (before, radius)))
    return result


def lopsided(blends: Sequence[Blend], faces: Sequence[FaceEntity], distances: tuple[float, float]) -> list[Blend]:
    """Chamfers whose first distance lies, all along each chain, on the side where one of the `faces` is."""
    result = []
    for chain in chains(blends):
        sides = {side ^ entered for b, entered in chain for side, face in enumerate(b.edge.faces) if face in faces}
        if len(sides) != 1:
            edge = chain[0][0].edge
            choices = " or ".join(face.names[0] for face in edge.faces)
            message = f"`face` must hold the face on just one side of edge {edge.aliases[0]}: {choices}."
            raise ModelloError("invalid_input", message, field="face")
        result += [replace(b, sizes=distances if entered in sides else distances[::-1]) for b, entered in chain]
    return result
