"""Blocks and simple round solids."""

from OCP.BRepPrimAPI import BRepPrimAPI_MakeBox, BRepPrimAPI_MakeSphere, BRepPrimAPI_MakeTorus
from OCP.gp import gp_Pnt

from modello.kernel.geometry.shapes import ax2, built
from modello.kernel.geometry.solid import Solid, carry_names
from modello.kernel.space import Frame, Vec


def box(name: str, corner: Vec, size: Vec) -> Solid:
    maker = BRepPrimAPI_MakeBox(gp_Pnt(*corner), *size)
    # OpenCascade's front is +X and its left is -Y.
    sides = {
        "top": maker.TopFace(), "bottom": maker.BottomFace(), "front": maker.LeftFace(),
        "back": maker.RightFace(), "left": maker.BackFace(), "right": maker.FrontFace(),
    }  # fmt: skip
    shape = built(maker, "the block")
    return Solid(shape, carry_names(shape, born=[(face, f"{name}.{side}") for side, face in sides.items()]))


def sphere(name: str, center: Vec, radius: float) -> Solid:
    shape = built(BRepPrimAPI_MakeSphere(gp_Pnt(*center), radius), "the sphere")
    return Solid(shape, carry_names(shape, rest=f"{name}.surface"))


def torus(name: str, frame: Frame, major_radius: float, minor_radius: float) -> Solid:
    shape = built(BRepPrimAPI_MakeTorus(ax2(frame), major_radius, minor_radius), "the torus")
    return Solid(shape, carry_names(shape, rest=f"{name}.surface"))
