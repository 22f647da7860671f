"""What the subcommands share: options, opening a file, and printing."""

import contextlib
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from modello.kernel.base.errors import Json, ModelloError
from modello.kernel.base.limits import TIMEOUT
from modello.kernel.tools import dispatch
from modello.kernel.workspace import files
from modello.kernel.workspace.workspace import Workspace

Part = Annotated[Path, typer.Argument(help="A .modello file, or a STEP, IGES or BREP file.", show_default=False)]
AsJson = Annotated[bool, typer.Option("--json", help="Print the reply as JSON.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace a file that exists.")]
Timeout = Annotated[float, typer.Option(min=1e-6, max=1e6, help="Seconds that one call may take.")]


@contextlib.contextmanager
def reported(as_json: bool = False) -> Iterator[None]:
    """Prints a refusal, and exits with status 1."""
    try:
        yield
    except ModelloError as error:
        if as_json:
            print_json({"ok": False, "error": dispatch.public(error)})
        else:
            details = {
                k: v for k, v in dispatch.public(error).items() if k in ("step", "feature", "fix") and v is not None
            }
            typer.echo("\n".join([f"Error ({error.code}): {_printable(error.message)}", *_lines(details)]), err=True)
        raise typer.Exit(1) from None


@contextlib.contextmanager
def private_workspace(as_json: bool = False, timeout: float = TIMEOUT) -> Iterator[Workspace]:
    """Sees files as they are saved, whatever other programs have open, and leaves nothing in the journal."""
    with reported(as_json), Workspace([Path.cwd()], shared=False, timeout=timeout) as workspace:
        yield workspace


def run_on(workspace: Workspace, file: Path, tool: str, **arguments: Any) -> Json:
    opened = dispatch.run(workspace, "open_document", {"path": str(file)})
    result = dispatch.run(workspace, tool, {"document": opened["document"], **arguments})
    told = [*opened.get("notices", ()), *result.get("notices", ()), *workspace.take_notices(opened["document"])]
    result |= {"notices": told} if told else {}
    return {key: value for key, value in result.items() if key != "revision"}


def read_json(text: str | bytes, subject: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ModelloError("invalid_input", f"{subject} is not valid JSON: {error}.") from None


def read_input(path: Path) -> bytes:
    return sys.stdin.buffer.read() if str(path) == "-" else files.read(path)


def write_picture(result: Json, path: Path, overwrite: bool) -> Json:
    """Moves a result's picture to a file."""
    if path.suffix.lower() != ".png":
        raise ModelloError("file_error", f"A picture is a PNG, so {path.name} must end in .png.")
    files.check_free(path, overwrite)
    files.write(path.resolve(), result["image"])
    return {key: value for key, value in result.items() if key != "image"} | {"path": str(path)}


def print_json(value: Any) -> None:
    typer.echo(json.dumps(value, indent=2))


def show(result: Json, as_json: bool) -> None:
    """A model that builds only in part is shown, but exits with status 1."""
    if as_json:
        print_json({"ok": True} | result)
    else:
        typer.echo("\n".join(_lines(result)))
    if result.get("problems"):
        raise typer.Exit(1)


def _lines(result: Json) -> Iterator[str]:
    for key, value in result.items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            yield from (f"{key}:", *(f"  {_text(item)}" for item in value))
        else:
            yield f"{key}: {json.dumps(value) if key == 'fix' else _text(value)}"


def _text(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{_printable(key)} {_text(item)}" for key, item in value.items())
    if isinstance(value, list):
        return f"[{', '.join(map(_text, value))}]"
    return f"{value:.6f}".rstrip("0").rstrip(".") if isinstance(value, float) else _printable(str(value))


def _printable(text: str) -> str:
    """A file's text must not be able to steer the terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)
