"""Where chamfer strips end: on each other, on the faces at their ends, and on the facet of a three-way corner."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Curve2d
from OCP.TopoDS import TopoDS_Edge, TopoDS_Shape

from modello.kernel.base.errors import ModelloError
from modello.kernel.base.limits import MIN_SIZE
from modello.kernel.base.space import Vec
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.guards import failure
from modello.kernel.geometry.brep.shapes import position
from modello.kernel.geometry.brep.topology import edge_vertices, topology_of
from modello.kernel.geometry.modify.blends.strips import Strip
from modello.kernel.geometry.modify.direct.edge_curves import Span, span_of
from modello.kernel.geometry.modify.marching import (
    FIT,
    ROUNDS,
    SETTLED,
    Foot,
    Surface,
    common_point,
    piercing,
    plane_at,
    segment,
)
from modello.kernel.geometry.modify.stitching import Border, Flank, Node, Patch, Trim

_GENTLE = 0.05  # radians; at a smaller kink two surfaces cross too shallowly to be intersected, and share a ruling
_GENTLE_EXACT = 1e-3  # the same between planes and cones, which cannot be bent to meet
_STRAY = 2e-3  # of the distance: how far a contact may be off for its strip to stay a plane or a cone
_ONE_POINT = 10 * FIT


class Tip:
    """One end of a strip."""

    def __init__(self, strip: Strip, end: int) -> None:
        self.strip, self.end, self.station = strip, end, strip.spine.ends[end]
        self.vertex = strip.blend.vertices[end]
        self.nodes: dict[int, Node] = {}  # where each side's contact ends

    @property
    def faces(self) -> Sequence[Face]:
        return self.strip.spine.faces

    @property
    def foot(self) -> Foot:
        return self.strip.seeds[self.end]

    @property
    def outward(self) -> Vec:
        return self.station.tangent * (2 * self.end - 1)

    def facing(self, other: Tip, side: int) -> int:
        """The other strip's side that goes on from one of this one's."""
        return side ^ (self.end == other.end)

    def contact(self, side: int, further: float = 0.0) -> Foot:
        return self.strip.spine.contact(self.end * self.strip.spine.length + further * (2 * self.end - 1), side)

    def next_edge(self, side: int) -> TopoDS_Edge | None:
        """The edge that follows on round a side's face. None where the blend's own edge does."""
        face, own = self.faces[side], self.strip.blend.shape
        found = [e for e in face.edges if not e.IsSame(own) and any(v.IsSame(self.vertex) for v in edge_vertices(e))]
        found = [edge for edge in found if BRep_Tool.IsClosed_s(edge, face.shape)] or found  # a seam comes first
        if len(set(map(hash, found))) > 1:
            raise _crowded(self.vertex)
        return found[0] if found else None


class Layout:
    """The new edges and vertices, and what becomes of the old edges that meet them."""

    def __init__(self, strips: Sequence[Strip]) -> None:
        self.strips, self._blended = strips, {hash(strip.blend.shape) for strip in strips}
        self.patches = {strip: Patch(strip.blend.names) for strip in strips}
        self.tips = {strip: (Tip(strip, 0), Tip(strip, 1)) for strip in strips}
        corners: dict[int, list[Tip]] = {}
        for tip in (tip for pair in self.tips.values() for tip in pair):
            corners.setdefault(hash(tip.vertex), []).append(tip)
        smooth = [tips for tips in corners.values() if len(tips) == 2 and _run_on(*tips)]
        for tips in smooth:
            self._join(*tips)
        for _ in range(4):
            self.borders: list[Border] = []
            self.trims: list[Trim] = []
            self._reached: list[tuple[Tip, Node]] = []
            self._used_up: set[tuple[Strip, int]] = set()
            for tips in corners.values():
                self._corner(tips, tips in smooth)
            while events := [event for strip in strips for side in (0, 1) if (event := self._event(strip, side))]:
                self._close(*max(events, key=lambda event: event[0])[1:])
            short = {tip for tip, node in self._reached if tip.strip.cover(tip.end, node.point)}
            if not short:
                break
        else:
            raise failure(f"The chamfers near {short.pop().station.point} would not meet.")
        self.borders += [self._contact(s, side) for s in strips for side in (0, 1) if (s, side) not in self._used_up]

    def _crossing_edge(self, tip: Tip, side: int) -> TopoDS_Edge | None:
        """The edge on which a contact ends, unless it ends on another contact."""
        edge = tip.next_edge(side)
        return None if edge is None or hash(edge) in self._blended else edge

    def _join(self, first: Tip, second: Tip) -> None:
        """Settles the ruling that two strips share, before either has a surface."""
        lead, other = sorted((first, second), key=lambda tip: not tip.strip.is_exact)
        for tip, onward in (lead, other), (other, lead):
            if not tip.strip.is_exact:
                tip.strip.spine.onward[tip.end] = onward.strip.spine, onward.end
        points, further = {}, 0.0
        for side, edge in ((side, edge) for side in (0, 1) if (edge := self._crossing_edge(lead, side))):
            points[side], further = _on_edge(lead, side, edge)
            if further > 0 and not other.strip.is_exact:  # the other's contact gets there within its own edge
                true = _on_edge(other, lead.facing(other, side), edge)[0]
                if not lead.strip.is_exact:
                    points[side] = true
                elif (true - points[side]).length > _STRAY * lead.strip.blend.sizes[side]:
                    lead.strip.is_exact = False
                    self._join(lead, other)
                    return
        for side in (0, 1):
            if side not in points:
                # Level with the other side, for a true ruling. A plane or a cone is right only up to its own end.
                level = 0.0 if lead.strip.is_exact else further
                short = (lead.station.point - lead.contact(side).point).dot((lead.outward - other.outward).unit())
                points[side] = lead.contact(side, level + short).point
            lead.strip.joins[lead.end, side] = other.strip.joins[other.end, lead.facing(other, side)] = points[side]

    def _corner(self, tips: Sequence[Tip], smooth: bool) -> None:
        if smooth:
            self._ruling(*tips)
        elif len(tips) > 3 or len({tip.strip.blend.convex for tip in tips}) > 1:
            raise _crowded(tips[0].vertex)
        else:
            (self._end, self._mitre, self._facet)[len(tips) - 1](*tips)

    def _ruling(self, first: Tip, second: Tip) -> None:
        for side in (0, 1):
            node = Node(first.strip.joins[first.end, side])
            first.nodes[side] = second.nodes[first.facing(second, side)] = node
            if edge := self._crossing_edge(first, side):
                span, end = _from_vertex(edge, first.vertex)
                self.trims.append(Trim(edge, end, span.fraction_of(node.point, end), node))
        self._across(first, first.nodes, self._flank(second), straight=True)

    def _end(self, tip: Tip) -> None:
        edges = [self._crossing_edge(tip, side) for side in (0, 1)]
        if not (edges[0] and edges[1]):
            raise _crowded(tip.vertex)
        caps = [_beyond(tip, side, edge) for side, edge in enumerate(edges) if edge]
        if caps[0].face is not caps[1].face:
            raise _crowded(tip.vertex)
        for side, edge in enumerate((edges[0], edges[1])):
            self.trims.append(trim := _pierced(tip, edge))
            tip.nodes[side] = trim.node
        self._across(tip, tip.nodes, caps[0])

    def _mitre(self, first: Tip, second: Tip) -> None:
        ends = []
        for side in (0, 1):
            theirs = first.facing(second, side)
            if (edge := self._crossing_edge(first, side)) is None:
                ends.append(self._crossed(first, side, second))
                continue
            if not edge.IsSame(self._crossing_edge(second, theirs) or second.strip.blend.shape):
                raise _crowded(first.vertex)
            reaches = [(_pierced(tip, edge), tip, own) for tip, own in ((first, side), (second, theirs))]
            (near, shallow, its), (far, deep, own) = sorted(reaches, key=lambda r: r[0].fraction * (1 - 2 * r[0].end))
            self.trims.append(far)
            deep.nodes[own] = shallow.nodes[its] = far.node
            if (far.node.point - near.node.point).length > _ONE_POINT:  # the deeper strip runs on over the other's face
                wall = _beyond(deep, own, edge)
                shallow.nodes[its] = Node(common_point([wall.foot, deep.foot, shallow.foot], near.node.point)[0])
                self._across(deep, {own: far.node, 1 - own: shallow.nodes[its]}, wall)
            ends.append(shallow.nodes[its])
        self._across(first, dict(enumerate(ends)), self._flank(second))
        self._reached += [(second, node) for node in ends]

    def _facet(self, *tips: Tip) -> None:
        for tip in tips:
            edge = tip.next_edge(tip.end)
            beside = [t for t in tips if edge and edge.IsSame(t.strip.blend.shape) and tip.faces[tip.end] in t.faces]
            if len(beside) != 1:
                raise _crowded(tip.vertex)
            self._crossed(tip, tip.end, beside[0])
        a, b, c = (tip.nodes[tip.end].point for tip in tips)
        normal = (b - a).cross(c - a)
        if normal.length < FIT * (b - a).length:
            raise _crowded(tips[0].vertex)
        normal *= math.copysign(1, sum(normal.dot(tip.foot.normal) for tip in tips))
        facet = Flank(Patch(tips[0].strip.blend.corner_names(tips[0].end)), plane_at(a, normal))
        for tip in tips:
            self._across(tip, tip.nodes, facet)

    def _crossed(self, first: Tip, side: int, second: Tip) -> Node:
        """Where two contacts cross on the face that they share."""
        feet = [first.contact(side), first.foot, second.foot]
        node = Node(common_point(feet, feet[0].point)[0])
        first.nodes[side] = second.nodes[first.facing(second, side)] = node
        return node

    def _flank(self, tip: Tip) -> Flank:
        return Flank(self.patches[tip.strip], tip.foot)

    def _across(self, tip: Tip, ends: Mapping[int, Node], beyond: Flank, straight: bool = False) -> None:
        """A border of a strip's end, given by the node that is nearer to each side."""
        start, end = ends[tip.end], ends[1 - tip.end]
        line = segment(start.point, end.point) if straight else None
        self.borders.append(Border(start, end, self._flank(tip), beyond, line))
        self._reached += [] if straight else [(tip, start), (tip, end)]

    def _contact(self, strip: Strip, side: int) -> Border:
        start, end = (tip.nodes[side] for tip in self.tips[strip])
        tip = self.tips[strip][0]
        flanks = Flank(tip.faces[side], tip.contact(side), strip.blend.shape), self._flank(tip)
        return Border(start, end, flanks[side], flanks[1 - side], strip.contact_curve(side, start.point, end.point))

    def _event(self, strip: Strip, side: int) -> tuple[float, Strip, int, Vec, list[Tip]] | None:
        """Where a short strip narrows to a point before it gets to a face, how far short of that, and between what."""
        nodes = [tip.nodes[side] for tip in self.tips[strip]]
        if (strip, side) in self._used_up or strip.contact_curve(side, nodes[0].point, nodes[1].point):
            return None
        live = (t for s, pair in self.tips.items() for t in pair for k in (0, 1) if (s, k) not in self._used_up)
        others = list(dict.fromkeys(tip for tip in live if tip.strip is not strip))
        beside = [tip for node in nodes for tip in others if self._side_at(tip, node) is not None]
        if len(beside) != 2 or any(trim.node in nodes for trim in self.trims):
            raise strip.blend.misfit(f"it would use up the edge's length on face {strip.spine.faces[side].names[0]}")
        lines = [self._border_at(node).span for node in nodes]
        middle = (nodes[0].point + nodes[1].point) * 0.5
        if lines[0] and lines[1]:
            point = lines[0].at(_closest(lines[0].at(0), lines[0].velocity(0), lines[1].at(0), lines[1].velocity(0))[0])
        elif line := lines[0] or lines[1]:
            point = line.at(piercing(line, 0.5, beside[lines[1] is None].foot))
        else:
            point = common_point([self.tips[strip][0].foot, beside[0].foot, beside[1].foot], middle)[0]
        return abs(self.tips[strip][0].contact(side).height(point)), strip, side, point, beside

    def _side_at(self, tip: Tip, node: Node) -> int | None:
        return next((k for k, own in tip.nodes.items() if own is node and (tip.strip, k) not in self._used_up), None)

    def _border_at(self, node: Node) -> Border:
        return next(border for border in self.borders if node in (border.start, border.end))

    def _close(self, strip: Strip, side: int, point: Vec, beside: Sequence[Tip]) -> None:
        """Ends a strip in a point, from which its neighbours meet each other."""
        nodes, apex = [tip.nodes[side] for tip in self.tips[strip]], Node(point)
        sides = [self._side_at(tip, node) or 0 for tip, node in zip(beside, nodes, strict=True)]
        self._used_up.add((strip, side))
        self._reached = [(tip, apex if node in nodes else node) for tip, node in self._reached]
        for node in nodes:
            old = self._border_at(node)
            start, end = (apex if own is node else own for own in (old.start, old.end))
            line = old.span and segment(start.point, end.point)
            self.borders[self.borders.index(old)] = replace(old, start=start, end=end, span=line)
        feet = [beside[0].contact(sides[0]), beside[0].foot, beside[1].foot]
        node = apex
        if abs(feet[0].toward(point).height(point)) > MIN_SIZE:
            node = Node(common_point(feet, point)[0])
            self._across(beside[0], {sides[0]: node, 1 - sides[0]: apex}, self._flank(beside[1]))
            self._reached.append((beside[1], node))
        beside[0].nodes[sides[0]] = beside[1].nodes[sides[1]] = node


