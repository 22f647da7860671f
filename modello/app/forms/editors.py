"""Editors of single values. An editor's value is JSON as the command takes it, or None where nothing is given."""

import contextlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, QSignalBlocker, Signal
from PySide6.QtWidgets import QCheckBox, QCompleter, QFileDialog, QLineEdit, QPlainTextEdit, QWidget

from modello.app.widgets import choose_color, combo, icon_button, label, pop_up, row
from modello.kernel.base.errors import Json, ModelloError, figure
from modello.kernel.document.expressions import evaluate
from modello.kernel.document.quantities import Quantity
from modello.kernel.document.references import Kind
from modello.kernel.protocol.scene import Pick

_UNITS = {"length": "mm", "size": "mm", "angle": "°", "area": "mm²"}
_NUMBER = re.compile(r"[+-]?(\d{1,15}\.?\d*|\.\d+)([eE][+-]?\d{1,2})?", re.ASCII)


class Unfit(Exception):
    """The value has a shape that the editor cannot show."""


class FormContext(QObject):
    """What the editors of one form share."""

    edited = Signal(object)  # the editor that the person changed
    activated = Signal(object)  # the editor that wants the next pick

    def __init__(self) -> None:
        super().__init__()
        self.names: dict[str, list[str]] = {}  # by x-kind, what the document offers
        self.parameters: dict[str, Quantity] = {}


@dataclass(frozen=True)
class Picked:
    pick: Pick
    name: str
    maker: str  # the feature that made it
    point: list[float]
    on_plane: list[float] | None = None  # as [u, v], where the form has a plane


class Editor(QWidget):
    wide = False  # it needs the form's whole width, under its label
    picks: tuple[Kind, ...] = ()  # the kinds of entity that it takes from the view
    takes_many = False

    def __init__(self, schema: Json, context: FormContext) -> None:
        super().__init__()
        self.schema, self.context, self.kind = schema, context, schema.get("x-kind", "")

    def value(self) -> Any:
        raise NotImplementedError

    def put(self, value: Any) -> None:
        """Shows a value, without counting as an edit."""
        raise NotImplementedError

    def take(self, picked: Picked) -> None:
        raise NotImplementedError

    def set_active(self, active: bool) -> None:
        """Shows whether picks go here."""

    def parts(self) -> list["Editor"]:
        return []

    def walk(self) -> Iterator["Editor"]:
        yield self
        for part in self.parts():
            yield from part.walk()

    def report(self, *_: object) -> None:
        self.context.edited.emit(self)

    def lay(self, first: QWidget, *others: QWidget) -> None:
        self.setLayout(row(first, *others, spacing=4))
        self.setFocusProxy(first)


def number_or_text(text: str) -> float | str:
    """What is not a plain number is an expression, which the kernel judges."""
    if not _NUMBER.fullmatch(text := text.strip()):
        return text
    return int(text) if text.lstrip("+-").isdigit() else float(text)


def as_text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.12g}"
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def words(name: str) -> str:
    return re.sub(r"(?<=\D)(\d)$", r" \1", name).replace("_", " ").capitalize()


class TextEditor(Editor):
    def __init__(self, schema: Json, context: FormContext) -> None:
        super().__init__(schema, context)
        self.line = QLineEdit()
        self.line.setMinimumWidth(36)
        self.line.setMaxLength(1 << 20)
        self.line.setPlaceholderText(as_text(schema.get("default")))
        self.line.textEdited.connect(self.report)
        self._given: Any = None
        self.lay(self.line, *self.beside())

    def beside(self) -> list[QWidget]:
        return []

    def read(self, text: str) -> Any:
        return text or None

    def value(self) -> Any:
        return self._given if self.line.text() == as_text(self._given) else self.read(self.line.text())

    def put(self, value: Any) -> None:
        if isinstance(value, list | dict | bool):
            raise Unfit
        self._given = value
        self.line.setText(as_text(value))
        self.line.setCursorPosition(0)

    def choose(self, text: str) -> None:
        self.line.setText(text)
        self.report()


