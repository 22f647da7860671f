"""Finds the closed loops among a sketch's curves, and refuses what is open or crosses itself."""

import itertools
import math
from collections.abc import Iterable, Sequence
from functools import cached_property

from modello.kernel.errors import ModelloError
from modello.kernel.limits import TOUCH
from modello.kernel.sketch.contacts import contacts, self_contact
from modello.kernel.sketch.curves import Curve
from modello.kernel.sketch.joining import Network, drawn, gap_error, is_closed, turned_round
from modello.kernel.sketch.plane import UV, BoxTree, rounded, shown, united
from modello.kernel.sketch.probes import nearest, passes, swept_area


class Loop:
    """Curves that run end to end and close."""

    def __init__(self, curves: Sequence[Curve]) -> None:
        self.curves = curves
        self.bounds = united(curve.bounds for curve in curves)

    @cached_property
    def area(self) -> float:
        """Positive if the loop runs anticlockwise."""
        return sum(swept_area(curve, self.curves[0].start) for curve in self.curves)

    @cached_property
    def tree(self) -> BoxTree:
        return BoxTree([curve.bounds for curve in self.curves])

    def anticlockwise(self) -> "Loop":
        return self if self.area > 0 else Loop(turned_round(self.curves))

    def holds(self, point: UV) -> bool:
        # Neighbours' ends differ by rounding, so the ray must not run exactly through a joint.
        while True:
            level = point[1]
            met = [self.curves[i] for i in self.tree.meeting((*point, math.inf, level))]
            if all(abs(end[1] - level) > 2e-9 for curve in met for end in (curve.start, curve.end)):
                return sum(passes(curve, point) for curve in met) % 2 == 1
            point = point[0], level + 5e-9

    def check_simple(self, subject: str) -> None:
        count = len(self.curves)
        for curve in self.curves:
            if point := self_contact(curve):
                raise _crossing(subject, f"{curve.id} crosses itself", point)
        for i, j in self.tree.pairs() if count > 1 else ():
            a, b = self.curves[i], self.curves[j]
            met = contacts(a, b)
            if j - i not in (1, count - 1):
                met += [end for end in (a.start, a.end) if math.dist(end, b.start) <= TOUCH]
            if met:
                raise _crossing(subject, f"{a.id} meets {b.id}", met[0])
        if abs(self.area) <= TOUCH * math.dist(self.bounds[:2], self.bounds[2:]):
            raise _crossing(subject, f"{self.curves[0].id} is retraced and encloses nothing", self.curves[0].start)


def _crossing(subject: str, what: str, point: UV) -> ModelloError:
    message = f"{subject} has a loop that crosses or touches itself: {what} at (u, v) = {shown(point)}."
    return ModelloError("invalid_input", message, at=rounded(point))


def cut(curve: Curve, points: Iterable[UV]) -> list[Curve]:
    """The curve's pieces between those points on it."""
    stops, last = [0.0], curve.start
    for t in sorted(nearest(curve, point) for point in points):
        here = curve.at(t)
        if min(math.dist(here, last), math.dist(here, curve.end)) > 4 * TOUCH:
            stops.append(t)
            last = here
    return [curve.part(*stretch) for stretch in itertools.pairwise([*stops, 1.0])] if stops[1:] else [curve]


def closed_runs(curves: Iterable[Curve]) -> tuple[list[Loop], list[Curve]]:
    """The loops that are beyond doubt, and the curves that are left."""
    by_entity: dict[str, list[Curve]] = {}
    for curve in drawn(curves):
        by_entity.setdefault(curve.entity, []).append(curve)
    found: list[Loop] = []

    def take_loops(members: list[Curve]) -> list[Curve]:
        runs = [members] if _in_order(members) else Network(members).runs()
        found.extend(Loop(run) for run in runs if is_closed(run))
        return [curve for run in runs if not is_closed(run) for curve in run]

    # An entity that closes is a loop of its own, even where another one shares its corner.
    rest = take_loops([curve for members in by_entity.values() for curve in take_loops(members)])
    return found, rest


def _in_order(curves: list[Curve]) -> bool:
    """Whether the curves are one entity's and run end to end as they stand."""
    joined = all(math.dist(a.end, b.start) < 1e-9 for a, b in itertools.pairwise(curves))
    return bool(curves) and joined and curves[0].entity == curves[-1].entity


def loops(curves: Iterable[Curve], subject: str) -> list[Loop]:
    """Every loop, anticlockwise."""
    found, rest = closed_runs(curves)
    if rest:
        network = Network(rest)
        if loose := network.loose_ends():
            raise gap_error(loose, subject)
        raise ModelloError("invalid_input", f"{subject} has a fork: {network.fork()}.")
    if not found:
        raise ModelloError("invalid_input", f"{subject} has no closed loop that is not construction.")
    for loop in found:
        loop.check_simple(subject)
    return [loop.anticlockwise() for loop in found]
