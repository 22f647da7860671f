"""Gives faces new surfaces, and works out again the edges and vertices around them. What touches what stays."""

from collections.abc import Mapping, Sequence
from functools import cache

from OCP.BRep import BRep_Builder, BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Curve2d
from OCP.Geom import Geom_Conic, Geom_Line
from OCP.gp import gp_Pnt
from OCP.TopAbs import TopAbs_Orientation
from OCP.TopoDS import TopoDS, TopoDS_Edge, TopoDS_Face, TopoDS_Shape, TopoDS_Vertex

from modello.kernel.base.errors import ModelloError, listing
from modello.kernel.base.limits import MIN_SIZE
from modello.kernel.base.space import ORIGIN, Vec
from modello.kernel.geometry.brep.entities import SMOOTH
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.guards import failure
from modello.kernel.geometry.brep.shapes import Kind, children, position, vec
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.brep.topology import edge_vertices, topology_of
from modello.kernel.geometry.modify.direct.edge_curves import (
    Span,
    fractions,
    span_of,
    still_straight,
    straight_trace,
    trace_on,
    traced,
)
from modello.kernel.geometry.modify.direct.meeting import Contact, Meeting, parameter_of, point_and_tangent
from modello.kernel.geometry.modify.direct.rebuilding import FORWARD, filled, forward, refilled, with_faces
from modello.kernel.geometry.modify.direct.surroundings import Strips, Surroundings
from modello.kernel.geometry.recognition.fitting import FIT
from modello.kernel.geometry.recognition.surfaces import UV, Analytic, Sheet, sheet_of, uv_on_sheet

Moves = Mapping[Face, Analytic]
_REVERSED = TopAbs_Orientation.TopAbs_REVERSED
_EXACT = 1e-7


def reshaped(solid: Solid, moves: Moves, strips: Strips | None = None) -> tuple[Solid, dict[Face, Face]]:
    """The unchecked result, and what became of each face that changed. The `strips` shrink to nothing."""
    return _Reshaping(solid, moves, strips or {}).result()


def _reaches(span: Span, parameter: float) -> bool:
    return isinstance(span.curve, Geom_Line | Geom_Conic) or span.first - 1e-9 <= parameter <= span.last + 1e-9


def _tolerance(edge: TopoDS_Edge) -> float:
    return BRep_Tool.MaxTolerance_s(edge, Kind.TopAbs_VERTEX)


