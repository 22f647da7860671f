"""Blends by the library, which takes any edge but no face that is used up or has something in the way."""

import math
from collections.abc import Callable, Sequence

from OCP.BRepFilletAPI import BRepFilletAPI_MakeChamfer, BRepFilletAPI_MakeFillet
from OCP.gp import gp_Pnt2d
from OCP.TColgp import TColgp_Array1OfPnt2d
from OCP.TopoDS import TopoDS, TopoDS_Shape

from modello.kernel.geometry.brep import guards
from modello.kernel.geometry.brep.shapes import built, listed
from modello.kernel.geometry.brep.solid import Solid, carry_names, modified_by, split_solids
from modello.kernel.geometry.brep.topology import topology_of
from modello.kernel.geometry.modify.blends.blend import Blend
from modello.kernel.geometry.modify.blends.chains import joints

Twin = Callable[[TopoDS_Shape], TopoDS_Shape]
# The library eases a radius in and out between the values given. Many, crowded at the ends, keep it linear.
_STATIONS = [(1 - math.cos(math.pi * index / 32)) / 2 for index in range(33)]


def rolled(solid: Solid, blends: Sequence[Blend]) -> list[Solid]:
    copy, twin = solid.scratch()
    maker = (_filleter if blends[0].kind == "fillet" else _chamferer)(copy, blends, twin)
    if sum(maker.NbEdges(contour + 1) for contour in range(maker.NbContours())) > len(blends):
        raise guards.failure(f"The geometry library would take {described(blends)} on along other edges.")
    result = built(maker, described(blends))
    born = [(face, n) for blend in blends for face in listed(maker.Generated(twin(blend.shape))) for n in blend.names]
    for (blend, end), *_ in joints(blends).values():
        for face in listed(maker.Generated(twin(blend.vertices[end]))):
            born += [(face, name) for name in blend.corner_names(end)]
    solids = split_solids(result, carry_names(result, copy.faces, modified_by(maker), born), solid.fused)
    guards.check_solids(solids, solid)
    return solids


def described(blends: Sequence[Blend]) -> str:
    others = len({blend.edge for blend in blends}) - 1
    size = blends[0].subject.lower().replace("radius", "a fillet of radius")
    return f"{size} on edge {blends[0].edge.aliases[0]}" + (f" and {others} more" if others else "")


def _filleter(copy: Solid, blends: Sequence[Blend], twin: Twin) -> BRepFilletAPI_MakeFillet:
    maker = BRepFilletAPI_MakeFillet(copy.shape)
    varying = {hash(twin(blend.shape)): blend for blend in blends if blend.varies}
    for blend in blends:
        if blend.varies:
            maker.Add(TopoDS.Edge(twin(blend.shape)))
        else:
            maker.Add(blend.sizes[0], TopoDS.Edge(twin(blend.shape)))
    for contour in range(1, maker.NbContours() + 1 if varying else 0):
        vertex: TopoDS_Shape = maker.FirstVertex(contour)
        for index in range(1, maker.NbEdges(contour) + 1):
            blend = varying[hash(maker.Edge(contour, index))]
            entry = int(twin(blend.vertices[1]).IsSame(vertex))
            first, last, vertex = blend.sizes[entry], blend.sizes[1 - entry], twin(blend.vertices[1 - entry])
            radii = TColgp_Array1OfPnt2d(1, len(_STATIONS))
            for place, fraction in enumerate(_STATIONS, 1):
                radii.SetValue(place, gp_Pnt2d(fraction, first + (last - first) * fraction))
            maker.SetRadius(radii, contour, index)
    return maker


def _chamferer(copy: Solid, blends: Sequence[Blend], twin: Twin) -> BRepFilletAPI_MakeChamfer:
    maker = BRepFilletAPI_MakeChamfer(copy.shape)
    for blend in blends:
        edge, (first, second) = TopoDS.Edge(twin(blend.shape)), blend.sizes
        if first == second:
            maker.Add(first, edge)
        else:
            face = topology_of(blend.edge.solid).uses_of(blend.shape)[0][0]
            maker.Add(first, second, edge, TopoDS.Face(twin(face.shape)))
    return maker
