"""The vertices and edges that must be worked out again when faces move or shrink to nothing."""

from collections.abc import Mapping, Sequence

from OCP.TopAbs import TopAbs, TopAbs_Orientation
from OCP.TopoDS import TopoDS, TopoDS_Edge, TopoDS_Vertex

from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.shapes import vertices_of
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.brep.topology import connected, edge_vertices, topology_of
from modello.kernel.geometry.modify.direct.rebuilding import FORWARD
from modello.kernel.geometry.recognition.adjacency import Border

Strips = Mapping[Face, Sequence[Border]]  # a blend's two long sides, which become one edge; a corner has none


class Surroundings:
    """Edges and vertices go by their hashes."""

    def __init__(self, solid: Solid, moved: Sequence[Face], strips: Strips) -> None:
        vertices = {hash(vertex): vertex for face in (*moved, *strips) for vertex in vertices_of(face.shape)}
        rails = {hash(rail.edge) for pair in strips.values() for rail in pair}
        self.vanishing = {hash(edge): edge for face in strips for edge in face.edges if hash(edge) not in rails}
        # For a strip's second side: its first, and whether they run the same way.
        self.twins = {
            hash(pair[1].edge): (hash(pair[0].edge), pair[0].edge.Orientation() != pair[1].edge.Orientation())
            for pair in strips.values()
            if pair
        }
        self.edges: dict[int, TopoDS_Edge] = {}
        self.sides: dict[int, list[Face]] = {}
        self.ends_at: dict[int, list[tuple[TopoDS_Edge, int]]] = {key: [] for key in vertices}
        near = {part: None for v in vertices.values() for face in topology_of(solid).faces_at(v) for part in face.parts}
        for face in (face for face in near if face not in strips):
            for edge in face.edges:
                if hash(edge) not in self.vanishing:
                    self._note(face, edge)
        for key, (twin, _) in self.twins.items():
            self.sides[key] = self.sides[twin] = self.sides[twin] + self.sides[key]
            del self.edges[key]
        joints: dict[int, list[int]] = {key: [] for key in vertices}
        for key, edge in self.vanishing.items():
            for vertex in edge_vertices(edge):
                joints[hash(vertex)].append(key)
        # Each becomes one vertex.
        self.corners: list[list[TopoDS_Vertex]] = connected(list(vertices.values()), lambda v: joints[hash(v)])

    def orientation(self, edge: TopoDS_Edge) -> TopAbs_Orientation:
        """How a face that used this edge uses its successor."""
        same_way = self.twins.get(hash(edge), (0, True))[1]
        return edge.Orientation() if same_way else TopAbs.Reverse_s(edge.Orientation())

    def _note(self, face: Face, edge: TopoDS_Edge) -> None:
        ends = {key: end for end, key in enumerate(map(hash, edge_vertices(edge))) if key in self.ends_at}
        if ends and hash(edge) not in self.edges:
            self.edges[hash(edge)] = TopoDS.Edge(edge.Oriented(FORWARD))
            for key, end in ends.items():
                self.ends_at[key].append((self.edges[hash(edge)], end))
        if ends:
            self.sides.setdefault(hash(edge), []).append(face)
