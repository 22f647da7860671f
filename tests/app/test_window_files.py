import json
import os
import subprocess
import sys
from math import pi
from pathlib import Path

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QFileDialog

from modello.app.session import WindowSession
from modello.app.window import Window
from tests.app.driver import LEFT, NONE, User, wait_for
from tests.support import block, cmd, exactly, rectangle, sketch

MAIN_JOB = [
    block(40, 24, 20),
    cmd("fillet", "round", edges=[{"between": ["top", "front"]}], radius=3),
    sketch("top", rectangle(10, 10, 20, 12)),
    cmd("extrude", "boss", sketch="s", distance=10),
]


def written(part, path):
    part.call("save", path=str(path))
    return path


def drop(user, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path))])
    for kind in (QDragEnterEvent, QDropEvent):
        QApplication.sendEvent(user.window, kind(QPointF(500, 400), Qt.DropAction.CopyAction, data, LEFT, NONE))
    user.settle()


def test_save_close_and_open_recent(user, tmp_path):
    user.given(block(1, 2, 3))
    assert user.window.isWindowModified()
    user.press("Ctrl+S")
    user.name_file(tmp_path / "lid v1.2")
    path = tmp_path / "lid v1.2.modello"
    wait_for(path.exists)
    assert json.loads(path.read_text())["features"][0]["id"] == "base" and not user.window.isWindowModified()
    user.press("Ctrl+W")
    assert user.steps == []
    user.menu("File", "Open Recent", path.name)
    assert user.volume == 6


def test_closing_unsaved_work_asks_first(user, tmp_path):
    user.given(block(1, 2, 3))
    handle = user.handle
    user.press("Ctrl+Q")
    user.answer("Cancel")
    assert user.window.isVisible() and user.volume == 6
    user.press("Ctrl+W")
    user.answer("Save")
    user.dialog(QFileDialog).reject()
    user.settle()
    assert user.handle == handle
    user.press("Ctrl+W")
    user.answer("Save")
    user.name_file(tmp_path / "kept")
    assert (tmp_path / "kept.modello").exists() and handle not in user.session.handles


def test_a_file_changed_by_another_program_is_replaced_only_on_request(user, new, tmp_path):
    path = written(new(block(1, 2, 3)), tmp_path / "part.modello")
    drop(user, path)
    user.given(cmd("history.edit", feature="base", input={"height": 9}))
    path.write_text(theirs := path.read_text().replace("base", "theirs"))
    user.press("Ctrl+S")
    user.answer("Cancel")
    assert path.read_text() == theirs
    user.press("Ctrl+S")
    user.answer("Yes")
    user.settle()
    assert json.loads(path.read_text())["features"][0]["input"]["height"] == 9


def test_export_then_import_and_drop(user, tmp_path):
    user.given(cmd("cylinder", "rod", radius=2, height=5, origin=[50, 0, 0]))
    user.press("Ctrl+E")
    user.name_file(tmp_path / "rod")
    assert user.window.isWindowModified()
    user.pick(50, 0, 5)
    user.press("Ctrl+E")
    user.name_file(tmp_path / "end.dxf")
    user.press("Ctrl+N")
    user.given(block(1, 2, 3))
    user.press("Ctrl+I")
    user.name_file(tmp_path / "rod.step")
    user.click(user.form.ok)
    assert user.volume == exactly(6 + 20 * pi)
    user.press("Ctrl+N")
    drop(user, tmp_path / "end.dxf")
    user.click(user.form.ok)
    user.press("E")
    user.fill(distance=1)
    user.press("Return")
    assert user.volume == exactly(4 * pi)
    user.click(user.window.tabs, user.window.tabs.tabRect(0).center() - QPoint(15, 0))
    assert user.steps == ["rod"] and user.window.tabs.count() == 3


def test_a_damaged_file_is_named_and_nothing_is_lost(user, tmp_path):
    user.given(block(1, 2, 3))
    (tmp_path / "<b>bad.modello").write_text("{")
    drop(user, tmp_path / "<b>bad.modello")
    notice = user.window.banners.event_notice
    assert "<b>bad.modello" in notice.text and notice.message.textFormat() == Qt.TextFormat.PlainText
    assert user.volume == 6


def test_a_document_that_no_longer_builds_opens_and_can_be_mended(user, new, tmp_path):
    path = written(new(*MAIN_JOB), tmp_path / "part.modello")
    stored = json.loads(path.read_text())
    stored["features"][1]["input"]["radius"] = 30
    path.write_text(json.dumps(stored))
    drop(user, path)
    assert (
        user.window.status.volume.text() == "Volume so far 19200.000000 mm³" and user.window.banners.model_notice.text
    )
    user.row(user.window.history.list, "round", twice=True)
    user.fill(radius=3)
    user.press("Return")
    assert user.volume == 20122.743339 and not user.window.banners.model_notice.text


_KILLED = """
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from modello.app.launch import run
from tests.app.driver import User

def work():
    user = User(next(w for w in QApplication.topLevelWidgets() if hasattr(w, "viewport") and hasattr(w, "session")))
    user.settle()
    user.command("feature.block")
    user.fill(length=7, width=5, height=3)
    user.press("Return")
    print(user.volume, flush=True)

application = QApplication([])
QTimer.singleShot(0, work)
run(None)
"""


def test_work_is_recovered_after_the_app_is_killed(qtbot, tmp_path, monkeypatch):
    monkeypatch.setenv("MODELLO_HOME", str(tmp_path / "home"))
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    with subprocess.Popen(
        [sys.executable, "-c", _KILLED], stdout=subprocess.PIPE, cwd=tmp_path, env=environment
    ) as app:
        try:
            assert float(app.stdout.readline()) == 105
        finally:
            app.kill()
    window = Window(WindowSession(tmp_path))
    try:
        window.show()
        user = User(window)
        wait_for(lambda: window.session.document)
        user.settle()
        assert user.volume == 105 and window.isWindowModified() and "recovered" in window.banners.event_notice.text
        user.press("Ctrl+Z")
        assert user.steps == []
        user.press("Ctrl+Q", wait=False)
        wait_for(lambda: not window.isVisible())
    finally:
        window.shut()