class NumberEditor(TextEditor):
    """A number or an expression, whose value shows beside it."""

    def beside(self) -> list[QWidget]:
        self.unit = label(_UNITS.get(self.kind, ""), "muted")
        self.unit.setMinimumWidth(24)
        self.unit.setVisible(bool(self.kind))
        self.line.textChanged.connect(self._evaluate)
        if self.context.parameters:
            completer = QCompleter(list(self.context.parameters), self)
            completer.activated.connect(self.choose)
            self.line.setCompleter(completer)
        return [self.unit]

    def read(self, text: str) -> Any:
        return number_or_text(text) if text.strip() else None

    def _evaluate(self, text: str) -> None:
        shown = _UNITS.get(self.kind, "")
        if isinstance(self.read(text), str):
            with contextlib.suppress(ModelloError):
                shown = f"= {figure(evaluate(text, self.context.parameters).value, 4)} {shown}"
        self.unit.setText(shown)


class PathEditor(TextEditor):
    def beside(self) -> list[QWidget]:
        return [icon_button("folder-open-outline", "Choose a file", self._browse)]

    def _browse(self) -> None:
        dialog = QFileDialog(self, "Choose a file")
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        pop_up(dialog, dialog.fileSelected, self.choose)


class ColorEditor(TextEditor):
    def beside(self) -> list[QWidget]:
        self.line.setPlaceholderText("#rrggbb")
        return [icon_button("palette-outline", "Choose a colour", self._browse)]

    def _browse(self) -> None:
        choose_color(self, self.line.text(), self.choose)


class FlagEditor(Editor):
    def __init__(self, schema: Json, context: FormContext) -> None:
        super().__init__(schema, context)
        self.box = QCheckBox()
        self.box.clicked.connect(self.report)
        self.lay(self.box)
        self.put(None)

    def value(self) -> bool | None:
        checked = self.box.isChecked()
        return checked if checked != self.schema.get("default", False) or checked is self._given else None

    def put(self, value: Any) -> None:
        self._given = value
        self.box.setChecked(bool(self.schema.get("default") if value is None else value))


class ChoiceEditor(Editor):
    def __init__(self, schema: Json, context: FormContext) -> None:
        super().__init__(schema, context)
        self.options = [None, *schema["enum"]]
        self.box = combo()
        blank = f"Default ({as_text(schema['default'])})" if "default" in schema else ""
        self.box.addItems([blank, *(as_text(option).replace("_", " ") for option in schema["enum"])])
        self.box.activated.connect(self.report)
        self.lay(self.box)

    def value(self) -> Any:
        return self.options[self.box.currentIndex()]

    def put(self, value: Any) -> None:
        if value not in self.options:
            raise Unfit
        self.box.setCurrentIndex(self.options.index(value))


class ConstantEditor(Editor):
    """An editor with no widget, for a value that is given just by choosing it."""

    def value(self) -> Any:
        return self.schema["const"]

    def put(self, value: Any) -> None:
        if value not in (None, self.schema["const"]):
            raise Unfit


class JsonEditor(Editor):
    """Edits free-form input as text, and whatever no other editor can show."""

    wide = True

    def __init__(self, schema: Json, context: FormContext) -> None:
        super().__init__(schema, context)
        self.box = QPlainTextEdit()
        self.box.setPlaceholderText("JSON")
        self.box.setTabChangesFocus(True)
        self.box.setFixedHeight(96)
        self.box.textChanged.connect(self.report)
        self.lay(self.box)

    def value(self) -> Any:
        return json_or_text(self.box.toPlainText())

    def put(self, value: Any) -> None:
        with QSignalBlocker(self.box):
            self.box.setPlainText("" if value is None else json.dumps(value, ensure_ascii=False))


class Held(Editor):
    """A value that something outside the form edits."""

    replaced = Signal()
    _value: Any = None

    def value(self) -> Any:
        return self._value

    def put(self, value: Any) -> None:
        self._value = value
        self.replaced.emit()

    def edit(self, value: Any) -> None:
        self._value = value
        self.report()


def json_or_text(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text.strip() or None
