"""The subcommand that builds many variants."""

from pathlib import Path
from typing import Annotated

import typer

from modello.cli.common import AsJson, Overwrite, Timeout, print_json, reported, show
from modello.kernel.base.limits import TIMEOUT


def batch(
    file: Annotated[Path, typer.Argument(help="A .modello file with parameters.")],
    table: Annotated[Path, typer.Argument(help="A CSV table: a column for each parameter, and optionally `name`.")],
    out: Annotated[Path, typer.Option(help="The folder for the variants and results.csv.")],
    formats: Annotated[
        list[str] | None, typer.Option("--format", help="step (default), stl, 3mf, glb, modello…")
    ] = None,
    jobs: Annotated[int | None, typer.Option(min=1, help="Default: one for each core.")] = None,
    scheduler: Annotated[str | None, typer.Option(help="Run on the Dask cluster at this address.")] = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
    timeout: Timeout = TIMEOUT,
) -> None:
    """Build and export one variant for each row of a table. Run it again to resume."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from modello.kernel.batch.runner import run_batch

    console = Console(stderr=True)
    with reported(as_json), Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=console) as bar:
        task = bar.add_task("Variants", total=None)

        def progress(done: int, total: int) -> None:
            bar.update(task, completed=done, total=total)
            if not console.is_terminal and done % (total // 20 + 1) == 0:
                typer.echo(f"{done} of {total}", err=True)

        summary = run_batch(file, table, out, formats or ["step"], jobs, scheduler, overwrite, timeout, progress)
    if as_json:
        print_json({"ok": not summary["failed"]} | summary)
    else:
        show(summary, False)
    raise typer.Exit(1 if summary["failed"] else 0)
