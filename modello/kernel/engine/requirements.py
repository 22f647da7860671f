"""Holds a build against the document's requirements."""

from modello.kernel.document.log import Log
from modello.kernel.engine.evaluator import Build


def veto(build: Build, current: Log) -> None:
    """Raises `requirement_failed` if the build may not replace `current`."""
