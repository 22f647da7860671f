"""Short spellings of commands, and a document that tests drive through the tools."""

import json
import os
from math import pi

import pytest

from modello.kernel.base.errors import ModelloError
from modello.kernel.tools import dispatch

LONG_SEARCH = bool(os.environ.get("MODELLO_LONG_SEARCH"))
PATIENCE = 600  # seconds for one call, so that a busy machine fails no test
CORNER = 1 - pi / 4  # the area that a fillet of radius 1 takes from a square corner


def tries(quick, long):
    """How many cases a random search draws: in `make test`, and in `make fuzz`."""
    return long if LONG_SEARCH else quick


def cmd(kind, id=None, before=None, **input):
    """`cmd("block", "base", ...)` is a feature.block; a name with a dot is taken as it is."""
    envelope = {"command": kind if "." in kind else f"feature.{kind}", "id": id, "before": before, "input": input}
    return {key: value for key, value in envelope.items() if value is not None}


def block(length, width, height, id="base", **more):
    return cmd("block", id, length=length, width=width, height=height, **more)


def sketch(plane, *entities, id="s", **more):
    return cmd("sketch.create", id, plane=plane, entities=list(entities), **more)


def circle(radius, u=0, v=0, **more):
    return {"type": "circle", "center": [u, v], "radius": radius, **more}


def rectangle(width, height, u=0, v=0, **more):
    return {"type": "rectangle", "center": [u, v], "width": width, "height": height, **more}


def edit(feature, **input):
    return cmd("history.edit", feature=feature, input=input)


def param(name, value):
    return cmd("parameter.set", name=name, value=value)


def exactly(value, rel=1e-7):
    return pytest.approx(value, rel=rel, abs=1e-6)


class Part:
    def __init__(self, workspace, *commands, handle=None):
        self.workspace = workspace
        self.handle = handle or dispatch.run(workspace, "new_document", {})["document"]
        if commands:
            self.run(*commands)

    def call(self, tool, **arguments):
        """The result, or a raised ModelloError."""
        return dispatch.run(self.workspace, tool, json.loads(json.dumps({"document": self.handle, **arguments})))

    def run(self, *commands, **options):
        return self.call("execute", commands=commands, **options)

    def find(self, select=None, **conditions):
        """Every match, over all pages."""
        page = {"next_offset": 0}
        found = []
        while "next_offset" in page:
            page = self.call("find", select=select or conditions, offset=page["next_offset"])
            found += page["matches"]
        return found

    def names(self, kind="face", **conditions):
        return sorted(match["name"] for match in self.find(kind=kind, **conditions))

    @property
    def volume(self):
        return self.call("measure")["volume"]

    @property
    def log(self):
        return self.workspace.snapshot(self.handle).log

    def refuses(self, *commands, code=None, **options):
        """Asserts that the transaction fails and changes nothing. Returns the error as the AI sees it."""
        before = self.workspace.snapshot(self.handle)
        with pytest.raises(ModelloError) as caught:
            self.run(*commands, **options)
        assert code in (None, caught.value.code), str(caught.value)
        assert self.workspace.snapshot(self.handle) == before
        return dispatch.public(caught.value)
