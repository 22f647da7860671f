"""The worker process. It holds nothing that cannot be recomputed, so it may be killed at any time."""

import ctypes
import faulthandler
import gc
import importlib
import os
import queue
import signal
import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

_IDLE_SECONDS = 0.02
_PR_SET_PDEATHSIG = 1
_LIKELY_NEEDED = (
    "geometry.create.prisms", "geometry.modify.blends", "geometry.modify.offsets", "engine.queries.check",
    "engine.queries.render", "engine.queries.export", "exchange.importing", "exchange.step.step_in",
    "exchange.exporting", "exchange.meshes.stl",
)  # fmt: skip


def main() -> None:
    # OpenCascade prints to standard output, so the wire moves off it first.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2 if os.environ.get("MODELLO_DEBUG") else os.open(os.devnull, os.O_WRONLY), 1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the front end to handle
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    gc.disable()
    serve(os.fdopen(os.dup(0), "rb"), replies, Path(sys.argv[1]))
    os._exit(0)  # unloading OpenCascade takes longer than most jobs


def _preparations() -> Iterator[bool]:
    """Loads what later calls will need, in steps short enough not to hold one up."""
    from modello.kernel.features.registry import prepared_commands

    yield from prepared_commands()
    for module in _LIKELY_NEEDED:
        yield bool(importlib.import_module(f"modello.kernel.{module}"))


def serve(requests: IO[bytes], replies: IO[bytes], cache_folder: Path) -> None:
    from modello.kernel.base.errors import ModelloError
    from modello.kernel.engine.regeneration.cache import Cache
    from modello.kernel.engine.regeneration.evaluator import Evaluator
    from modello.kernel.engine.regeneration.faults import unexpected
    from modello.kernel.features.registry import commands
    from modello.kernel.protocol import wire

    evaluator = Evaluator(Cache(cache_folder))
    last: list[object] = [None]

    def progress(entry: Any, index: int, total: int) -> None:
        if (feature := entry and entry.id) != last[0]:
            last[0] = feature
            wire.send(replies, wire.Working(feature, index, total))

    def listen() -> None:
        while request := wire.receive(requests):
            inbox.put(request)
        inbox.put(None)

    evaluator.progress = progress
    inbox: queue.SimpleQueue[wire.Request | None] = queue.SimpleQueue()
    commands()
    preparing = _preparations()
    gc.freeze()
    gc.set_threshold(50_000)
    gc.enable()
    threading.Thread(target=listen, daemon=True).start()
    wire.send(replies, wire.Reply())
    while True:
        try:
            request = inbox.get(timeout=_IDLE_SECONDS)
        except queue.Empty:
            while inbox.empty() and (evaluator.cache.write_one() or next(preparing, False)):
                pass
            request = inbox.get()
        if request is None:
            evaluator.cache.write_one()
            return
        # A hung OpenCascade call holds the GIL. This watchdog needs none, so an orphaned worker ends on any system.
        faulthandler.dump_traceback_later(request.timeout + 5, exit=True)
        evaluator.crashing, last[0] = request.crashing, None
        try:
            module = importlib.import_module(f"modello.kernel.engine.queries.{request.query.name}")
            reply = wire.Reply(module.answer(evaluator, request.query))
        except ModelloError as error:
            reply = wire.Reply(error=error)
        except Exception as error:
            reply = wire.Reply(error=unexpected(error, f"answer {request.query.name}"))
        faulthandler.cancel_dump_traceback_later()
        wire.send(replies, reply)


if __name__ == "__main__":
    main()
