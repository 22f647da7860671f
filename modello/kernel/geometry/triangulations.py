"""Moves OpenCascade's triangulations out as arrays, by way of its binary format: a Python loop is far too slow."""

import io
import struct
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from OCP.BinTools import BinTools_ShapeSet
from OCP.BRep import BRep_Builder, BRep_Tool
from OCP.BRepLib import BRepLib_ToolTriangulatedShape
from OCP.TopAbs import TopAbs_Orientation
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS_Edge, TopoDS_Face

from modello.kernel.mesh import Floats

_HEADER = struct.Struct("<ii??d")  # nodes, triangles, has (u, v), has normals, deflection
_COUNT = struct.Struct("<i")


class Patch(NamedTuple):
    """One face's mesh, in world coordinates and turned outward."""

    points: Floats
    normals: NDArray[np.float32]
    triangles: NDArray[np.int32]


def patches(faces: Sequence[TopoDS_Face]) -> list[Patch | None]:
    """None for a face that the mesher left bare."""
    builder, shapes = BRep_Builder(), BinTools_ShapeSet()
    shapes.SetWithTriangles(True)
    shapes.SetWithNormals(True)
    numbers: dict[object, int] = {}  # moved copies of a face share a triangulation, which is written once
    found = []
    for face in faces:
        location = TopLoc_Location()
        triangulation = BRep_Tool.Triangulation_s(face, location)
        if triangulation is not None and triangulation not in numbers:
            numbers[triangulation] = len(numbers)
            BRepLib_ToolTriangulatedShape.ComputeNormals_s(face, triangulation)
            carrier = TopoDS_Face()  # without edges, which would bring their other faces' triangulations along
            builder.MakeFace(carrier, triangulation)
            shapes.AddShape(carrier)
        found.append((numbers.get(triangulation), location))
    stream = io.BytesIO()
    shapes.WriteTriangulation(stream)
    read = list(_patches_in(stream.getvalue()))
    return [
        None if number is None else _placed(read[number], face, location)
        for face, (number, location) in zip(faces, found, strict=True)
    ]


def outlines(uses: Sequence[tuple[TopoDS_Face, TopoDS_Edge]]) -> list[NDArray[np.int32]]:
    """For each edge of a meshed face, the points of that face's patch that lie along it."""
    builder, shapes = BRep_Builder(), BinTools_ShapeSet()
    shapes.SetWithTriangles(True)
    numbers: dict[object, int] = {}
    found = []
    for face, edge in uses:
        location = TopLoc_Location()
        triangulation = BRep_Tool.Triangulation_s(face, location)
        polygon = BRep_Tool.PolygonOnTriangulation_s(edge, triangulation, location) if triangulation else None
        if polygon is not None and polygon not in numbers:
            numbers[polygon] = len(numbers)
            carrier = TopoDS_Edge()
            builder.MakeEdge(carrier, polygon, triangulation)
            shapes.AddShape(carrier)
        found.append(numbers.get(polygon))
    stream = io.BytesIO()
    shapes.WritePolygonOnTriangulation(stream)
    read = list(_polygons_in(stream.getvalue()))
    return [np.empty(0, np.int32) if number is None else read[number] for number in found]


def _patches_in(data: bytes) -> Iterator[Patch]:
    at = data.index(b"\n") + 1

    def take(dtype: str, rows: int, columns: int) -> NDArray:
        nonlocal at
        array = np.frombuffer(data, dtype, rows * columns, at).reshape(rows, columns)
        at += array.nbytes
        return array

    while at < len(data):
        nodes, count, has_uv, has_normals, _ = _HEADER.unpack_from(data, at)
        at += _HEADER.size
        points, _, triangles = take("<f8", nodes, 3), take("<f8", nodes * has_uv, 2), take("<i4", count, 3)
        yield Patch(points, take("<f4", nodes * has_normals, 3), triangles - 1)


def _polygons_in(data: bytes) -> Iterator[NDArray[np.int32]]:
    at = data.index(b"\n") + 1
    while at < len(data):
        (count,) = _COUNT.unpack_from(data, at)
        yield np.frombuffer(data, "<i4", count, at + 4) - 1
        at += 4 + 4 * count + 8  # then the deflection, and a flag for the curve's parameters
        at += 1 + 8 * count * data[at]


def _placed(patch: Patch, face: TopoDS_Face, location: TopLoc_Location) -> Patch:
    points, normals, triangles = patch
    if not location.IsIdentity():
        move = location.Transformation()
        matrix = np.array([[move.Value(row, column) for column in (1, 2, 3, 4)] for row in (1, 2, 3)])
        points = points @ matrix[:, :3].T + matrix[:, 3]
        normals = (normals @ matrix[:, :3].T).astype(np.float32)
    if face.Orientation() == TopAbs_Orientation.TopAbs_REVERSED:
        normals, triangles = -normals, triangles[:, ::-1]
    return Patch(points, normals, triangles)
