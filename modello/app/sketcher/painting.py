"""Paints a sketch over the view."""

from collections import Counter
from collections.abc import Collection

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from modello.app import theme
from modello.app.sketcher.dimensions import SIGNS, span
from modello.app.sketcher.layout import SketchLayout
from modello.app.sketcher.screen_plane import ScreenPlane, Snap
from modello.app.view.shapes import Array
from modello.kernel.base.errors import Json, figure
from modello.kernel.document.fields import as_list

RELATIONS = {
    "coincident": "circle-medium", "horizontal": "arrow-left-right", "vertical": "arrow-up-down",
    "parallel": "drag-vertical-variant", "perpendicular": "angle-right", "tangent": "vector-curve",
    "concentric": "circle-double", "equal": "equal", "symmetric": "reflect-horizontal", "midpoint": "ray-vertex",
    "fixed": "lock-outline",
}  # fmt: skip
_MOST_MARKS = 300  # more badges or points than this only hide the sketch
_MOST_GRID_LINES = 400


def _pen(color: str, width: float, dashed: bool = False, alpha: int = 255) -> QPen:
    shade = QColor(color)
    shade.setAlpha(alpha)
    return QPen(shade, width, Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap)


class Painting:
    def __init__(self, painter: QPainter, plane: ScreenPlane) -> None:
        self.painter, self.plane, self.layout, self.colors = painter, plane, plane.layout, theme.current()
        self.labels: dict[int, QRectF] = {}  # where each constraint was drawn

    def grid(self) -> None:
        width, height = self.plane.camera.size
        veil = QColor(self.colors.view)
        veil.setAlpha(120)
        self.painter.fillRect(QRectF(0, 0, width, height), veil)
        seen = np.array([self.plane.place(QPointF(x, y)) or 0j for x in (0, width) for y in (0, height)])
        places = np.column_stack([seen.real, seen.imag]) / self.plane.step
        low, high = np.floor(places.min(axis=0)), np.ceil(places.max(axis=0))
        self.painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        for axis in (0, 1) if (high - low).max() < _MOST_GRID_LINES else ():
            marks = np.arange(low[axis], high[axis] + 1)
            lines = np.empty((len(marks), 2, 2))
            lines[..., axis], lines[..., 1 - axis] = marks[:, None], (low[1 - axis], high[1 - axis])
            lines *= self.plane.step
            self._lines(lines[marks % 5 != 0], _pen(self.colors.faint, 1, alpha=36))
            self._lines(lines[marks % 5 == 0], _pen(self.colors.faint, 1, alpha=90))
            self._lines(lines[marks == 0], _pen(self.colors.axes[1 - axis], 1, alpha=190))
        self.painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def curves(
        self, layout: SketchLayout, chosen: Collection[str | int] = (), hovered: str | int | None = None
    ) -> None:
        """Paints the curves: blue while they can still move, and in the text's colour once they cannot."""
        ink = self.colors.text if layout.dof == 0 else self.colors.sketch
        names = np.array(layout.segment_curves, dtype=str)
        guides = np.isin(names, [name for name, curve in layout.curves.items() if curve.construction])
        glow = self.colors.marked_edges[2]
        self._lines(layout.segments[names == str(hovered)], _pen(glow, 5, alpha=130))
        self._lines(layout.segments[~guides], _pen(ink, 1.8))
        self._lines(layout.segments[guides], _pen(self.colors.muted, 1.1, dashed=True))
        self._lines(layout.segments[np.isin(names, [str(item) for item in chosen])], _pen(glow, 3))
        for name, place in layout.points.items():
            marked = name in chosen or name == hovered
            if marked or not (name.endswith(".mid") or len(layout.points) > 3 * _MOST_MARKS):
                self.painter.setPen(_pen(glow if marked else self.colors.muted if name == "origin" else ink, 1.4))
                self.painter.setBrush(QColor(glow if marked else self.colors.field))
                self.painter.drawEllipse(self.plane.pixel(place), 3 + marked, 3 + marked)

    def constraints(self, chosen: Collection[str | int]) -> None:
        badges: Counter[str] = Counter()
        for index, rule in enumerate(self.layout.sketch.constraints[:_MOST_MARKS]):
            role = "error" if index in self.layout.conflicts else "accent" if index in chosen else "muted"
            if rule["type"] in SIGNS:
                self._dimension(index, rule, getattr(self.colors, role))
            elif rule["type"] != "coincident" or role != "muted":
                for name in as_list(rule["on"])[:2]:
                    curve = self.layout.curves.get(name)
                    if (place := complex(*curve.at(0.35)) if curve else self.layout.place(name)) is not None:
                        corner = self.plane.pixel(place) + QPointF(5 + 18 * badges[name], 5)
                        badges[name] += 1
                        box = self.labels[index] = QRectF(corner.x(), corner.y(), 16, 16)
                        self._plate(box)
                        theme.icon(RELATIONS[rule["type"]], role).paint(
                            self.painter, box.toRect().adjusted(1, 1, -1, -1)
                        )

    def cursor(self, snap: Snap, caption: str) -> None:
        pixel = self.plane.pixel(snap.place)
        self.painter.setBrush(Qt.BrushStyle.NoBrush)
        self.painter.setPen(_pen(self.colors.marked_edges[2] if snap.on or snap.exact else self.colors.muted, 1.6))
        self.painter.drawRect(QRectF(pixel - QPointF(4, 4), pixel + QPointF(4, 4)))
        text = caption or f"{figure(snap.place.real, 3)}, {figure(snap.place.imag, 3)}"
        shift = QPointF(self.painter.fontMetrics().horizontalAdvance(text) / 2 + 20, 24)
        self._text(pixel + shift, text, self.colors.text)

    def _dimension(self, index: int, rule: Json, color: str) -> None:
        if not (ends := span(rule, self.layout)):
            return
        start, end = (self.plane.pixel(place) for place in ends)
        self.painter.setPen(_pen(color, 1, dashed=rule["type"] == "angle"))
        normal = QLineF(start, end).normalVector().unitVector() if start != end else QLineF(0, 0, 0, -1)
        aside = QPointF(normal.dx(), normal.dy())
        if rule["type"] in ("length", "distance"):
            middle = self.plane.pixels(self.layout.segments.reshape(-1, 2).mean(axis=0))
            outward = 1 if QPointF.dotProduct((start + end) / 2 - QPointF(*middle), aside) >= 0 else -1
            for tip in (start, end):
                self.painter.drawLine(tip + aside * (5 * outward), tip + aside * (33 * outward))
            start, end = start + aside * (28 * outward), end + aside * (28 * outward)
        self.painter.drawLine(start, end)
        along = QPointF(-aside.y(), aside.x())
        for tip, direction in (
            ((start, along), (end, -along))[rule["type"] == "radius" :] if rule["type"] != "angle" else ()
        ):
            for side in (aside, -aside):
                self.painter.drawLine(tip, tip + direction * 8 + side * 2.5)
        value = SIGNS[rule["type"]].format(figure(self.layout.values[index], 4))
        text = f"{rule['value']} = {value}" if isinstance(rule["value"], str) else value
        share = 0.75 if rule["type"] == "diameter" else 0.5
        self.labels[index] = self._text(
            start + (end - start) * share, text, self.colors.text if color == self.colors.muted else color
        )

    def _text(self, center: QPointF, text: str, color: str) -> QRectF:
        box = QRectF(self.painter.fontMetrics().boundingRect(text)).adjusted(-5, -1, 5, 1)
        box.moveCenter(center)
        self._plate(box)
        self.painter.setPen(QColor(color))
        self.painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
        return box

    def _plate(self, box: QRectF) -> None:
        self.painter.setPen(_pen(self.colors.line, 1))
        self.painter.setBrush(QColor(self.colors.field))
        self.painter.drawRoundedRect(box, 4, 4)

    def _lines(self, segments: Array, pen: QPen) -> None:
        self.painter.setPen(pen)
        self.painter.drawLines([QLineF(*line) for line in self.plane.pixels(segments).reshape(-1, 4).tolist()])
