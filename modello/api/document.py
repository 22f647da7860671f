"""An open document. Each method is the tool of that name, and raises `ModelloError` where the tool fails."""

import os
from collections.abc import Sequence
from typing import Any, Protocol

from modello.kernel.base.errors import Json
from modello.kernel.features.base import step
from modello.kernel.protocol import results
from modello.kernel.protocol.queries import RawTarget
from modello.kernel.protocol.results import Match

FilePath = str | os.PathLike[str]


def command(name: str, id: str | None = None, /, *, before: str | None = None, **input: Any) -> Json:
    """A command for `execute`, as in `command("feature.block", "base", length=40, width=24, height=20)`."""
    return step(name, input.pop("id", id), **input) | ({"before": before} if before else {})


class Caller(Protocol):
    def call(self, tool: str, **arguments: Any) -> Json: ...


class Document:
    def __init__(self, session: Caller, handle: str) -> None:
        self.session, self.handle = session, handle

    def execute(
        self, *commands: Json | Sequence[Json], expect_revision: int | None = None, request_id: str | None = None
    ) -> results.Executed:
        """One transaction, of commands or lists of them."""
        return self._call("execute", commands=_flat(commands), expect_revision=expect_revision, request_id=request_id)

    def preview(self, *commands: Json | Sequence[Json]) -> results.Executed:
        return self._call("preview", commands=_flat(commands))

    def undo(self, *, expect_revision: int | None = None, request_id: str | None = None) -> results.Result:
        return self._call("undo", expect_revision=expect_revision, request_id=request_id)

    def redo(self, *, expect_revision: int | None = None, request_id: str | None = None) -> results.Result:
        return self._call("redo", expect_revision=expect_revision, request_id=request_id)

    def describe(self, offset: int = 0) -> results.Described:
        """The `get_document` tool."""
        return self._call("get_document", offset=offset)

    def find(self, select: RawTarget, *, before: str | None = None) -> list[Match]:
        """Every match, from all pages."""
        page: Json = {"next_offset": 0}
        matches: list[Match] = []
        while "next_offset" in page:
            page = self._call("find", select=select, before=before, offset=page["next_offset"])
            matches += page["matches"]
        return matches

    def inspect(self, target: RawTarget, **options: Any) -> results.Inspected:
        return self._call("inspect", target=target, **options)

    def measure(
        self, of: RawTarget | None = None, to: RawTarget | Sequence[float] | None = None, **options: Any
    ) -> results.Measured:
        return self._call("measure", of=of, to=to, **options)

    def check(self, *, min_wall: float | None = None, **options: Any) -> results.Checked:
        return self._call("check", min_wall=min_wall, **options)

    def render(self, views: Sequence[str] | None = None, **options: Any) -> bytes:
        """A PNG."""
        return self._call("render", views=views, **options)["image"]

    def compare(self, *, revision: int | None = None, path: FilePath | None = None, **options: Any) -> results.Compared:
        return self._call("compare", revision=revision, path=path and os.fspath(path), **options)

    def save(self, path: FilePath | None = None, *, overwrite: bool = False, **options: Any) -> results.Saved:
        """An extension other than .modello exports."""
        return self._call("save", path=path and os.fspath(path), overwrite=overwrite, **options)

    def close(self, *, discard: bool = False) -> None:
        self._call("close_document", discard=discard)

    def _call(self, tool: str, **arguments: Any) -> Any:
        return self.session.call(tool, document=self.handle, **arguments)


def _flat(commands: Sequence[Json | Sequence[Json]]) -> list[Any]:
    return [one for item in commands for one in (item if isinstance(item, list | tuple) else [item])]
