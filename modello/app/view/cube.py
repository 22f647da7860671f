"""The orientation cube. A click on a face, an edge or a corner looks from there."""

import itertools

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF, QTransform
from PySide6.QtWidgets import QWidget

from modello.app import theme
from modello.app.view.camera import VIEWS, OrbitCamera, axes_from
from modello.app.view.shapes import Array

_SIZE = 132
_BANDS = {-1: (-1, -0.6), 0: (-0.6, 0.6), 1: (0.6, 1)}  # across a face: edge, middle, edge


class Cube(QWidget):
    chosen = Signal(object)  # the direction toward the eye

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setFixedSize(_SIZE, _SIZE)
        self.setMouseTracking(True)
        self.setAccessibleName("Orientation cube")
        self.camera = OrbitCamera(scale=28, size=(_SIZE, _SIZE))
        self._hovered: tuple[int, ...] | None = None

    def turn(self, axes: Array) -> None:
        self.camera = OrbitCamera(axes, scale=self.camera.scale, size=self.camera.size)
        self.update()

    def paintEvent(self, _: QPaintEvent) -> None:
        colors = theme.current()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            font = painter.font()
            font.setPixelSize(11)
            font.setBold(True)
            painter.setFont(font)
            for axis, letter in enumerate("XYZ"):
                start, along = np.full(3, -1.06), np.eye(3)[axis]
                painter.setPen(QPen(QColor(colors.axes[axis]), 1.6))
                painter.drawLine(self._place(start), self._place(start + along * 2.45))
                if abs(self.camera.axes[2][axis]) < 0.97:
                    label = QRectF(self._place(start + along * 2.72) - QPointF(8, 8), QPointF(0, 0))
                    painter.drawText(QRectF(label.x(), label.y(), 16, 16), Qt.AlignmentFlag.AlignCenter, letter)
            font.setPixelSize(22)
            painter.setFont(font)
            for name, axes in self._faces():
                facing = axes[2] @ self.camera.axes[2]
                painter.setPen(QPen(QColor(colors.faint), 1))
                painter.setBrush(QColor(colors.field).darker(int(112 - 12 * facing)))
                painter.drawPolygon(self._patch(axes, (-1, 1), (-1, 1)))
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(colors.marked_faces[2]))
                for direction, patch in self._zones(axes):
                    if direction == self._hovered:
                        painter.drawPolygon(patch)
                middle = self._place(axes[2])
                right, down = ((self._place(axes[2] + along) - middle) / 56 for along in (axes[0], -axes[1]))
                painter.setTransform(QTransform(right.x(), right.y(), down.x(), down.y(), middle.x(), middle.y()))
                painter.setPen(QColor(colors.muted))
                painter.drawText(QRectF(-56, -56, 112, 112), Qt.AlignmentFlag.AlignCenter, name.upper())
                painter.resetTransform()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._hovered = self._zone_at(event.position())
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if direction := self._zone_at(event.position()):
            self.chosen.emit(direction)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        event.accept()

    def leaveEvent(self, _: QEvent) -> None:
        self._hovered = None
        self.update()

    def _faces(self) -> list[tuple[str, Array]]:
        sides = {name: normal for name, normal in VIEWS.items() if np.abs(normal).sum() == 1}
        return [(name, axes_from(normal)) for name, normal in sides.items() if self.camera.axes[2] @ normal > 0.02]

    def _zones(self, axes: Array) -> list[tuple[tuple[int, ...], QPolygonF]]:
        return [
            (tuple(round(c) for c in np.array([u, v, 1]) @ axes), self._patch(axes, _BANDS[u], _BANDS[v]))
            for u, v in itertools.product(_BANDS, _BANDS)
        ]

    def _zone_at(self, place: QPointF) -> tuple[int, ...] | None:
        zones = (zone for _, axes in self._faces() for zone in self._zones(axes))
        return next((along for along, patch in zones if patch.containsPoint(place, Qt.FillRule.OddEvenFill)), None)

    def _patch(self, axes: Array, across: tuple[float, float], up: tuple[float, float]) -> QPolygonF:
        corners = np.array([(across[i], up[j], 1) for i, j in ((0, 0), (1, 0), (1, 1), (0, 1))]) @ axes
        return QPolygonF([QPointF(x, y) for x, y, _ in self.camera.project(corners)])

    def _place(self, point: Array) -> QPointF:
        x, y, _ = self.camera.project(point)
        return QPointF(x, y)
