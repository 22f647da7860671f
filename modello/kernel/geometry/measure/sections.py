"""The exact area in which a plane cuts a solid."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from OCP.BRepAlgoAPI import BRepAlgoAPI_Common
from OCP.BRepBuilderAPI import BRepBuilderAPI_Copy
from OCP.ShapeUpgrade import ShapeUpgrade_ShapeDivideArea
from OCP.TopoDS import TopoDS_Shape

from modello.kernel.base.mesh import cut_triangles
from modello.kernel.base.space import Frame
from modello.kernel.base.tolerances import TOUCH
from modello.kernel.geometry.brep import guards
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.mass import length_of
from modello.kernel.geometry.brep.shapes import built, compound, faces_of, shape_list
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.brep.topology import connected, edge_uses
from modello.kernel.geometry.measure.distances import endless
from modello.kernel.geometry.mesh import tessellation

_SIMPLE = "plane", "cylinder", "cone", "sphere"  # a plane cuts these in conics, which have formulas
_STEEP = 0.7  # the cosine of the angle between a face and the plane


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
    # OpenCascade may be defeated by a plane along a seam, and one a hair beside it gives the same area. It also loses
    # its way through a pole, and gives up on a face that is cut in many places, unless the face is in patches.
    return guards.first_that_works(
        "the section",
        *(
            partial(_checked, solid, plane.offset(by), patches)
            for by, patches in ((0.0, 1), (0.0, 3), (2e-6, 1), (-2e-5, 1), (-2e-5, 11))
        ),
    )


def _checked(solid: Solid, plane: Frame, patches: int) -> Section:
    maker = BRepAlgoAPI_Common()
    maker.SetArguments(shape_list([endless(plane, solid.box).shape]))
    maker.SetTools(shape_list([solid.shape if patches == 1 else _in_patches(solid, plane, patches)]))
    maker.SetNonDestructive(True)
    result = Section([Face(face, ()) for face in faces_of(built(maker, "the section"))])
    area = sum(face.area.size for face in result.faces)

    # OpenCascade may drop a region without a word, so the mesh, cut a little to each side, must roughly agree.
    meshed = tessellation(solid)
    corners = meshed.points[meshed.triangles] - plane.origin
    heights, errors = corners @ plane.normal, meshed.errors[meshed.triangle_parts].clip(meshed.tolerance)
    areas, slack = [], TOUCH
    for offset in (-meshed.tolerance, -1e-4, 1e-4, meshed.tolerance):
        cut = cut_triangles(corners, heights - offset)
        start, end = cut.rims.transpose(1, 0, 2)
        areas.append(abs((np.cross(start, end) @ plane.normal).sum()) / 2)
        slack = max(slack, 2 * np.linalg.norm(end - start, axis=1) @ errors[cut.rim_sources])
    if not min(areas) - slack <= area <= max(areas[:2]) + max(areas[2:]) + slack or _lacks(result, solid, plane):
        raise guards.failure("The geometry library could not work out this section.")
    return result


def _lacks(result: Section, solid: Solid, plane: Frame) -> bool:
    """Whether the mesh passes clean through the plane, far from every region.

    Small regions, such as the wires of a spring, are lost in the slack of the areas.
    """
    meshed = tessellation(solid)
    heights = (meshed.points - plane.origin) @ plane.normal
    errors = meshed.errors[meshed.triangle_parts].clip(meshed.tolerance)
    cut = cut_triangles(meshed.points[meshed.triangles], heights[meshed.triangles])
    sources = meshed.triangles[cut.rim_sources]
    is_steep = (abs(meshed.normals[sources] @ plane.normal) < _STEEP).all(axis=1)
    is_through = np.minimum(heights[sources].max(axis=1), -heights[sources].min(axis=1)) > errors[cut.rim_sources]
    points, reach = cut.rims[is_steep & is_through].mean(axis=1), 3 * errors[cut.rim_sources[is_steep & is_through]]
    for face in result.faces:
        away = np.maximum(np.subtract(face.box.low, points), points - face.box.high).max(axis=1) > reach
        points, reach = points[away], reach[away]
    return len(points) > 0


def _in_patches(solid: Solid, plane: Frame, count: int) -> TopoDS_Shape:
    """A copy whose free-form faces near the plane are each in `count` × `count` patches."""
    level = plane.origin.dot(plane.normal)
    spans = ((face, *face.box.span(plane.normal)) for face in solid.faces if face.form.type not in _SIMPLE)
    if not (chosen := [face.shape for face, low, high in spans if low <= level <= high]):
        raise guards.failure("The geometry library could not work out this section.")
    copier = BRepBuilderAPI_Copy(solid.shape)
    divider = ShapeUpgrade_ShapeDivideArea(compound(map(copier.ModifiedShape, chosen)))
    divider.SetSplittingByNumber(True)
    divider.SetNumbersUVSplits(count, count)
    divider.Perform()
    return divider.GetContext().Apply(copier.Shape())
