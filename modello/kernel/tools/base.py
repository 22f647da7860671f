"""What a tool is: a model of its arguments, whose docstring the AI reads, and a `run`."""

import contextlib
import json
from collections.abc import Callable
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, Field, WithJsonSchema

from modello.kernel.base.errors import Json
from modello.kernel.document.fields import Input
from modello.kernel.protocol.queries import Query
from modello.kernel.workspace.worker import Watch
from modello.kernel.workspace.workspace import Workspace


def decoded(value: Any) -> Any:
    """Some clients send an object or a list as a JSON string."""
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
        with contextlib.suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def without_blanks(value: Any) -> Any:
    """Some models send an empty text for a field that they leave out."""
    if isinstance(value, dict):
        return {key: without_blanks(item) for key, item in value.items() if item != ""}
    return list(map(without_blanks, value)) if isinstance(value, list | tuple) else value


def decoded_list(value: Any) -> Any:
    value = decoded(value)
    return value if isinstance(value, list | tuple) else [value]


def _target(value: Any) -> Any:
    value = decoded(value)
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    if not isinstance(value, str | dict):
        raise ValueError("expected a name, a side word or a selector object")
    return value


# A name, a side word or a selector. The worker checks it, where the document's parameters are known.
Target = Annotated[Any, BeforeValidator(_target), WithJsonSchema({"anyOf": [{"type": "string"}, {"type": "object"}]})]
Offset = Annotated[int, Field(ge=0, description="A reply's next_offset.")]
Before = Annotated[str | None, Field(description="Look at the model just before this feature.")]


class Tool(Input):
    tool: ClassVar[str]
    kind: ClassVar[Literal["read", "document", "write"]] = "read"

    def run(self, workspace: Workspace, watch: Watch) -> Json:
        """The result, without `ok`. PNG bytes go under `image`."""
        raise NotImplementedError


class DocumentTool(Tool):
    document: str

    def ask(self, query: Callable[..., Query[Any]], workspace: Workspace, watch: Watch) -> Json:
        """Hands the other arguments to the worker, in a query that has the same fields."""
        snapshot = workspace.snapshot(self.document, watch)
        arguments = {name: value for name, value in self if name != "document"}
        return {"revision": snapshot.record.revision, **workspace.ask(query(snapshot.log, **arguments), watch)}
