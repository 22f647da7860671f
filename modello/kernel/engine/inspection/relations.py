"""How two subjects stand to each other: the least distance, contact and angle."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from modello.kernel import geometry
from modello.kernel.base.errors import Json
from modello.kernel.base.limits import MAX_COORDINATE
from modello.kernel.base.space import ORIGIN, Axis, Box, Frame, Vec
from modello.kernel.base.tolerances import NO_TURN
from modello.kernel.engine.inspection.measures import sketch_edges
from modello.kernel.engine.inspection.subjects import Subject
from modello.kernel.geometry.brep.shapes import vertex_at
from modello.kernel.geometry.brep.surface_info import Form, curve_form
from modello.kernel.geometry.measure import distances
from modello.kernel.geometry.measure.distances import Gap, Overlap, Piece
from modello.kernel.planar.curves import Sketch
from modello.kernel.protocol.results import Contact

_EVERYWHERE = Box(ORIGIN, Vec(1.0, 1.0, 1.0) * MAX_COORDINATE)


@dataclass(frozen=True)
class Approach:
    gap: Gap
    contact: Contact | None = None  # bodies touch or overlap, other shapes meet, and anything may be inside a body
    overlaps: Sequence[Overlap] = ()


def approach(first: Subject, second: Subject) -> Approach:
    """A body counts as filled, so whatever is in its material is at no distance from it."""
    solids = [[entity.solid for entity in side.entities if entity.kind == "body"] for side in (first, second)]
    ours, theirs = _pieces(first, second.box or _EVERYWHERE), _pieces(second, first.box or _EVERYWHERE)
    gap = distances.gap_between(solids[0][0], solids[1][0]) if len(solids[0]) == len(solids[1]) == 1 else None
    gap = gap or distances.least_gap(ours, theirs)
    if gap.size:
        # No surfaces meet, so each part is wholly inside a body or wholly outside, and one point of it tells which.
        for holders, side, parts in ((solids[0], second, theirs), (solids[1], first, ours)):
            shapes = [entity.shape for entity in side.entities] or [part.shape for part in parts]
            for point in map(distances.point_on, shapes if holders and side.box else ()):
                if any(solid.contains(point) for solid in holders):
                    return Approach(Gap(point, point), "inside")
        return Approach(gap)
    if not all(solids):
        return Approach(gap, "meet")
    overlaps = [found for a in solids[0] for b in solids[1] if (found := distances.overlap(a, b))]
    return Approach(gap, "overlap" if overlaps else "touch", overlaps)


def angles(first: Subject, second: Subject) -> Json:
    """The angles between two planes or axes. A round face or edge stands for its axis."""
    one, other = _form(first), _form(second)
    if not (one and other and one.axis and other.axis):
        return {}
    turn = one.axis.direction.degrees_to(other.axis.direction)
    acute, planes = min(turn, 180 - turn), [form.type == "plane" for form in (one, other)]
    result = {"angle": 90 - acute if planes[0] != planes[1] else acute}
    if all(planes):
        result["angle_between_normals"] = turn
    elif not any(planes) and math.isclose(acute, 0, abs_tol=NO_TURN):
        result["axis_distance"] = one.axis.distance(other.axis.origin)
    elif any(planes) and math.isclose(acute, 90, abs_tol=NO_TURN):
        normal = (one.axis if planes[0] else other.axis).direction
        result["axis_distance"] = abs((one.axis.origin - other.axis.origin).dot(normal))
    return {name: round(value, 9) for name, value in result.items()}


def _form(subject: Subject) -> Form | None:
    match subject.other:
        case Frame(origin, normal):
            return Form("plane", Axis(origin, normal))
        case Axis() as axis:
            return Form("line", axis)
        case Sketch(curves=[curve]) as sketch:
            return curve_form(geometry.create.profiles.edge(curve, sketch.frame))
    forms = [e.form if e.kind in ("face", "edge", "vertex", "body") else e.faces[0].form for e in subject.entities]
    is_one = forms and forms[0].type != "sphere" and all(forms[0].is_same_surface(form) for form in forms[1:])
    return forms[0] if is_one else None


def _pieces(subject: Subject, near: Box) -> list[Piece]:
    match subject.other:
        case Frame() | Axis() as datum:
            return [distances.endless(datum, near)]
        case Vec() as point:
            return [distances.piece(vertex_at(point))]
        case Sketch() as sketch:
            return [distances.piece(edge) for edge in sketch_edges(sketch)]
    return distances.pieces_of(subject.entities)
