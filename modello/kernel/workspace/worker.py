"""The front end's handle on its worker. A crash, a time-out or a cancelled call ends it, and a new one takes over."""

import contextlib
import math
import queue
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from modello.kernel.base.errors import Code, ModelloError
from modello.kernel.base.limits import MAX_WORKER_BYTES
from modello.kernel.protocol import wire
from modello.kernel.protocol.queries import Query, R
from modello.kernel.workspace import spawning

_TICK = 0.05  # seconds between looks at the clock, the memory and the cancel flag
_START_SECONDS = 120.0
_REPORT_SECONDS = 0.25


@dataclass
class Watch:
    """A caller's way to follow a call and to stop it."""

    progress: Callable[[int, int, str], None] = lambda done, total, text: None
    cancel: threading.Event = field(default_factory=threading.Event)
    deadline: float = math.inf  # by the monotonic clock, for the whole call: queueing, retries and all

    @property
    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()

    def check(self) -> None:
        if self.cancel.is_set():
            raise ModelloError("cancelled", "The call was cancelled.")


class _Process:
    def __init__(self) -> None:
        try:
            self.popen = spawning.start()
        except OSError as error:
            raise ModelloError("kernel_crashed", f"The geometry process could not be started: {error}.") from None
        self.ready = False
        self.outbox: queue.SimpleQueue[wire.Request | None] = queue.SimpleQueue()
        self.inbox: queue.SimpleQueue[wire.Reply | None] = queue.SimpleQueue()
        self.working, self.working_since = wire.Working(None, 0, 0), 0.0
        threading.Thread(target=self._listen, daemon=True, name="modello-worker-reader").start()
        threading.Thread(target=self._speak, daemon=True, name="modello-worker-writer").start()

    def _speak(self) -> None:
        """Sends requests from its own thread, since writing to a hung worker blocks and time limits must hold."""
        assert self.popen.stdin
        with contextlib.suppress(OSError), self.popen.stdin as requests:  # a dead worker shows in the wait
            while request := self.outbox.get():
                wire.send(requests, request)

    def _listen(self) -> None:
        assert self.popen.stdout
        with self.popen.stdout as replies:
            while message := wire.receive(replies):
                if isinstance(message, wire.Working):
                    self.working, self.working_since = message, time.monotonic()
                else:
                    self.inbox.put(message)
        self.inbox.put(None)

    def stop(self, grace: float = 0) -> None:
        self.outbox.put(None)
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.popen.wait(grace if self.ready else 0)
        self.popen.kill()

    def memory(self) -> int:
        import psutil

        with contextlib.suppress(psutil.Error):
            # On Windows a virtual environment's python.exe is a launcher, with the real one as its child.
            process = psutil.Process(self.popen.pid)
            return sum(each.memory_info().rss for each in (process, *process.children()))
        return 0


class Worker:
    def __init__(self, timeout: float) -> None:
        self.timeout = timeout
        self._lock = threading.Lock()
        self._process: _Process | None = _Process()

    @property
    def pid(self) -> int | None:
        return self._process.popen.pid if self._process else None

    @property
    def is_loading(self) -> bool:
        return bool(self._process and not self._process.ready and self._process.inbox.empty())

    def ask(
        self, query: Query[R], watch: Watch,
        timeout: float | None = None, crashing: dict[str, ModelloError] | None = None, spare: float = 0,
    ) -> R:  # fmt: skip
        """A feature that hangs is stopped `spare` seconds early, which leaves time to go on without it."""
        request = wire.Request(query, min(timeout or self.timeout, self.timeout), crashing or {})
        with self._turn(watch):
            try:
                reply = self._exchange(request, watch, spare)
            except ModelloError as error:
                if error.code != "kernel_crashed" or error.details.get("feature", True):
                    raise
                reply = self._exchange(request, watch, spare)  # it may have died before it was asked
        if reply.error:
            raise reply.error
        return reply.value

    def _exchange(self, request: wire.Request, watch: Watch, spare: float) -> wire.Reply:
        process = self._running(watch)
        try:
            process.working = wire.Working(None, 0, 0)
            process.outbox.put(request)
            return self._wait(process, min(request.timeout, watch.seconds_left), watch, spare)
        except BaseException:
            process.stop()
            self._process = _Process()
            raise

    def close(self, grace: float = 2) -> None:
        """`grace` is the time that it gets to write its cache."""
        if process := self._process:
            self._process = None
            process.stop(grace)

    @contextlib.contextmanager
    def _turn(self, watch: Watch) -> Iterator[None]:
        while not self._lock.acquire(timeout=_TICK):
            self._check_time(watch, "waiting for another call")
        try:
            self._check_time(watch, "preparing")
            yield
        finally:
            self._lock.release()

    def _check_time(self, watch: Watch, doing: str) -> None:
        watch.check()
        if watch.seconds_left <= 0:
            raise ModelloError("timeout", f"The time limit of {self.timeout:g} s ran out while {doing}. Try again.")

    def _running(self, watch: Watch) -> _Process:
        """One that is still loading when the time runs out goes on, for the next call."""
        for _ in range(2):
            self._process = self._process or _Process()
            process, deadline = self._process, time.monotonic() + _START_SECONDS
            while not process.ready and time.monotonic() < deadline:
                self._check_time(watch, "the geometry process was starting")
                with contextlib.suppress(queue.Empty):
                    if process.inbox.get(timeout=_TICK) is None:
                        break
                    process.ready = True
            if process.ready:
                return process
            process.stop()
            self._process = None
        advice = "Its error is on standard error; on Linux it needs the system libraries libGL and libexpat."
        raise ModelloError("kernel_crashed", f"The geometry process did not start. {advice}")

    def _wait(self, process: _Process, timeout: float, watch: Watch, spare: float) -> wire.Reply:
        started = reported = time.monotonic()

        def ended(code: Code, what: str) -> ModelloError:
            feature = process.working.feature
            # Many quick features can use up the time too, and then the last of them is not to blame.
            fatal = code != "timeout" or time.monotonic() - process.working_since > timeout / 2
            advice = (
                "" if fatal or not feature else " The history is long; the same call again goes on from about there."
            )
            return ModelloError(
                code, what + f" while building {feature}" * bool(feature) + "." + advice, feature=feature, fatal=fatal
            )

        while True:
            with contextlib.suppress(queue.Empty):
                if (reply := process.inbox.get(timeout=_TICK)) is None:
                    raise ended("kernel_crashed", "The geometry process crashed")
                return reply
            watch.check()
            now = time.monotonic()
            hangs = process.working.feature and now - process.working_since > timeout / 2
            if now - started > timeout - (spare if hangs else 0):
                raise ended("timeout", f"The time limit of {self.timeout:g} s ran out")
            if now - reported > _REPORT_SECONDS:
                reported, working = now, process.working
                if process.memory() > MAX_WORKER_BYTES:
                    raise ended("limit_exceeded", f"Memory use passed the limit of {MAX_WORKER_BYTES >> 30} GB")
                watch.progress(
                    working.index, working.total, f"Building {working.feature}" if working.feature else "Working"
                )
