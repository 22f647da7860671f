"""Exact volume, area and their moments, a face at a time, so that an unchanged face is never integrated twice."""

from collections.abc import Iterable
from typing import NamedTuple

from OCP.BRepGProp import BRepGProp, BRepGProp_Domain, BRepGProp_Face, BRepGProp_Vinert, BRepGProp_VinertGK
from OCP.gp import gp_Pnt
from OCP.GProp import GProp_GProps
from OCP.TopoDS import TopoDS_Face, TopoDS_Shape

from modello.kernel.geometry.shapes import vec
from modello.kernel.space import ORIGIN, Vec


class Extent(NamedTuple):
    """A length, an area or a volume, with its centre."""

    size: float
    center: Vec

    @staticmethod
    def total(parts: Iterable["Extent"]) -> "Extent":
        size, moment = 0.0, ORIGIN
        for part in parts:
            size, moment = size + part.size, moment + part.center * part.size
        return Extent(size, moment * (1 / size) if size else ORIGIN)


def length_of(shape: TopoDS_Shape) -> Extent:
    properties = GProp_GProps()
    BRepGProp.LinearProperties_s(shape, properties)
    return Extent(properties.Mass(), vec(properties.CentreOfMass()))


def area_of(face: TopoDS_Face, simple: bool) -> Extent:
    properties = GProp_GProps()
    if simple:
        BRepGProp.SurfaceProperties_s(face, properties)
    else:
        BRepGProp.SurfaceProperties_s(face, properties, 1e-7)
    return Extent(properties.Mass(), vec(properties.CentreOfMass()))


def cone_of(face: TopoDS_Face, apex: Vec, simple: bool) -> Extent:
    """The signed volume between a face and a point. Over a closed shell these add up to the solid's."""
    properties: GProp_GProps
    if simple:
        properties = BRepGProp_Vinert(BRepGProp_Face(face), BRepGProp_Domain(face), gp_Pnt(*apex))
    else:
        # Fixed-order quadrature is far off on splines.
        properties = BRepGProp_VinertGK(BRepGProp_Face(face, True), BRepGProp_Domain(face), gp_Pnt(*apex), 1e-6, True)
    return Extent(properties.Mass(), vec(properties.CentreOfMass()))
