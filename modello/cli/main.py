from pathlib import Path
from typing import Annotated

import typer

from modello.kernel.limits import TIMEOUT

cli = typer.Typer(no_args_is_help=True, add_completion=False)


@cli.callback()
def main() -> None:
    """Parametric CAD for an AI to drive."""


@cli.command()
def mcp(
    root: Annotated[list[Path] | None, typer.Option(help="A folder that the server may use. Repeat for more.")] = None,
    read_only: Annotated[bool, typer.Option("--read-only", help="Leave out the four write tools.")] = False,
    timeout: Annotated[float, typer.Option(min=0.01, help="Seconds that one call may take.")] = TIMEOUT,
) -> None:
    """Serve the 17 tools over stdio."""
    from modello.mcp.stdio import serve

    serve(root or [], read_only, timeout)
