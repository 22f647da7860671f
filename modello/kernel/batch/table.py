"""Reads a table of parameters as spreadsheets save it."""

import contextlib
import csv
import io
import math
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace

from modello.kernel.base.errors import ModelloError, listing, quoted, unknown
from modello.kernel.base.limits import MAX_VARIANTS
from modello.kernel.document.expressions import NUMBER, TYPOGRAPHY, evaluate, is_plain, names_in
from modello.kernel.document.quantities import UNITS

_HEADING = re.compile(r"(?P<name>.*?)(?:\s*[(\[]\s*(?P<unit>[^)\]]*?)\s*[)\]])?", re.DOTALL)
_WITH_COMMA = re.compile(r"[-+]?\d+,\d+(?:[eE][-+]?\d+)?(?:\s*[a-zµ°\"]+)?")
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}(?:\s*[a-zµ°\"]+)?")
_GROUPED = re.compile(r"([-+]?[1-9]\d{0,2}(?:([., \u00a0\u202f])\d{3})+)(?!\2)[.,](\d+)")
_FOR_PEOPLE = "#"  # stands for the parameter of a column of remarks
_NUMBER = re.compile(rf"[-+]?{NUMBER}")
_BARE_TERM = re.compile(r"(?:^|[-+])\s*[\d.]+(?:/\d+)?\s*(?:[-+]|$)")
_TOTAL = re.compile(
    r"((grand|sub)[ -]?)?totals?:?|(sum|summe|gesamt|gesamtergebnis|ergebnis|somme|totale|totaal|suma):?",
    re.IGNORECASE,
)
_DATE = re.compile(r"\d{1,4}([-/])\d{1,2}\1\d{1,4}")


@dataclass(frozen=True)
class Row:
    line: int
    name: str | None
    values: dict[str, str]  # expressions; an empty cell is left out, so the document's value holds
    fault: str | None = None  # why the row cannot be read


@dataclass(frozen=True)
class Table:
    columns: list[str]
    rows: list[Row]
    delimiter: str
    totals: list[int]  # the lines that were left out as sums of the others


def read_table(data: bytes, parameters: Collection[str], file: str) -> Table:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise ModelloError(
            "file_error", f'{file} is not UTF-8 text (byte {error.start}). Save it as "CSV UTF-8".'
        ) from None
    delimiter, lines = _from_the_header(text, parameters, file)
    (_, header), *body = lines
    if len(body) > MAX_VARIANTS:
        raise ModelloError("limit_exceeded", f"A table may have at most {MAX_VARIANTS} rows.")
    if not body:
        raise ModelloError("file_error", f"{file} has a header but no rows.")
    columns = [_column(cell, parameters, file) if cell else None for cell in header]
    for name, count in Counter(column[0] for column in columns if column and column[0] != _FOR_PEOPLE).most_common(1):
        if count > 1:
            raise ModelloError("file_error", f"{file} has {count} columns for {name or 'the name'}.")
    numbers = [
        cell
        for _, cells in body
        for column, cell in zip(columns, cells, strict=False)
        if column and column[0] in parameters
    ]
    plain = [cell for cell in numbers if not _MAYBE_THOUSANDS.fullmatch(cell)]
    plain = [cell.replace(both[2], "") if (both := _GROUPED.fullmatch(cell)) else cell for cell in plain]
    marks = {"," for cell in plain if _WITH_COMMA.fullmatch(cell)} | {
        "." for cell in plain if re.search(r"\d\.\d", cell)
    }
    # Semicolons and commas between cells say which mark is the decimal one, unless the numbers say otherwise.
    decimal = marks.pop() if len(marks) == 1 else None if marks else {";": ",", ",": "."}.get(delimiter)
    totals = [line for line, cells in body if _says_total(cells, columns)]
    rows = [_row(line, cells, columns, decimal) for line, cells in body if cells != header and line not in totals]
    names = [column[0] for column in columns if column and column[0] in parameters]
    return Table(names, _last_checked(rows), delimiter, totals)


def _from_the_header(text: str, parameters: Collection[str], file: str) -> tuple[str, list[tuple[int, list[str]]]]:
    """The delimiter and the filled lines. The header is the line that names the most parameters."""
    known = {name.lower() for name in parameters}
    best: tuple[int, str, list[tuple[int, list[str]]]] = 0, ",", []
    # A lone column has no delimiter to go by, and as tab-separated its decimal commas stay whole.
    for delimiter in "\t;,":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        try:
            lines = [(reader.line_num, cells) for raw in reader if any(cells := [cell.strip() for cell in raw])]
        except csv.Error as error:
            raise ModelloError("file_error", f"{file}, line {reader.line_num}: {error}.") from None
        scores = [sum(_split(cell)[0].lower() in known for cell in cells) for _, cells in lines[:30]]
        if scores and max(scores) > best[0]:
            best = max(scores), delimiter, lines[scores.index(max(scores)) :]
    if not best[2]:
        raise ModelloError(
            "file_error", f"No column of {file} is headed with a parameter. They are: {listing(parameters, 30)}."
        )
    return best[1], best[2]


def _split(heading: str) -> tuple[str, str | None]:
    match = _HEADING.fullmatch(heading)
    assert match
    return match["name"], match["unit"]


def _column(heading: str, parameters: Collection[str], file: str) -> tuple[str, str | None]:
    """Its parameter, or "" for the variant's name, and its unit."""
    name, unit = _split(heading)
    matches = [name] if name in parameters else [other for other in parameters if other.lower() == name.lower()]
    if not matches and name.lower() in ("name", "variant"):
        return "", None
    if not matches and name.lower().removesuffix("s") in ("note", "remark", "comment", "description"):
        return _FOR_PEOPLE, None
    if len(matches) != 1:
        raise unknown("file_error", f"parameter for {file}'s column", name, parameters)
    if unit and unit not in UNITS:
        raise unknown("file_error", "unit", unit, UNITS)
    return matches[0], unit


def _row(line: int, cells: list[str], columns: list[tuple[str, str | None] | None], decimal: str | None) -> Row:
    name, values, faults = None, {}, []
    if len(cells) < len(columns) and any(columns[len(cells) :]):
        faults.append(f"It has only {len(cells)} of the {len(columns)} cells.")
    for index, cell in enumerate(cells):
        column = columns[index] if index < len(columns) else None
        if not cell or (column and column[0] == _FOR_PEOPLE):
            continue
        if column is None:
            faults.append(f"The value {quoted(cell)} stands under no heading; a decimal comma may need quotes.")
        elif not column[0]:
            name = cell
        elif _DATE.fullmatch(cell):
            faults.append(f"{column[0]} is {cell}, which looks like a date.")
        elif (grouped := _MAYBE_THOUSANDS.fullmatch(cell)) and grouped[1] != (decimal or "."):
            faults.append(f"In {column[0]} = {cell} the mark may be for thousands. Drop it, or add a fourth decimal.")
        else:
            value = cell.replace(",", ".") if _WITH_COMMA.fullmatch(cell) else cell
            if both := _GROUPED.fullmatch(cell):
                value = f"{both[1].replace(both[2], '')}.{both[3]}"
            try:
                values[column[0]] = _in_unit(value, column[1]) if column[1] else value
            except ValueError as fault:
                faults.append(f"In {column[0]} = {quoted(cell)}, {fault}.")
    return Row(line, name, values, " ".join(faults) or None)


def _in_unit(cell: str, unit: str) -> str:
    """The heading's unit covers the whole cell, unless that gives its own."""
    if _NUMBER.fullmatch(cell):
        return f"{cell} {unit}"
    if re.fullmatch(r"\d+- ?\d+ */ *\d+", cell.translate(TYPOGRAPHY)) and "- " not in cell:
        raise ValueError("the hyphen may mean plus or minus; write 1 3/8, or put spaces round the -")
    if is_plain(cell):
        return f"({cell}) {unit}"
    if UNITS[unit].value != 1 and (names_in(cell) or _BARE_TERM.search(cell)):
        raise ValueError(f"it is unclear what the heading's {unit} covers; take the unit out of the heading")
    return cell


def _says_total(cells: list[str], columns: list[tuple[str, str | None] | None]) -> bool:
    """Its label stands first, or in the column of names."""
    named = (cell for cell, column in zip(cells, columns, strict=False) if column and not column[0])
    return bool(_TOTAL.fullmatch(next(named, "") or next(filter(None, cells))))


def _last_checked(rows: list[Row]) -> list[Row]:
    """A last row that looks like the totals may as well be a variant, so it fails."""
    if len(rows) < 3 or not rows[-1].values or not all(row.name for row in rows[:-1]):
        return rows
    if rows[-1].name and not re.search(r"(?i)total|sum|gesamt|somme", rows[-1].name):
        return rows
    *above, last = rows
    with contextlib.suppress(ModelloError):
        sums = {name: sum(evaluate(row.values.get(name, 0), {}).value for row in above) for name in last.values}
        if all(math.isclose(evaluate(last.values[name], {}).value, total) for name, total in sums.items()):
            return [
                *above,
                replace(last, fault="It holds its columns' totals. Remove it, or give it a variant's name."),
            ]
    return rows
