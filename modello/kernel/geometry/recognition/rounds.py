"""Faces seen from an axis, which is how holes and bosses are recognised."""

from dataclasses import dataclass
from functools import cached_property
from math import atan2, tau

import numpy as np
from OCP.BRepTools import BRepTools
from OCP.TopLoc import TopLoc_Location

from modello.kernel.base.space import Axis, Frame, Placement, Vec
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.shapes import box_of, position, trsf, vertices_of
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.recognition.adjacency import point_on
from modello.kernel.geometry.recognition.fitting import FIT, form_of
from modello.kernel.geometry.recognition.surfaces import analytic_sheet, middle_of, unwrapped, uv_on_sheet

NEAR = 4 * FIT
_ALIGNED = 2e-4  # the sine of an angle
_SECTORS = 72


@dataclass(frozen=True)
class Band:
    """A face that turns about an axis. Heights count along the axis from its origin."""

    face: Face
    axis: Axis

    @property
    def type(self) -> str:
        return form_of(self.face).type

    @property
    def radius(self) -> float:
        return form_of(self.face).radius or 0.0

    @cached_property
    def heights(self) -> tuple[float, float]:
        def exact() -> tuple[float, float]:
            upright = trsf(Placement.onto(Frame.at(self.axis.origin, self.axis.direction))).Inverted()
            box = box_of(self.face.shape.Moved(TopLoc_Location(upright)))
            return box.low.z, box.high.z

        return self.face.fact(("heights", self.axis), exact)

    @cached_property
    def reach(self) -> tuple[float, float]:
        """The least and greatest distance of its outline from the axis."""
        points = [point_on(edge, fraction) for edge in self.face.edges for fraction in (0.25, 0.5, 0.75)]
        distances = [self.axis.distance(p) for p in (*points, *map(position, vertices_of(self.face.shape)))]
        return min(distances), max(distances)

    @cached_property
    def facing(self) -> tuple[float, float]:
        """How far its normal points away from the axis, and along it."""
        point, normal = self.face.point_and_normal(*middle_of(self.face))
        out = (point - self.axis.origin).across(self.axis.direction)
        return normal.dot(out) / (out.length or 1), normal.dot(self.axis.direction)


def band(face: Face, axis: Axis) -> Band | None:
    form = form_of(face)
    if form.axis is None or (form.type != "plane" and axis.distance(_abreast(form.axis, face, form.type)) > NEAR):
        return None
    aligned = form.type == "sphere" or form.axis.direction.cross(axis.direction).length < _ALIGNED
    return Band(face, axis) if aligned else None


def _abreast(axis: Axis, face: Face, type: str) -> Vec:
    """The point of a face's axis that is level with it. The axis's own origin may be far away."""
    return (
        axis.origin
        if type == "sphere"
        else axis.origin + axis.direction * (face.box.center - axis.origin).dot(axis.direction)
    )


def axis_of_wall(face: Face) -> Axis:
    axis = form_of(face).axis
    assert axis
    return Axis(_abreast(axis, face, "cylinder"), axis.direction)


def is_wall(face: Face, sense: int) -> bool:
    """A cylinder that bulges (+1), or is hollow (-1)."""
    return form_of(face).type == "cylinder" and (sheet := analytic_sheet(face)) is not None and sheet.sense == sense


def arcs(face: Face) -> tuple[float, float]:
    """The angles that a round face spans about its axis and, for a torus, about its tube."""
    sheet, (u0, u1, v0, v1) = analytic_sheet(face), BRepTools.UVBounds_s(face.shape)
    assert sheet
    us, vs = zip(*(uv_on_sheet(face, sheet, (u, v)) for u in (u0, u1) for v in (v0, v1)), strict=True)
    return max(us) - min(us), max(vs) - min(vs)


def coverage(walls: list[Face], axis: Axis) -> float:
    """The share of a full turn that some walls enclose together."""
    frame, covered = Frame.at(axis.origin, axis.direction), set()
    for wall in walls:
        u, v = frame.uv(wall.point_and_normal(*middle_of(wall))[0])
        middle, half = atan2(v, u), arcs(wall)[0] / 2
        covered |= {k for k in range(_SECTORS) if abs(unwrapped((k + 0.5) * tau / _SECTORS, middle) - middle) <= half}
    return len(covered) / _SECTORS


class Cylinders:
    """A solid's cylindrical faces, by their axes."""

    def __init__(self, solid: Solid) -> None:
        self.faces = [face for face in solid.faces if form_of(face).type == "cylinder"]
        axes = [form_of(face).axis for face in self.faces]
        self._axes = np.array([(axis.origin, axis.direction) for axis in axes if axis]).reshape(-1, 2, 3)

    def about(self, axis: Axis) -> list[Band]:
        off = np.linalg.norm(np.cross(self._axes[:, 0] - np.array(axis.origin), self._axes[:, 1]), axis=1)
        return [found for index in np.flatnonzero(off < 0.1) if (found := band(self.faces[index], axis))]


def overlap(first: tuple[float, float], second: tuple[float, float]) -> float:
    """Of two ranges; negative for a gap."""
    return min(first[1], second[1]) - max(first[0], second[0])


def span(bands: list[Band]) -> tuple[float, float]:
    return min(b.heights[0] for b in bands), max(b.heights[1] for b in bands)
