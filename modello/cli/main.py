"""Gathers the subcommands."""

from typing import Annotated

import typer

from modello.cli import batch, parts, review, serving

cli = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"modello {version('modello-cad')}")
        raise typer.Exit


@cli.callback()
def main(version: Annotated[bool, typer.Option("--version", callback=_print_version, is_eager=True)] = False) -> None:
    """Parametric CAD for an AI to drive."""


for command in (
    serving.mcp, serving.app, serving.config, parts.run, parts.measure, parts.render, parts.export,
    review.check, review.diff, review.gaps, batch.batch, serving.call,
):  # fmt: skip
    cli.command()(command)
