"""What a STEP file refers to and does not hold. Front ends run this too, so it reads the text itself."""

import re
from collections import defaultdict
from pathlib import PureWindowsPath
from typing import NamedTuple

from modello.kernel.document.log import linked_path
from modello.kernel.exchange.formats import named_format

_ASSOCIATED = "PRODUCT_DEFINITION_WITH_ASSOCIATED_DOCUMENTS"
_TEXT = r"'[^']*+'"  # a doubled quote reads as two texts side by side
_RECORD = re.compile(rf"/\*.*?(?:\*/|\Z)|{_TEXT}|#(\d+)\s*=\s*(\w*)\s*\(((?:{_TEXT}|[^';]++)*+);", re.DOTALL)
_ESCAPE = re.compile(r"''|\\\\|\\X\\[0-9A-F]{2}|\\S\\.|\\X[24]\\[0-9A-F]*\\X0\\")
_STRUCTURAL = re.compile("DOCUMENT|EXTERNAL|DEFINITION|REPRESENTATION|AXIS2|USAGE|PRODUCT|TRANSFORMATION")
# Records that have no bearing on a shape, its unit or its place.
_INCIDENTAL = re.compile(
    r"STYLE|COLOUR|(?<!RE)PRESENTATION|DRAUGHT|ANNOTATION|CAMERA|PERSON|ORGANI|APPROVAL|DATE|SECURITY|CATEGORY"
    r"|TOLERANCE|DIMENSIONAL_(SIZE|LOCATION|CHAR)|DATUM|PROPERTY|ASPECT|ITEM_SPECIFIC|APPLICATION|INVISIBILITY"
)


class Record(NamedTuple):
    kind: str  # several, for a complex record
    texts: list[str]
    numbers: list[int]  # of the records that it refers to


def links(path: str, data: bytes) -> dict[int, str]:
    """For the number of each product definition that has no shape here but names a file, that file."""
    if b"DOCUMENT_FILE" not in data and _ASSOCIATED.encode() not in data:
        return {}
    records = records_in(data)
    names = _document_names(records)
    attached = {number: record.numbers for number, record in records[_ASSOCIATED].items()}
    for record in records["APPLIED_DOCUMENT_REFERENCE"].values():
        attached |= {product: attached.get(product, []) + record.numbers[:1] for product in record.numbers[1:]}
    shapeless, found = _shapeless(records), {}
    for product, documents in attached.items():
        files = [_relative(name) for document in documents for name in names.get(document, ())]
        files = [file for file in files if PureWindowsPath(file).suffix and linked_path(path, file) != path]
        if files and product in shapeless:
            found[product] = next(filter(named_format, files), files[0])
    return found


def missing_records(data: bytes) -> dict[int, bool]:
    """The numbers of the records that are used but absent, each with whether a shape depends on it."""
    text = re.sub(rf"/\*.*?(?:\*/|\Z)|{_TEXT}", "", data.decode(errors="replace"), flags=re.DOTALL)
    records = {int(number): rest for number, rest in re.findall(r"#(\d+)\s*=([^;]*)", text)}
    missing: dict[int, bool] = {}
    for rest in records.values():
        for number in set(map(int, re.findall(r"#(\d+)", rest))).difference(records):
            missing[number] = missing.get(number, False) or not _INCIDENTAL.search(rest)
    return missing


def with_apostrophes_escaped(text: str) -> str:
    """OpenCascade's parser ends a text at a doubled apostrophe that a comma or a bracket follows."""

    def escaped(match: re.Match[str]) -> str:
        return match[0] if match[1] is None else "'" + match[1].replace("''", r"\X\27") + "'"

    return re.sub(r"/\*.*?(?:\*/|\Z)|'((?:[^']++|'')*+)'", escaped, text, flags=re.DOTALL)


def records_in(data: bytes) -> dict[str, dict[int, Record]]:
    """Those that make up the tree of products, by kind and number."""
    records: dict[str, dict[int, Record]] = defaultdict(dict)
    text = data.decode(errors="replace").replace("\r", "").replace("\n", "")
    for number, kind, fields in _RECORD.findall(text):
        kind = kind or " ".join(re.findall(r"(\w+)\s*\(", re.sub(_TEXT, "", fields)))
        if _STRUCTURAL.search(kind):
            texts = [_ESCAPE.sub(_unescaped, quoted[1:-1]) for quoted in re.findall(f"(?:{_TEXT})+", fields)]
            numbers = re.findall(r"#(\d+)", re.sub(_TEXT, "", fields))
            records[kind][int(number)] = Record(kind, texts, list(map(int, numbers)))
    return records


def _unescaped(match: re.Match[str]) -> str:
    if len(match[0]) == 2:
        return match[0][0]
    _, code, content = match[0].split("\\", 2)
    if code == "S":
        return chr(ord(content) + 128)
    digits = content.partition("\\")[0]
    encoding = {"X": "latin-1", "X2": "utf-16-be", "X4": "utf-32-be"}[code]
    return bytes.fromhex(digits[: len(digits) // 2 * 2]).decode(encoding, errors="replace")


def _document_names(records: dict[str, dict[int, Record]]) -> dict[int, list[str]]:
    """Writers disagree on where the file's name goes, so these are all the places, the recommended one first."""
    names = {number: r.texts[:2] for kind in ("DOCUMENT", "DOCUMENT_FILE") for number, r in records[kind].items()}
    for record in records["APPLIED_EXTERNAL_IDENTIFICATION_ASSIGNMENT"].values():
        sources = [records["EXTERNAL_SOURCE"].get(number) for number in record.numbers]
        for document in names.keys() & record.numbers:
            names[document] = record.texts[:1] + names[document] + [t for s in sources if s for t in s.texts]
    # CATIA attaches a stand-in, which is declared equivalent to a product whose definition has the file.
    for record in records["DOCUMENT_PRODUCT_EQUIVALENCE"].values():
        for holder in records[_ASSOCIATED].values():
            if record.numbers[1:2] == holder.numbers[:1] != []:
                names[record.numbers[0]] = [name for number in holder.numbers for name in names.get(number, ())]
    return names


def _shapeless(records: dict[str, dict[int, Record]]) -> set[int]:
    """The product definitions with no components, whose shape holds nothing but placements."""
    placements = records["AXIS2_PLACEMENT_3D"].keys()
    bare = {n for n, record in records["SHAPE_REPRESENTATION"].items() if placements >= set(record.numbers[:-1])}
    bare -= {number for record in records["SHAPE_REPRESENTATION_RELATIONSHIP"].values() for number in record.numbers}
    owners = {number: record.numbers for number, record in records["PRODUCT_DEFINITION_SHAPE"].items()}
    shaped = {
        owner
        for record in records["SHAPE_DEFINITION_REPRESENTATION"].values()
        if len(record.numbers) == 2 and record.numbers[1] not in bare
        for owner in owners.get(record.numbers[0], ())
    }
    shaped |= {number for record in records["NEXT_ASSEMBLY_USAGE_OCCURRENCE"].values() for number in record.numbers[:1]}
    # Definitions that merely describe a document have no shape either, but nor are they meant to.
    meant = {number for numbers in owners.values() for number in numbers}
    meant |= {number for record in records["NEXT_ASSEMBLY_USAGE_OCCURRENCE"].values() for number in record.numbers[1:]}
    return meant - shaped


def _relative(name: str) -> str:
    """A full path is one on the sender's machine. The file that came along lies beside the assembly."""
    path = PureWindowsPath(name.strip())
    return path.name if path.anchor or "://" in name else path.as_posix()
