"""The window's actions, with their menus and shortcuts."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QPoint, Qt, Signal
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QCompleter, QLineEdit, QMainWindow, QMenu

from modello.app import commands, theme
from modello.app.file_actions import Files
from modello.app.panels.bodies import BodiesPanel
from modello.app.view.camera import HOME, VIEWS
from modello.app.view.picking import Hit
from modello.app.widgets import literal, tip
from modello.kernel.features.manual import summary
from modello.kernel.features.registry import commands as definitions

Key = QKeySequence.StandardKey
_OFFERED = {
    "face": ("sketch.create", "feature.hole", "feature.move_face", "feature.shell"),
    "edge": ("feature.fillet", "feature.chamfer"),
}


class Menus(QObject):
    close_wanted = Signal()  # of the current tab
    theme_chosen = Signal(str)

    def __init__(self, window: QMainWindow, files: Files, bodies: BodiesPanel, theme_choice: str) -> None:
        super().__init__(window)
        self.window, self.files, self.bodies, self.modelling = window, files, bodies, files.modelling
        bar, modelling, viewport = window.menuBar(), self.modelling, self.modelling.viewport
        self.file = menu = bar.addMenu("&File")
        self.new = self._add(menu, "&New", files.new, "file-outline", Key.New)
        self.open = self._add(menu, "&Open…", files.choose_to_open, "folder-open-outline", Key.Open)
        self.recent = menu.addMenu("Open &Recent")
        self.recent.aboutToShow.connect(self._list_recent)
        menu.addSeparator()
        self.save = self._add(menu, "&Save", files.save, "content-save-outline", Key.Save)
        self._add(menu, "Save &As…", files.save_as, "", "Ctrl+Shift+S")
        menu.addSeparator()
        self._add(menu, "&Import…", files.choose_to_import, "file-import-outline", "Ctrl+I")
        self._add(menu, "&Export…", files.export, "file-export-outline", "Ctrl+E")
        menu.addSeparator()
        self._add(menu, "&Close", self.close_wanted.emit, "", "Ctrl+W")
        self._add(menu, "&Quit", window.close, "", "Ctrl+Q")

        menu = bar.addMenu("&Edit")
        self.undo = self._add(menu, "&Undo", partial(modelling.travel, True), "undo", Key.Undo)
        self.redo = self._add(menu, "&Redo", partial(modelling.travel, False), "redo", "Ctrl+Shift+Z", "Ctrl+Y")
        menu.addSeparator()
        self._add(menu, "&Find a Command…", lambda: self.search.setFocus(), "magnify", "Ctrl+K")

        menu = bar.addMenu("&Model")
        self.commands: dict[str, QAction] = {}
        self.groups: dict[str, QMenu] = {}
        for group, (main, rest) in commands.groups().items():
            self.groups[group] = menu.addMenu(group)
            self.groups[group].setToolTipsVisible(True)
            for name in (*main, *rest):
                self.commands[name] = self._command(self.groups[group], name)

        menu = bar.addMenu("&View")
        self.fit = self._add(menu, "&Fit", viewport.fit, "fit-to-screen-outline", "0")
        self.home = self._add(menu, "&Home View", partial(viewport.look_from, HOME), "home-outline", "Home")
        for key, (name, direction) in enumerate(VIEWS.items(), 1):
            self._add(menu, name, partial(viewport.look_from, direction), "", str(key))
        menu.addSeparator()
        self.edges = self._add(menu, "&Edges", lambda: viewport.show_edges(self.edges.isChecked()), "cube-scan", "8")
        self.section = self._add(menu, "&Section", lambda: None, "content-cut", "9")
        self.edges.setCheckable(True)
        self.edges.setChecked(True)
        self.section.setCheckable(True)
        self._add(menu, "Show &All Bodies", partial(modelling.scenery.hide, frozenset()), "eye-outline")
        menu.addSeparator()
        themes, exclusive = menu.addMenu("&Theme"), QActionGroup(window)
        self.themes = {
            c: self._add(themes, f"&{c.capitalize()}", partial(self.theme_chosen.emit, c)) for c in theme.CHOICES
        }
        for choice, action in self.themes.items():
            action.setCheckable(True)
            action.setChecked(choice == theme_choice)
            exclusive.addAction(action)
        self.search = self._search_box()

    def show_for(self, hit: Hit | None, place: QPoint) -> None:
        """The context menu of the view."""
        modelling, menu = self.modelling, QMenu(self.window)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if hit and modelling.task is None:
            if hit.pick not in modelling.selection.picks:
                modelling.selection.set([hit.pick])
            menu.addActions([self.commands[name] for name in _OFFERED.get(hit.pick.kind, ()) if name in self.commands])
            menu.addSeparator()
            if maker := modelling.scenery.shapes.maker(hit.pick):
                menu.addAction(literal(f"Edit {maker}…"), partial(modelling.edit, maker))
            menu.addAction(literal(f"Hide {hit.pick.body}"), partial(self.bodies.toggle, hit.pick.body))
            menu.addAction(literal(f"Colour {hit.pick.body}…"), partial(self.bodies.choose_color, hit.pick.body))
            menu.addSeparator()
        menu.addActions([self.fit, self.home, self.section])
        menu.popup(place)

    def _add(
        self, menu: QMenu, text: str, act: Callable[[], object], icon: str = "", *keys: str | Key, color: str = "text"
    ) -> QAction:
        action = menu.addAction(text)
        action.triggered.connect(lambda: act())
        action.setShortcuts([QKeySequence(key) for key in keys if key])
        shortcut = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setIconText(action.iconText().rstrip("…"))
        action.setToolTip(tip(action.iconText() + f" ({shortcut})" * bool(shortcut)))
        if icon:
            action.setProperty("picture", icon)
            theme.follow(action, lambda: action.setIcon(theme.icon(icon, color)))
        return action

    def _command(self, menu: QMenu, name: str) -> QAction:
        start = partial(self.modelling.start, name)
        action = self._add(
            menu, commands.title(name), start, commands.icon(name), commands.shortcut(name), color="accent"
        )
        action.setToolTip(
            action.toolTip().replace("</qt>", "<br>") + tip(summary(definitions()[name])).removeprefix("<qt>")
        )
        action.setIconText(commands.short_title(name))
        return action

    def _search_box(self) -> QLineEdit:
        by_title = {action.text(): action for action in self.commands.values()}
        box = QLineEdit(placeholderText="Find a command (Ctrl+K)")
        box.setFixedWidth(190)
        completer = QCompleter(sorted(by_title), box)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        completer.setWidget(box)

        def offer(text: str) -> None:
            completer.setCompletionPrefix(text)
            completer.complete()
            if popup := completer.popup():
                popup.setCurrentIndex(completer.completionModel().index(0, 0))

        def run(title: str) -> None:
            box.clear()
            by_title[title].trigger()

        box.textEdited.connect(offer)
        completer.activated.connect(run)
        return box

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in self.files.recent:
            self.recent.addAction(literal(f"{path.name}  ({path.parent})"), partial(self.files.open, path))
        if self.recent.isEmpty():
            self.recent.addAction("Nothing yet").setEnabled(False)
