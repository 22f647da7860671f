"""The plane, cylinder, cone, sphere or torus that a face lies on, even where a file stores it as a spline."""

from math import atan, degrees

import numpy as np
from OCP.BRepTools import BRepTools

from modello.kernel.base.space import Axis, Vec, Z
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.surface_info import Form

FIT = 5e-4  # mm by which a spline may stray from the surface that it stands for
_GRID = (0.03, 0.21, 0.43, 0.58, 0.81, 0.96)  # uneven, so that it misses a spline's knots


def form_of(face: Face) -> Form:
    return face.form if face.form.type != "spline" else face.fact("fitted", lambda: _fitted(face))


def uv_grid(face: Face) -> list[tuple[float, float]]:
    u0, u1, v0, v1 = BRepTools.UVBounds_s(face.shape)
    return [(u0 + (u1 - u0) * s, v0 + (v1 - v0) * t) for s in _GRID for t in _GRID]


def as_vec(values: np.ndarray) -> Vec:
    return Vec(*values.tolist())


def _fitted(face: Face) -> Form:
    samples = np.array([face.point_and_normal(u, v) for u, v in uv_grid(face)])
    middle = samples[:, 0].mean(axis=0)
    points, normals = samples[:, 0] - middle, samples[:, 1]
    slack = min(FIT, 1e-4 * np.ptp(points, axis=0).max())
    if np.abs(points @ normals[0]).max() < slack and np.ptp(normals, axis=0).max() < 1e-4:
        return Form("plane", Axis(as_vec(middle), as_vec(normals.mean(axis=0)).unit()))
    center, radius, error = _ball(points)
    if error < slack and _looks_along(normals, points - center):
        return Form("sphere", Axis(as_vec(middle + center), Z), radius)
    origin, way = _axis(points, normals)
    heights = (points - origin) @ way
    radii = np.linalg.norm(points - origin - np.outer(heights, way), axis=1)

    def axis_at(height: float) -> Axis:
        return Axis(as_vec(middle + origin + way * height), as_vec(way))

    if np.ptp(radii) < 2 * slack:
        return Form("cylinder", axis_at(0), float(radii.mean()))
    slope, waist = np.linalg.lstsq(np.c_[heights, np.ones(len(heights))], radii)[0]
    if np.abs(slope * heights + waist - radii).max() < slack:
        return Form("cone", axis_at(-waist / slope), half_angle=abs(degrees(atan(slope))))
    (major, height), radius, error = _ball(np.c_[radii, heights])
    if error < slack and major > slack:
        return Form("torus", axis_at(height), radius, float(major))
    return face.form


def _ball(points: np.ndarray) -> tuple[np.ndarray, float, float]:
    """The best sphere, or in two dimensions circle: its centre, its radius, and how far the points are off it."""
    center = np.linalg.lstsq(np.c_[2 * points, np.ones(len(points))], (points**2).sum(axis=1))[0][:-1]
    distances = np.linalg.norm(points - center, axis=1)
    return center, float(distances.mean()), float(np.ptp(distances)) / 2


def _looks_along(normals: np.ndarray, rays: np.ndarray) -> bool:
    return bool(np.linalg.norm(np.cross(normals, rays), axis=1).max() < 1e-3 * np.linalg.norm(rays[0]))


def _axis(points: np.ndarray, normals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The line that every normal meets, as those of a surface of revolution do. It is linear in Plücker coordinates."""
    moments = np.cross(points, normals)
    to_moment = -np.linalg.pinv(normals, rcond=1e-3) @ moments
    way = np.linalg.svd(moments + normals @ to_moment, full_matrices=False)[2][-1]
    return np.cross(way, to_moment @ way), way
