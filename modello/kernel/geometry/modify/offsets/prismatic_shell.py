"""The commonest shell, made with no intersections: a straight extrusion of lines and arcs, hollowed from one end."""

from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeEdge, BRepBuilderAPI_MakeFace, BRepBuilderAPI_MakeWire
from OCP.BRepPrimAPI import BRepPrimAPI_MakePrism
from OCP.BRepTools import BRepTools_WireExplorer
from OCP.gp import gp_Ax2, gp_Circ, gp_Dir, gp_Pln, gp_Pnt, gp_Vec
from OCP.TopoDS import TopoDS, TopoDS_Edge

from modello.kernel.base.space import Frame, Vec
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.shapes import built, children, faces_of, listed, position, solid_of, vertex_at
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.brep.validity import with_outlines
from modello.kernel.geometry.modify.offsets.projectors import bulges
from modello.kernel.geometry.modify.offsets.shell_guards import derived
from modello.kernel.geometry.modify.offsets.wall import Wall


def tray(name: str, wall: Wall) -> Solid | None:
    """Unchecked, and None if the solid is no such extrusion."""
    if wall.outward or len(wall.opened) != 1:
        return None
    (top,) = wall.opened
    plane = top.form.frame
    if plane is None or top.shape.NbChildren() != 1 or len(wall.kept) != len(top.edges) + 1:
        return None
    sides = {hash(crease.edge): crease.face for crease in wall.creases if crease.opens}
    floors = [face for face in wall.kept if face not in sides.values()]
    if len(floors) != 1 or not all(_is_upright(side, plane.normal) for side in sides.values()):
        return None
    floor = floors[0].form.frame
    if floor is None or (floor.normal + plane.normal).length > 1e-12:
        return None
    depth = -plane.height(floor.origin) - wall.thickness
    outline = _inset(top, plane, sides, wall) if depth > 0 else None
    if outline is None:
        return None
    wire = BRepBuilderAPI_MakeWire()
    for edge, _ in outline:
        wire.Add(edge)
    mouth = BRepBuilderAPI_MakeFace(gp_Pln(gp_Pnt(*plane.origin), gp_Dir(*plane.normal)), wire.Wire(), False)
    maker = BRepPrimAPI_MakePrism(built(mouth, "the cavity"), gp_Vec(*plane.normal * -depth), False, True)
    cavity = {hash(face): face for face in faces_of(built(maker, "the cavity"))}
    lining = {side: listed(maker.Generated(edge))[0] for edge, side in outline} | {floors[0]: maker.LastShape()}

    rim = with_outlines(top.shape, [*children(top.shape), *children(cavity[hash(maker.FirstShape())].Reversed())])
    faces = [*wall.kept, *(Face(cavity[hash(lining[f])].Reversed(), derived(name, "inner", f)) for f in wall.kept)]
    faces.append(Face(rim, derived(name, "rim", top)))
    return Solid(solid_of(face.shape for face in faces), faces, wall.solid.fused)


def _is_upright(face: Face, up: Vec) -> bool:
    form = face.form
    if form.axis is None or form.type not in ("plane", "cylinder"):
        return False
    way = form.axis.direction
    return (abs(way.dot(up)) if form.type == "plane" else way.cross(up).length) < 1e-12


def _inset(top: Face, plane: Frame, sides: dict[int, Face], wall: Wall) -> list[tuple[TopoDS_Edge, Face]] | None:
    """The cavity's outline, anticlockwise, with the side that each edge follows. None if an arc ends in a corner."""
    walker, run, corners = BRepTools_WireExplorer(TopoDS.Wire(next(children(top.shape))), top.shape), [], []
    while walker.More():
        run.append((position(walker.CurrentVertex()), sides[hash(walker.Current())]))
        walker.Next()
    for (point, side), (_, previous) in zip(run, run[-1:] + run, strict=False):
        first, second = (wall.gauges[face].foot(point).normal for face in (previous, side))
        if (first - second).length > 1e-9 and "cylinder" in (previous.form.type, side.form.type):
            return None
        corner = point - (first + second) * (wall.thickness / (1 + first.dot(second)))
        corners.append(TopoDS.Vertex(vertex_at(corner)))
    outline = []
    for (_, side), start, end in zip(run, corners, corners[1:] + corners, strict=False):
        if side.form.radius and side.form.axis:
            way, center = 1 if bulges(side) else -1, plane.point(*plane.uv(side.form.axis.origin))
            axes = gp_Ax2(gp_Pnt(*center), gp_Dir(*plane.normal * way), gp_Dir(*position(start) - center))
            maker = BRepBuilderAPI_MakeEdge(gp_Circ(axes, side.form.radius - way * wall.thickness), start, end)
        else:
            maker = BRepBuilderAPI_MakeEdge(start, end)
        outline.append((TopoDS.Edge(built(maker, "the cavity")), side))
    return outline
