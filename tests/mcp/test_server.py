"""The server over real stdio, with the SDK's own client."""

import json
import os
import re
import subprocess
import sys

import anyio
import pytest
from mcp import Client, MCPError, StdioServerParameters

from tests.support import CORNER, block, cmd, exactly

WRITE = {"execute", "undo", "redo", "save"}


def served(root, *flags, **options):
    arguments = ["-m", "modello", "mcp", "--root", str(root), *flags]
    return Client(StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ)), **options)


@pytest.mark.parametrize("options", [{}, {"mode": "legacy"}], ids=["current", "legacy"])
def test_the_main_job(tmp_path, options):
    async def job():
        async with served(tmp_path, **options) as client:
            tools = (await client.list_tools()).tools
            seen = json.dumps([[tool.name, tool.description, tool.input_schema] for tool in tools])
            assert len(tools) == 17 and len(seen) < 15_000 and "$ref" not in seen and "prefixItems" not in seen
            assert sum(tool.annotations.read_only_hint for tool in tools) == 10
            document = (await client.call_tool("new_document", {"wait_for_previous": True})).structured_content[
                "document"
            ]

            async def execute(*commands):
                return await client.call_tool("execute", {"document": document, "commands": list(commands)})

            made = await execute(block(40, 24, 20), cmd("fillet", edges=[{"between": ["top", "front"]}], radius=3))
            assert made.structured_content["volume"] == exactly(19200 - 360 * CORNER)
            failed = await execute(cmd("fillet", edges=["base.back|base.left"], radius=30))
            assert failed.is_error and json.loads(failed.content[0].text) == failed.structured_content
            assert failed.structured_content["revision"] == 1
            picture = await client.call_tool("render", {"document": document})
            assert [part.type for part in picture.content] == ["text", "image"] and picture.structured_content is None

    anyio.run(job)


def test_progress_arrives_and_a_cancelled_call_changes_nothing(tmp_path):
    slow = [block(40, 24, 20), *(cmd("sphere", radius=1, origin=[1 + 0.12 * i, 12, 20]) for i in range(300))]

    async def job():
        async with served(tmp_path) as client:
            document = (await client.call_tool("new_document", {})).structured_content["document"]
            with anyio.CancelScope() as scope:

                async def on_progress(*_):
                    scope.cancel()

                await client.call_tool(
                    "execute", {"document": document, "commands": slow}, progress_callback=on_progress
                )
            assert scope.cancelled_caught
            after = await client.call_tool("execute", {"document": document, "commands": [block(1, 2, 3)]})
            assert (after.structured_content["revision"], after.structured_content["volume"]) == (1, exactly(6))

    anyio.run(job)


def test_read_only_leaves_thirteen(tmp_path):
    async def job():
        async with served(tmp_path, "--read-only") as client:
            names = {tool.name for tool in (await client.list_tools()).tools}
            assert len(names) == 13 and not names & WRITE
            assert (await client.call_tool("undo", {"document": "any"})).is_error

    anyio.run(job)


def test_a_front_end_never_loads_opencascade():
    script = (
        "import sys, modello.mcp.server, modello.cli.main;"
        "from modello.kernel.features import registry, manual; from modello.kernel.tools import dispatch;"
        "[manual.describe(c) for c in registry.commands().values()]; dispatch.tools();"
        "print(sorted({'OCP', 'cadquery', 'scipy'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.strip() == "[]"


def test_it_suits_what_real_clients_send_and_accept(tmp_path):
    async def job():
        async with served(tmp_path) as client:
            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            listed = json.dumps([tool.input_schema for tool in tools.values()])
            assert "exclusiveM" not in listed and '{"type": "object"}' not in listed
            assert max(map(int, re.findall(r"\d+", listed))) < 2**31
            assert all(tools[name].annotations.destructive_hint for name in WRITE)
            with pytest.raises(MCPError, match="Did you mean measure"):
                await client.call_tool("mesure", {})
            document = {
                "document": (await client.call_tool("new_document", {"name": ""})).structured_content["document"]
            }
            for height in (1, 2, 3):
                step = block(10, 10, height, operation="", body="") | {"id": "", "before": ""}
                await client.call_tool("execute", document | {"commands": [step], "request_id": ""})
            for _ in range(2):
                await client.call_tool("undo", document | {"request_id": ""})
            measured = await client.call_tool("measure", document | {"of": "", "to": "", "before": ""})
            assert measured.structured_content["volume"] == exactly(100)
            far = await client.call_tool("compare", document | {"revision": 10**30})
            assert far.structured_content["error"]["code"] == "invalid_input"

    anyio.run(job)
