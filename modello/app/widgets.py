"""Small widgets. Qt reads text that looks like HTML as HTML and & as a shortcut, so users' text goes through these."""

import html
from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import QSize, Qt, SignalInstance
from PySide6.QtGui import QColor, QKeySequence, QShortcut, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QBoxLayout,
    QColorDialog,
    QComboBox,
    QDialog,
    QFrame,
    QHeaderView,
    QLabel,
    QLayout,
    QMessageBox,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QTreeWidget,
    QWidget,
)

from modello.app import theme

Choice = tuple[str, Callable[[], object]]
LayoutItem = QWidget | QLayout | None  # None stretches


def tip(text: str) -> str:
    return text and f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>"


def literal(text: str) -> str:
    """Text escaped for a button, a menu or a tab."""
    return text.replace("&", "&&")


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setProperty("role", role)
    made.setWordWrap(wrap)
    if wrap:
        made.setMinimumWidth(40)  # a long name must not widen the panel
    return made


def button(text: str, action: Callable[[], object], role: str = "") -> QPushButton:
    made = QPushButton(literal(text))
    made.setProperty("role", role)
    made.clicked.connect(lambda: action())
    return made


def icon_button(icon: str, text: str, action: Callable[[], object], size: int = 16) -> QToolButton:
    made = QToolButton()
    made.setToolTip(tip(text))
    made.setAccessibleName(text)
    made.setIconSize(QSize(size, size))
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    made.clicked.connect(lambda: action())
    theme.follow(made, lambda: made.setIcon(theme.icon(icon)))
    return made


class _Combo(QComboBox):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling a form must not change what passes under the cursor


def combo() -> QComboBox:
    box = _Combo()
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    box.setMaxVisibleItems(20)
    return box


def key(widget: QWidget, keys: str, action: Callable[[], object], focused: bool = True) -> None:
    """A shortcut that works while the widget has the focus, or else while it is shown."""
    shortcut = QShortcut(QKeySequence(keys), widget)
    shortcut.setContext(Qt.ShortcutContext.WidgetShortcut if focused else Qt.ShortcutContext.WindowShortcut)
    shortcut.activated.connect(lambda: action())


def _box(direction: QBoxLayout.Direction, parts: Sequence[LayoutItem], margin: int, spacing: int) -> QBoxLayout:
    box = QBoxLayout(direction)
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(spacing)
    for part in parts:
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part)
        else:
            box.addWidget(part)
    return box


def row(*parts: LayoutItem, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    return _box(QBoxLayout.Direction.LeftToRight, parts, margin, spacing)


def column(*parts: LayoutItem, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, parts, margin, spacing)


def framed(layout: QLayout, name: str = "") -> QFrame:
    frame = QFrame()
    frame.setObjectName(name)
    frame.setLayout(layout)
    return frame


def scrolling(layout: QLayout) -> QScrollArea:
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(framed(layout, "page"))
    return area


def heading(text: str, *tools: QWidget) -> QBoxLayout:
    made = row(label(text.upper(), "heading"), None, *tools, spacing=0)
    made.setContentsMargins(6, 4, 0, 0)
    return made


def rows(name: str, columns: int, stretch: int = 0, tree: QTreeWidget | None = None) -> QTreeWidget:
    tree = tree or QTreeWidget()
    tree.setObjectName("rows")
    tree.setAccessibleName(name)
    tree.setColumnCount(columns)
    tree.setHeaderHidden(True)
    tree.setRootIsDecorated(False)
    tree.setUniformRowHeights(True)
    tree.setIconSize(QSize(17, 17))
    tree.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
    tree.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    tree.header().setStretchLastSection(False)
    tree.header().setMinimumSectionSize(24)
    tree.header().setResizeContentsPrecision(40)
    tree.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    tree.header().setSectionResizeMode(stretch, QHeaderView.ResizeMode.Stretch)
    return tree


def empty(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


def restyle(widget: QWidget, name: str, value: object) -> None:
    """Sets a property that the style sheet goes by."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


class Notice(QFrame):
    """A message in place, with a button for each thing that can be done about it."""

    def __init__(self, closable: bool = False) -> None:
        super().__init__()
        self.setObjectName("notice")
        self.message = label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.buttons: list[QPushButton] = []
        self._choices = row() if closable else column(spacing=4)
        if closable:
            self.message.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
            self.setLayout(row(self.message, self._choices, icon_button("close", "Dismiss", self.hide), margin=8))
        else:
            self.setLayout(column(self.message, self._choices, margin=8))
        self.hide()

    @property
    def text(self) -> str:
        return "" if self.isHidden() else self.message.text()

    def say(self, text: str, choices: Sequence[Choice] = (), bad: bool = True) -> None:
        self.message.setText(text)
        empty(self._choices)
        self.buttons = [button(words, action) for words, action in choices]
        for made in self.buttons:
            made.setMinimumWidth(60)
            made.setToolTip(tip(made.text().replace("&&", "&")))
            self._choices.addWidget(made)
            made.show()
        restyle(self, "bad", bad)
        self.show()


def pop_up(dialog: QDialog, chosen: SignalInstance, action: Callable[..., object]) -> None:
    """Shows a dialog once, while the window goes on running."""
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    chosen.connect(action)
    dialog.open()


def choose_color(parent: QWidget, start: str, action: Callable[[str], object]) -> None:
    dialog = QColorDialog(QColor(start), parent)
    pop_up(dialog, dialog.colorSelected, lambda color: action(color.name()))


def ask(parent: QWidget, text: str, choices: Mapping[QMessageBox.StandardButton, Callable[[], object]]) -> None:
    """The first choice is the default, and Cancel does nothing."""
    box = QMessageBox(QMessageBox.Icon.NoIcon, "Modello", "", QMessageBox.StandardButton.Cancel, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    for choice in choices:
        box.addButton(choice)
    box.setDefaultButton(next(iter(choices)))
    pop_up(box, box.finished, lambda _: choices.get(box.standardButton(box.clickedButton()), lambda: None)())
