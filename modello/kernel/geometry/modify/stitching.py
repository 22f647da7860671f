"""Stitches new faces into a solid along edges that are known beforehand. Faces that they do not touch stay."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from OCP.BRep import BRep_Builder, BRep_Tool
from OCP.gp import gp_Pnt
from OCP.TopAbs import TopAbs_Orientation
from OCP.TopoDS import TopoDS, TopoDS_Edge, TopoDS_Face, TopoDS_Shape, TopoDS_Vertex, TopoDS_Wire

from modello.kernel.base.limits import MIN_SIZE
from modello.kernel.base.space import Vec
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.guards import failure
from modello.kernel.geometry.brep.shapes import children, position
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.brep.topology import edge_vertices, topology_of
from modello.kernel.geometry.create.sweeps.wall_patches import enclosed
from modello.kernel.geometry.modify.direct.edge_curves import Span, span_of, straight_trace
from modello.kernel.geometry.modify.direct.rebuilding import FORWARD, filled, refilled
from modello.kernel.geometry.modify.marching import FIT, Foot, intersection, pcurve

_BUILDER = BRep_Builder()
_REVERSED = TopAbs_Orientation.TopAbs_REVERSED
_EXACT = 1e-7  # OpenCascade's least tolerance
_SPARE = 2.0  # a tolerance over the widest gap that was seen


@dataclass(eq=False)
class Node:
    """A new vertex."""

    point: Vec

    @cached_property
    def vertex(self) -> TopoDS_Vertex:
        vertex = TopoDS_Vertex()
        _BUILDER.MakeVertex(vertex, gp_Pnt(*self.point), _EXACT)
        return vertex


@dataclass(eq=False)
class Patch:
    """A new face, with one outline."""

    names: Sequence[str]


class Flank(NamedTuple):
    """What lies on one side of a border."""

    face: Face | Patch
    foot: Foot  # near the border's start
    beside: TopoDS_Edge | None = None  # an edge of the old face's outline that the border joins


@dataclass(eq=False)
class Border:
    """A new edge. Left and right are as seen from outside."""

    start: Node
    end: Node
    left: Flank
    right: Flank
    span: Span | None = None  # by default, where the two surfaces meet


class Trim(NamedTuple):
    """An old edge's new end."""

    edge: TopoDS_Edge
    end: int
    fraction: float
    node: Node


class _Use(NamedTuple):
    edge: TopoDS_Shape  # oriented with its face on the left
    flank: Flank
    nodes: tuple[Node, Node]
    uvs: Sequence[tuple[float, float]]  # of its ends; none on a plane


def stitched(
    solid: Solid,
    dropped: Sequence[TopoDS_Edge],
    trims: Sequence[Trim],
    borders: Sequence[Border],
    order: Sequence[Patch] = (),
) -> Solid:
    """The unchecked result. The patches in `order` are the oldest of the new faces."""
    shapes: dict[Face | Patch, TopoDS_Face] = {}
    uses: dict[Face | Patch, list[_Use]] = {patch: [] for patch in order}
    for border in borders:
        for flank in (border.left, border.right):
            if flank.face not in shapes:
                shapes[flank.face] = flank.face.shape if isinstance(flank.face, Face) else _bare(flank.foot)
        for use in _laid(border, shapes):
            uses.setdefault(use.flank.face, []).append(use)
    edges: dict[int, TopoDS_Shape | None] = dict.fromkeys(map(hash, dropped))
    by_edge: dict[int, list[Trim]] = {}
    for trim in trims:
        by_edge.setdefault(hash(trim.edge), []).append(trim)
    edges |= {key: _trimmed(own) for key, own in by_edge.items()}
    touched = {face for edge in (*dropped, *(t.edge for t in trims)) for face, _ in topology_of(solid).uses_of(edge)}
    faces = [_mended(face, edges, uses.get(face, [])) if face in touched else face for face in solid.faces]
    for patch, own in uses.items():
        if isinstance(patch, Patch):
            wire = TopoDS_Wire()
            _BUILDER.MakeWire(wire)
            wire.Closed(True)
            faces.append(Face(filled(shapes[patch], [filled(wire, _outline(own, shapes[patch]))]), patch.names))
    return Solid(enclosed(faces).shape, faces, solid.fused)


def _bare(foot: Foot) -> TopoDS_Face:
    face = TopoDS_Face()
    _BUILDER.MakeFace(face, foot.surface.geometry, _EXACT)
    return face if foot.surface.sense > 0 else TopoDS.Face(face.Reversed())


