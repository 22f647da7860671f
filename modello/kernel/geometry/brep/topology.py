"""Finds a solid's entities and what touches what. Each table is built on first use."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from typing import TypeVar

from OCP.TopExp import TopExp
from OCP.TopoDS import TopoDS_Edge, TopoDS_Shape

from modello.kernel.base.groups import Groups
from modello.kernel.document.references import Kind
from modello.kernel.geometry.brep.entities import BodyEntity, EdgeEntity, Entity, FaceEntity, VertexEntity
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.solid import Solid

T = TypeVar("T")


def connected(items: Sequence[T], joints: Callable[[T], Iterable[Hashable]]) -> list[list[T]]:
    """Groups the items that share a joint, directly or through others, and keeps their order."""
    groups: Groups[int] = Groups()
    seen: dict[Hashable, int] = {}
    for index, item in enumerate(items):
        groups.join([index, *(seen.setdefault(joint, index) for joint in joints(item))])
    return [[items[index] for index in group] for group in groups.partition(range(len(items)))]


def edge_uses(faces: Iterable[Face]) -> dict[int, list[tuple[Face, TopoDS_Edge]]]:
    """For each edge's hash, the faces that use it, and the edge as each one does."""
    uses: dict[int, list[tuple[Face, TopoDS_Edge]]] = {}
    for face in faces:
        for edge in face.edges:
            uses.setdefault(hash(edge), []).append((face, edge))
    return uses


def edge_vertices(edge: TopoDS_Edge) -> tuple[TopoDS_Shape, TopoDS_Shape]:
    return TopExp.FirstVertex_s(edge), TopExp.LastVertex_s(edge)


def topology_of(solid: Solid) -> Topology:
    if solid.topology is None:
        solid.topology = Topology(solid)
    return solid.topology


class Topology:
    def __init__(self, solid: Solid) -> None:
        self.solid = solid
        self.recognised: dict[Kind, Sequence[Entity]] = {}  # its holes, fillets and bosses, once they are sought

    def of_kind(self, kind: Kind) -> Sequence[Entity]:
        """Its body, faces, edges or vertices."""
        if kind == "body":
            return [self.body]
        return self.faces if kind == "face" else self.edges if kind == "edge" else self.vertices

    @cached_property
    def body(self) -> BodyEntity:
        return BodyEntity(self.solid)

    @cached_property
    def faces(self) -> list[FaceEntity]:
        """Faces that touch and have the same names are one face, which a seam happens to cross."""
        alike: dict[frozenset[str], list[Face]] = {}
        for face in self.solid.faces:
            alike.setdefault(frozenset(face.names), []).append(face)
        groups = [
            group
            for faces in alike.values()
            for group in ([faces] if len(faces) == 1 else connected(faces, lambda face: map(hash, face.edges)))
        ]
        return [FaceEntity(self.solid, parts, age) for age, parts in enumerate(groups)]

    @cached_property
    def edges(self) -> list[EdgeEntity]:
        between: dict[tuple[FaceEntity, FaceEntity], list[TopoDS_Edge]] = {}
        for uses in self._uses.values():
            if len(uses) == 2:
                (first, edge), (second, _) = uses
                if (pair := (self.entity_of(first), self.entity_of(second)))[0] is not pair[1]:
                    between.setdefault(pair, []).append(edge)

        def plain_ends(edge: TopoDS_Edge) -> list[int]:
            return [hash(vertex) for vertex in edge_vertices(edge) if len(self.faces_at(vertex)) == 2]

        return [
            EdgeEntity(self.solid, group, pair)
            for pair, edges in sorted(between.items(), key=lambda item: (item[0][1].age, item[0][0].age))
            for group in ([edges] if len(edges) == 1 else connected(edges, plain_ends))
        ]

    @cached_property
    def vertices(self) -> list[VertexEntity]:
        return [VertexEntity(self.solid, vertex, list(faces)) for vertex, faces in self._at.values() if len(faces) > 2]

    def named(self, name: str) -> list[FaceEntity]:
        return self._by_name.get(name, [])

    def entity_of(self, face: Face) -> FaceEntity:
        return self._entities[face]

    def edges_of(self, face: FaceEntity) -> list[EdgeEntity]:
        return self._edges_by_face.get(face, [])

    def uses_of(self, edge: TopoDS_Shape) -> list[tuple[Face, TopoDS_Edge]]:
        """The two faces at an edge, the older first, each with the edge as it uses it."""
        return self._uses[hash(edge)]

    def faces_at(self, vertex: TopoDS_Shape) -> list[FaceEntity]:
        return list(self._at[hash(vertex)][1])

    @cached_property
    def _entities(self) -> dict[Face, FaceEntity]:
        return {part: face for face in self.faces for part in face.parts}

    @cached_property
    def _by_name(self) -> dict[str, list[FaceEntity]]:
        index: dict[str, list[FaceEntity]] = {}
        for face in self.faces:
            for name in face.names:
                index.setdefault(name, []).append(face)
        return index

    @cached_property
    def _uses(self) -> dict[int, list[tuple[Face, TopoDS_Edge]]]:
        return edge_uses(self._entities)

    @cached_property
    def _edges_by_face(self) -> dict[FaceEntity, list[EdgeEntity]]:
        index: dict[FaceEntity, list[EdgeEntity]] = {}
        for edge in self.edges:
            for face in edge.faces:
                index.setdefault(face, []).append(edge)
        return index

    @cached_property
    def _at(self) -> dict[int, tuple[TopoDS_Shape, dict[FaceEntity, None]]]:
        index: dict[int, tuple[TopoDS_Shape, dict[FaceEntity, None]]] = {}
        for uses in self._uses.values():
            faces = dict.fromkeys(self.entity_of(face) for face, _ in uses)
            for vertex in edge_vertices(uses[0][1]):
                index.setdefault(hash(vertex), (vertex, {}))[1].update(faces)
        return index
