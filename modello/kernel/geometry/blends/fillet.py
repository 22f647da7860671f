"""Rounds edges with the library's rolling ball."""

from collections.abc import Sequence
from typing import Any

from OCP.BRepFilletAPI import BRepFilletAPI_MakeChamfer, BRepFilletAPI_MakeFillet
from OCP.TopoDS import TopoDS

from modello.kernel.geometry import guards
from modello.kernel.geometry.entities import EdgeEntity
from modello.kernel.geometry.shapes import built, listed
from modello.kernel.geometry.solid import Solid, carry_names, modified_by, split_solids


def fillet(name: str, solid: Solid, edges: Sequence[EdgeEntity], radius: float) -> Solid:
    return _blend(BRepFilletAPI_MakeFillet, name, solid, edges, radius)


def chamfer(name: str, solid: Solid, edges: Sequence[EdgeEntity], distance: float) -> Solid:
    return _blend(BRepFilletAPI_MakeChamfer, name, solid, edges, distance)


def _blend(kind: Any, name: str, solid: Solid, edges: Sequence[EdgeEntity], radius: float) -> Solid:
    copy, twin = solid.scratch()
    maker = kind(copy.shape)
    for edge in edges:
        for shape in edge.shapes:
            maker.Add(radius, TopoDS.Edge(twin(shape)))
    result = built(maker, f"a blend of size {radius:g} on {edges[0].aliases[0]}")
    born = [
        (face, f"{name}.blend({alias})")
        for entity in (*solid.topology.edges, *solid.topology.vertices)
        for shape in entity.shapes
        for face in listed(maker.Generated(twin(shape)))
        for alias in entity.aliases
    ]
    faces = carry_names(result, copy.faces, modified_by(maker), born, rest=f"{name}.corner")
    solids = split_solids(result, faces, solid.fused)
    guards.check_solids(solids, solid)
    return solids[0]
