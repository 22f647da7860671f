"""Subcommands for whoever reviews parts: in a terminal, or in CI."""

from pathlib import Path
from typing import Annotated

import typer

from modello.cli.common import (
    AsJson,
    Overwrite,
    Part,
    Timeout,
    print_json,
    private_workspace,
    reported,
    show,
    write_picture,
)
from modello.kernel.base.errors import Json
from modello.kernel.base.limits import TIMEOUT
from modello.kernel.tools import review_folder
from modello.kernel.tools.review_packet import log_in, packet
from modello.kernel.workspace.worker import Watch

Limit = Annotated[str | None, typer.Option(metavar="NUMBER", show_default=False)]


def check(
    path: Annotated[Path, typer.Argument(help="A .modello or CAD file, or a folder of documents.")],
    min_wall: Limit = None,
    min_clearance: Limit = None,
    max_overhang: Limit = None,
    as_json: AsJson = False,
    timeout: Timeout = TIMEOUT,
) -> None:
    """Check a part, or list a folder's documents with the most urgent first. Exits with 1 unless it passes."""
    limits = {"min_wall": min_wall, "min_clearance": min_clearance, "max_overhang": max_overhang}
    with private_workspace(as_json, timeout) as workspace:
        if not path.is_dir():
            result = review_folder.check_file(workspace, path, **limits)
            show(result if as_json else _filled(result), as_json)
        else:
            result = review_folder.check_folder(workspace, path, **limits)
            if as_json:
                show(result, as_json)
            else:
                _list_documents(result["documents"])
    raise typer.Exit(0 if result["passed"] else 1)


def diff(
    old: Part,
    new: Part,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Draw the change in this PNG.")] = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
    timeout: Timeout = TIMEOUT,
) -> None:
    """Print what changed between two parts: features, parameters, material and requirements."""
    with private_workspace(as_json, timeout) as workspace:
        before, after = (log_in(workspace, path, Watch()) for path in (old, new))
        result = packet(workspace, before, after, Watch(), draw=output is not None)
        result["notices"] = workspace.take_notices(None)
        if output and "image" in result:
            result = write_picture(result, output, overwrite)
        show(result if as_json else _filled(result), as_json)
    raise typer.Exit(1 if result["volume_added"] is None else 0)


def gaps(folder: Annotated[Path, typer.Argument(help="A folder of documents.")], as_json: AsJson = False) -> None:
    """Print, as Markdown, the capabilities that were found missing in a folder's documents."""
    with reported(as_json):
        found = review_folder.gaps(folder)
    if as_json:
        print_json({"ok": True} | found)
    else:
        typer.echo(review_folder.as_markdown(found))


def _filled(result: Json) -> Json:
    return {key: value for key, value in result.items() if value != []}


def _list_documents(documents: list[Json]) -> None:
    for document in documents:
        show({document["status"]: document["path"]}, as_json=False)
        for question in document["open_questions"]:
            show({"  question": question["text"]}, as_json=False)
        for notice in document.get("notices", ()):
            show({"  notice": notice}, as_json=False)
        for problem in document["problems"]:
            show({f"  {problem['code']}": problem["message"]}, as_json=False)
    if not documents:
        typer.echo("There are no documents.")
