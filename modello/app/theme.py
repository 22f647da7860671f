"""The light and the dark theme."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from string import Template

import qtawesome
from PySide6.QtCore import QObject, Qt, QTemporaryDir, Signal
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication


@dataclass(frozen=True)
class Theme:
    name: str
    bar: str
    panel: str
    field: str
    line: str
    hover: str
    text: str
    muted: str
    faint: str
    accent: str
    on_accent: str
    tint: str
    ai: str
    good: str
    error: str
    error_tint: str
    view: str
    grid: str
    sketch: str
    edge: str = "#1c232d"
    cut: str = "#ec9a84"
    axes: tuple[str, ...] = ("#e0605e", "#56a865", "#4f8cf0")
    marked_faces: tuple[str, ...] = ("#a4dcc3", "#4f9cff", "#a9cdf7")  # new, selected, under the cursor
    marked_edges: tuple[str, ...] = ("#1e9e6a", "#0a6cff", "#ff9d2e")


LIGHT = Theme(
    "light", bar="#f4f5f7", panel="#fbfbfc", field="#ffffff", line="#dcdfe5", hover="#e9ecf1", text="#1f2530",
    muted="#5f6978", faint="#a3abb8", accent="#1f6feb", on_accent="#ffffff", tint="#dfebfe", ai="#8250df",
    good="#1a7f4b", error="#c9302c", error_tint="#fdecea", view="#eef1f5", grid="#cdd3dd", sketch="#1f6feb",
)  # fmt: skip
DARK = Theme(
    "dark", bar="#1c1f25", panel="#22262d", field="#2c313a", line="#383e49", hover="#323843", text="#e3e7ee",
    muted="#9aa4b3", faint="#646d7c", accent="#5ba0ff", on_accent="#0d1521", tint="#283c5a", ai="#b894ff",
    good="#58c58c", error="#ff8078", error_tint="#45292b", view="#2b3039", grid="#454c59", sketch="#5ba0ff",
    edge="#10141a", marked_edges=("#35c98c", "#2f8bff", "#ffab4a"),
)  # fmt: skip
CHOICES = ("system", "light", "dark")


class _Switch(QObject):
    changed = Signal()
    theme: Theme | None = None


class _Follower(QObject):
    """Calls `restyle` on each change of theme, for as long as its parent lives."""

    def __init__(self, parent: QObject, restyle: Callable[[], object]) -> None:
        super().__init__(parent)
        self._restyle = restyle
        _switch().changed.connect(self.restyle)

    def restyle(self) -> None:
        self._restyle()


@cache
def _switch() -> _Switch:
    return _Switch()


@cache
def _folder() -> QTemporaryDir:
    return QTemporaryDir()


def current() -> Theme:
    return _switch().theme or LIGHT


def follow(owner: QObject, restyle: Callable[[], object]) -> None:
    """Calls `restyle` now and after each change of theme."""
    _Follower(owner, restyle).restyle()


def icon(name: str, role: str = "text") -> QIcon:
    """A Material Design icon in one of the theme's colours, or in #rrggbb."""
    return _icon(name, getattr(current(), role, role), current().faint)


@cache
def _icon(name: str, color: str, disabled: str) -> QIcon:
    return qtawesome.icon(f"mdi6.{name}", color=color, color_disabled=disabled)


def apply(choice: str) -> None:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    system_is_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    theme = DARK if choice == "dark" or (choice != "light" and system_is_dark) else LIGHT
    if theme is _switch().theme:
        return
    if _switch().theme is None:
        application.setStyle("Fusion")
    _switch().theme = theme
    application.setPalette(_palette(theme))
    pictures = {}  # a style sheet takes pictures only from files
    for key, name, role in (
        ("arrow", "chevron-down", "muted"),
        ("tick", "check-bold", "on_accent"),
        ("cross", "close", "muted"),
    ):
        pictures[key] = _folder().filePath(f"{theme.name}-{key}.png")
        icon(name, role).pixmap(48).save(pictures[key])
    sheet = Template(Path(__file__).with_name("style.qss").read_text(encoding="utf-8"))
    application.setStyleSheet(sheet.substitute(asdict(theme) | pictures))
    _switch().changed.emit()


def _palette(theme: Theme) -> QPalette:
    palette, role = QPalette(QColor(theme.field), QColor(theme.panel)), QPalette.ColorRole
    colors = {
        role.Base: theme.field, role.AlternateBase: theme.panel, role.Highlight: theme.accent, role.Link: theme.accent,
        role.HighlightedText: theme.on_accent, role.PlaceholderText: theme.faint,
    }  # fmt: skip
    for part, color in colors.items():
        palette.setColor(part, QColor(color))
    for part in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(part, QColor(theme.text))
        palette.setColor(QPalette.ColorGroup.Disabled, part, QColor(theme.faint))
    return palette
