"""The faces that a printer would have to lay on air."""

import math
from typing import NamedTuple

import numpy as np

from modello.kernel.base.space import Vec
from modello.kernel.geometry.brep.entities import FaceEntity
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.brep.topology import topology_of
from modello.kernel.geometry.mesh import display_meshes

_SLACK = 0.05  # degrees, so that a face at the very limit passes
_ON_BED = 1e-4  # mm


class Overhang(NamedTuple):
    face: FaceEntity
    angle: float  # the worst, from the vertical: a ceiling has 90
    area: float  # of the part past the limit, from the mesh
    at: Vec


def overhangs(solid: Solid, limit: float, up: Vec) -> list[Overhang]:
    """The largest first. The body stands on the bed with its lowest point."""
    (mesh,) = display_meshes([solid])
    corners, heights = mesh.points[mesh.triangles], mesh.points @ up
    droop = -(mesh.normals @ up)[mesh.triangles]
    past = droop > math.sin(math.radians(limit + _SLACK))
    past &= (heights[mesh.triangles].max(axis=1) > heights.min() + _ON_BED)[:, None] & (limit < 90)
    areas = np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1) / 2
    areas *= past.mean(axis=1)
    hanging = np.flatnonzero(areas > 0)
    hanging = hanging[np.argsort(mesh.triangle_faces[hanging], kind="stable")]
    found = []
    for own in np.split(hanging, np.flatnonzero(np.diff(mesh.triangle_faces[hanging])) + 1) if len(hanging) else ():
        worst = own[np.lexsort([areas[own], droop[own].mean(axis=1).round(4)])[-1]]
        angle = math.degrees(math.asin(min(droop[own].max(), 1.0)))
        face = topology_of(solid).faces[mesh.triangle_faces[worst]]
        found.append(Overhang(face, angle, float(areas[own].sum()), Vec(*corners[worst].mean(axis=0).tolist())))
    return sorted(found, key=lambda overhang: -overhang.area)
