"""Normals for the points at which a surface has none."""

import math

import numpy as np
from numpy.typing import NDArray

from modello.kernel.base.mesh import Floats, Ints
from modello.kernel.geometry.mesh.arrays import cross, dot, unit

_SMOOTH = math.cos(math.radians(20))


def completed(points: Floats, normals: NDArray[np.float32], triangles: Ints) -> tuple[Ints, NDArray[np.float32], Ints]:
    """The top of a dome gets the mean of its triangles' normals. The tip of a cone gets a copy for each triangle.

    Returns for each point the one that it is a copy of, the normals, and the triangles.
    """
    sources = np.arange(len(points))
    rows, corners = np.nonzero((np.einsum("ij,ij->i", normals, normals) == 0)[triangles])
    if not len(rows):
        return sources, normals, triangles
    bare, (a, b, c) = triangles[rows, corners], points[triangles[rows]].transpose(1, 2, 0)
    areas = cross(b - a, c - a)
    means = unit(np.array([np.bincount(bare, row)[bare] for row in areas]))
    own = unit(normals[triangles[rows]].sum(axis=1, dtype=float).T + 1e-3 * unit(areas))
    normals[bare] = means.T
    sharp = np.flatnonzero(np.bincount(bare, dot(own, means) < _SMOOTH)[bare])
    triangles[rows[sharp], corners[sharp]] = len(points) + np.arange(len(sharp))
    return np.append(sources, bare[sharp]), np.vstack([normals, own.T[sharp]], dtype=np.float32), triangles
