"""STL export of every STEP file in a folder: Modello's checked one, over MCP, beside a plain CadQuery script.

    python -m benchmarks.meshes FOLDER [--rounds 3] [--angle 0.2]

Only the export is timed, with the part already open. Each round has a new server and script, so nothing is cached.
"""

import argparse
import multiprocessing
import shutil
import statistics
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import trimesh

from benchmarks.client import Modello

TOLERANCE = 0.01  # mm
TIMEOUT = 120  # seconds, for the script, which may crash or hang
IDLE = 0.3  # seconds, in which the worker writes the part to its cache and so leaves the cores free


class Export(NamedTuple):
    seconds: float
    triangles: int
    watertight: bool


def judged(seconds, stl):
    mesh = trimesh.load(stl)
    return Export(seconds, len(mesh.faces), mesh.is_watertight)


def plain(step, stl, angle):
    import cadquery

    part = cadquery.Compound.makeCompound(cadquery.importers.importStep(str(step)).vals())
    began = time.perf_counter()
    part.exportStl(str(stl), TOLERANCE, angle, relative=False)
    return time.perf_counter() - began


def checked(server, step, stl):
    document = server.call("open_document", path=shutil.copyfile(step, stl.with_name(step.name)).name)["document"]
    time.sleep(IDLE)
    began = time.perf_counter()
    server.call("save", document=document, path=stl.name, tolerance=TOLERANCE, overwrite=True)
    seconds = time.perf_counter() - began
    server.call("close_document", document=document, discard=True)
    return seconds


def one_round(steps, angle):
    """For each file our export and the script's, or None where one fails."""
    context = multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as folder, Modello(Path(folder)) as server:
        stl, script = Path(folder) / "part.stl", context.Pool(1)
        for step in steps:
            ours = theirs = None
            try:
                ours = judged(checked(server, step, stl), stl)
            except RuntimeError as error:
                print(f"{step.name}: {error}")
            try:
                theirs = judged(script.apply_async(plain, (step, stl, angle)).get(TIMEOUT), stl)
            except Exception as error:
                print(f"{step.name}: the script failed: {error!r}")
                script.terminate()
                script = context.Pool(1)
            yield ours, theirs
        script.terminate()


def median(exports):
    return all(exports) and exports[0]._replace(seconds=statistics.median(export.seconds for export in exports))


def row(name, ours, theirs):
    cells = [
        f"{e.seconds:.3f} | {e.triangles:,}{'' if e.watertight else ', open'}" if e else "fails | "
        for e in (ours, theirs)
    ]
    ratios = (
        f"{ours.seconds / theirs.seconds:.2f} | {ours.triangles / theirs.triangles:.2f}" if ours and theirs else " | "
    )
    return f"| {name} | {' | '.join(cells)} | {ratios} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--angle", type=float, default=0.2, help="the script's angular tolerance, in radians")
    options = parser.parse_args()
    steps = sorted(path for path in options.folder.rglob("*") if path.suffix.lower() in (".step", ".stp"))
    if not steps:
        parser.error(f"{options.folder} holds no STEP file")
    rounds = [list(one_round(steps, options.angle)) for _ in range(options.rounds)]
    pairs = [[median(side) for side in zip(*tries, strict=True)] for tries in zip(*rounds, strict=True)]

    print(
        "| Part | Modello, s | Triangles | Script, s | Triangles | Time ratio | Triangle ratio |\n" + "| --- " * 7 + "|"
    )
    for step, pair in zip(steps, pairs, strict=True):
        print(row(step.stem, *pair))
    if both := [pair for pair in pairs if all(pair)]:
        totals = (
            Export(sum(e.seconds for e in side), sum(e.triangles for e in side), True)
            for side in zip(*both, strict=True)
        )
        print(row(f"All {len(both)}", *totals))
        for field, what in enumerate(("Time", "Triangle")):
            ratios = [ours[field] / theirs[field] for ours, theirs in both]
            print(f"{what} ratio: median {statistics.median(ratios):.2f}, worst {max(ratios):.2f}")
    closed = [sum(bool(export and export.watertight) for export in side) for side in zip(*pairs, strict=True)]
    print(f"Watertight, of {len(steps)}: Modello {closed[0]}, the script {closed[1]}")


if __name__ == "__main__":
    main()
