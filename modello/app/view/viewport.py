"""The 3D view: moving the camera, hovering and picking."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np
from PySide6.QtCore import QEasingCurve, QEvent, QPointF, Qt, QVariantAnimation, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QGridLayout, QWidget

from modello.app import theme
from modello.app.jobs import Lane
from modello.app.view.camera import OrbitCamera, axes_from
from modello.app.view.clip_plane import ClipPlane
from modello.app.view.cube import Cube
from modello.app.view.picking import KINDS, Hit, Picker
from modello.app.view.screen import Screen
from modello.app.view.shapes import Array, Shapes
from modello.app.view.stage import Marking
from modello.kernel.document.references import Kind
from modello.kernel.protocol.scene import Pick

_LEFT, _MIDDLE, _RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.MiddleButton, Qt.MouseButton.RightButton


class ViewTool(Protocol):
    """Something that takes over the left button and draws over the model, as the sketch editor does."""

    def press(self, event: QMouseEvent) -> None: ...
    def move(self, event: QMouseEvent) -> None: ...
    def release(self, event: QMouseEvent) -> None: ...
    def double_click(self, event: QMouseEvent) -> None: ...
    def paint(self, painter: QPainter) -> None: ...


class _Glass(QWidget):
    """Lies over the picture, so that what is painted on it needs no new frame."""

    def __init__(self, paint: Callable[[QPainter], None]) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._paint = paint

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint(painter)


class Viewport(QWidget):
    clicked = Signal(object, bool)  # the Hit or None, and whether it adds to the selection
    double_clicked = Signal(object)
    menu_wanted = Signal(object, object)  # the Hit or None, and the place on the screen

    def __init__(self) -> None:
        super().__init__()
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(360, 300)
        self.setAccessibleName("3D view")
        self.camera = OrbitCamera()
        self.shown = self.pickable = Shapes()  # they differ while a form previews its result
        self.kinds: Collection[Kind] = KINDS
        self.canvas: ViewTool | None = None
        self.section: ClipPlane | None = None
        self.hovered: Pick | None = None
        self.pins: Array = np.empty((0, 3))  # places to point at, such as a check's
        self.moved_by_hand = False
        self.lane = Lane(self)
        self.picture, self.glass, self.cube = Screen(), _Glass(self._paint), Cube(self)
        self.stage = self.picture.stage
        self.layers = QGridLayout(self)
        self.layers.setContentsMargins(0, 0, 0, 0)
        self.layers.addWidget(self.picture, 0, 0)
        self.layers.addWidget(self.glass, 0, 0)
        self.overlay(self.cube, Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignRight)
        self.cube.chosen.connect(self.look_from)
        self._picker: Picker | None = None
        self._dots: dict[str, Array] = {}
        self._selected: set[Pick] = set()
        self._pressed: QPointF | None = None
        self._last = QPointF()
        self._pivot: Array | None = None  # set while dragging
        self.flight = QVariantAnimation(self)
        self.flight.setDuration(220)
        self.flight.setEasingCurve(QEasingCurve.Type.InOutQuad)
        self.flight.setStartValue(0.0)
        self.flight.setEndValue(1.0)
        self.flight.valueChanged.connect(self._fly)
        self._route = self.camera, self.camera
        theme.follow(self, self._restyle)

    @property
    def flying(self) -> bool:
        return self.flight.state() == QVariantAnimation.State.Running

    @property
    def destination(self) -> OrbitCamera:
        return replace(self._route[1], size=self.camera.size) if self.flying else self.camera

    def overlay(self, widget: QWidget, where: Qt.AlignmentFlag) -> None:
        widget.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.layers.addWidget(widget, 0, 0, where)
        widget.raise_()

    def display(self, shapes: Shapes, pickable: Shapes | None = None) -> None:
        fresh, self.shown, self.pickable = shapes is not self.shown, shapes, pickable or shapes
        self._picker = None
        self.stage.show(shapes, sketches=self.canvas is None)
        self._hover(None)
        if fresh and self.section:
            self.cut(self.section)
        self.redraw()

    def mark(self, mark: Marking, shapes: Shapes, picks: Sequence[Pick], feature: str | None = None) -> None:
        """`feature` adds the faces, the sketch or the datum that it made."""
        lines = np.concatenate([shapes.lines_of(feature), self.stage.datum_lines(feature)])
        self.stage.mark(mark, shapes, [*picks, *(shapes.made_by(feature) if feature else ())], lines)
        self._dots[mark] = shapes.corners_of(picks)
        if mark == "selected":
            self._selected = set(picks)
            self._hover(None if self.hovered in self._selected else self.hovered)
        self.redraw()

    def cut(self, section: ClipPlane | None) -> None:
        self.section, self._picker, shapes = section, None, self.shown
        if section is None:
            self.stage.cut(None)
            self.redraw()
            return

        def done(cap: tuple[Array, Array]) -> None:
            if self.section:
                self.stage.cut(section, *cap)
                self.redraw()

        self.lane.submit(lambda _: section.cap(shapes), done, key="section")

    def show_edges(self, shown: bool) -> None:
        self.stage.edges.visible = shown
        self.redraw()

    def redraw(self) -> None:
        self.picture.show_from(self.camera)
        if self.canvas:  # else the glass is repainted with the frame under it
            self.glass.update()

    def set_camera(self, camera: OrbitCamera) -> None:
        self.flight.stop()
        self._place(camera)

    def fly_to(self, camera: OrbitCamera) -> None:
        self.flight.stop()
        self._route = self.camera, camera
        self.flight.start()

    def fit(self) -> None:
        self.moved_by_hand = False
        self.fly_to(self.destination.fitted(self.shown.bounds))

    def look_from(self, direction: Sequence[float]) -> None:
        self.fly_to(replace(self.camera, axes=axes_from(direction)).fitted(self.shown.bounds))

    def point_at(self, place: Sequence[float] | None) -> None:
        """Rings a place, and brings it to the middle."""
        self.pins = np.array([place] if place else np.empty((0, 3)))
        if place:
            self.fly_to(replace(self.destination, center=self.pins[0]))
        self.glass.update()

    def hit(self, place: QPointF, kinds: Collection[Kind] | None = None) -> Hit | None:
        self._picker = self._picker or Picker(self.pickable, self.camera, self.section)
        return self._picker.at(place.x(), place.y(), self.kinds if kinds is None else kinds)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.canvas and event.button() == _LEFT:
            self.canvas.press(event)
        else:
            self._pressed = self._last = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        place = event.position()
        if self._pressed is not None and event.buttons():
            if self._pivot is None and (place - self._pressed).manhattanLength() >= QApplication.startDragDistance():
                self._pivot = self._pivot_at(self._pressed)
                self._hover(None)
            if self._pivot is not None:
                shift, self._last, self.moved_by_hand = place - self._last, place, True
                pans = event.buttons() & _MIDDLE or event.modifiers() & Qt.KeyboardModifier.ShiftModifier
                step = shift.x(), shift.y()
                self.set_camera(self.camera.panned(*step) if pans else self.camera.orbited(*step, self._pivot))
        elif self.canvas:
            self.canvas.move(event)
        elif not self.flying:
            hit = self.hit(place)
            self._hover(hit.pick if hit and hit.pick not in self._selected else None)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        clicked, self._pressed, self._pivot = self._pressed is not None and self._pivot is None, None, None
        if self.canvas:
            if event.button() == _LEFT:
                self.canvas.release(event)
        elif clicked and event.button() == _LEFT:
            adds = event.modifiers() & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier)
            self.clicked.emit(self.hit(event.position()), bool(adds))
        elif clicked and event.button() == _RIGHT:
            self.menu_wanted.emit(self.hit(event.position()), event.globalPosition().toPoint())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() == _MIDDLE:
            self.fit()
        elif event.button() != _LEFT:
            self.mousePressEvent(event)
        elif self.canvas:
            self.canvas.double_click(event)
        else:
            self.double_clicked.emit(self.hit(event.position()))

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.moved_by_hand, place = True, event.position()
        self.set_camera(self.camera.zoomed(1.0015 ** event.angleDelta().y(), place.x(), place.y()))

    def leaveEvent(self, _: QEvent) -> None:
        self._hover(None)

    def resizeEvent(self, _: QResizeEvent) -> None:
        self._place(self.camera)

    def shut(self) -> None:
        self.flight.stop()
        self.lane.close()
        self.picture.close()

    def _place(self, camera: OrbitCamera) -> None:
        self.camera, self._picker = replace(camera, size=(self.width(), self.height())), None
        self.cube.turn(camera.axes)
        self.redraw()

    def _fly(self, share: float) -> None:
        start, end = self._route
        self._place(end if share >= 1 else start.toward(end, share))

    def _pivot_at(self, place: QPointF) -> Array:
        if hit := self.hit(place, ["face"]):
            return hit.point
        return self.camera.center if self.shown.bounds is None else self.shown.bounds.mean(axis=0)

    def _hover(self, pick: Pick | None) -> None:
        if pick != self.hovered:
            self.hovered = pick
            self.mark("hover", self.pickable, [pick] if pick else [])

    def _restyle(self) -> None:
        self.stage.paint(theme.current())
        self.redraw()

    def _paint(self, painter: QPainter) -> None:
        colors = theme.current()
        painter.setPen(QPen(QColor(colors.field), 1.5))
        for mark, color in (("selected", colors.marked_edges[1]), ("hover", colors.marked_edges[2])):
            painter.setBrush(QColor(color))
            for x, y, _ in self.camera.project(self._dots.get(mark, np.empty((0, 3)))):
                painter.drawEllipse(QPointF(x, y), 5, 5)
        painter.setPen(QPen(QColor(colors.error), 2))
        for x, y, _ in self.camera.project(self.pins):
            for radius, brush in ((11, Qt.GlobalColor.transparent), (2, colors.error)):
                painter.setBrush(QColor(brush))
                painter.drawEllipse(QPointF(x, y), radius, radius)
        if self.canvas:
            self.canvas.paint(painter)
