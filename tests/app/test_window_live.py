"""The window and a real MCP server on one document."""

import sqlite3

from modello.app.panels.parameters import EXPRESSION
from modello.kernel.features.base import step
from tests.app.driver import column_of, pause, wait_for
from tests.support import CORNER, block, cmd, edit, exactly, param

BASE = block(40, 24, 20)


def arrives(user, ai, *commands):
    revision = ai("execute", document=user.handle, commands=commands)["revision"]
    wait_for(lambda: user.session.document.record.revision == revision)
    user.settle()


def test_each_sees_the_edits_of_the_other_and_they_share_one_undo(user, ai):
    listed = {document["document"]: document for document in ai("get_document")["documents"]}
    assert listed[user.handle]["also_open_for"] == ["person"]
    arrives(user, ai, BASE)
    assert user.volume == 19200
    user.pick(20, 0, 20)
    user.press("F")
    user.fill(radius=3)
    user.press("Return")
    assert ai("measure", document=user.handle)["volume"] == exactly(19200 - 360 * CORNER)
    assert column_of(user.window.history.list, 1) == ["AI", "You"]
    assert column_of(user.window.live.changes, 0) == ["You", "AI", "You"]
    user.press("Ctrl+Z", "Ctrl+Z")
    assert ai("get_document", document=user.handle)["feature_count"] == 0


def test_the_server_fillets_the_picked_edge(user, ai):
    user.given(BASE)
    user.pick(20, 0, 20)
    selection = ai("get_document", document=user.handle)["selection"]
    assert selection == ["base.front|base.top"]
    arrives(user, ai, cmd("fillet", edges=selection, radius=3))
    assert "19122.743339" in user.window.status.volume.text()
    assert ai("get_document", document=user.handle)["selection"] == []  # that edge is gone


def test_a_selection_follows_its_name_through_an_edit(user, ai):
    user.given(BASE)
    user.pick(40, 12, 10)
    arrives(user, ai, cmd("hole", face="front", at=[[9, 9]], diameter=4), edit("base", height=30))
    assert user.window.status.measures.text() == "base.right   ·   Area 720 mm²"


def test_a_document_of_the_ai_is_listed_and_opens_on_a_click(user, ai):
    handle = ai("new_document", name="<b>Lid</b> & co")["document"]
    ai("execute", document=handle, commands=[block(2, 3, 4)])
    documents = user.window.live.documents
    wait_for(lambda: "<b>Lid</b> & co •" in column_of(documents, 0))
    user.row(documents, "<b>Lid</b> & co •")
    assert user.session.handles == [handle] and user.volume == 24
    assert user.window.tabs.tabText(0) == "<b>Lid</b> && co •" and "An AI has" in user.window.live.presence.text()
    user.press("Ctrl+W")
    assert "stays open" in user.answer("Discard")
    user.settle()
    assert ai("measure", document=handle)["volume"] == exactly(24)
    ai("close_document", document=handle, discard=True)


def test_an_edit_of_another_field_joins_the_open_form(user, ai):
    user.given(BASE)
    user.row(user.window.history.list, "base", twice=True)
    user.fill(height=10)
    arrives(user, ai, edit("base", length=50))
    assert (user.form.values()["length"], user.form.values()["height"]) == (50, 10)
    user.press("Return")
    assert user.volume == 50 * 24 * 10


def test_an_edit_of_the_same_field_waits_for_a_choice(user, ai):
    user.given(BASE)
    for choice, mine, theirs, height in ((0, 10, 30, 10), (1, 5, 7, 7)):
        user.row(user.window.history.list, "base", twice=True)
        user.fill(height=mine)
        arrives(user, ai, edit("base", height=theirs))
        user.press("Return")
        assert user.form.values()["height"] == mine and user.volume == 960 * theirs
        assert f"AI changed height to {theirs}" in user.form.conflict.text
        user.click(user.form.conflict.buttons[choice])
        user.click(user.form.ok)
        assert user.volume == 960 * height and user.window.modelling.task is None


def test_an_edit_that_the_window_has_not_seen_yet_is_not_overwritten(user, ai):
    user.given(BASE)
    user.row(user.window.history.list, "base", twice=True)
    user.fill(height=10)
    ai("execute", document=user.handle, commands=[edit("base", height=30)])
    user.window.modelling.task.commit()  # before any event has been handled
    user.settle()
    assert user.volume == 960 * 30 and user.form.conflict.text


def test_a_feature_deleted_under_its_form_can_be_added_again(user, ai):
    user.given(BASE)
    user.row(user.window.history.list, "base", twice=True)
    user.fill(height=10)
    arrives(user, ai, cmd("history.delete", feature="base"))
    user.click(user.form.conflict.buttons[0])
    user.click(user.form.ok)
    assert user.steps == ["base"] and user.volume == 9600


def test_a_parameter_being_typed_is_neither_overwritten_nor_overwrites(user, ai):
    user.given(param("h", 20), block(10, 10, "h"))
    user.row(user.window.parameters.list, "h", EXPRESSION)
    user.type("1")
    arrives(user, ai, param("h", 30))
    user.type("5")
    user.press("Return")
    assert user.volume == 3000
    user.click(user.window.parameters.notice.buttons[0])
    assert user.volume == 1500


def test_a_question_is_shown_and_answered(user, ai):
    arrives(user, ai, BASE, step("note.add", "q", kind="question", text="Is <i>M3</i> right?"))
    assert "Is <i>M3</i> right?" in user.window.banners.question.text
    user.click(user.window.live.cards["q"].answer)
    user.type("Use M4")
    user.press("Return")
    assert "Use M4" in str(ai("get_document", document=user.handle)) and not user.window.banners.question.text


def test_the_window_goes_on_while_another_program_holds_the_journal(user, home):
    user.given(BASE)
    other = sqlite3.connect(home / "journal.sqlite", isolation_level=None)
    other.execute("BEGIN IMMEDIATE")
    user.pick(20, 12, 20, wait=False)
    user.press("Ctrl+Z", wait=False)
    pause(100)
    assert user.window.selection.picks and user.steps == ["base"]
    other.close()
    user.settle()
    assert user.steps == []
