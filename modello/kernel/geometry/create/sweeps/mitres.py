"""Sharp corners beside a curve. No plane is the mitre there, since the two legs' walls meet along a bent surface."""

from __future__ import annotations

import math

import numpy as np
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeFace

from modello.kernel.base.space import Vec
from modello.kernel.geometry.brep.guards import failure
from modello.kernel.geometry.brep.nurbs import Basis, accuracy, fit
from modello.kernel.geometry.create.sweeps.legs import Knife, Run
from modello.kernel.geometry.create.sweeps.nets import Net
from modello.kernel.geometry.create.sweeps.paths import Leg
from modello.kernel.geometry.create.sweeps.space_loops import span


def mitre(before: Run, after: Run) -> None:
    """Gives both runs the surface on which their offsets meet, at every distance from the path."""
    normal, corner = before.leg.normal or after.leg.normal, after.leg.strand.at(0)
    assert normal
    inward, outward, outline = before.leg.heading(1), after.leg.heading(0), after.outline
    if not outline.normal.is_parallel(outward):
        raise failure(f"The corner at {corner} is beside a curve, so the profile must be at right angles to the path.")
    side, face = normal.cross(outward), after.profile.region.face
    (low, high), (bottom, top) = span(face, corner, side), span(face, corner, normal)
    low, high = low - 0.03 * (high - low), high + 0.03 * (high - low)
    lean = math.tan(math.atan2(inward.cross(outward).dot(normal), inward.dot(outward)) / 2)

    def meeting(share: float) -> tuple[float, float, Vec]:
        return _meeting(before.leg, after.leg, normal, low + share * (high - low), lean)

    error = accuracy(high - low)
    across, poles = fit(lambda share: np.array(meeting(share)[2]), (), error)
    rows = np.array([poles + normal * height for height in (2 * bottom - top, 2 * top - bottom)])
    surface = BRepBuilderAPI_MakeFace(Net(rows, across, Basis(1), error).spline(), 1e-7).Face()
    ends, starts, _ = zip(*(meeting(step / 8) for step in range(9)), strict=True)
    spare = 0.1 * (high - low)
    before.knives[1] = Knife(surface, min(ends), max(ends) + spare / before.leg.strand.velocity(1).length)
    after.knives[0] = Knife(surface, max(starts), min(starts) - spare / after.leg.strand.velocity(0).length)
    # As between straight legs, and the most that their curving can change that.
    after.gain = -2 * lean * outline.area * side.dot(outline.center - corner)
    curving = max(abs(before.leg.curvature(1)), abs(after.leg.curvature(0)))
    after.doubt = outline.area * max(-low, high) ** 2 * curving * abs(lean) * (1 + abs(lean)) ** 2 * 2


def _meeting(before: Leg, after: Leg, normal: Vec, offset: float, lean: float) -> tuple[float, float, Vec]:
    """Where the legs' parallels at one offset cross, by Newton's method: the place on each leg, and the point."""

    def parallel(leg: Leg, t: float) -> tuple[Vec, Vec]:
        point = leg.strand.at(t) + normal.cross(leg.heading(t)) * offset
        return point, leg.strand.velocity(t) * (1 - offset * leg.curvature(t))

    s = 1 - offset * lean / before.strand.velocity(1).length
    t = offset * lean / after.strand.velocity(0).length
    for _ in range(30):
        (here, onward), (there, away) = parallel(before, s), parallel(after, t)
        gap, turn = there - here, onward.cross(away).dot(normal)
        if turn * lean <= 0:
            break
        steps = gap.cross(away).dot(normal) / turn, gap.cross(onward).dot(normal) / turn
        s, t = s + steps[0], t + steps[1]
        if abs(steps[0]) * onward.length < 1e-6:
            return s, t, here + onward * steps[0]
    raise failure(f"The corner at {after.strand.at(0)} is too sharp for this profile: the walls would not meet.")
