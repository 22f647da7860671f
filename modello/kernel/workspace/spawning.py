"""Starts worker processes. It imports almost nothing, so a front end can start one before it loads itself."""

import os
import queue
import subprocess
import sys
import threading

from modello.kernel.workspace.folders import cache_folder

_waiting: list[tuple[list[str], "subprocess.Popen[bytes]"]] = []


def prestart() -> None:
    """Starts a worker now for the next `start` to take, so that OpenCascade loads while the front end does."""
    _waiting.append((_command(), _spawn(_command())))


def start() -> "subprocess.Popen[bytes]":
    while _waiting:
        command, process = _waiting.pop()
        if command == _command():
            return process
        process.kill()
    return _spawn(_command())


def _command() -> list[str]:
    # -P keeps the working folder, which holds users' files, off the import path.
    return [sys.executable, "-P", "-m", "modello.kernel.engine", str(cache_folder())]


def _spawn(command: list[str]) -> "subprocess.Popen[bytes]":
    started: queue.SimpleQueue[subprocess.Popen[bytes] | OSError] = queue.SimpleQueue()
    # NumPy's thread pools cost start-up time and address space, and its arrays here are small.
    environment = {"OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2", **os.environ}
    flags = getattr(subprocess, "CREATE_NO_WINDOW", 0)

    def parent() -> None:
        # Linux kills the worker when the thread that started it ends, so that thread waits for it.
        try:
            process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment, creationflags=flags
            )
        except OSError as error:
            started.put(error)
        else:
            started.put(process)
            process.wait()

    threading.Thread(target=parent, daemon=True, name="modello-worker-parent").start()
    if isinstance(result := started.get(), OSError):
        raise result
    return result
