"""Finds the faces of a body that lie in a column's way."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from OCP.BRepAdaptor import BRepAdaptor_Surface
from OCP.BRepTopAdaptor import BRepTopAdaptor_FClass2d
from OCP.ElSLib import ElSLib
from OCP.gp import gp_Pln, gp_Pnt, gp_Pnt2d
from OCP.TopAbs import TopAbs_State

from modello.kernel.base.space import Box, Vec
from modello.kernel.geometry.boolean.footprints import MARGIN, EdgeFacts, Footprint
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.solid import Solid

EXACT = 1e-9  # mm, or radians


def rows(boxes: Iterable[Box]) -> NDArray[np.float64]:
    """Boxes as rows of their low corner and their negated high one, so that one comparison tests an overlap."""
    return np.array([(*box.low, *-box.high) for box in boxes]).reshape(-1, 6)


def overlapping(boxes: NDArray[np.float64], box: Box) -> list[int]:
    return np.flatnonzero((boxes <= (*box.high, *-box.low)).all(axis=1)).tolist()


@dataclass(frozen=True)
class Crossing:
    height: float
    face: int
    material_below: bool


class Survey:
    """What is known about a body's faces, for finding those in a column's way."""

    def __init__(self, body: Solid) -> None:
        self.faces = body.faces
        self._boxes = rows(face.box for face in body.faces)
        self._outlines: dict[int, _Outline] = {}

    def crossings(self, footprint: Footprint, box: Box, start: float, end: float) -> list[Crossing] | None:
        """The flat faces that the column passes through, in order; None if it may meet anything else."""
        frame, found = footprint.frame, []
        for index in overlapping(self._boxes, box):
            face = self.faces[index]
            axis = face.form.axis
            if axis is None or face.form.type not in ("plane", "cylinder", "cone", "torus"):
                return None
            along = axis.direction.cross(frame.normal).length < EXACT
            flat = face.form.type == "plane"
            if flat and along and not start - MARGIN < frame.height(axis.origin) < end + MARGIN:
                continue
            if index not in self._outlines:
                self._outlines[index] = _Outline(face)
            outline = self._outlines[index]
            # A wall that runs along the column is seen as its edges. Other faces must be wholly to one side.
            is_wall = abs(axis.direction.dot(frame.normal)) < EXACT if flat else along and face.form.type == "cylinder"
            if not (is_wall or (flat and along)):
                if not (along and _inside_ring(face, footprint)):
                    return None
            elif not outline.is_clear(footprint):
                return None
            elif not is_wall and outline.holds(frame.origin):
                height = frame.height(axis.origin)
                if not start - EXACT <= height <= end + EXACT:
                    return None
                found.append(Crossing(height, index, axis.direction.dot(frame.normal) > 0))
        return sorted(found, key=lambda crossing: crossing.height)


def _inside_ring(face: Face, footprint: Footprint) -> bool:
    """Whether the column passes inside a torus that runs round it, as a rounded rim does."""
    form = face.form
    if form.axis is None or form.major_radius is None or form.radius is None:
        return False
    furthest = (
        form.axis.distance(footprint.frame.origin) + footprint.half_width + footprint.half_height + footprint.radius
    )
    return furthest < form.major_radius - form.radius - MARGIN


class _Outline:
    def __init__(self, face: Face) -> None:
        self.face = face
        self.edges: list[EdgeFacts] = face.fact("edges", lambda: [EdgeFacts.of(edge) for edge in face.edges])
        self.span = face.box

    @cached_property
    def _boxes(self) -> NDArray[np.float64]:
        return rows(edge.box for edge in self.edges)

    def is_clear(self, footprint: Footprint) -> bool:
        low, high = (
            h - footprint.frame.origin.dot(footprint.frame.normal) for h in self.span.span(footprint.frame.normal)
        )
        return all(footprint.clears(self.edges[index]) for index in overlapping(self._boxes, footprint.box(low, high)))

    @cached_property
    def _classifier(self) -> tuple[BRepTopAdaptor_FClass2d, gp_Pln]:
        return BRepTopAdaptor_FClass2d(self.face.shape, 1e-7), BRepAdaptor_Surface(self.face.shape, False).Plane()

    def holds(self, point: Vec) -> bool:
        classifier, plane = self._classifier
        return classifier.Perform(gp_Pnt2d(*ElSLib.Parameters_s(plane, gp_Pnt(*point)))) == TopAbs_State.TopAbs_IN
