"""Builds walls patch by patch on shared edges, so that nothing has to be intersected or sewn."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from OCP.BRep import BRep_Builder
from OCP.Geom import Geom_Plane
from OCP.Geom2d import Geom2d_BSplineCurve, Geom2d_Curve, Geom2d_Line
from OCP.gp import gp_Ax3, gp_Dir2d, gp_Pnt, gp_Pnt2d
from OCP.TColgp import TColgp_Array1OfPnt2d
from OCP.TColStd import TColStd_Array1OfReal
from OCP.TopoDS import TopoDS_Edge, TopoDS_Face, TopoDS_Shape, TopoDS_Shell, TopoDS_Solid, TopoDS_Vertex, TopoDS_Wire

from modello.kernel.base.space import Frame
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.nurbs import Basis
from modello.kernel.geometry.brep.shapes import ax2
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.brep.topology import connected
from modello.kernel.geometry.create.sweeps.nets import Net
from modello.kernel.geometry.create.sweeps.space_loops import Loop, Strand

_BUILDER = BRep_Builder()
_STRAIGHT = Basis(1)
Place = tuple[int, int]  # a ring, and a strand in it


class Wall:
    """`nets[j][i]` spans from strand i of ring j to strand i of the next ring.

    A ring closes on itself, or with `lead` 1 runs on into the next, as a thread's profile does.
    """

    def __init__(
        self, rings: Sequence[Loop], nets: Sequence[Sequence[Net]], name: Callable[[int, int], str], lead: int = 0
    ) -> None:
        self._rings, self._lead, self._count = rings, lead, len(rings[0])
        gap = max((r[i - 1].at(1) - r[i].at(0)).length for r in (rings[0], rings[-1]) for i in range(len(r)))
        self._tolerance = 5 * max(net.error for net in nets[0]) + (0 if lead else 2 * gap)
        self._vertices: dict[Place, TopoDS_Vertex] = {}
        self._rails: dict[Place, tuple[TopoDS_Edge, Strand]] = {}
        self._edges = [[self._ring_edge(j, i) for i in range(self._count)] for j in range(len(rings))]
        self.faces = [
            Face(self._patch(j, i, net), [name(j, i)]) for j, row in enumerate(nets) for i, net in enumerate(row)
        ]

    def rim(self, ring: int) -> TopoDS_Wire:
        return _wire(edge for edge, _ in self._edges[ring])

    def _wrapped(self, j: int, i: int) -> Place:
        return (j, i) if i < self._count else (j + self._lead, 0)

    def _edge(self, strand: Strand, start: Place, end: Place) -> tuple[TopoDS_Edge, Strand]:
        edge = TopoDS_Edge()
        _BUILDER.MakeEdge(edge, strand.curve, self._tolerance)
        for t, place in enumerate((self._wrapped(*start), self._wrapped(*end))):
            if place not in self._vertices:
                self._vertices[place] = TopoDS_Vertex()
                _BUILDER.MakeVertex(self._vertices[place], gp_Pnt(*strand.at(t)), self._tolerance)
            _BUILDER.Add(edge, self._vertices[place].Reversed() if t else self._vertices[place])
        _BUILDER.Range(edge, strand.low, strand.high)
        return edge, strand

    def _ring_edge(self, j: int, i: int) -> tuple[TopoDS_Edge, Strand]:
        return self._edge(self._rings[j][i], (j, i), (j, i + 1))

    def _rail(self, j: int, i: int, net: Net, side: int) -> tuple[TopoDS_Edge, Strand]:
        if (place := self._wrapped(j, i)) not in self._rails:
            self._rails[place] = self._edge(net.rail(side), (j, i), (j + 1, i))
        return self._rails[place]

    def _patch(self, j: int, i: int, net: Net) -> TopoDS_Shape:
        surface, corners = net.surface()
        face = TopoDS_Face()
        _BUILDER.MakeFace(face, surface, 1e-7)
        sides = [self._edges[j][i], self._rail(j, i + 1, net, -1), self._edges[j + 1][i], self._rail(j, i, net, 0)]
        first, right, last, left = (edge for edge, _ in sides)
        wire, backwards = _wire([first, right, last.Reversed(), left.Reversed()]), False
        if corners:
            a, b, c, d = corners
            backwards = (b[0] - a[0]) * (c[1] - a[1]) < (b[1] - a[1]) * (c[0] - a[0])
            ends = (a, b), (b, d), (c, d), (a, c)
            traces = [_trace(strand, *pair) for (_, strand), pair in zip(sides, ends, strict=True)]
            for edge, trace in zip((first, right, last, left), traces, strict=True):
                if left is not right or edge is not left:
                    _BUILDER.UpdateEdge(edge, trace, face, self._tolerance)
            if left is right:
                rising, falling = traces[1::2][:: -1 if backwards else 1]
                _BUILDER.UpdateEdge(left, rising, falling, face, self._tolerance)
            for edge, strand in sides:
                _BUILDER.Range(edge, strand.low, strand.high)
        _BUILDER.Add(face, wire.Reversed() if backwards else wire)
        return face.Reversed() if backwards else face


def capped(name: str, walls: Sequence[Wall], start: Frame, end: Frame) -> Solid:
    """The solid inside the first wall and outside the others. Both frames face the way that the walls run."""
    caps = []
    for frame, ring in (start, 0), (end, -1):
        caps.append(TopoDS_Face())
        _BUILDER.MakeFace(caps[-1], Geom_Plane(gp_Ax3(ax2(frame))), 1e-7)
        for wall in walls:
            _BUILDER.Add(caps[-1], wall.rim(ring))
    sides = sorted((face for wall in walls for face in wall.faces), key=lambda face: face.names)
    return enclosed([Face(caps[0].Reversed(), [f"{name}.start"]), Face(caps[1], [f"{name}.end"]), *sides])


def enclosed(faces: Sequence[Face]) -> Solid:
    """The solid of faces that already share their edges and face out."""
    solid = TopoDS_Solid()
    _BUILDER.MakeSolid(solid)
    for group in connected(faces, lambda face: map(hash, face.edges)):
        closed = shell(face.shape for face in group)
        closed.Closed(True)
        _BUILDER.Add(solid, closed)
    return Solid(solid, faces)


def shell(faces: Iterable[TopoDS_Shape]) -> TopoDS_Shell:
    result = TopoDS_Shell()
    _BUILDER.MakeShell(result)
    for face in faces:
        _BUILDER.Add(result, face)
    return result


def _wire(edges: Iterable[TopoDS_Shape]) -> TopoDS_Wire:
    wire = TopoDS_Wire()
    _BUILDER.MakeWire(wire)
    for edge in edges:
        _BUILDER.Add(wire, edge)
    wire.Closed(True)
    return wire


def _trace(strand: Strand, start: tuple[float, float], end: tuple[float, float]) -> Geom2d_Curve:
    """The straight track of an edge across a surface's parameters, at the edge's own pace."""
    pace = (complex(*end) - complex(*start)) / (strand.high - strand.low)
    if abs(abs(pace) - 1) < 1e-12:
        origin = complex(*start) - pace * strand.low
        return Geom2d_Line(gp_Pnt2d(origin.real, origin.imag), gp_Dir2d(pace.real, pace.imag))
    poles, knots = TColgp_Array1OfPnt2d(1, 2), TColStd_Array1OfReal(1, 2)
    for index, pole, knot in (1, start, strand.low), (2, end, strand.high):
        poles.SetValue(index, gp_Pnt2d(*pole))
        knots.SetValue(index, knot)
    return Geom2d_BSplineCurve(poles, knots, _STRAIGHT.arrays[1], 1)
