"""Sets up Qt and the process for the window."""

import gc
import os
import signal
import sys
from pathlib import Path

from PySide6.QtCore import QMessageLogContext, QObject, QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtGui import QOpenGLContext
from PySide6.QtWidgets import QApplication

from modello.app.refusal import library_advice, refuse
from modello.app.session import WindowSession
from modello.app.window import Window
from modello.kernel.base.errors import ModelloError


def main(file: Path | None) -> int:
    qInstallMessageHandler(_explain_fatal)
    application = QApplication.instance() or QApplication(["modello"])
    qInstallMessageHandler(None)
    application.setApplicationName("Modello")
    if not QOpenGLContext().create():
        return refuse(f"It needs OpenGL 3.2, which this display does not offer.{library_advice()}")
    try:
        window = Window(WindowSession(), file)
    except ModelloError as error:
        return refuse(error.message)
    window.show()
    keep_responsive(window)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # the journal holds the work, so Ctrl-C loses nothing
    return application.exec()


def keep_responsive(owner: QObject) -> None:
    """Keeps Python's own pauses short, and its collector on this thread, the only one that may destroy Qt objects."""
    sys.setswitchinterval(0.001)
    gc.freeze()
    gc.disable()
    timer = QTimer(owner, interval=2000)
    timer.timeout.connect(lambda: gc.collect(2 if gc.get_count()[2] > 30 else 1))
    timer.start()


def _explain_fatal(kind: QtMsgType, _: QMessageLogContext, text: str) -> None:
    """Qt aborts when it cannot open the display, after warnings that give the cause."""
    if kind == QtMsgType.QtFatalMsg:
        os._exit(refuse(f"Qt could not open the display.{library_advice()}"))
    print(text, file=sys.stderr)
