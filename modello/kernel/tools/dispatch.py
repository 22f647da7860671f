"""The one door to the tools, for every front end."""

import contextlib
import importlib
import math
import pkgutil
import time
import traceback
from functools import cache
from typing import Any

from modello.kernel import tools as package
from modello.kernel.base.abridging import abridged
from modello.kernel.base.errors import Json, ModelloError, did_you_mean, quoted
from modello.kernel.document.validation import check_plain, validate
from modello.kernel.tools.arguments import without_blanks
from modello.kernel.tools.base import Tool
from modello.kernel.workspace.worker import Watch
from modello.kernel.workspace.workspace import Workspace

_NOTICE_BYTES = 2500
_INTERNAL = ("suggestion", "missing", "fatal", "journal_reset", "deleted", "whole", "alternatives", "rivals")


@cache
def _all_tools() -> dict[str, type[Tool]]:
    modules = [importlib.import_module(f"{package.__name__}.{m.name}") for m in pkgutil.iter_modules(package.__path__)]
    found = [value for module in modules for value in vars(module).values() if isinstance(value, type)]
    tools = {tool.tool: tool for tool in found if issubclass(tool, Tool) and "tool" in vars(tool)}
    return dict(sorted(tools.items(), key=lambda item: (("document", "write", "read").index(item[1].kind), item[0])))


def tools(read_only: bool = False) -> dict[str, type[Tool]]:
    return {name: tool for name, tool in _all_tools().items() if not (read_only and tool.kind == "write")}


def no_such_tool(workspace: Workspace, name: str) -> ModelloError:
    cause = " This server is read-only." if name in tools() else did_you_mean(name, tools(workspace.read_only))
    return ModelloError("invalid_input", f"There is no tool {quoted(name)}.{cause}")


def run(workspace: Workspace, name: str, arguments: Json, watch: Watch | None = None) -> Json:
    """The result, or a `ModelloError`."""
    offered = tools(workspace.read_only)
    if name not in offered:
        raise no_such_tool(workspace, name)
    given = {key: value for key, value in arguments.items() if value is not None and value != ""}
    check_plain({key: value for key, value in given.items() if key != "commands"})
    given = {key: value if key == "commands" else without_blanks(value) for key, value in given.items()}
    tool, watch = validate(offered[name], given, subject=name), watch or Watch()
    watch.deadline = time.monotonic() + workspace.worker.timeout

    def notices(handle: str | None) -> Json:
        return {"notices": found} if (found := workspace.take_notices(handle, _NOTICE_BYTES)) else {}

    try:
        try:
            result = tool.run(workspace, watch)
        except ModelloError as error:
            if not error.details.get("journal_reset"):
                raise
            result = tool.run(workspace, watch)
    except ModelloError as error:
        raise error.with_details(**notices(given.get("document"))) from None
    finally:
        watch.deadline = math.inf
    handle = given.get("document") or result.get("document")
    workspace.tell(handle, result.pop("notices", ()))
    return result | notices(handle)


def call(workspace: Workspace, name: str, arguments: Json, watch: Watch | None = None) -> Json:
    """The reply as the contract has it, with `ok`, for a success and a failure alike."""
    try:
        return {"ok": True} | run(workspace, name, arguments, watch)
    except ModelloError as error:
        refusal = error
    except MemoryError:
        refusal = ModelloError("limit_exceeded", "There was not enough memory for this call.")
    except Exception as error:
        traceback.print_exc()
        refusal = ModelloError(
            "kernel_crashed", f"Modello failed with an internal {type(error).__name__}: {error!s:.200}"
        )
    return {"ok": False} | _revision(workspace, arguments.get("document")) | {"error": public(refusal)}


def public(error: ModelloError) -> Json:
    shown = {key: value for key, value in error.to_json().items() if key not in _INTERNAL and value != []}
    return {
        key: value if key == "fix" else abridged(value, 5200 if key == "candidates" else 2500)
        for key, value in shown.items()
    }


def _revision(workspace: Workspace, handle: Any) -> Json:
    with contextlib.suppress(ModelloError):
        if isinstance(handle, str) and handle.isascii():
            return {"revision": workspace.record(handle).revision}
    return {}
