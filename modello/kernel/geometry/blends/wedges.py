"""The exact material that a blend adds or removes: its section swept along a line or a circle, and ball corners."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

from OCP.BRepBuilderAPI import (
    BRepBuilderAPI_MakeEdge,
    BRepBuilderAPI_MakeFace,
    BRepBuilderAPI_MakeWire,
    BRepBuilderAPI_Sewing,
)
from OCP.BRepSweep import BRepSweep_Prism, BRepSweep_Revol
from OCP.GC import GC_MakeArcOfCircle
from OCP.gp import gp_Ax3, gp_Pnt, gp_Sphere, gp_Vec
from OCP.ShapeFix import ShapeFix_Face, ShapeFix_Solid
from OCP.TopoDS import TopoDS, TopoDS_Edge, TopoDS_Face, TopoDS_Wire

from modello.kernel.geometry.blends.blend import Blend
from modello.kernel.geometry.blends.sections import Section
from modello.kernel.geometry.guards import failure
from modello.kernel.geometry.shapes import ax1, ax2, built
from modello.kernel.geometry.solid import Solid, carry_names
from modello.kernel.limits import TOUCH
from modello.kernel.space import ORIGIN, Frame, Placement, Vec

# A tool's faces that must not show in the result. No feature's face can have such a name.
FLANKS, CAP = ("<first flank>", "<second flank>"), "<cap>"
Stroke = tuple[Vec, Vec, Vec]  # a line or an arc, by its start, a point on it and its end


def wedge(blend: Blend, start: float, end: float, caps: Sequence[Sequence[str]]) -> Solid:
    """Between two distances from the edge's start, with the names of the faces that close it there."""
    section, track = blend.section(), blend.track
    assert section and track
    back = start - blend.length / 2
    radius = blend.form.radius
    move = (
        Placement.rotation(track, math.degrees(back / radius))
        if radius
        else Placement.translation(track.direction * back)
    )
    outline = _outline(blend, section)
    wire, edges = _wire([[move.point(section.corner + point) for point in stroke] for stroke, _ in outline])
    face = built(BRepBuilderAPI_MakeFace(wire, True), "the blend's section")
    sweep = (
        BRepSweep_Revol(face, ax1(track), min((end - start) / radius, math.tau), True)
        if radius
        else BRepSweep_Prism(face, gp_Vec(*track.direction * (end - start)), True)
    )
    shape = sweep.Shape()
    born = [(sweep.Shape(edge), name) for edge, (_, names) in zip(edges, outline, strict=True) for name in names]
    born += [(cap, n) for cap, names in zip((sweep.FirstShape(), sweep.LastShape()), caps, strict=True) for n in names]
    return Solid(shape, carry_names(shape, born=born))


def past_axis(blend: Blend) -> int | None:
    """The side, if any, on which a blend reaches past the centre of its round edge."""
    section = blend.section()
    if not (section and blend.track and blend.form.radius):
        return None
    return next((side for side in (0, 1) if _from_axis(blend, section.contacts[side]) < -TOUCH), None)


def _from_axis(blend: Blend, offset: Vec) -> float:
    section, track = blend.section(), blend.track
    assert section and track
    spoke = section.corner - track.origin
    return spoke.length + offset.dot(spoke.unit())


def _outline(blend: Blend, section: Section) -> list[tuple[Stroke, Sequence[str]]]:
    """Round a corner tighter than the blend it stops at the axis, where the blends on either side take over."""
    far = past_axis(blend)
    near = 0 if far is None else 1 - far

    def stroke(curve: Callable[[float], Vec]) -> Stroke:
        low, high = 0.0, 1.0
        for _ in range(60 if _from_axis_if_round(curve(1.0)) < -TOUCH else 0):
            middle = (low + high) / 2
            low, high = (middle, high) if _from_axis(blend, curve(middle)) > 0 else (low, middle)
        return curve(0.0), curve(high / 2), curve(high)

    def _from_axis_if_round(point: Vec) -> float:
        return 0.0 if far is None else _from_axis(blend, point)

    first = stroke(lambda at: section.on_side(near, at))
    across = stroke(lambda at: section.on_blend(1 - at if near else at))
    second = stroke(lambda at: section.on_side(1 - near, at))[::-1]
    axis = [] if far is None else [((across[2], (across[2] + second[0]) * 0.5, second[0]), [CAP])]
    return [(first, [FLANKS[near]]), (across, blend.names), *axis, (second, [FLANKS[1 - near]])]


