import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt

from modello.app import theme
from modello.app.panels.bodies import EYE
from modello.app.view import screen
from tests.app.driver import CTRL, wait_for
from tests.support import block, cmd

BASE, BORE = block(40, 24, 20), cmd("hole", "bore", face="top", at=[[20, 12]], diameter=10)


def test_the_status_bar_measures_what_is_picked(user):
    user.given(BASE, BORE)
    text = user.window.status.measures.text
    user.pick(5, 5, 20)
    assert "Area 881.4602 mm²" in text()
    user.pick(20, 7, 20)
    assert "Length 31.4159 mm" in text() and "Diameter 10 mm" in text()
    user.pick(40, 0, 20)
    assert "X 40  Y 0  Z 20" in text()
    user.pick(0, 0, 0, keys=CTRL)
    assert f"Distance {2000**0.5:.4f} mm" in text()
    user.pick(5, 5, 20)
    user.pick(20, 0, 10, keys=CTRL)
    assert "Angle 90°" in text()
    user.press("Esc")
    assert not user.window.selection.picks


def test_hidden_edges_are_not_picked(user):
    user.given(BASE)
    user.pick(0, 24, 4)  # the edge at the back left, seen through the top
    assert [pick.kind for pick in user.window.selection.picks] == ["face"]


def test_a_face_marks_its_feature_and_the_reverse(user):
    user.given(BASE, block(8, 8, 8, "stud", origin=[16, 8, 20]))
    history, plain = user.window.history.list, user.color_at(20, 12, 28)
    user.hover(user.pixel(20, 12, 28))
    assert user.color_at(20, 12, 28) != plain == user.color_at(5, 5, 20)
    user.pick(20, 12, 28)
    assert [item.text(0) for item in history.selectedItems()] == ["stud"]
    user.hover(QPoint(5, 200))
    marked = user.color_at(20, 12, 28)
    user.row(history, "base")
    assert (user.color_at(5, 5, 20), user.color_at(20, 12, 28)) == (marked, plain) and marked != plain


def test_orbit_pan_and_zoom_hold_the_point_under_the_cursor(user):
    user.given(BASE)
    view, start = user.view, user.pixel(30, 6, 20)
    point, first = view.hit(start.toPointF()).point, view.camera
    user.scroll(start, 3)
    assert view.camera.scale > first.scale and user.pixel(*point) == start
    user.drag(start, start + QPoint(60, 25))
    assert not np.allclose(view.camera.axes, first.axes) and user.pixel(*point) == start
    user.drag(start, start + QPoint(-50, 30), Qt.MouseButton.MiddleButton)
    assert user.pixel(*point) == start + QPoint(-50, 30) and not user.window.selection.picks
    user.press("0")
    assert view.camera.frames(view.shown.bounds)


def test_standard_views_and_the_cube(user):
    user.given(BASE)
    cube = user.view.cube
    user.click(cube, QPoint(*cube.camera.project((1, 0, 0))[:2].astype(int).tolist()))
    assert user.view.camera.axes[2] == pytest.approx([1, 0, 0])
    user.press("6")
    assert user.view.camera.axes == pytest.approx(np.eye(3))


def test_a_section_shows_the_inside_with_its_cut_filled(user):
    user.given(BASE, BORE)
    user.click(user.window.controls.buttons[user.window.menus.section])
    user.press("2")
    assert user.color_at(5, 12, 10).name() == theme.current().cut != user.color_at(20, 12, 10).name()
    user.pick(20, 17, 10)
    assert user.window.selection.described.names == ["bore.wall"]
    user.pick(5, 12, 10)
    assert not user.window.selection.picks


def test_hiding_and_colouring_a_body(user):
    user.given(BASE, block(10, 10, 10, "lid", origin=[15, 7, 20], operation="new"))
    user.given(cmd("body.color", body="lid", color="#d02020"))
    assert user.color_at(20, 12, 30).red() > 2 * user.color_at(20, 12, 30).blue()
    user.row(user.window.bodies.list, "lid", EYE)
    user.pick(20, 12, 20)
    assert user.window.selection.described.names == ["base.top"] and user.volume == 20200


def test_a_frame_drawn_in_slices_is_the_same_picture(user, monkeypatch):
    user.given(BASE, BORE)
    picture = user.view.picture
    whole = picture.grabFramebuffer()
    monkeypatch.setattr(screen, "_SLICE", 1)
    user.press("8")
    wait_for(lambda: picture.is_current)
    assert picture.grabFramebuffer() != whole
    user.press("8")
    wait_for(lambda: picture.is_current)
    assert picture.grabFramebuffer() == whole


def test_datums_are_drawn_where_they_are(user):
    user.given(
        BASE, cmd("datum.plane", plane="XY", offset=30), cmd("datum.axis", axis={"origin": [1, 2, 0], "direction": "Z"})
    )
    plane, axis = (user.view.stage.datum_lines(name) for name in user.steps[1:])
    assert plane[..., 2] == pytest.approx(30) and axis[0, :, :2].tolist() == [[1, 2], [1, 2]]


def test_the_dark_theme_reaches_the_view_and_is_remembered(user):
    user.given(BASE)
    user.menu("View", "Theme", "Dark")
    assert user.color_at(40, 24, 30).lightness() < 90 and user.window.settings.value("theme") == "dark"
    user.menu("View", "Theme", "Light")
    assert user.color_at(40, 24, 30).lightness() > 190
