"""The exact area in which a plane cuts a solid."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from OCP.BRepAlgoAPI import BRepAlgoAPI_Common

from modello.kernel.base.mesh import cut_triangles
from modello.kernel.base.space import Frame
from modello.kernel.base.tolerances import TOUCH
from modello.kernel.geometry.brep import guards
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.mass import length_of
from modello.kernel.geometry.brep.shapes import built, faces_of, shape_list
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.brep.topology import connected, edge_uses
from modello.kernel.geometry.measure.distances import endless
from modello.kernel.geometry.mesh import tessellation


@dataclass(frozen=True)
class Section:
    faces: list[Face]

    @property
    def perimeter(self) -> float:
        return sum(length_of(uses[0][1]).size for uses in edge_uses(self.faces).values() if len(uses) == 1)

    @property
    def regions(self) -> int:
        return len(connected(self.faces, lambda face: map(hash, face.edges)))


def section(solid: Solid, plane: Frame) -> Section:
    """A face that lies in the plane counts as cut."""
    low, high = solid.box.span(plane.normal)
    if not low - TOUCH <= plane.origin.dot(plane.normal) <= high + TOUCH:
        return Section([])
    # A plane along a seam can defeat the library, and one a hair beside it gives the same area.
    return guards.first_that_works(
        "the section",
        *(partial(_checked, solid, plane.offset(by)) for by in (0.0, 2e-6, -2e-5)),
    )


def _checked(solid: Solid, plane: Frame) -> Section:
    maker = BRepAlgoAPI_Common()
    maker.SetArguments(shape_list([endless(plane, solid.box).shape]))
    maker.SetTools(shape_list([solid.shape]))
    maker.SetNonDestructive(True)
    result = Section([Face(face, ()) for face in faces_of(built(maker, "the section"))])
    area = sum(face.area.size for face in result.faces)

    # The library may drop a region without a word, so the mesh, cut a little to each side, must roughly agree.
    meshed = tessellation(solid)
    corners = meshed.points[meshed.triangles] - plane.origin
    heights, errors = corners @ plane.normal, meshed.errors[meshed.triangle_parts].clip(meshed.tolerance)
    areas, slack = [], TOUCH
    for offset in (-meshed.tolerance, -1e-4, 1e-4, meshed.tolerance):
        cut = cut_triangles(corners, heights - offset)
        start, end = cut.rims.transpose(1, 0, 2)
        areas.append(abs((np.cross(start, end) @ plane.normal).sum()) / 2)
        slack = max(slack, 2 * np.linalg.norm(end - start, axis=1) @ errors[cut.rim_sources])
    if not min(areas) - slack <= area <= max(areas[:2]) + max(areas[2:]) + slack:
        raise guards.failure("The geometry library could not work out this section.")
    return result
