"""The main job through a real MCP client: `python examples/demo.py FOLDER` leaves block.modello and block.png there."""

import base64
import os
import sys
from pathlib import Path
from typing import Any

import anyio
from mcp import Client, StdioServerParameters

from modello import command


async def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    arguments = ["-m", "modello", "mcp", "--root", str(folder)]
    async with Client(StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))) as client:
        document = (await client.call_tool("new_document", {"name": "block"})).structured_content["document"]

        async def call(tool: str, ok: bool = True, **arguments: Any) -> Any:
            reply = await client.call_tool(tool, {"document": document, **arguments})
            if reply.is_error == ok:
                sys.exit(f"Unexpected reply from {tool}: {reply.content}")
            return reply.structured_content or reply.content

        await call("execute", commands=[command("feature.block", "base", length=40, width=24, height=20)])
        (edge,) = (await call("find", select={"kind": "edge", "between": ["top", "front"]}))["matches"]
        made = await call("execute", commands=[command("feature.fillet", "round", edges=[edge["name"]], radius=3)])
        print(f"1. Filleted {edge['name']}: volume {made['volume']:.6f}, revision {made['revision']}")

        too_large = command("feature.fillet", edges=[{"between": ["back", "left"]}], radius=30)
        error = (await call("execute", ok=False, commands=[too_large]))["error"]
        now = await call("measure")
        print(f"2. Refused ({error['code']}): {error['message']}")
        print(f"   Still volume {now['volume']:.6f}, revision {now['revision']}")

        square = {"type": "rectangle", "width": 10, "height": 10, "center": [20, 14]}
        sketch = command("sketch.create", "outline", plane="top", entities=[square])
        made = await call(
            "execute", commands=[sketch, command("feature.extrude", "boss", sketch="outline", distance=10)]
        )
        saved = await call("save", path="block.modello", overwrite=True)
        (picture,) = [part for part in await call("render") if part.type == "image"]
        (folder / "block.png").write_bytes(base64.b64decode(picture.data))
        print(f"3. Added a boss: volume {made['volume']:.6f}. Saved {saved['path']} and block.png")
        await call("close_document")


if __name__ == "__main__":
    anyio.run(main, Path(sys.argv[1] if sys.argv[1:] else "out"))
