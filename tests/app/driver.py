"""Works a window as a person does. Mouse events enter at the window, so they reach whichever widget is on top."""

import time
import warnings

from PySide6.QtCore import QEvent, QEventLoop, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QLineEdit, QMenu, QMessageBox, QScrollArea

LEFT, NONE = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
CTRL = Qt.KeyboardModifier.ControlModifier


def pause(milliseconds=5):
    """Unlike QTest.qWait, it lets other threads run Python."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        pause()
    return found


class User:
    def __init__(self, window):
        self.window, self.session, self.view = window, window.session, window.viewport

    @property
    def form(self):
        return self.window.modelling.task.form

    @property
    def log(self):
        return self.session.log

    @property
    def handle(self):
        return self.session.document.record.handle

    @property
    def volume(self):
        """As the status bar shows it."""
        return float(next(word for word in self.window.status.volume.text().split() if word[0].isdigit()))

    @property
    def steps(self):
        return column_of(self.window.history.list, 0)

    def settle(self):
        def is_calm():
            task = self.window.modelling.task
            return (
                self.session.lane.idle and self.view.lane.idle and not self.view.flying and (not task or task.settled)
            )

        pause(0)
        wait_for(is_calm)

    def start_afresh(self):
        wait_for(lambda: self.session.document)
        self.settle()
        earlier = list(self.session.handles)
        self.session.new()
        self.settle()
        for handle in earlier:
            self.session.close_document(handle, discard=True)
        self.settle()

    def dismiss_everything(self):
        for popup in (*self.window.findChildren(QDialog), *self.window.findChildren(QMenu)):
            popup.close()
        if task := self.window.modelling.task:
            task.close()
        self.window.menus.section.setChecked(False)
        self.window.pages.setCurrentIndex(0)
        self.settle()

    def given(self, *commands):
        """Sets a test up, without the mouse."""
        errors = []
        self.session.execute(list(commands), failed=errors.append)
        self.settle()
        assert not errors

    def focus(self):
        """Without a window manager nothing hands the focus over, and another test's window may have taken it."""
        top = QApplication.activeModalWidget() or self.window
        if QApplication.activeWindow() is not top and not QApplication.activePopupWidget():
            with warnings.catch_warnings(action="ignore"):  # deprecated, but the other ways need a window manager
                QApplication.setActiveWindow(top)
        return top

    def _target(self, widget, place):
        self.focus()
        QApplication.sendPostedEvents(None, QEvent.Type.MetaCall)  # shows the widgets that were just added
        for _ in range(12):  # each round lays out one more level of nesting
            QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        holder = widget.parentWidget()
        while holder and place is None:
            if isinstance(holder, QScrollArea):
                holder.ensureWidgetVisible(widget)
            holder = holder.parentWidget()
        assert widget.isVisible()
        place = widget.rect().center() if place is None else place
        return widget.window().windowHandle(), widget.mapTo(widget.window(), place)

    def click(self, widget, place=None, button=LEFT, keys=NONE, twice=False, wait=True):
        window, place = self._target(widget, place)
        QTest.mouseMove(window, place)
        (QTest.mouseDClick if twice else QTest.mouseClick)(window, button, keys, place)
        if wait:
            self.settle()

    def hover(self, place):
        QTest.mouseMove(*self._target(self.view, place))
        self.settle()

    def drag(self, start, end, button=LEFT, keys=NONE):
        (window, start), (_, end) = self._target(self.view, start), self._target(self.view, end)
        QTest.mouseMove(window, start)
        QTest.mousePress(window, button, keys, start)
        for share in (0.5, 1):
            QTest.mouseMove(window, start + (end - start) * share)
        QTest.mouseRelease(window, button, keys, end)
        self.settle()

    def scroll(self, place, notches):
        turn, no_button, phase = QPoint(0, 120 * notches), Qt.MouseButton.NoButton, Qt.ScrollPhase.NoScrollPhase
        wheel = QWheelEvent(place, self.view.mapToGlobal(place), QPoint(), turn, no_button, NONE, phase, False)
        QApplication.sendEvent(self.view, wheel)

    def _typing_in(self):
        top = self.focus()
        return QApplication.activePopupWidget() or top.focusWidget() or top

    def press(self, *shortcuts, wait=True):
        for shortcut in shortcuts:
            QTest.keySequence(self._typing_in(), QKeySequence(shortcut))
            if wait:
                self.settle()

    def type(self, text):
        for letter in text:
            QTest.keyClicks(self._typing_in(), letter)

    def fill(self, **values):
        for name, value in values.items():
            self.click(self.form.fields[name].line, wait=False)
            self.press("Ctrl+A", wait=False)
            self.type(str(value))
        self.settle()

    def command(self, name):
        self.click(self.window.ribbon.buttons[self.window.menus.commands[name]])

    def menu(self, title, *items):
        bar = self.window.menuBar()
        self.click(bar, bar.actionGeometry(_named(bar, title)).center())
        self.choose(*items)

    def choose(self, *items):
        """In the menu that is open."""
        for text in items:
            wait_for(lambda text=text: _named(QApplication.activePopupWidget(), text))
            menu = QApplication.activePopupWidget()
            QTest.mouseClick(menu, LEFT, NONE, menu.actionGeometry(_named(menu, text)).center())
            self.settle()

    def dialog(self, kind):
        return wait_for(lambda: next((d for d in self.window.findChildren(kind) if d.isVisible()), None))

    def name_file(self, path):
        line = self.dialog(QFileDialog).findChild(QLineEdit, "fileNameEdit")
        line.setText(str(path))  # not key by key: the dialog's completer rewrites a half-typed path at its own pace
        QTest.keyClick(line, Qt.Key.Key_Return)
        assert not line.isVisible(), f"the dialog did not take {line.text()}"
        self.settle()

    def answer(self, button):
        box = self.dialog(QMessageBox)
        text = box.text()
        QTest.mouseClick(box.button(getattr(QMessageBox.StandardButton, button)), LEFT)
        pause()
        return text

    def pixel(self, *point):
        x, y, _ = self.view.camera.project(point)
        return QPointF(x, y).toPoint()

    def pick(self, *point, **options):
        self.click(self.view, self.pixel(*point), **options)

    def on_sketch(self, u, v):
        return self.window.modelling.canvas.plane.pixel(complex(u, v)).toPoint()

    def draw(self, *places):
        for place in places:
            self.click(self.view, self.on_sketch(*place))

    def row(self, tree, text, column=0, **options):
        index = tree.model().index(column_of(tree, 0).index(text), column)
        tree.scrollTo(index)
        self.click(tree.viewport(), tree.visualRect(index).center(), **options)

    def color_at(self, *point):
        image = self.view.picture.grabFramebuffer()
        return image.pixelColor(self.pixel(*point) * image.devicePixelRatio())


def column_of(tree, column):
    return [tree.topLevelItem(index).text(column) for index in range(tree.topLevelItemCount())]


def _named(menu, text):
    return menu and next((a for a in menu.actions() if a.text().replace("&", "").startswith(text)), None)
