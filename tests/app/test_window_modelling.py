from math import pi

from modello.app.panels.parameters import EXPRESSION
from tests.app.driver import column_of, wait_for
from tests.support import CORNER, block, circle, cmd, exactly, param, sketch

BASE, ROUND = block(40, 24, 20), cmd("fillet", "round", edges=["base.front|base.top"], radius=3)
STUD = block(4, 4, 4, "stud", origin=[10, 10, 20])


def test_the_filleted_block_with_its_boss_from_an_empty_window(user):
    welcome = user.window.welcome
    user.click(welcome.buttons[user.window.menus.commands["feature.block"]])
    user.fill(length=40, width=24, height=20)
    user.press("Return")
    assert user.volume == 19200 and not welcome.isVisible()

    user.command("feature.fillet")
    user.pick(20, 0, 20)
    user.fill(radius=3)
    assert user.view.shown.scene.volume == exactly(19200 - 360 * CORNER) and user.volume == 19200  # only a preview
    user.click(user.form.ok)

    user.command("sketch.create")
    user.pick(20, 12, 20)
    user.press("R")
    user.draw((15, 7), (27, 19))
    for side, beside in (((18, 7), (18, 1)), ((15, 16), (5, 16))):
        user.press("D")
        user.draw(side, beside)
        user.type("10")
        user.press("Return")
    user.command("feature.extrude")
    user.fill(distance=10)
    user.press("Return")
    assert user.steps == ["block1", "fillet1", "sketch1", "extrude1"]
    assert "20122.743339" in user.window.status.volume.text()


def test_changing_a_parameter_and_undoing(user):
    user.given(param("width", 24), param("twice", "2 * width"), block("twice", "width", 10))
    table = user.window.parameters.list
    user.row(table, "width", EXPRESSION)
    user.type("1 in")
    user.press("Return")
    assert user.volume == exactly(2 * 25.4**2 * 10) and column_of(table, 2) == ["25.4 mm", "50.8 mm"]
    user.press("Ctrl+Z")
    assert user.volume == 48 * 24 * 10 and column_of(table, 1) == ["24", "2 * width"]
    user.press("Ctrl+Shift+Z")
    assert user.volume == exactly(2 * 25.4**2 * 10)


def test_a_parameter_that_breaks_a_feature_is_refused_with_a_fix(user):
    user.given(param("height", 20), block(40, 24, "height"), ROUND)
    user.row(user.window.parameters.list, "height", EXPRESSION)
    user.type("2")
    user.press("Return")
    assert user.log.parameters == {"height": 20} and "does not fit" in user.window.parameters.notice.text
    user.click(user.window.parameters.notice.buttons[0])
    radius = user.log.features[1].input["radius"]
    assert radius <= 2 and user.volume == exactly(40 * 24 * 2 - 40 * radius**2 * CORNER)


def test_adding_a_parameter_and_using_it_in_a_form(user):
    user.click(user.window.parameters.add_button)
    user.click(user.form.fields["name"].box.lineEdit())
    user.type("side")
    user.fill(value="3 + 4")
    user.press("Return", "B")
    user.fill(length="side * 2", width=1, height=1)
    assert user.form.fields["length"].unit.text() == "= 14 mm"
    user.press("Return")
    assert user.volume == 14 and user.log.features[0].input["length"] == "side * 2"


def test_an_error_shows_at_its_field_with_the_fix_on_a_button(user):
    user.given(BASE)
    user.pick(0, 0, 10)
    user.press("F")
    user.fill(radius="1,5")
    assert user.form.complaint() is user.form.root.notices["radius"]
    user.fill(radius=30)
    user.press("Return")
    assert user.steps == ["base"] and "30" in user.form.root.notices["radius"].text
    user.click(user.form.complaint().buttons[0])
    radius = user.form.values()["radius"]
    user.click(user.form.ok)
    assert 20 < radius <= 24 and user.volume == exactly(19200 - 20 * radius**2 * CORNER)


def test_one_click_places_a_hole_and_rival_fields_give_way(user):
    user.given(BASE)
    user.press("H")
    user.pick(10, 12, 20)
    user.pick(30, 12, 20)
    user.fill(radius=2)
    user.press("Return")
    stored = user.log.features[1].input
    assert stored["face"] == "base.top" and stored["at"] == [[10, 12], [30, 12]] and "diameter" not in stored
    assert user.volume == exactly(19200 - 2 * 80 * pi)


