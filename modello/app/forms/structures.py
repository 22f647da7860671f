"""Editors of objects, lists and unions, and the choice of an editor for a schema."""

from collections.abc import Collection
from functools import cache
from typing import Any

from PySide6.QtWidgets import QGridLayout, QWidget

from modello.app.forms import editors
from modello.app.forms.editors import Editor, FlagEditor, FormContext, Held, JsonEditor, Picked, Unfit, words
from modello.app.forms.pick_editors import NAMED, NameEditor, NamesEditor, PointEditor
from modello.app.widgets import Notice, button, column, combo, empty, framed, icon_button, label, row, tip
from modello.kernel.base.errors import Json
from modello.kernel.document.references import GivenAxis, GivenPlane
from modello.kernel.features.manual import schema_of

_MOST_ROWS = 40  # a longer list is edited as text, since thousands of widgets would stall the window


def editor_for(schema: Json, context: FormContext, name: str = "") -> Editor:
    kind, type, items = schema.get("x-kind"), schema.get("type"), schema.get("items", {})
    if kind in ("point", "plane_point"):
        return PointEditor(schema, context)
    if kind in NAMED and type != "array":
        given = _given_schema(kind)
        return NameEditor(schema, context, ObjectEditor(given, context) if given else None)
    if kind in NAMED or (items.get("x-kind") in ("body", "sketch", "feature", "face") and items.get("type") != "array"):
        return NamesEditor(schema, context)
    if "anyOf" in schema or "oneOf" in schema:
        arms = [arm.get("type") for arm in schema.get("anyOf", ())]
        numeric = arms and all(arm in ("integer", "number", "string") for arm in arms) and "number" in arms
        return (editors.NumberEditor if numeric else UnionEditor)(schema, context)
    if "const" in schema:
        return editors.ConstantEditor(schema, context)
    if "enum" in schema:
        return editors.ChoiceEditor(schema, context)
    if type == "boolean":
        return FlagEditor(schema, context)
    if type in ("integer", "number", ["number", "string"]):
        return editors.NumberEditor(schema, context)
    if type == "string":
        special = {"path": editors.PathEditor, "color": editors.ColorEditor}
        return special.get(kind or name, editors.TextEditor)(schema, context)
    if type == "array" and items.get("type") == ["number", "string"] and schema.get("minItems") == 3:
        return PointEditor(schema, context)
    if type == "array" and (items or "prefixItems" in schema):
        return (TupleEditor if "prefixItems" in schema else ListEditor)(schema, context)
    return (ObjectEditor if "properties" in schema else JsonEditor)(schema, context)


@cache
def _given_schema(kind: str) -> Json | None:
    return schema_of(GivenPlane) if kind == "plane" else schema_of(GivenAxis) if kind == "axis" else None


