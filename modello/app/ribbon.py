"""The toolbar: a button for each common command, in groups whose captions open the rest."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QFrame, QLayout, QMenu, QToolButton

from modello.app import commands
from modello.app.widgets import column, row


def _rule() -> QFrame:
    rule = QFrame()
    rule.setObjectName("rule")
    rule.setFixedSize(1, 44)
    return rule


class Ribbon(QFrame):
    def __init__(self, general: Sequence[QAction], actions: Mapping[str, QAction], menus: Mapping[str, QMenu]) -> None:
        super().__init__()
        self.setObjectName("ribbon")
        self.buttons: dict[QAction, QToolButton] = {}
        layout = row(column(row(*map(self._button, general), spacing=0), None), margin=4, spacing=4)
        for group, (main, _) in commands.groups().items():
            if not main:
                continue
            caption = QToolButton()
            caption.setProperty("role", "group")
            caption.setText(f"{group.upper()} ▾")
            caption.setMenu(menus[group])
            caption.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            caption.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
            layout.addWidget(_rule())
            layout.addLayout(
                column(row(*(self._button(actions[n]) for n in main), spacing=0), row(None, caption, None), spacing=0)
            )
        layout.addStretch(1)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        self.setLayout(layout)
        self._full_width = 0

    def minimumSizeHint(self) -> QSize:
        return QSize(600, self.sizeHint().height())

    def resizeEvent(self, _: QResizeEvent) -> None:
        """A narrow window gets the icons without their words."""
        self._full_width = self._full_width or self.sizeHint().width()
        roomy, style = self.width() >= self._full_width, Qt.ToolButtonStyle
        for made in self.buttons.values():
            made.setToolButtonStyle(style.ToolButtonTextUnderIcon if roomy else style.ToolButtonIconOnly)
            made.setMinimumWidth(46 if roomy else 30)

    def _button(self, action: QAction) -> QToolButton:
        made = self.buttons[action] = QToolButton()
        made.setDefaultAction(action)
        made.setIconSize(QSize(24, 24))
        made.setMinimumWidth(46)
        made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        return made
