"""Straight extrusions of flat regions."""

from functools import partial

from OCP.BRepBuilderAPI import BRepBuilderAPI_Transform
from OCP.BRepPrimAPI import BRepPrimAPI_MakePrism
from OCP.gp import gp_Vec

from modello.kernel.base.space import Frame, Placement, Vec
from modello.kernel.geometry.boolean.columns import Column, Section
from modello.kernel.geometry.brep import guards, mass
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.shapes import box_of, built, listed, trsf
from modello.kernel.geometry.brep.solid import Solid, carry_names
from modello.kernel.geometry.brep.surface_info import curve_form
from modello.kernel.geometry.create.profiles import Region


def prism(name: str, region: Region, normal: Vec, start: float, end: float) -> Solid:
    """The region, swept between two heights above its own plane. `end` may be the lower one."""
    face = Face(region.face, ())
    assert face.form.frame
    frame = Frame.at(face.form.frame.origin, normal)
    make = partial(_swept, region, face.area, normal, end < start)
    low, high = sorted((start, end))
    if face.shape.NbChildren() > 1:  # an island cannot be imprinted
        return guards.checked(make(low, high)).placed(Placement(), f"{name}.")
    forms = [curve_form(edge) for edge in face.edges]
    if len(forms) == 1 and forms[0].axis and forms[0].radius:
        section = Section(Frame(forms[0].axis.origin, normal, frame.u), low, high, make, radius=forms[0].radius)
    else:
        flat = box_of(BRepBuilderAPI_Transform(face.shape, trsf(Placement.onto(frame)).Inverted()).Shape())
        center = frame.point(flat.center.x, flat.center.y)
        section = Section(Frame(center, normal, frame.u), low, high, make, flat.size.x / 2, flat.size.y / 2)
    return Column([section], Placement(), f"{name}.")


def _swept(region: Region, area: mass.Extent, normal: Vec, backwards: bool, low: float, high: float) -> Solid:
    start, end = (high, low) if backwards else (low, high)
    lift = BRepBuilderAPI_Transform(region.face, trsf(Placement.translation(normal * start)), True)
    maker = BRepPrimAPI_MakePrism(lift.Shape(), gp_Vec(*normal * (end - start)), True)
    shape = built(maker, "the extrusion")
    born = [(maker.FirstShape(), "start"), (maker.LastShape(), "end")]
    for edge, curve in sorted(region.edges, key=lambda pair: pair[1]):
        born += [(wall, f"side({curve})") for wall in listed(maker.Generated(lift.ModifiedShape(edge)))]
    solid = Solid(shape, carry_names(shape, born=born))
    if abs(solid.volume - area.size * (high - low)) > 1e-4 * solid.volume:
        raise guards.failure("The extrusion's volume is not its area times its length.")
    return solid
