"""Checks a draft by measuring its faces, whatever built it."""

import math
from collections.abc import Iterable, Mapping

from OCP.BRep import BRep_Builder
from OCP.BRepClass3d import BRepClass3d, BRepClass3d_SolidClassifier
from OCP.gp import gp_Pnt
from OCP.TopAbs import TopAbs_State
from OCP.TopoDS import TopoDS, TopoDS_Solid

from modello.kernel.base.errors import listing
from modello.kernel.base.space import Frame
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.guards import failure
from modello.kernel.geometry.brep.shapes import children, position, vertices_of
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.brep.topology import topology_of
from modello.kernel.geometry.modify.offsets.projectors import Boxes, Gauge, approach

_SLACK = 1e-4  # mm, and radians


def wrong_slope(face: Face, pull: Frame, angle: float) -> None:
    """All of the face leans by the angle from the direction of pull."""
    for point, normal in face.samples(3):
        if abs(normal.dot(pull.normal) - math.sin(math.radians(angle))) > (
            _SLACK if face.form.type == "spline" else 1e-7
        ):
            raise failure(f"The geometry library did not give {face.names[0]} the angle near {point}.")


def off_the_neutral_line(face: Face, before: Face, pull: Frame) -> None:
    """Straight down the slope, the new surface meets the old one in the neutral plane, and looks the same way."""
    gauge = Gauge(before)
    for point, normal in face.samples(3):
        slope = pull.normal.across(normal)
        foot = gauge.foot(point - slope * (pull.height(point) / slope.dot(pull.normal)))
        if abs(foot.height) > _SLACK or foot.normal.across(pull.normal).dot(normal) <= 0:
            raise failure(f"Face {face.names[0]} would not pass through its line in the neutral plane.")


def stray_face(face: Face, before: Face) -> None:
    """A face that was not drafted stays on its surface, and looks the same way."""
    gauge = Gauge(before)
    for point, normal in face.samples(1):
        foot = gauge.foot(point)
        if abs(foot.height) > _SLACK or foot.normal.dot(normal) < 0.99:
            raise failure(f"The geometry library moved {face.names[0]}, which was to stay.")


def crossing_faces(solid: Solid, changed: Iterable[Face]) -> None:
    """A changed face touches only those with which it shares a vertex."""
    boxes = Boxes([face.box for face in solid.faces])
    corners: Mapping[Face, set[int]] = {face: set(map(hash, vertices_of(face.shape))) for face in solid.faces}
    done = set()
    for face in changed:
        done.add(face)
        for other in (solid.faces[index] for index in boxes.within(1e-6, face.box.low, face.box.high)):
            if other not in done and corners[face].isdisjoint(corners[other]):
                here, gap = approach(face, other)
                if gap < 1e-6:
                    raise failure(f"Face {face.names[0]} would run into {other.names[0]} near {here}.")


def changed_layout(before: Solid, after: Solid) -> None:
    """The same faces meet as before."""
    old, new = ({edge.aliases[0] for edge in topology_of(solid).edges} for solid in (before, after))
    if old != new or len(topology_of(before).faces) != len(topology_of(after).faces):
        raise failure(f"The draft would add or remove edges: {listing(sorted(old ^ new))}.")


def escaped_cavity(solid: Solid) -> None:
    """A face has not swept right past a sealed cavity."""
    shells = list(children(solid.shape))
    if len(shells) == 1:
        return
    outer, hull, builder = BRepClass3d.OuterShell_s(TopoDS.Solid(solid.shape)), TopoDS_Solid(), BRep_Builder()
    if outer.IsNull():
        raise failure("The draft would turn the body inside out.")
    builder.MakeSolid(hull)
    builder.Add(hull, outer)
    for place in (position(vertices_of(shell)[0]) for shell in shells if not shell.IsSame(outer)):
        if BRepClass3d_SolidClassifier(hull, gp_Pnt(*place), 1e-7).State() != TopAbs_State.TopAbs_IN:
            raise failure(f"The sealed cavity near {place} would be left outside the body.")
