"""Every reply is short on a large document, and what it leaves out can be had."""

import json
import re
from math import cos, sin, tau

import pytest

from modello.kernel.base.limits import MAX_REPLY_BYTES
from modello.kernel.features.base import step
from modello.kernel.features.registry import commands
from modello.kernel.tools import dispatch
from tests.support import block, cmd, param, sketch

LONG = "部品" * 28
POINTS = [[round(50 * cos(i * tau / 1500), 4), round(50 * sin(i * tau / 1500), 4)] for i in range(1500)]
LINES = [{"type": "line", "id": f"l{i}", "start": POINTS[i - 1], "end": POINTS[i]} for i in range(1500)]


def short(workspace, tool, **arguments):
    reply = dispatch.call(workspace, tool, arguments)
    reply.pop("image", None)
    assert len(json.dumps(reply)) < MAX_REPLY_BYTES, tool
    return reply


def gathered(part, tool, key, **arguments):
    page, found = {"next_offset": 0}, []
    while "next_offset" in page:
        page = short(part.workspace, tool, document=part.handle, offset=page["next_offset"], **arguments)
        found += page.get(key, [])
    return found


@pytest.fixture(scope="module")
def large(new):
    return new(
        param("size", 5),
        *(param(f"{LONG}{i}", f"size + {i}") for i in range(60)),
        *(block("size", 5, 5, f"{LONG}{i}", origin=[10 * i, 0, 0], operation="new") for i in range(40)),
        *(cmd("datum.plane", f"p{i}", plane="XY", offset=f"size + {i}") for i in range(600)),
        sketch("XY", *LINES),
        *(cmd("requirement.add", f"{LONG}r{i}", quantity="size_z", max="size + 1") for i in range(20)),
        *(step("note.add", f"q{i}", kind="question", text="🙂" * 4000) for i in range(5)),
    )


def test_get_document_reaches_everything(large):
    first = short(large.workspace, "get_document", document=large.handle)
    assert len(first["parameters"]) + first["parameters_omitted"] == 61 and first["features"]
    assert len(first["bodies"]) + first["bodies_omitted"] == 40
    features = gathered(large, "get_document", "features", list="features")
    assert [f["id"] for f in features] == [f.id for f in large.log.features] and features[-1]["abridged"]
    for name, count in {"parameters": 61, "bodies": 40, "requirements": 20, "notes": 5}.items():
        assert len(gathered(large, "get_document", name, list=name)) == count
    assert gathered(large, "get_document", "value", feature="s", field="entities") == LINES
    assert gathered(large, "get_document", "value", feature="q1", field="text") == ["🙂"] * 4000


def test_inspect_and_compare_reach_everything(large):
    assert len(gathered(large, "inspect", "used_by", target="size")) == 60 + 40 + 600 + 20
    assert gathered(large, "compare", "added") == [feature.id for feature in large.log.features]
    for target in ("s", "q1", f"{LONG}1", f"{LONG}r1", f"{LONG}1.top", "s.l7"):
        assert short(large.workspace, "inspect", document=large.handle, target=target)["ok"]


def test_an_answer_reaches_the_ai(new):
    part = new(step("note.add", "q", kind="question", text="M3?"), step("note.add", kind="gap", text="No knurl"))
    assert part.call("get_document")["notes"][0]["open"]
    part.run(step("history.edit", feature="q", input={"answer": "M4"}))
    note = part.call("get_document")["notes"][0]
    assert note["input"]["answer"] == "M4" and "open" not in note
    part.refuses(step("note.add", kind="question", text=" "), code="invalid_input")


def test_the_usual_commands_are_described_in_one_reply(workspace):
    names = ["sketch.create", "extrude", "feature.hole", "fillet", "shell", "parameter.set", "feature.knurl"]
    reply = short(workspace, "describe_commands", names=names)
    assert len(reply["commands"]) == 6 and "knurl" in reply["unknown"][0]


def test_asking_again_describes_every_command(workspace):
    waiting, described = list(commands()), []
    while waiting:
        reply = short(workspace, "describe_commands", names=waiting)
        assert reply["commands"]
        described += reply["commands"]
        waiting = reply.get("ask_again_for")
    assert sorted(command["name"] for command in described) == list(commands())
    for command in described:
        fields = commands()[command["name"]].model_fields
        told = command["schema"].get("properties") or re.findall(r"(\w+)\??:", command["schema"]["description"])
        assert {field.alias or name for name, field in fields.items()} - {"numbers"} <= set(told)
