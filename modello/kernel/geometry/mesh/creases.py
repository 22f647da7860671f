"""Kinks inside a spline face. They run along knots, and the mesh gets sides along them."""

import math
from collections.abc import Callable

import numpy as np

from modello.kernel.base.mesh import Floats, Ints
from modello.kernel.geometry.mesh.arrays import Mask, norm, starts_of, unit
from modello.kernel.geometry.mesh.charts import STEP, Charts

_KINK = math.radians(1)  # a lesser one is a crease only if a chord across it would sag
_SLIGHT = 1 / 8  # of the tolerance
_NUDGE = 1e-6  # of a span
_ACROSS = np.repeat([0.1, 0.5, 0.9], 3)[:, None]
_ALONG = np.tile([-_NUDGE, 0, _NUDGE], 3)[:, None]
_HALVINGS = 32


class Creases:
    """In u and in v, a point has a band: an even number between two creases, and the odd one between those on one."""

    def __init__(self, charts: Charts, tolerances: Floats) -> None:
        self.charts, self._knots = charts, charts.brep.surfaces.knots
        self._before: list[Ints] = []  # for each span, how many creases come before its start
        self.is_creased = np.zeros(len(charts.is_flat), bool)
        for n, knots in enumerate(self._knots):
            joints = np.flatnonzero(knots.is_joint & ~charts.is_flat[knots.owners])
            owners = knots.owners[joints]
            uv = np.empty((2, len(_ALONG), len(joints)))
            uv[n] = knots.parameter(owners, joints - knots.starts[owners] + _ALONG)
            uv[1 - n] = charts.lows[1 - n, owners] + charts.sizes[1 - n, owners] * _ACROSS
            steps = np.diff(charts.brep.surfaces.at(owners, uv).reshape(3, 3, 3, len(joints)), axis=2)
            spans = norm(steps) / _NUDGE
            kinks = norm(np.diff(unit(steps), axis=2))[:, 0] * (spans.min(axis=1) > tolerances[owners])
            sags = kinks * spans.max(axis=1) / 4
            found = ((kinks > _KINK) | (sags > _SLIGHT * tolerances[owners])).any(axis=0)
            self._before.append(starts_of(np.bincount(joints[found], minlength=len(knots.owners))))
            self.is_creased[owners[found]] = True

    def bands(self, faces: Ints, xy: Floats, width: float = 1.5 * STEP) -> Floats:
        """A point within `width` spans of a crease is on it."""
        bands, uv = np.zeros_like(xy), self.charts.parameters(faces, xy)
        for n, (knots, before) in enumerate(zip(self._knots, self._before, strict=True)):
            count, first, spans = knots.count(faces, uv[n]), knots.starts[faces], knots.spans[faces]
            for nudge in (-width, width):
                place = np.floor(count + nudge).astype(np.intp)
                turns, span = np.divmod(np.where(knots.periods[faces] > 0, place, place.clip(0, spans - 1)), spans)
                bands[n] += before[first + span + 1] - before[first] + turns * (before[first + spans] - before[first])
        return bands

    def crossings(self, faces: Ints, path: Callable[[Floats], Floats]) -> Floats:
        """How far along their paths, from 0 to 1, sides cross a crease. Of several it is the middle one."""
        first, last = (self.bands(faces, path(np.full(len(faces), end))) for end in (0.0, 1.0))
        way, columns = crosses(first, last).argmax(axis=0), np.arange(len(faces))
        first, last = first[way, columns], last[way, columns]
        crease, shares = np.floor((first + last) / 4) * 2 + 1, np.full(len(faces), 0.5)
        for halving in range(2, _HALVINGS):
            is_past = (self.bands(faces, path(shares), 0)[way, columns] > crease) == (last > first)
            shares += np.where(is_past, -1, 1) * 0.5**halving
        return shares


def crosses(first: Floats, last: Floats) -> Mask:
    """Whether there is a crease between points in these bands, in u and in v."""
    return np.ceil(np.minimum(first, last) / 2) < np.floor(np.maximum(first, last) / 2)
