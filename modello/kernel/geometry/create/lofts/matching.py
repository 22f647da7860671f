"""Works out which point of each loft section leads to which point of the next, with the least twist."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from modello.kernel.base.errors import Json
from modello.kernel.base.space import Frame
from modello.kernel.geometry.brep.nurbs import Array
from modello.kernel.geometry.create.sweeps.space_loops import Loop, Strand

_SAMPLES = 1024
_SNAP = 0.01  # of the way round: corners this close lead to each other
Pairs = list[tuple[int, int]]  # corners that lead to each other, by the curves that start at them


class Ring:
    """A loop, measured in laps from its start. `frame` is carried from section to section without twisting."""

    def __init__(self, loop: Loop, frame: Frame) -> None:
        self.loop, self.frame = loop, frame
        lengths = np.cumsum([0.0, *(strand.length for strand in loop)])
        self.stops = lengths / lengths[-1]
        # A circle's start is no corner.
        self.corners = self.stops[:0] if len(loop) == 1 and loop[0].curve.IsPeriodic() else self.stops[:-1]

    def flat(self, laps: Array) -> NDArray[np.complex128]:
        indices = np.searchsorted(self.stops, laps, side="right") - 1
        shares = (laps - self.stops[indices]) / np.diff(self.stops)[indices]
        points = np.array([self.loop[i].at(t) for i, t in zip(indices.tolist(), shares.tolist(), strict=True)])
        return (points - self.frame.origin) @ (np.array(self.frame.u) + 1j * np.array(self.frame.v))

    @cached_property
    def spectrum(self) -> NDArray[np.complex128]:
        """The Fourier series of the loop; its first term is the loop's middle."""
        return np.fft.fft(self.flat(np.arange(_SAMPLES) / _SAMPLES)) / _SAMPLES

    def between(self, low: float, high: float) -> Strand:
        if not len(self.corners):
            return self.loop[0].part(low % 1, low % 1 + high - low)
        laps = math.floor((low + high) / 2)
        index = int(np.searchsorted(self.stops, (low + high) / 2 - laps)) - 1
        first, last = self.stops[index : index + 2].tolist()
        return self.loop[index].part(*(min(max((end - laps - first) / (last - first), 0), 1) for end in (low, high)))


class Links:
    """What leads to what from one section to the next, as JSON that names loops and corners by their curves.

    The least twist is one match at 44° and another at 46°, so the match that was first made is kept.
    """

    def __init__(self, stored: Json) -> None:
        self._stored, self.made = stored, Json()

    def partners(self, mine: Sequence[Loop], theirs: Sequence[Loop]) -> dict[int, int]:
        indices = {_key(loop): index for index, loop in enumerate(theirs)}
        wanted = (self._stored.get(_key(loop), {}).get("to") for loop in mine)
        return {index: indices.pop(key) for index, key in enumerate(wanted) if key in indices}

    def between(self, first: Ring, second: Ring) -> tuple[Array, Array]:
        """Places on two rings that lead to each other. Between them, both advance evenly."""
        facts = {"to": _key(second.loop), "corners": [len(first.corners), len(second.corners)]}
        stored = self._stored.get(_key(first.loop), {})
        pairs = _recalled(first, second, stored) if facts.items() <= stored.items() else None
        pairs = _least_twist(first, second) if pairs is None else pairs
        every = len(pairs) == len(first.corners) == len(second.corners)
        named = [[first.loop[i].id, second.loop[j].id] for i, j in (pairs[:2] if every else pairs)]
        self.made[_key(first.loop)] = facts | {"all" if every else "some": named}
        if not pairs:
            return np.zeros(1), np.array([_phase(first, second)])
        mine, theirs = (
            ring.corners[list(own)] for ring, own in zip((first, second), zip(*pairs, strict=True), strict=True)
        )
        return mine, theirs + (theirs < theirs[0])


def _key(loop: Loop) -> str:
    return min(strand.id for strand in loop)


def _recalled(first: Ring, second: Ring, stored: Json) -> Pairs | None:
    """None if a curve is gone, or the corners no longer come in the same order."""
    mine, theirs = ({strand.id: index for index, strand in enumerate(ring.loop)} for ring in (first, second))
    named, count = stored.get("all") or stored.get("some") or (), len(second.loop)
    if not all(a in mine and b in theirs for a, b in named):
        return None
    pairs = sorted((mine[a], theirs[b]) for a, b in named)
    if "all" in stored and pairs:
        shifts = {(j - i) % count for i, j in pairs}
        return _shifted(count, shifts.pop()) if len(shifts) == 1 else None
    steps = [(j - pairs[0][1]) % count for _, j in pairs]
    return pairs if steps == sorted(steps) else None


