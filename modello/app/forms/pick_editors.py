"""Editors whose values can be picked in the view: points, names, planes and axes."""

from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QComboBox, QHeaderView, QTreeWidgetItem

from modello.app import theme
from modello.app.forms.editors import Editor, FormContext, NumberEditor, Picked, Unfit, as_text, json_or_text
from modello.app.view.picking import KINDS
from modello.app.widgets import column, combo, icon_button, key, restyle, row, rows, tip
from modello.kernel.base.errors import Json
from modello.kernel.document.references import Kind

# By x-kind: what a click may hit, and what the empty field says.
NAMED: dict[str, tuple[tuple[Kind, ...], str]] = {
    "faces": (("face",), "Click faces"), "edges": (("edge", "face"), "Click edges or faces"),
    "face": (("face",), "Click a face"), "plane": (("face",), "Click a flat face"),
    "axis": (("edge", "face"), "Click an edge or round face"), "entity": (KINDS, "Click in the view"),
    "body": (("face",), "Click a body"), "feature": (("face",), "Click a feature"), "sketch": ((), "Choose a sketch"),
    "parameter": ((), ""),
}  # fmt: skip


class _Picking(Editor):
    def activate(self) -> None:
        if self.picks:
            self.context.activated.emit(self)

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.FocusIn, QEvent.Type.MouseButtonPress):
            self.activate()
        return False


class PointEditor(_Picking):
    """Coordinates. One left empty beside others is 0."""

    def __init__(self, schema: Json, context: FormContext) -> None:
        super().__init__(schema, context)
        self.picks = KINDS if self.kind in ("point", "plane_point") else ()
        self.boxes = [NumberEditor({}, context) for _ in range(3)]
        self._button = icon_button("crosshairs", "Pick it in the view", self.activate)
        self._button.setCheckable(True)
        self.lay(*self.boxes, self._button)
        self._button.setVisible(bool(self.picks))
        self.put(None)

    def value(self) -> list[Any] | None:
        values = [box.value() for box in self.boxes[: self._count]]
        return None if values == [None] * self._count else [0 if value is None else value for value in values]

    def put(self, value: Any) -> None:
        if value is not None and not (isinstance(value, list | tuple) and self.schema["minItems"] <= len(value) <= 3):
            raise Unfit
        self._count = len(value) if value else self.schema["minItems"]
        for index, box in enumerate(self.boxes):
            box.put(value[index] if value and index < self._count else None)
            box.line.setPlaceholderText(("uv " if self._count == 2 else "xyz")[index])
        self.boxes[2].setVisible(self._count == 3)

    def take(self, picked: Picked) -> None:
        self.put(picked.on_plane if self.kind == "plane_point" and picked.on_plane else picked.point)
        self.report()

    def set_active(self, active: bool) -> None:
        self._button.setChecked(active)


class _Offers(QObject):
    """Keeps a box's list up with the document, which may change while the form is open."""

    def __init__(self, box: QComboBox, editor: Editor, kind: str) -> None:
        super().__init__(box)
        self.box, self.context, self.kind = box, editor.context, kind
        box.installEventFilter(self)

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.FocusIn, QEvent.Type.MouseButtonPress):
            names = self.context.names.get(self.kind, [])
            if names != [self.box.itemText(index) for index in range(self.box.count())]:
                text = self.box.currentText()
                self.box.clear()
                self.box.addItems(names)
                self.box.setCurrentIndex(self.box.findText(text))
                self.box.setEditText(text)
        return False


def _name_box(editor: _Picking, kind: str, hint: str) -> QComboBox:
    box = combo()
    box.setEditable(True)
    box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
    box.setCompleter(None)  # type: ignore[arg-type]
    box.setProperty("offers", _Offers(box, editor, kind))
    box.installEventFilter(editor)
    if line := box.lineEdit():
        line.setPlaceholderText(hint)
        line.installEventFilter(editor)
    return box


def _typed(text: str) -> Any:
    """A name, or a selector written as JSON."""
    return json_or_text(text) if text.lstrip()[:1] in ("{", "[") else text.strip() or None


def _name_in(picked: Picked, kind: str) -> str:
    return {"body": picked.pick.body, "feature": picked.maker}.get(kind, picked.name)


