"""A batch's output folder: the variants' files, the record that lets it resume, and the table of results."""

import contextlib
import csv
import io
import json
import re
from collections.abc import Iterable
from pathlib import Path

from modello.kernel.base.errors import Json, ModelloError
from modello.kernel.batch.table import Row, Table
from modello.kernel.batch.variant import Variant
from modello.kernel.document.log import digest
from modello.kernel.workspace import files

RESULTS = "results.csv"
_MEASURES = ("volume", "area", "mass", "size_x", "size_y", "size_z")
_NOT_IN_A_NAME = re.compile(
    r'[<>:"/\\|?*\x00-\x1f]|^[. ]|[. ]$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))', re.IGNORECASE
)


def file_stems(rows: list[Row]) -> list[str]:
    """Usable on every system, and distinct even where case is ignored."""
    stems, taken = [], set()
    for number, row in enumerate(rows, 1):
        stem = _NOT_IN_A_NAME.sub("_", row.name[:60]) if row.name else f"variant-{number:03}"
        while stem.casefold() in taken:
            stem += f"-{number}"
        taken.add(stem.casefold())
        stems.append(stem)
    return stems


class Output:
    """It replaces only files that a batch wrote and nobody has changed since, unless told to `overwrite`."""

    def __init__(self, folder: Path, overwrite: bool) -> None:
        self.folder, self.overwrite = folder, overwrite
        self._record = folder / ".modello-batch.jsonl"
        self._written: dict[str, set[str]] = {}
        self._names: dict[str, set[str]] = {}  # of the files written for each variant
        self._sources: dict[tuple[str, str | None], set[str]] = {}  # a file and its digest → what gives it
        self._done: dict[str, Json] = {}
        for line in files.read(self._record).splitlines() if files.exists(self._record) else ():
            with contextlib.suppress(ValueError, LookupError, TypeError, AttributeError):  # an interrupted line
                self._learn(json.loads(line))
        self.check_replaceable(RESULTS)

    def finished(self, key: str) -> Json | None:
        """The measures of a variant whose files are all there as they were written."""
        entry = self._done.get(key)
        return entry["measures"] if entry and all(self._digest(n) == d for n, d in entry["files"].items()) else None

    def check_replaceable(self, name: str) -> None:
        if not self.overwrite and (found := self._digest(name)) and found not in self._written.get(name, ()):
            raise ModelloError(
                "file_error", f"{self.folder / name} exists and is not a batch's own. Move it, or use --overwrite."
            )

    def add(self, key: str, stem: str, variant: Variant) -> None:
        self._write(key, {f"{stem}.{extension}": data for extension, data in variant.files.items()}, variant.measures)

    def drop_stale(self, stem: str, source: str | None) -> None:
        """Removes what a batch wrote for this variant from another `source`, so that none of it passes for current."""
        for name in self._names.get(stem, ()):
            sources = self._sources.get((name, self._digest(name)))
            # The first release recorded no source, so its files go only when their row fails.
            if sources and source not in sources and not (source and "" in sources):
                files.remove(self.folder / name)

    def write_results(self, table: Table, outcomes: Iterable[tuple[Row, str, Variant]]) -> Path:
        """Writes them in the table's own dialect, so that the spreadsheet that saved it reads the numbers."""
        text, european = io.StringIO(), table.delimiter == ";"
        writer = csv.writer(text, delimiter=";" if european else ",")
        writer.writerow(["name", "line", *table.columns, "status", *_MEASURES, "error"])
        for row, stem, variant in outcomes:
            measures = [variant.measures.get(name) for name in _MEASURES]
            cells = [
                *(row.values.get(name, "") for name in table.columns),
                variant.error["code"] if variant.error else "ok",
            ]
            cells += ["" if value is None else repr(round(value, 6)) for value in measures]
            message = variant.error and ": ".join(
                filter(None, (variant.error.get("feature"), variant.error["message"]))
            )
            writer.writerow(
                [_as_text(stem), row.line, *(_cell(cell, european) for cell in cells), _as_text(message or "")]
            )
        self._write(RESULTS, {RESULTS: text.getvalue().encode("utf-8-sig")}, {})
        return self.folder / RESULTS

    def _write(self, key: str, contents: dict[str, bytes], measures: Json) -> None:
        for name in contents:
            self.check_replaceable(name)
        # Recorded first: a file without its record would look like somebody else's.
        entry = {"key": key, "files": {name: digest(data) for name, data in contents.items()}, "measures": measures}
        files.append(self._record, b"\n" + json.dumps(entry).encode())
        self._learn(entry)
        for name, data in contents.items():
            files.write(self.folder / name, data)

    def _learn(self, entry: Json) -> None:
        for name, written in entry["files"].items():
            self._written.setdefault(name, set()).add(written)
            source, space, _ = entry["key"].partition(" ")
            self._sources.setdefault((name, written), set()).add(source if space else "")
            if name != RESULTS and Path(name).name == name:
                self._names.setdefault(name.rpartition(".")[0], set()).add(name)
        self._done[entry["key"]] = {"files": entry["files"], "measures": entry["measures"]}

    def _digest(self, name: str) -> str | None:
        return digest(files.read(self.folder / name)) if files.exists(self.folder / name) else None


def _cell(value: str, european: bool) -> str:
    if re.fullmatch(r"[-+]?\d+(\.\d+)?(e[-+]?\d+)?", value):
        return value.replace(".", ",") if european else value
    return _as_text(value)


def _as_text(value: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{value}" if value.startswith(("=", "+", "-", "@", "\t", "\r")) else value
