"""What makes a sweep along a path impossible. No check on a result can tell, since the library builds them all."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import combinations, pairwise

import numpy as np

from modello.kernel.base.errors import ModelloError
from modello.kernel.base.limits import MIN_SIZE
from modello.kernel.base.space import Vec
from modello.kernel.base.tolerances import TOUCH
from modello.kernel.geometry.brep.guards import failure
from modello.kernel.geometry.brep.nurbs import Array
from modello.kernel.geometry.brep.shapes import compound, nearest_points
from modello.kernel.geometry.create.sweeps.legs import Run
from modello.kernel.geometry.create.sweeps.paths import Path
from modello.kernel.geometry.create.sweeps.space_loops import least


def profile_along_the_path(normal: Vec, heading: Vec) -> None:
    if abs(normal.dot(heading)) < 1e-3:
        message = f"The path runs along the profile's plane, heading {heading}, so it would sweep no volume."
        raise ModelloError("invalid_input", f"{message} Draw the profile on a plane across the path.", field="path")


def tight_bend(run: Run) -> None:
    """Every point of the profile must keep moving forwards, which one past the centre of a bend does not."""
    leg, outline = run.leg, run.outline
    if leg.normal is None:
        return
    curvatures = {t: leg.curvature(t) for t in leg.places.tolist()}
    for t in {pick(curvatures, key=curvatures.__getitem__) for pick in (min, max)}:
        slope = outline.normal.cross(leg.normal) * (curvatures[t] / leg.heading(0).dot(outline.normal))
        speed = least(run.profile.region.face, leg.strand.at(0), 1.0, slope)
        if speed < (-1e-9 if leg.strand.axis else 1e-3):
            radius = 1 / abs(curvatures[t])
            raise failure(
                f"The path's radius of {radius:.4g} near {leg.strand.at(t)} is too tight: the profile reaches "
                f"{radius * (1 - speed):.4g} towards the inside of that bend."
            )


def overrun_leg(run: Run) -> None:
    if not (run.start or run.end or run.knives):
        return
    length = run.leg.strand.length
    first, last = (length * (run.knives[end].deepest if end in run.knives else end) for end in (0, 1))
    (low, back), (high, ahead) = run.travel(run.start, first), run.travel(run.end, last)
    if (rest := least(run.profile.region.face, run.outline.center, high - low, ahead - back)) < MIN_SIZE:
        raise failure(
            f"The path's {run.leg.strand.id} is {length:.4g} long, too short for this profile: "
            f"the mitre needs more than {length - rest:.4g} of it."
        )


def self_crossing(regions: Sequence[Sequence[Run]], closed: bool) -> None:
    """Legs can meet only once the path has turned back, and only where it passes within the profile's reach."""
    legs = list(zip(*regions, strict=True))
    steps = [float(np.abs(runs[0].leg.turns).sum()) for runs in legs]
    corners = [math.radians(a[0].leg.heading(1).degrees_to(b[0].leg.heading(0))) for a, b in pairwise([*legs, legs[0]])]
    turned = np.cumsum([0.0, *(angle for pair in zip(steps, corners, strict=True) for angle in pair)]).tolist()
    tracks = [_track(runs) for runs in legs]
    boxes = [(points.min(axis=0) - reach, points.max(axis=0) + reach) for points, reach in tracks]
    for i, j in combinations(range(len(legs)), 2):
        onward, around = turned[2 * j + 1] - turned[2 * i], turned[-1] - turned[2 * j] + turned[2 * i + 1]
        if j == i + 1 or onward < 2.6 or (closed and (j - i == len(legs) - 1 or around < 2.6)):
            continue
        if (boxes[i][0] > boxes[j][1]).any() or (boxes[j][0] > boxes[i][1]).any():
            continue
        if _distance(tracks[i][0], tracks[j][0]) < tracks[i][1] + tracks[j][1]:
            here, there = nearest_points(*(compound(run.solid.shape for run in legs[k]) for k in (i, j)))
            if (here - there).length < 10 * TOUCH:
                where = " and ".join(dict.fromkeys(legs[k][0].leg.strand.id for k in (i, j)))
                raise failure(f"The sweep would touch or run through itself near {here}, on {where}.")


def _track(runs: Sequence[Run]) -> tuple[Array, float]:
    """Points along the middle of a leg, and a distance from the line through them that holds all of it."""
    run = runs[0]
    center = run.outline.center
    reach = max(other.outline.reach(center) for other in runs) * 1.002 + MIN_SIZE
    for end, knife in (pair for other in runs for pair in other.knives.items()):
        reach += abs(knife.overhang - end) * run.leg.strand.velocity(end).length
    if not run.leg.is_straight:
        points = np.array([run.leg.motion(t).point(center) for t in run.leg.places.tolist()])
        return points, reach + float(np.linalg.norm(np.diff(points, 2, axis=0), axis=1).max(initial=0)) / 4
    (low, back), (high, ahead) = run.travel(run.start, 0), run.travel(run.end, run.leg.strand.length)
    ends = low - reach * back.across(run.outline.normal).length, high + reach * ahead.across(run.outline.normal).length
    return np.array([center + run.leg.heading(0) * end for end in ends]), reach


def _distance(first: Array, second: Array) -> float:
    """Between two polylines."""
    a, b = np.diff(first, axis=0)[:, None], np.diff(second, axis=0)[None]
    apart = first[:-1, None] - second[None, :-1]
    aa, ab, bb, ar, br = ((p * q).sum(axis=2) for p, q in ((a, a), (a, b), (b, b), (a, apart), (b, apart)))
    s = np.clip((ab * br - bb * ar) / np.maximum(aa * bb - ab**2, 1e-30), 0, 1)
    t = np.clip((ab * s + br) / np.maximum(bb, 1e-30), 0, 1)
    s = np.clip((ab * t - ar) / np.maximum(aa, 1e-30), 0, 1)
    return float(np.linalg.norm(apart + a * s[..., None] - b * t[..., None], axis=2).min())


def twisted_return(path: Path) -> None:
    """Round a closed path that is not flat, a profile that never twists comes back turned."""
    across = path.legs[0].frame(0).u
    if path.closed and (angle := across.degrees_to(path.carriages[-1].vector(across))) > 1e-5:
        raise failure(f"The profile would come back round this path turned by {angle:.4g}°, so its ends would not fit.")