def _shifted(count: int, shift: int) -> Pairs:
    return [(index, (index + shift) % count) for index in range(count)]


def matched(rings: Sequence[Ring], between: Sequence[Links]) -> list[Loop]:
    """The loops, cut into equally many strands that lead to each other. Every corner of every loop is a cut."""
    links = [link.between(*pair) for link, pair in zip(between, pairwise(rings), strict=True)]
    cuts = np.zeros((0, len(rings)))  # a row for each rail, a column for each ring
    for index, ring in enumerate(rings):
        rails = {index: ring.corners}
        for later in range(index + 1, len(rings)):
            rails[later] = _follow(rails[later - 1], *links[later - 1])
        for earlier in reversed(range(index)):
            rails[earlier] = _follow(rails[earlier + 1], *links[earlier][::-1])
        near = min(1e-3, float(np.diff(ring.stops).min()) / 4)
        fresh = np.column_stack([rails[k] for k in range(len(rings))])
        new = []
        for rail in fresh:
            offsets = _nearest(rail[index] - cuts[:, index])
            if len(cuts) and abs(offsets[closest := np.abs(offsets).argmin()]) < near:
                cuts[closest, index] += offsets[closest]
            else:
                new.append(rail)
        cuts = np.vstack([cuts, *new])
    if not len(cuts):
        cuts = np.cumsum([[0.0, *(theirs[0] - mine[0] for mine, theirs in links)]], axis=1)
    cuts -= np.floor(cuts[:, :1] + 1e-9)
    cuts = cuts[cuts[:, 0].argsort()]
    columns = np.vstack([cuts, cuts[0] + 1]).T.tolist()
    return [[ring.between(*ends) for ends in pairwise(own)] for ring, own in zip(rings, columns, strict=True)]


def _nearest(laps: Array) -> Array:
    return laps - np.round(laps)


def _follow(laps: Array, mine: Array, theirs: Array) -> Array:
    return laps + np.interp(laps, mine, theirs - mine, period=1)


def _least_twist(first: Ring, second: Ring) -> Pairs:
    if len(first.corners) == len(second.corners) > 1 and (pairs := _corner_to_corner(first, second)):
        return pairs
    if not (len(first.corners) and len(second.corners)):
        return []
    gaps = np.abs(_nearest(second.corners[None] - first.corners[:, None] - _phase(first, second)))
    near = min(_SNAP, *(float(np.diff(ring.stops).min()) / 4 for ring in (first, second)))
    return [(i, j) for i, j in np.argwhere(gaps < near).tolist()]


def _corner_to_corner(first: Ring, second: Ring) -> Pairs:
    """None of them for shapes that merely have equally many curves, whose corners are nowhere near each other."""
    marks = [np.sort(np.append(ring.corners, ring.corners + np.diff(ring.stops) / 2)) for ring in (first, second)]
    mine, theirs = (ring.flat(own) - ring.spectrum[0] for ring, own in zip((first, second), marks, strict=True))
    fits = np.fft.ifft(np.fft.fft(mine).conj() * np.fft.fft(theirs)).real[::2]
    fits /= np.linalg.norm(mine) * np.linalg.norm(theirs)
    shift = int(fits.round(9).argmax())
    return _shifted(len(first.corners), shift) if fits[shift] >= 0.3 else []


def _phase(first: Ring, second: Ring) -> float:
    """How far ahead to start on the second ring for the two to stay closest."""
    cross = first.spectrum.conj() * second.spectrum
    cross[0] = 0
    rates = 2j * math.pi * np.fft.fftfreq(_SAMPLES, 1 / _SAMPLES)
    lead = int(np.fft.ifft(cross).real.argmax()) / _SAMPLES
    for _ in range(4):
        terms = cross * np.exp(rates * lead)
        if (bend := (terms * rates**2).sum().real) < 0:
            lead -= float(np.clip((terms * rates).sum().real / bend, -1 / _SAMPLES, 1 / _SAMPLES))
    return lead
