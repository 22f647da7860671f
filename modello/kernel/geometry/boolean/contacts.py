"""What tangent shapes leave in a boolean's result: harmless marks on a face, and points of no thickness."""

from collections.abc import Iterator, Sequence

import numpy as np
from OCP.BRepTools import BRepTools_ReShape
from OCP.TopAbs import TopAbs_Orientation
from OCP.TopoDS import TopoDS_Shape

from modello.kernel.base.errors import listing
from modello.kernel.base.space import Vec
from modello.kernel.base.tolerances import TOUCH
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.guards import no_thickness
from modello.kernel.geometry.brep.shapes import Kind, children, compound, explore, nearest_points, position, vertex_at
from modello.kernel.geometry.brep.solid import Solid, carry_names
from modello.kernel.geometry.brep.topology import connected, edge_uses, edge_vertices
from modello.kernel.geometry.brep.validity import with_outlines

_INSIDE = TopAbs_Orientation.TopAbs_INTERNAL


def without_marks(solid: Solid) -> Solid:
    """A tool that grazes a face leaves a line or a point on it. One that no other face shares means nothing."""
    marked = [face for face in solid.faces if _marks(face)]
    if not marked:
        return solid
    uses, at = edge_uses(solid.faces), _faces_at_vertices(solid)

    def is_shared(mark: TopoDS_Shape) -> bool:
        if mark.ShapeType() == Kind.TopAbs_VERTEX:
            return len(at[hash(mark)][1]) > 1
        return any(len(uses.get(hash(edge), ())) > 1 for edge in children(mark))

    editor, images = BRepTools_ReShape(), {}
    for face in marked:
        if idle := {hash(mark) for mark in _marks(face) if not is_shared(mark)}:
            clean = with_outlines(face.shape, [part for part in children(face.shape) if hash(part) not in idle])
            editor.Replace(face.shape, clean)
            images[hash(face.shape)] = [clean]
    shape = editor.Apply(solid.shape, Kind.TopAbs_FACE)
    return Solid(shape, carry_names(shape, solid.faces, lambda face: images.get(hash(face), ())), solid.fused)


def is_film(solid: Solid) -> bool:
    """What is left between two faces that miss each other only by rounding."""
    return abs(solid.volume) < TOUCH * solid.box.diagonal**2 and abs(solid.volume) < TOUCH * solid.area


def pinched_vertex(solid: Solid, sources: Sequence[Solid]) -> None:
    """Around a vertex of a solid with real thickness, the faces form one fan."""
    if not (pinches := list(_pinches(solid))):
        return
    old = [position(vertex) for source in sources for vertex, _ in _pinches(source)]
    for vertex, faces in pinches:
        if all((position(vertex) - point).length > 1e-4 for point in old):
            names = listing(sorted({face.names[0] for face in faces}))
            raise no_thickness(f"at the point {position(vertex)}, between {names}")


def resting_ball(solid: Solid, sources: Sequence[Solid]) -> None:
    """The library sees that a sphere touches a plane only where that happens on its seam."""
    balls = [face for face in solid.faces if face.form.type == "sphere"]
    flats = [(face, frame) for face in solid.faces if balls and (frame := face.form.frame)]
    if not flats:
        return
    normals = np.array([frame.normal for _, frame in flats])
    levels = np.array([frame.origin.dot(frame.normal) for _, frame in flats])
    for ball in balls:
        assert ball.form.axis and ball.form.radius
        center = ball.form.axis.origin
        heights = normals @ center - levels
        for index in np.flatnonzero(abs(abs(heights) - ball.form.radius) < TOUCH):
            flat, frame = flats[index]
            # A ball that looks the same way as the plane blends into it.
            if (heights[index] > 0) != _is_convex(ball, center) or _in_one(sources, ball, flat):
                continue
            point = center - frame.normal * float(heights[index])
            # On the plane's outline the material only tapers to a point, as at a dimple tangent to an edge.
            if (
                _lies_on(point, flat.shape)
                and _lies_on(point, ball.shape)
                and not _lies_on(point, compound(flat.edges))
            ):
                raise no_thickness(f"at the point {point}, between {ball.names[0]} and {flat.names[0]}")


def _lies_on(point: Vec, shape: TopoDS_Shape) -> bool:
    return (nearest_points(shape, vertex_at(point))[0] - point).length < 2 * TOUCH


def _is_convex(ball: Face, center: Vec) -> bool:
    return ball.fact("convex ball", lambda: all(normal.dot(point - center) > 0 for point, normal in ball.samples(1)))


def _in_one(sources: Sequence[Solid], *faces: Face) -> bool:
    return any(all(source.planes_named(face.names[0]) for face in faces) for source in sources)


def _marks(face: Face) -> list[TopoDS_Shape]:
    def is_mark(part: TopoDS_Shape) -> bool:
        return part.ShapeType() == Kind.TopAbs_VERTEX or all(e.Orientation() == _INSIDE for e in children(part))

    if not face.fact("marked", lambda: any(map(is_mark, children(face.shape)))):
        return []
    return list(filter(is_mark, children(face.shape)))


def _faces_at_vertices(solid: Solid) -> dict[int, tuple[TopoDS_Shape, dict[Face, None]]]:
    at: dict[int, tuple[TopoDS_Shape, dict[Face, None]]] = {}
    for face in solid.faces:
        for vertex in explore(face.shape, Kind.TopAbs_VERTEX):
            at.setdefault(hash(vertex), (vertex, {}))[1][face] = None
    return at


def _pinches(solid: Solid) -> Iterator[tuple[TopoDS_Shape, list[Face]]]:
    # For each vertex, the faces of each edge that ends there, and each face that it lies in the middle of.
    spokes: dict[int, tuple[TopoDS_Shape, list[list[Face]]]] = {}
    for users in edge_uses(solid.faces).values():
        for vertex in edge_vertices(users[0][1]):
            spokes.setdefault(hash(vertex), (vertex, []))[1].append([face for face, _ in users])
    middles = set()
    for face in solid.faces:
        for mark in _marks(face):
            if mark.ShapeType() == Kind.TopAbs_VERTEX:
                spokes.setdefault(hash(mark), (mark, []))[1].append([face])
                middles.add(hash(mark))
    for key, (vertex, around) in spokes.items():
        fans = [around] if len(around) == 3 and key not in middles else connected(around, lambda faces: faces)
        if len(fans) > 1:
            yield vertex, [fan[0][0] for fan in fans]
