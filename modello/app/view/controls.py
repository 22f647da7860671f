"""The strip of view controls, with the section plane's."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QSlider, QToolButton

from modello.app.view.clip_plane import ClipPlane
from modello.app.view.viewport import Viewport
from modello.app.widgets import combo, framed, icon_button, label, row
from modello.kernel.base.errors import figure

_STEPS = 200


class Controls(QFrame):
    def __init__(self, viewport: Viewport, actions: Sequence[QAction], section: QAction) -> None:
        super().__init__()
        self.setObjectName("card")
        self.viewport, self._action, self._flipped = viewport, section, False
        self.buttons = {action: QToolButton() for action in (*actions, section)}
        for action, made in self.buttons.items():
            made.setDefaultAction(action)
            made.setIconSize(QSize(19, 19))
            made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.axis, self.slider, self.position = combo(), QSlider(Qt.Orientation.Horizontal), label(role="muted")
        self.axis.addItems(list("XYZ"))
        self.axis.setCurrentIndex(1)
        self.axis.setFixedWidth(48)
        self.axis.setAccessibleName("Section axis")
        self.slider.setRange(0, _STEPS)
        self.slider.setValue(_STEPS // 2)
        self.slider.setFixedWidth(130)
        self.slider.setAccessibleName("Section position")
        self.position.setMinimumWidth(62)
        flip = icon_button("swap-horizontal", "Keep the other side", self._flip, 19)
        self._section = framed(row(self.axis, self.slider, self.position, flip))
        self._section.hide()
        self.setLayout(row(*self.buttons.values(), self._section, margin=4, spacing=2))
        for signal in (section.toggled, self.axis.currentIndexChanged, self.slider.valueChanged):
            signal.connect(self.cut)

    def cut(self) -> None:
        bounds, axis = self.viewport.shown.bounds, self.axis.currentIndex()
        self._section.setVisible(self._action.isChecked())
        if bounds is None or not self._action.isChecked():
            self.viewport.cut(None)
            return
        low, high = bounds[:, axis].tolist()
        position = low + (high - low) * self.slider.value() / _STEPS
        away_from_the_eye = -1 if self.viewport.camera.axes[2][axis] > 0 else 1
        self.position.setText(f"{figure(position, 2)} mm")
        self.viewport.cut(ClipPlane(axis, position, -away_from_the_eye if self._flipped else away_from_the_eye))

    def _flip(self) -> None:
        self._flipped = not self._flipped
        self.cut()