def _laid(border: Border, shapes: dict[Face | Patch, TopoDS_Face]) -> list[_Use]:
    """A border's edge, with its pcurves, as its two faces use it."""
    start, end, flanks = border.start, border.end, (border.left, border.right)
    span = border.span or intersection(border.left.foot, border.right.foot, start.point, end.point)
    edge = TopoDS_Edge()
    _BUILDER.MakeEdge(edge, span.curve, _EXACT)
    pcurves, gaps = zip(*(pcurve(span, flank.foot) for flank in flanks), strict=True)
    left, right = (shapes[flank.face] for flank in flanks)
    if left is right and pcurves[0] and pcurves[1]:  # a seam
        there, back = (pcurves[0], pcurves[1])[:: 1 if left.Orientation() == FORWARD else -1]
        _BUILDER.UpdateEdge(edge, there, back, left, _EXACT)
    else:
        for curve, face in zip(pcurves, (left, right), strict=True):
            if curve:
                _BUILDER.UpdateEdge(edge, curve, face, _EXACT)
    _BUILDER.UpdateEdge(edge, _SPARE * max(gaps))
    _bounded(edge, span, (start, end))
    uvs = [[curve.Value(at).Coord() for at in (span.first, span.last)] if curve else [] for curve in pcurves]
    return [_Use(edge, flanks[0], (start, end), uvs[0]), _Use(edge.Reversed(), flanks[1], (end, start), uvs[1][::-1])]


def _bounded(edge: TopoDS_Edge, span: Span, ends: Sequence[Node | TopoDS_Shape]) -> None:
    for fraction, end in enumerate(ends):
        if isinstance(end, Node):
            gap = _SPARE * (span.at(fraction) - end.point).length
            _BUILDER.UpdateVertex(end.vertex, BRep_Tool.Tolerance_s(edge) + gap)
        vertex = end.vertex if isinstance(end, Node) else end
        _BUILDER.Add(edge, vertex.Oriented(_REVERSED if fraction else FORWARD))
    _BUILDER.Range(edge, span.first, span.last)


def _trimmed(trims: Sequence[Trim]) -> TopoDS_Edge:
    old = TopoDS.Edge(trims[0].edge.Oriented(FORWARD))
    span, fractions, ends = span_of(old), [0.0, 1.0], list[Node | TopoDS_Shape](edge_vertices(old))
    for trim in trims:
        fractions[trim.end], ends[trim.end] = trim.fraction, trim.node
    rest = Span(span.curve, *map(span.parameter, fractions))
    if rest.last <= rest.first or (rest.at(0.5) - rest.at(0)).length < FIT:
        raise failure(f"The edge from {position(edge_vertices(old)[0])} to {span.at(1)} would be used up.")
    edge = TopoDS.Edge(old.EmptyCopied())
    _bounded(edge, rest, ends)
    return edge


def _mended(face: Face, edges: dict[int, TopoDS_Shape | None], uses: Sequence[_Use]) -> Face:
    wires = []
    for wire in children(face.shape):
        old = list(children(wire))
        own = set(map(hash, old))
        if not own.isdisjoint(edges):
            kept = [new.Oriented(edge.Orientation()) for edge in old if (new := edges.get(hash(edge), edge))]
            wire = refilled(wire, [*kept, *(use.edge for use in uses if hash(use.flank.beside) in own)])
        wires.append(wire)
    return Face(refilled(face.shape, wires), face.names)


def _outline(uses: Sequence[_Use], face: TopoDS_Face) -> list[TopoDS_Shape]:
    """With an edge of no length at a cone's apex, where the outline jumps in the surface's parameters."""
    edges = [use.edge for use in uses]
    for use in uses:
        onward = [other for other in uses if other.nodes[0] is use.nodes[1]]
        if use.uvs and len(onward) == 1:
            (u, v), (next_u, _) = use.uvs[1], onward[0].uvs[0]
            surface = use.flank.foot.surface
            if abs(next_u - u) > 1e-3 and surface.at(u, v).du.length < MIN_SIZE:
                pole, vertex = TopoDS_Edge(), use.nodes[1].vertex
                _BUILDER.MakeEdge(pole)
                _BUILDER.UpdateEdge(pole, straight_trace((u, v), (next_u, v), 0, 1), face, _EXACT)
                filled(pole, [vertex.Oriented(FORWARD), vertex.Oriented(_REVERSED)])
                _BUILDER.Range(pole, 0, 1)
                _BUILDER.Degenerated(pole, True)
                edges.append(pole)
    return edges
