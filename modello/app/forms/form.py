"""One command's form. It knows the schema, and nothing of the document or the view."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from modello.app import commands, theme
from modello.app.forms.editors import Editor, FormContext, Held, TextEditor
from modello.app.forms.structures import ObjectEditor
from modello.app.widgets import Choice, Notice, button, column, framed, label, restyle, row, scrolling, tip
from modello.kernel.base.errors import Json, ModelloError
from modello.kernel.document.fields import Scope
from modello.kernel.document.quantities import Quantity
from modello.kernel.document.validation import validate
from modello.kernel.features import manual
from modello.kernel.features.registry import command_named

_SUGGESTED = ("size", "length", "angle", "count", "number", "direction", "color")


@cache
def described(command: str) -> Json:
    description = manual.describe(command_named(command))
    fields, required = description["schema"]["properties"], description["schema"].get("required", ())
    last = [name for name in manual.COMMON_FIELDS if name in fields]
    first = [name for name in last if name in required]
    order = [*first, *(name for name in fields if name not in last), *last]
    description["schema"]["properties"] = {name: fields[name] for name in order}
    return description


def suggestions(command: str) -> Json:
    """The plain values that the command's example cannot do without, so that a new form has something to preview."""
    description = described(command)
    fields = description["schema"]["properties"]
    given: Json = next((step.get("input", {}) for step in description["example"] if step["command"] == command), {})

    def is_needed(name: str) -> bool:
        without = {key: value for key, value in given.items() if key != name}
        return name in description["schema"].get("required", ()) or "alternatives" in _refusal(command, without, {})

    found = {}
    for name in filter(is_needed, given.keys() & fields.keys()):
        field, value = fields[name], given[name]
        if "enum" in field and name == "operation":
            found[name] = field["enum"][0]
        elif (
            "enum" in field
            or value in ("X", "Y", "Z")
            or (field.get("x-kind") in _SUGGESTED and not _uses_names(value))
        ):
            found[name] = abs(value) if isinstance(value, int | float) else value
    return found


def _refusal(command: str, values: Json, parameters: Mapping[str, Quantity]) -> Json:
    """The details of why these values do not go together, if they do not."""
    try:
        validate(command_named(command), values, Scope(parameters))
    except ModelloError as error:
        return {} if "field" in error.details else error.details
    return {}


def _uses_names(value: Any) -> bool:
    return isinstance(value, str) and value.lstrip("-") not in ("X", "Y", "Z") and not value.startswith("#")


class CommandForm(QWidget):
    edited = Signal()
    activated = Signal()
    accepted = Signal()
    rejected = Signal()

    def __init__(self, command: str, context: FormContext, held: Collection[str] = ()) -> None:
        super().__init__()
        self.command, self.context = command, context
        context.setParent(self)
        description = described(command)
        self.required: list[str] = description["schema"].get("required", [])
        self.root = ObjectEditor(description["schema"], context, nested=False, held=held)
        self.active: Editor | None = None
        self.title, self.outcome = label(commands.title(command), "title"), label(role="muted", wrap=True)
        self.name = QLineEdit()
        self.name.setAccessibleName("Name")
        self.name.setToolTip(tip("Names the feature and its faces."))
        self.name.setMaximumWidth(120)
        self.name.textEdited.connect(self.edited)
        self.notice, self.conflict = Notice(), Notice()
        self.ok, self.cancel = button("OK", self.accepted.emit, "primary"), button("Cancel", self.rejected.emit)
        self.ok.setMinimumWidth(66)
        picture = label()
        theme.follow(picture, lambda: picture.setPixmap(theme.icon(commands.icon(command), "accent").pixmap(22)))
        summary = label(manual.summary(command_named(command)), "muted", wrap=True)
        summary.setToolTip(tip(description["description"]))
        self.extras = column()
        self._scroll = scrolling(column(self.root, self.notice, self.outcome, self.extras, None, margin=12, spacing=8))
        buttons = row(self.name, None, self.cancel, self.ok)
        top = framed(column(row(picture, self.title, None), summary, buttons, self.conflict, margin=12), "head")
        self.setLayout(column(top, self._scroll, spacing=0))
        context.edited.connect(self._edited)
        context.activated.connect(self.activate)

    @property
    def fields(self) -> dict[str, Editor]:
        return self.root.fields

    def values(self) -> Json:
        return self.root.value() or {}

    def put(self, values: Json) -> None:
        for name in values.keys() & self.fields.keys():
            self.root.put_field(name, values[name])

    def missing(self) -> list[str]:
        return [name for name in self.fields if name in self.required and self.fields[name].value() is None]

    def activate(self, editor: Editor | None) -> None:
        """Sends the view's picks to this editor."""
        changed, self.active = editor is not self.active, editor
        for other in self.root.walk():
            other.set_active(other is editor)
        if changed:
            self.activated.emit()

    def advance(self) -> None:
        """Activates the next field that needs a pick, else the first that takes faces or edges."""
        needed = (self.fields[name] for name in self.missing())
        optional = (e for e in self.fields.values() if e.takes_many and (e.value() or e.kind != "plane_point"))
        self.activate(next((editor for editor in (*needed, *optional) if editor.picks), None))

    def focus_first(self) -> None:
        """Puts the cursor in the first number, so that typing and Enter are all that most commands need."""
        typed = [editor for editor in self.fields.values() if isinstance(editor, TextEditor) and not editor.isHidden()]
        first = [editor for editor in typed if editor.value() is not None or editor is typed[0]]
        if first and not any(isinstance(editor, Held) for editor in self.fields.values()):
            editor = next((editor for editor in first if editor.value() is not None), first[0])
            editor.setFocus()
            editor.line.selectAll()

    def complain(self, message: str, field: str | None, choices: Sequence[Choice] = ()) -> None:
        """Shows a message under its field, or under the form if it has none."""
        self.clear_complaints()
        name = re.split(r"[.\[]", field or "")[0]
        at_field = name in self.fields and not self.fields[name].isHidden()
        notice = self.root.notice(name) if at_field else self.notice
        notice.say(message, choices)
        if at_field:
            for line in self.fields[name].findChildren(QLineEdit):
                restyle(line, "bad", True)
            self._scroll.ensureWidgetVisible(self.fields[name], 0, 120)

    def complaint(self) -> Notice | None:
        return next((notice for notice in (self.notice, *self.root.notices.values()) if notice.text), None)

    def clear_complaints(self) -> None:
        for notice in (self.notice, *self.root.notices.values()):
            notice.hide()
        for line in self.root.findChildren(QLineEdit):
            if line.property("bad"):
                restyle(line, "bad", False)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.accepted.emit()
        else:
            super().keyPressEvent(event)

    def _edited(self, editor: Editor) -> None:
        if self.active and self.active not in list(self.root.walk()):
            self.activate(None)  # its row was removed
        if edited := next((name for name, field in self.fields.items() if editor in list(field.walk())), None):
            self._clear_rivals(edited)
        self.edited.emit()

    def _clear_rivals(self, edited: str) -> None:
        """Of fields that exclude each other, such as radius and diameter, the one that was just set wins."""
        refusal = _refusal(self.command, self.values(), self.context.parameters)
        if edited in (rivals := refusal.get("rivals", ())):
            self.put({name: None for name in rivals if name != edited})
