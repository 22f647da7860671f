"""What an empty document shows: how to begin."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSize
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame

from modello.app import theme
from modello.app.file_actions import Files
from modello.app.widgets import button, column, empty, label, row, tip


class Welcome(QFrame):
    def __init__(self, starts: Sequence[tuple[str, QAction]], files: Files) -> None:
        super().__init__()
        self.setObjectName("card")
        self.setFixedWidth(430)
        self.files, self.buttons = files, {action: button(f" {text}", action.trigger) for text, action in starts}
        self._recent = column(spacing=0)
        intro = "Draw a sketch and extrude it, start from a block, or drop a .modello or STEP file here."
        with_ai = (
            "Or ask your AI for one. Once “modello config” has connected it, its documents appear on the right, "
            "and you both edit the same part."
        )
        parts = label("Start a part", "hero"), label(intro, "muted", wrap=True), row(*self.buttons.values())
        self.setLayout(column(*parts, label(with_ai, "muted", wrap=True), self._recent, margin=24, spacing=12))
        files.recent_changed.connect(self._list_recent)
        theme.follow(self, self._paint_icons)
        self._list_recent()

    def _paint_icons(self) -> None:
        for action, made in self.buttons.items():
            made.setIcon(theme.icon(action.property("picture"), "accent"))
            made.setIconSize(QSize(20, 20))

    def _list_recent(self) -> None:
        empty(self._recent)
        if recent := self.files.recent[:4]:
            self._recent.addWidget(label("RECENT", "heading"))
        for path in recent:
            link = button(path.name, partial(self.files.open, path), "link")
            link.setToolTip(tip(str(path)))
            self._recent.addWidget(link)
