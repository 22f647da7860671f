"""The status bar: the selection's measures, the work in progress, and the model's exact volume."""

from typing import cast

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStatusBar

from modello.app.selection import Selected, Selection
from modello.app.widgets import button, framed, label, row
from modello.kernel.base.errors import Json, figure
from modello.kernel.protocol.results import Match

_PATIENCE_MILLISECONDS = 350  # shorter work shows no progress, which would only flicker
_SIZES = {"length": "mm", "area": "mm²", "volume": "mm³", "diameter": "mm", "radius": "mm"}
_BETWEEN = {"distance": " mm", "axis_distance": " mm", "angle": "°"}
_HINT = "Drag to orbit   ·   Shift-drag to pan   ·   Scroll to zoom   ·   Ctrl-click to select more"


def measures(described: Selected) -> str:
    entities = described.entities
    parts = [entities[0]["name"] if len(entities) == 1 else f"{len(entities)} selected"]
    parts += [
        f"{name.replace('_', ' ').capitalize()} {figure(described.between[name], 4)}{unit}"
        for name, unit in _BETWEEN.items()
        if described.between.get(name) is not None
    ]
    for name, unit in _SIZES.items():
        if all(name in entity for entity in entities) and (len(entities) == 1 or name not in ("diameter", "radius")):
            title = name.capitalize() if len(entities) == 1 else f"Total {name}"
            parts.append(f"{title} {figure(sum(cast(Json, entity)[name] for entity in entities), 4)} {unit}")
    if len(entities) == 1 and described.picks[0].kind == "vertex":
        parts.append(_position(entities[0]))
    return "   ·   ".join(parts)


def _position(vertex: Match) -> str:
    return "  ".join(f"{axis} {figure(value, 4)}" for axis, value in zip("XYZ", vertex["center"], strict=True))


class StatusBar(QStatusBar):
    def __init__(self, selection: Selection) -> None:
        super().__init__()
        self.selection, lane = selection, selection.session.lane
        self.setSizeGripEnabled(False)
        self.measures, self.volume, self.doing = label(), label(), label(role="muted")
        self.measures.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        for text in (self.measures, self.volume):
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.bar, self.cancel = QProgressBar(), button("Cancel", lane.cancel, "link")
        self.bar.setTextVisible(False)
        self.bar.setFixedWidth(130)
        self.progress = framed(row(self.doing, self.bar, self.cancel))
        self.addWidget(self.measures, 1)
        self.addPermanentWidget(self.progress)
        self.addPermanentWidget(self.volume)
        self.progress.hide()
        self.setFixedHeight(self.cancel.sizeHint().height() + 6)
        self._patience = QTimer(self, singleShot=True, interval=_PATIENCE_MILLISECONDS)
        self._patience.timeout.connect(self.progress.show)
        lane.progressed.connect(self._progressed)
        lane.rested.connect(self._rested)
        selection.changed.connect(self._measure)
        selection.scenery.changed.connect(self._total)

    def _progressed(self, text: str, done: int, total: int) -> None:
        self.doing.setText(f"{text[:60]}…")
        self.bar.setRange(0, total if done else 0)
        self.bar.setValue(done)
        if self.progress.isHidden() and not self._patience.isActive():
            self._patience.start()

    def _rested(self) -> None:
        self._patience.stop()
        self.progress.hide()

    def _measure(self) -> None:
        described = self.selection.described
        self.measures.setText(measures(described) if described.entities else "" if described.picks else _HINT)
        self.measures.setEnabled(bool(described.entities))

    def _total(self) -> None:
        scene = self.selection.scenery.shapes.scene
        mass = f"   ·   Mass {figure(scene.mass, 3)} g" if scene.mass else ""
        partly = " so far" * bool(scene.before or scene.problem)
        self.volume.setText(f"Volume{partly} {scene.volume:.6f} mm³{mass}" if scene.bodies else "")
