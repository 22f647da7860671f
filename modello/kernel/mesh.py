"""Triangles and lines for drawing and picking, as arrays that pass cheaply between processes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Mesh:
    """One body. Faces, edges and vertices are numbered as its topology lists them, so there are no seams."""

    points: NDArray[np.float64]  # (n, 3); not shared between faces
    normals: NDArray[np.float32]  # (n, 3), outward
    triangles: NDArray[np.int32]  # (m, 3), counter-clockwise from outside
    triangle_faces: NDArray[np.int32]  # (m,)
    segments: NDArray[np.float64]  # (k, 2, 3)
    segment_edges: NDArray[np.int32]  # (k,)
    corners: NDArray[np.float64]  # (j, 3): the vertices
