"""Turns what a picture should point out into marks."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle

import numpy as np

from modello.kernel.base.errors import Json
from modello.kernel.base.mesh import Floats, Mesh, segments_of
from modello.kernel.base.space import Axis, Box, Frame, Vec
from modello.kernel.engine.inspection.lookup import Lookup
from modello.kernel.engine.inspection.subjects import Subject, subject
from modello.kernel.geometry.brep.entities import Entity
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.brep.topology import topology_of
from modello.kernel.planar.curves import Sketch, polyline
from modello.kernel.render.colors import rgb
from modello.kernel.render.composition import MARK_COLORS, Mark

_MOST_LABELS = 12
_SKETCH_COLOR = "#1257d6"
_NO_LINES = np.empty((0, 2, 3))


def marks(lookup: Lookup, targets: Sequence[str | Json], meshes: dict[Solid, Mesh], box: Box) -> list[Mark]:
    """A mark for each entity while their labels fit, and else one for each target."""
    subjects = [subject(lookup, target, "highlight", pieces=True) for target in targets]
    one_each = sum(len(found.entities) or 1 for found in subjects) <= _MOST_LABELS
    catalog, result = lookup.model.catalog, []
    for target, found in zip(targets, subjects, strict=True):
        if not found.entities:
            result.append(_other_mark(str(target), found, box))
        elif len(found.entities) == 1 or (one_each and not found.feature):
            result += [_entity_mark(catalog.name(entity), [entity], meshes) for entity in found.entities]
        else:
            name = target if isinstance(target, str) else catalog.name(found.entities[0])
            label = name if found.feature else f"{name} and {len(found.entities) - 1} more"
            result.append(_entity_mark(label, found.entities, meshes))
    return [replace(mark, color=color) for mark, color in zip(result, cycle(_standing_out(lookup)))]


def _standing_out(lookup: Lookup) -> list[str]:
    taken = [rgb(color) for color in {body.color for body in lookup.model.bodies.values()} if color]
    free = [color for color in MARK_COLORS.values() if all(math.dist(rgb(color), other) > 70 for other in taken)]
    return free or list(MARK_COLORS.values())


def sketch_mark(sketch: Sketch) -> Mark:
    def lines(construction: bool) -> Floats:
        curves = [curve for curve in sketch.curves if curve.construction == construction]
        return np.concatenate([_NO_LINES, *(segments_of(polyline(curve, sketch.frame)) for curve in curves)])

    return Mark(sketch.id, _SKETCH_COLOR, lines=lines(False), guides=lines(True))


def _other_mark(label: str, found: Subject, box: Box) -> Mark:
    reach = 0.6 * box.diagonal or 10.0
    match found.other:
        case Sketch() as sketch:
            return sketch_mark(sketch)
        case Frame() as frame:
            (u, v), (du, dv) = (
                frame.uv(box.center),
                (0.6 * np.ptp(box.span(along)) or reach for along in (frame.u, frame.v)),
            )
            ring = [frame.point(u + a * du, v + b * dv) for a, b in ((-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1))]
            return Mark(label, "", guides=segments_of(ring))
        case Axis(origin, direction):
            middle = origin + direction * (box.center - origin).dot(direction)
            return Mark(label, "", guides=segments_of([middle - direction * reach, middle + direction * reach]))
    assert isinstance(found.other, Vec)
    return Mark(str(found.other), "", lines=segments_of([found.other] * 2))


def _entity_mark(label: str, entities: Sequence[Entity], meshes: dict[Solid, Mesh]) -> Mark:
    faces: dict[int, list[int]] = {}
    lines = [segments_of([entity.extent.center] * 2) for entity in entities if entity.kind == "vertex"]
    for number, (solid, mesh) in enumerate(meshes.items()):
        if own := [entity for entity in entities if entity.solid is solid and entity.kind != "vertex"]:
            areas = [face for entity in own if entity.kind != "edge" for face in entity.faces]
            edges = {*own, *(edge for face in areas for edge in face.edges)}
            chosen = np.array([edge in edges for edge in topology_of(solid).edges], bool)
            lines.append(mesh.segments[chosen[mesh.segment_edges]])
            if areas:
                faces[number] = [face.age for face in areas]
    return Mark(label, "", faces, np.concatenate(lines))
