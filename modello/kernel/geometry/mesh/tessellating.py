"""Meshes for solids, put together from their faces' patches. The shapes themselves are never touched."""

import hashlib
import math
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from modello.kernel.base.mesh import Floats, Ints, Mesh, runs
from modello.kernel.geometry.brep.shapes import position
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.brep.topology import topology_of
from modello.kernel.geometry.mesh import closing
from modello.kernel.geometry.mesh.arrays import batches, greatest, starts_of
from modello.kernel.geometry.mesh.charts import Charts
from modello.kernel.geometry.mesh.edges import Division
from modello.kernel.geometry.mesh.normals import completed
from modello.kernel.geometry.mesh.outlines import Outlines, untangled
from modello.kernel.geometry.mesh.quality import Quality
from modello.kernel.geometry.mesh.refinement import Patch, patches
from modello.kernel.geometry.mesh.shape_arrays import Brep

ANGLE = 15.0  # degrees
DISPLAY_TOLERANCE = 1 / 1500  # of a diagonal
_COARSEST = 1 / 100  # of a diagonal: beyond this a ball might collapse
_FACES_AT_ONCE = 1500
_KEPT_BYTES = 48 * 2**20  # of solids' meshes, and again of faces'


@dataclass(frozen=True, eq=False)
class Tessellation:
    """A closed mesh. A part is a place in `solid.faces`."""

    points: Floats  # (n, 3); not shared between faces
    normals: NDArray[np.float32]
    triangles: NDArray[np.int32]  # counter-clockwise from outside
    triangle_parts: Ints
    welds: Ints  # for each point a number, which is the same for its copies in other faces
    tolerance: float
    errors: Floats  # for each part, how far the mesh may be from it: above the tolerance only where it is flawed
    edges: "_Edges"
    _meshes: list[Mesh] = field(default_factory=list)

    @property
    def nbytes(self) -> int:
        return 44 * (len(self.points) + len(self.triangles))

    def welded(self) -> tuple[Floats, Ints]:
        """Points and triangles with each point once."""
        corners, is_used = self.welds[self.triangles], np.zeros(len(self.points), bool)
        is_used[corners] = True
        return self.points[is_used], (np.cumsum(is_used) - 1)[corners]

    def mesh(self, solid: Solid) -> Mesh:
        """With the numbers of the solid's entities, which a file has no use for."""
        if not self._meshes:
            topology = topology_of(solid)
            ages = np.array([topology.entity_of(face).age for face in solid.faces], np.int32)
            corners = np.array([position(vertex.shape) for vertex in topology.vertices]).reshape(-1, 3)
            faces = ages[self.triangle_parts]
            self._meshes.append(Mesh(self.points, self.normals, self.triangles, faces, *self.edges.of(solid), corners))
        return self._meshes[0]


@dataclass(frozen=True)
class _Edges:
    points: Floats
    starts: Ints
    uses: Ints  # for each coedge its part, its place in `Face.edges`, and its edge

    def of(self, solid: Solid) -> tuple[Floats, NDArray[np.int32]]:
        """The segments of the solid's edge entities, and the entity of each."""
        faces = solid.faces
        numbers = {hash(faces[part].edges[place]): edge for part, place, edge in self.uses.T.tolist()}
        shapes = (
            (number, hash(shape)) for number, edge in enumerate(topology_of(solid).edges) for shape in edge.shapes
        )
        pairs = [(number, numbers[key]) for number, key in shapes if key in numbers]
        entities, edges = np.array(pairs, np.intp).reshape(-1, 2).T
        owner, place = runs(np.diff(self.starts)[edges] - 1)
        return self.points[(self.starts[edges[owner]] + place)[:, None] + [0, 1]], entities[owner].astype(np.int32)


_by_solid: WeakKeyDictionary[Solid, dict[tuple[float, float], Tessellation]] = WeakKeyDictionary()


def display_meshes(
    solids: Sequence[Solid], tolerances: Sequence[float | None] | None = None, angle: float = ANGLE
) -> list[Mesh]:
    return [made.mesh(solid) for made, solid in zip(tessellations(solids, tolerances, angle), solids, strict=True)]


def tessellation(solid: Solid, tolerance: float | None = None, angle: float = ANGLE) -> Tessellation:
    """Within `tolerance` mm of the faces, and turning by about `angle` degrees at most from chord to chord of an edge.

    With no tolerance it is good for display.
    """
    return tessellations([solid], [tolerance], angle)[0]


def tessellations(
    solids: Sequence[Solid], tolerances: Sequence[float | None] | None = None, angle: float = ANGLE
) -> list[Tessellation]:
    """Small solids are far quicker to mesh together than one by one."""
    wanted = [
        (solid, min(tolerance or solid.box.diagonal * DISPLAY_TOLERANCE, solid.box.diagonal * _COARSEST))
        for solid, tolerance in zip(solids, tolerances or [None] * len(solids), strict=True)
    ]
    found = {job: _by_solid.get(job[0], {}).get((job[1], angle)) for job in wanted}
    missing = [job for job, known in found.items() if known is None]
    for batch in batches(np.array([len(solid.faces) for solid, _ in missing], np.intp), _FACES_AT_ONCE):
        with np.errstate(all="ignore"):  # flawed geometry gives infinities, which are dealt with where they matter
            found.update(zip(missing[batch], _made(missing[batch], angle), strict=True))
    results = {job: result for job, result in found.items() if result}
    for (solid, tolerance), result in results.items():
        own = _by_solid.pop(solid, {}) | {(tolerance, angle): result}
        _by_solid[solid] = dict(list(own.items())[-3:])
    if sum(results[job].nbytes for job in missing) > 1000 * len(_by_solid):  # else counting them would be quadratic
        _forget_oldest()
    return [results[job] for job in wanted]


