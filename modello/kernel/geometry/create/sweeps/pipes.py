"""Sweeps a profile along a path, a leg at a time, so that straight legs and arcs keep their exact surfaces."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise

from OCP.BRepBuilderAPI import BRepBuilderAPI_Sewing

from modello.kernel.base.errors import ModelloError
from modello.kernel.base.space import Frame, Vec
from modello.kernel.geometry.brep import guards
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.solid import Solid, carry_names
from modello.kernel.geometry.create.profiles import Region
from modello.kernel.geometry.create.sweeps import mitres, pipe_guards
from modello.kernel.geometry.create.sweeps.legs import Run
from modello.kernel.geometry.create.sweeps.motions import wrong_volume
from modello.kernel.geometry.create.sweeps.paths import Path, inverse, reversal
from modello.kernel.geometry.create.sweeps.space_loops import Outline, Profile
from modello.kernel.geometry.create.sweeps.wall_patches import enclosed

_GAP = 5e-4  # mm; the most that sewing may bridge where a path is almost smooth


def swept(
    name: str, regions: Sequence[Region], frame: Frame, path: Path, backwards: bool | None = None
) -> tuple[list[Solid], bool]:
    """Each region, carried along the whole path both ways from where the path passes through its plane.

    Also whether it starts at the path's end, as by default it does if the profile is there.
    """
    drawn = [Profile(region, Outline.of(region, frame.normal)) for region in regions]
    whole = sum(profile.outline.area for profile in drawn)
    center = sum((p.outline.center * (p.outline.area / whole) for p in drawn), Vec(0, 0, 0))
    plane, named = Frame.at(center, frame.normal), len(path.legs) > 1
    if len(path.legs) > 1 or not (path.closed and path.legs[0].strand.axis):
        path = Path([piece for leg in path.legs for piece in leg.pieces()])
    index, t = path.station(plane)
    if backwards is None:
        backwards = (index, t) == (len(path.legs) - 1, 1) and not path.closed
    if backwards:
        path, index, t = path.reversed(), len(path.legs) - 1 - index, 1 - t
    pipe_guards.profile_along_the_path(frame.normal, path.legs[index].heading(t))
    back = inverse(path.carriages[index].then(path.legs[index].motion(t)))
    plans = [_runs(name, profile.placed(back), path, named) for profile in drawn]
    for run in (run for runs, _ in plans for run in runs):
        pipe_guards.overrun_leg(run)
    pipe_guards.self_crossing([runs for runs, _ in plans], path.closed)
    return [_joined(name, runs, path, gap) for runs, gap in plans], backwards


def _runs(name: str, profile: Profile, path: Path, named: bool) -> tuple[list[Run], float]:
    """Each leg with the planes that end it, and the widest gap that this leaves between two legs."""
    runs = [
        Run(name, leg, profile.placed(carriage), f",{leg.strand.id}" * named)
        for leg, carriage in zip(path.legs, path.carriages, strict=False)
    ]
    for run in runs:
        pipe_guards.tight_bend(run)
    gap, reach = 0.0, profile.outline.reach(path.legs[0].strand.at(0))
    for before, after in pairwise(runs + runs[:1] * path.closed):
        reversal(before.leg, after.leg)
        inward, outward = before.leg.heading(1), after.leg.heading(0)
        kink = math.radians(inward.degrees_to(outward))
        square = profile.outline.normal.is_parallel(path.legs[0].heading(0))
        if kink * reach < 1e-7:
            continue
        if before.leg.is_straight and after.leg.is_straight:
            before.end = after.start = Frame.at(after.leg.strand.at(0), (inward + outward).unit())
        elif kink * reach < _GAP / 10:
            gap = max(gap, kink * reach)
        elif kink**2 * reach < _GAP and square and (before.leg.is_straight or after.leg.is_straight):
            # The straight leg is cut to the curved one's end, which it then fits to second order.
            gap = max(gap, kink**2 * reach)
            if before.leg.is_straight:
                before.end = Frame.at(after.leg.strand.at(0), outward)
            else:
                after.start = Frame.at(after.leg.strand.at(0), inward)
        else:
            mitres.mitre(before, after)
            gap = max(gap, 2e-5)
    return runs, gap


def _joined(name: str, runs: Sequence[Run], path: Path, gap: float) -> Solid:
    solid = runs[0].solid if len(runs) == 1 else _sewn(name, runs, path.closed, 2 * gap + 1e-5)
    try:
        guards.checked(solid)
    except ModelloError:
        pipe_guards.twisted_return(path)
        raise
    wrong_volume(solid, sum(run.volume for run in runs), gap * solid.area + sum(run.doubt for run in runs))
    return solid


def _sewn(name: str, runs: Sequence[Run], closed: bool, tolerance: float) -> Solid:
    def named(run: Run, role: str) -> list[Face]:
        return [face for face in run.solid.faces if face.names[0].startswith(f"{name}.{role}")]

    faces = [] if closed else named(runs[0], "start") + named(runs[-1], "end")
    faces += [face for run in runs for face in named(run, "side(")]
    sewing = BRepBuilderAPI_Sewing(tolerance)
    for face in faces:
        sewing.Add(face.shape)
    sewing.Perform()
    # Sewing changes edges in place, so nothing known about the legs' faces is passed on.
    fresh = [Face(face.shape, face.names) for face in faces]
    return enclosed(carry_names(sewing.SewedShape(), fresh, lambda shape: [sewing.Modified(shape)]))
