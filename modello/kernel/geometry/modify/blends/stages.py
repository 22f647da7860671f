"""Blends in two steps where three edges meet awkwardly: one edge first, then the other two round its blend."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from modello.kernel.geometry.brep.entities import Entity
from modello.kernel.geometry.brep.guards import failure
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.brep.topology import topology_of
from modello.kernel.geometry.modify.blends.blend import Blend, Label
from modello.kernel.geometry.modify.blends.carving import is_plain_corner
from modello.kernel.geometry.modify.blends.chains import End, chains, extended, joints
from modello.kernel.geometry.modify.blends.images import passes_through


def staged(solid: Solid, blends: Sequence[Blend], build: Callable[[Solid, Sequence[Blend]], Solid]) -> list[Solid]:
    corners = [ends for ends in joints(blends).values() if len(ends) == 3]
    posts = [(post, ends) for ends in corners if (post := _post(ends))]
    waiting = {blend for (post, _), ends in posts for blend, _ in ends if blend is not post}
    ready = {post for (post, _), _ in posts} - waiting
    first = {b for chain in chains(blends) if any(b in ready for b, _ in chain) for b, _ in chain}
    if not first or len(first) == len(blends) or any(sum(b in first for b, _ in ends) == 2 for ends in corners):
        raise failure("These blends cannot be built one after the other.")
    halfway = build(solid, [blend for blend in blends if blend in first])
    rest = [remnant for blend in blends if blend not in first for remnant in _remnants(blend, halfway)]
    for ends in corners:
        if len(done := [end for end in ends if end[0] in first]) == 1:
            rest += _turns(done[0], next(end for end in ends if end != done[0])[0], halfway)
    return [build(halfway, extended(rest))]


def _post(ends: Sequence[End]) -> End | None:
    """The edge to blend first: the only convex or concave one, or else the one along a round edge's axis."""
    odd = [end for end in ends if sum(other.convex == end[0].convex for other, _ in ends) == 1]
    if odd or is_plain_corner(ends):
        return odd[0] if odd else None
    axes = [blend.track.direction for blend, _ in ends if blend.track and blend.form.radius]
    lines = [(blend, end) for blend, end in ends if blend.form.type == "line"]
    return next(((b, end) for b, end in lines if any(axis.is_parallel(b.outward(end)) for axis in axes)), None)


def _named(names: list[str], otherwise: Label) -> Label:
    def label(entity: Entity) -> list[str]:
        return names if entity.kind == "edge" else otherwise(entity)

    return label


def _remnants(blend: Blend, halfway: Solid) -> list[Blend]:
    """What is left of an edge."""
    first, second = (topology_of(halfway).named(face.names[0]) for face in blend.edge.faces)
    return [
        blend.onto(edge, shape, edge.faces[0] is not face)
        for face in first
        for edge in face.edges
        if any(other in second for other in edge.faces)
        for shape in edge.shapes
        if passes_through(blend.shape, edge.point_and_tangent(0.5, shape)[0])
    ]


def _turns(post: End, model: Blend, halfway: Solid) -> list[Blend]:
    """The edge in which a post's blend ends. Its own blend is the corner's face."""
    blend, end = post
    cap, *others = blend.edge.faces_at(blend.vertices[end])
    if others:
        raise failure("More than three faces meet where these blends do.")
    model = replace(model, label=_named(blend.corner_names(end), model.label))
    edges = [
        edge
        for face in topology_of(halfway).named(blend.names[0])
        for edge in face.edges
        if any(cap.names[0] in other.names for other in edge.faces)
    ]
    point = blend.at(end)[0]
    nearest = sorted(edges, key=lambda edge: (edge.extent.center - point).length)[:1]
    return [
        model.onto(edge, shape, (cap.names[0] in edge.faces[0].names) != (model.edge.faces[0] is cap))
        for edge in nearest
        for shape in edge.shapes
    ]
