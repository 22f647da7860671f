"""Work that runs off the window's thread, with its result handed back on it."""

import threading
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from modello.kernel.base.errors import ModelloError
from modello.kernel.workspace.worker import Watch

T = TypeVar("T")
Failed = Callable[[ModelloError], object]


def ignore(*_: object) -> None:
    pass


@dataclass
class _Job:
    work: Callable[[Watch], Any]
    done: Callable[[Any], object]
    failed: Failed
    key: str | None
    label: str
    watch: Watch


class Lane(QObject):
    """One thread that runs jobs in order."""

    failed = Signal(object)  # the error of a job that does not deal with its own
    progressed = Signal(str, int, int)  # what is being done, how much is done, and of how much (0 if unknown)
    rested = Signal()
    _posted = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._waiting: list[_Job] = []
        self._running: _Job | None = None
        self._owed = 0  # jobs whose results have not been handed back
        self._closed = False
        self._wake = threading.Condition()
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)
        self._thread = threading.Thread(target=self._serve, daemon=True, name="modello-lane")
        self._thread.start()

    @property
    def idle(self) -> bool:
        return self._owed == 0

    def submit(
        self, work: Callable[[Watch], T], done: Callable[[T], object] = ignore, failed: Failed | None = None,
        *, key: str | None = None, label: str = "Working",
    ) -> None:  # fmt: skip
        """It replaces a waiting job with the same `key`. A running one is left to finish: stopping it costs more."""
        watch = Watch(lambda count, total, text: self.post(partial(self.progressed.emit, text, count, total)))
        if key:
            self.drop(key)
        with self._wake:
            self._waiting.append(_Job(work, done, failed or self.failed.emit, key, label, watch))
            self._owed += 1
            self._wake.notify()

    def drop(self, key: str) -> None:
        with self._wake:
            kept = [job for job in self._waiting if job.key != key]
            self._owed -= len(self._waiting) - len(kept)
            self._waiting = kept

    def post(self, action: Callable[[], object]) -> None:
        """Runs it on the window's thread. Any thread may call this."""
        if not self._closed:
            self._posted.emit(action)

    def cancel(self) -> None:
        with self._wake:
            for job in filter(None, (self._running, *self._waiting)):
                job.watch.cancel.set()

    def close(self) -> None:
        self.cancel()
        with self._wake:
            self._closed = True
            self._wake.notify()
        self._thread.join(2)

    def _call(self, action: Callable[[], object]) -> None:
        if not self._closed:
            action()

    def _serve(self) -> None:
        while job := self._next():
            self.post(partial(self.progressed.emit, job.label, 0, 0))
            try:
                outcome = partial(job.done, job.work(job.watch))
            except ModelloError as error:
                outcome = partial(job.failed, error)
            except Exception as error:  # the lane must outlive a fault of our own
                traceback.print_exc()
                message = f"{job.label} failed (internal {type(error).__name__}: {error})."
                outcome = partial(job.failed, ModelloError("kernel_crashed", message))
            self.post(partial(self._finish, outcome))

    def _next(self) -> _Job | None:
        with self._wake:
            self._running = None
            self._wake.wait_for(lambda: self._waiting or self._closed)
            self._running = None if self._closed else self._waiting.pop(0)
            return self._running

    def _finish(self, outcome: Callable[[], object]) -> None:
        try:
            outcome()
        finally:
            self._owed -= 1
            if self.idle:
                self.rested.emit()
