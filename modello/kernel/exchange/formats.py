"""Tells what a file really is, and whether it is whole, before a reader that may crash on it gets to see it."""

import codecs
import re
from pathlib import PurePosixPath

from modello.kernel.base.errors import ModelloError

READABLE = {
    **dict.fromkeys((".step", ".stp", ".p21"), "STEP"),
    **dict.fromkeys((".iges", ".igs"), "IGES"),
    **dict.fromkeys((".brep", ".brp"), "BREP"),
}
MESHES = {".stl": "STL", ".3mf": "3MF", ".glb": "GLB"}
DRAWINGS = {".dxf": "DXF", ".svg": "SVG"}
WRITABLE = READABLE | MESHES | DRAWINGS
BINARY_BREP = rb"\s*Open CASCADE Topology V"
_STARTS = {
    "STEP": rb"(?>\s|/\*.*?\*/)*ISO-10303-21\s*;",
    "IGES": rb"\s*?[^\r\n]{72}[SG][ 0]{6}1",
    "BREP": rb"\s*(DBRep_DrawableShape|CASCADE Topology V)|" + BINARY_BREP,
}
_STEP_END = b"END-ISO-10303-21"
_MESH = "a mesh, which has no exact faces. Get the part as STEP"
_NATIVE = "Export it as STEP from the program that made it"
_OTHERS = {
    rb"\s*solid\b.{0,300}?\sfacet\s": f"an STL file: {_MESH}",
    rb"glTF": f"a glTF file: {_MESH}",
    rb"ply\s": f"a PLY file: {_MESH}",
    rb"(#[^\n]*\n|\s|(mtllib|o|g) [^\n]*\n)*+v\s+-?\d": f"an OBJ file: {_MESH}",
    rb"PK\x03\x04": "a zip archive (as are 3MF, FreeCAD and Fusion files). Unpack it, or export the part as STEP",
    rb"\x1f\x8b": "compressed with gzip. Unpack it first",
    rb"%PDF": "a PDF document",
    rb"\x89PNG|\xff\xd8\xff": "a picture",
    rb"(?i)\s*<(!doctype html|html|head|body)": "a web page (HTML). Download the file itself",
    rb"\s*(<\?xml.{0,500}?)?<svg": "an SVG drawing. Use sketch.import",
    rb"\s*(999\s[^\n]*\n[^\n]*\n\s*)*0\s+SECTION|AutoCAD Binary DXF": "a DXF drawing. Use sketch.import",
    rb"\s*<": "XML",
    rb"version https://git-lfs": "a Git LFS pointer. Fetch the file itself with git lfs pull",
    rb'\s*\{\s*"format': "JSON, as a .modello document is",
    rb"\xff\xfe|\xfe\xff": "UTF-16 text. Save it as UTF-8",
    rb"AC10\d\d": f"a DWG drawing. {_NATIVE}",
    rb"3D Geometry File Format": f"a Rhino model. {_NATIVE}",
    rb"\*\*ABCDEFGHIJKLMNOPQRSTUVWXYZ": f"a Parasolid model. {_NATIVE}",
}


def named_format(path: str) -> str | None:
    return READABLE.get(PurePosixPath(path).suffix.lower())


def refusal(path: str, cause: str) -> ModelloError:
    return ModelloError("file_error", f"{path} {cause}.", field="path")


def identify(path: str, data: bytes) -> tuple[str, bytes]:
    """The format, and the content without what editors and mail put around it."""
    data, named = data.removeprefix(codecs.BOM_UTF8), named_format(path)
    if not data.strip(b" \t\r\n\0"):
        raise refusal(path, "is empty")
    found = next((name for name, start in _STARTS.items() if _starts(data, start)), None)
    if found is None:
        other = _other_format(data)
        raise refusal(path, f"is {other}" if other else f"is not a STEP, IGES or BREP file. {_advice(named)}")
    if named not in (None, found):
        raise refusal(path, f"is named as {named} but holds {found}. Rename it to end in .{found.lower()}")
    if (whole := _whole(found, data)) is None:
        raise refusal(path, f"is cut off: it stops after {len(data):,} bytes, before the end of its {found} data")
    return found, whole


def _advice(named: str | None) -> str:
    return f"It does not begin as {named} does" if named else _NATIVE


def _starts(data: bytes, pattern: bytes) -> bool:
    return re.match(pattern, data[:20_000], re.DOTALL) is not None


def _other_format(data: bytes) -> str | None:
    if len(data) == 84 + 50 * int.from_bytes(data[80:84], "little"):
        return f"an STL file: {_MESH}"
    return next((what for start, what in _OTHERS.items() if _starts(data, start)), None)


def _whole(found: str, data: bytes) -> bytes | None:
    if found == "STEP":
        body, end, _ = data.rpartition(_STEP_END)
        return body.lstrip() + end + b";\n" if end else None
    if _starts(data, BINARY_BREP):
        return data
    data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n").strip(b"\n\0\x1a") + b"\n"
    # IGES ends by counting its sections' lines. BREP ends with its root, which is always shape 1.
    last = rb"S[ \d]{7}G[ \d]{7}D[ \d]{7}P[ \d]{7}" if found == "IGES" else rb"\*\s+[-+ie]1 \d"
    return data if re.search(last, data[-2000:]) else None
