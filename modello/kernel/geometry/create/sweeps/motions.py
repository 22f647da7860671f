"""The walls that a profile leaves as it moves rigidly, and the check on their volume."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from modello.kernel.base.space import Axis, Placement, X, Y, Z
from modello.kernel.geometry.brep.guards import failure
from modello.kernel.geometry.brep.nurbs import Joints, accuracy, fit
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.create.sweeps.nets import Net
from modello.kernel.geometry.create.sweeps.space_loops import Loop

Motion = Callable[[float], Placement]  # from 0 to 1


def traced(loop: Loop, motion: Motion, joints: Joints = (), axis: Axis | None = None) -> list[Net]:
    """The patch that each strand sweeps."""
    origin = loop[0].at(0)
    reach = max((strand.at(t) - origin).length for strand in loop for t in (0.25, 0.5, 0.75, 1))
    error = accuracy(reach + max((motion(t).point(origin) - motion(0).point(origin)).length for t in (0.5, 1)))

    def marks(t: float) -> np.ndarray:
        placement = motion(t)
        return np.array([placement.point(origin), *(placement.vector(way) * reach for way in (X, Y, Z))])

    along, frames = fit(marks, joints, error, degree=1)
    nets = []
    for strand in loop:
        across, poles = fit(lambda t, s=strand: np.array(s.at(t) - origin), strand.joints, error, strand.degree)  # type: ignore[misc]
        nets.append(Net(frames[:, :1] + poles / reach @ frames[:, 1:], across, along, error, axis))
    return nets


def wrong_volume(solid: Solid, expected: float, slack: float = 0.0) -> None:
    if abs(solid.volume - expected) > slack + 1e-5 * expected + 1e-6 * solid.area:
        raise failure(f"The geometry library made a volume of {solid.volume:.6g} where {expected:.6g} is right.")
