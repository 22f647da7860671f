"""The kernel's tools as MCP tools."""

import base64
import contextlib
import itertools
import json
from importlib.metadata import version
from typing import Any

import anyio
import anyio.from_thread
import anyio.to_thread
from mcp import MCPError, types
from mcp.server import Server

from modello.kernel.base.errors import Json
from modello.kernel.features.manual import schema_of
from modello.kernel.tools import dispatch
from modello.kernel.tools.base import Tool
from modello.kernel.workspace.worker import Watch
from modello.kernel.workspace.workspace import Workspace
from modello.mcp import guidance

_CLIENTS_OWN = {"wait_for_previous"}  # Gemini CLI adds this argument to every tool


def create(workspace: Workspace) -> Server:
    async def list_tools(context: Any, params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_listed(tool) for tool in dispatch.tools(workspace.read_only).values()])

    async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        if params.name not in dispatch.tools():
            raise MCPError(types.INVALID_PARAMS, dispatch.no_such_tool(workspace, params.name).message)
        ticks = itertools.count(1)

        def progress(done: int, total: int, text: str) -> None:
            # Progress must rise with every report, also while one feature takes long.
            with contextlib.suppress(Exception):
                counted = f"{text} ({done + 1} of {total})" if done < total else text
                anyio.from_thread.run(context.session.report_progress, next(ticks), None, counted)

        watch = Watch(progress)
        arguments = {name: value for name, value in (params.arguments or {}).items() if name not in _CLIENTS_OWN}
        try:
            reply = await anyio.to_thread.run_sync(
                dispatch.call, workspace, params.name, arguments, watch, abandon_on_cancel=True
            )
        finally:
            watch.cancel.set()
        return _result(reply)

    return Server(
        "modello",
        version=version("modello-cad"),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        **guidance.options(),
    )


def _listed(tool: type[Tool]) -> types.Tool:
    hints = types.ToolAnnotations(
        read_only_hint=tool.kind == "read",
        destructive_hint=tool.kind == "write" or tool.tool == "close_document",
        open_world_hint=False,
    )
    return types.Tool(
        name=tool.tool,
        description=" ".join((tool.__doc__ or "").split()),
        input_schema=schema_of(tool),
        annotations=hints,
    )


def _result(reply: Json) -> types.CallToolResult:
    image = reply.pop("image", None)
    text = types.TextContent(type="text", text=json.dumps(reply, ensure_ascii=False, separators=(",", ":")))
    if image is None:
        return types.CallToolResult(content=[text], structured_content=reply, is_error=not reply["ok"])
    # Some clients drop all content when there is structured content, and the picture with it.
    picture = types.ImageContent(type="image", data=base64.b64encode(image).decode(), mime_type="image/png")
    return types.CallToolResult(content=[text, picture])
