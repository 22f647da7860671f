"""Whether the faces are wide enough for their blends, measured before anything is built.

A blend may run over a hole or a notch, and off a face that tapers. It is too wide if it fits nowhere, or if it
overshoots an edge that runs alongside for most of its length, as the other edge of a wall does.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from OCP.BRepAdaptor import BRepAdaptor_Curve
from OCP.TopoDS import TopoDS_Edge

from modello.kernel.base.space import Box, Vec
from modello.kernel.base.tolerances import TOUCH
from modello.kernel.geometry.brep.entities import EdgeEntity
from modello.kernel.geometry.brep.shapes import box_of, vec
from modello.kernel.geometry.brep.topology import edge_vertices
from modello.kernel.geometry.modify.blends.blend import Blend

_ALONGSIDE = math.cos(math.radians(5))
_ESTIMATED = 0.9  # a blend whose section is only estimated is refused below this share


class Border:
    """An edge of a face, as something that a blend may run up against."""

    def __init__(self, edge: EdgeEntity, shape: TopoDS_Edge) -> None:
        self.edge, self.shape, self.curve = edge, shape, BRepAdaptor_Curve(shape)

    def points(self, count: int) -> list[tuple[float, Vec]]:
        low, high = self.curve.FirstParameter(), self.curve.LastParameter()
        return [(at, vec(self.curve.Value(at))) for at in (low + (high - low) * i / count for i in range(count + 1))]

    @cached_property
    def polyline(self) -> list[tuple[float, Vec]]:
        return self.points(1 if self.edge.form.type == "line" else 24)

    def crossings(self, origin: Vec, normal: Vec) -> Iterator[tuple[Vec, Vec]]:
        """Where it passes through a plane: the offset from the plane's origin, and its direction."""
        level = origin.dot(normal)
        for (a, over_a), (b, over_b) in pairwise((at, point.dot(normal) - level) for at, point in self.polyline):
            if (over_a < 0) == (over_b < 0):
                continue
            for _ in range(20):
                at = a + (b - a) * over_a / (over_a - over_b)
                point = vec(self.curve.Value(at))
                if abs(over := point.dot(normal) - level) < 1e-10:
                    break
                a, over_a, b, over_b = (at, over, b, over_b) if (over < 0) == (over_a < 0) else (a, over_a, at, over)
            yield point - origin, vec(self.curve.DN(at, 1)).unit()


@dataclass(frozen=True)
class Span:
    """A face's width at one place on the edge, and what is asked of it."""

    width: float = math.inf
    needed: float = 1.0  # by this blend and by its `rival` at the far side
    alongside: bool = False
    rival: Blend | None = None

    @property
    def share(self) -> float:
        return self.width / self.needed

    @property
    def fits(self) -> bool:
        return self.width > self.needed - TOUCH


