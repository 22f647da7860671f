"""Builds one variant. It takes and returns plain data, so the same function runs on a thread or on a cluster."""

import atexit
import contextlib
import queue
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from modello.kernel.base.errors import Json, ModelloError
from modello.kernel.document import file_format
from modello.kernel.features.base import step
from modello.kernel.protocol.queries import StatusQuery
from modello.kernel.tools import dispatch
from modello.kernel.workspace import storage, transactions
from modello.kernel.workspace.worker import Watch
from modello.kernel.workspace.workspace import Workspace

_idle: queue.SimpleQueue[Workspace] = queue.SimpleQueue()


@dataclass(frozen=True)
class Variant:
    measures: Json = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)  # by extension
    error: Json | None = None
    notices: list[str] = field(default_factory=list)  # of the document's upgrade


def build_variant(document: bytes, values: dict[str, str], formats: list[str], timeout: float) -> Variant:
    try:
        with _borrowed(timeout) as workspace, tempfile.TemporaryDirectory() as folder:
            return _built(workspace, document, values, formats, Path(folder))
    except ModelloError as error:
        return Variant(error=dispatch.public(error))


def _built(workspace: Workspace, document: bytes, values: dict[str, str], formats: list[str], folder: Path) -> Variant:
    changes = [step("parameter.set", name=name, value=value) for name, value in values.items()]
    outcome = transactions.evaluate(workspace, file_format.from_bytes(document, "the document"), changes, Watch())
    notices = workspace.take_notices(None)
    for problem in outcome.result.get("problems", ()):
        return Variant(error=problem)
    # A transaction excuses a requirement that the document breaks already, but a variant must meet them all.
    for state in workspace.ask(StatusQuery(outcome.log), Watch())["requirements"] if outcome.log.requirements else ():
        if not state["met"]:
            return Variant(error={"code": "requirement_failed", "message": state["message"], "feature": state["id"]})
    handle = {"document": storage.create(workspace, "variant", outcome.log)}
    try:
        measured = dispatch.run(workspace, "measure", handle)
        measures = {name: measured.get(name) for name in ("volume", "area", "mass")}
        measures |= dict(zip(("size_x", "size_y", "size_z"), measured.get("bbox", {}).get("size", ()), strict=False))
        files = {}
        for extension in formats:
            dispatch.run(workspace, "save", handle | {"path": str(path := folder / f"variant.{extension}")})
            files[extension] = path.read_bytes()
        return Variant(measures, files, notices=notices)
    finally:
        storage.close(workspace, handle["document"], discard=True)


@contextlib.contextmanager
def _borrowed(timeout: float) -> Iterator[Workspace]:
    """Workers are kept between rows, with all that they have cached."""
    try:
        workspace = _idle.get_nowait()
    except queue.Empty:
        workspace = Workspace([Path(tempfile.gettempdir())], shared=False)
    workspace.worker.timeout = timeout
    try:
        yield workspace
    finally:
        _idle.put(workspace)


@atexit.register
def _close_workers() -> None:
    while not _idle.empty():
        _idle.get().worker.close(grace=0)
