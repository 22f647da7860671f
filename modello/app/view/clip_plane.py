"""A plane that cuts the picture open. It changes no geometry."""

from dataclasses import dataclass

import numpy as np
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkFiltersGeneral import vtkContourTriangulator

from modello.app.view.polydata import polydata
from modello.app.view.shapes import Array, Shapes
from modello.kernel.base.mesh import Mesh, cut_triangles
from modello.kernel.base.tolerances import TOUCH


@dataclass(frozen=True)
class ClipPlane:
    axis: int
    position: float
    side: int  # 1 keeps what lies above the position, and -1 what lies below

    @property
    def origin(self) -> list[float]:
        return [self.position * (axis == self.axis) for axis in range(3)]

    @property
    def normal(self) -> list[float]:
        """The direction toward the side that is kept."""
        return [self.side * (axis == self.axis) for axis in range(3)]

    def keeps(self, point: Array) -> bool:
        return bool((point[self.axis] - self.position) * self.side >= -TOUCH)

    def cap(self, shapes: Shapes) -> tuple[Array, Array]:
        """The cut's outline and its triangles. Bodies are filled one by one, since they may touch or overlap."""
        outlines = [self._outline(shapes.scene.bodies[name].mesh) for name in shapes.bodies]
        triangles = np.concatenate([np.empty((0, 3, 3)), *map(_filled, outlines)])
        return np.concatenate([np.empty((0, 2, 3)), *outlines]), triangles

    def _outline(self, mesh: Mesh) -> Array:
        """Where the triangles cross the plane, as segments that all run the same way round the material."""
        heights = (self.position - mesh.points[:, self.axis]) * self.side + TOUCH / 10  # a face in the plane goes
        return cut_triangles(mesh.points[mesh.triangles], heights[mesh.triangles]).rims


def _filled(outline: Array) -> Array:
    """The triangles that cover a section's outline, as (n, 3, 3)."""
    points, numbers = np.unique(outline.reshape(-1, 3).round(5) + 0.0, axis=0, return_inverse=True)
    lines = numbers.reshape(-1, 2)
    lines = lines[lines[:, 0] != lines[:, 1]]
    if not len(lines):
        return np.empty((0, 3, 3))
    filler = vtkContourTriangulator()
    filler.SetInputData(polydata(points, lines))
    filler.Update()
    return points[vtk_to_numpy(filler.GetOutput().GetPolys().GetConnectivityArray()).reshape(-1, 3)]
