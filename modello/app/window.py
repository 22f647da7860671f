"""The main window, which lays out the parts and joins them."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings, QSignalBlocker, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QKeyEvent
from PySide6.QtWidgets import QMainWindow, QMessageBox, QSplitter, QStackedWidget, QTabBar, QTabWidget, QWidget

from modello.app import theme
from modello.app.banners import Banners
from modello.app.file_actions import Files
from modello.app.menus import Menus
from modello.app.modelling import Modelling
from modello.app.panels.bodies import BodiesPanel
from modello.app.panels.checks import ChecksPanel
from modello.app.panels.history import HistoryPanel
from modello.app.panels.live import LivePanel
from modello.app.panels.parameters import ParametersPanel
from modello.app.ribbon import Ribbon
from modello.app.scenery import Scenery
from modello.app.selection import Selection
from modello.app.session import WindowSession
from modello.app.status_bar import StatusBar
from modello.app.view.controls import Controls
from modello.app.view.viewport import Viewport
from modello.app.welcome import Welcome
from modello.app.widgets import ask, column, framed, literal, row, tip
from modello.kernel.features.history.note import open_questions
from modello.kernel.workspace.folders import state_folder

Align = Qt.AlignmentFlag


class Window(QMainWindow):
    def __init__(self, session: WindowSession, file: Path | None = None) -> None:
        super().__init__()
        self.session, self._is_shut = session, False
        session.setParent(self)
        self.settings = QSettings(str(state_folder() / "app.ini"), QSettings.Format.IniFormat, self)
        self.theme_choice = str(self.settings.value("theme", "system"))
        theme.apply(self.theme_choice)
        self.setWindowIcon(theme.icon("cube-outline", "accent"))
        self.setWindowTitle("Modello[*]")
        self.setAcceptDrops(True)
        self.scenery, self.viewport = Scenery(session), Viewport()
        self.selection = Selection(self.scenery)
        self.modelling = Modelling(self.selection, self.viewport)
        self.files = Files(self, self.modelling, self.settings)
        self.history, self.bodies = HistoryPanel(self.selection), BodiesPanel(self.selection)
        self.menus, self.banners = Menus(self, self.files, self.bodies, self.theme_choice), Banners(self.scenery)
        self.parameters = ParametersPanel(session)
        self.live, self.checks = LivePanel(session), ChecksPanel(self.selection, self.viewport)
        self.status = StatusBar(self.selection)
        self.tabs = QTabBar(tabsClosable=True, expanding=False, documentMode=True)
        self.pages, self.side = QTabWidget(documentMode=True), QStackedWidget()
        self._lay_out()
        self._connect()
        self.resize(1400, 860)
        if isinstance(geometry := self.settings.value("geometry"), QByteArray):
            self.restoreGeometry(geometry)
        session.start(partial(self._begin, file))

    def choose_theme(self, choice: str) -> None:
        self.theme_choice = choice
        self.settings.setValue("theme", choice)
        theme.apply(choice)

    def close_tab(self, index: int) -> None:
        def keep_one() -> None:
            if not self.session.handles:
                self.session.new()

        self.modelling.when_free(partial(self.files.close, self.session.handles[index : index + 1], keep_one))

    def shut(self) -> None:
        """Ends at once. Documents that are still open stay in the journal."""
        if not self._is_shut:
            self._is_shut = True
            self.settings.setValue("geometry", self.saveGeometry())
            self.settings.sync()
            self.viewport.shut()
            self.close()
            self.session.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._is_shut:
            return
        event.ignore()

        def close_all() -> None:
            if self.modelling.task:
                self.modelling.task.close()
            self.files.close(list(self.session.handles), self.shut)

        if self.modelling.task and self.modelling.task.touched:
            ask(
                self, "The open form has changes that are not applied.", {QMessageBox.StandardButton.Discard: close_all}
            )
        else:
            close_all()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.modelling.escape()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.modelling.task and self.viewport.hasFocus():
            self.modelling.task.commit()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        for url in event.mimeData().urls():
            if url.isLocalFile():
                self.files.drop(Path(url.toLocalFile()))

    def _lay_out(self) -> None:
        menus, viewport = self.menus, self.viewport
        self.ribbon = Ribbon([menus.open, menus.save, menus.undo, menus.redo], menus.commands, menus.groups)
        self.controls = Controls(viewport, [menus.home, menus.fit, menus.edges], menus.section)
        starts = [
            ("Sketch", menus.commands["sketch.create"]),
            ("Block", menus.commands["feature.block"]),
            ("Open…", menus.open),
        ]
        self.welcome = Welcome(starts, self.files)
        viewport.overlay(self.welcome, Align.AlignCenter)
        viewport.overlay(framed(column(self.controls, margin=10)), Align.AlignBottom | Align.AlignHCenter)
        viewport.overlay(self.banners, Align.AlignTop | Align.AlignLeft)
        self.pages.addTab(self.live, "AI")
        self.pages.addTab(self.checks, "Checks")
        self.side.addWidget(self.pages)
        self.side.setMinimumWidth(280)
        lists = _splitter(Qt.Orientation.Vertical, {self.history: 380, self.parameters: 230, self.bodies: 110})
        middle = framed(column(framed(row(self.tabs, None, menus.search, margin=2), "tabs"), viewport, spacing=0))
        left, right = framed(column(lists), "side"), framed(column(self.side), "side")
        across = _splitter(Qt.Orientation.Horizontal, {left: 270, middle: 820, right: 310})
        across.setStretchFactor(1, 1)
        whole = column(self.ribbon, across, spacing=0)
        whole.setStretchFactor(across, 1)
        self.setCentralWidget(framed(whole))
        self.setStatusBar(self.status)
        self.tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        viewport.setFocus()

    def _connect(self) -> None:
        session, modelling = self.session, self.modelling
        for signal in (session.changed, session.listed, modelling.task_changed):
            signal.connect(self._refresh)
        for source in (self.files, modelling):
            source.told.connect(self.banners.tell)
        session.lost.connect(self._lost)
        modelling.task_changed.connect(self._show_form)
        self.scenery.changed.connect(self.controls.cut)
        self.viewport.menu_wanted.connect(self.menus.show_for)
        self.menus.close_wanted.connect(lambda: self.close_tab(self.tabs.currentIndex()))
        self.menus.theme_chosen.connect(self.choose_theme)
        self.history.edit_wanted.connect(modelling.edit)
        self.history.clicked.connect(partial(modelling.offer, ("feature", "plane", "axis")))
        self.bodies.clicked.connect(partial(modelling.offer, ("body", "entity")))
        self.checks.edit_wanted.connect(modelling.edit)
        self.checks.add_wanted.connect(partial(modelling.start, "requirement.add"))
        self.parameters.add_wanted.connect(partial(modelling.start, "parameter.set"))
        self.live.document_wanted.connect(self.files.show)
        self.banners.questions_wanted.connect(
            lambda: modelling.when_free(partial(self.pages.setCurrentWidget, self.live))
        )
        self.tabs.tabCloseRequested.connect(self.close_tab)
        self.tabs.currentChanged.connect(self._tab_chosen)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._system_theme_changed)

    def _begin(self, file: Path | None, recovered: list[str]) -> None:
        for handle in reversed(recovered):
            self.session.show(handle)
        if recovered:
            self.session.after(
                partial(self.banners.tell, "Unsaved work from the last time was recovered. Save it to keep it.")
            )
        else:
            self.session.new()
        if file:
            self.session.after(partial(self.session.after, partial(self.files.open, file)))

    def _system_theme_changed(self) -> None:
        theme.apply(self.theme_choice)

    def _tab_chosen(self, index: int) -> None:
        self.modelling.when_free(partial(self.session.show, self.session.handles[index]))
        self.session.after(self._refresh)

    def _lost(self, handle: str) -> None:
        self.session.handles.remove(handle)
        self.session.new()
        text = "The journal no longer holds that document. Saved files are not affected: open them again."
        self.session.after(partial(self.session.after, partial(self.banners.tell, text)))

    def _show_form(self) -> None:
        if task := self.modelling.task:
            self.side.addWidget(task.form)
            self.side.setCurrentWidget(task.form)
        else:
            self.viewport.setFocus()
            self.side.setCurrentWidget(self.pages)

    def _refresh(self) -> None:
        if (document := self.session.document) is None:
            return
        record, sketching = document.record, self.modelling.canvas is not None
        records = {item.record.handle: item.record for item in self.session.listing} | {record.handle: record}
        with QSignalBlocker(self.tabs):
            while self.tabs.count() > len(self.session.handles):
                self.tabs.removeTab(0)
            for index, handle in enumerate(self.session.handles):
                if index == self.tabs.count():
                    self.tabs.addTab("")
                if shown := records.get(handle):
                    self.tabs.setTabText(index, literal(shown.name[:40]) + " •" * shown.has_unsaved_work)
                    self.tabs.setTabToolTip(index, tip(str(shown.path or "Not saved yet")))
                if handle == record.handle:
                    self.tabs.setCurrentIndex(index)
        self.setWindowTitle(f"{record.name.replace('[*]', '[*][*]')}[*] – Modello")
        self.setWindowModified(record.has_unsaved_work)
        self.menus.undo.setEnabled(sketching or record.undo_state is not None)
        self.menus.redo.setEnabled(sketching or record.redo_state is not None)
        self.welcome.setVisible(not document.log.features and self.modelling.task is None)
        asked = len(open_questions(document.log))
        self.pages.setTabText(0, f"AI ({asked})" if asked else "AI")


def _splitter(orientation: Qt.Orientation, parts: dict[QWidget, int]) -> QSplitter:
    splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=1)
    for part in parts:
        splitter.addWidget(part)
    splitter.setSizes(list(parts.values()))
    return splitter
