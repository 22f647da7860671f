"""Runs random histories on one server, which is killed and started again after every few."""

import math
import time
from itertools import islice

from benchmarks.client import Gone
from modello.kernel.features.registry import commands
from tests.fuzz.campaign import LAWS, Server, Tally
from tests.fuzz.laws import cache, journal, stock
from tests.fuzz.laws.history import History

_DOCUMENTS_IN_A_JOURNAL = 6


def campaign(folder, seeds, transactions, timeout, show=(), seconds=math.inf, source=None, laws=LAWS):
    """One document for each seed, until there have been enough transactions or the time is up."""
    tally, end, seeds = Tally(show), time.monotonic() + seconds, iter(seeds)
    server, witness = Server(folder, timeout, source), Server(folder, timeout, source, "cold")
    try:
        stock.write_files(server, folder)
        while True:
            histories, sound = [], []
            try:
                for tally.seed in islice(seeds, _DOCUMENTS_IN_A_JOURNAL):
                    if tally.total("transactions") >= transactions or time.monotonic() > end:
                        break
                    histories.append(history := History(server, tally.seed, tally, laws))
                    with tally.watching(history):
                        history.run()
                        sound.append(history)
                if not histories:
                    return tally
                if "journal" in laws:
                    server.process.kill()
                    server.close()
                    server = Server(folder, timeout, source)
                for history in histories:
                    tally.seed, history.server = history.seed, server
                    _conclude(history, witness, laws if history in sound else ())
            except Gone:
                tally.report("dead server", "The server ended.", history.sent)
                server.close(), witness.close()
                server, witness = Server(folder, timeout, source), Server(folder, timeout, source, "cold")
    finally:
        server.close(), witness.close()


def _conclude(history, witness, laws):
    with history.tally.watching(history):
        if "journal" in laws:
            journal.check(history)
        if "cache" in laws:
            cache.check(history, witness)
    history.call("close_document", discard=True)


def never_built(tally):
    return sorted(commands().keys() - (+tally.counts["built"]).keys())
