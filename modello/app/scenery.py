"""The current document's geometry, kept up with its log."""

from collections import defaultdict

from PySide6.QtCore import QObject, Signal

from modello.app.session import WindowSession
from modello.app.view.shapes import Shapes
from modello.kernel.base.errors import ModelloError
from modello.kernel.document.log import Log
from modello.kernel.protocol.queries import SceneQuery
from modello.kernel.workspace.worker import Watch


class Scenery(QObject):
    changed = Signal()

    def __init__(self, session: WindowSession) -> None:
        super().__init__(session)
        self.session = session
        self.shapes = Shapes()
        self.before: str | None = None  # the feature before which the history is rolled back
        self.failure: ModelloError | None = None  # why there is nothing to show
        self._hidden: dict[str, frozenset[str]] = defaultdict(frozenset)
        self._asked: object = None
        self._handle = ""
        session.switched.connect(self._switch)
        session.changed.connect(self._follow)

    @property
    def hidden(self) -> frozenset[str]:
        return self._hidden[self._handle]

    def hide(self, bodies: frozenset[str]) -> None:
        self._hidden[self._handle] = bodies
        self._follow()

    def roll_back(self, before: str | None) -> None:
        self.before = before
        self._follow()

    def rebuild(self) -> None:
        self._asked = None
        self._follow()

    def load(self, log: Log, before: str | None, watch: Watch) -> Shapes:
        """For a job."""
        if not log.features:
            return Shapes(log=log)  # an empty window need not wait for the worker to load
        return Shapes(self.session.workspace.ask(SceneQuery(log, before), watch), log, self.hidden)

    def _switch(self) -> None:
        assert self.session.document
        self._handle, self.before, self._asked = self.session.document.record.handle, None, None
        self._take(self._handle, Shapes())

    def _follow(self) -> None:
        log, handle = self.session.log, self._handle
        before = self.before = self.before if self.before in log.positions else None
        if (asked := (log.digest, before, self.hidden)) != self._asked:
            self._asked = asked
            self.session.lane.submit(
                lambda watch: self.load(log, before, watch),
                lambda shapes: self._take(handle, shapes),
                lambda error: self._take(handle, Shapes(), error),
                key="scene",
                label="Building",
            )

    def _take(self, handle: str, shapes: Shapes, failure: ModelloError | None = None) -> None:
        if handle == self._handle:
            self.shapes, self.failure = shapes, failure
            self.changed.emit()
