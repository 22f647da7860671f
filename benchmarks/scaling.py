"""How Modello's time and memory grow with the part and with the session: `python -m benchmarks.scaling`."""

import tempfile
import time
from pathlib import Path
from statistics import median

import psutil

from benchmarks import parts
from benchmarks.client import Modello
from modello import command


def seconds(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def megabytes(server):
    process = psutil.Process(server.process.pid)
    return sum(each.memory_info().rss for each in (process, *process.children(recursive=True))) / 2**20


def growth(server, seed):
    def plate(count, offset):
        steps = parts.plate(parts.Sizes.drawn(seed + offset), count)
        return seconds(lambda: server.call("measure", document=server.new(steps)))

    small, large = (median(plate(count, count + round) for round in range(3)) for count in (200, 2000))
    yield "2,000 holes, against 200", f"{large:.2f} s, {large / small:.1f}×", "at most 15×"


def session(server, seed):
    sizes = parts.Sizes.drawn(seed)
    document = server.new([*parts.plate(sizes, 200), parts.hole(sizes, parts.spare_place(sizes)) | {"id": "spare"}])
    calls = {"undo": {}, "redo": {}, "measure": {}, "find": {"select": {"type": "cylinder", "near": [20, 20, 0]}}}
    times = [
        [seconds(lambda t=tool, a=more: server.call(t, document=document, **a)) for tool, more in calls.items()]
        for _ in range(21)
    ]
    for tool, taken in zip(calls, zip(*times, strict=True), strict=True):
        yield f"`{tool}` on the plate, repeated", f"{1000 * median(taken):.1f} ms", "under 10 ms"
    yield "Server and worker, with the plate", f"{megabytes(server):.0f} MB", "under 700 MB"
    marks = {}
    for count in range(1, 2001):
        edit = command("history.edit", feature="spare", input={"diameter": 1 + count / 1000})
        server.call("execute", document=document, commands=[edit])
        if count in (200, 2000):
            marks[count] = megabytes(server)
    yield "Their growth from the 200th to the 2,000th transaction", f"{marks[2000] / marks[200] - 1:.1%}", "under 10%"


def main(seed=1):
    print("| Measure | Result | Target |\n| --- | --- | --- |")
    for measures in (growth, session):
        with tempfile.TemporaryDirectory() as folder, Modello(Path(folder).resolve()) as server:
            server.new(parts.block(parts.Sizes.drawn(seed)))
            for row in measures(server, seed):
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
