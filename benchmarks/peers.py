"""Times Modello beside build123d-mcp, a CadQuery script and FreeCAD. Run it with `make bench`."""

import argparse
import os
import shutil
import tempfile
import time
from collections import defaultdict
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks import contestants, scaling
from benchmarks.parts import Sizes

JOBS = {  # the title, and how many times faster than build123d-mcp Modello should be
    "launch": ("Launch, to the filleted block measured", 2),
    "enclosure": ("Enclosure: build, validate, measure", 2),
    "vents": ("Change its number of vents: validate, measure", 4),
    "plate": ("Plate with 200 holes, each its own feature, measured", 2),
    "hole": ("One more hole in it, measured", 5),
    "reopen": ("Open that plate in another running server, measured", 10),
    "render enclosure": ("Render the enclosure", 10),
    "render plate": ("Render the plate", 10),
    "stl": ("Export the plate to STL", 10),
    "step": ("Open the STEP file and measure it", 2),
}
_PAUSE = 0.5  # seconds between jobs, so that nobody's clean-up runs in another's time


def timed(contestant, sizes, step):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        jobs = contestant(sizes, folder, step and Path(shutil.copy(step, folder)).name)
        start = time.perf_counter()
        for finished in jobs:
            if finished:
                yield finished[0], time.perf_counter() - start, finished[1]
            time.sleep(_PAUSE)
            start = time.perf_counter()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", default=".venv-peer/bin/build123d-mcp")
    parser.add_argument("--step", help="a large STEP file, such as NIST's CTC-02")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    field = {
        "Modello": contestants.modello,
        "build123d-mcp": partial(contestants.peer, os.path.abspath(options.peer)),
        "CadQuery script": partial(contestants.script, "cadquery", None),
    }
    if freecad := shutil.which("freecadcmd") or shutil.which("FreeCADCmd"):
        field["FreeCAD script"] = partial(contestants.script, "freecad", freecad)
    seconds = defaultdict(list)
    for seed in range(options.seed, options.seed + options.rounds):
        volumes = {}
        for name, contestant in field.items():
            for job, taken, volume in timed(contestant, Sizes.drawn(seed), options.step):
                seconds[name, job].append(taken)
                agreed = volumes.setdefault(job, volume)
                assert volume is None or abs(volume - agreed) < 1e-4 * agreed, f"{name}, {job}: {volume}, not {agreed}"
    print(f"| Job | {' | '.join(field)} | Ratio to build123d-mcp | Target |\n" + "| --- " * (len(field) + 3) + "|")
    for job, (title, target) in JOBS.items():
        if ours := seconds["Modello", job]:
            cells = [f"{median(seconds[name, job]):.3f} s" if seconds[name, job] else "" for name in field]
            ratio = median(theirs / mine for theirs, mine in zip(seconds["build123d-mcp", job], ours, strict=True))
            print(
                f"| {title} | {' | '.join(cells)} | {ratio:.1f}× | {target}×{'' if ratio >= target else ', missed'} |"
            )
    print(flush=True)
    scaling.main(options.seed)


if __name__ == "__main__":
    main()
