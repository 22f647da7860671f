"""What a wall is, point by point: the definition that shells are built to and checked against."""

from collections.abc import Collection, Iterator
from functools import cached_property

from OCP.BRepAdaptor import BRepAdaptor_Curve
from OCP.TopoDS import TopoDS_Edge

from modello.kernel.base.space import Box, Vec
from modello.kernel.base.tolerances import TOUCH
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.shapes import box_of, position
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.brep.topology import edge_vertices, topology_of
from modello.kernel.geometry.modify.offsets.projectors import Boxes, Gauge, nearest_on


class Crease:
    """An edge of a walled face. `gapes` where the two faces' walls part, leaving a corner to fill; None if smooth."""

    def __init__(self, edge: TopoDS_Edge, face: Face, other: Face, gapes: bool | None, opens: bool) -> None:
        self.edge, self.face, self.other, self.gapes, self.opens = edge, face, other, gapes, opens

    @cached_property
    def curve(self) -> BRepAdaptor_Curve:
        return BRepAdaptor_Curve(self.edge)

    @cached_property
    def reach(self) -> float:
        """How far from the edge the moved surfaces meet, in wall thicknesses."""
        if self.gapes is None:
            return 1.0
        cosines = [
            self.face.normal_on(self.edge, at).dot(self.other.normal_on(self.edge, at)) for at in (0.1, 0.5, 0.8)
        ]
        return max(max(1 - c * c if self.opens else (1 + c) / 2, 1e-6) ** -0.5 for c in cosines)


class Wall:
    """All within `thickness` behind a solid's faces (or before them, if `outward`), with the corners filled sharp.

    The `opened` faces get no wall, and their surfaces cut off the walls beside them.
    """

    def __init__(self, solid: Solid, opened: Collection[Face], thickness: float, outward: bool) -> None:
        self.solid, self.opened, self.thickness, self.outward = solid, opened, thickness, outward
        self.sign = 1 if outward else -1
        self.kept = [face for face in solid.faces if face not in opened]
        self.gauges = {face: Gauge(face) for face in solid.faces}
        self.boxes = Boxes([face.box for face in self.kept])
        self.creases = list(self._creases())
        self.cut_off: dict[Face, list[Crease]] = {}
        for crease in self.creases:
            if crease.opens and crease.gapes:
                self.cut_off.setdefault(crease.face, []).append(crease)

    def depth(self, face: Face, point: Vec) -> float:
        """From a face's surface, into its wall."""
        return self.gauges[face].foot(point).height * self.sign

    def holds(self, point: Vec, thickness: float) -> bool:
        """Whether a wall of this thickness surely holds the point."""
        return self.face_over(point, thickness) is not None or self.fills_corner(point, thickness)

    def fills_corner(self, point: Vec, thickness: float) -> bool:
        """Whether the point lies where the walls of this thickness part. Slivers at some vertices are missed."""
        return any(self._in_mitre(crease, point, thickness) for crease in self._mitres_near(point)) or any(
            self._in_corner(place, faces, point, thickness) for place, faces in self._corners
        )

    def may_hold(self, point: Vec) -> bool:
        """Errs the other way: it also counts all that is near a filled corner."""
        return self.face_over(point, self.thickness) is not None or any(
            (nearest_on(crease.curve, point)[0] - point).length < 1.5 * crease.reach * self.thickness
            for crease in self._mitres_near(point)
        )

    def face_over(self, point: Vec, thickness: float) -> Face | None:
        """A face that the point lies squarely behind, less than `thickness` deep."""
        for index in self.boxes.within(thickness, point):
            gauge = self.gauges[face := self.kept[index]]
            foot = gauge.foot(point)
            if TOUCH < foot.height * self.sign < thickness and gauge.covers(foot) and not self._is_cut_off(face, point):
                return face
        return None

    def _is_cut_off(self, face: Face, point: Vec) -> bool:
        return any(
            self.depth(crease.other, point) > -TOUCH
            and (nearest_on(crease.curve, point)[0] - point).length < 1.5 * self.thickness
            for crease in self.cut_off.get(face, ())
        )

    def _creases(self) -> Iterator[Crease]:
        topology = topology_of(self.solid)
        for entity in topology.edges:
            gapes = None if entity.convex is None else entity.convex == self.outward
            for edge in entity.shapes:
                face, other = sorted((face for face, _ in topology.uses_of(edge)), key=lambda f: f in self.opened)
                if face not in self.opened:
                    yield Crease(edge, face, other, gapes, other in self.opened)

    @cached_property
    def _mitres(self) -> tuple[list[Crease], Boxes]:
        creases = [c for c in self.creases if c.gapes or (c.opens and c.gapes is not None)]
        boxes = []
        for crease in creases:
            box, room = box_of(crease.edge), Vec(1, 1, 1) * (1.5 * crease.reach * self.thickness)
            boxes.append(Box(box.low - room, box.high + room))
        return creases, Boxes(boxes)

    def _mitres_near(self, point: Vec) -> list[Crease]:
        creases, boxes = self._mitres
        return [creases[index] for index in boxes.within(TOUCH, point)]

    def _in_mitre(self, crease: Crease, point: Vec, thickness: float) -> bool:
        depth, other_depth = self.depth(crease.face, point), self.depth(crease.other, point)
        if crease.opens:
            if not (0 < depth < thickness and (other_depth < 0) == crease.gapes):
                return False
        elif max(depth, other_depth) >= thickness:
            return False
        place, square = nearest_on(crease.curve, point)
        apart = (point - place) * self.sign
        if not square or apart.length > 1.5 * crease.reach * thickness:
            return False
        first, second = (self.gauges[face].foot(place).normal for face in (crease.face, crease.other))
        if not crease.opens and max(apart.dot(first), apart.dot(second)) >= thickness:
            return False  # a round face may give way to a flat one before its surface has curved this far
        past_face = (apart.dot(second.across(first)) > 0) == crease.gapes
        return past_face and (crease.opens or apart.dot(first.across(second)) > 0)

    @cached_property
    def _corners(self) -> list[tuple[Vec, list[Face]]]:
        """The vertices at which every wall parts from every other, as in the corner of a pocket."""
        if not any(crease.gapes for crease in self.creases):
            return []
        gapes: dict[int, list[Crease]] = {}
        for crease in self.creases:
            for vertex in edge_vertices(crease.edge):
                gapes.setdefault(hash(vertex), []).append(crease)
        return [
            (position(vertex.shape), list({face: None for c in creases for face in (c.face, c.other)}))
            for vertex in topology_of(self.solid).vertices
            if len(creases := gapes.get(hash(vertex.shape), [])) > 2 and all(c.gapes and not c.opens for c in creases)
        ]

    def _in_corner(self, place: Vec, faces: list[Face], point: Vec, thickness: float) -> bool:
        return (point - place).length < 4 * thickness and all(0 < self.depth(f, point) < thickness for f in faces)
