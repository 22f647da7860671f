"""The plane in which each face is triangulated.

A flat face is its own chart. A curved one has its parameters, scaled to the unit square, with two exceptions: a side
that is one point in space (a pole) is drawn together into one point, and a band that has no seam is bent into a ring.
"""

import math
from collections.abc import Sequence
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from modello.kernel.base.mesh import Floats, Ints
from modello.kernel.geometry.mesh.arrays import TINY, Mask, cross, dot, greatest, norm, unit
from modello.kernel.geometry.mesh.records import PLANE
from modello.kernel.geometry.mesh.shape_arrays import Brep

_SAMPLES = np.linspace(0, 1, 7)[:, None]
JUMP = 0.02  # of a chart: two ends that are further apart than this are not one corner
_AT_POLE = 1e-3  # of a chart
_FAR = 1e3  # charts: a pcurve that runs wild is cut off here
STEP = 2e-3  # of a knot span, for derivatives
_STENCIL = np.array([[0, 1, -1, 0, 0, 1, -1], [0, 0, 0, 1, -1, 1, -1]], float)[:, :, None]


class Jets(NamedTuple):
    """A surface near some points. At a pole the normal and the forms are zero."""

    points: Floats
    normals: Floats
    lengths: Floats  # the first fundamental form, as xx, xy and yy
    bending: Floats  # the second, with both principal curvatures taken as positive


