"""Every command has a form that holds its example, with no code of its own."""

import pytest
from PySide6.QtTest import QTest

from modello.app import commands as looks
from modello.app import theme
from modello.app.forms import editors, pick_editors, structures
from modello.app.forms.editors import FormContext, JsonEditor, as_text
from modello.app.forms.form import CommandForm
from modello.kernel.features.registry import commands


def enter(editor, value):
    """Types and chooses, as a person would."""
    match editor:
        case editors.TextEditor():
            QTest.keyClicks(editor.line, as_text(value))
        case editors.FlagEditor():
            for _ in range(editor.box.isChecked() != value):
                editor.box.click()
        case editors.ChoiceEditor():
            editor.box.setCurrentIndex(editor.options.index(value))
        case JsonEditor():
            QTest.keyClicks(editor.box, as_text(value))
        case pick_editors.PointEditor() if len(value) == editor.schema["minItems"]:
            for box, coordinate in zip(editor.boxes, value, strict=False):
                enter(box, coordinate)
        case pick_editors.NameEditor():
            QTest.keyClicks(editor.box, as_text(value))
        case pick_editors.NamesEditor():
            for item in listed(value):
                QTest.keyClicks(editor.box.lineEdit(), as_text(item) + "\r")
        case structures.ObjectEditor():
            for name, item in value.items():
                enter(editor.fields[name], item)
        case structures.TupleEditor():
            for part, item in zip(editor.items, value, strict=True):
                enter(part, item)
        case structures.ListEditor():
            for item in listed(value):
                editor.add_button.click()
                enter(editor.items[-1], item)
        case structures.UnionEditor():
            editor.put(value)  # only to learn which way fits
            editor.box.activated.emit(editor.box.currentIndex())
            enter(editor.inner, value)
        case _:
            editor.put(value)


def listed(value):
    return value if isinstance(value, list) else [value]


def same(read, given):
    """One item may stand for a list of one."""
    if isinstance(read, dict) and isinstance(given, dict):
        return read.keys() == given.keys() and all(same(read[name], given[name]) for name in read)
    if isinstance(read, list):
        return len(read) == len(listed(given)) and all(map(same, read, listed(given)))
    return read == given


@pytest.mark.parametrize("name", commands())
def test_an_example_can_be_typed_and_read_back(qtbot, name):
    steps = [step for definition in commands().values() for step in definition.example if step["command"] == name]
    own = [step for step in commands()[name].example if step["command"] == name]
    assert own and not theme.icon(looks.icon(name)).isNull()
    for step in own:
        form = CommandForm(name, FormContext())
        qtbot.addWidget(form)
        enter(form.root, step["input"])
        assert same(form.values(), step["input"])
    for step in steps:
        form.put(dict.fromkeys(form.fields) | step["input"])
        assert same(form.values(), step["input"])
    as_json = [editor for editor in form.root.walk() if isinstance(editor, JsonEditor)]
    assert len(as_json) == (name == "history.edit")


def test_every_command_is_in_a_menu_and_opens(user):
    assert user.window.menus.commands.keys() == commands().keys()
    for name, action in user.window.menus.commands.items():
        action.trigger()
        user.settle()
        assert user.form.command == name and user.form.isVisible()


@pytest.mark.parametrize("value", [[1, 2], {"x": 1}, "origin", [[1], 2, 3], [1, 2, 3, 4]])
def test_a_value_that_fits_no_editor_is_kept_as_it_is(qtbot, value):
    form = CommandForm("feature.block", FormContext())
    qtbot.addWidget(form)
    form.put({"origin": value, "length": value, "operation": value})
    assert form.values() == {"origin": value, "length": value, "operation": value}


@pytest.mark.parametrize("text", ["1,5", "nan", "inf", "1e999", "1_0", "٣", "2 in"])
def test_only_plain_numbers_are_read_by_the_form(text):
    assert editors.number_or_text(text) == text