def _forget_oldest() -> None:
    room = _KEPT_BYTES
    for solid, own in reversed(list(_by_solid.items())):
        if room < 0:
            del _by_solid[solid]
        room -= sum(result.nbytes for result in own.values())


class _PatchCache:
    """By all that a patch is made from, so it serves a face that an edit left alone or built again the same."""

    def __init__(self) -> None:
        self._patches: OrderedDict[bytes, Patch] = OrderedDict()
        self._bytes = 0

    def patches(self, outlines: Outlines, quality: Quality) -> list[Patch]:
        keys = list(self._keys(outlines, quality))
        missing = {key: face for face, key in enumerate(keys) if key not in self._patches}
        if missing:
            for key, patch in zip(missing, patches(outlines, np.array([*missing.values()]), quality), strict=True):
                self._patches[key] = patch
                self._bytes += patch.nbytes
        for key in keys:
            self._patches.move_to_end(key)
        found = [self._patches[key] for key in keys]
        while self._bytes > _KEPT_BYTES:
            self._bytes -= self._patches.popitem(last=False)[1].nbytes
        return found

    @staticmethod
    def _keys(outlines: Outlines, quality: Quality) -> Iterator[bytes]:
        charts = outlines.division.charts
        surfaces, count = charts.brep.surfaces, len(charts.is_flat)
        placements = [] if surfaces.matrices is None else [surfaces.matrices.reshape(12, -1).T]
        settings = np.column_stack([charts.signature(), quality.tolerances, np.full(count, quality.angle), *placements])
        steps = outlines.following - np.arange(len(outlines.following))
        rims = np.ascontiguousarray(np.vstack([outlines.xy, outlines.points, steps]).T)
        for record, own, (start, end) in zip(
            surfaces.records, settings, pairwise(outlines.starts.tolist()), strict=True
        ):
            content = surfaces.dump.bytes_of(record) + own.tobytes() + rims[start:end].tobytes()
            yield hashlib.sha256(content).digest()


_by_face = _PatchCache()


def _made(jobs: Sequence[tuple[Solid, float]], angle: float) -> Iterator[Tessellation]:
    solids, tolerances = zip(*jobs, strict=True)
    brep = Brep(solids)
    quality = Quality(np.array(tolerances)[brep.face_solids], math.radians(angle))
    division = Division(Charts(brep), quality)
    outlines = untangled(division)
    made = _by_face.patches(outlines, quality)
    errors = greatest(brep.coedge_faces, division.errors[brep.coedge_edges] + division.gaps, len(made))
    errors = np.maximum(errors, [patch.error for patch in made])
    real = np.flatnonzero(~brep.is_degenerate[brep.coedge_edges])
    uses = np.array([brep.coedge_faces, brep.coedge_places, brep.coedge_edges])[:, real]
    for (first, last), tolerance in zip(pairwise(brep.face_starts.tolist()), tolerances, strict=True):
        own = uses[:, slice(*np.searchsorted(uses[0], [first, last]))]
        low, high = own[2].min(initial=brep.edge_count), own[2].max(initial=-1) + 1
        starts = division.starts[min(low, high) : high + 1]
        edges = _Edges(
            division.points.T[starts[0] : starts[-1]].copy(), starts - starts[0], own - [[first], [0], [low]]
        )
        yield _joined(made[first:last], outlines, first, tolerance, errors[first:last], edges)


def _joined(
    made: Sequence[Patch], outlines: Outlines, first: int, tolerance: float, errors: Floats, edges: _Edges
) -> Tessellation:
    starts, rims = starts_of(np.array([len(patch.normals) for patch in made])), outlines.starts[first:][: len(made) + 1]
    rim = slice(rims[0], rims[-1])
    owner, place = runs(np.diff(rims))
    on_rim = starts[owner] + place
    is_inner = np.ones(starts[-1], bool)
    is_inner[on_rim] = False
    points, welds = np.empty((starts[-1], 3)), np.arange(starts[-1])
    points[on_rim], points[is_inner] = outlines.points.T[rim], np.concatenate([patch.inner for patch in made])
    _, originals, copies = np.unique(outlines.ids[rim], return_index=True, return_inverse=True)
    welds[on_rim] = on_rim[originals][copies]

    parts = np.repeat(np.arange(len(made)), [len(patch.triangles) for patch in made])
    triangles = np.concatenate([patch.triangles for patch in made]) + starts[parts, None]
    ends = on_rim, on_rim[outlines.following[rim] - rims[0]]
    for lid, width in closing.lids(points, welds, *ends):
        part = np.searchsorted(starts, lid[0, 0], "right") - 1
        triangles, parts, errors[part] = (
            np.vstack([triangles, lid]),
            np.append(parts, [part] * len(lid)),
            max(errors[part], width),
        )
    a, b, c = welds[triangles.T]
    proper = np.flatnonzero((a != b) & (b != c) & (c != a))  # an edge with no length leaves one with no area
    triangles, parts = triangles.take(proper, axis=0), parts[proper]
    sources, normals, triangles = completed(points, np.concatenate([patch.normals for patch in made]), triangles)
    return Tessellation(
        points.take(sources, axis=0) + 0.0,
        normals,
        triangles.astype(np.int32),
        parts,
        welds[sources],
        tolerance,
        errors,
        edges,
    )
