"""Runs trials on a server, and keeps count."""

import json
import math
import os
import sys
import time
import traceback
from collections import Counter, defaultdict
from contextlib import contextmanager, suppress

from benchmarks.client import Client, Gone
from tests.fuzz.subject import Finding
from tests.fuzz.trial import Finished, Trial

LAWS = ("continuity", "spelling", "copies", "cache", "journal")
FAULTS = (
    "wrong success", "dead server", "changed state", "internal error", "broken fix", "wrong name", "failed query",
    *LAWS,
)  # fmt: skip
SETBACKS = ("kernel_crashed", "timeout", "refusal", "export refused", "judge failed")
_COLUMNS = ("transactions", "built", "exact", "bounds", "possible", "possible refused", "unknown refused")


class Server(Client):
    def __init__(self, folder, timeout, source=None, home="home"):
        """`source` is the folder of another version of Modello."""
        command = [sys.executable, "-m", "modello", "mcp", "--root", str(folder), "--timeout", str(timeout)]
        own = {"MODELLO_HOME": str(folder / home)} | ({"PYTHONPATH": str(source)} if source else {})
        super().__init__(command, env=os.environ | own, cwd=folder)

    def reply(self, tool, **arguments):
        return self.raw(tool, **arguments)["structuredContent"]

    def call(self, tool, **arguments):
        return json.loads(super().call(tool, **arguments))


class Tally:
    def __init__(self, show=()):
        self.counts, self.findings, self.show, self.seed = defaultdict(Counter), [], show, None

    def count(self, what, command):
        self.counts[what][command] += 1

    def total(self, what):
        return self.counts[what].total()

    def report(self, kind, message, transactions):
        """The transactions that built, and then the one at fault, replay it in a new document."""
        self.count(kind, "")
        self.findings.append({"kind": kind, "seed": self.seed, "message": message, "replay": list(transactions)})
        if kind in self.show:
            print(json.dumps(self.findings[-1]), flush=True)

    @contextmanager
    def watching(self, subject):
        """Reports what is found in a document."""
        try:
            yield
        except Finding as finding:
            self.report(*finding.args, subject.sent)
        except Gone:
            raise
        except Exception:  # a long run is too dear to lose to a fault of the judge
            self.report("judge failed", traceback.format_exc(-2), subject.sent)

    def summary(self):
        columns = list(filter(self.total, _COLUMNS))
        rows = [["command", *columns]]
        rows += [[name, *(self.counts[c][name] for c in columns)] for name in sorted(self.counts["transactions"])]
        rows.append(["all", *map(self.total, columns)])
        table = [
            f"{row[0]:26}" + "".join(f"{cell:>{len(c) + 2}}" for cell, c in zip(row[1:], columns, strict=True))
            for row in rows
        ]
        others = [*sorted(self.counts.keys() - {*_COLUMNS, *FAULTS, *SETBACKS}), *FAULTS, *SETBACKS]
        return "\n".join([*table, "", *(f"{what}: {self.total(what)}" for what in others)])


def campaign(folder, seeds, transactions, timeout, show=(), seconds=math.inf, source=None):
    """One document for each seed, until there have been enough transactions or the time is up."""
    tally, server, end = Tally(show), Server(folder, timeout, source), time.monotonic() + seconds
    try:
        for tally.seed in seeds:
            if tally.total("transactions") >= transactions or time.monotonic() > end:
                break
            trial = Trial(server, tally.seed, tally)
            try:
                with tally.watching(trial), suppress(Finished):
                    trial.run()
                trial.call("close_document", discard=True)
            except Gone:
                tally.report("dead server", "The server ended.", trial.sent)
                server = Server(folder, timeout, source)
    finally:
        server.close()
    return tally
