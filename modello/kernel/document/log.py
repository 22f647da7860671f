"""The document: parameters and an ordered log of features. A log is never changed; an edit makes a new one."""

from __future__ import annotations

import base64
import hashlib
import json
import posixpath
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, get_args

from modello.kernel.base.errors import Json, ModelloError, unknown
from modello.kernel.base.limits import MAX_FILE_BYTES

FORMAT_VERSION = 2
LogSection = Literal["features", "requirements", "notes"]
SECTIONS: tuple[LogSection, ...] = get_args(LogSection)
WAIVED = "waived"  # among a feature's choices: the newer rules that it was stored without


def digest(data: object) -> str:
    raw = data if isinstance(data, bytes) else json.dumps(data, sort_keys=True).encode()
    return hashlib.blake2b(raw, digest_size=16).hexdigest()


@dataclass(frozen=True)
class Entry:
    """A feature, a requirement or a note as it is stored, with its expressions unevaluated."""

    id: str
    command: str
    input: Json
    suppressed: bool = False
    files: Mapping[str, str] = field(default_factory=dict)  # path as given → key in `Log.files`
    choices: Json = field(default_factory=dict)  # what its first build decided, which later builds keep to

    @cached_property
    def digest(self) -> str:
        return digest(self.to_json())

    def to_json(self) -> Json:
        optional = {"suppressed": self.suppressed, "files": dict(self.files), "choices": self.choices}
        return {"id": self.id, "command": self.command, "input": self.input} | {k: v for k, v in optional.items() if v}


@dataclass(frozen=True)
class Log:
    parameters: Mapping[str, float | str] = field(default_factory=dict)
    features: tuple[Entry, ...] = ()
    requirements: tuple[Entry, ...] = ()
    notes: tuple[Entry, ...] = ()
    files: Mapping[str, str] = field(default_factory=dict)  # a file's digest → its packed content
    last_ids: Mapping[str, int] = field(default_factory=dict)  # hole → 3, once hole3 has been deleted
    version: int = FORMAT_VERSION  # an older log is upgraded before it is built or edited

    @cached_property
    def digest(self) -> str:
        sections = self.features, self.requirements, self.notes
        content = [dict(self.parameters), *("".join(entry.digest for entry in section) for section in sections)]
        return digest(content + [dict(self.last_ids), self.version] * (self.version > 1))

    @cached_property
    def positions(self) -> dict[str, int]:
        return {feature.id: index for index, feature in enumerate(self.features)}

    @cached_property
    def entries(self) -> dict[str, Entry]:
        """The features, requirements and notes by id."""
        return {entry.id: entry for section in SECTIONS for entry in getattr(self, section)}

    def position(self, feature: str) -> int:
        if feature not in self.positions:
            raise no_such_feature(feature, self.positions)
        return self.positions[feature]


def no_such_feature(name: str, known: Mapping[str, object]) -> ModelloError:
    return unknown("invalid_input", "feature", name, known)


def pack(data: bytes) -> str:
    return base64.b64encode(zlib.compress(data)).decode()


def unpack(packed: str, most: int = MAX_FILE_BYTES) -> bytes:
    inflater = zlib.decompressobj()
    try:
        data = inflater.decompress(base64.b64decode(packed), most + 1)
    except (zlib.error, ValueError) as error:
        raise ModelloError("file_error", f"An embedded file is damaged: {error}.") from None
    if len(data) > most:
        raise ModelloError("limit_exceeded", f"The embedded files unpack to more than {MAX_FILE_BYTES >> 20} MB.")
    if not inflater.eof:
        raise ModelloError("file_error", "An embedded file is cut off.")
    return data


def linked_path(source: str, link: str) -> str:
    """The name under which a file that `source` links to is embedded."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(source.replace("\\", "/")), link.replace("\\", "/")))