class NameEditor(_Picking):
    """One name or selector. `given` edits a plane or an axis by its coordinates instead."""

    def __init__(self, schema: Json, context: FormContext, given: Editor | None = None) -> None:
        super().__init__(schema, context)
        self.picks, hint = NAMED[self.kind]
        self.box, self.given = _name_box(self, self.kind, hint), given
        self.box.activated.connect(self.report)
        if line := self.box.lineEdit():
            line.textEdited.connect(self.report)
        self._switch = icon_button("axis-arrow", "Give it by coordinates", self._switched)
        self._switch.setCheckable(True)
        self.wide = given is not None
        self.setLayout(column(row(self.box, self._switch, spacing=4), *filter(None, [given])))
        self.setFocusProxy(self.box)
        self._switch.setVisible(given is not None)
        self._arrange(False)

    def parts(self) -> list[Editor]:
        return [self.given] if self.given and self._switch.isChecked() else []

    def value(self) -> Any:
        return self.given.value() if self.given and self._switch.isChecked() else _typed(self.box.currentText())

    def put(self, value: Any) -> None:
        by_coordinates = isinstance(value, dict) and bool(value.keys() & {"origin", "direction", "x_dir"})
        self._arrange(by_coordinates and self.given is not None)
        if self.given and by_coordinates:
            self.given.put(value)
        self.box.setEditText("" if self._switch.isChecked() else as_text(value))

    def take(self, picked: Picked) -> None:
        self.put(_name_in(picked, self.kind))
        self.report()

    def set_active(self, active: bool) -> None:
        restyle(self.box, "active", active)

    def _arrange(self, by_coordinates: bool) -> None:
        self._switch.setChecked(by_coordinates)
        self.box.setEnabled(not by_coordinates)
        if self.given:
            self.given.setVisible(by_coordinates)

    def _switched(self) -> None:
        self._arrange(self._switch.isChecked())
        self.report()


class NamesEditor(_Picking):
    """Several names or selectors. Clicking a thing again takes it out."""

    wide = takes_many = True

    def __init__(self, schema: Json, context: FormContext) -> None:
        super().__init__(schema, context)
        self.kind = self.kind or schema["items"]["x-kind"]
        self.picks, hint = NAMED[self.kind]
        self.items: list[Any] = []
        self.list = rows("Chosen", 2)
        self.list.header().setSectionResizeMode(1, QHeaderView.ResizeMode.Fixed)
        self.list.setColumnWidth(1, 26)
        self.list.itemClicked.connect(lambda _, column: self._remove() if column == 1 else None)
        self.list.viewport().installEventFilter(self)
        self.list.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        key(self.list, "Del", self._remove)
        self.box = _name_box(self, self.kind, f"{hint}, or type")
        self.box.activated.connect(self._add_typed)
        if line := self.box.lineEdit():
            line.editingFinished.connect(self._add_typed)
        self.setLayout(column(self.box, self.list, spacing=2))
        self.setFocusProxy(self.box)
        self.put(None)

    def value(self) -> list[Any] | None:
        return list(self.items) or None

    def put(self, value: Any) -> None:
        self.items = [] if value is None else list(value) if isinstance(value, list | tuple) else [value]
        self.list.clear()
        for item in self.items:
            shown = QTreeWidgetItem(self.list, [as_text(item)])
            shown.setToolTip(0, tip(as_text(item)))
            shown.setIcon(1, theme.icon("close", "muted"))
        self.list.setVisible(bool(self.items))
        self.list.setFixedHeight(max(self.list.sizeHintForRow(0), 24) * min(len(self.items), 6) + 2)

    def take(self, picked: Picked) -> None:
        self.toggle(_name_in(picked, self.kind))

    def toggle(self, name: Any) -> None:
        self.put([item for item in self.items if item != name] if name in self.items else [*self.items, name])
        self.report()

    def set_active(self, active: bool) -> None:
        restyle(self.box, "active", active)

    def _add_typed(self, *_: object) -> None:
        typed = _typed(self.box.currentText())
        self.box.setCurrentIndex(-1)
        self.box.setEditText("")
        if typed is not None and typed not in self.items:
            self.toggle(typed)

    def _remove(self) -> None:
        if (index := self.list.currentIndex().row()) >= 0:
            self.toggle(self.items[index])
