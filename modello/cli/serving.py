"""Subcommands that offer the tools to others."""

import base64
import enum
import json
import os
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import typer

from modello.cli.common import Overwrite, Timeout, print_json, read_input, read_json, reported, write_picture
from modello.kernel.base.errors import ModelloError
from modello.kernel.base.limits import TIMEOUT
from modello.kernel.tools import dispatch
from modello.kernel.workspace.folders import default_root, folder_variables
from modello.kernel.workspace.workspace import Workspace

RootsOption = Annotated[
    list[Path] | None, typer.Option(help="A folder whose files may be used. Default: the working one.")
]
ReadOnly = Annotated[bool, typer.Option("--read-only", help="Leave out the four write tools.")]


def mcp(root: RootsOption = None, read_only: ReadOnly = False, timeout: Timeout = TIMEOUT) -> None:
    """Serve the 17 tools to an AI over stdio."""
    from modello.mcp.stdio import serve

    with reported():
        serve(root or [], read_only, timeout)


def app(file: Annotated[Path | None, typer.Argument(help="A file to open.")] = None) -> None:
    """Open the desktop app."""
    from modello.app.launch import run

    raise typer.Exit(run(file))


def call(
    tool: Annotated[str, typer.Argument(help="One of the 17 tools.")],
    arguments: Annotated[str, typer.Argument(metavar="[JSON]", help="Its arguments, or - for standard input.")] = "{}",
    root: RootsOption = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Write a picture here, not as base64.")] = None,
    overwrite: Overwrite = False,
    timeout: Timeout = TIMEOUT,
) -> None:
    """Call one tool and print its reply. A handle stays valid from call to call."""
    with reported(as_json=True), Workspace(root or [], confined=True, timeout=timeout) as workspace:
        given = read_json(read_input(Path("-")) if arguments == "-" else arguments, "The argument")
        if not isinstance(given, dict):
            raise ModelloError("invalid_input", 'The arguments must be a JSON object, such as {"document": "doc-1"}.')
        reply = dispatch.call(workspace, tool, given)
        if "image" in reply:
            reply = (
                write_picture(reply, output, overwrite)
                if output
                else reply | {"image": base64.b64encode(reply["image"]).decode()}
            )
        print_json(reply)
    raise typer.Exit(0 if reply["ok"] else 1)


class Client(enum.StrEnum):
    CLAUDE_CODE = "claude-code"
    CLAUDE_DESKTOP = "claude-desktop"
    CURSOR = "cursor"
    VSCODE = "vscode"
    CODEX = "codex"


_PLACES = {
    Client.CLAUDE_CODE: "Run this in a terminal:",
    Client.CLAUDE_DESKTOP: "Merge this into claude_desktop_config.json (Settings › Developer › Edit Config):",
    Client.CURSOR: "Merge this into .cursor/mcp.json:",
    Client.VSCODE: "Merge this into .vscode/mcp.json:",
    Client.CODEX: "Add this to ~/.codex/config.toml:",
}


def config(
    client: Annotated[Client, typer.Argument(case_sensitive=False)],
    root: RootsOption = None,
    read_only: ReadOnly = False,
) -> None:
    """Print the set-up for an MCP client."""
    # Full paths, since clients start servers with their own PATH and working folder.
    roots = [word for folder in root or [default_root()] for word in ("--root", str(folder.resolve()))]
    arguments = ["-P", "-m", "modello", "mcp", *roots, *["--read-only"] * read_only]
    # Clients pass on few variables, and a server without these would use a journal of its own.
    variables = folder_variables()
    server = {"command": sys.executable, "args": arguments} | ({"env": variables} if variables else {})
    typer.echo(_PLACES[client], err=True)
    if client is Client.CLAUDE_CODE:
        options = [word for name, value in variables.items() for word in ("--env", f"{name}={value}")]
        words = ["claude", "mcp", "add", "modello", *options, "--", sys.executable, *arguments]
        typer.echo(subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words))
    elif client is Client.CODEX:
        settings = {"command": sys.executable, "args": arguments} | {f"env.{k}": v for k, v in variables.items()}
        lines = (f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in settings.items())
        typer.echo("\n".join(["[mcp_servers.modello]", *lines]))
    elif client is Client.VSCODE:
        print_json({"servers": {"modello": {"type": "stdio", **server}}})
    else:
        print_json({"mcpServers": {"modello": server}})
