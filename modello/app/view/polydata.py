"""NumPy arrays as VTK's data."""

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk, numpy_to_vtkIdTypeArray
from vtkmodules.vtkCommonCore import vtkPoints
from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkPolyData

from modello.app.view.shapes import Array


def polydata(points: Array, cells: Array, normals: Array | None = None, colors: Array | None = None) -> vtkPolyData:
    """`cells` has two columns for lines and three for triangles."""
    data, places, array = vtkPolyData(), vtkPoints(), vtkCellArray()
    places.SetData(numpy_to_vtk(np.ascontiguousarray(points), deep=True))
    data.SetPoints(places)
    array.SetData(cells.shape[1], numpy_to_vtkIdTypeArray(np.ascontiguousarray(cells, np.int64).ravel(), deep=True))
    (data.SetLines if cells.shape[1] == 2 else data.SetPolys)(array)
    if normals is not None:
        data.GetPointData().SetNormals(numpy_to_vtk(normals, deep=True))
    if colors is not None:
        data.GetPointData().SetScalars(numpy_to_vtk(colors, deep=True))
    return data
