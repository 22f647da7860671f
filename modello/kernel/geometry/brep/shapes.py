"""Small bridges between OpenCascade's objects and Python's."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from OCP.Bnd import Bnd_Box
from OCP.BRep import BRep_Builder, BRep_Tool
from OCP.BRepBndLib import BRepBndLib
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeVertex
from OCP.BRepExtrema import BRepExtrema_DistShapeShape
from OCP.gp import gp_Ax1, gp_Ax2, gp_Dir, gp_Pnt, gp_Trsf, gp_Vec
from OCP.TopAbs import TopAbs_ShapeEnum
from OCP.TopExp import TopExp_Explorer
from OCP.TopoDS import (
    TopoDS,
    TopoDS_Compound,
    TopoDS_Edge,
    TopoDS_Face,
    TopoDS_Iterator,
    TopoDS_Shape,
    TopoDS_Shell,
    TopoDS_Solid,
    TopoDS_Vertex,
)
from OCP.TopTools import TopTools_ListOfShape

from modello.kernel.base.errors import ModelloError
from modello.kernel.base.space import Axis, Box, Frame, Placement, Vec

Kind = TopAbs_ShapeEnum


def vec(value: gp_Pnt | gp_Vec | gp_Dir) -> Vec:
    return Vec(value.X(), value.Y(), value.Z())


def axis_of(value: gp_Ax1) -> Axis:
    return Axis(vec(value.Location()), vec(value.Direction()))


def ax1(axis: Axis) -> gp_Ax1:
    return gp_Ax1(gp_Pnt(*axis.origin), gp_Dir(*axis.direction))


def ax2(frame: Frame) -> gp_Ax2:
    return gp_Ax2(gp_Pnt(*frame.origin), gp_Dir(*frame.normal), gp_Dir(*frame.u))


def trsf(placement: Placement) -> gp_Trsf:
    result = gp_Trsf()
    rows = zip(placement.x, placement.y, placement.z, placement.shift, strict=True)
    result.SetValues(*(value for row in rows for value in row))
    return result


def listed(shapes: Any) -> list[TopoDS_Shape]:
    # Running an OCP iterator to its end throws a C++ exception, which costs more than most operations.
    return list(islice(shapes, shapes.Size()))


def shape_list(shapes: Iterable[TopoDS_Shape]) -> TopTools_ListOfShape:
    result = TopTools_ListOfShape()
    for shape in shapes:
        result.Append(shape)
    return result


def explore(shape: TopoDS_Shape, kind: TopAbs_ShapeEnum) -> Iterator[TopoDS_Shape]:
    """Every use of a sub-shape, with its orientation: a shared edge comes once for each face."""
    explorer = TopExp_Explorer(shape, kind)
    while explorer.More():
        yield explorer.Current()
        explorer.Next()


def children(shape: TopoDS_Shape) -> Iterator[TopoDS_Shape]:
    iterator = TopoDS_Iterator(shape)
    while iterator.More():
        yield iterator.Value()
        iterator.Next()


def distinct(shape: TopoDS_Shape, kind: TopAbs_ShapeEnum) -> list[TopoDS_Shape]:
    # A shape's hash ignores orientation, so it stands for IsSame.
    return list({hash(found): found for found in explore(shape, kind)}.values())


def solids_of(shape: TopoDS_Shape) -> list[TopoDS_Shape]:
    return distinct(shape, Kind.TopAbs_SOLID)


def faces_of(shape: TopoDS_Shape) -> list[TopoDS_Face]:
    return [TopoDS.Face(face) for face in distinct(shape, Kind.TopAbs_FACE)]


def edges_of(shape: TopoDS_Shape) -> list[TopoDS_Edge]:
    return [TopoDS.Edge(edge) for edge in distinct(shape, Kind.TopAbs_EDGE)]


def vertices_of(shape: TopoDS_Shape) -> list[TopoDS_Vertex]:
    return [TopoDS.Vertex(vertex) for vertex in distinct(shape, Kind.TopAbs_VERTEX)]


def position(vertex: TopoDS_Shape) -> Vec:
    return vec(BRep_Tool.Pnt_s(TopoDS.Vertex(vertex)))


def vertex_at(point: Vec) -> TopoDS_Vertex:
    return BRepBuilderAPI_MakeVertex(gp_Pnt(*point)).Vertex()


def compound(shapes: Iterable[TopoDS_Shape]) -> TopoDS_Compound:
    builder, result = BRep_Builder(), TopoDS_Compound()
    builder.MakeCompound(result)
    for shape in shapes:
        builder.Add(result, shape)
    return result


def solid_of(faces: Iterable[TopoDS_Shape]) -> TopoDS_Solid:
    """From faces that already share their edges and close one shell."""
    builder, shell, solid = BRep_Builder(), TopoDS_Shell(), TopoDS_Solid()
    builder.MakeShell(shell)
    for face in faces:
        builder.Add(shell, face)
    shell.Closed(True)
    builder.MakeSolid(solid)
    builder.Add(solid, shell)
    return solid


def box_of(shape: TopoDS_Shape) -> Box:
    """The exact box, whatever the shape's tolerances and mesh."""
    bounds = Bnd_Box()
    BRepBndLib.AddOptimal_s(shape, bounds, False, False)
    bounds.SetGap(0)
    return Box(vec(bounds.CornerMin()), vec(bounds.CornerMax()))


def loose_box_of(shape: TopoDS_Shape) -> Box:
    """Holds the shape, with room to spare. On doubly curved faces it costs a hundredth of the exact box."""
    bounds = Bnd_Box()
    BRepBndLib.Add_s(shape, bounds, False)
    return Box(vec(bounds.CornerMin()), vec(bounds.CornerMax()))


def nearest_points(first: TopoDS_Shape, second: TopoDS_Shape) -> tuple[Vec, Vec]:
    extrema = BRepExtrema_DistShapeShape(first, second)
    if not extrema.IsDone() or not extrema.NbSolution():
        raise ModelloError("geometry_failed", "The geometry library could not work out the distance.")
    return vec(extrema.PointOnShape1(1)), vec(extrema.PointOnShape2(1))


def built(maker: Any, what: str) -> TopoDS_Shape:
    """A maker's result. Asking a failed maker for its shape can crash, so this is the only way to get it."""
    if not maker.IsDone():
        maker.Build()
    if not maker.IsDone():
        raise ModelloError("geometry_failed", f"The geometry library could not build {what}.")
    return maker.Shape()
