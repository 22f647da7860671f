"""Sweeps along paths with a sharp corner beside a curve, where no plane can be the mitre and walls must be met."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise

from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeEdge, BRepBuilderAPI_MakeWire, BRepBuilderAPI_TransitionMode
from OCP.BRepOffsetAPI import BRepOffsetAPI_MakePipeShell
from OCP.gp import gp_Dir
from OCP.TopoDS import TopoDS, TopoDS_Shape, TopoDS_Wire

from modello.kernel.geometry import booleans, guards
from modello.kernel.geometry.face import Face
from modello.kernel.geometry.shapes import built, children, listed
from modello.kernel.geometry.solid import Solid, carry_names
from modello.kernel.geometry.sweeps.motions import wrong_volume
from modello.kernel.geometry.sweeps.outlines import span
from modello.kernel.geometry.sweeps.runs import Run


def mitred(name: str, runs: Sequence[Run], closed: bool) -> Solid:
    expected, slack = _volume(runs, closed)
    spine = BRepBuilderAPI_MakeWire()
    for run in runs:
        spine.Add(BRepBuilderAPI_MakeEdge(run.leg.strand.curve, run.leg.strand.low, run.leg.strand.high).Edge())
    solid, *bores = [_pipe(name, runs, spine.Wire(), loop) for loop in children(runs[0].profile.region.face)]
    if bores:
        (solid,) = booleans.combine(solid, bores, "cut")
    wrong_volume(solid, expected, slack)
    return solid


def _pipe(name: str, runs: Sequence[Run], spine: TopoDS_Wire, loop: TopoDS_Shape) -> Solid:
    maker = BRepOffsetAPI_MakePipeShell(spine)
    maker.SetMode(gp_Dir(*next(run.leg.normal for run in runs if run.leg.normal)))
    maker.SetTransitionMode(BRepBuilderAPI_TransitionMode.BRepBuilderAPI_RightCorner)
    maker.Add(loop, TopoDS.Vertex(next(children(next(children(spine))))), False, False)
    built(maker, "the corner between a curve and the next leg")
    maker.MakeSolid()
    shape, own = maker.Shape(), set(map(hash, children(loop)))
    born = [(maker.FirstShape(), f"{name}.start"), (maker.LastShape(), f"{name}.end")]
    for edge, curve in sorted(runs[0].profile.region.edges, key=lambda pair: pair[1]):
        if hash(edge) in own:
            born += [(wall, _owner(wall, runs, curve).side(curve)) for wall in listed(maker.Generated(edge))]
    return guards.checked(Solid(shape, carry_names(shape, born=born)))


def _owner(wall: TopoDS_Shape, runs: Sequence[Run], curve: str) -> Run:
    """The leg whose own wall, made alone, lies nearest."""
    center = Face(wall, ()).area.center
    return min(
        ((run, face) for run in runs for face in run.solid.faces if face.names[0] == run.side(curve)),
        key=lambda pair: (pair[1].area.center - center).length,
    )[0]


def _volume(runs: Sequence[Run], closed: bool) -> tuple[float, float]:
    """As if each corner were between straight legs, and the most that their curving can change that."""
    volume, slack, taken = sum(run.volume for run in runs), 0.0, dict.fromkeys(map(id, runs), 0.0)
    for before, after in pairwise([*runs, *runs[:closed]]):
        inward, outward, corner = before.leg.heading(1), after.leg.heading(0), after.leg.strand.at(0)
        if before.end or after.start or (angle := math.radians(inward.degrees_to(outward))) < 1e-7:
            continue
        inside, outline, lean = (-inward).across(outward).unit(), after.outline, math.tan(angle / 2)
        area = outline.area * outline.normal.dot(outward)
        volume -= 2 * lean * area * inside.dot(outline.center - corner)
        low, high = span(after.profile.region.face, corner, inside)
        curving = max(abs(before.leg.curvature(1)), abs(after.leg.curvature(0)))
        slack += area * max(-low, high) ** 2 * curving * lean * (1 + lean) ** 2
        for run in (before, after):
            taken[id(run)] += lean * max(high, 0)
            if taken[id(run)] >= (length := run.leg.strand.length):
                raise guards.failure(
                    f"The path's {run.leg.strand.id} is too short for this profile: the mitre at {corner} needs "
                    f"{taken[id(run)]:.4g} of its {length:.4g}."
                )
    return volume, slack + 1e-4 * volume
