"""Applies a transaction's commands to a copy of the log. Nothing is built here."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pydantic import model_validator

from modello.kernel.base.errors import ModelloError
from modello.kernel.base.limits import MAX_FILE_BYTES
from modello.kernel.document.fields import Input, Scope
from modello.kernel.document.file_format import Id
from modello.kernel.document.log import Entry, Log, digest, linked_path, pack, unpack
from modello.kernel.document.parameters import evaluate_all
from modello.kernel.document.pending_log import PendingLog
from modello.kernel.document.validation import validate
from modello.kernel.features import registry
from modello.kernel.features.base import Command, Edit, Stored
from modello.kernel.features.registry import command_named, parse
from modello.kernel.workspace import files
from modello.kernel.workspace.files import Roots

_MOST_LINKED_FILES = 2000


class Envelope(Input):
    command: str
    id: Id | None = None
    before: str | None = None
    input: dict[str, Any] = {}

    @model_validator(mode="before")
    @classmethod
    def _fields_beside_the_command(cls, data: Any) -> Any:
        """Without `input`, fields written beside `command` have only one meaning."""
        if not isinstance(data, dict):
            return data
        own = ("command", "id", "before", "input")
        is_flat = data.get("input") in (None, {})
        given = {k: v for k, v in data.items() if k not in own} if is_flat else data["input"]
        data = {k: v for k, v in data.items() if k in own or not is_flat}
        envelope = data | {"input": given}
        definition = registry.commands().get(str(data.get("command")))
        if definition and "before" in definition.model_fields and "before" in data and isinstance(given, dict):
            envelope["input"] = {"before": envelope.pop("before")} | given
        return envelope


def applied(log: Log, commands: Sequence[Any], roots: Roots) -> PendingLog:
    result = PendingLog(log)
    result.reserved |= {c["id"] for c in commands if isinstance(c, dict) and isinstance(c.get("id"), str)}
    for result.step, command in enumerate(commands):
        try:
            _apply(result, validate(Envelope, command))
        except ModelloError as error:
            raise error.with_details(step=result.step) from None
    try:
        values = evaluate_all(result.parameters)
    except ModelloError as error:
        steps = [result.parameter_steps[n] for n in error.details.get("parameters", ()) if n in result.parameter_steps]
        raise error.with_details(step=max(steps, default=None), deleted=result.deleted) from None
    sections = {name: section for section, order in result.sections.items() for name in order}
    for name, written in result.fresh.items():
        try:
            if written is None or written:
                command = parse(result.entries[name], Scope(values), sections[name])
                if command.embeds and (written is None or "path" in written):
                    _embed(result, name, command, roots)
        except ModelloError as error:
            raise error.with_details(feature=name, step=result.steps[name], deleted=result.deleted) from None
    return result


def _apply(result: PendingLog, envelope: Envelope) -> None:
    definition = command_named(envelope.command)
    # An optional field given as null is the same as one left out.
    given = {k: v for k, v in envelope.input.items() if v is not None or _is_required(definition, k)}
    if not given and any(field.is_required() for field in definition.model_fields.values()):
        hint = "If your client empties objects, send it as JSON text."
        raise ModelloError("invalid_input", f"{envelope.command} has an empty input. {hint}", field="input")
    if issubclass(definition, Edit):
        if envelope.before is not None:
            raise ModelloError(
                "invalid_input", f"{envelope.command} is not a feature, so `before` cannot stand beside it."
            )
        validate(definition, given, subject=envelope.command).apply(result)
    elif issubclass(definition, Stored):
        entry = Entry(
            envelope.id or result.new_id(definition.stem()), definition.command, definition.prepared(given, None)
        )
        result.add(definition.section, entry, envelope.before)


def _is_required(definition: type[Command], name: str) -> bool:
    return name not in definition.model_fields or definition.model_fields[name].is_required()


def _embed(result: PendingLog, name: str, command: Stored, roots: Roots) -> None:
    embedded: dict[str, str] = {}
    entry = result.entries[name]
    # The document keeps the file's name and not its folder, which may be private and means nothing elsewhere.
    source = roots.resolve(entry.input["path"])
    others = {key for other in result.entries.values() if other is not entry for key in other.files.values()}
    waiting, total = [source.name], sum(len(unpack(result.files[key])) for key in others)
    while waiting:
        if (path := waiting.pop()) in embedded:
            continue
        data = files.read(roots.resolve(source.parent / path))
        total += len(data) * (digest(data) not in others)
        if total > MAX_FILE_BYTES or len(embedded) >= _MOST_LINKED_FILES:
            limit = f"{_MOST_LINKED_FILES} files or {MAX_FILE_BYTES >> 20} MB"
            raise ModelloError("limit_exceeded", f"A document may embed at most {limit}.")
        embedded[path] = key = digest(data)
        if key not in result.files:
            result.files[key] = pack(data)
        waiting += [linked_path(path, link) for link in command.linked_files(path, data)]
    result.entries[name] = replace(entry, input=entry.input | {"path": source.name}, files=embedded)
