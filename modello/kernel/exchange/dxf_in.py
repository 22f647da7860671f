"""Reads the outlines in a DXF file's model space."""

import codecs
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import ezdxf.filemanagement

from modello.kernel.errors import ModelloError
from modello.kernel.exchange.dxf_in_curves import READERS, check_level, flat
from modello.kernel.exchange.figures_in import Block, Drawing, check_depth
from modello.kernel.sketch.plane import Affine, heading

# Millimetres in each of $INSUNITS's units that a part might be drawn in.
_UNITS = {
    1: 25.4, 2: 304.8, 3: 1609344.0, 4: 1.0, 5: 10.0, 6: 1e3, 7: 1e6, 8: 25.4e-6, 9: 0.0254, 10: 914.4,
    12: 1e-6, 13: 1e-3, 14: 100.0, 15: 1e4, 16: 1e5, 21: 1200e3 / 3937, 22: 1e5 / 3937,
}  # fmt: skip
_GUIDE_LINE = re.compile(r"cent(er|re)|dash_?dot|phantom", re.IGNORECASE)


def read(data: bytes, layers: Sequence[str] | None) -> Drawing:
    document = _load(data)
    reader = _Reader(document, layers)
    content = reader.block(document.modelspace(), "0", ())
    # ezdxf makes up a header, in metres, for a file that has none.
    unit = _UNITS.get(document.header.get("$INSUNITS")) if b"$INSUNITS" in data else None
    return Drawing(content, unit, sorted(reader.layers))


def _load(data: bytes) -> Any:
    if data.startswith(b"AC10"):
        raise ModelloError("file_error", "It is a DWG file, not DXF. Save it as DXF.")
    if b"SECTION" not in data:
        raise ModelloError("file_error", "It is not a DXF file: it has no SECTION.")
    with tempfile.TemporaryDirectory() as folder:  # ezdxf tells the encoding and the binary form only from a file
        path = Path(folder, "drawing.dxf")
        path.write_bytes(data if data.startswith(b"AutoCAD Binary") else _unpadded(data))
        try:
            return ezdxf.filemanagement.readfile(path)
        except Exception as error:  # damage surfaces as almost any type
            if b"EOF" not in data[-200:]:
                raise ModelloError("file_error", "The DXF file is cut off: it does not end with EOF.") from None
            cause = "it does not start as one" if isinstance(error, OSError) else str(error)[:200].strip()
            raise ModelloError("file_error", f"It cannot be read as a DXF file: {cause.rstrip('.')}.") from None


def _unpadded(text: bytes) -> bytes:
    return b"\n".join(map(bytes.strip, text.removeprefix(codecs.BOM_UTF8).lstrip().splitlines()))


class _Reader:
    def __init__(self, document: Any, chosen: Sequence[str] | None) -> None:
        self.document = document
        self.chosen = chosen and {name.casefold() for name in chosen}
        self.table = {layer.dxf.name.casefold(): layer for layer in document.layers}
        self.layers: set[str] = set()
        self._blocks: dict[tuple[str, str], Block] = {}

    def block(self, entities: Iterable[Any], host_layer: str, within: tuple[str, ...]) -> Block:
        block = Block()
        for entity in entities:
            kind = entity.dxftype()
            if kind == "POLYLINE" and not (entity.is_2d_polyline or entity.is_3d_polyline):
                kind = "MESH"
            if kind not in READERS and kind != "INSERT":
                block.left_out[kind] += 1
                continue
            layer = host_layer if entity.dxf.layer == "0" else entity.dxf.layer
            try:
                if entity.dxf.invisible:
                    block.left_out["hidden"] += 1
                elif kind == "INSERT":
                    self._insert(block, entity, layer, within)
                else:
                    self._draw(block, entity, layer)
            except (ValueError, ArithmeticError, TypeError) as problem:
                cause = problem if type(problem) is ValueError else "is malformed"
                raise ModelloError("file_error", f"The {kind} {entity.dxf.handle} on layer {layer} {cause}.") from None
        return block

    def _draw(self, block: Block, entity: Any, layer: str) -> None:
        self.layers.add(layer)
        settings = self.table.get(layer.casefold())
        if self.chosen and layer.casefold() not in self.chosen:
            block.left_out["on other layers"] += 1
        elif not self.chosen and settings and (settings.is_off() or settings.is_frozen()):
            block.left_out["hidden"] += 1
        else:
            curves, style = READERS[entity.dxftype()](entity), entity.dxf.linetype
            if _GUIDE_LINE.search(settings.dxf.linetype if settings and style.upper() == "BYLAYER" else style):
                curves = [replace(curve, construction=True) for curve in curves]
            block.draw(entity.dxftype().lower().removeprefix("lw"), curves)

    def _insert(self, block: Block, insert: Any, layer: str, within: tuple[str, ...]) -> None:
        name, settings = insert.dxf.name, self.table.get(layer.casefold())
        if not self.chosen and settings and settings.is_frozen():
            block.left_out["hidden"] += 1
            return
        definition = self.document.blocks.get(name)
        if definition is None or definition.block.is_xref:
            raise ValueError(f"inserts the block {name}, which is not in the file")
        if name.casefold() in within:
            raise ValueError(f"inserts the block {name} into itself")
        check_depth(len(within))
        if (name, layer) not in self._blocks:
            self._blocks[name, layer] = self.block(definition, layer, (*within, name.casefold()))
        if (inserted := self._blocks[name, layer]).count:
            check_level(insert)
        columns = max(insert.dxf.column_count, 1) if insert.dxf.column_spacing else 1
        rows = max(insert.dxf.row_count, 1) if insert.dxf.row_spacing else 1
        block.insert(inserted, _places(insert, columns, rows), columns * rows)
        block.left_out.update("ATTRIB" for _ in insert.attribs)


def _places(insert: Any, columns: int, rows: int) -> Iterator[Affine]:
    """An array's grid turns and mirrors with the block, but is not scaled with it."""
    matrix = insert.matrix44()
    grid = Affine(heading(insert.dxf.rotation), heading(insert.dxf.rotation + 90))
    grid = grid.then(Affine(-1, 1j)) if insert.dxf.extrusion[2] < 0 else grid
    for row in range(rows):
        for column in range(columns):
            shift = grid.vector(complex(column * insert.dxf.column_spacing, row * insert.dxf.row_spacing))
            yield Affine(flat(matrix.ux), flat(matrix.uy), flat(matrix.origin) + shift)