def corner_piece(
    apex: Vec, feet: Sequence[Vec], contacts: Sequence[Vec], center: Vec | None, names: Sequence[str]
) -> Solid:
    """Where three blends meet: a ball's patch about `center`, or a flat facet, between the contacts on three faces.

    The blend of the edge on which foot i lies runs between the two contacts other than i.
    """

    def rim(a: Vec, b: Vec) -> Stroke:
        middle = (a + b) * 0.5
        return a, middle if center is None else center + (middle - center).unit() * (a - center).length, b

    def flat(*strokes: Stroke) -> TopoDS_Face:
        return TopoDS.Face(built(BRepBuilderAPI_MakeFace(_wire(strokes)[0], True), "the corner"))

    def lines(*points: Vec) -> list[Stroke]:
        return [(a, (a + b) * 0.5, b) for a, b in zip(points, points[1:], strict=False)]

    rims = [rim(contacts[i - 2], contacts[i - 1]) for i in range(3)]
    patch = flat(*rims) if center is None else _ball_patch(center, rims)
    sewing = BRepBuilderAPI_Sewing(TOUCH)
    sewing.Add(patch)
    for i in range(3):
        sewing.Add(flat(rims[i], *lines(contacts[i - 1], feet[i], contacts[i - 2])))
        sewing.Add(flat(*lines(apex, feet[i - 2], contacts[i], feet[i - 1], apex)))
    sewing.Perform()
    if sewing.NbFreeEdges():
        raise failure("The geometry library could not close the corner.")
    shape = ShapeFix_Solid().SolidFromShell(TopoDS.Shell(sewing.SewedShape()))
    return Solid(shape, carry_names(shape, born=[(sewing.Modified(patch), name) for name in names], rest=CAP))


def _ball_patch(center: Vec, rims: Sequence[Stroke]) -> TopoDS_Face:
    """On a sphere whose poles and seam lie clear of it."""
    first, second, third = (rim[0] - center for rim in rims)
    if first.dot(second.cross(third)) < 0:
        rims = [rim[::-1] for rim in rims[::-1]]
    middle = sum((rim[1] - center for rim in rims), ORIGIN).unit()
    up = (second - third).across(middle).unit()
    ball = gp_Sphere(gp_Ax3(ax2(Frame(center, up, -middle))), first.length)
    mender = ShapeFix_Face(BRepBuilderAPI_MakeFace(ball, _wire(rims)[0], True).Face())
    mender.FixAddNaturalBoundMode = 0
    mender.Perform()
    return mender.Face()


def _wire(strokes: Sequence[Sequence[Vec]]) -> tuple[TopoDS_Wire, list[TopoDS_Edge]]:
    maker, edges = BRepBuilderAPI_MakeWire(), []
    for start, via, end in strokes:
        if (via - start).across((end - start).unit()).length < 1e-8:
            edge = BRepBuilderAPI_MakeEdge(gp_Pnt(*start), gp_Pnt(*end))
        else:
            edge = BRepBuilderAPI_MakeEdge(GC_MakeArcOfCircle(gp_Pnt(*start), gp_Pnt(*via), gp_Pnt(*end)).Value())
        maker.Add(TopoDS.Edge(built(edge, "the blend's section")))
        edges.append(maker.Edge())
    return TopoDS.Wire(built(maker, "the blend's section")), edges
