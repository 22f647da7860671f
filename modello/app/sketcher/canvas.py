"""The mouse on a sketch: drawing, choosing, dragging and dimensioning."""

import contextlib

from PySide6.QtCore import QObject, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

from modello.app.forms.editors import as_text, number_or_text
from modello.app.sketcher.clicks import CLICKS, figure_from
from modello.app.sketcher.dimensions import SIGNS, dimension_of, span
from modello.app.sketcher.layout import SketchLayout, lay_out
from modello.app.sketcher.painting import Painting
from modello.app.sketcher.screen_plane import ScreenPlane, Snap
from modello.app.sketcher.sketch_input import SketchInput
from modello.app.sketcher.sketcher import Sketcher
from modello.kernel.base.errors import ModelloError


class _ValueBox(QLineEdit):
    """Keeps Enter and Escape from reaching the form, which they would close."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAccessibleName("Dimension")
        self.resize(110, self.sizeHint().height())
        self.hide()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.setModified(False)
            self.editingFinished.emit()
        else:
            super().keyPressEvent(event)
        event.accept()


class Canvas(QObject):
    tool_changed = Signal()

    def __init__(self, sketcher: Sketcher) -> None:
        super().__init__(sketcher)
        self.sketcher, self.viewport = sketcher, sketcher.viewport
        self.tool = "select"
        self.labels: dict[int, QRectF] = {}
        self.value_box = _ValueBox(self.viewport)
        self.value_box.editingFinished.connect(self._take_value)
        self._valued: int | None = None  # the constraint whose value is being typed
        self._clicks: list[Snap] = []
        self._snap: Snap | None = None
        self._hovered: str | int | None = None
        self._pressed: QPointF | None = None
        self._drag: tuple[SketchInput, SketchLayout] | None = None
        sketcher.changed.connect(self.viewport.glass.update)
        sketcher.placed.connect(self._attach)
        sketcher.task.finished.connect(self._detach)

    @property
    def plane(self) -> ScreenPlane:
        assert self.sketcher.frame
        return ScreenPlane(
            self.sketcher.frame, self.viewport.camera, self.sketcher.layout, self.sketcher.task.picks.base.corners
        )

    def use(self, tool: str) -> None:
        self.tool, self._clicks, self._snap = tool, [], None
        if tool != "dimension" or not self._dimension():
            self.sketcher.choose([])
        self.viewport.setCursor(Qt.CursorShape.CrossCursor if tool in CLICKS else Qt.CursorShape.ArrowCursor)
        self.viewport.setFocus()
        self.tool_changed.emit()

    def escape(self) -> bool:
        """Steps back by one: from the figure, the tool, the choice. False if there was nothing to leave."""
        busy = bool(self._clicks or self.tool != "select" or self.sketcher.chosen)
        self.use(self.tool if self._clicks else "select")
        return busy

    def edit_value(self, index: int) -> None:
        rule = self.sketcher.sketch.constraints[index]
        if rule["type"] in SIGNS:
            ends, self._valued = span(rule, self.sketcher.layout), index
            middle = self.plane.pixel(sum(ends) / 2).toPoint() if ends else self.viewport.rect().center()
            middle = self.labels[index].center().toPoint() if index in self.labels else middle
            self.value_box.move(middle - self.value_box.rect().center())
            self.value_box.setText(as_text(rule["value"]))
            self.value_box.show()
            self.value_box.raise_()
            self.value_box.selectAll()
            self.value_box.setFocus()

    def press(self, event: QMouseEvent) -> None:
        self._take_value()
        self._track(event)
        self._pressed = event.position()
        if self.tool in CLICKS:
            self._click()

    def move(self, event: QMouseEvent) -> None:
        if self._pressed is not None and self.tool == "select":
            self._drag_to(self._pressed, event)
        else:
            self._track(event)

    def release(self, event: QMouseEvent) -> None:
        pressed, dragged, self._pressed, self._drag = self._pressed, self._drag, None, None
        if pressed is None or dragged:
            return
        chosen, item = self.sketcher.chosen, self._hovered
        if self.tool in CLICKS:
            if len(self._clicks) == 1 and _has_left(pressed, event):  # dragging draws too
                self._track(event)
                self._click()
        elif self.tool == "dimension" and isinstance(item, int):
            self.edit_value(item)
        elif self.tool == "dimension":
            self.sketcher.choose([*chosen, item] if item is not None and item not in chosen else chosen)
            if (item is None or len(self.sketcher.chosen) > 1) and not self._dimension():
                self.sketcher.choose([])
        elif item is None:
            self.sketcher.choose([])
        else:
            self.sketcher.choose([other for other in chosen if other != item] if item in chosen else [*chosen, item])

    def double_click(self, event: QMouseEvent) -> None:
        self._track(event)
        if isinstance(self._hovered, int):
            self.edit_value(self._hovered)
        elif self.tool == "line":
            self._clicks = []

    def paint(self, painter: QPainter) -> None:
        if (frame := self.sketcher.frame) is None:
            return
        painting = Painting(painter, self.plane)
        painting.grid()
        painting.constraints(self.sketcher.chosen)
        painting.curves(self.sketcher.layout, self.sketcher.chosen, self._hovered)
        self.labels = painting.labels
        if self._snap:
            made = figure_from(self.tool, "new", [*self._clicks, self._snap]) if self._clicks else None
            if made:
                with contextlib.suppress(ModelloError):
                    painting.curves(lay_out(SketchInput([made.entity]), frame, {}, ()))
            painting.cursor(self._snap, made.caption if made else "")

    def _attach(self) -> None:
        self.viewport.canvas = self if self.sketcher.frame else None
        self.viewport.mark("selected", self.viewport.shown, [])
        self.sketcher.task.display()
        if self.sketcher.frame and not self.sketcher.sketch.entities and self.tool == "select":
            self.use("line")

    def _detach(self) -> None:
        self._valued, self.viewport.canvas = None, None
        self.viewport.unsetCursor()
        self.value_box.deleteLater()

    def _track(self, event: QMouseEvent) -> None:
        plane, pixel = self.plane, event.position()
        if self.tool in CLICKS:
            previous = self._clicks[-1].place if self._clicks and self.tool == "line" else None
            free = bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
            self._snap, self._hovered = plane.snap(pixel, previous, free), None
        else:
            label = next((index for index, box in self.labels.items() if box.contains(pixel)), None)
            self._hovered = plane.point_at(pixel, middles=False) or (plane.curve_at(pixel) if label is None else label)
        self.viewport.glass.update()

    def _click(self) -> None:
        if self._snap is None:
            return
        clicks, id = [*self._clicks, self._snap], self.sketcher.new_id(self.tool)
        made = figure_from(self.tool, id, clicks) if len(clicks) > 1 else None
        if len(clicks) == 1 or (made and len(clicks) < CLICKS[self.tool]):
            self._clicks = clicks
        elif made:
            # A chain of lines goes on from its end, until it meets the sketch.
            goes_on = self.tool == "line" and self._snap.on is None
            self._clicks = [Snap(self._snap.place, f"{id}.end", exact=True)] if goes_on else []
            self.sketcher.edit(self.sketcher.current.adding([made.entity], made.constraints))

    def _drag_to(self, pressed: QPointF, event: QMouseEvent) -> None:
        plane, name = self.plane, self._hovered
        start, end = plane.place(pressed), plane.place(event.position())
        if not isinstance(name, str) or start is None or end is None or not (self._drag or _has_left(pressed, event)):
            return
        continued = self._drag is not None
        sketch, layout = self._drag = self._drag or (self.sketcher.current, self.sketcher.layout)
        start = layout.points.get(name, plane.on_grid(start))
        self.sketcher.edit(sketch.dragged(name, layout.points, start, plane.on_grid(end)), continued)

    def _dimension(self) -> bool:
        if rule := dimension_of(self.sketcher.chosen_names, self.sketcher.layout):
            rules = self.sketcher.sketch.constraints
            same = [i for i, old in enumerate(rules) if (old["type"], old["on"]) == (rule["type"], rule["on"])]
            self.sketcher.choose([])
            if not same:
                self.sketcher.edit(self.sketcher.current.adding(constraints=[rule]))
            self.edit_value(same[0] if same else len(rules))
        return rule is not None

    def _take_value(self) -> None:
        index, self._valued = self._valued, None
        if index is not None:
            typed = self.value_box.isModified() and self.value_box.text().strip()
            self.viewport.setFocus()
            self.value_box.hide()
            if typed and index < len(self.sketcher.sketch.constraints):
                self.sketcher.edit(self.sketcher.current.with_value(index, number_or_text(typed)))


def _has_left(pressed: QPointF, event: QMouseEvent) -> bool:
    return (event.position() - pressed).manhattanLength() >= QApplication.startDragDistance()
