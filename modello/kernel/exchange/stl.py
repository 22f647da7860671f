"""Writes binary STL, in millimetres."""

from collections.abc import Sequence

import numpy as np

from modello.kernel.exchange.meshes import Meshed

_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])


def write(bodies: Sequence[Meshed]) -> bytes:
    corners = np.concatenate([body.points[body.triangles] for body in bodies]).astype(float)
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    facets = np.zeros(len(corners), _FACET)
    facets["normal"] = normals / np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-300)
    facets["corners"] = corners
    return b"Modello, in millimetres".ljust(80) + len(facets).to_bytes(4, "little") + facets.tobytes()
