"""Finds where a pattern or mirror takes each blend, by geometry: the copies' names need not resemble the original's."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from OCP.TopoDS import TopoDS_Shape

from modello.kernel.base.errors import ModelloError
from modello.kernel.base.space import Box, Placement, Vec
from modello.kernel.geometry.brep.entities import EdgeEntity, Entity
from modello.kernel.geometry.brep.shapes import nearest_points, vertex_at
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.brep.topology import topology_of
from modello.kernel.geometry.modify.blends.blend import Blend, Label
from modello.kernel.geometry.modify.blends.chains import extended

_NEAR = 1e-4  # mm
_FRACTIONS = (0.49, 0.13, 0.87)


def passes_through(shape: TopoDS_Shape, point: Vec) -> bool:
    return (nearest_points(shape, vertex_at(point))[0] - point).length < _NEAR


def images(solid: Solid, blends: Sequence[Blend], copies: Sequence[tuple[str, Placement]]) -> list[Blend]:
    """Blends for the solid's edges that lie where the copies do. What is blended already is left out."""
    found: dict[int, Blend] = {}
    for prefix, placement in copies:
        region = Box.around(placement.point(corner) for blend in blends for corner in _corners(blend.edge.box))
        faces = [face for face in topology_of(solid).faces if face.box.overlaps(region, _NEAR)]
        edges = list(dict.fromkeys(e for face in faces for e in face.edges if e.box.overlaps(region, _NEAR)))
        names: dict[Entity, list[str]] = {}
        label = _label(prefix, names, blends, placement)
        for blend in blends:
            own = _images(blend, placement, edges)
            if not own and not _is_done(blend, placement, solid):
                raise ModelloError(
                    "geometry_failed",
                    f"Copy {prefix.rstrip('/')} has no edge like {blend.edge.aliases[0]} to blend, "
                    f"near {placement.point(blend.at(0.5)[0])}. Repeat the feature that makes that edge too, "
                    "or skip the copy.",
                )
            for image in own:
                names.setdefault(image.edge, blend.names)
                found.setdefault(hash(image.shape), replace(image, label=label))
    return extended(list(found.values())) if found else []


def _corners(box: Box) -> list[Vec]:
    low, high = box.low, box.high
    return [Vec(x, y, z) for x in (low.x, high.x) for y in (low.y, high.y) for z in (low.z, high.z)]


def _label(prefix: str, names: dict[Entity, list[str]], blends: Sequence[Blend], placement: Placement) -> Label:
    def label(entity: Entity) -> list[str]:
        known = names.get(entity)
        if entity.kind == "vertex":
            ends = ((b, end) for b in blends for end in (0, 1))
            there = (e for e in ends if (placement.point(e[0].at(e[1])[0]) - entity.extent.center).length < _NEAR)
            known = next((blend.corner_names(end) for blend, end in there), None)
        return [prefix + name for name in known or blends[0].label(entity)]

    return label


def _images(blend: Blend, placement: Placement, edges: Sequence[EdgeEntity]) -> list[Blend]:
    found: dict[EdgeEntity, list[Blend]] = {}
    for fraction in _FRACTIONS:
        point, tangent = blend.at(fraction)
        point, tangent = placement.point(point), placement.vector(tangent)
        for edge in edges:
            if edge in found or edge.convex != blend.edge.convex or not edge.box.overlaps(Box(point, point), _NEAR):
                continue
            if (way := _direction_at(edge, point)) and abs(way.dot(tangent)) > 0.9:
                # A mirror keeps an edge's ends and swaps its left and right.
                opposed = (way.dot(tangent) < 0) != (placement.mirrors and blend.kind == "chamfer")
                found[edge] = [blend.onto(edge, shape, opposed) for shape in edge.shapes]
    return [image for own in found.values() for image in own]


def _direction_at(edge: EdgeEntity, point: Vec) -> Vec | None:
    """Roughly the way that an edge runs at a point, if it passes through it."""
    shape = next((shape for shape in edge.shapes if passes_through(shape, point)), None)
    if shape is None:
        return None
    count = 1 if edge.form.type == "line" else 32
    stations = (edge.point_and_tangent(index / count, shape) for index in range(count + 1))
    return min(stations, key=lambda station: (station[0] - point).length)[1]


def _is_done(blend: Blend, placement: Placement, solid: Solid) -> bool:
    """Whether the solid's surface already is the copy's blend."""
    section = blend.section()
    if section is None:
        return False
    point = placement.point(section.corner + section.on_blend(0.5))
    slack = _NEAR if blend.track else 0.05 * section.reach
    return any(
        (nearest_points(face.shape, vertex_at(point))[0] - point).length < slack
        for face in solid.faces
        if face.box.overlaps(Box(point, point), slack) and any(".blend(" in name for name in face.names)
    )
