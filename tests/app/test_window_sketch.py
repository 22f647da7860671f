from math import pi

from modello.app.sketcher.panel import SketchPanel
from tests.support import block, circle, cmd, edit, exactly, param, rectangle, sketch


def panel(user):
    return user.form.findChild(SketchPanel)


def dimension(user, value, *places):
    user.press("D")
    user.draw(*places)
    user.type(str(value))
    user.press("Return", "Esc")


def extruded(user):
    user.press("E")
    user.fill(distance=1)
    user.press("Return")
    return user.volume


def test_snapped_lines_are_constrained_until_no_freedom_is_left(user):
    user.given(param("side", 30))
    user.press("S")
    user.draw((0.3, 0.2), (24, 0.4), (24.3, 18), (0.2, 0.3))
    assert panel(user).freedom.text() == "2 degrees of freedom left"
    dimension(user, "side", (8, 0), (8, -20))
    dimension(user, 40, (30, 14), (45, -10))
    assert panel(user).freedom.text() == "Fully constrained"
    assert extruded(user) == exactly(600)
    user.given(param("side", 12))
    assert user.volume == exactly(240)


def test_an_arc_and_a_circle(user):
    user.press("S")
    user.draw((-20, 10), (20, 10))
    user.press("Esc", "A")
    user.draw((20, 10), (-20, 10), (0, 30))
    user.press("C")
    user.draw((0, 20), (4, 20))
    dimension(user, 5, (4, 20), (40, -20))
    assert extruded(user) == exactly(200 * pi - 6.25 * pi)


def test_dragging_a_corner_takes_both_its_lines_and_can_be_undone(user):
    user.press("S")
    user.draw((0, 0), (30, 0), (10, 20), (0, 0))
    user.press("Esc")
    user.drag(user.on_sketch(10, 20), user.on_sketch(10, 30))
    user.drag(user.on_sketch(10, 30), user.on_sketch(20, 40))
    user.press("Ctrl+Z")
    assert extruded(user) == exactly(450)


def test_a_conflict_is_marked_and_an_unsuited_constraint_refused(user):
    user.press("S")
    user.draw((10, 10), (40, 10))
    user.press("Esc", "Esc", "Esc")
    user.draw((18, 10))
    user.click(panel(user).relations["concentric"])
    assert "concentric goes on" in panel(user).notice.text and len(user.form.values()["constraints"]) == 1
    user.click(panel(user).relations["vertical"])
    assert panel(user).sketcher.layout.conflicts == [0, 1] and "cannot" in user.form.complaint().text
    user.row(panel(user).list, "Vertical:  line1")
    user.press("Del")
    assert panel(user).freedom.text() == "3 degrees of freedom left" and not user.form.complaint()


def test_on_a_side_face_it_snaps_to_the_models_corners(user):
    user.given(block(40.3, 24.7, 20.1))
    user.pick(40.3, 12, 10)
    user.press("S", "R")
    user.draw((0.1, 0.1), (24.6, 20))
    assert extruded(user) == exactly(41.3 * 24.7 * 20.1)


def test_editing_keeps_expressions_and_ids_and_numbers_can_be_typed(user):
    figures = rectangle("w", 20, id="outline"), circle(3, id="bore")
    user.given(param("w", 40), sketch("XY", *figures), cmd("extrude", sketch="s", distance=1))
    user.row(user.window.history.list, "s", twice=True)
    user.click(user.form.ok)
    assert user.session.document.record.revision == 1
    user.row(user.window.history.list, "s", twice=True)
    user.drag(user.on_sketch(20, 5), user.on_sketch(24, 5))
    user.draw((3, 0))
    user.click(panel(user).editor.fields["radius"].line)
    user.press("Ctrl+A")
    user.type("w / 10")
    user.press("Return")
    assert [entity["id"] for entity in user.log.features[0].input["entities"]] == ["outline", "bore"]
    assert user.volume == exactly(800 - 16 * pi)


def test_a_hole_dragged_over_the_outline_is_a_notch_and_an_erased_id_is_not_used_again(user):
    user.given(sketch("XY", rectangle(40, 20), circle(4, 10), circle(1)), cmd("extrude", sketch="s", distance=1))
    user.given(edit("s", entities=[rectangle(40, 20), circle(4, 10)]))
    user.row(user.window.history.list, "s", twice=True)
    user.drag(user.on_sketch(10, 0), user.on_sketch(20, 0))
    assert panel(user).sketcher.new_id("circle") == "circle3"
    user.click(user.form.ok)
    assert user.volume == exactly(800 - 8 * pi)