class ObjectEditor(Editor):
    """A labelled row for each field, with room under it for a message."""

    wide = True

    def __init__(self, schema: Json, context: FormContext, nested: bool = True, held: Collection[str] = ()) -> None:
        super().__init__(schema, context)
        self.fields: dict[str, Editor] = {}
        self.notices: dict[str, Notice] = {}
        self._grid, self._rows = QGridLayout(), dict[str, int]()
        self._grid.setContentsMargins(8 * nested, 0, 0, 0)
        self._grid.setSpacing(6)
        self._grid.setColumnStretch(1, 1)
        self._grid.setColumnMinimumWidth(0, 60 if nested else 84)
        self._given: Any = None
        self.setLayout(column(framed(self._grid, "nest" if nested else "")))
        for index, (name, field) in enumerate(schema["properties"].items()):
            self._rows[name] = 3 * index
            editor = self.fields[name] = Held(field, context) if name in held else editor_for(field, context, name)
            if isinstance(editor, Held | editors.ConstantEditor):
                editor.setParent(self)
                editor.hide()
                continue
            if (
                isinstance(editor, editors.ChoiceEditor)
                and "default" not in field
                and name not in schema.get("required", ())
            ):
                editor.box.setItemText(0, "Automatic" if "Default" in field.get("description", "") else "None")
            caption = label(words(name), "" if name in schema.get("required", ()) else "muted")
            for widget in (caption, editor):
                widget.setToolTip(tip(field.get("description", "")))
            editor.setAccessibleName(words(name))
            self._grid.addWidget(caption, 3 * index, 0)
            self._seat(name)

    def parts(self) -> list[Editor]:
        return list(self.fields.values())

    def value(self) -> Json | None:
        values = {name: value for name, editor in self.fields.items() if (value := editor.value()) is not None}
        return values or ({} if self._given == {} else None)

    def put(self, value: Any) -> None:
        if value is not None and not (isinstance(value, dict) and value.keys() <= self.fields.keys()):
            raise Unfit
        self._given = value
        for name, editor in self.fields.items():
            editor.put((value or {}).get(name))

    def put_field(self, name: str, value: Any) -> None:
        """Never loses any of the value: what its editor cannot show becomes text."""
        try:
            self.fields[name].put(value)
            if self.fields[name].value() in (value, [value]) or value in ([], ""):
                return
        except Unfit:
            pass
        old, self.fields[name] = self.fields[name], JsonEditor(self.fields[name].schema, self.context)
        old.hide()
        self._grid.removeWidget(old)
        self._seat(name)
        self.fields[name].put(value)

    def notice(self, name: str) -> Notice:
        if name not in self.notices:
            self.notices[name] = Notice()
            self._grid.addWidget(self.notices[name], self._rows[name] + 2, 0, 1, 2)
        return self.notices[name]

    def _seat(self, name: str) -> None:
        editor, line = self.fields[name], self._rows[name]
        self._grid.addWidget(editor, *((line + 1, 0, 1, 2) if editor.wide else (line, 1, 1, 1)))


class TupleEditor(Editor):
    def __init__(self, schema: Json, context: FormContext) -> None:
        super().__init__(schema, context)
        self.items = [editor_for(item, context) for item in schema["prefixItems"]]
        self.wide = any(item.wide for item in self.items)
        self.setLayout((column if self.wide else row)(*self.items))

    def parts(self) -> list[Editor]:
        return self.items

    def value(self) -> list[Any] | None:
        values = [item.value() for item in self.items]
        return values if any(value is not None for value in values) else None

    def put(self, value: Any) -> None:
        if value is not None and not (isinstance(value, list | tuple) and len(value) == len(self.items)):
            raise Unfit
        for index, item in enumerate(self.items):
            item.put(value and value[index])


class ListEditor(Editor):
    wide = takes_many = True

    def __init__(self, schema: Json, context: FormContext) -> None:
        super().__init__(schema, context)
        self.items: list[Editor] = []
        self._list = column(spacing=4)
        self.add_button = button("+ Add", self._add_blank, "link")
        self._pick_button = icon_button("crosshairs", "Add points by clicking", lambda: context.activated.emit(self))
        self._pick_button.setCheckable(True)
        self.setLayout(column(self._list, row(self.add_button, None, self._pick_button), spacing=2))
        self.kind = schema["items"].get("x-kind", "")
        self.picks = ("vertex", "edge", "face") if self.kind in ("point", "plane_point") else ()
        self._pick_button.setVisible(bool(self.picks))

    def parts(self) -> list[Editor]:
        return self.items

    def value(self) -> list[Any] | None:
        return [value for item in self.items if (value := item.value()) is not None] or None

    def put(self, value: Any) -> None:
        if value is not None and (not isinstance(value, list | tuple) or len(value) > _MOST_ROWS):
            raise Unfit
        self.items = []
        empty(self._list)
        for item in value or ():
            self._add().put(item)

    def take(self, picked: Picked) -> None:
        self._add().take(picked)

    def set_active(self, active: bool) -> None:
        self._pick_button.setChecked(active)

    def _add(self) -> Editor:
        item = editor_for(self.schema["items"], self.context)
        holder: QWidget = framed(
            row(item, icon_button("close", "Remove", lambda: self._remove(item, holder)), spacing=0)
        )
        self._list.addWidget(holder)
        self.items.append(item)
        return item

    def _add_blank(self) -> None:
        self._add().setFocus()
        self.report()

    def _remove(self, item: Editor, holder: QWidget) -> None:
        self.items.remove(item)
        holder.hide()
        holder.deleteLater()
        self.report()