class Room:
    def __init__(self, blends: Sequence[Blend]) -> None:
        self.blends = blends
        self._by_shape = {hash(blend.shape): blend for blend in blends}
        self._sight = 4 * max((s.reach for blend in blends if (s := blend.section())), default=0.0)
        self._borders: dict[int, Border] = {}

    def borders(self, blend: Blend, side: int) -> list[Border]:
        """The edges of one of its faces that are near enough to matter."""
        box = box_of(blend.shape)
        near = [edge for edge in blend.edge.faces[side].edges if edge.box.overlaps(box, self._sight)]
        for edge in near:
            for shape in edge.shapes:
                if hash(shape) not in self._borders:
                    self._borders[hash(shape)] = Border(edge, shape)
        return [self._borders[hash(shape)] for edge in near for shape in edge.shapes]

    @cached_property
    def narrowest(self) -> tuple[Span, Blend, int]:
        spans = ((self._deciding(blend, side), blend, side) for blend in self.blends for side in (0, 1))
        return min(spans, key=lambda found: round(found[0].share, 9))

    @property
    def is_used_up(self) -> bool:
        """Whether a face keeps no width, or next to none."""
        return self.narrowest[0].share < 1 + 1e-4

    def _deciding(self, blend: Blend, side: int) -> Span:
        turns_back = blend.form.type != "line" and 2 * (blend.form.radius or 0) < self._sight
        borders = [border for border in self.borders(blend, side) if turns_back or border.edge is not blend.edge]

        def spans(fractions: Sequence[float]) -> list[tuple[Span, float]]:
            return [(span, at) for at in fractions if (span := self._span(blend, side, at, borders))]

        # A growing fillet must fit its face to the end.
        ends = [span for span, _ in spans((1e-9, 1 - 1e-9) if blend.varies else ()) if span.alongside]
        at_ends = min(ends, key=lambda span: span.share, default=Span())
        # Off-centre, so as to miss the vertices of a symmetric face.
        if all(span.share > 1.001 for span, _ in spans((0.21, 0.49, 0.77))):
            return at_ends
        step = 1 / 21
        found = spans([(index + 0.47) * step for index in range(21)])
        walls = sorted((span if span.alongside else Span() for span, _ in found), key=lambda span: span.share)
        best, at = max(found, key=lambda pair: pair[0].share, default=(Span(), 0.5))
        while not best.fits and step > 1e-8:
            step /= 2
            closer = spans([near for near in (at - step, at + step) if 0 < near < 1])
            best, at = max([(best, at), *closer], key=lambda pair: pair[0].share)
        deciding = min(best, *walls[len(walls) // 2 :][:1], at_ends, key=lambda span: span.share)
        flat = all(face.form.type == "plane" for face in blend.edge.faces)
        return deciding if blend.track or flat or deciding.share < _ESTIMATED or deciding.fits else Span()

    def _span(self, blend: Blend, side: int, fraction: float, borders: Sequence[Border]) -> Span | None:
        point, tangent = blend.at(fraction)
        near = (border for border in borders if border.edge.box.overlaps(Box(point, point), self._sight))
        if not (crossings := [(border, *found) for border in near for found in border.crossings(point, tangent)]):
            return Span()
        if not (section := blend.section(fraction)):
            return None
        face, setback = section.sides[side], section.setbacks[side]
        hits = [
            (face.distance(offset), border, abs(direction.dot(section.tangent)))
            for border, offset, direction in crossings
            if offset.length > 10 * TOUCH and face.gap(offset) < offset.length * (1e-4 if blend.track else 0.05)
        ]
        if not (ahead := [hit for hit in hits if hit[0] > 0]):
            return Span()
        width, border, slant = min(ahead, key=lambda hit: hit[0])
        alongside = slant > _ALONGSIDE
        if (rival := self._by_shape.get(hash(border.shape))) and (theirs := rival.section()):
            taken = theirs.setbacks[rival.edge.faces.index(blend.edge.faces[side])]
            if rival.varies:
                taken *= min(rival.sizes) * 2 / sum(rival.sizes)
            return Span(width, setback + taken / max(slant, 1e-3), alongside, rival)
        if not {hash(vertex) for vertex in edge_vertices(border.shape)}.isdisjoint(map(hash, blend.vertices)):
            # The face goes on past a slanting end of the edge, and the blend with it.
            ends = (vec(border.curve.Value(at)) - section.corner for at, _ in (border.polyline[0], border.polyline[-1]))
            if not face.curvature:
                width = max(width, *map(face.distance, ends))
        return Span(width, setback, alongside)


def no_section(blends: Sequence[Blend]) -> None:
    for blend in blends:
        if blend.track and not blend.section():
            curved = " and ".join(face.names[0] for face in blend.edge.faces if face.form.type != "plane")
            raise blend.misfit(f"no blend of that size touches both faces, given the curve of {curved}")


def wider_than_face(room: Room) -> None:
    span, blend, side = room.narrowest
    if span.fits:
        return
    limit = f"face {blend.edge.faces[side].names[0]} is {span.width:.6g} wide"
    if span.rival and span.rival.edge is blend.edge:
        limit += f", and the blend needs {span.needed:.6g} of that, coming from both sides"
    elif span.rival:
        limit += f", and with that of edge {span.rival.edge.aliases[0]} the blends need {span.needed:.6g}"
    elif not any(math.isclose(span.needed, size) for size in blend.sizes):
        limit += f", and the blend needs {span.needed:.6g}"
    raise blend.misfit(limit)
