"""Cuts curves where they meet, and finds those that are drawn twice."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

from modello.kernel.base.tolerances import TOUCH
from modello.kernel.planar.crossings import contacts
from modello.kernel.planar.curves import Curve
from modello.kernel.planar.points import UV, BoxTree, Points
from modello.kernel.planar.projection import distance, nearest


def cut(curve: Curve, points: Iterable[UV]) -> list[Curve]:
    """The curve's pieces between those points on it."""
    stops, last = [0.0], curve.start
    for t in sorted(nearest(curve, point) for point in points):
        here = curve.at(t)
        if min(math.dist(here, last), math.dist(here, curve.end)) > 4 * TOUCH:
            stops.append(t)
            last = here
    return [curve.part(*stretch) for stretch in itertools.pairwise([*stops, 1.0])] if stops[1:] else [curve]


def cut_where_they_meet(curves: Sequence[Curve]) -> list[list[Curve]]:
    """Each curve's pieces."""
    stops: dict[int, list[UV]] = defaultdict(list)
    for i, j in BoxTree([curve.bounds for curve in curves]).pairs():
        met = contacts(curves[i], curves[j])
        stops[i] += met
        stops[j] += met
    return [cut(curve, stops[i]) for i, curve in enumerate(curves)]


def originals(curves: Sequence[Curve], reach: float = 10 * TOUCH) -> list[int]:
    """For each curve, the index of the first that runs along it between the same ends."""
    joints = Points(reach)
    between: dict[frozenset[int], list[int]] = defaultdict(list)
    firsts = []
    for index, curve in enumerate(curves):
        known = between[frozenset((joints.number(curve.start), joints.number(curve.end)))]
        same = (i for i in known if all(distance(curves[i], curve.at(t)) <= reach for t in (0.23, 0.5, 0.81)))
        firsts.append(next(same, index))
        if firsts[-1] == index:
            known.append(index)
    return firsts