def test_editing_picks_on_the_model_before_the_feature(user):
    user.given(BASE, ROUND, STUD)
    user.row(user.window.history.list, "round", twice=True)
    user.pick(20, 0, 20)  # the edge that is rounded away: picking it again takes it out
    user.pick(40, 0, 10)
    user.click(user.form.ok)
    assert user.log.features[1].input["edges"] == ["base.front|base.right"]
    assert user.volume == exactly(19200 + 64 - 180 * CORNER)


def test_cancelling_a_form_changes_nothing_and_typing_is_not_thrown_away(user):
    user.given(BASE)
    user.pick(20, 12, 20, twice=True)
    user.fill(height=5)
    user.command("feature.fillet")
    assert user.form.command == "feature.block" and user.view.shown.scene.volume == exactly(4800)
    user.press("Esc")
    assert user.session.document.record.revision == 1 and user.view.shown.scene.volume == exactly(19200)


def test_suppress_reorder_and_delete(user):
    user.given(BASE, ROUND, STUD)
    history = user.window.history
    history.list.setCurrentItem(history.list.topLevelItem(1))
    history.list.customContextMenuRequested.emit(history.list.visualItemRect(history.list.currentItem()).center())
    user.choose("Suppress")
    assert user.volume == 19264
    user.row(history.list, "stud")
    user.press("Alt+Up")
    assert user.steps == ["base", "stud", "round"]
    user.press("Del")
    assert user.steps == ["base", "round"] and user.volume == 19200
    user.press("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    user.row(history.list, "base")
    user.press("Del")
    assert user.steps == ["base", "round", "stud"] and "Nothing changed" in user.window.banners.event_notice.text


def test_the_model_at_an_earlier_step_takes_new_features_there(user):
    user.given(BASE, ROUND, STUD)
    user.window.history.slider.setFocus()
    user.press("Left", "Left")
    assert user.volume == 19200
    user.pick(40, 0, 10)
    user.command("feature.chamfer")
    user.fill(distance=2)
    user.press("Return")
    assert user.steps == ["base", "chamfer1", "round", "stud"] and user.volume == exactly(19200 - 40)
    user.click(user.window.banners.model_notice.buttons[0])
    assert user.window.scenery.shapes.scene.before is None and user.volume > 19100


def test_a_pattern_takes_its_features_from_the_history(user):
    user.given(BASE, STUD)
    user.command("feature.linear_pattern")
    user.row(user.window.history.list, "stud")
    user.fill(count=3, spacing=6)
    user.press("Return")
    assert user.volume == 19200 + 3 * 64


def test_a_long_history_is_listed_whole(user):
    user.given(*(cmd("datum.plane", f"p{i}", plane="XY", offset=i) for i in range(450)))
    wait_for(lambda: len(user.steps) == 450)
    user.given(cmd("history.delete", feature="p0"))
    wait_for(lambda: user.steps == [f"p{i}" for i in range(1, 450)])


def test_a_command_is_found_by_name_and_takes_the_unused_sketch(user):
    user.given(sketch("XY", circle(5)))
    user.press("Ctrl+K")
    user.type("extr")
    user.press("Return")
    user.fill(distance=2)
    user.press("Return")
    assert user.volume == exactly(50 * pi)


def test_a_finding_shows_its_place(user):
    user.given(
        BASE,
        cmd("hole", "bore", face="top", at=[[20, 3.5]], diameter=6),
        cmd("requirement.add", "fits", quantity="size_x", max=50),
    )
    checks, tabs = user.window.checks, user.window.pages.tabBar()
    user.click(tabs, tabs.tabRect(1).center())
    assert "Now 40" in checks.requirements[0].message.text() and not checks.findings
    user.click(checks.limits.fields["min_wall"].line)
    user.type("1")
    user.click(checks.run_button)
    user.click(checks.findings[0])
    assert sorted(user.window.selection.described.names) == ["base.front", "bore.wall"]
    assert abs(user.view.pins[0][0] - 20) < 0.5 and 0 <= user.view.pins[0][1] <= 0.6
    checks.limits.put(None)


def test_long_work_shows_progress_and_can_be_cancelled(user):
    user.given(BASE)
    user.session.execute([cmd("sphere", radius=1, origin=[1 + 0.02 * i, 12, 20]) for i in range(1500)])
    wait_for(user.window.status.progress.isVisible)
    user.click(user.window.status.cancel)
    assert user.steps == ["base"] and "cancelled" in user.window.banners.event_notice.text
    assert not user.window.status.progress.isVisible()