class Charts:
    def __init__(self, brep: Brep) -> None:
        self.brep, faces, count = brep, brep.coedge_faces, len(brep.face_solids)
        is_plane = brep.surfaces.kinds == PLANE
        # A face that lacks a pcurve cannot be followed, and is closed by a lid.
        self.is_lid = ~is_plane & (np.bincount(faces[~brep.has_pcurve], minlength=count) > 0)
        self.is_flat = is_plane | self.is_lid
        self._frames = self._flat_frames(is_plane)
        self.mirrors = np.ones(count)  # -1 where x is reversed, so that outlines run counter-clockwise

        curved = np.flatnonzero(~self.is_flat[faces])
        uv = np.zeros((2, len(_SAMPLES), len(faces)))
        uv[..., curved] = brep.pcurve_points(curved, np.where(brep.is_reversed[curved], 1 - _SAMPLES, _SAMPLES))
        uv = np.nan_to_num(uv)
        self._fit(uv)
        self.order, self.loops, following = self._chained(uv)
        self._shifts, winding = self._unwrapped(uv, following)
        uv += self._shifts[:, None]
        self._fit(uv)
        self._warp(uv, following, winding)
        ends = [knots.count(np.arange(count), np.array([low, low + size])) for knots, low, size in self._ranges()]
        self.spans = np.array([last - first for first, last in ends])  # how many each face has, in u and in v
        self._steps = STEP / self.spans.clip(1)
        self._steps[:, self._is_ring | self._is_turned] = self._steps[:, self._is_ring | self._is_turned].min(axis=0)

    def of_coedges(self, coedges: Ints, fractions: Floats, points: Floats) -> Floats:
        """Where places on coedges lie in their charts. `points` are the same places in space."""
        faces = self.brep.coedge_faces[coedges]
        result = np.empty((2, len(faces)))
        flat, curved = np.flatnonzero(self.is_flat[faces]), np.flatnonzero(~self.is_flat[faces])
        frames = self._frames.take(faces[flat], axis=2)
        result[:, flat] = np.einsum("ijn,jn->in", frames[1:3], points.take(flat, axis=1) - frames[0])
        result[:, curved] = self.of_pcurves(coedges[curved], fractions[curved])
        result[0, flat] *= self.mirrors[faces[flat]]
        return result

    def of_pcurves(self, coedges: Ints, fractions: Floats) -> Floats:
        uv = self.brep.pcurve_points(coedges, fractions)
        shifts = self._shifts.take(coedges, axis=1)
        return self.of_parameters(self.brep.coedge_faces[coedges], uv + (shifts if uv.ndim == 2 else shifts[:, None]))

    def of_parameters(self, faces: Ints, uv: Floats) -> Floats:
        xy = np.array([(uv[n] - self.lows[n, faces]) / self.sizes[n, faces] for n in (0, 1)])
        if (own := np.flatnonzero(self.is_warped[faces])).size:
            warped = faces[own]
            a, b = np.where(self._is_turned[warped], xy[::-1, ..., own], xy[..., own])
            ring = (b + 1) * np.exp(2j * math.pi * a)
            fan = [(a - 0.5) * self._width(warped, b), b]
            xy[..., own] = np.where(self._is_ring[warped], [ring.real, ring.imag], fan)
        xy[0] *= self.mirrors[faces]
        return np.nan_to_num(xy, copy=False).clip(-_FAR, _FAR)

    def parameters(self, faces: Ints, xy: Floats) -> Floats:
        uv = xy.copy()
        uv[0] *= self.mirrors[faces]
        if (own := np.flatnonzero(self.is_warped[faces])).size:
            warped, (x, y) = faces[own], uv[..., own]
            ab = np.array([(x / self._width(warped, y).clip(1e-12)).clip(-1, 1) + 0.5, y])
            if self._is_ring[warped].any():
                ab = np.where(self._is_ring[warped], [np.arctan2(y, x) / (2 * math.pi), np.hypot(x, y) - 1], ab)
            uv[..., own] = np.where(self._is_turned[warped], ab[::-1], ab)
        for n in (0, 1):
            uv[n] *= self.sizes[n][faces]
            uv[n] += self.lows[n][faces]
        return uv

    def points(self, faces: Ints, xy: Floats) -> Floats:
        """On curved faces."""
        return self.brep.surfaces.at(faces, self.parameters(faces, xy))

    def flat_normals(self, faces: Ints) -> Floats:
        return (self._frames[3] * self.mirrors).take(faces, axis=1)

    def heights(self, faces: Ints, points: Floats) -> Floats:
        """Above flat faces."""
        return dot(points - self._frames[0].take(faces, axis=1), self._frames[3].take(faces, axis=1))

    def jets(self, faces: Ints, xy: Floats) -> Jets:
        """By finite differences, which serve every kind of surface and chart alike."""
        steps = self._steps_at(faces, xy)
        here, east, west, north, south, ahead, behind = self.points(
            faces, xy[:, None] + _STENCIL * steps[:, None]
        ).swapaxes(0, 1)
        x, y, twice = (east - west) / 2, (north - south) / 2, 2 * here
        first = np.array([dot(x, x), dot(x, y), dot(y, y)])
        normals = cross(x, y)
        area = dot(normals, normals)
        is_regular = (area > 1e-10 * first[0] * first[2]) & (self._width(faces, xy[1]) > _AT_POLE / 10)
        is_regular &= np.minimum(first[0], first[2]) > 1e-27 * dot(here, here)  # else rounding is all that was seen
        area = np.where(is_regular, area, np.inf)
        normals /= np.sqrt(area)
        xx, yy = dot(east + west - twice, normals), dot(north + south - twice, normals)
        second = np.array([xx, (dot(ahead + behind - twice, normals) - xx - yy) / 2, yy])
        gauss = (xx * yy - second[1] ** 2) / area
        total = (xx * first[2] + yy * first[0] - 2 * second[1] * first[1]) / area  # of the two curvatures
        saddle = abs(gauss) - gauss
        bending = (total * second + saddle * first) / np.sqrt(total**2 + 2 * saddle + TINY)
        scale = is_regular / np.array([steps[0] ** 2, steps[0] * steps[1], steps[1] ** 2])
        jets = Jets(here, normals, first * scale, bending * scale)
        if not np.isfinite(bending.sum()):
            jets = Jets(here, *(np.nan_to_num(values, posinf=0, neginf=0) for values in jets[1:]))
        return jets

    def feet(self, faces: Ints, xy: Floats, targets: Floats) -> Floats:
        """The points on the faces that are nearest to the targets, by one Newton step from `xy`."""
        steps = self._steps_at(faces, xy)
        here, east, north = self.points(faces, xy[:, None] + _STENCIL[:, [0, 1, 3]] * steps[:, None]).swapaxes(0, 1)
        x, y, offsets = east - here, north - here, targets - here
        normals = cross(x, y)
        moves = np.array([dot(cross(offsets, y), normals), dot(cross(x, offsets), normals)]) / dot(normals, normals)
        there = self.points(faces, xy + np.nan_to_num(moves, posinf=0, neginf=0) * steps)
        return np.where(norm(targets - there) < norm(offsets), there, here)

    def signature(self) -> Floats:
        """For each face, the numbers that define its chart."""
        flags = self.mirrors, self.is_flat, self._is_turned, self._is_ring
        return np.vstack([*flags, self._poles, self.lows, self.sizes]).T.copy()

    def _ranges(self) -> zip:
        return zip(self.brep.surfaces.knots, self.lows, self.sizes, strict=True)

    def _steps_at(self, faces: Ints, xy: Floats) -> Floats:
        return self._steps.take(faces, axis=1) * (10 * self._width(faces, xy[1])).clip(1e-6, 1)

    def _width(self, faces: Ints, b: Floats) -> Floats:
        low, high = self._poles.take(faces, axis=1)
        return np.where(low, b.clip(0), 1) * np.where(high, (1 - b).clip(0), 1)

    def _flat_frames(self, is_plane: Mask) -> Floats:
        """The origin, the two axes and the normal of each flat face."""
        brep, frames = self.brep, np.zeros((4, 3, len(is_plane)))
        planes = np.flatnonzero(is_plane)
        uv = np.array([[0.0, 1024, 0], [0, 0, 1024]])[:, :, None].repeat(len(planes), axis=2)
        origin, x, y = brep.surfaces.at(planes, uv).swapaxes(0, 1)
        frames[:3, :, planes] = origin, unit(x - origin), unit(y - origin)
        for lid in np.flatnonzero(self.is_lid).tolist():
            edges = brep.coedge_edges[brep.coedge_faces == lid]
            rim = brep.edge_points(edges, _SAMPLES.repeat(len(edges), axis=1)).reshape(3, -1)
            frames[0, :, lid] = rim.mean(axis=1)
            frames[1:3, :, lid] = np.linalg.eigh(np.cov(np.nan_to_num(rim)))[1].T[1:]
        frames[3] = cross(frames[1], frames[2])
        return frames

    def _fit(self, uv: Floats) -> None:
        faces, count = self.brep.coedge_faces, len(self.is_flat)
        low = -np.array([greatest(faces, -row, count, -1e100) for row in uv.min(axis=1)])
        high = np.array([greatest(faces, row, count, -1e100) for row in uv.max(axis=1)])
        self.lows, self.sizes = np.where(high < low, 0, low), np.where(high > low, high - low, 1.0)

    def _chained(self, uv: Floats) -> tuple[Ints, Ints, Ints]:
        """The coedges loop by loop, the loop of each of those, and for each coedge the next.

        A wire lists its edges in any order.
        """
        brep = self.brep
        ends = brep.edge_vertices.take(brep.coedge_edges, axis=1)
        tails, heads = np.where(brep.is_reversed, ends[::-1], ends).tolist()
        scaled = uv[:, [0, -1]] / self.sizes[:, None, brep.coedge_faces]
        from_uv, to_uv = (scaled[0] + 1j * scaled[1]).tolist()
        following: list[int] = []
        for start, end in pairwise([*np.flatnonzero(np.diff(brep.coedge_wires, prepend=-1)).tolist(), len(tails)]):
            leaving = dict(zip(tails[start:end], range(start, end), strict=True))
            if len(leaving) == end - start and leaving.keys() == set(heads[start:end]):
                following += map(leaving.__getitem__, heads[start:end])
            else:
                following += _matched(range(start, end), tails, heads, from_uv, to_uv, brep.vertices)
        order, loops, seen = [], [], [False] * len(tails)
        for first in range(len(tails)):
            coedge = first
            while not seen[coedge]:
                seen[coedge] = True
                order.append(coedge)
                loops.append(first)
                coedge = following[coedge]
        return np.array(order), np.array(loops), np.array(following)

    def _unwrapped(self, uv: Floats, following: Ints) -> tuple[Floats, Mask]:
        """The whole periods that join up each loop's pcurves, and the ways in which each face's loops wind round."""
        faces, count = self.brep.coedge_faces, len(self.is_flat)
        periods = np.array([knots.periods for knots in self.brep.surfaces.knots])[:, faces]
        turns = (uv[:, -1] - uv[:, 0, following]) / np.where(periods > 0, periods, np.inf)
        turns = np.where(abs(turns - turns.round()) < JUMP, turns.round(), 0)
        shifts, winding = np.zeros_like(turns), np.zeros((2, count), bool)
        for n in np.flatnonzero(turns.any(axis=1)).tolist():
            # Where a face's turns do not cancel, the jump stands for a pole.
            own = (turns[n] * (np.bincount(faces, turns[n], count) == 0)[faces])[self.order]
            before = np.cumsum(own) - own
            shifts[n, self.order] = before - before[np.searchsorted(self.loops, self.loops)]
            winding[n, faces[np.flatnonzero(np.bincount(self.loops, own))]] = True
        return shifts * periods, winding

    def _warp(self, uv: Floats, following: Ints, winding: Mask) -> None:
        brep, count = self.brep, len(self.is_flat)
        collapsed = np.flatnonzero(brep.is_degenerate[brep.coedge_edges])
        faces = np.append(brep.coedge_faces[collapsed], brep.coedge_faces)
        sides = np.array(
            [np.hstack([uv[:, 0, collapsed], uv[:, -1]]), np.hstack([uv[:, -1, collapsed], uv[:, 0, following]])]
        )
        start, end = (sides - self.lows[:, faces]) / self.sizes[:, faces]
        poles = np.zeros((2, 2, count), bool)  # by the parameter that is constant along it, and its end
        for n, side in product((0, 1), (0, 1)):
            is_pole = (abs(start[n] - side) + abs(end[n] - side) < _AT_POLE) & (abs(start - end)[1 - n] > JUMP)
            if (own := np.flatnonzero(is_pole)).size:  # a pcurve that stops short leaves a jump too
                line = sides[0][:, None, own] * (1 - _SAMPLES) + sides[1][:, None, own] * _SAMPLES
                beside = line.copy()
                beside[n] += (0.4 - 0.8 * side) * self.sizes[n, faces[own]]
                width, usual = (norm(np.ptp(brep.surfaces.at(faces[own], at), axis=1)) for at in (line, beside))
                poles[n, side, faces[own[width < JUMP * usual]]] = True
        self._is_ring: Mask = winding[0] | winding[1]
        self._is_turned = np.where(self._is_ring, ~winding[0], poles[0].any(axis=0) & ~poles[1].any(axis=0))
        self._poles = np.where(self._is_turned, poles[0], poles[1]) & ~self._is_ring
        self.is_warped = self._is_ring | self._poles.any(axis=0)
        for n, knots in enumerate(brep.surfaces.knots):
            rings = self._is_ring & (self._is_turned == bool(n))
            self.sizes[n, rings] = knots.periods[rings]


def _matched(
    coedges: range, tails: Sequence[int], heads: Sequence[int], from_uv: Sequence[complex], to_uv: Sequence[complex],
    vertices: Floats,
) -> list[int]:  # fmt: skip
    """For each coedge the next, in a wire that passes a vertex twice, as at a seam, or that has a gap."""
    leaving: dict[int, list[int]] = {}
    for coedge in coedges:
        leaving.setdefault(tails[coedge], []).append(coedge)
    following: dict[int, int] = {}
    free = set(coedges)
    for _, one, other in sorted((abs(to_uv[a] - from_uv[b]), a, b) for a in coedges for b in leaving.get(heads[a], ())):
        if one not in following and other in free:
            following[one] = other
            free.remove(other)
    for one in (coedge for coedge in coedges if coedge not in following):
        others = sorted(free)
        following[one] = others[norm(vertices[:, [tails[n] for n in others]] - vertices[:, [heads[one]]]).argmin()]
        free.remove(following[one])
    return [following[coedge] for coedge in coedges]