class UnionEditor(Editor):
    """A list of a value's alternative forms, and under it the editor of the chosen one."""

    def __init__(self, schema: Json, context: FormContext) -> None:
        super().__init__(schema, context)
        self.arms = [arm for option in schema.get("anyOf") or schema["oneOf"] for arm in _arms(option)]
        self.wide = self.kind != "direction"
        self.box, self._holder = combo(), column()
        self.box.addItems(["Default" if "default" in schema else "None", *map(_title, self.arms)])
        self.box.activated.connect(self._chosen)
        self.inner: Editor | None = None
        self.setLayout(column(self.box, self._holder, spacing=4))
        self.setFocusProxy(self.box)

    def parts(self) -> list[Editor]:
        return [self.inner] if self.inner else []

    def value(self) -> Any:
        return self.inner.value() if self.inner else None

    def put(self, value: Any) -> None:
        if value is None:
            self._choose(0)
            return
        for index, arm in enumerate(self.arms, 1):
            if _may_hold(arm, value) and (inner := self._choose(index)):
                try:
                    inner.put(value)
                except Unfit:
                    continue
                return
        raise Unfit

    def _choose(self, index: int) -> Editor | None:
        self.box.setCurrentIndex(index)
        empty(self._holder)
        self.inner = editor_for(self.arms[index - 1], self.context) if index else None
        if self.inner:
            if isinstance(self.inner, ObjectEditor):
                self.inner.put({})  # choosing it counts, even if all its fields have defaults
            self._holder.addWidget(self.inner)
            self.inner.setVisible(not isinstance(self.inner, editors.ConstantEditor))
        return self.inner

    def _chosen(self, index: int) -> None:
        self._choose(index)
        self.report()


def _arms(option: Json) -> list[Json]:
    """A union's alternatives. Each word of an enumeration, or of an object's `type`, is one."""
    if "enum" in option:
        return [{"const": word} for word in option["enum"]]
    if "x-kind" not in option and (inner := option.get("anyOf") or option.get("oneOf")):
        return [arm for each in inner for arm in _arms(each)]
    fields = option.get("properties", {})
    types = fields.get("type", {}).get("enum", ())
    return [option | {"properties": fields | {"type": {"const": word}}} for word in types] or [option]


def _tag(arm: Json) -> Any:
    return arm.get("properties", {}).get("type", {}).get("const")


def _title(arm: Json) -> str:
    if "const" in arm:
        return "Standard" if arm["const"] is True else str(arm["const"])
    if "properties" in arm:
        return words(_tag(arm) or "By " + " and ".join(arm.get("required") or list(arm["properties"])[:2]))
    plain = {"array": "Vector" if arm.get("minItems") == 3 else "List", "string": "Name", "boolean": "Yes or no"}
    return words(arm.get("x-kind") or plain.get(str(arm.get("type")), "Value"))


def _may_hold(arm: Json, value: Any) -> bool:
    if "const" in arm:
        return arm["const"] == value
    if isinstance(value, dict) and _tag(arm) not in (None, value.get("type")):
        return False
    types = {dict: "object", list: "array", tuple: "array", str: "string", bool: "boolean"}
    given, allowed = types.get(type(value), "number"), arm.get("type", "")
    return not allowed or given in allowed or (given, allowed) == ("number", "integer")
