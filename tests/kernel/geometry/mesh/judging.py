"""Judges meshes independently: OpenCascade gives the points, and VTK, trimesh and manifold3d do the rest."""

import io

import manifold3d
import numpy as np
import trimesh
from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Curve
from OCP.GeomAPI import GeomAPI_ProjectPointOnSurf
from OCP.gp import gp_Pnt
from vtkmodules.util import numpy_support
from vtkmodules.vtkCommonCore import reference, vtkPoints
from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkPolyData, vtkStaticCellLocator

from modello.kernel.exchange.importing import Piece
from modello.kernel.exchange.meshes import mesh_files, stl


def exact_points(solid, count=1000):
    """Inside its faces and along its edges."""
    each = max(count // len(solid.faces), 8)
    points = [point for face in solid.faces for point, _ in face.samples(each)]
    for curve in (BRepAdaptor_Curve(edge) for face in solid.faces for edge in face.edges):
        places = np.linspace(curve.FirstParameter(), curve.LastParameter(), each // 8 + 3)[1:-1]
        points += [curve.Value(t).Coord() for t in places.tolist()]
    return np.array(points)


def distances(points, corners, triangles):
    """From each point to the nearest triangle."""
    data, stored, cells, locator = vtkPolyData(), vtkPoints(), vtkCellArray(), vtkStaticCellLocator()
    stored.SetData(numpy_support.numpy_to_vtk(np.array(corners, float), deep=True))
    cells.SetData(3, numpy_support.numpy_to_vtkIdTypeArray(np.array(triangles, np.int64).ravel(), deep=True))
    data.SetPoints(stored), data.SetPolys(cells), locator.SetDataSet(data), locator.BuildLocator()
    squares, square = [], reference(0.0)
    for point in points.tolist():
        locator.FindClosestPoint(point, [0.0] * 3, reference(0), reference(0), square)
        squares.append(float(square))
    return np.sqrt(squares)


def heights(solid, made, count=40):
    """From points on the largest triangles to their own faces' surfaces."""
    corners, rng = made.points[made.triangles], np.random.default_rng(0)
    areas = trimesh.triangles.area(corners)
    found = []
    for n in rng.choice(len(areas), count, p=areas / areas.sum()):
        surface = BRep_Tool.Surface_s(solid.faces[made.triangle_parts[n]].shape)
        projection = GeomAPI_ProjectPointOnSurf(gp_Pnt(*rng.dirichlet([3, 3, 3]) @ corners[n]), surface)
        found += [projection.LowerDistance()] if projection.NbPoints() else []
    return np.array(found)


def printed(*solids, tolerance=None):
    """The STL file as trimesh reads it, which must be watertight and manifold, and the reply."""
    made = mesh_files.meshed([Piece(solid, "body", None) for solid in solids], tolerance)
    read = trimesh.load(io.BytesIO(stl.write(made)), file_type="stl")
    assert read.is_watertight and read.is_winding_consistent
    mesh = manifold3d.Mesh(np.array(read.vertices, np.float32), np.array(read.faces, np.uint32))
    assert manifold3d.Manifold(mesh).status() == manifold3d.Error.NoError
    return read, mesh_files.report(made)
