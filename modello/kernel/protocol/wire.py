"""The messages between a front end and its worker: pickles on the worker's standard input and output."""

import pickle
from dataclasses import dataclass
from typing import IO, Any

from modello.kernel.base.errors import ModelloError
from modello.kernel.protocol.queries import Query


@dataclass(frozen=True)
class Request:
    query: Query[Any]
    timeout: float
    crashing: dict[str, ModelloError]  # features that must fail with this error and not be tried again


@dataclass(frozen=True)
class Working:
    """`feature` is None once building is over."""

    feature: str | None
    index: int
    total: int


@dataclass(frozen=True)
class Reply:
    value: Any = None
    error: ModelloError | None = None


def send(stream: IO[bytes], message: object) -> None:
    stream.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    stream.flush()


def receive(stream: IO[bytes]) -> Any:
    """The next message, or None once the other side has gone."""
    try:
        return pickle.load(stream)
    except (EOFError, OSError, ValueError, pickle.UnpicklingError):
        return None
