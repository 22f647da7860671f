"""A program's connection to the kernel."""

import atexit
import os
import warnings
from functools import cache
from pathlib import Path
from typing import Any, Self

from modello.api.document import Document, FilePath
from modello.kernel.base.errors import Json, ModelloError
from modello.kernel.base.limits import TIMEOUT
from modello.kernel.tools import dispatch
from modello.kernel.workspace.workspace import Workspace


class Session:
    """Owns one worker process. With `shared`, its documents are live with the app and the AI, and survive a crash."""

    def __init__(self, *, shared: bool = False, timeout: float = TIMEOUT) -> None:
        self._workspace = Workspace([Path.cwd()], shared=shared, timeout=timeout)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def new(self, name: str | None = None) -> Document:
        return Document(self, self.call("new_document", name=name)["document"])

    def open(self, path: FilePath) -> Document:
        """A .modello file, or a STEP, IGES or BREP file to start from."""
        return Document(self, self.call("open_document", path=os.fspath(path))["document"])

    def call(self, tool: str, **arguments: Any) -> Json:
        """Any of the 17 tools by name."""
        self._workspace.roots.folders[0] = Path.cwd()  # relative paths follow the working folder, as in any script
        try:
            result = dispatch.run(self._workspace, tool, arguments)
        except ModelloError as error:
            raise ModelloError(**dispatch.public(error)) from None
        for notice in result.get("notices", ()):
            warnings.warn(notice, stacklevel=3)
        return result

    def close(self) -> None:
        self._workspace.close()


@cache
def _default() -> Session:
    session = Session()
    atexit.register(session.close)
    return session


def new(name: str | None = None) -> Document:
    """An empty document, private to this program."""
    return _default().new(name)


def open(path: FilePath) -> Document:
    """A file as it is saved, private to this program."""
    return _default().open(path)
