"""Times the tools on whole parts with an empty cache: `python -m benchmarks.tools [FILE]...`, else the examples."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks import parts
from benchmarks.client import Modello
from benchmarks.scaling import seconds
from modello import command

COLUMNS = ["open", "edit", "compare", "find", "inspect", "check", "thin walls", "render", "STL", "STEP", "CLI measure"]


def timings(server, folder, name):
    opened = {}
    yield seconds(lambda: opened.update(server.call("open_document", path=name)))

    def timed(tool, **arguments):
        return seconds(lambda: server.raw(tool, document=opened["document"], **arguments))

    state = server.call("get_document", document=opened["document"])
    first = next(iter(state["parameters"].items()), None)
    wider = command("feature.resize_hole", faces=[{"kind": "hole", "near": [1e3, 2e3, 3e3]}], diameter=5)
    yield timed(
        "execute",
        commands=[command("parameter.set", name=first[0], value=first[1]["value"] * 1.05) if first else wider],
    )
    yield timed("compare", revision=0)
    yield timed("find", select={"kind": "edge"})
    yield timed("inspect", target=state["bodies"][0]["name"])
    yield timed("check")
    yield timed("check", min_wall=0.8)
    yield timed("render")
    yield timed("save", path=f"{name}.stl")
    yield timed("save", path=f"{name}.step")
    measure, home = [sys.executable, "-m", "modello", "measure", name], {"MODELLO_HOME": str(folder / "home")}
    yield seconds(lambda: subprocess.run(measure, cwd=folder, env=os.environ | home, capture_output=True, check=True))


def main(files):
    print(f"| Part | {' | '.join(COLUMNS)} |\n" + "| --- " * (len(COLUMNS) + 1) + "|")
    with tempfile.TemporaryDirectory() as name, Modello(folder := Path(name).resolve()) as server:
        server.new(parts.block(parts.Sizes.drawn(0)))
        for file in files:
            shutil.copy(file, folder)
            print(f"| {file.stem} | {' | '.join(f'{t:.2f}' for t in timings(server, folder, file.name))} |", flush=True)


if __name__ == "__main__":
    main(list(map(Path, sys.argv[1:])) or sorted(Path("examples").glob("*.modello")))
