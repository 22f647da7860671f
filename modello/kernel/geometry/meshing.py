"""Triangles for a solid, made on a copy so that the shapes which models share are never touched."""

import math
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from OCP.BRepMesh import BRepMesh_IncrementalMesh
from OCP.IMeshTools import IMeshTools_MeshAlgoType, IMeshTools_Parameters
from OCP.TopoDS import TopoDS

from modello.kernel.errors import ModelloError, listing
from modello.kernel.geometry import triangulations
from modello.kernel.geometry.shapes import position
from modello.kernel.geometry.solid import Solid
from modello.kernel.geometry.triangulations import Patch
from modello.kernel.limits import TOUCH
from modello.kernel.mesh import Floats, Ints, Mesh, equal_rows, leaks

_WATSON = IMeshTools_MeshAlgoType.IMeshTools_MeshAlgoType_Watson
_DELABELLA = IMeshTools_MeshAlgoType.IMeshTools_MeshAlgoType_Delabella
_MANY_EDGES = 40  # on one face; from here on the sturdier Watson's quadratic cost shows
_DISPLAY_TOLERANCE = 1 / 1500  # of the solid's diagonal
_DISPLAY_ANGLE = 15.0
_KEPT_BYTES = 64 * 2**20


class Tessellation(NamedTuple):
    """A mesh, with what leads from it back to the exact surfaces."""

    mesh: Mesh
    triangle_parts: Ints  # each triangle's place in `solid.faces`
    tolerance: float
    open_faces: list[str]  # where it is not watertight

    def errors(self, solid: Solid) -> Floats:
        """For each face, how far its triangles may lie from it."""
        return np.array([0.0 if face.form.type == "plane" else 1.5 * self.tolerance for face in solid.faces])


class _Quality(NamedTuple):
    tolerance: float
    angle: float
    rough: bool  # the inside of a spline face is not held to the tolerance, which is up to ten times as fast


_kept: WeakKeyDictionary[Solid, dict[_Quality, Tessellation]] = WeakKeyDictionary()


def mesh(solid: Solid, tolerance: float | None = None, angle: float | None = None, closed: bool = False) -> Mesh:
    """Within `tolerance` mm of the surface, and turning by at most `angle` degrees from facet to facet along an edge.

    With no tolerance it is good for display. A faulty import may have gaps in its mesh, which a picture can bear.
    With `closed` they are an error.
    """
    result = tessellation(solid, tolerance, angle, for_display=tolerance is None and not closed)
    if closed and result.open_faces:
        message = f"The geometry library could not make a watertight mesh: it is open at {listing(result.open_faces)}."
        raise ModelloError("geometry_failed", message)
    return result.mesh


def tessellation(
    solid: Solid, tolerance: float | None = None, angle: float | None = None, for_display: bool = False
) -> Tessellation:
    rough = for_display and any(face.form.type == "spline" for face in solid.faces)
    key = _Quality(tolerance or solid.box.diagonal * _DISPLAY_TOLERANCE, angle or _DISPLAY_ANGLE, rough)
    own = _kept.pop(solid, {})
    if key not in own:
        own = dict(list(own.items())[-2:]) | {key: _best(solid, *key)}
        if own[key].mesh.nbytes > len(_kept) * 1000:  # counting them all for each of many small bodies is quadratic
            _forget_oldest()
    _kept[solid] = own
    return own[key]


def _forget_oldest() -> None:
    room = _KEPT_BYTES
    for solid, own in reversed(list(_kept.items())):
        room -= sum(result.mesh.nbytes for result in own.values())
        if room < 0:
            del _kept[solid]


