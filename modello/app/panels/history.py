"""The features in order, each with who last changed it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QDropEvent
from PySide6.QtWidgets import QAbstractItemView, QMenu, QSlider, QTreeWidget, QTreeWidgetItem, QWidget

from modello.app import commands, theme
from modello.app.selection import Selection
from modello.app.session import WHO
from modello.app.widgets import column, heading, key, label, row, rows, tip
from modello.kernel.document.log import Entry
from modello.kernel.features.base import step

_ROWS_AT_ONCE = 200  # more would stall the window


class _Steps(QTreeWidget):
    moved = Signal(int, int)  # a row, and the row that it should stand before

    def dropEvent(self, event: QDropEvent) -> None:
        """The list itself never changes: it shows the move once the kernel has accepted it."""
        place = event.position().toPoint()
        index = self.indexAt(place)
        below = place.y() > self.visualRect(index).center().y()
        self.moved.emit(self.currentIndex().row(), index.row() + below if index.isValid() else self.topLevelItemCount())
        event.setDropAction(Qt.DropAction.IgnoreAction)
        event.accept()
        self.setState(QAbstractItemView.State.NoState)
        self.viewport().update()


class HistoryPanel(QWidget):
    clicked = Signal(str)
    edit_wanted = Signal(str)

    def __init__(self, selection: Selection) -> None:
        super().__init__()
        self.selection, self.scenery, self.session = selection, selection.scenery, selection.session
        self.list = _Steps()
        rows("History", 2, tree=self.list)
        self.list.setDragDropMode(QAbstractItemView.DragDropMode.DragDrop)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.list.customContextMenuRequested.connect(self._show_menu)
        self.list.itemSelectionChanged.connect(self._chosen)
        self.list.itemClicked.connect(self._chosen)
        self.list.itemClicked.connect(lambda item: self.clicked.emit(item.text(0)))
        self.list.itemDoubleClicked.connect(lambda item: self.edit_wanted.emit(item.text(0)))
        self.list.moved.connect(self._move)
        for keys, action in (("Return", "Edit…"), ("Del", "Delete"), ("Alt+Up", "Move up"), ("Alt+Down", "Move down")):
            key(self.list, keys, partial(self._act, action))
        self.slider, self.count = QSlider(Qt.Orientation.Horizontal), label(role="muted")
        self.slider.setToolTip(tip("Show the model at an earlier step. New features go in there."))
        self.slider.setAccessibleName("Step shown")
        self.slider.setPageStep(1)
        self.slider.valueChanged.connect(self._roll_to)
        self.setLayout(
            column(heading("History"), self.list, row(self.slider, self.count, margin=6), margin=4, spacing=2)
        )
        self._shown: list[object] = []
        self._more = QTimer(self, singleShot=True, interval=1)
        self._more.timeout.connect(self._refresh)
        self.session.changed.connect(self._refresh)
        self.scenery.changed.connect(self._refresh)
        selection.changed.connect(self._mark)
        theme.follow(self, self._refresh)

    def actions_for(self, id: str) -> dict[str, Callable[[], object]]:
        log = self.session.log
        if (index := log.positions.get(id)) is None:
            return {}
        suppressed = log.features[index].suppressed
        return {
            "Edit…": partial(self.edit_wanted.emit, id),
            "Unsuppress" if suppressed else "Suppress": partial(
                self.session.execute, [step("history.suppress", feature=id, suppressed=not suppressed)]
            ),
            "Show the model here": partial(self._roll_to, index + 1),
            "Move up": partial(self._move, index, index - 1),
            "Move down": partial(self._move, index, index + 2),
            "Delete": partial(self.session.execute, [step("history.delete", feature=id)]),
        }

    def _act(self, name: str) -> None:
        if (item := self.list.currentItem()) and (action := self.actions_for(item.text(0)).get(name)):
            action()

    def _show_menu(self, place: QPoint) -> None:
        if item := self.list.itemAt(place):
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            for text, action in self.actions_for(item.text(0)).items():
                menu.addAction(text, action)
            menu.popup(self.list.viewport().mapToGlobal(place))

    def _id_at(self, index: int) -> str | None:
        features = self.session.log.features
        return features[index].id if index < len(features) else None

    def _move(self, index: int, before: int) -> None:
        if 0 <= before <= len(self.session.log.features) and before not in (index, index + 1):
            self.session.execute([step("history.reorder", feature=self._id_at(index), before=self._id_at(before))])

    def _roll_to(self, count: int) -> None:
        self.scenery.roll_back(self._id_at(count))
        self._refresh()

    def _chosen(self) -> None:
        if items := self.list.selectedItems():
            self.selection.set([], items[0].text(0))

    def _mark(self) -> None:
        """Marks the chosen feature, or the one that made what was picked last."""
        picks, entities = self.selection.picks, self.selection.described.entities
        maker = entities[-1]["created_by"] if entities else self.scenery.shapes.maker(picks[-1]) if picks else None
        index = self.session.log.positions.get(self.selection.feature or maker or "")
        with QSignalBlocker(self.list):
            self.list.clearSelection()
            if index is not None and (item := self.list.topLevelItem(index)):
                self.list.setCurrentItem(item)

    def _refresh(self) -> None:
        log, authors = self.session.log, self.session.document.authors if self.session.document else {}
        problem = self.scenery.shapes.scene.problem or {}
        shown = log.positions.get(self.scenery.before or "", len(log.features))
        built = min(shown, log.positions.get(problem.get("feature", ""), shown))
        with QSignalBlocker(self.list):
            while self.list.topLevelItemCount() > len(log.features):
                self.list.takeTopLevelItem(self.list.topLevelItemCount() - 1)
            del self._shown[len(log.features) :]
            rows_left, theme_name = _ROWS_AT_ONCE, theme.current().name
            for index, entry in enumerate(log.features):
                failure = problem["message"] if entry.id == problem.get("feature") else ""
                look = authors.get(entry.id, ""), index >= built, failure
                state: list[object] = [(entry.id, entry.command, entry.suppressed, look, theme_name)]
                if self._shown[index : index + 1] != state:  # a long history redraws only what has changed
                    self._shown[index : index + 1] = state
                    _fill(self.list.topLevelItem(index) or QTreeWidgetItem(self.list), entry, *look)
                    if not (rows_left := rows_left - 1):
                        self._more.start()
                        break
        with QSignalBlocker(self.slider):
            self.slider.setRange(0, len(log.features))
            self.slider.setValue(shown)
        self.slider.setVisible(bool(log.features))
        self.count.setText(f"{shown} / {len(log.features)}" if log.features else "No features yet.")
        self._mark()


def _fill(item: QTreeWidgetItem, entry: Entry, author: str, unbuilt: bool, failure: str) -> None:
    colors, dim = theme.current(), unbuilt or entry.suppressed
    font = item.font(0)
    font.setStrikeOut(entry.suppressed)
    item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsDropEnabled)
    item.setFont(0, font)
    item.setText(0, entry.id)
    item.setIcon(
        0,
        theme.icon("alert-circle", "error")
        if failure
        else theme.icon(commands.icon(entry.command), "faint" if dim else "muted"),
    )
    item.setForeground(0, QColor(colors.error if failure else colors.faint if dim else colors.text))
    item.setText(1, WHO.get(author, ""))
    item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
    item.setForeground(1, QColor(colors.ai if author == "ai" else colors.faint))
    item.setToolTip(0, tip(failure or commands.title(entry.command) + ", suppressed" * entry.suppressed))
