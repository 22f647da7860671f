"""Models by content key, in memory and on disk. Losing or damaging either changes only speed."""

import contextlib
import io
import os
import pickle
import zlib
from collections import OrderedDict
from itertools import islice
from pathlib import Path
from typing import Any

import OCP
from OCP.BinTools import BinTools, BinTools_FormatVersion
from OCP.TopoDS import TopoDS_Shape

from modello.kernel.document.log import digest
from modello.kernel.engine.regeneration.model import Model
from modello.kernel.geometry.brep.shapes import children, compound

_MEMORY_MODELS = 300
_MEMORY_FACES = 25_000
_DISK_BYTES = 512 * 2**20
_DATA_CLASSES = tuple(
    f"modello.kernel.{name}"
    for name in ("base.space", "engine.regeneration.", "geometry.", "planar.", "sketch.", "standards.")
)
_SAFE = {("builtins", "complex")}


def code_version() -> str:
    """Changes with any source file of the kernel, so results of other code are never reused."""
    files = sorted(Path(__file__).parents[2].rglob("*.py"))
    return digest(OCP.__version__.encode() + b"".join(path.read_bytes() for path in files))


class Cache:
    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self._memory: OrderedDict[str, tuple[Model, int]] = OrderedDict()
        self._weight = 0
        self._unwritten: dict[str, Model] = {}
        self._written = 0

    def get(self, key: str) -> Model | None:
        if key in self._memory:
            self._memory.move_to_end(key)
            return self._memory[key][0]
        if (model := self._read(key)) is not None:
            self.put(key, model)
        return model

    def put(self, key: str, model: Model) -> None:
        # The latest models are weighed again, since one grows when its shape is first asked for.
        for known, (held, _) in [*islice(reversed(self._memory.items()), 2), (key, (model, 0))]:
            self._weight += held.weight - self._memory.get(known, (held, 0))[1]
            self._memory[known] = held, held.weight
        while len(self._memory) > 4 and (len(self._memory) > _MEMORY_MODELS or self._weight > _MEMORY_FACES):
            self._weight -= self._memory.popitem(last=False)[1][1]

    def keep(self, key: str, model: Model) -> None:
        """Marks a model to be written when the worker is next idle. Of a quick series, only the last few are."""
        self._unwritten = dict([*self._unwritten.items(), (key, model)][-3:])

    def write_one(self) -> bool:
        if not self._unwritten:
            return False
        self.write(*self._unwritten.popitem())
        return True

    def write(self, key: str, model: Model, replace: bool = False) -> None:
        with contextlib.suppress(Exception):
            if self.folder and (replace or not (self.folder / key).exists()):
                self.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
                partial = self.folder / f"{key}.{os.getpid()}"
                partial.write_bytes(_encode(key, model))
                partial.replace(self.folder / key)
                if self._written % 50 == 0:
                    _trim(self.folder)
                self._written += 1

    def _read(self, key: str) -> Model | None:
        if self.folder is None or not os.path.exists(path := os.path.join(self.folder, key)):
            return None
        try:
            os.utime(path)
            return _decode(key, Path(path).read_bytes())
        except Exception:
            with contextlib.suppress(OSError):
                os.unlink(path)
            return None


def _trim(folder: Path) -> None:
    total = 0
    for entry in sorted(os.scandir(folder), key=lambda entry: -entry.stat().st_mtime):
        total += entry.stat().st_size
        if total > _DISK_BYTES:
            os.unlink(entry)


def _checksum(key: str, payload: bytes) -> bytes:
    return zlib.crc32(payload, zlib.crc32(key.encode())).to_bytes(4)


def _encode(key: str, model: Model) -> bytes:
    shapes: list[TopoDS_Shape] = []

    class Pickler(pickle.Pickler):
        def persistent_id(self, value: Any) -> int | None:
            if isinstance(value, TopoDS_Shape):
                shapes.append(value)
                return len(shapes) - 1
            return None

    data, geometry = io.BytesIO(), io.BytesIO()
    Pickler(data).dump(model)
    BinTools.Write_s(compound(shapes), geometry, False, False, BinTools_FormatVersion.BinTools_FormatVersion_VERSION_3)
    payload = data.tell().to_bytes(8) + data.getvalue() + geometry.getvalue()
    return _checksum(key, payload) + payload


def _decode(key: str, raw: bytes) -> Model:
    checksum, payload = raw[:4], raw[4:]
    if checksum != _checksum(key, payload):
        raise ValueError("damaged")
    end = 8 + int.from_bytes(payload[:8])
    everything = TopoDS_Shape()
    BinTools.Read_s(everything, io.BytesIO(payload[end:]))
    shapes = list(children(everything))

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, index: int) -> TopoDS_Shape:
            return shapes[index]

        def find_class(self, module: str, name: str) -> Any:
            # Only the kernel's own data classes: a planted file must not be able to run anything.
            own = module.startswith(_DATA_CLASSES)
            found = super().find_class(module, name) if own or (module, name) in _SAFE else None
            if not isinstance(found, type) or found.__module__ != module:
                raise ValueError(f"{module}.{name} has no place in the cache")
            return found

    return Unpickler(io.BytesIO(payload[8:end])).load()
