"""The exact material that a blend adds or removes: its section swept along a line or a circle, and ball corners."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from itertools import pairwise, permutations

from OCP.BRep import BRep_Builder, BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Curve
from OCP.BRepBuilderAPI import (
    BRepBuilderAPI_MakeEdge,
    BRepBuilderAPI_MakeFace,
    BRepBuilderAPI_MakeWire,
    BRepBuilderAPI_Sewing,
)
from OCP.BRepLib import BRepLib
from OCP.BRepSweep import BRepSweep_Prism, BRepSweep_Revol
from OCP.GC import GC_MakeArcOfCircle
from OCP.Geom import Geom_ToroidalSurface, Geom_TrimmedCurve
from OCP.GeomProjLib import GeomProjLib
from OCP.gp import gp_Ax3, gp_Pnt, gp_Sphere, gp_Vec
from OCP.ShapeFix import ShapeFix_Solid
from OCP.TopAbs import TopAbs_Orientation as Sense
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS, TopoDS_Edge, TopoDS_Face, TopoDS_Wire

from modello.kernel.base.space import ORIGIN, Frame, Placement, Vec
from modello.kernel.base.tolerances import TOUCH
from modello.kernel.geometry.brep.guards import failure
from modello.kernel.geometry.brep.shapes import ax1, ax2, built, edges_of, vec
from modello.kernel.geometry.brep.solid import Solid, carry_names
from modello.kernel.geometry.modify.blends.blend import Blend
from modello.kernel.geometry.modify.blends.cross_sections import Section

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
    spoke = move.vector(section.corner - track.origin).unit() if radius else None
    strokes = [[move.point(section.corner + point) for point in stroke] for stroke, _ in outline]
    wire, edges = _wire([_edge(stroke, spoke, track.direction) for stroke in strokes])
    face = built(BRepBuilderAPI_MakeFace(wire, True), "the blend's section")
    sweep = (
        BRepSweep_Revol(face, ax1(track), min((end - start) / radius, math.tau), True)
        if radius
        else BRepSweep_Prism(face, gp_Vec(*track.direction * (end - start)), True)
    )
    shape = sweep.Shape()
    if spoke and section.center and 10 * TOUCH < (major := _from_axis(blend, section.center)) < blend.sizes[0]:
        hub = Frame(track.origin + track.direction * section.center.dot(track.direction), track.direction, spoke)
        _as_torus(TopoDS.Face(sweep.Shape(edges[1])), hub, major, blend.sizes[0])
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
        for _ in range(60 if far is not None and _from_axis(blend, curve(1.0)) < -TOUCH else 0):
            middle = (low + high) / 2
            low, high = (middle, high) if _from_axis(blend, curve(middle)) > 0 else (low, middle)
        return curve(0.0), curve(high / 2), curve(high)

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
        return TopoDS.Face(built(BRepBuilderAPI_MakeFace(_wire([_edge(s) for s in strokes])[0], True), "the corner"))

    def lines(*points: Vec) -> list[Stroke]:
        return [(a, (a + b) * 0.5, b) for a, b in pairwise(points)]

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
    spokes = [rim[0] - center for rim in rims]
    radius, ways = spokes[0].length, [spoke.unit() for spoke in spokes]
    for pole, first, second in permutations(ways):
        if abs(pole.dot(first)) + abs(pole.dot(second)) < 1e-9 and pole.dot(first.cross(second)) > 0:
            # Two meridians and the equator, which need no approximation.
            ball = gp_Sphere(gp_Ax3(ax2(Frame(center, pole, first))), radius)
            return BRepBuilderAPI_MakeFace(ball, 0, math.radians(first.degrees_to(second)), 0, math.pi / 2).Face()
    if ways[0].dot(ways[1].cross(ways[2])) < 0:
        rims = [rim[::-1] for rim in rims[::-1]]
    middle = sum((rim[1] - center for rim in rims), ORIGIN).unit()  # the poles and the seam stay clear of it
    ball = gp_Sphere(gp_Ax3(ax2(Frame(center, (ways[1] - ways[2]).across(middle).unit(), -middle))), radius)
    wire, edges = _wire([_edge(rim) for rim in rims])
    patch = BRepBuilderAPI_MakeFace(ball, wire, False).Face()
    for edge in edges:
        low, high = BRep_Tool.Range_s(edge)
        curve = Geom_TrimmedCurve(BRep_Tool.Curve_s(edge, 0.0, 0.0), low, high)
        trace = GeomProjLib.Curve2d_s(curve, low, high, BRep_Tool.Surface_s(patch), 1e-8)
        BRep_Builder().UpdateEdge(edge, trace, patch, TOUCH)
    BRepLib.UpdateTolerances_s(patch)
    return patch


def _edge(stroke: Sequence[Vec], u: Vec | None = None, v: Vec | None = None) -> TopoDS_Edge:
    """An arc's angle is counted from `u` towards `v`, if they are given."""
    start, via, end = stroke
    if (via - start).across((end - start).unit()).length < 1e-8:
        return BRepBuilderAPI_MakeEdge(gp_Pnt(*start), gp_Pnt(*end)).Edge()
    arc = BRepBuilderAPI_MakeEdge(GC_MakeArcOfCircle(gp_Pnt(*start), gp_Pnt(*via), gp_Pnt(*end)).Value()).Edge()
    if u is None or v is None:
        return arc
    circle, normal = BRepAdaptor_Curve(arc).Circle(), u.cross(v)
    circle.SetPosition(ax2(Frame(vec(circle.Location()), normal, u)))
    start, end = (start, end) if (via - start).cross(end - via).dot(normal) > 0 else (end, start)
    return BRepBuilderAPI_MakeEdge(circle, gp_Pnt(*start), gp_Pnt(*end)).Edge()


def _wire(loose: Sequence[TopoDS_Edge]) -> tuple[TopoDS_Wire, list[TopoDS_Edge]]:
    """Also its edges, which the library replaces as it joins them."""
    maker, edges = BRepBuilderAPI_MakeWire(), []
    for edge in loose:
        maker.Add(edge)
        edges.append(maker.Edge())
    return TopoDS.Wire(built(maker, "the blend's section")), edges


def _as_torus(face: TopoDS_Face, hub: Frame, major: float, minor: float) -> None:
    """The library calls a torus whose tube crosses its axis free-form. The parameters are the same either way."""
    torus, builder = Geom_ToroidalSurface(gp_Ax3(ax2(hub)), major, minor), BRep_Builder()
    for edge in edges_of(face):
        uses = [TopoDS.Edge(edge.Oriented(way)) for way in (Sense.TopAbs_FORWARD, Sense.TopAbs_REVERSED)]
        own = TopoDS.Face(face.Oriented(Sense.TopAbs_FORWARD))
        there, back = (BRep_Tool.CurveOnSurface_s(use, own, 0.0, 0.0) for use in uses)
        if BRep_Tool.IsClosed_s(edge, face):
            builder.UpdateEdge(uses[0], there, back, torus, TopLoc_Location(), 0.0)
        else:
            builder.UpdateEdge(edge, there, torus, TopLoc_Location(), 0.0)
    builder.UpdateFace(face, torus, TopLoc_Location(), BRep_Tool.Tolerance_s(face))
