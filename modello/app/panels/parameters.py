"""The table of parameters. A cell that is being typed in is never touched by an edit from elsewhere."""

from functools import partial

from PySide6.QtCore import QAbstractItemModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QLineEdit,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidgetItem,
    QWidget,
)

from modello.app import theme
from modello.app.forms.editors import as_text, number_or_text
from modello.app.forms.offers import fix_choice
from modello.app.session import WindowSession
from modello.app.widgets import Notice, column, heading, icon_button, key, rows, tip
from modello.kernel.base.errors import Json, ModelloError, figure
from modello.kernel.document.log import Log
from modello.kernel.document.parameters import known_values
from modello.kernel.features.base import step

NAME, EXPRESSION, VALUE = range(3)
Index = QModelIndex | QPersistentModelIndex
_UNITS = {(1, 0): " mm", (2, 0): " mm²", (3, 0): " mm³", (0, 1): "°"}


class _Cell(QStyledItemDelegate):
    typed = Signal(str, str, str)  # the parameter, its text when typing began, and the new text

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        editor = QLineEdit(index.data(), parent)
        editor.setProperty("seen", index.data())
        editor.selectAll()
        return editor

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        """Qt calls this whenever the cell changes, which would wipe out the typing."""

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        assert isinstance(editor, QLineEdit)
        if editor.isModified() and editor.text().strip():
            editor.setModified(False)
            self.typed.emit(index.sibling(index.row(), NAME).data(), editor.property("seen"), editor.text())


class ParametersPanel(QWidget):
    add_wanted = Signal()

    def __init__(self, session: WindowSession) -> None:
        super().__init__()
        self.session = session
        self.list = rows("Parameters", 3, stretch=EXPRESSION)
        self.list.setHeaderLabels(["Name", "Expression", "Value"])
        self.list.header().setSectionResizeMode(NAME, QHeaderView.ResizeMode.Interactive)
        self.list.setColumnWidth(NAME, 96)
        self.list.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        cell = _Cell(self)
        cell.typed.connect(self._set)
        self.list.setItemDelegateForColumn(EXPRESSION, cell)
        self.list.itemClicked.connect(lambda _, part: None if part == NAME else self._edit())
        self.list.itemDoubleClicked.connect(lambda item: self.list.editItem(item, EXPRESSION))
        key(self.list, "Del", self._delete)
        key(self.list, "F2", self._edit)
        self.add_button = icon_button("plus", "Add a parameter", self.add_wanted.emit)
        self.notice = Notice()
        tools = icon_button("minus", "Delete the parameter", self._delete), self.add_button
        self.setLayout(column(heading("Parameters", *tools), self.list, self.notice, margin=4, spacing=2))
        self.items: dict[str, QTreeWidgetItem] = {}
        session.changed.connect(self._refresh)
        session.switched.connect(self._forget)
        theme.follow(self, self._refresh)

    def _forget(self) -> None:
        self.items = {}
        self.list.clear()
        self.notice.hide()

    def _edit(self) -> None:
        if item := self.list.currentItem():
            self.list.editItem(item, EXPRESSION)

    def _delete(self) -> None:
        if item := self.list.currentItem():
            self._run([step("parameter.delete", name=item.text(NAME))])

    def _set(self, name: str, seen: str, text: str) -> None:
        commands = [step("parameter.set", name=name, value=number_or_text(text))]

        def premise(log: Log) -> None:
            if (now := as_text(log.parameters.get(name))) != seen:
                change = f"set to {now}" if now else "deleted"
                raise ModelloError("stale_revision", f"{name} was {change} elsewhere while you were typing.")

        def failed(error: ModelloError) -> None:
            if error.code == "stale_revision":
                self.notice.say(
                    error.message, [(f"Use {text}", partial(self._run, commands)), ("Leave it", self.notice.hide)]
                )
            else:
                self._refused(commands, error)

        self.session.execute(commands, lambda _: self.notice.hide(), failed, premise)

    def _run(self, commands: list[Json]) -> None:
        self.session.execute(commands, lambda _: self.notice.hide(), partial(self._refused, commands))

    def _refused(self, commands: list[Json], error: ModelloError) -> None:
        self.notice.say(error.message, [*fix_choice(error, commands, self._run), ("Dismiss", self.notice.hide)])

    def _refresh(self) -> None:
        values = known_values(parameters := self.session.log.parameters)
        for name in self.items.keys() - parameters.keys():
            self.list.takeTopLevelItem(self.list.indexOfTopLevelItem(self.items.pop(name)))
        for name, source in parameters.items():
            if name not in self.items:
                item = self.items[name] = QTreeWidgetItem(self.list, [name])
                item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
                item.setTextAlignment(VALUE, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
                item.setToolTip(NAME, tip(name))
            item, value = self.items[name], values.get(name)
            item.setText(EXPRESSION, as_text(source))
            item.setToolTip(EXPRESSION, tip(as_text(source)))
            item.setForeground(EXPRESSION, QColor(theme.current().accent))
            item.setText(
                VALUE, figure(value.value, 4) + _UNITS.get((int(value.length), int(value.angle)), "") if value else "?"
            )
            item.setForeground(VALUE, QColor(theme.current().muted))
        self.list.setHeaderHidden(not parameters)
