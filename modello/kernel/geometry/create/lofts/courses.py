"""How a loft runs from section to section: straight, on one cubic through them all, or tamed where that strays."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from modello.kernel.base.space import Frame
from modello.kernel.geometry.brep.nurbs import Array, Basis, through

SLICES = 24  # between two sections
_GENTLE, _WILD = 0.1, 0.3  # of the sections' width: a cubic that strays less is kept, and one that strays more goes
_SLOWEST = 0.1  # of its mean rate: a wall that advances more slowly somewhere is about to fold back
_STEEPEST = 3.0  # of a span's mean slope: up to this at its ends, a cubic does not overshoot (Fritsch and Carlson)
_LEEWAY = 0.05  # of the sections' width: a slope that rises by this over a span overshoots by under a fifth of it
_WAYS = 32  # at most, in which a wall's width is measured
_SHARES = np.linspace(0, 1, SLICES + 1)


class Stage(NamedTuple):
    """The course of one row of faces."""

    sections: slice
    basis: Basis
    maps: Array  # by pole along the loft and by section: the 3 × 3 matrix with which the section's point counts
    slices: Array  # places that are close enough for the loft to be almost straight between them

    def poles(self, points: Array) -> Array:
        """From points by section and place round it, to poles by their place along the loft and round it."""
        return np.tensordot(self.maps, points, axes=([1, 3], [0, 2])).swapaxes(1, 2)

    def at(self, places: Array, points: Array) -> Array:
        return np.tensordot(self.basis.at(places), self.poles(points), axes=1)


def straight(count: int) -> list[Stage]:
    return [Stage(slice(k, k + 2), Basis(1), _alike(np.eye(2)), _SHARES) for k in range(count - 1)]


def smooth(frames: Sequence[Frame], walls: Sequence[Array], may_stray: Callable[[], bool]) -> Stage:
    """`walls` are points by section and place round it. The result changes continuously with them."""
    way = np.cumsum([0.0, *((b.origin - a.origin).length for a, b in pairwise(frames))])
    places, count = way / way[-1], len(frames)
    basis, matrix = through(places)
    cubic = Stage(slice(0, count), basis, _alike(matrix), np.linspace(0, 1, SLICES * (count - 1) + 1))
    if count == 2:
        return cubic
    spans = [[_Span(wall, frames, places, k) for k in range(count - 1)] for wall in walls]
    strays = 0.0
    for wall, own in zip(walls, spans, strict=True):
        poles = cubic.poles(wall)
        strays = max(strays, *(span.straying(poles, basis) for span in own))
    if strays <= _GENTLE or may_stray():
        return cubic
    # What is left of the straying falls evenly from the one limit to nothing at the other.
    kept = _GENTLE / strays * max(0.0, (_WILD - strays) / (_WILD - _GENTLE))
    tamed = _hermite(places, _slopes(spans, frames, places))
    rows = tamed.basis.at(tamed.slices)
    refined = np.linalg.solve(rows.T @ rows, rows.T @ basis.at(tamed.slices)) @ matrix
    return tamed._replace(maps=kept * _alike(refined) + (1 - kept) * tamed.maps)


def _alike(matrix: Array) -> Array:
    """Maps that treat every direction alike."""
    return matrix[:, :, None, None] * np.eye(3)


class _Span:
    """One wall between two neighbouring sections."""

    def __init__(self, wall: Array, frames: Sequence[Frame], places: Array, index: int) -> None:
        self.ends, self.places = wall[index : index + 2], places[index : index + 2]
        self.length = float(places[index + 1] - places[index])
        self.secants = (self.ends[1] - self.ends[0]) / self.length
        first, second = frames[index].normal, frames[index + 1].normal
        self.normals = np.array([first, second])
        turn = math.radians(min(first.degrees_to(second), 120))
        self.stretch = 1 / (math.cos(turn / 2) * math.cos(turn / 4) ** 2)  # with which a cubic follows an arc
        ahead = self.normals.sum(axis=0) if turn < 2 else self.secants.mean(axis=0)
        self.ahead = ahead / np.linalg.norm(ahead)
        self.ways = _outward(self.ends.mean(axis=0), self.ahead)[:: 1 + wall.shape[1] // _WAYS]
        bend = np.linalg.norm(self.secants, axis=1).mean() * self.length * math.sin(turn / 2)
        self.widths = np.ptp(self.ends.reshape(-1, 3) @ self.ways.T, axis=0) + bend  # of both sections together

    def rates(self, end: int) -> Array:
        """How fast each point would leave or reach an end's plane."""
        return self.secants @ self.normals[end] * self.stretch

    def straying(self, poles: Array, basis: Basis) -> float:
        """How far, for its width, the wall gets outside what lies between its two sections. Folding back counts too."""
        slices = np.tensordot(basis.at(self.places[0] + self.length * _SHARES), poles, axes=1)
        # Between tilted sections, what lies between them includes the bend that leaves each one square.
        leads = [self.rates(end)[:, None] * self.normals[end] * self.length / 3 for end in (0, 1)]
        bend = np.array([self.ends[0], self.ends[0] + leads[0], self.ends[1] - leads[1], self.ends[1]])
        between = np.tensordot(Basis(3).at(_SHARES[::4]), bend, axes=1)
        shares = _SHARES[:, None, None]
        outward = _outward(slices, self.normals[0] * (1 - shares) + self.normals[1] * shares)
        outward = np.concatenate([outward, np.roll(outward, 1, axis=1)], axis=1)  # each point has two sides
        here = (np.tile(slices, (1, 2, 1)) * outward).sum(axis=2)
        bounds = np.einsum("bix,six->bsi", np.tile(between, (1, 2, 1)), outward)
        excess = np.array([here - bounds.max(axis=0), bounds.min(axis=0) - here]).clip(0)
        worst = 0.0
        for own in excess:  # too wide, then too narrow: on both sides together
            seen = (own[:, :, None] * (outward @ self.ways.T)).reshape(-1, len(self.ways))
            worst = max(worst, float(((seen.max(axis=0).clip(0) - seen.min(axis=0).clip(None, 0)) / self.widths).max()))
        advances = np.diff(slices @ self.ahead, axis=0)
        slowest = float((advances / np.abs(advances.mean(axis=0)).clip(1e-12)).min())
        return max(worst, _WILD - (_WILD - _GENTLE) * slowest / _SLOWEST)

    def steepest(self, outward: Array, slopes: Array) -> float:
        """The share of these slopes at one of its ends, up to all, with which it would hardly overshoot."""
        rises, own = (slopes * outward).sum(axis=1), (self.secants * outward).sum(axis=1)
        allowed = _STEEPEST * (own * np.sign(rises)).clip(0) + _LEEWAY * self.widths.min() / self.length
        return float((allowed / np.maximum(np.abs(rises), allowed)).min())


