"""The least distance between shapes, and whether bodies share material."""

import math
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeEdge, BRepBuilderAPI_MakeFace
from OCP.gp import gp_Ax3, gp_Lin, gp_Pln
from OCP.TopoDS import TopoDS_Shape

from modello.kernel.base.mesh import Floats
from modello.kernel.base.space import Axis, Box, Frame, Vec
from modello.kernel.base.tolerances import TOUCH
from modello.kernel.geometry.boolean import booleans
from modello.kernel.geometry.brep.entities import Entity
from modello.kernel.geometry.brep.mass import Extent
from modello.kernel.geometry.brep.shapes import Kind, ax1, ax2, box_of, explore, nearest_points, position
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.measure import proximity

Candidate = tuple[float, TopoDS_Shape, TopoDS_Shape]
_PROBED_FACES = 12
_PROBE_DEPTH = 1e-3  # mm; well past the library's tolerances, so that faces which only touch do not count


class Piece(NamedTuple):
    shape: TopoDS_Shape
    box: Box


@dataclass(frozen=True)
class Gap:
    start: Vec
    end: Vec

    @property
    def size(self) -> float:
        length = (self.end - self.start).length
        return length if length > TOUCH else 0.0


@dataclass(frozen=True)
class Overlap:
    at: Vec
    volume: float | None  # None where the library could not work it out
    box: Box | None = None


def piece(shape: TopoDS_Shape) -> Piece:
    return Piece(shape, box_of(shape))


def pieces_of(entities: Sequence[Entity]) -> list[Piece]:
    lines = [Piece(entity.shape, entity.box) for entity in entities if entity.kind in ("edge", "vertex")]
    faces = [face for entity in entities if entity.kind not in ("edge", "vertex") for face in entity.faces]
    return lines + [Piece(part.shape, part.box) for face in faces for part in face.parts]


def endless(datum: Frame | Axis, near: Box) -> Piece:
    """As much of a plane or an axis as can be nearest to anything in a box."""
    reach = near.diagonal + 1
    if isinstance(datum, Axis):
        middle = (near.center - datum.origin).dot(datum.direction)
        return piece(BRepBuilderAPI_MakeEdge(gp_Lin(ax1(datum)), middle - reach, middle + reach).Edge())
    u, v = datum.uv(near.center)
    return piece(BRepBuilderAPI_MakeFace(gp_Pln(gp_Ax3(ax2(datum))), u - reach, u + reach, v - reach, v + reach).Face())


def least_gap(first: Sequence[Piece], second: Sequence[Piece]) -> Gap:
    gap = _least(_by_box_distance(first, second, math.inf), math.inf, math.inf)
    assert gap
    return gap


def gap_between(first: Solid, second: Solid, within: float = math.inf, deadline: float = math.inf) -> Gap | None:
    """Between their surfaces; None if that is not under `within`. Raises TimeoutError after the deadline."""
    if is_intricate(first, second) and (near := proximity.near_faces(first, second, within)) is not None:
        return _least(((bound, a.shape, b.shape) for bound, a, b in near), within, deadline)
    ours, theirs = ([Piece(face.shape, face.box) for face in solid.faces] for solid in (first, second))
    return _least(_by_box_distance(ours, theirs, within), within, deadline)


def is_intricate(first: Solid, second: Solid) -> bool:
    """Whether so many spline faces may be near the other solid that meshing both is the quicker way."""
    sides = (first, second), (second, first)
    return sum(f.form.type == "spline" and f.box.overlaps(other.box) for one, other in sides for f in one.faces) > 3


def _least(pairs: Iterable[Candidate], within: float, deadline: float) -> Gap | None:
    """Pairs come with the least that their distance can be, in that order, and are tried until none can be closer."""
    best = None
    for bound, one, other in pairs:
        if bound >= within - TOUCH:
            break
        if time.monotonic() > deadline:
            raise TimeoutError
        if (gap := Gap(*nearest_points(one, other))).size < within:
            best, within = gap, gap.size
    return best


def _by_box_distance(first: Sequence[Piece], second: Sequence[Piece], within: float) -> Iterator[Candidate]:
    ours, theirs = (np.array([(p.box.low, p.box.high) for p in pieces]) for pieces in (first, second))
    # The far corners of two boxes bound the answer, which keeps the list short however many faces there are.
    found = []
    for index, (low, high) in enumerate(ours):
        bounds = _apart(ours[index], theirs)
        spans = np.linalg.norm(np.maximum(theirs[:, 1] - low, high - theirs[:, 0]), axis=1)
        within = min(within, spans.min() + TOUCH)
        near = np.flatnonzero(bounds <= within)
        found.append(np.stack([bounds[near], spans[near], np.full(len(near), index), near]))
    pairs = np.hstack(found)
    for bound, _, one, other in pairs.T[np.lexsort([pairs[1], pairs[0].round(9)])]:
        yield float(bound), first[int(one)].shape, second[int(other)].shape


def overlap(first: Solid, second: Solid) -> Overlap | None:
    """The material that two bodies share. Touching is not overlapping."""
    if not first.box.overlaps(second.box, -TOUCH):
        return None
    if is_intricate(first, second) and proximity.are_apart(first, second):
        # The surfaces are apart, so only one lying wholly in the other's material is left.
        for inner, outer in ((first, second), (second, first)):
            if _encloses(outer.box, inner.box) and outer.contains(point_on(inner.faces[0].shape)):
                return Overlap(inner.bulk.center, None)
        return None
    shared = [part for part in booleans.pieces(first, [second], "intersect") if part.volume > TOUCH * part.area]
    if shared:
        largest = max(shared, key=lambda part: part.volume)
        volume = Extent.total(part.bulk for part in shared).size
        return Overlap(largest.bulk.center, volume, Box.union(part.box for part in shared))
    # The library can return nothing for threads and for shapes that almost coincide, so points confirm it.
    point = _buried_point(first, second) or _buried_point(second, first)
    return None if point is None else Overlap(point, None)


def _encloses(outer: Box, inner: Box) -> bool:
    return Box.union([outer, inner]) == outer


def _buried_point(solid: Solid, other: Solid) -> Vec | None:
    near = [face for face in solid.faces if face.box.overlaps(other.box)]
    for face in near[:: max(1, len(near) // _PROBED_FACES)]:
        for point, normal in face.samples(2):
            if other.contains(inside := point - normal * _PROBE_DEPTH) and solid.contains(inside):
                return inside
    return None


def point_on(shape: TopoDS_Shape) -> Vec:
    return position(next(explore(shape, Kind.TopAbs_VERTEX)))


def neighbours(solids: Sequence[Solid], reach: float) -> list[tuple[int, int]]:
    """The pairs whose boxes are within reach of each other, the nearest first."""
    boxes = np.array([(solid.box.low, solid.box.high) for solid in solids])
    found = []
    for index, box in enumerate(boxes):
        apart = _apart(box, boxes[index + 1 :])
        found += [(apart[n], index, index + 1 + int(n)) for n in np.flatnonzero(apart <= reach + TOUCH)]
    return [(first, second) for _, first, second in sorted(found)]


def _apart(box: Floats, others: Floats) -> Floats:
    return np.linalg.norm(np.maximum(others[:, 0] - box[1], box[0] - others[:, 1]).clip(0), axis=1)
