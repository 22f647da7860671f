"""Kills real servers and workers at random moments, then checks what is left: `python -m tests.faults [KILLS]`.

Several servers edit one document at once. Each edit adds a stud with an id of its own, so the final log shows
whether an acknowledged edit was lost or made twice. Each server also undoes and redoes in a document of its own.
"""

import contextlib
import itertools
import json
import random
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from benchmarks.client import Gone, Modello
from modello.kernel.document.file_format import from_bytes
from tests.support import block

PLATE = block(500, 500, 2)


class Editor:
    """A client that resends an unanswered request, with the same request_id, to a new server."""

    def __init__(self, folder, number, kills):
        self.folder, self.number, self.kills_left = folder, number, kills
        self.rng, self.requests = random.Random(number), itertools.count()
        self.server, self.killer, self.interrupted = Modello(folder), None, 0

    def call(self, tool, **arguments):
        if tool in ("execute", "undo", "redo"):
            arguments["request_id"] = f"{self.number}-{next(self.requests)}"
        while True:
            try:
                reply = self.server.raw(tool, **arguments)["structuredContent"]
            except Gone:
                self.server.close()
                self.server = Modello(self.folder)
            else:
                if reply["ok"]:
                    return reply
                assert reply["error"]["code"] == "kernel_crashed", reply
            self.interrupted += 1

    def arm(self):
        """Within the next few calls, the server or its worker dies."""

        def kill(victims):
            for victim in victims:
                with contextlib.suppress(psutil.Error):
                    victim.kill()

        server = psutil.Process(self.server.process.pid)
        self.killer = threading.Timer(self.rng.uniform(0, 0.08), kill, [self.rng.choice([[server], server.children()])])
        self.killer.start()
        self.kills_left -= 1

    def work(self, shared):
        own = self.call("new_document")["document"]
        revision, added = self.call("execute", document=own, commands=[PLATE])["revision"], []
        while self.kills_left or self.killer.is_alive():
            self.call("measure", document=own)  # a server that is still starting has nothing to lose
            if self.kills_left and not (self.killer and self.killer.is_alive()):
                self.arm()
            for action in self.rng.sample(["execute", "undo", "save"], 3):
                if action == "execute":
                    place = [2 + 2 * (len(added) % 200), 2 + 100 * self.number + 2 * (len(added) // 200), 2]
                    added.append(f"stud-{self.number}-{len(added)}")
                    self.call("execute", document=shared, commands=[block(1, 1, 1, added[-1], origin=place)])
                elif action == "undo":
                    for tool in ("undo", "redo"):
                        assert self.call(tool, document=own)["revision"] == (revision := revision + 1)
                else:
                    self.call("save", document=shared)
                    saved = from_bytes((self.folder / "shared.modello").read_bytes(), "shared.modello")
                    assert set(added) <= saved.positions.keys()
        assert abs(self.call("measure", document=own)["volume"] - 500 * 500 * 2) < 1e-3
        self.server.close()
        return added


def run(folder, kills, servers=4):
    with Modello(folder) as first:
        shared = first.new([PLATE])
        first.call("save", document=shared, path="shared.modello")
    with ThreadPoolExecutor(servers) as pool:
        editors = list(pool.map(lambda number: Editor(folder, number, kills // servers), range(servers)))
        added = [name for names in pool.map(lambda editor: editor.work(shared), editors) for name in names]
    with Modello(folder) as last:
        state = last.call("get_document", document=last.call("open_document", path="shared.modello")["document"])
        last.call("save", document=shared)
    stored = [feature["id"] for feature in json.loads((folder / "shared.modello").read_text())["features"]]
    assert sorted(stored) == sorted(["base", *added]) and state["revision"] == 1 + len(added)
    assert abs(state["volume"] - 500 * 500 * 2 - len(added)) < 1e-3
    return {"kills": kills, "calls interrupted": sum(editor.interrupted for editor in editors), "edits": len(added)}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(run(Path(scratch).resolve(), int(sys.argv[1]) if sys.argv[1:] else 200), "; none lost, doubled or torn")
