"""Writes binary STL, in millimetres."""

from collections.abc import Sequence

import numpy as np

from modello.kernel.exchange.meshes.mesh_files import Meshed
from modello.kernel.geometry.mesh.arrays import cross, unit

_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])


def write(bodies: Sequence[Meshed]) -> bytes:
    corners = np.concatenate([body.points.take(body.triangles, axis=0) for body in bodies])
    a, b, c = corners.transpose(1, 2, 0).astype(float, order="C")
    facets = np.zeros(len(corners), _FACET)
    facets["normal"], facets["corners"] = unit(cross(b - a, c - a)).T, corners
    return b"Modello, in millimetres".ljust(80) + len(facets).to_bytes(4, "little") + facets.tobytes()
