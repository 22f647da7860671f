"""Subcommands that build, measure, draw and export one part."""

from pathlib import Path
from typing import Annotated

import typer

from modello.cli.common import (
    AsJson,
    Overwrite,
    Part,
    Timeout,
    private_workspace,
    read_input,
    read_json,
    run_on,
    show,
    write_picture,
)
from modello.kernel.base.limits import TIMEOUT
from modello.kernel.tools import dispatch

ReferenceOption = Annotated[str | None, typer.Option(help="A name, a side word or a selector as JSON.")]
SectionOption = Annotated[str | None, typer.Option(help="X, Y or Z for the middle, or a plane.")]
BodiesOption = Annotated[list[str] | None, typer.Option(help="Only this body. Repeat for more.")]


def run(
    commands: Annotated[Path, typer.Argument(help="A JSON list of commands, or - for standard input.")],
    output: Annotated[Path | None, typer.Option("--output", "-o", help="A .modello file, or an export.")] = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
    timeout: Timeout = TIMEOUT,
) -> None:
    """Build a new part from commands."""
    with private_workspace(as_json, timeout) as workspace:
        steps = read_json(read_input(commands), commands.name)
        if isinstance(steps, dict) and "commands" in steps:
            steps = steps["commands"]
        document = {"document": dispatch.run(workspace, "new_document", {})["document"]}
        result = dispatch.run(workspace, "execute", document | {"commands": steps})
        if output:
            result |= dispatch.run(workspace, "save", document | {"path": str(output), "overwrite": overwrite})
        show(result if as_json else {k: v for k, v in result.items() if k in ("volume", "bodies", "path")}, as_json)


def measure(
    file: Part,
    of: ReferenceOption = None,
    to: ReferenceOption = None,
    section: SectionOption = None,
    inertia: Annotated[bool, typer.Option("--inertia")] = False,
    as_json: AsJson = False,
    timeout: Timeout = TIMEOUT,
) -> None:
    """Print exact volume, area, box, mass and distances."""
    with private_workspace(as_json, timeout) as workspace:
        show(run_on(workspace, file, "measure", of=of, to=to, section=section, inertia=inertia), as_json)


def render(
    file: Part,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Default: the file's name with .png.")] = None,
    view: Annotated[list[str] | None, typer.Option(help="iso, top, front… Repeat for more.")] = None,
    highlight: Annotated[list[str] | None, typer.Option(help="What to colour and label.")] = None,
    section: SectionOption = None,
    zoom: ReferenceOption = None,
    body: BodiesOption = None,
    hidden_lines: Annotated[bool, typer.Option("--hidden-lines", help="Draw them too, dashed.")] = False,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
    timeout: Timeout = TIMEOUT,
) -> None:
    """Draw a part as a PNG."""
    with private_workspace(as_json, timeout) as workspace:
        options = {"highlight": highlight, "section": section, "zoom": zoom, "hidden_lines": hidden_lines}
        result = run_on(workspace, file, "render", views=view, body=body, **options)
        show(write_picture(result, output or file.with_suffix(".png"), overwrite), as_json)


def export(
    file: Part,
    target: Annotated[Path | None, typer.Argument(help=".step, .iges, .brep, .stl, .3mf, .glb, .dxf or .svg")] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="The same as TARGET.")] = None,
    body: BodiesOption = None,
    of: Annotated[str | None, typer.Option(help="For DXF and SVG: a sketch or a flat face.")] = None,
    section: SectionOption = None,
    tolerance: Annotated[float | None, typer.Option(help="For meshes: the chord tolerance in mm.")] = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
    timeout: Timeout = TIMEOUT,
) -> None:
    """Write a part in another format."""
    if (target is None) == (output is None):
        raise typer.BadParameter("Give one file to write, such as part.step.")
    options = {"body": body, "of": of, "section": section, "tolerance": tolerance, "overwrite": overwrite}
    with private_workspace(as_json, timeout) as workspace:
        result = run_on(workspace, file, "save", path=str(target or output), **options)
        show({key: value for key, value in result.items() if key != "saved"}, as_json)