class _Reshaping:
    def __init__(self, solid: Solid, moves: Moves, strips: Strips) -> None:
        self.solid, self.moves, self.strips, self.builder = solid, moves, strips, BRep_Builder()
        self.old_sheet = cache(sheet_of)
        self.around = around = Surroundings(solid, list(moves), strips)
        self.sides = around.sides
        self.vertices: dict[int, TopoDS_Vertex] = {}
        for corner in around.corners:
            self.vertices |= dict.fromkeys(map(hash, corner), self._vertex(corner))
        self.spans = {key: self._span(edge) for key, edge in around.edges.items()}
        self.edges = {key: self._edge(edge, self.spans[key]) for key, edge in around.edges.items()}
        for key, (twin, _) in around.twins.items():
            self.spans[key], self.edges[key] = self.spans[twin], self.edges[twin]

    def result(self) -> tuple[Solid, dict[Face, Face]]:
        changed = dict.fromkeys(face for faces in self.sides.values() for face in faces)
        return with_faces(self.solid, {**{face: self._face(face) for face in changed}, **dict.fromkeys(self.strips)})

    def _sheet(self, face: Face) -> Sheet:
        return self.moves.get(face) or self.old_sheet(face)

    def _carried(self, point: Vec, faces: Sequence[Face]) -> Vec:
        """A first guess at where a point of these faces goes."""
        goals = [self.old_sheet(f).carry(point, self.moves[f]) for f in faces if f in self.moves]  # type: ignore[union-attr]
        return sum(goals, ORIGIN) * (1 / len(goals)) if goals else point

    def _slack(self, tolerance: float, faces: Sequence[Face]) -> float:
        """New geometry must fit about as well as the old did."""
        return max(1e-5, 3 * tolerance, 4 * FIT * any(face.form.type == "spline" for face in faces))

    def _joint(self, edge: TopoDS_Edge, fraction: float) -> tuple[list[Contact], list[tuple[Vec, Vec]]]:
        """What places a smooth edge: its faces' contact, or a plane to stay in if it only divides one surface."""
        faces, span = self.sides[hash(edge)], span_of(edge)
        first, second = self.old_sheet(faces[0]), self.old_sheet(faces[-1])

        def contact(at: float) -> tuple[Vec, Vec, Contact]:
            point, tangent = point_and_tangent(span.curve, span.parameter(at))
            normal = first.gap(point)[1]
            return point, normal, Contact(first, second, normal.cross(tangent.unit()))

        point, normal, middle = contact(0.4)
        if (normal - second.gap(point)[1]).length > 5 * SMOOTH:
            return [], []
        here, _, old = contact(fraction)
        if abs(middle.crease_and_bend(point)[1]) < 1e-4:
            return [], [(self._carried(here, faces), old.across)]
        return [Contact(self._sheet(faces[0]), self._sheet(faces[-1]), old.across)], []

    def _vertex(self, corner: Sequence[TopoDS_Vertex]) -> TopoDS_Vertex:
        vertex, old = corner[0], position(corner[0])
        ends = [end for each in corner for end in self.around.ends_at[hash(each)]]
        faces = list(dict.fromkeys(face for edge, _ in ends for face in self.sides[hash(edge)]))
        still = [(span_of(e), end) for e, end in ends if self.moves.keys().isdisjoint(self.sides[hash(e)])]
        joints = [self._joint(edge, end) for edge, end in ends]
        meeting = Meeting([self._sheet(face) for face in faces], [c for contacts, _ in joints for c in contacts])
        slack = self._slack(BRep_Tool.Tolerance_s(vertex), faces)
        guess = self._carried(old, faces)
        for span, end in still:  # it slides along an edge that stays, if that goes far enough
            start = parameter_of(span.curve, guess, span.parameter(end))
            parameter = meeting.along(span.curve, start if _reaches(span, start) else span.parameter(end))
            if _reaches(span, parameter) and meeting.miss(point := vec(span.curve.Value(parameter))) < slack:
                break
        else:
            point = guess
            if meeting.miss(point) > 1e-10 or meeting.contacts:
                point = meeting.near(point, [plane for _, planes in joints for plane in planes])
        if not meeting.miss(point) < slack:
            raise _apart(faces, old)
        result = TopoDS_Vertex()
        self.builder.MakeVertex(result, gp_Pnt(*point), _EXACT)
        return result

    def _ends(self, edge: TopoDS_Edge) -> list[TopoDS_Vertex]:
        return [self.vertices.get(hash(vertex)) or TopoDS.Vertex(vertex) for vertex in edge_vertices(edge)]

    def _span(self, edge: TopoDS_Edge) -> Span:
        faces, old = self.sides[hash(edge)], span_of(edge)
        start, end = map(position, self._ends(edge))
        slack = self._slack(_tolerance(edge), faces)
        span = self._slid(old, start, end, slack) if self.moves.keys().isdisjoint(faces) else None
        meeting = Meeting([self._sheet(face) for face in faces])
        if (span := span or still_straight(meeting, old, start, end, slack / 2)) is None:
            smooth = self._joint(edge, 0.5)[0]
            span = traced(
                lambda fraction: Meeting(meeting.sheets, self._joint(edge, fraction)[0]) if smooth else meeting,
                lambda fraction: self._carried(old.at(fraction), faces),
                (start, end),
                slack / 2,
            )
            if not all(meeting.miss(span.at(fraction)) < slack for fraction in fractions(12)):
                raise _apart(faces, old.at(0.5))
        if span.last <= span.first or (span.at(0.5) - span.at(0)).length < MIN_SIZE / 2:
            names = listing(dict.fromkeys(face.names[0] for face in faces))
            raise failure(f"The change would use up the edge of {names} near {old.at(0.5)}.")
        return span

    @staticmethod
    def _slid(old: Span, start: Vec, end: Vec, slack: float) -> Span | None:
        span = Span(old.curve, parameter_of(old.curve, start, old.first), parameter_of(old.curve, end, old.last))
        on_curve = max((span.at(0) - start).length, (span.at(1) - end).length) < slack
        return span if on_curve and _reaches(old, span.first) and _reaches(old, span.last) else None

    def _edge(self, old: TopoDS_Edge, span: Span) -> TopoDS_Edge:
        edge, (start, end) = TopoDS_Edge(), self._ends(old)
        self.builder.MakeEdge(edge, span.curve, _EXACT)
        filled(edge, [start.Oriented(FORWARD), end.Oriented(_REVERSED)])
        self.builder.Range(edge, span.first, span.last)
        for vertex, fraction in ((start, 0), (end, 1)):
            self._loosen(vertex, (position(vertex) - span.at(fraction)).length)
        return edge

    def _loosen(self, vertex: TopoDS_Vertex, gap: float) -> None:
        if 1.5 * gap > BRep_Tool.Tolerance_s(vertex):
            self.builder.UpdateVertex(vertex, 1.5 * gap)

    def _face(self, face: Face) -> TopoDS_Shape:
        sheet, old = self._sheet(face), forward(face)
        resurfaced = face in self.moves or face.form.type != sheet.type
        new = TopoDS_Face() if resurfaced else TopoDS.Face(old.EmptyCopied())
        if resurfaced:
            self.builder.MakeFace(new, sheet.surface, _EXACT)
        wires = []
        for wire in children(old):
            uses = [TopoDS.Edge(edge) for edge in children(wire) if hash(edge) not in self.around.vanishing]
            if resurfaced or any(hash(edge) in self.edges for edge in uses):
                done: dict[int, TopoDS_Edge] = {}
                for edge in uses:
                    if hash(edge) not in done:
                        done[hash(edge)] = self._laid(face, new, edge, resurfaced)
                wire = refilled(wire, [done[hash(edge)].Oriented(self.around.orientation(edge)) for edge in uses])
            wires.append(wire)
        return filled(new, wires)

    def _laid(self, face: Face, new: TopoDS_Face, edge: TopoDS_Edge, resurfaced: bool) -> TopoDS_Edge:
        """What an edge becomes, with its course in the new face's parameters."""
        sheet, key, edge = self._sheet(face), hash(edge), TopoDS.Edge(edge.Oriented(FORWARD))
        if BRep_Tool.Degenerated_s(edge):
            return self._pole(face, new, edge) if resurfaced else edge
        if key not in self.edges and (not resurfaced or sheet.type == "plane"):
            return edge
        result, span = (self.edges[key], self.spans[key]) if key in self.edges else (edge, span_of(edge))
        if sheet.type == "plane":  # the library projects onto a plane by itself
            gap = max(abs(sheet.gap(span.at(fraction))[0]) for fraction in fractions(12))
            self.builder.UpdateEdge(result, 1.5 * gap)
        else:
            seam = [user for user, _ in topology_of(self.solid).uses_of(edge)] == [face, face]
            uses = [edge, TopoDS.Edge(edge.Reversed())] if seam else [edge]
            traces, gaps = zip(*(trace_on(sheet, span, self._old_uv(face, use, 0.5)) for use in uses), strict=True)
            gap = max(gaps)
            self.builder.UpdateEdge(result, *traces, new, 1.5 * gap)  # type: ignore[call-overload]
            self.builder.Range(result, new, span.first, span.last)
        if gap > self._slack(_tolerance(edge), self.sides.get(key, [face])):
            raise failure(f"Face {face.names[0]} cannot be extended as far as {span.at(0.5)}.")
        for vertex, fraction in zip(map(TopoDS.Vertex, edge_vertices(result)), (0, 1), strict=True):
            self._loosen(vertex, gap + (position(vertex) - span.at(fraction)).length)
        return result

    def _pole(self, face: Face, new: TopoDS_Face, edge: TopoDS_Edge) -> TopoDS_Edge:
        """The edge of no length at a cone's apex or a sphere's pole."""
        vertex, result, (first, last) = self._ends(edge)[0], TopoDS_Edge(), BRep_Tool.Range_s(edge)
        start, end = (self._sheet(face).uv(position(vertex), self._old_uv(face, edge, at)) for at in (0, 1))
        self.builder.MakeEdge(result)
        self.builder.UpdateEdge(result, straight_trace(start, end, first, last), new, _EXACT)
        filled(result, [vertex.Oriented(FORWARD), vertex.Oriented(_REVERSED)])
        self.builder.Range(result, first, last)
        self.builder.Degenerated(result, True)
        return result

    def _old_uv(self, face: Face, edge: TopoDS_Edge, fraction: float) -> UV:
        trace = BRepAdaptor_Curve2d(edge, forward(face))
        at = trace.Value(trace.FirstParameter() * (1 - fraction) + trace.LastParameter() * fraction)
        return uv_on_sheet(face, self.old_sheet(face), at.Coord())


def _apart(faces: Sequence[Face], place: Vec) -> ModelloError:
    return failure(
        f"Faces {listing(dict.fromkeys(face.names[0] for face in faces))} would no longer meet near {place}."
    )
