"""Straight extrusions of flat regions."""

from OCP.BRepPrimAPI import BRepPrimAPI_MakePrism
from OCP.gp import gp_Trsf, gp_Vec
from OCP.TopLoc import TopLoc_Location

from modello.kernel.geometry.profiles import Region
from modello.kernel.geometry.shapes import built, listed
from modello.kernel.geometry.solid import Solid, carry_names
from modello.kernel.space import Vec


def prism(name: str, region: Region, normal: Vec, start: float, end: float) -> Solid:
    """The region, swept between two heights above its own plane."""
    lift = gp_Trsf()
    lift.SetTranslation(gp_Vec(*normal * start))
    location = TopLoc_Location(lift) if start else TopLoc_Location()
    maker = BRepPrimAPI_MakePrism(region.face.Moved(location), gp_Vec(*normal * (end - start)), True)
    shape = built(maker, "the extrusion")
    born = [(maker.FirstShape(), f"{name}.start"), (maker.LastShape(), f"{name}.end")]
    for edge, curve in sorted(region.edges, key=lambda pair: pair[1]):
        born += [(wall, f"{name}.side({curve})") for wall in listed(maker.Generated(edge.Moved(location)))]
    return Solid(shape, carry_names(shape, born=born))
