"""Blocks and round solids."""

from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import pairwise

from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeEdge, BRepBuilderAPI_MakeFace, BRepBuilderAPI_MakeWire
from OCP.BRepPrimAPI import BRepPrimAPI_MakeBox, BRepPrimAPI_MakeSphere, BRepPrimAPI_MakeTorus
from OCP.BRepSweep import BRepSweep_Revol
from OCP.gp import gp, gp_Pnt

from modello.kernel.base.space import ORIGIN, PLANES, Frame, Placement, Vec, X, Y, Z
from modello.kernel.base.tolerances import TOUCH
from modello.kernel.geometry.boolean.columns import Column, Section
from modello.kernel.geometry.brep.shapes import ax2, built, vertex_at
from modello.kernel.geometry.brep.solid import Solid, carry_names

# From the bottom up: a radius, a height, and the role of the face that leads to that point from the one before.
Outline = tuple[tuple[float, float, str], ...]


def box(name: str, corner: Vec, size: Vec) -> Solid:
    return Column(_box_sections(size), Placement.translation(corner), f"{name}.")


@lru_cache(maxsize=64)
def _box_sections(size: Vec) -> Sequence[Section]:
    def make(way: Vec, low: float, high: float) -> Solid:
        maker = BRepPrimAPI_MakeBox(gp_Pnt(*way * low), gp_Pnt(*(size.across(way) + way * high)))
        # OpenCascade's front is +X and its left is -Y.
        sides = {
            "top": maker.TopFace(), "bottom": maker.BottomFace(), "front": maker.LeftFace(),
            "back": maker.RightFace(), "left": maker.BackFace(), "right": maker.FrontFace(),
        }  # fmt: skip
        shape = built(maker, "the block")
        return Solid(shape, carry_names(shape, born=[(face, side) for side, face in sides.items()]))

    return [
        Section(
            Frame(size.across(way) * 0.5, way, u),
            0,
            size.dot(way),
            partial(make, way),
            size.dot(u) / 2,
            size.dot(v) / 2,
        )
        for way, u, v in ((Z, X, Y), (X, Y, Z), (Y, Z, X))
    ]


def turned(name: str, frame: Frame, outline: Outline, top: str, suffix: str = "") -> Solid:
    """An outline turned about a frame's normal. Its first role is that of the bottom face, and `top` closes it."""
    return Column([_turned_section(outline, top)], Placement.onto(frame), f"{name}.", suffix)


def cone(name: str, frame: Frame, bottom_radius: float, top_radius: float, height: float) -> Solid:
    return turned(name, frame, ((bottom_radius, 0.0, "bottom"), (top_radius, height, "side")), "top")


@lru_cache(maxsize=256)
def _turned_section(outline: Outline, top: str) -> Section:
    def make(low: float, high: float) -> Solid:
        return _revolved([(0.0, low, "axis"), *_clipped(outline, low, high), (0.0, high, top)])

    return Section(PLANES["XY"], outline[0][1], outline[-1][1], make, radius=max(radius for radius, _, _ in outline))


def _clipped(outline: Outline, low: float, high: float) -> list[tuple[float, float, str]]:
    points: list[tuple[float, float, str]] = []
    for (r0, z0, _), (r1, z1, role) in pairwise(outline):
        if z1 < low + TOUCH or z0 > high - TOUCH:
            continue
        slope = (r1 - r0) / (z1 - z0) if z1 > z0 else 0.0
        if not points:
            points.append((r0 + slope * (low - z0), low, outline[0][2]))
        points.append((r1, z1, role) if z1 < high - TOUCH else (r1 + slope * (high - z1), high, role))
    return points


def _revolved(points: list[tuple[float, float, str]]) -> Solid:
    """`points` start and end on the axis. One that repeats the last is an apex, which has no face."""
    corners = [(vertex_at(ORIGIN + Z * points[0][1]), "")]
    for (r0, z0, _), (r1, z1, role) in pairwise(points):
        if abs(r1 - r0) + abs(z1 - z0) > TOUCH:
            corners.append((vertex_at(Vec(r1 if r1 > TOUCH else 0.0, 0, z1)), role))
    edges = [(BRepBuilderAPI_MakeEdge(a, b).Edge(), role) for (a, _), (b, role) in pairwise([*corners, corners[0]])]
    wire = BRepBuilderAPI_MakeWire()
    for edge, _ in edges:
        wire.Add(edge)
    # BRepPrimAPI_MakeRevol forgets the flat faces of a full turn.
    maker = BRepSweep_Revol(BRepBuilderAPI_MakeFace(wire.Wire(), True).Face(), gp.OZ_s())
    shape = maker.Shape()
    return Solid(shape, carry_names(shape, born=[(maker.Shape(edge), role) for edge, role in edges[:-1]]))


def sphere(name: str, center: Vec, radius: float) -> Solid:
    shape = built(BRepPrimAPI_MakeSphere(gp_Pnt(*center), radius), "the sphere")
    return Solid(shape, carry_names(shape, rest=f"{name}.surface"))


def torus(name: str, frame: Frame, major_radius: float, minor_radius: float) -> Solid:
    shape = built(BRepPrimAPI_MakeTorus(ax2(frame), major_radius, minor_radius), "the torus")
    return Solid(shape, carry_names(shape, rest=f"{name}.surface"))
