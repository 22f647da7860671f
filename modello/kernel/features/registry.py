"""Finds the commands that this package's modules define."""

import importlib
import pkgutil
from collections.abc import Iterator
from functools import cache

from modello.kernel import features
from modello.kernel.base.errors import ModelloError, closest, quoted
from modello.kernel.document.fields import Scope
from modello.kernel.document.log import Entry, LogSection
from modello.kernel.document.validation import validate
from modello.kernel.features.base import Command, Feature, Stored

_FIRST = ("block", "fillet", "create", "extrude", "hole", "set")


def _descendants(parent: type[Command]) -> Iterator[type[Command]]:
    for child in parent.__subclasses__():
        yield child
        yield from _descendants(child)


@cache
def commands() -> dict[str, type[Command]]:
    for module in pkgutil.walk_packages(features.__path__, f"{features.__name__}."):
        importlib.import_module(module.name)
    return dict(sorted((found.command, found) for found in _descendants(Command) if "command" in vars(found)))


def prepared_commands() -> Iterator[bool]:
    """Makes one command's validator at each step. Otherwise the first use of each would wait for it."""
    for command in sorted(commands().values(), key=lambda command: command.command.partition(".")[2] not in _FIRST):
        command.model_rebuild()
        yield True


def command_named(name: str) -> type[Command]:
    known = commands()
    if name in known:
        return known[name]
    verbs = {full.partition(".")[2]: full for full in known}
    verb = closest(name.rpartition(".")[2], verbs)
    group = [full for full in known if full.startswith(f"{name.rpartition('.')[2]}.")]
    right = group[0] if group else verbs[verb] if verb else None
    hint = f"Did you mean {right}?" if right else "describe_commands lists them all."
    details = {"suggestion": [name, right]} if right else {}
    raise ModelloError("unknown_command", f"There is no command {quoted(name)}. {hint}", command=name[:80], **details)


def feature_class(entry: Entry) -> type[Feature]:
    """The plain base for an entry that is no feature, or whose command is unknown."""
    found = commands().get(entry.command, Feature)
    return found if issubclass(found, Feature) else Feature


def parse(entry: Entry, scope: Scope, section: LogSection = "features") -> Stored:
    """A stored entry as its command, with every expression evaluated."""
    definition = command_named(entry.command)
    if not issubclass(definition, Stored) or definition.section != section:
        raise ModelloError("invalid_input", f"{entry.command} does not belong among the {section}.")
    return validate(definition, entry.input, scope, entry.command)
