"""A draft built from cells, for where the library's own fails, as it does when a hole crosses a seam."""

import math
from collections.abc import Iterator, Mapping

from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeEdge
from OCP.gp import gp_Circ, gp_Pnt
from OCP.TopoDS import TopoDS_Shape

from modello.kernel.base.space import Frame, Vec
from modello.kernel.geometry.brep import guards
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.shapes import ax2
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.modify.offsets import draft_guards, draft_surfaces, offset_surfaces
from modello.kernel.geometry.modify.offsets.cells import Sheet, enclosed
from modello.kernel.geometry.modify.offsets.projectors import Gauge, bulges, extent, neutral_radius

Pulls = Mapping[Face, Frame]  # for each face, the neutral plane with its normal towards that face
_MOST_FACES = 120  # every face takes part, so the cost soon outgrows the chance of success


def rebuilt(solid: Solid, pulls: Pulls, angle: float) -> Solid:
    if len(solid.faces) > _MOST_FACES:
        raise guards.failure(f"The geometry library could not build a draft of {angle:g}°.")
    slope, gauges = math.tan(math.radians(angle)), {face: Gauge(face) for face in solid.faces}
    reach = max(extent(face.shape, pull).high.z for face, pull in pulls.items())
    margin = 2.13 * reach * abs(slope) + 0.013 * solid.box.diagonal
    leaning = {face: _leaning(face, pull, slope, margin) for face, pull in pulls.items()}
    new_gauges = {face: Gauge(Face(shape, ())) for face, shape in leaning.items()}

    def is_material(point: Vec) -> bool:
        for face, gauge in new_gauges.items():
            old, new = gauges[face].foot(point), gauge.foot(point)
            if old.height * new.height < 0 and gauges[face].covers(old):
                return new.height < 0
        return solid.contains(point) is True

    def all_sheets() -> Iterator[Sheet]:
        for face in solid.faces:
            for shape in [leaning[face]] if face in pulls else offset_surfaces.moved(gauges[face], 0.0, margin, ()):
                yield Sheet(Face(shape, face.names), face.shape)

    result = guards.only(enclosed(list(all_sheets()), lambda points: 2 * sum(map(is_material, points)) > len(points)))
    draft_guards.changed_layout(solid, result)
    for face in result.faces:
        before = min(
            (old for old in solid.faces if old.names[0] in face.names),
            key=lambda old: (old.box.center - face.box.center).length,
        )
        if before in pulls:
            draft_guards.wrong_slope(face, pulls[before], angle)
            draft_guards.off_the_neutral_line(face, before, pulls[before])
        else:
            draft_guards.stray_face(face, before)
    return Solid(result.shape, result.faces, solid.fused)


def _leaning(face: Face, pull: Frame, slope: float, margin: float) -> TopoDS_Shape:
    """The face's new surface, from the neutral plane to past the face's far end."""
    axis = face.form.axis
    assert axis
    height = extent(face.shape, pull).high.z + margin
    if face.form.type == "plane":
        outward, uphill = axis.direction.across(pull.normal).unit(), pull.normal.across(axis.direction)
        start = axis.origin - uphill * (pull.height(axis.origin) / uphill.dot(pull.normal))
        line = Frame(start, pull.normal, outward.cross(pull.normal))
        box = extent(face.shape, line)
        ends = (gp_Pnt(*line.point(u, 0)) for u in (box.low.x - margin, box.high.x + margin))
        edge = BRepBuilderAPI_MakeEdge(*ends).Edge()
    else:
        # Its seam goes where the library's own would not, at no round angle.
        around = Frame(pull.point(*pull.uv(axis.origin)), pull.normal, (pull.u * 0.83 + pull.v * 0.56).unit())
        edge = BRepBuilderAPI_MakeEdge(gp_Circ(ax2(around), neutral_radius(face, pull))).Edge()
        outward = around.u * (-1 if bulges(face) else 1)
    return draft_surfaces.ramp(edge, outward, pull.normal * height, -slope * height, 0, 0)[0]
