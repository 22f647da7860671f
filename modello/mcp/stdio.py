"""Runs the server on standard input and output."""

import gc
import os
from collections.abc import Sequence
from pathlib import Path


def serve(roots: Sequence[Path], read_only: bool, timeout: float) -> None:
    # From here on, a stray print goes to standard error and cannot corrupt the protocol.
    wire = os.fdopen(os.dup(1), "w", encoding="utf-8", newline="\n")
    os.dup2(2, 1)
    gc.disable()  # imports make only lasting objects, and collecting among them is a fifth of the launch
    import anyio
    from mcp.server.stdio import stdio_server

    from modello.kernel.features.registry import prepared_commands
    from modello.kernel.workspace.workspace import Workspace
    from modello.mcp.server import create

    async def run() -> None:
        async with stdio_server(stdout=anyio.wrap_file(wire)) as (requests, replies):
            await server.run(requests, replies, server.create_initialization_options())

    with Workspace(roots, author="ai", confined=True, read_only=read_only, timeout=timeout) as workspace:
        server = create(workspace)
        # OpenCascade takes longer to load than all of this, so the time is free.
        all(workspace.worker.is_loading for _ in prepared_commands())
        gc.freeze()
        gc.enable()
        anyio.run(run)
