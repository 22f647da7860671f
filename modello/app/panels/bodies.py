"""The bodies, to hide, colour and select."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTreeWidgetItem, QWidget

from modello.app import theme
from modello.app.selection import Selection
from modello.app.view.shapes import BODY_COLOR
from modello.app.widgets import choose_color, column, heading, rows, tip
from modello.kernel.features.base import step
from modello.kernel.protocol.scene import Pick

NAME, COLOR, EYE = range(3)


class BodiesPanel(QWidget):
    clicked = Signal(str)

    def __init__(self, selection: Selection) -> None:
        super().__init__()
        self.selection, self.scenery = selection, selection.scenery
        self.list = rows("Bodies", 3)
        self.list.itemClicked.connect(self._clicked)
        self.setLayout(column(heading("Bodies"), self.list, margin=4, spacing=2))
        self._shown: object = None
        self.scenery.changed.connect(self._refresh)
        selection.changed.connect(self._mark)
        theme.follow(self, self._refresh)

    def toggle(self, body: str) -> None:
        self.scenery.hide(self.scenery.hidden ^ {body})

    def choose_color(self, body: str) -> None:
        present, execute = self.scenery.shapes.scene.bodies[body].color or BODY_COLOR, self.selection.session.execute
        choose_color(self, present, lambda color: execute([step("body.color", body=body, color=color)]))

    def _clicked(self, item: QTreeWidgetItem, part: int) -> None:
        body = item.text(NAME)
        if part == NAME:
            self.selection.set([Pick(body, "body")])
            self.clicked.emit(body)
        else:
            self._mark()
            (self.toggle if part == EYE else self.choose_color)(body)

    def _mark(self) -> None:
        chosen = {pick.body for pick in self.selection.picks if pick.kind == "body"}
        for item in self.list.selectedItems():
            item.setSelected(item.text(NAME) in chosen)

    def _refresh(self) -> None:
        bodies = [
            (name, body.color, name in self.scenery.hidden) for name, body in self.scenery.shapes.scene.bodies.items()
        ]
        if (bodies, theme.current()) == self._shown:
            return
        self._shown = bodies, theme.current()
        self.list.clear()
        for name, color, hidden in bodies:
            item = QTreeWidgetItem(self.list, [name])
            item.setIcon(NAME, theme.icon("cube-outline", "faint" if hidden else "muted"))
            item.setForeground(NAME, QColor(theme.current().faint if hidden else theme.current().text))
            item.setIcon(COLOR, theme.icon("circle", color or BODY_COLOR))
            item.setIcon(EYE, theme.icon("eye-off-outline" if hidden else "eye-outline", "muted"))
            for part, text in ((NAME, name), (COLOR, "Colour"), (EYE, "Show" if hidden else "Hide")):
                item.setToolTip(part, tip(text))
