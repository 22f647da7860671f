"""Keeps a mesh closed where the solid is flawed, and manifold once it is rounded to a file's numbers."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from modello.kernel.base.mesh import Floats, Ints, equal_rows
from modello.kernel.geometry.brep.guards import failure
from modello.kernel.geometry.mesh.triangulation import clipped, side_keys

_LEAST_STEP = 2.0**-23  # mm; readers take points that are much nearer than this for one
_MOST_ROUNDS = 30
_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9], np.uint64)


def lids(points: Floats, welds: Ints, starts: Ints, ends: Ints) -> Iterator[tuple[Ints, float]]:
    """Triangles for each hole that the faces' boundary segments leave, and its width."""
    tails, heads = welds[starts], welds[ends]
    _, firsts, sides = np.unique(side_keys(tails, heads), return_index=True, return_inverse=True)
    ways = np.sign(heads - tails)
    surplus = np.bincount(sides, ways).astype(int)
    leaving: dict[int, list[int]] = {}
    for side in np.flatnonzero(surplus).tolist():
        low, high = sorted(int(end[firsts[side]]) for end in (tails, heads))
        tail, head = (high, low) if surplus[side] > 0 else (low, high)  # a lid runs the other way
        leaving.setdefault(tail, []).extend([head] * abs(surplus[side]))
    for first, onward in leaving.items():
        while onward:
            loop = [onward.pop()]
            while loop[-1] != first:
                loop.append(leaving[loop[-1]].pop())
            rim = points[loop] - points[first]
            normal = np.cross(rim, np.roll(rim, -1, axis=0)).sum(axis=0)
            x = np.linalg.eigh(rim.T @ rim)[1][:, -1]
            flat = np.column_stack([rim @ x, rim @ np.cross(normal, x) / (np.linalg.norm(normal) or 1)])
            zeros = np.zeros(len(loop), np.intp)
            yield np.array(loop)[clipped(flat, zeros, zeros)[0]], float(np.ptp(flat[:, 1]))


def manifold(points: Floats, triangles: Ints) -> tuple[Floats, Ints]:
    """A closed, welded mesh in which every side belongs to just two triangles.

    Four meet where a solid touches itself, or where two faces chose the same diagonal. Two of them then get a point of
    their own on that side, which `separated` moves off the others.
    """
    for _ in range(_MOST_ROUNDS):
        keys = side_keys(triangles.ravel(), triangles[:, [1, 2, 0]].ravel())
        ordered = np.sort(keys)
        if not len(crowded := ordered[2:][ordered[2:] == ordered[:-2]]):
            if np.array_equal(ordered[::2], ordered[1::2]):
                return points, triangles
            break
        points, triangles = _split(points, triangles, np.flatnonzero(np.isin(keys, crowded)))
    raise failure("The mesh would not be watertight, so nothing was written.")


def _split(points: Floats, triangles: Ints, sides: Ints) -> tuple[Floats, Ints]:
    """Triangles come face by face, so each pair is one face's if it can be. A pair that lies back to back goes."""
    along: dict[tuple[int, int], list[int]] = {}
    for side in sides.tolist():
        along.setdefault((triangles.flat[side], triangles[side // 3, (side + 1) % 3]), []).append(side)
    triangles, middles, halves, changed, folded = triangles.copy(), list[Floats](), [], set[int](), list[int]()
    for (tail, head), forward in along.items():
        for pair in zip(forward[1:], along.get((head, tail), [])[1:], strict=False) if tail < head else ():
            if not changed.isdisjoint(owners := [side // 3 for side in pair]):
                continue
            changed.update(owners)
            if len(set(triangles[owners].flat)) == 3:
                folded += owners
                continue
            for triangle, corner in (divmod(side, 3) for side in pair):
                halves.append(triangles[triangle].copy())
                halves[-1][corner] = triangles[triangle, (corner + 1) % 3] = len(points) + len(middles)
            middles.append((points[tail] + points[head]) / 2)
    return np.vstack([points, *middles]), np.vstack([np.delete(triangles, folded, axis=0), *halves])


def step_at(reach: float) -> float:
    """How far apart single-precision numbers are, up to so far from the origin."""
    return max(float(np.spacing(np.float32(reach * 1.001))), _LEAST_STEP)


def separated(meshes: Sequence[tuple[Floats, Ints]]) -> list[NDArray[np.float32]]:
    """Each mesh's points as multiples of one step, and no two alike.

    A reader of STL welds equal points. Where rounding or touching bodies make some equal, they step into the material.
    """
    counts = [len(points) for points, _ in meshes]
    steps = [step_at(float(abs(points).max(initial=0))) for points, _ in meshes]
    starts, sizes = np.cumsum([0, *counts]), np.repeat(steps, counts)[:, None]
    exact = np.concatenate([points for points, _ in meshes])
    rounded, inward = np.rint(exact / sizes) * sizes + 0.0, None
    for attempt in range(_MOST_ROUNDS):
        codes = (rounded / _LEAST_STEP).astype(np.int64).view(np.uint64) @ _MIXERS
        ordered = np.sort(codes)
        suspects = np.flatnonzero(np.isin(codes, ordered[1:][ordered[1:] == ordered[:-1]]))
        firsts, _ = equal_rows(rounded[suspects])
        if not len(moving := np.delete(suspects, firsts)):
            break
        if inward is None:
            inward = _inward(exact, np.concatenate([t + start for (_, t), start in zip(meshes, starts, strict=False)]))
        scatter = np.random.default_rng(attempt).integers(-attempt, attempt + 1, (len(moving), 3))
        rounded[moving] += (inward[moving] + scatter) * sizes[moving]
    return np.split(rounded.astype(np.float32), starts[1:-1])


def _inward(points: Floats, triangles: Ints) -> Floats:
    a, b, c = points[triangles.T]
    normals = np.repeat(np.cross(b - a, c - a), 3, axis=0)
    return -np.sign([np.bincount(triangles.ravel(), column, len(points)) for column in normals.T]).T
