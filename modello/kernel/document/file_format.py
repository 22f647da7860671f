"""The .modello file: indented JSON that holds the log and nothing derived from it."""

import json
import re
from collections import Counter
from typing import Annotated, Any

from pydantic import AfterValidator, StrictBool, StrictFloat, StrictInt, StrictStr

from modello.kernel.base.errors import Json, ModelloError, quoted
from modello.kernel.base.limits import MAX_FEATURES, MAX_FILE_BYTES, MAX_FILE_VALUES
from modello.kernel.base.space import DIRECTIONS, PLANES
from modello.kernel.document.fields import Input
from modello.kernel.document.log import FORMAT_VERSION, SECTIONS, Entry, Log, digest, unpack
from modello.kernel.document.parameters import check_name
from modello.kernel.document.validation import check_plain, validate

EXTENSION = ".modello"


def check_id(name: str) -> str:
    if not re.fullmatch(r"\w[\w-]{0,63}", name):
        raise ValueError(f"{quoted(name)} is not an id: use up to 64 letters, digits, _ and -")
    if name in PLANES or name in DIRECTIONS:
        raise ValueError(f"{name} is the name of a world plane or axis")
    return name


Id = Annotated[str, AfterValidator(check_id)]


class _Entry(Input):
    id: Id
    command: str
    input: dict[str, Any]
    suppressed: StrictBool = False
    files: dict[str, str] = {}
    choices: dict[str, Any] = {}


class _File(Input):
    format_version: StrictInt
    parameters: dict[Annotated[str, AfterValidator(check_name)], StrictInt | StrictFloat | StrictStr] = {}
    features: list[_Entry]
    requirements: list[_Entry] = []
    notes: list[_Entry] = []
    last_ids: dict[str, StrictInt] = {}
    files: dict[str, str] = {}


def to_bytes(log: Log) -> bytes:
    content: dict[str, Any] = {"format_version": log.version, "parameters": dict(log.parameters)}
    content |= {section: [entry.to_json() for entry in getattr(log, section)] for section in SECTIONS}
    content |= {name: value for name in ("last_ids", "files") if (value := getattr(log, name))}
    data = (json.dumps(content, indent=2, ensure_ascii=False, sort_keys=False) + "\n").encode()
    _check_size(data)  # or it could not be opened again
    return data


def _check_size(data: bytes) -> None:
    if len(data) > MAX_FILE_BYTES or data.count(b",") > MAX_FILE_VALUES:
        limit = f"{MAX_FILE_BYTES >> 20} MB and {MAX_FILE_VALUES:,} values"
        raise ModelloError("limit_exceeded", f"A document's file may hold at most {limit}.")


def from_bytes(data: bytes, name: str) -> Log:
    try:
        return _log(_content(data))
    except ModelloError as error:
        code = error.code if error.code == "limit_exceeded" else "file_error"
        raise ModelloError(code, f"Cannot open {name}. {error.message}") from None


def _damaged(message: str) -> ModelloError:
    return ModelloError("file_error", message)


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(result := dict(pairs)) < len(pairs):
        raise ValueError(f"the key {quoted(Counter(key for key, _ in pairs).most_common(1)[0][0])} stands twice")
    return result


def _no_constant(word: str) -> None:
    raise ValueError(f"{word} is not a number")


def _content(data: bytes) -> _File:
    if not data.strip():
        raise _damaged("It is empty.")
    _check_size(data)
    try:
        content = json.loads(data, object_pairs_hook=_unique_keys, parse_constant=_no_constant)
    except RecursionError:
        raise ModelloError("limit_exceeded", "It is nested too deeply to be a document.") from None
    except ValueError as error:
        raise _damaged(f"It is damaged, cut off or not JSON: {error}.") from None
    version = content.get("format_version") if isinstance(content, dict) else None
    if type(version) is not int or version < 1:
        raise _damaged("It is not a Modello document: it has no format_version.")
    if version > FORMAT_VERSION:
        raise _damaged(
            f"It has format version {version}, and this Modello reads up to {FORMAT_VERSION}. Upgrade Modello."
        )
    if isinstance(content.get("features"), list) and len(content["features"]) > MAX_FEATURES:
        raise ModelloError("limit_exceeded", f"It has more than the limit of {MAX_FEATURES} features.")
    for part in content.values():
        for item in part if isinstance(part, list) else [part]:
            check_plain(item)
    return validate(_File, content)


def _log(content: _File) -> Log:
    sections: Json = {name: tuple(Entry(**dict(entry)) for entry in getattr(content, name)) for name in SECTIONS}
    entries = [entry for section in sections.values() for entry in section]
    for name, count in Counter(entry.id for entry in entries).most_common(1):
        if count > 1:
            raise _damaged(f"The id {name} is used {count} times.")
    budget = MAX_FILE_BYTES
    for key, path in {key: path for entry in entries for path, key in entry.files.items()}.items():
        # The cache goes by this key, so a file must be what its key says.
        if key not in content.files or digest(data := unpack(content.files[key], budget)) != key:
            raise _damaged(f"The embedded copy of {quoted(path)} is missing or damaged.")
        budget -= len(data)
    return Log(
        content.parameters, files=content.files, last_ids=content.last_ids, version=content.format_version, **sections
    )
