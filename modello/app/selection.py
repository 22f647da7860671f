"""What the person has picked. It is marked at once; names and sizes follow, and the names go to the AI."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, field

from PySide6.QtCore import QObject, Signal

from modello.app.jobs import ignore
from modello.app.scenery import Scenery
from modello.app.view.shapes import Shapes
from modello.kernel.base.errors import Json, ModelloError
from modello.kernel.protocol.results import Match
from modello.kernel.protocol.scene import Pick
from modello.kernel.tools import dispatch
from modello.kernel.workspace.worker import Watch


@dataclass(frozen=True)
class Selected:
    picks: list[Pick] = field(default_factory=list)
    entities: list[Match] = field(default_factory=list)  # as `find` shows them
    between: Json = field(default_factory=dict)  # for two entities, what `measure` says

    @property
    def names(self) -> list[str]:
        return [entity["name"] for entity in self.entities]


class Selection(QObject):
    changed = Signal()

    def __init__(self, scenery: Scenery) -> None:
        super().__init__(scenery)
        self.scenery, self.session = scenery, scenery.session
        self.picks: list[Pick] = []
        self.feature: str | None = None  # chosen in the history
        self.described = Selected()
        self._shapes = Shapes()  # what the picks are numbered in
        self._published: str | None = None  # the document that holds a selection of ours; only jobs touch it
        self._turn = 0
        self.session.switched.connect(self.clear)
        scenery.changed.connect(self._carry_over)

    def clear(self) -> None:
        self.set([])

    def set(self, picks: Sequence[Pick], feature: str | None = None) -> None:
        self.picks, self.feature, self._shapes = list(picks), feature, self.scenery.shapes
        self._describe(self._shapes, self.picks, [])

    def toggle(self, pick: Pick) -> None:
        self.set([other for other in self.picks if other != pick] if pick in self.picks else [*self.picks, pick])

    def set_named(self, targets: Sequence[str | Json]) -> None:
        self.picks, self.feature = [], None
        self._describe(self.scenery.shapes, [], targets)

    def _carry_over(self) -> None:
        """Numbers mean nothing in a new scene, so the selection goes there by name."""
        if self.feature and self.feature not in self.session.log.positions:
            self.feature = None
        if picks := self.picks or self.described.picks:
            self.picks = []
            self._describe(self._shapes, picks, [])

    def _describe(self, source: Shapes, picks: list[Pick], targets: Sequence[str | Json]) -> None:
        shapes, document, workspace = self.scenery.shapes, self.session.document, self.session.workspace
        if document is None:
            return
        handle = document.record.handle

        def work(watch: Watch) -> Selected:
            found, names = picks, targets
            if picks and source is not shapes:
                found, names = [], [entity["name"] for entity in source.describe(workspace, picks, watch)]
            if names:
                found = shapes.locate(workspace, [(name, None) for name in names], watch)
            described = Selected(found, shapes.describe(workspace, found, watch))
            self._publish(handle, described.names)
            if len(found) == 2:
                of, to = described.names
                with contextlib.suppress(ModelloError):
                    arguments = {"document": handle, "of": of, "to": to, "before": shapes.scene.before}
                    described.between.update(dispatch.run(workspace, "measure", arguments, watch))
            return described

        def done(described: Selected) -> None:
            if turn != self._turn:
                return
            self.picks, self.described, self._shapes = described.picks, described, shapes
            self.changed.emit()

        self._turn = turn = self._turn + 1
        self.described = Selected(picks)
        self.changed.emit()
        self.session.lane.submit(work, done, ignore, key="selection", label="Measuring")

    def _publish(self, handle: str, names: list[str]) -> None:
        if self._published not in (None, handle):
            with contextlib.suppress(ModelloError):  # it may have been closed
                self.session.workspace.select(self._published, [])
        self.session.workspace.select(handle, names)
        self._published = handle
