"""Finds the point where surfaces meet that is nearest to a guess."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from OCP.Geom import Geom_Curve
from OCP.gp import gp_Pnt, gp_Vec

from modello.kernel.base.space import Vec
from modello.kernel.geometry.brep.shapes import vec
from modello.kernel.geometry.recognition.fitting import as_vec
from modello.kernel.geometry.recognition.surfaces import Sheet

Step = tuple[Vec, float]  # a direction, and how far the point should go in it
_ROUNDS = 30
_SETTLED = 1e-9
_NUDGE = 1e-4


@dataclass(frozen=True)
class Contact:
    """Two sheets that touch without crossing. Their distance hardly tells where, but their normals do."""

    first: Sheet
    second: Sheet
    across: Vec

    def crease_and_bend(self, point: Vec) -> tuple[float, float]:
        """By how much their slopes differ, and their curvatures."""
        here, beside = (
            (self.first.gap(at)[1] - self.second.gap(at)[1]).dot(self.across)
            for at in (point, point + self.across * _NUDGE)
        )
        return here, (beside - here) / _NUDGE


@dataclass(frozen=True)
class Meeting:
    sheets: Sequence[Sheet]
    contacts: Sequence[Contact] = ()
    clearances: Sequence[float] = ()  # from each sheet, for the centre of a ball

    def miss(self, point: Vec) -> float:
        return max(abs(length) for _, length in self._to_sheets(point))

    def near(self, point: Vec, planes: Sequence[tuple[Vec, Vec]] = ()) -> Vec:
        """Where the sheets leave a choice, it stays on the `planes` (a point and a normal each), or else still."""
        for _ in range(_ROUNDS):
            steps = [*self._steps(point), *((normal, (on - point).dot(normal)) for on, normal in planes)]
            if max(abs(length) for _, length in steps) < _SETTLED / 100:
                break
            move = as_vec(np.linalg.lstsq([way for way, _ in steps], [length for _, length in steps], rcond=1e-4)[0])
            point += move
            if move.length < _SETTLED:
                break
        return self.near(point) if planes else point

    def along(self, curve: Geom_Curve, parameter: float) -> float:
        """The same for a point that must stay on a curve."""
        for _ in range(_ROUNDS):
            point, tangent = point_and_tangent(curve, parameter)
            rates = [(way.dot(tangent), length) for way, length in self._steps(point)]
            if (weight := sum(rate * rate for rate, _ in rates)) < 1e-8 * tangent.dot(tangent):
                break
            parameter += (move := sum(rate * length for rate, length in rates) / weight)
            if abs(move) * tangent.length < _SETTLED:
                break
        return parameter

    def _to_sheets(self, point: Vec) -> Iterator[Step]:
        for sheet, clearance in zip(self.sheets, self.clearances or [0.0] * len(self.sheets), strict=True):
            gap, normal = sheet.gap(point)
            yield normal, clearance - gap

    def _steps(self, point: Vec) -> Iterator[Step]:
        yield from self._to_sheets(point)
        for contact in self.contacts:
            crease, bend = contact.crease_and_bend(point)
            if abs(bend) > 1e-6:
                yield contact.across, -crease / bend


def point_and_tangent(curve: Geom_Curve, parameter: float) -> tuple[Vec, Vec]:
    point, tangent = gp_Pnt(), gp_Vec()
    curve.D1(parameter, point, tangent)
    return vec(point), vec(tangent)


def parameter_of(curve: Geom_Curve, point: Vec, near: float) -> float:
    for _ in range(_ROUNDS):
        on, tangent = point_and_tangent(curve, near)
        near += (move := (point - on).dot(tangent) / tangent.dot(tangent))
        if abs(move) * tangent.length < _SETTLED:
            break
    return near


def circumcentre(a: Vec, b: Vec, c: Vec) -> tuple[Vec, Vec] | None:
    """The centre of the circle through three points, and the normal that they turn about."""
    first, second = b - a, c - a
    normal = first.cross(second)
    if normal.length <= 1e-7 * first.length * second.length:
        return None
    reach = (second * first.dot(first) - first * second.dot(second)).cross(normal)
    return a + reach * (0.5 / normal.dot(normal)), normal.unit()
