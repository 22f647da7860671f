"""Meshes fit for a file: closed, and within a tolerance that has been measured, after rounding to single precision."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from OCP.BRep import BRep_Tool
from OCP.gp import gp_Pnt
from OCP.ShapeAnalysis import ShapeAnalysis_Surface

from modello.kernel.errors import ModelloError
from modello.kernel.geometry import meshing
from modello.kernel.geometry.face import Face
from modello.kernel.geometry.guards import failure
from modello.kernel.geometry.shapes import Kind
from modello.kernel.geometry.solid import Solid
from modello.kernel.limits import MIN_SIZE
from modello.kernel.mesh import Floats, Ints, Mesh, equal_rows, leaks

_ANGLE = 15.0
_FINEST = 2e-6  # of a body's diagonal
_PROBED = 12  # triangles on each spline face, the longest first
# Where a triangle may be furthest from its surface: its centre, and the middles of its sides.
_PROBES = np.array([[1 / 3, 1 / 3, 1 / 3], [0.5, 0.5, 0], [0, 0.5, 0.5], [0.5, 0, 0.5]])


@dataclass(frozen=True)
class Meshed:
    name: str
    color: str | None
    mesh: Mesh
    points: NDArray[np.float32]  # each once
    triangles: Ints


def default_tolerance(solids: Sequence[Solid]) -> float:
    """0.01 mm; more past a size of 200 mm, and less where the mesh would miss the volume by over 0.1%."""

    def own(solid: Solid) -> float:
        size = solid.box.diagonal
        faithful = 1.5e-3 * solid.volume / (_curved_area(solid) or 1e-12)
        return max(min(max(0.01, size / 20_000), faithful), size / 20_000, MIN_SIZE)

    # The finest that any body asks for, short of what would swamp the largest.
    wanted = max(min(map(own, solids)), max(solid.box.diagonal for solid in solids) / 50_000)
    return float(f"{wanted:.2g}")


def meshed(name: str, color: str | None, solid: Solid, tolerance: float) -> Meshed:
    if tolerance < (least := _FINEST * solid.box.diagonal):
        message = f"The tolerance for {name} can be no less than {least:.2g} mm, or the mesh would be too large."
        raise ModelloError("limit_exceeded", message, field="tolerance")
    reach = max(map(abs, (*solid.box.low, *solid.box.high)))
    if (rounding := float(np.spacing(np.float32(reach))) * 0.87) > tolerance / 2:
        cause = f"{name} lies {reach:.0f} mm from the origin, where a mesh file's numbers are {rounding:.2g} mm apart."
        raise ModelloError("limit_exceeded", f"{cause} Move it nearer, or give a larger tolerance.")
    mesh = _within(name, solid, tolerance - rounding)
    rounded = mesh.points.astype(np.float32) + np.float32(0)  # no minus zero
    first, group = equal_rows(rounded)
    triangles = _without_folds(group[mesh.triangles])
    used, triangles = np.unique(triangles, return_inverse=True)
    result = Meshed(name, color, mesh, rounded[first[used]], triangles.reshape(-1, 3))
    if len(leaks(result.triangles)):
        raise failure(f"The mesh of {name} would be open once it is rounded to a file's precision.")
    corners = result.points[result.triangles] - np.array(solid.box.center)
    volume = float(np.sum(corners[:, 0] * np.cross(corners[:, 1], corners[:, 2]))) / 6
    gaps = BRep_Tool.MaxTolerance_s(solid.shape, Kind.TopAbs_VERTEX)
    if volume <= 0 or abs(volume - solid.volume) > tolerance * _curved_area(solid) + (rounding + gaps) * solid.area:
        raise failure(f"The mesh of {name} would have a volume of {volume:.6g}, not {solid.volume:.6g}.")
    return result


def _curved_area(solid: Solid) -> float:
    """A flat face with a curved outline counts too, through the curved face beside it."""
    return sum(face.area.size for face in solid.faces if face.form.type != "plane")


def _without_folds(triangles: Ints) -> Ints:
    """Rounding may collapse a sliver, or lay two back to back."""
    triangles = triangles[(triangles != np.roll(triangles, 1, axis=1)).all(axis=1)]
    _, same = equal_rows(np.sort(triangles, axis=1))
    return triangles[np.bincount(same)[same] != 2]


def _within(name: str, solid: Solid, tolerance: float) -> Mesh:
    """The mesher's tolerance is only its aim, so this asks for less until the mesh keeps to it."""
    is_ruled = all(face.form.type in ("plane", "cylinder", "cone") for face in solid.faces)
    aim = tolerance if is_ruled else tolerance / 2
    for _ in range(4):
        mesh = meshing.mesh(solid, aim, _ANGLE, closed=True)
        parts = meshing.tessellation(solid, aim, _ANGLE).triangle_parts
        starts = np.searchsorted(parts, np.arange(len(solid.faces) + 1))
        worst, face = max(
            (_deviation(face, mesh.points[mesh.triangles[low:high]]), face.names[0])
            for face, low, high in zip(solid.faces, starts, starts[1:], strict=False)
        )
        if worst <= tolerance:
            return mesh
        aim *= max(0.3, 0.85 * tolerance / worst)
    raise failure(f"The mesh of {name} stays {worst:.2g} mm from face {face}. Give a tolerance of at least that.")


def _deviation(face: Face, corners: Floats) -> float:
    """How far the triangles sag from the surface, beyond where their corners lie."""
    if face.form.type == "plane" or not len(corners):
        return 0.0
    if face.form.axis is None:
        lengths = np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2).max(axis=1)
        corners = corners[
            np.union1d(np.argsort(-lengths)[:_PROBED], np.arange(0, len(corners), len(corners) // _PROBED + 1))
        ]
    gap = face.fact("tolerance", lambda: BRep_Tool.MaxTolerance_s(face.shape, Kind.TopAbs_VERTEX))
    return float(_distances(face, (_PROBES @ corners).reshape(-1, 3)).max()) - gap


def _distances(face: Face, points: Floats) -> Floats:
    form = face.form
    if form.axis is None:
        surface = ShapeAnalysis_Surface(BRep_Tool.Surface_s(face.shape))
        return np.array([(surface.ValueOfUV(gp_Pnt(*point), 1e-7), surface.Gap())[1] for point in points.tolist()])
    offsets = points - form.axis.origin
    along = offsets @ form.axis.direction
    out = np.linalg.norm(offsets - np.outer(along, form.axis.direction), axis=1)
    if form.type == "cone":
        angle = math.radians(form.half_angle or 0)
        return np.abs(out * math.cos(angle) - np.abs(along) * math.sin(angle))
    radius, major = form.radius or 0, form.major_radius or 0
    if form.type == "cylinder":
        return np.abs(out - radius)
    return np.minimum(*(np.abs(np.hypot(out - ring, along) - radius) for ring in (major, -major)))
