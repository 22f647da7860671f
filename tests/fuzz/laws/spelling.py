"""Another spelling of the same input gives the same solid. An edit that only respells keeps the names too."""

import json

from tests.fuzz.laws.shapes import Shape, other_model, other_solid
from tests.fuzz.laws.templates import Length, written
from tests.fuzz.subject import Finding
from tests.support import cmd, param

# A stored reference follows its entity, while the name that was written may have come to mean another or none.
_REFERENCES = ("face", "faces", "edges", "open", "neutral", "plane", "to", "axis", "body", "tools", "path")
_BY_CHANCE = ("timeout", "kernel_crashed")


def respelt(history, template):
    """A transaction in another spelling, and what that gives. Call it before the transaction itself."""
    rng = history.dice("spelling")
    if rng.random() < 0.5:
        return None
    commands = written(template, rng, fleeting=True)
    return commands, history.probe(commands)


def check(history, commands, built, other):
    if other is None:
        return
    history.tally.count("spelling tried", "")
    respelling, outcome = other
    if not isinstance(outcome, Shape):
        complaint = built and outcome["code"] not in _BY_CHANCE and f"it is refused: {outcome['message']}"
    elif built:
        complaint = other_solid(history.shape, outcome)
    else:
        history.sent.append(commands)
        refusal = history.call("preview", commands=commands).get("error")
        complaint = (
            refusal and refusal["code"] not in _BY_CHANCE and f"it builds, and is not refused: {refusal['message']}"
        )
        if not complaint:
            history.sent.pop()
    if complaint:
        raise Finding("spelling", f"{complaint}, with the last transaction as {json.dumps(respelling)}")


def restate(history):
    """Now and then edits a feature or sets a parameter to what it is already."""
    rng, before = history.dice("restate"), history.shape
    if rng.random() > 0.25:
        return
    if history.parameters and rng.random() < 0.3:
        name, value = rng.choice(list(history.parameters.items()))
        command = param(name, rng.choice(Length(value).spellings()[:2]))
    else:
        name, template = rng.choice(list(history.templates.items()) or [(None, {})])
        if not (fields := written({key: v for key, v in template.items() if key not in _REFERENCES}, rng)):
            return
        command = cmd("history.edit", feature=name, input=fields)
    built = history.commit(command["command"], [command], history.templates)
    if "spelling" not in history.laws:  # the other laws need such edits too
        return
    history.tally.count("spelling tried", "")
    if built:
        complaint = other_model(before, history.shape)
    else:
        history.sent.append([command])
        refusal = history.call("preview", commands=[command]).get("error")
        complaint = refusal and refusal["code"] not in _BY_CHANCE and f"it is refused: {refusal['message']}"
    if complaint:
        raise Finding("spelling", f"the last transaction changes no meaning, but {complaint}")
