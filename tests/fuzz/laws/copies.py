"""A pattern or a mirror equals its copies written out as features of their own."""

import json

from tests.fuzz.laws.shapes import Shape, other_solid
from tests.fuzz.laws.templates import written
from tests.fuzz.subject import Finding


def written_out(history, drafting):
    """The copies' commands and what they give, where they are known. Call it before the pattern is made."""
    if not drafting.copies or drafting.before:
        return None
    commands = written(drafting.parameters + drafting.copies)
    return commands, history.probe(commands)


def check(history, commands, built, copied):
    if copied is None or not isinstance(copied[1], Shape):
        return
    history.tally.count("copies tried", "")
    shown = json.dumps(copied[0])
    if not built:
        error = history.call("preview", commands=commands).get("error", {})
        message = f"{error.get('message')} Its copies build when written out as {shown}"
        history.tally.report("refusal", message, [*history.sent, commands])
    elif complaint := other_solid(history.shape, copied[1], faces=False):
        raise Finding("copies", f"{complaint}, with the last transaction written out as {shown}")
