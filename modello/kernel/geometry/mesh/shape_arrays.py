"""The faces, edges and vertices of solids as arrays."""

import struct
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from modello.kernel.base.mesh import Floats, Ints
from modello.kernel.geometry.brep.shapes import compound
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.mesh.arrays import starts_of
from modello.kernel.geometry.mesh.evaluation import Curves, Surfaces
from modello.kernel.geometry.mesh.records import LINE, Dump, Record

_FACE, _EDGE, _VERTEX = 4, 6, 7  # TopAbs_ShapeEnum
_FORWARD, _REVERSED = 0, 1  # TopAbs_Orientation; internal and external shapes bound nothing
_FLAGS, _END = 7, ord("*")
_ON_VERTEX = {1: 17, 2: 21, 3: 25}  # the sizes of a vertex's parameters on curves and surfaces, which are skipped
_CHILD, _CURVE, _PCURVE = struct.Struct("<Bii"), struct.Struct("<iidd"), struct.Struct("<iiidd")
_SEAM, _PAIR, _MATRIX = struct.Struct("<iixiidd"), struct.Struct("<ii"), struct.Struct("<12d")
_UV_ENDS, _REGULARITY = 32, 18

Location = tuple[int, ...]  # a product of elementary placements, by their numbers; negative for an inverse
Child = tuple[int, int, int]  # orientation, place from the end of the list of shapes, location


class _Edge(NamedTuple):
    is_degenerate: bool
    curve: tuple[int, int, float, float] | None  # curve, location, range
    pcurves: list[tuple[int, int, int, int, float, float]]  # forward, reversed, surface, location, range


