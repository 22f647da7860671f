"""The long run. Each finding is a line of JSON; `--seed S --transactions 1` runs its document again."""

import argparse
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import count
from pathlib import Path

from tests.fuzz import campaign
from tests.fuzz.campaign import FAULTS, LAWS, SETBACKS, Tally
from tests.fuzz.laws import search

_SEARCHES = ("shadow", "laws", "properties")
_ENOUGH_FOR_EVERY_COMMAND = 1000


def share(options, name, index):
    run = campaign.campaign if name == "shadow" else partial(search.campaign, laws=options.laws)
    with tempfile.TemporaryDirectory() as folder:
        seeds, transactions = count(options.seed + index, options.servers), options.transactions / options.servers
        limits = options.timeout, FAULTS + SETBACKS, options.seconds
        return run(Path(folder).resolve(), seeds, transactions, *limits, options.source)


def searched(options, name):
    """Whether it found a fault."""
    if name == "properties":  # the tests that draw their cases, with more of them
        command = [sys.executable, "-m", "pytest", "--quiet", f"--numprocesses={options.servers}"]
        return subprocess.run(command, env=os.environ | {"MODELLO_LONG_SEARCH": "1"}).returncode != 0
    total = Tally()
    with ProcessPoolExecutor(options.servers) as pool:
        for tally in pool.map(partial(share, options, name), range(options.servers)):
            for what, counts in tally.counts.items():
                total.counts[what] += counts
    print(total.summary())
    missed = search.never_built(total) if name == "laws" and options.transactions >= _ENOUGH_FOR_EVERY_COMMAND else []
    if missed:
        print("never built:", *missed)
    return any(map(total.total, FAULTS)) or bool(missed)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--search", nargs="+", choices=_SEARCHES, default=_SEARCHES)
    parser.add_argument("--laws", nargs="+", choices=LAWS, default=LAWS)
    parser.add_argument("--transactions", type=int, default=5000, help="of each search")
    parser.add_argument("--seed", type=int, default=0, help="of the first document")
    parser.add_argument("--servers", type=int, default=1)
    parser.add_argument("--timeout", type=float, default=10, help="seconds for one call")
    parser.add_argument("--seconds", type=float, default=float("inf"), help="after which no document is begun")
    parser.add_argument(
        "--source", type=lambda path: Path(path).resolve(), help="a checkout of another version to test"
    )
    options = parser.parse_args()
    return sum(searched(options, name) for name in options.search) > 0


if __name__ == "__main__":
    sys.exit(main())
