"""The sketch plane as it lies on the screen: what is under the cursor, and where a click snaps to."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from PySide6.QtCore import QPointF

from modello.app.sketcher.layout import SketchLayout
from modello.app.view.camera import OrbitCamera, grid_step
from modello.app.view.picking import nearest_on
from modello.app.view.shapes import Array
from modello.kernel.base.space import Frame
from modello.kernel.base.tolerances import ROUND_OFF
from modello.kernel.planar.curves import Arc, Segment

Alignment = Literal["horizontal", "vertical"]
_REACH = 8.0  # pixels
GRID_PIXELS = 9


@dataclass(frozen=True)
class Snap:
    place: complex
    on: str | None = None  # the point or curve of the sketch that it lies on
    aligned: Alignment | None = None  # with the click before
    exact: bool = False  # it lies on a point, of the sketch or of the model


class ScreenPlane:
    def __init__(self, frame: Frame, camera: OrbitCamera, layout: SketchLayout, corners: Array) -> None:
        """`corners` are the model's vertices, which are snapped to as they project onto the plane."""
        self.frame, self.camera, self.layout = frame, camera, layout
        self._axes = np.array([frame.u, frame.v])
        self._corners = (corners - frame.origin) @ self._axes.T
        self.step = grid_step(camera.scale, GRID_PIXELS)

    def pixels(self, places: Array) -> Array:
        """The screen positions of [u, v] points, in an array of any shape."""
        return self.camera.project(places @ self._axes + self.frame.origin)[..., :2]

    def pixel(self, place: complex) -> QPointF:
        return QPointF(*self.pixels(np.array([place.real, place.imag])))

    def place(self, pixel: QPointF) -> complex | None:
        point = self.camera.on_plane(pixel.x(), pixel.y(), self.frame.origin, self.frame.normal)
        return None if point is None else complex(*(self._axes @ (point - self.frame.origin)))

    def point_at(self, pixel: QPointF, middles: bool = True) -> str | None:
        names = [name for name in self.layout.points if middles or not name.endswith(".mid")]
        names.sort(key=lambda name: name == "origin")  # of points in one place, the sketch's own come first
        places = np.array([self.layout.points[name] for name in names])
        index = _nearest(self.pixels(np.column_stack([places.real, places.imag])), pixel)
        return None if index is None else names[index]

    def curve_at(self, pixel: QPointF) -> str | None:
        index = _nearest(nearest_on(self.pixels(self.layout.segments), pixel.x(), pixel.y()), pixel)
        return None if index is None else self.layout.segment_curves[index]

    def on_grid(self, place: complex) -> complex:
        return complex(round(place.real / self.step), round(place.imag / self.step)) * self.step

    def snap(self, pixel: QPointF, previous: complex | None = None, free: bool = False) -> Snap | None:
        """To a point, a vertex of the model, a curve, a level line from `previous`, or the grid, in that order."""
        if (place := self.place(pixel)) is None or free:
            return None if place is None else Snap(place)
        if name := self.point_at(pixel):
            point = self.layout.points[name]
            return Snap(point, name, _alignment(point, previous, ROUND_OFF), exact=True)
        if (index := _nearest(self.pixels(self._corners), pixel)) is not None:
            point = complex(*self._corners[index])
            return Snap(point, None, _alignment(point, previous, ROUND_OFF), exact=True)
        curve, gridded = self.layout.curves.get(self.curve_at(pixel) or ""), self.on_grid(place)
        if isinstance(curve, Segment):
            start, direction = complex(*curve.start), complex(*curve.end) - complex(*curve.start)
            return Snap(start + direction * ((gridded - start) / direction).real, curve.id)
        if isinstance(curve, Arc) and (spoke := place - complex(*curve.center)):
            return Snap(complex(*curve.center) + spoke / abs(spoke) * curve.radius, curve.id)
        aligned = _alignment(place, previous, _REACH / self.camera.scale)
        if aligned and previous is not None:
            level = aligned == "horizontal"
            gridded = complex(gridded.real, previous.imag) if level else complex(previous.real, gridded.imag)
        return Snap(gridded, aligned=aligned)


def _nearest(pixels: Array, pixel: QPointF) -> int | None:
    distances = np.hypot(*(pixels - (pixel.x(), pixel.y())).T).round(3)
    return int(distances.argmin()) if len(distances) and distances.min() <= _REACH else None


def _alignment(place: complex, previous: complex | None, reach: float) -> Alignment | None:
    if previous is None:
        return None
    across, up = abs((place - previous).real), abs((place - previous).imag)
    return None if min(across, up) > reach else "horizontal" if up <= across else "vertical"