class Brep:
    """Faces are numbered through the solids, in their order. A coedge is an edge as one face uses it.

    A place on an edge or a coedge is a fraction of the edge's range, whichever way the coedge runs.
    """

    def __init__(self, solids: Sequence[Solid]) -> None:
        self.dump = dump = Dump(compound(face.shape for solid in solids for face in solid.faces))
        self._read_locations()
        self._pcurves, self._curves, surfaces = dump.curves(2), dump.curves(3), dump.surfaces()
        self._read_shapes()
        self.face_starts = starts_of(np.array([len(solid.faces) for solid in solids]))
        self.face_solids = np.repeat(np.arange(len(solids)), np.diff(self.face_starts))

        self._vertex_numbers: dict[tuple[int, int, Location], int] = {}
        self._edge_numbers: dict[tuple[int, int, Location], int] = {}
        self._edge_rows: list[tuple[Record | None, Location, float, float, int, int, bool]] = []
        self._coedge_rows: list[tuple[int, int, int, int, bool, int, float, float]] = []
        placed = [
            self._add_face(number, solid, face)
            for number, (solid, face) in enumerate(zip(self.face_solids.tolist(), self._children[-1], strict=True))
        ]
        self.surfaces = Surfaces(dump, [surfaces[n - 1] for n, _ in placed], 3, self._matrices([p for _, p in placed]))
        self._tabulate()

    def edge_points(self, edges: Ints, fractions: Floats) -> Floats:
        """An edge with no curve runs straight between its vertices."""
        first, last = self._edge_ranges.take(edges, axis=1)
        points = self.curves.at(edges, first + (last - first) * fractions)
        if (bare := np.flatnonzero(self._has_no_curve[edges])).size:
            start, end = (self.vertices[:, None, ends[edges[bare]]] for ends in self.edge_vertices)
            points[..., bare] = (start + (end - start) * fractions[..., bare]).reshape(points[..., bare].shape)
        return points

    def edge_spans(self) -> Floats:
        """How many knot spans lie before the start and the end of each edge."""
        return self.curves.knots.count(np.arange(self.edge_count), self._edge_ranges)

    def fractions_at(self, edges: Ints, spans: Floats) -> Floats:
        first, last = self._edge_ranges.take(edges, axis=1)
        return (self.curves.knots.parameter(edges, spans) - first) / np.where(last == first, 1, last - first)

    def pcurve_points(self, coedges: Ints, fractions: Floats) -> Floats:
        """Only for coedges that have a pcurve."""
        first, last = self._coedge_ranges.take(coedges, axis=1)
        return self._pcurve_table.at(self._pcurve_rows[coedges], first + (last - first) * fractions)

    def _tabulate(self) -> None:
        at = np.array([self._geometry[-index] for _, index, _ in self._vertex_numbers], np.intp)
        self.vertices = self.dump.reals(at, 3)
        if (matrices := self._matrices([place for _, _, place in self._vertex_numbers])) is not None:
            self.vertices = np.einsum("ijn,jn->in", matrices[:, :3], self.vertices) + matrices[:, 3]

        curves, placements, *numbers = zip(*self._edge_rows, strict=True)
        self.edge_count = len(curves)
        self._edge_ranges, self.edge_vertices = np.array(numbers[:2]), np.array(numbers[2:4], np.intp)
        self.is_degenerate, self._has_no_curve = np.array(numbers[4]), np.array([curve is None for curve in curves])
        stand_in = Record(LINE, 0, 0)
        self.curves = Curves(self.dump, [curve or stand_in for curve in curves], 3, self._matrices(placements))

        columns = np.array(self._coedge_rows).T
        self.coedge_faces, self.coedge_wires, self.coedge_edges, self.coedge_places = columns[:4].astype(np.intp)
        self.is_reversed, self.has_pcurve, self._coedge_ranges = columns[4] > 0, columns[5] > 0, columns[6:]
        self._pcurve_rows = np.cumsum(self.has_pcurve) - 1
        used = [self._pcurves[number - 1] for number in columns[5, self.has_pcurve].astype(int).tolist()]
        self._pcurve_table = Curves(self.dump, used, 2)

    def _add_face(self, number: int, solid: int, face: Child) -> tuple[int, Location]:
        """Returns its surface, and where that lies."""
        locations, rows = self._locations, self._coedge_rows
        face_way, index, location = face
        face_place, (surface, location) = locations[location], self._geometry[-index]
        surface_place, listed = _product(face_place, locations[location]), 0
        for wire_way, wire, location in self._children[-index]:
            wire_place, wire_number = _product(face_place, locations[location]), len(rows)
            for edge_way, edge, location in self._children[-wire]:
                data: _Edge = self._geometry[-edge]
                listed += not data.is_degenerate  # its place in `Face.edges`
                if edge_way > _REVERSED or wire_way > _REVERSED:
                    continue
                place = _product(wire_place, locations[location]) if location else wire_place
                if (edge_number := self._edge_numbers.get((solid, edge, place))) is None:
                    edge_number = self._add_edge(solid, edge, place)
                pcurve, first, last, is_reversed = 0, 0.0, 0.0, edge_way != wire_way
                for entry in data.pcurves:
                    if entry[2] == surface and _product(place, locations[entry[3]]) == surface_place:
                        pcurve, first, last = entry[1] if is_reversed else entry[0], entry[4], entry[5]
                        break
                if edge_number >= 0:
                    is_reversed ^= face_way == _REVERSED
                    rows.append((number, wire_number, edge_number, listed - 1, is_reversed, pcurve, first, last))
        return surface, surface_place

    def _add_edge(self, solid: int, index: int, place: Location) -> int:
        """Its number, or -1 if it lacks a vertex."""
        data: _Edge = self._geometry[-index]
        ends, numbers = [-1, -1], self._vertex_numbers
        for way, vertex, location in self._children[-index]:
            if way <= _REVERSED:
                key = solid, vertex, _product(place, self._locations[location]) if location else place
                ends[way] = numbers.setdefault(key, len(numbers))
        if min(ends) < 0:
            return -1
        if data.curve and not data.is_degenerate:
            curve, location, first, last = data.curve
            row = self._curves[curve - 1], _product(place, self._locations[location]), first, last
            self._edge_rows.append((*row, ends[_FORWARD], ends[_REVERSED], False))
        else:
            self._edge_rows.append((None, (), 0.0, 1.0, ends[_FORWARD], ends[_REVERSED], data.is_degenerate))
        return self._edge_numbers.setdefault((solid, index, place), len(self._edge_numbers))

    def _read_locations(self) -> None:
        data, count = self.dump.data, self.dump.section(b"Locations")
        self._locations: list[Location] = [()]
        self._elementary: dict[int, Floats] = {}
        at = self.dump.at
        for number in range(1, count + 1):
            at += 1
            if data[at - 1] == 1:
                self._elementary[number] = np.reshape([*_MATRIX.unpack_from(data, at), 0, 0, 0, 1], (4, 4))
                self._locations.append((number,))
                at += _MATRIX.size
                continue
            product: Location = ()
            while (factor := _PAIR.unpack_from(data, at))[0]:
                product = _product((factor[0] if factor[1] > 0 else -factor[0],) * abs(factor[1]), product)
                at += _PAIR.size
            self._locations.append(product)
            at += 4
        self.dump.at = at

    def _matrices(self, locations: Sequence[Location]) -> Floats | None:
        if not any(locations):
            return None
        known = {location: np.eye(4) for location in locations}
        for location in known:
            for factor in location:
                matrix = self._elementary[abs(factor)]
                known[location] = known[location] @ (matrix if factor > 0 else np.linalg.inv(matrix))
        return np.stack([known[location][:3] for location in locations], axis=2)

    def _read_shapes(self) -> None:
        """Each shape comes after its children."""
        data, count = self.dump.data, self.dump.section(b"TShapes")
        self._geometry: list[Any] = []  # for a vertex where its point is; for a face its surface and location
        self._children: list[list[Child]] = []
        at, child = self.dump.at, _CHILD.unpack_from
        for _ in range(count):
            kind = data[at]
            geometry: Any = None
            at += 1
            if kind == _EDGE:
                geometry, at = _edge(data, at)
            elif kind == _VERTEX:
                geometry, at = at + 8, at + 32
                while data[at]:
                    at += _ON_VERTEX[data[at]]
                at += 1
            elif kind == _FACE:
                geometry, at = _PAIR.unpack_from(data, at + 9), at + 17
                at += 5 if data[at] == 2 else 1
            at += _FLAGS
            children = []
            while data[at] != _END:
                children.append(child(data, at))
                at += 9
            at += 1
            self._geometry.append(geometry)
            self._children.append(children)


def _edge(data: bytes, at: int) -> tuple[_Edge, int]:
    is_degenerate, curve, pcurves = bool(data[at + 10]), None, []
    at += 11
    while kind := data[at]:
        if kind == 1:
            curve = _CURVE.unpack_from(data, at + 1)
            at += 1 + _CURVE.size
        elif kind == 2:
            entry = _PCURVE.unpack_from(data, at + 1)
            pcurves.append((entry[0], *entry))
            at += 1 + _PCURVE.size + _UV_ENDS
        elif kind == 3:
            pcurves.append(_SEAM.unpack_from(data, at + 1))
            at += 1 + _SEAM.size + _UV_ENDS
        else:
            at += _REGULARITY
    return _Edge(is_degenerate, curve, pcurves), at + 1


def _product(first: Location, second: Location) -> Location:
    while first and second and first[-1] == -second[0]:
        first, second = first[:-1], second[1:]
    return first + second
