"""Finds what lies under the cursor, from the arrays alone, so that it needs neither a frame nor the worker."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import reduce

import numpy as np

from modello.app.view.camera import OrbitCamera
from modello.app.view.clip_plane import ClipPlane
from modello.app.view.shapes import Array, Shapes
from modello.kernel.base.tolerances import NEAR_ZERO, ROUND_OFF, TOUCH
from modello.kernel.document.references import Kind
from modello.kernel.protocol.scene import Pick

KINDS: tuple[Kind, ...] = ("vertex", "edge", "face")
_REACH = {"vertex": 7.0, "edge": 5.0}  # pixels
_SUNK = 2.5  # pixels by which an edge may lie under the facets that stand for a curved face
_TRIES = 12


@dataclass(frozen=True, eq=False)
class Hit:
    pick: Pick
    point: Array


class Picker:
    """Finds the entity at a screen position, for one position of the camera."""

    def __init__(self, shapes: Shapes, camera: OrbitCamera, section: ClipPlane | None) -> None:
        self.shapes, self.camera, self.section = shapes, camera, section
        # Only x is projected for all: it rules out nearly everything, at a fraction of the cost.
        self._triangle_spans = _spans(camera.project_x(shapes.points), shapes.triangles.T)
        self._segment_spans = _spans(camera.project_x(shapes.segments.reshape(-1, 3)), [np.s_[::2], np.s_[1::2]])
        self._corners = camera.project(shapes.corners)

    def at(self, x: float, y: float, kinds: Collection[Kind] = KINDS) -> Hit | None:
        kind: Kind
        for kind, near in (("vertex", self._near_corners), ("edge", self._near_segments)):
            if kind in kinds:
                numbers, places = near(x, y)
                distances = np.hypot(places[:, 0] - x, places[:, 1] - y)
                for index in np.lexsort((-places[:, 2], distances.round()))[:_TRIES]:
                    if distances[index] <= _REACH[kind] and self.shows(places[index]):
                        return Hit(self.shapes.pick(kind, numbers[index]), self.camera.unproject(*places[index]))
        face, height = self._front(x, y)
        if face is None or "face" not in kinds:
            return None
        return Hit(self.shapes.pick("face", face), self.camera.unproject(x, y, height))

    def shows(self, place: Array) -> bool:
        """Whether a projected point is neither cut away nor behind a face."""
        if self.section and not self.section.keeps(self.camera.unproject(*place)):
            return False
        # On an outline, the ray may graze a face that lies far in front, so it is tried just beside as well.
        beside = ((0, 0), (0.7, 0), (-0.7, 0), (0, 0.7), (0, -0.7))
        return any(self._front(place[0] + dx, place[1] + dy)[1] <= place[2] + _SUNK for dx, dy in beside)

    def _front(self, x: float, y: float) -> tuple[int | None, float]:
        """The nearest face and its height. A section's cut surface hides what is behind it, but is no face."""
        near = _within(self._triangle_spans, x, 0)
        a, b, c = self.camera.project(self.shapes.points[self.shapes.triangles[near].T]) - (x, y, 0)
        weights = np.array([_cross(b, c), _cross(c, a), _cross(a, b)])
        area = weights.sum(axis=0)
        inside = (np.abs(area) > ROUND_OFF) & (weights * np.sign(area) >= -ROUND_OFF).all(axis=0)
        heights = (weights * [a[:, 2], b[:, 2], c[:, 2]]).sum(axis=0)[inside] / area[inside]
        for index in np.lexsort((area[inside] > 0, -heights.round(6))):
            if self.section is None or self.section.keeps(self.camera.unproject(x, y, heights[index])):
                if self.section and area[inside][index] > 0:  # the inside of a face
                    cut = self.camera.on_plane(x, y, self.section.origin, self.section.normal)
                    return None, np.inf if cut is None else self.camera.project(cut)[2]
                return int(self.shapes.triangle_faces[near[inside][index]]), float(heights[index])
        return None, -np.inf

    def _near_corners(self, x: float, y: float) -> tuple[Array, Array]:
        return np.arange(len(self._corners)), self._corners

    def _near_segments(self, x: float, y: float) -> tuple[Array, Array]:
        near = _within(self._segment_spans, x, _REACH["edge"])
        return self.shapes.segment_edges[near], nearest_on(self.camera.project(self.shapes.segments[near]), x, y)


def nearest_on(segments: Array, x: float, y: float) -> Array:
    """The point of each projected segment that is nearest to x, y on the screen."""
    start, direction = segments[:, 0], segments[:, 1] - segments[:, 0]
    share = (((x, y) - start[:, :2]) * direction[:, :2]).sum(axis=1) / np.maximum(
        (direction[:, :2] ** 2).sum(axis=1), NEAR_ZERO
    )
    return start + direction * share.clip(0, 1)[:, None]


def _cross(a: Array, b: Array) -> Array:
    return a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]


def _spans(xs: Array, corners: Iterable[Array | slice]) -> tuple[Array, Array]:
    """The least and the greatest x of each triangle or segment."""
    values = [xs[corner] for corner in corners]
    return reduce(np.minimum, values), reduce(np.maximum, values)


def _within(spans: tuple[Array, Array], x: float, reach: float) -> Array:
    return np.flatnonzero((spans[0] <= x + reach + TOUCH) & (spans[1] >= x - reach - TOUCH))
