"""The sketch editor's part of the form: tools, constraints, freedom, and the chosen entity's numbers."""

import contextlib
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QMenu, QToolButton, QTreeWidgetItem, QWidget

from modello.app import theme
from modello.app.forms.editors import FormContext, Unfit, as_text, words
from modello.app.forms.form import described
from modello.app.forms.structures import ObjectEditor
from modello.app.sketcher.canvas import Canvas
from modello.app.sketcher.dimensions import SIGNS
from modello.app.sketcher.painting import RELATIONS
from modello.app.sketcher.sketch_input import owner
from modello.app.widgets import Notice, column, empty, heading, icon_button, key, label, restyle, row, rows, tip
from modello.kernel.base.errors import Json
from modello.kernel.document.fields import as_list

_TOOLS = {
    "select": ("cursor-default-outline", "", "Click to choose curves and points. Drag to move them."),
    "line": ("vector-line", "L", "Click each corner. Esc ends the line; hold Ctrl not to snap."),
    "rectangle": ("vector-rectangle", "R", "Click two opposite corners."),
    "circle": ("vector-circle-variant", "C", "Click the centre, then a point on the circle."),
    "arc": ("vector-radius", "A", "Click both ends, then a point on the arc."),
    "dimension": ("ruler", "D", "Click one thing and then empty space, or click two things."),
}
_MOST_LISTED = 300


class SketchPanel(QWidget):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__()
        self.canvas, self.sketcher = canvas, canvas.sketcher
        items = described(self.sketcher.task.command)["schema"]["properties"]["entities"]["items"]["oneOf"]
        self._schemas = {schema["properties"]["type"]["const"]: schema for schema in items}
        self.tools: dict[str, QToolButton] = {}
        for name, (icon, letter, _) in _TOOLS.items():
            made = self.tools[name] = icon_button(
                icon, f"{words(name)} ({letter or 'Esc'})", partial(canvas.use, name), 22
            )
            made.setCheckable(True)
            key(self, letter, made.click, focused=False)
        more = icon_button("shape-plus", "Other shapes", lambda: more.showMenu(), 22)
        more.setMenu(menu := QMenu(more))
        for type in self._schemas:
            menu.addAction(words(type), partial(self._add, type))
        self.relations = {
            n: icon_button(icon, words(n), partial(self.sketcher.relate, n)) for n, icon in RELATIONS.items()
        }
        grid = QGridLayout()
        grid.setSpacing(0)
        for index, made in enumerate(self.relations.values()):
            made.setText(made.accessibleName())
            made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            grid.addWidget(made, index // 2, index % 2)
        key(self, "X", self.sketcher.toggle_construction, focused=False)
        key(self, "Del", self.sketcher.erase, focused=False)
        extras = (
            icon_button("format-line-style", "Construction line, or not (X)", self.sketcher.toggle_construction),
            icon_button("delete-outline", "Erase what is chosen (Del)", self.sketcher.erase),
            icon_button("eye-arrow-right-outline", "Look at the plane", self.sketcher.face_plane),
        )
        self.hint, self.freedom, self.notice = label(role="muted", wrap=True), label(wrap=True), Notice()
        self.list = rows("Constraints", 1)
        self.list.itemClicked.connect(lambda item: self.sketcher.choose([self.list.indexOfTopLevelItem(item)]))
        self.list.itemDoubleClicked.connect(lambda item: canvas.edit_value(self.list.indexOfTopLevelItem(item)))
        self._numbers = column()
        self.editor: ObjectEditor | None = None
        self._shown: Json | None = None  # the entity as the editor has it
        self._listed: object = None
        self._context = FormContext()
        self._context.setParent(self)
        self._context.edited.connect(self._numbers_edited)
        sketch = heading("Draw", *extras), row(*self.tools.values(), more, spacing=0), self.hint
        self.setLayout(column(*sketch, heading("Constrain"), grid, self.freedom, self.notice, self._numbers, self.list))
        self.sketcher.changed.connect(self._refresh)
        canvas.tool_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        layout, placed = self.sketcher.layout, self.sketcher.frame is not None
        self.setEnabled(placed)
        for name, made in self.tools.items():
            made.setChecked(name == self.canvas.tool)
        self.hint.setText(_TOOLS[self.canvas.tool][2] if placed else "First click a flat face, or choose a plane.")
        left = f"{layout.dof} degree{'s' * (layout.dof != 1)} of freedom left"
        self.freedom.setText("" if layout.dof is None else left if layout.dof else "Fully constrained")
        restyle(self.freedom, "role", "good" if layout.dof == 0 else "")
        if self.sketcher.refusal:
            self.notice.say(self.sketcher.refusal)
        else:
            self.notice.hide()
        self._list_constraints()
        self._show_numbers()

    def _list_constraints(self) -> None:
        rules, conflicts = self.sketcher.sketch.constraints[:_MOST_LISTED], self.sketcher.layout.conflicts
        if (rules, conflicts) != self._listed:
            self._listed = rules, conflicts
            self.list.clear()
            for index, rule in enumerate(rules):
                size = SIGNS[rule["type"]].format(as_text(rule.get("value"))) if rule["type"] in SIGNS else ""
                text = f"{size or words(rule['type'])}:  {', '.join(as_list(rule['on']))}"
                item = QTreeWidgetItem(self.list, [text])
                item.setToolTip(0, tip(text))
                item.setIcon(
                    0, theme.icon(RELATIONS.get(rule["type"], "ruler"), "error" if index in conflicts else "muted")
                )
            self.list.setFixedHeight(max(self.list.sizeHintForRow(0), 1) * min(len(rules), 10) + 2)
        for index in range(len(rules)):
            if listed := self.list.topLevelItem(index):
                listed.setSelected(index in self.sketcher.chosen)

    def _show_numbers(self) -> None:
        ids = set(map(owner, self.sketcher.chosen_names))
        entity = self.sketcher.current.entity(ids.pop()) if len(ids) == 1 else None
        if entity == self._shown:
            return
        if (entity or {}).get("id") != (self._shown or {}).get("id"):
            empty(self._numbers)
            self.editor = None
            if entity and (schema := self._schemas.get(entity["type"])):
                self._context.parameters, self._context.names = (
                    self.sketcher.task.context.parameters,
                    self.sketcher.task.context.names,
                )
                self.editor = ObjectEditor(schema, self._context, nested=False, held=("id",))
                self._numbers.addWidget(label(entity["id"], "heading"))
                self._numbers.addWidget(self.editor)
                for part in self.editor.walk():
                    part.picks = ()
        elif self.editor and self.editor.isAncestorOf(self.window().focusWidget() or self):
            return  # the solver must not retype what is being typed
        self._shown = entity
        if self.editor and entity:
            for name in self.editor.fields:
                with contextlib.suppress(Unfit):
                    self.editor.put_field(name, entity.get(name))

    def _numbers_edited(self) -> None:
        if self.editor and self._shown and (entity := self.editor.value()):
            self.sketcher.edit(self.sketcher.current.with_entity(self._shown["id"], entity))

    def _add(self, type: str) -> None:
        """Other shapes are given by their numbers."""
        id, sources = self.sketcher.new_id(type), list(dict.fromkeys(map(owner, self.sketcher.chosen_names)))
        self.canvas.use("select")
        entity = {"type": type, "id": id} | ({"of": sources} if "of" in self._schemas[type]["properties"] else {})
        self.sketcher.edit(self.sketcher.current.adding([entity]))
        self.sketcher.choose([id])
