"""Exact volume, area and their moments, a face at a time, so that an unchanged face is never integrated twice."""

from collections.abc import Iterable
from typing import NamedTuple

from OCP.BRepGProp import BRepGProp, BRepGProp_Domain, BRepGProp_Face, BRepGProp_Vinert
from OCP.gp import gp_Pnt
from OCP.GProp import GProp_GProps
from OCP.TopoDS import TopoDS_Face, TopoDS_Shape

from modello.kernel.base.space import ORIGIN, Vec
from modello.kernel.geometry.brep.shapes import vec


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


def area_of(face: TopoDS_Face) -> Extent:
    """By the library's fixed-order rule, which is exact only on simple faces. `quadrature` takes the others."""
    properties = GProp_GProps()
    BRepGProp.SurfaceProperties_s(face, properties)
    return Extent(properties.Mass(), vec(properties.CentreOfMass()))


def cone_of(face: TopoDS_Face, apex: Vec) -> Extent:
    """The signed volume between a simple face and a point. Over a closed shell these add up to the solid's."""
    properties = BRepGProp_Vinert(BRepGProp_Face(face), BRepGProp_Domain(face), gp_Pnt(*apex))
    return Extent(properties.Mass(), vec(properties.CentreOfMass()))