def _run_on(first: Tip, second: Tip) -> bool:
    """Whether two strips have much the same section where they meet."""
    a, b = first.strip.blend, second.strip.blend
    kink = _GENTLE_EXACT if a.track and b.track else _GENTLE
    return (first.outward + second.outward).length < kink and all(
        math.isclose(a.sizes[side], b.sizes[theirs])
        and (first.station.feet[side].normal - second.station.feet[theirs].normal).length < kink
        for side, theirs in ((side, first.facing(second, side)) for side in (0, 1))
    )


def _from_vertex(edge: TopoDS_Edge, vertex: TopoDS_Shape) -> tuple[Span, int]:
    """An edge's curve, and which of its ends a vertex is."""
    ends = [end for end, own in enumerate(edge_vertices(edge)) if own.IsSame(vertex)]
    if len(ends) != 1:
        raise _crowded(vertex)
    return span_of(edge), ends[0]


def _pierced(tip: Tip, edge: TopoDS_Edge) -> Trim:
    span, end = _from_vertex(edge, tip.vertex)
    fraction = piercing(span, abs(end - 1e-3), tip.foot)
    return Trim(edge, end, fraction, Node(span.at(fraction)))


def _on_edge(tip: Tip, side: int, edge: TopoDS_Edge) -> tuple[Vec, float]:
    """Where a contact crosses an edge, and how far past the tip that is."""
    span, end = _from_vertex(edge, tip.vertex)
    fraction, further = float(end), 0.0
    for _ in range(ROUNDS):
        contact = tip.contact(side, further).point
        onward, step = _closest(contact, tip.outward, span.at(fraction), velocity := span.velocity(fraction))
        further, fraction = further + onward, fraction + step
        if abs(onward) + abs(step) * velocity.length < 10 * SETTLED:
            return span.at(fraction), further
    raise _crowded(tip.vertex)


def _closest(first: Vec, its_way: Vec, second: Vec, other_way: Vec) -> tuple[float, float]:
    """How many steps along each of two lines they come closest."""
    normal, apart = its_way.cross(other_way), second - first
    if not (square := normal.dot(normal)):
        raise failure(f"The edges near {first} run side by side, so the chamfer cannot end on them.")
    return apart.cross(other_way).dot(normal) / square, apart.cross(its_way).dot(normal) / square


def _beyond(tip: Tip, side: int, edge: TopoDS_Edge) -> Flank:
    """The face across an edge from one of a tip's own."""
    uses = topology_of(tip.strip.blend.edge.solid).uses_of(edge)
    face, use = next((pair for pair in uses if pair[0] is not tip.faces[side]), (None, edge))
    if face is None:
        raise _crowded(tip.vertex)
    span, end = _from_vertex(edge, tip.vertex)
    at = BRepAdaptor_Curve2d(use, face.shape).Value(span.parameter(end))
    return Flank(face, Surface.of(face).at(*at.Coord()), edge)


def _crowded(vertex: TopoDS_Shape) -> ModelloError:
    return failure(f"A chamfer cannot end in the corner at {position(vertex)}, given how the faces meet there.")
