"""A warm cache equals a cold one: a server that has seen none of a document's edits builds the same from its file."""

import copy
import shutil

from tests.fuzz.laws.shapes import Shape, other_model
from tests.fuzz.subject import Finding


def check(history, witness):
    path = history.must("save", path=f"warm{history.seed}.modello", overwrite=True)["path"]
    opened = witness.reply("open_document", path=shutil.copy(path, path.replace(".modello", "cold.modello")))
    history.tally.count("cache tried", "")
    if not opened["ok"]:
        raise Finding("cache", f"its file does not open: {opened['error']['message']}")
    cold = copy.copy(history)
    cold.server, cold.document = witness, opened["document"]
    try:
        problem = next(iter(opened.get("problems", ())), None)
        if problem and problem["code"] == "timeout":  # one call builds what many did
            raise Finding("timeout", f"from its file: {problem['message']}")
        if complaint := problem["message"] if problem else other_model(history.shape, Shape.of(cold)):
            raise Finding("cache", f"warm against cold, {complaint}")
    finally:
        cold.call("close_document", discard=True)
