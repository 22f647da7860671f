"""How fine a mesh is to be."""

from typing import NamedTuple

import numpy as np

from modello.kernel.base.mesh import Floats
from modello.kernel.geometry.mesh.arrays import dot, norm

MARGIN = 0.95  # of the tolerance: what probes may find, since the worst place may lie between them
_LEAST = 0.35  # of the tolerance: the sag that is allowed beside any gap
_TILT = 0.2  # the sine of the angle between a triangle and its face, roughly
_FINEST = 1 / 40  # of the tolerance; no sag below this is refined for the sake of the angle


class Quality(NamedTuple):
    tolerances: Floats  # for each face, in mm
    angle: float  # in radians, by which an edge may turn along one segment; inside a face, twice that


def gaps_of(offsets: Floats, normals: Floats) -> Floats:
    """What it costs that points of an edge are so far from where a face has them.

    A pcurve that misses along the surface still leaves the point on it, and only tilts the triangles there.
    """
    lengths = norm(offsets)
    return np.nan_to_num(
        np.where(normals.any(axis=0), np.maximum(abs(dot(offsets, normals)), _TILT * lengths), lengths)
    )


def allowance(tolerances: Floats, gaps: Floats) -> Floats:
    """How far a chord may sag beside a gap between an edge and its face. A wide gap is reported instead."""
    return np.maximum(MARGIN * tolerances - gaps, _LEAST * tolerances)


def excess_turn(turns: Floats, lengths: Floats, angle: float, tolerances: Floats) -> Floats:
    """Into how many pieces the angle divides arcs."""
    return np.minimum(turns / angle, np.sqrt(turns * lengths / (8 * _FINEST * tolerances)))
