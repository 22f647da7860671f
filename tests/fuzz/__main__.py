"""The long run. Each finding is a line of JSON; `--seed S --transactions 1` runs its document again."""

import argparse
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from itertools import count
from pathlib import Path

from tests.fuzz.campaign import FAULTS, SETBACKS, Tally, campaign


def share(options, index):
    with tempfile.TemporaryDirectory() as folder:
        seeds, transactions = count(options.seed + index, options.servers), options.transactions / options.servers
        return campaign(
            Path(folder).resolve(), seeds, transactions, options.timeout, FAULTS + SETBACKS, options.seconds
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--transactions", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=0, help="of the first document")
    parser.add_argument("--servers", type=int, default=1)
    parser.add_argument("--timeout", type=float, default=10, help="seconds for one call")
    parser.add_argument("--seconds", type=float, default=float("inf"), help="after which no document is begun")
    options, total = parser.parse_args(), Tally()
    with ProcessPoolExecutor(options.servers) as pool:
        for tally in pool.map(share, [options] * options.servers, range(options.servers)):
            for what, counts in tally.counts.items():
                total.counts[what] += counts
    print(total.summary())
    return any(map(total.total, FAULTS))


if __name__ == "__main__":
    sys.exit(main())
