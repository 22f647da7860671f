"""Makes solids of surfaces, where they close."""

from collections.abc import Iterable, Sequence

from OCP.BRep import BRep_Builder
from OCP.BRepAdaptor import BRepAdaptor_Curve
from OCP.BRepBuilderAPI import BRepBuilderAPI_Sewing
from OCP.TopAbs import TopAbs_Orientation
from OCP.TopoDS import TopoDS_Edge, TopoDS_Shape, TopoDS_Shell, TopoDS_Solid

from modello.kernel.base.space import Box, Vec
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.shapes import Kind, children, compound, distinct, faces_of, position, vec, vertices_of
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.brep.topology import edge_uses

_GAPS = 1e-5, 1e-3  # mm. The tightest goes first, so that small faces are not sewn shut.
SIDES = TopAbs_Orientation.TopAbs_FORWARD, TopAbs_Orientation.TopAbs_REVERSED


def unnamed(shape: TopoDS_Shape) -> Solid:
    return Solid(shape, [Face(face, ()) for face in faces_of(shape)])


def free_edges(faces: Iterable[Face]) -> list[TopoDS_Edge]:
    """Where a surface is open."""
    return [uses[0][1] for uses in edge_uses(faces).values() if len(uses) == 1 and uses[0][1].Orientation() in SIDES]


def points_along(edge: TopoDS_Edge, steps: int) -> list[Vec]:
    curve = BRepAdaptor_Curve(edge)
    first, last = curve.FirstParameter(), curve.LastParameter()
    return [vec(curve.Value(first + (last - first) * step / steps)) for step in range(steps + 1)]


def widest_gap(shape: TopoDS_Shape) -> float:
    """The most that sewing closes: 0.01 mm, but in proportion for what is under 10 mm or over a metre."""
    size = Box.around(map(position, vertices_of(shape))).diagonal if vertices_of(shape) else 0
    return max(min(1e-2, size * 1e-3), size * 1e-5, _GAPS[0])


def sewn(surfaces: Sequence[TopoDS_Shape]) -> tuple[list[Solid], list[TopoDS_Shape]]:
    """The solids that the shells and faces enclose, and the surfaces that stay open."""
    closed, rest = _sorted_out(surfaces)
    widest = widest_gap(compound(rest)) if rest else 0
    for gap in (*(gap for gap in _GAPS if gap < widest), widest):
        if not rest:
            break
        sewing = BRepBuilderAPI_Sewing(gap)
        sewing.Load(compound(rest))
        sewing.Perform()
        more, rest = _sorted_out(surfaces_of(sewing.SewedShape()) or rest)
        closed += more
    return nested(closed), rest


def surfaces_of(shape: TopoDS_Shape) -> list[TopoDS_Shape]:
    """The shells and faces that belong to no solid."""
    if shape.IsNull() or shape.ShapeType() != Kind.TopAbs_COMPOUND:
        return [shape] if not shape.IsNull() and shape.ShapeType() in (Kind.TopAbs_SHELL, Kind.TopAbs_FACE) else []
    return [surface for child in children(shape) for surface in surfaces_of(child)]


def shells_of(shape: TopoDS_Shape) -> list[TopoDS_Shape]:
    return distinct(shape, Kind.TopAbs_SHELL)


def solid_of(shells: Iterable[Iterable[TopoDS_Shape]]) -> TopoDS_Solid:
    """From the faces of each of its closed shells."""
    builder, solid = BRep_Builder(), TopoDS_Solid()
    builder.MakeSolid(solid)
    for faces in shells:
        shell = TopoDS_Shell()
        builder.MakeShell(shell)
        for face in faces:
            builder.Add(shell, face)
        shell.Closed(True)
        builder.Add(solid, shell)
    return solid


def nested(shells: Iterable[TopoDS_Shape]) -> list[Solid]:
    """A closed shell wholly inside material is a cavity in it, and one inside a cavity is a solid again."""
    groups: list[list[Solid]] = []
    for inner in sorted(map(_filled, shells), key=lambda solid: -solid.volume):
        hosts = (g for g in groups if _encloses(g[0], inner) and not any(_encloses(void, inner) for void in g[1:]))
        if host := next(hosts, None):
            host.append(inner)
        else:
            groups.append([inner])
    return [
        unnamed(solid_of([faces_of(outer.shape), *(faces_of(void.shape.Reversed()) for void in voids)]))
        if voids
        else outer
        for outer, *voids in groups
    ]


def _sorted_out(surfaces: Sequence[TopoDS_Shape]) -> tuple[list[TopoDS_Shape], list[TopoDS_Shape]]:
    closed: list[TopoDS_Shape] = []
    rest: list[TopoDS_Shape] = []
    for surface in surfaces:
        if faces := unnamed(surface).faces:
            # One flat face glued to its own copy has no free edge either.
            is_closed = not free_edges(faces) and not _is_flat(Solid(surface, faces))
            (closed if is_closed else rest).append(surface)
    return closed, rest


def _is_flat(solid: Solid) -> bool:
    return len(solid.faces) == 2 and abs(solid.volume) < _GAPS[0] * solid.area


def _filled(surface: TopoDS_Shape) -> Solid:
    faces = faces_of(surface)
    solid = unnamed(solid_of([faces]))
    return solid if solid.volume > 0 else unnamed(solid_of([[face.Reversed() for face in faces]]))


def _encloses(outer: Solid, inner: Solid) -> bool:
    if not all(
        a < b for a, b in zip((*outer.box.low, *inner.box.high), (*inner.box.low, *outer.box.high), strict=True)
    ):
        return False
    points = (point for face in inner.faces for point, _ in face.samples(3))
    return all(map(outer.contains, points))