def _best(solid: Solid, tolerance: float, angle: float, rough: bool) -> Tessellation:
    """The first mesh that is watertight. Where a face defeats one mesher, the other or a finer mesh mostly works."""
    crowded = any(len(face.edges) > _MANY_EDGES for face in solid.faces)
    first, second = (_DELABELLA, _WATSON) if crowded else (_WATSON, _DELABELLA)
    tried = []
    for algorithm, fineness in ((first, 1.0), (second, 1.0), (first, 0.37)):
        tried.append(_attempt(solid, _Quality(tolerance * fineness, angle * math.sqrt(fineness), rough), algorithm))
        if not tried[-1].open_faces:
            break
    return min(tried, key=lambda result: len(result.open_faces))


def _triangulate(copy: Solid, quality: _Quality, algorithm: IMeshTools_MeshAlgoType) -> None:
    parameters = IMeshTools_Parameters()
    parameters.MeshAlgo, parameters.InParallel = algorithm, True
    parameters.ControlSurfaceDeflection = not quality.rough
    # Where it lays a plain grid over a face that curves both ways, the library strays twice as far as it is told to.
    gridded = quality.rough or any(face.form.type in ("sphere", "torus") for face in copy.faces)
    parameters.Deflection = parameters.DeflectionInterior = quality.tolerance / 2 if gridded else quality.tolerance
    parameters.Angle = parameters.AngleInterior = 2 * math.radians(quality.angle)  # the library halves it
    BRepMesh_IncrementalMesh(copy.shape, parameters)


def _attempt(solid: Solid, quality: _Quality, algorithm: IMeshTools_MeshAlgoType) -> Tessellation:
    copy, twin = solid.scratch()
    _triangulate(copy, quality, algorithm)
    found = triangulations.patches([face.shape for face in copy.faces])
    patches = [patch or _BARE for patch in found]
    starts = np.cumsum([0, *(len(patch.points) for patch in patches)])
    points, normals, triangles = (np.concatenate(arrays) for arrays in zip(*patches, strict=True))
    parts = np.repeat(np.arange(len(patches)), [len(patch.triangles) for patch in patches])
    triangles = triangles + starts[parts, None]

    points, welds = _snapped(points)
    welded = welds[triangles]
    proper = (welded != np.roll(welded, 1, axis=1)).all(axis=1)  # at a pole, some have two corners in one place
    triangles, parts = triangles[proper], parts[proper]
    open_parts = [index for index, patch in enumerate(found) if patch is None] or parts[leaks(welded[proper])].tolist()

    topology, numbers = solid.topology, {face: index for index, face in enumerate(solid.faces)}
    uses = [(n, *topology.uses_of(shape)[0]) for n, edge in enumerate(topology.edges) for shape in edge.shapes]
    lines = triangulations.outlines([(copy.faces[numbers[f]].shape, TopoDS.Edge(twin(edge))) for _, f, edge in uses])
    lines = [line + starts[numbers[face]] for line, (_, face, _) in zip(lines, uses, strict=True)]
    ends = [np.concatenate([np.empty(0, int), *(line[cut] for line in lines)]) for cut in (np.s_[:-1], np.s_[1:])]
    result = Mesh(
        points,
        normals,
        triangles.astype(np.int32),
        np.array([topology.entity_of(face).age for face in solid.faces], np.int32)[parts],
        points[np.stack(ends, axis=1)],
        np.repeat(np.array([use[0] for use in uses], np.int32), [len(line[1:]) for line in lines]),
        np.array([position(vertex.shape) for vertex in topology.vertices]).reshape(-1, 3),
    )
    return Tessellation(
        result, parts, quality.tolerance, list(dict.fromkeys(solid.faces[n].names[0] for n in open_parts))
    )


_BARE = Patch(np.empty((0, 3)), np.empty((0, 3), np.float32), np.empty((0, 3), np.int32))


def _snapped(points: Floats) -> tuple[Floats, Ints]:
    """The points with rounding errors between faces removed, and for each the number of its place."""
    # The grid is shifted by an odd amount, so that round coordinates never lie on the border of two cells.
    first, group = equal_rows(np.floor(points / TOUCH + 0.381966))
    return points[first][group] + 0.0, group