def _across(vectors: Array, normal: Array) -> Array:
    return vectors - np.outer(vectors @ normal, normal)


def _outward(ring: Array, normal: Array) -> Array:
    """A unit normal of each side of a slice, in its plane."""
    normals = np.cross(np.roll(ring, -1, axis=-2) - ring, normal)
    return normals / np.linalg.norm(normals, axis=-1, keepdims=True).clip(1e-300)


def _slopes(spans: Sequence[Sequence[_Span]], frames: Sequence[Frame], places: Array) -> Array:
    """The maps that give the loft's derivative at each section, from the secants on either side."""
    count = len(frames)
    secants = _alike(np.diff(np.eye(count), axis=0) / np.diff(places)[:, None])
    slopes = np.zeros((count, count, 3, 3))
    for k in range(1, count - 1):
        normal, pairs = np.array(frames[k].normal), [own[k - 1 : k + 1] for own in spans]
        along = np.outer(normal, normal)
        for side, ahead, sideways in zip((0, 1), _advancing(pairs), _widening(pairs, normal), strict=True):
            slopes[k] += (along * ahead + (np.eye(3) - along) * sideways) @ secants[k - 1 + side]
    for end, beside in (0, 1), (-1, -2):  # unbent at its ends
        slopes[end] = 1.5 * secants[end] - 0.5 * slopes[beside]
    return slopes


def _advancing(pairs: Sequence[Sequence[_Span]]) -> Array:
    """The weights of the two secants along a section's normal: for their harmonic mean, and so that none folds."""
    rates = np.hstack([[before.rates(1), after.rates(0)] for before, after in pairs])
    weights = rates.mean(axis=1)[::-1] / rates.mean(axis=1).sum()
    stretches = np.array([span.stretch for span in pairs[0]])
    return weights * stretches * min(1.0, float((2 * rates.min(axis=0) / (weights @ rates)).min()))


def _widening(pairs: Sequence[Sequence[_Span]], normal: Array) -> Array:
    """The weights of the two secants in a section's plane. The flatter counts more, as in van Albada's limiter."""
    secants = [np.array([_across(span.secants, normal) for span in pair]) for pair in pairs]
    energies = (np.hstack(secants) ** 2).sum(axis=(1, 2)) + 1e-18
    weights, share = energies[::-1] / energies.sum(), 1.0
    for pair, own in zip(pairs, secants, strict=True):
        outward, slopes = _outward(pair[1].ends[0], normal), np.tensordot(weights, own, axes=1)
        for sides in (outward, np.roll(outward, 1, axis=0)):
            share = min(share, *(span.steepest(sides, slopes) for span in pair))
    return weights * share


def _hermite(places: Array, slopes: Array) -> Stage:
    values, thirds = _alike(np.eye(len(places))), np.diff(places)[:, None, None, None] / 3
    inner = np.stack([values[:-1] + slopes[:-1] * thirds, values[1:] - slopes[1:] * thirds], axis=1)
    maps = np.concatenate([values[:1], inner.reshape(-1, *values.shape[1:]), values[-1:]])
    slices = np.interp(np.arange(SLICES * (len(places) - 1) + 1) / SLICES, np.arange(len(places)), places)
    return Stage(slice(0, len(places)), Basis(3, tuple(places[1:-1].repeat(2).tolist())), maps, slices)
