"""Opens, picks and turns a 2,000-face part in the app, and reports the longest that the window did not respond.

    xvfb-run -a -s "-screen 0 1600x1000x24" python benchmarks/app_stalls.py [FILE]

A timer on the window's thread asks to run every 2 ms, and a stall is the gap between two of its runs. Under Xvfb every
frame is drawn in software, and counts. The cache starts empty, so opening builds the part. On a busy machine the gaps
also hold time that other programs had, so the processor time that this whole process used in a gap is given too.
"""

import os
import random
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEventLoop, QPoint, QPointF, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from modello.app.application import keep_responsive
from modello.app.session import WindowSession
from modello.app.window import Window
from modello.kernel.document.file_format import to_bytes
from modello.kernel.document.log import Entry, Log
from modello.kernel.features.base import step
from modello.kernel.tools import dispatch
from modello.kernel.workspace.workspace import Workspace

LIMIT = 0.1
LEFT, NO_KEYS = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def perforated_plate(path: Path) -> Path:
    places = [[5 + 6 * column, 5 + 6 * row] for column in range(50) for row in range(40)]
    plate = Entry("plate", "feature.block", {"length": 304, "width": 244, "height": 6})
    holes = Entry("holes", "feature.hole", {"face": "plate.top", "at": places, "diameter": 4})
    path.write_bytes(to_bytes(Log(features=(plate, holes))))
    return path


def pause(milliseconds: int = 10) -> None:
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


class Bench:
    def __init__(self, window: Window) -> None:
        self.window, self.view, self.worst = window, window.viewport, 0.0
        self._gaps: list[tuple[float, float]] = []
        self._last = time.perf_counter(), time.process_time()
        self._timer = QTimer(window, interval=2, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._timer.start()
        self._random = random.Random(1)

    def _tick(self) -> None:
        now = time.perf_counter(), time.process_time()
        self._gaps.append((now[0] - self._last[0], now[1] - self._last[1]))
        self._last = now

    def settle(self) -> None:
        pause()
        while not (self.window.session.lane.idle and self.view.lane.idle) or self.view.flying:
            pause()

    def phase(self, name: str, action: Callable[[], object], times: int = 1) -> None:
        self._tick()
        self._gaps, started = [], time.perf_counter()
        for _ in range(times):
            action()
            self.settle()
        pause(400)
        wall, processor = (max(values) for values in zip(*self._gaps, strict=True))
        self.worst = max(self.worst, wall)
        print(f"{name:<10}{wall * 1000:>10.0f} ms{processor * 1000:>12.0f} ms{time.perf_counter() - started:>9.1f} s")

    def _somewhere(self) -> QPoint:
        points = self.view.shown.points
        x, y, _ = self.view.camera.project(points[self._random.randrange(len(points))])
        return self.view.mapTo(self.window, QPointF(x, y).toPoint())

    def hover(self) -> None:
        QTest.mouseMove(self.window.windowHandle(), self._somewhere())

    def pick(self) -> None:
        QTest.mouseClick(self.window.windowHandle(), LEFT, NO_KEYS, self._somewhere())

    def orbit(self) -> None:
        handle, start = self.window.windowHandle(), self._somewhere()
        QTest.mousePress(handle, LEFT, NO_KEYS, start)
        for shift in range(1, 11):
            QTest.mouseMove(handle, start + QPoint(6, 2) * shift)
            pause()
        QTest.mouseRelease(handle, LEFT, NO_KEYS, start + QPoint(60, 20))

    def live_delay(self, folder: Path) -> float:
        """The median time from another program's commit of a fillet to the frame that shows it."""
        self.window.files.new()
        self.settle()
        assert self.window.session.document
        document, delays = {"document": self.window.session.document.record.handle}, []
        with Workspace([folder], author="ai") as other:
            block = step("feature.block", "base", length=40, width=24, height=20)
            dispatch.run(
                other,
                "execute",
                document | {"commands": [block, step("feature.fillet", "round", edges=["top"], radius=1)]},
            )
            for radius in range(2, 11):
                pause(400)
                change = step("history.edit", feature="round", input={"radius": radius})
                volume = dispatch.run(other, "execute", document | {"commands": [change]})["volume"]
                started = time.perf_counter()
                while abs(self.view.shown.scene.volume - volume) > 1e-6 or not self.view.picture.is_current:
                    pause(1)
                delays.append(time.perf_counter() - started)
        return sorted(delays)[len(delays) // 2]


def main(folder: Path) -> int:
    os.environ["MODELLO_HOME"] = str(folder / "home")
    path = Path(sys.argv[1]).absolute() if sys.argv[1:] else perforated_plate(folder / "plate.modello")
    application = QApplication([])
    window = Window(WindowSession(folder))
    window.show()
    keep_responsive(window)
    bench = Bench(window)
    pause(1500)
    print(f"{'':<10}{'longest stall':>13}{'processor time':>15}{'took':>11}")
    bench.phase("open", lambda: window.files.open(path))
    bench.phase("hover", bench.hover, 30)
    bench.phase("pick", bench.pick, 30)
    assert window.selection.described.names, "nothing was picked"
    bench.phase("orbit", bench.orbit, 2)
    shapes = window.viewport.shown
    print(f"{len(shapes.makers)} faces, {len(shapes.triangles)} triangles, {len(shapes.segments)} edge segments")
    print(f"An edit by another program shows after {bench.live_delay(folder) * 1000:.0f} ms.")
    window.shut()
    application.quit()
    return int(bench.worst > LIMIT)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(scratch)))
