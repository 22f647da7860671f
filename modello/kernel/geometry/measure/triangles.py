"""Arithmetic on many triangles at once. A triangle may have shrunk to a line or a point."""

import numpy as np
from numpy.typing import NDArray

from modello.kernel.base.mesh import Floats

_TINY = 1e-30
_PREFERENCE = 1e-7  # mm


def dot(a: Floats, b: Floats) -> Floats:
    return np.einsum("...k,...k->...", a, b)


def unit(vectors: Floats) -> Floats:
    return vectors / np.sqrt(dot(vectors, vectors) + _TINY)[..., None]


def closest_points(first: Floats, second: Floats) -> tuple[Floats, Floats]:
    """For each pair of triangles that do not cross. Of equally near places, one in the middle is preferred."""
    ours, theirs = (np.concatenate([t.mean(axis=1, keepdims=True), t], axis=1) for t in (first, second))
    (on_second, over_second), (on_first, over_first) = _dropped(ours, second), _dropped(theirs, first)
    start, end = _between_sides(first, second)
    starts, ends = np.concatenate([ours, on_first, start], axis=1), np.concatenate([on_second, theirs, end], axis=1)
    lengths = np.sqrt(dot(ends - starts, ends - starts))
    lengths[:, :8][~np.hstack([over_second, over_first])] = np.inf
    lengths[:, [0, 4]] -= _PREFERENCE
    rows, best = np.arange(len(first)), lengths.argmin(axis=1)
    return starts[rows, best], ends[rows, best]


def _dropped(points: Floats, triangles: Floats) -> tuple[Floats, NDArray[np.bool_]]:
    """Several points for each triangle, dropped onto its plane, and whether they land in it."""
    sides = np.roll(triangles, -1, axis=1) - triangles
    normals = np.cross(sides[:, 0], sides[:, 1])
    is_flat = dot(normals, normals) > 1e-20
    normals = unit(normals)[:, None]
    inward = np.cross(normals, sides)
    inside = (points @ inward.transpose(0, 2, 1) >= dot(inward, triangles)[:, None]).all(axis=2)
    return points - normals * dot(points - triangles[:, :1], normals)[..., None], inside & is_flat[:, None]


def _between_sides(first: Floats, second: Floats) -> tuple[Floats, Floats]:
    """The closest points of each side of one triangle and each side of the other."""
    p, q = first[:, :, None], second[:, None]
    u, v = np.roll(p, -1, axis=1) - p, np.roll(q, -1, axis=2) - q
    uu, vv, uv, uw, vw = dot(u, u) + _TINY, dot(v, v) + _TINY, dot(u, v), dot(u, p - q), dot(v, p - q)
    skew = uu * vv - uv * uv
    s = np.where(skew > 1e-12 * uu * vv, (uv * vw - vv * uw) / np.maximum(skew, _TINY), 0.5).clip(0, 1)
    t = ((uv * s + vw) / vv).clip(0, 1)
    s = ((uv * t - uw) / uu).clip(0, 1)
    return (p + u * s[..., None]).reshape(-1, 9, 3), (q + v * t[..., None]).reshape(-1, 9, 3)


def pierced(triangles: Floats, start: Floats, end: Floats) -> NDArray[np.bool_]:
    """Whether each line passes through its triangle."""
    a, b, c = (triangles[:, n] - start for n in range(3))
    way, normal = end - start, np.cross(b - a, c - a)
    turns = np.stack([dot(np.cross(p, q), way) for p, q in ((a, b), (b, c), (c, a))])
    return ((turns >= 0).all(axis=0) | (turns <= 0).all(axis=0)) & (dot(a, normal) * dot(a - way, normal) < 0)
