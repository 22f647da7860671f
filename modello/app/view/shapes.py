"""A scene's visible bodies as one set of arrays, so that drawing and picking cost the same for one body or many."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from modello.kernel.base.errors import Json
from modello.kernel.base.mesh import segments_of
from modello.kernel.document.log import Log
from modello.kernel.document.references import Kind
from modello.kernel.planar.curves import polyline
from modello.kernel.protocol.queries import SceneNamesQuery, ScenePlacesQuery
from modello.kernel.protocol.results import Match
from modello.kernel.protocol.scene import Pick, Scene
from modello.kernel.render.colors import legible
from modello.kernel.workspace.worker import Watch
from modello.kernel.workspace.workspace import Workspace

Array = NDArray[Any]
BODY_COLOR = "#c2cddb"


class Shapes:
    def __init__(
        self, scene: Scene | None = None, log: Log | None = None, hidden: frozenset[str] = frozenset()
    ) -> None:
        self.scene, self.log = scene or Scene(), log or Log()
        bodies = {name: body for name, body in self.scene.bodies.items() if name not in hidden}
        self.bodies = list(bodies)
        meshes = [body.mesh for body in bodies.values()]
        self._firsts = {
            "face": _starts(len(body.makers) for body in bodies.values()),
            "edge": _starts(int(mesh.segment_edges.max(initial=-1)) + 1 for mesh in meshes),
            "vertex": _starts(len(mesh.corners) for mesh in meshes),
        }
        self.points = _joined([mesh.points for mesh in meshes], np.float64, 3)
        self.normals = _joined([mesh.normals for mesh in meshes], np.float32, 3)
        self.colors = _joined(
            [
                np.tile(legible(body.color or BODY_COLOR).astype(np.uint8), (len(body.mesh.points), 1))
                for body in bodies.values()
            ],
            np.uint8,
            3,
        )
        self.triangles = _numbered([m.triangles for m in meshes], _starts(len(m.points) for m in meshes), 3)
        self.triangle_faces = _numbered([mesh.triangle_faces for mesh in meshes], self._firsts["face"])
        self.segments = _joined([mesh.segments for mesh in meshes], np.float64, 2, 3)
        self.segment_edges = _numbered([mesh.segment_edges for mesh in meshes], self._firsts["edge"])
        self.corners = _joined([mesh.corners for mesh in meshes], np.float64, 3)
        self.makers = [maker for body in bodies.values() for maker in body.makers]
        self.sketch_lines = {name: self._lines_of(name) for name in self.scene.unused if name in self.scene.sketches}
        spread = np.concatenate([self.points, *(lines.reshape(-1, 3) for lines in self.sketch_lines.values())])
        self.bounds: Array | None = np.array([spread.min(axis=0), spread.max(axis=0)]) if len(spread) else None

    def pick(self, kind: Kind, number: int) -> Pick:
        """The pick that a number in the joined arrays stands for."""
        body = int(np.searchsorted(self._firsts[kind], number, side="right")) - 1
        return Pick(self.bodies[body], kind, int(number - self._firsts[kind][body]))

    def numbers(self, picks: Iterable[Pick], kind: Kind) -> list[int]:
        """The picks' numbers in the joined arrays. A body stands for its faces."""
        places, firsts = {name: index for index, name in enumerate(self.bodies)}, self._firsts[kind]
        found: list[int] = []
        for pick in picks:
            if (body := places.get(pick.body)) is not None:
                if pick.kind == kind:
                    found.append(firsts[body] + pick.number)
                elif (pick.kind, kind) == ("body", "face"):
                    found += range(firsts[body], firsts[body + 1])
        return found

    def triangles_of(self, picks: Iterable[Pick]) -> Array:
        return self.triangles[np.isin(self.triangle_faces, self.numbers(picks, "face"))]

    def segments_of(self, picks: Iterable[Pick]) -> Array:
        return self.segments[np.isin(self.segment_edges, self.numbers(picks, "edge"))]

    def corners_of(self, picks: Iterable[Pick]) -> Array:
        return self.corners[self.numbers(picks, "vertex")]

    def made_by(self, feature: str | None) -> list[Pick]:
        return [
            Pick(name, "face", number)
            for name in self.bodies
            for number, maker in enumerate(self.scene.bodies[name].makers)
            if maker == feature
        ]

    def maker(self, pick: Pick) -> str | None:
        return self.scene.bodies[pick.body].makers[pick.number] if pick.kind == "face" else None

    def lines_of(self, sketch: str | None) -> Array:
        if sketch is None or sketch not in self.scene.sketches:
            return np.empty((0, 2, 3))
        return self.sketch_lines[sketch] if sketch in self.sketch_lines else self._lines_of(sketch)

    def describe(self, workspace: Workspace, picks: Sequence[Pick], watch: Watch) -> list[Match]:
        """For a job: the picks' names and sizes."""
        return workspace.ask(SceneNamesQuery(self.log, self.scene.before, picks), watch) if picks else []

    def locate(
        self, workspace: Workspace, targets: Sequence[tuple[str | Json, Kind | None]], watch: Watch
    ) -> list[Pick]:
        """For a job: the picks that names and selectors stand for."""
        if not (targets and self.bodies):
            return []
        found = workspace.ask(ScenePlacesQuery(self.log, self.scene.before, targets), watch)
        return list(dict.fromkeys(pick for picks in found for pick in picks))

    def _lines_of(self, name: str) -> Array:
        sketch = self.scene.sketches[name]
        return _joined([segments_of(polyline(curve, sketch.frame)) for curve in sketch.curves], np.float64, 2, 3)


def _starts(counts: Iterable[int]) -> Array:
    return np.cumsum([0, *counts])


def _joined(arrays: Sequence[Array], dtype: type, *shape: int) -> Array:
    return np.concatenate([np.empty((0, *shape), dtype), *arrays], dtype=dtype)


def _numbered(arrays: Sequence[Array], starts: Array, *shape: int) -> Array:
    return _joined([array + start for array, start in zip(arrays, starts, strict=False)], np.int64, *shape)
