"""The box of a doubly curved face. The library's own takes in parts of the surface that were trimmed away."""

from collections.abc import Iterable
from itertools import product

import numpy as np
from OCP.BRepAdaptor import BRepAdaptor_Surface
from OCP.BRepTopAdaptor import BRepTopAdaptor_FClass2d
from OCP.GeomAbs import GeomAbs_Shape
from OCP.gp import gp_Pnt2d
from OCP.TopAbs import TopAbs_State
from OCP.TopoDS import TopoDS_Face, TopoDS_Shape

from modello.kernel.base.space import Box, Vec
from modello.kernel.geometry.brep.shapes import box_of

_SAME = 1e-6  # mm
_AROUND = [step for step in product((-1, 0, 1), repeat=2) if any(step)]


def trimmed_box(face: TopoDS_Face, edges: Iterable[TopoDS_Shape]) -> Box:
    """A face reaches furthest on an edge, or at a summit of its surface that lies inside it."""
    whole, rim = box_of(face), Box.union(map(box_of, edges))
    limits, reach = ([*(-value for value in box.low), *box.high] for box in (whole, rim))
    sides = [side for side in range(6) if limits[side] > reach[side] + _SAME]
    if not sides:
        return whole
    surface, region = BRepAdaptor_Surface(face), BRepTopAdaptor_FClass2d(face, 1e-9)
    smooth = GeomAbs_Shape.GeomAbs_CN
    us = np.linspace(surface.FirstUParameter(), surface.LastUParameter(), 13 + 2 * surface.NbUIntervals(smooth))
    vs = np.linspace(surface.FirstVParameter(), surface.LastVParameter(), 13 + 2 * surface.NbVIntervals(smooth))
    grid = np.array([[surface.Value(u, v).Coord() for v in vs] for u in us])
    for side in sides:
        axis, sign = side % 3, 1 if side > 2 else -1
        for i, j in _peaks(sign * grid[..., axis]):
            height, u, v = _climb(surface, axis, sign, us[i], vs[j], us[1] - us[0], vs[1] - vs[0])
            if height > reach[side] and region.Perform(gp_Pnt2d(u, v)) != TopAbs_State.TopAbs_OUT:
                reach[side] = height
            if reach[side] > limits[side] - _SAME:
                break
    return Box(-Vec(*reach[:3]), Vec(*reach[3:]))


def _peaks(heights: np.ndarray) -> np.ndarray:
    """The places that no neighbour tops, highest first."""
    padded, (rows, columns) = np.pad(heights, 1, constant_values=-np.inf), heights.shape
    peak = np.all([heights >= padded[1 + i :, 1 + j :][:rows, :columns] for i, j in _AROUND], axis=0)
    return np.argwhere(peak)[np.argsort(-heights[peak])]


def _climb(
    surface: BRepAdaptor_Surface, axis: int, sign: int, u: float, v: float, du: float, dv: float
) -> tuple[float, float, float]:
    u0, u1 = surface.FirstUParameter(), surface.LastUParameter()
    v0, v1 = surface.FirstVParameter(), surface.LastVParameter()

    def at(u: float, v: float) -> tuple[float, float, float]:
        u, v = min(max(u, u0), u1), min(max(v, v0), v1)
        return sign * surface.Value(u, v).Coord(axis + 1), u, v

    best, stride = at(u, v), 0.5
    while stride > 1e-5:
        step = max(at(best[1] + i * stride * du, best[2] + j * stride * dv) for i, j in _AROUND)
        best, stride = (step, stride) if step[0] > best[0] + 1e-11 else (best, stride / 4)
    return best
