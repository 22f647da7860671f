"""Finds the closed loops among a sketch's curves, and refuses what is open or crosses itself."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property

from modello.kernel.base.errors import ModelloError
from modello.kernel.base.tolerances import ROUND_OFF, TOUCH
from modello.kernel.planar.crossings import contacts, self_contact
from modello.kernel.planar.curves import Curve
from modello.kernel.planar.forks import untangled
from modello.kernel.planar.joining import OpenOutline, closed_runs, drawn, turned_round
from modello.kernel.planar.points import UV, BoxTree, rounded, shown, united
from modello.kernel.planar.projection import passes, swept_area


class Loop:
    """Curves that run end to end and close."""

    def __init__(self, curves: Sequence[Curve], forked: bool = False) -> None:
        self.curves = curves
        self.forked = forked  # it runs round cells that share curves
        self.bounds = united(curve.bounds for curve in curves) if len(curves) > 1 else curves[0].bounds

    @cached_property
    def area(self) -> float:
        """The signed area, which is positive if the loop runs anticlockwise."""
        return sum(swept_area(curve, self.curves[0].start) for curve in self.curves)

    @cached_property
    def tree(self) -> BoxTree:
        return BoxTree([curve.bounds for curve in self.curves])

    def anticlockwise(self) -> "Loop":
        return self if self.area > 0 else Loop(turned_round(self.curves), self.forked)

    def holds(self, point: UV) -> bool:
        left, bottom, right, top = self.bounds
        if not (left < point[0] < right and bottom < point[1] < top):
            return False
        # Neighbours' ends differ by rounding, so the ray must not run exactly through a joint.
        while True:
            level = point[1]
            met = [self.curves[i] for i in self.tree.meeting((*point, math.inf, level))]
            if all(abs(end[1] - level) > 2 * ROUND_OFF for curve in met for end in (curve.start, curve.end)):
                return sum(passes(curve, point) for curve in met) % 2 == 1
            point = point[0], level + 5 * ROUND_OFF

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


def loops(curves: Iterable[Curve], subject: str) -> list[Loop]:
    """Every loop, anticlockwise."""
    closed, loose = closed_runs(drawn(curves))
    plain = set(map(id, closed))
    found = [Loop(run, id(run) not in plain) for run in (untangled(loose, closed, subject) if loose else closed)]
    if not found:
        raise OpenOutline("invalid_input", f"{subject} has no closed loop that is not construction.")
    for loop in found:
        loop.check_simple(subject)
    return [loop.anticlockwise() for loop in found]
