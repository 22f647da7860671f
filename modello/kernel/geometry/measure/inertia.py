"""Moments of inertia."""

from collections.abc import Sequence

import numpy as np
from OCP.BRepGProp import BRepGProp
from OCP.GProp import GProp_GProps

from modello.kernel.base.mesh import Floats
from modello.kernel.base.space import Vec
from modello.kernel.geometry.brep.solid import Solid


def tensor(solids: Sequence[Solid], densities: Sequence[float], about: Vec) -> Floats:
    """In the world's axes. Off the diagonal stand the negated products of inertia."""
    total = np.zeros((3, 3))
    for solid, density in zip(solids, densities, strict=True):
        arm = np.array(solid.bulk.center - about)
        total += density * (_central(solid) + solid.volume * (arm @ arm * np.eye(3) - np.outer(arm, arm)))
    return total


def _central(solid: Solid) -> Floats:
    properties = GProp_GProps()
    if all(face.is_simple for face in solid.faces):
        BRepGProp.VolumeProperties_s(solid.shape, properties)
    else:
        BRepGProp.VolumePropertiesGK_s(solid.shape, properties, 1e-6, False, True, True, True)
    matrix = properties.MatrixOfInertia()
    return np.array([[matrix.Value(row, column) for column in (1, 2, 3)] for row in (1, 2, 3)])
