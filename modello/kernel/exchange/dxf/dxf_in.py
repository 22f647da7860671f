"""Reads the outlines in a DXF file's model space."""

import codecs
import re
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import ezdxf.filemanagement
import numpy as np
from ezdxf.math import Matrix44
from ezdxf.xclip import XClip

from modello.kernel.base.errors import ModelloError
from modello.kernel.exchange.dxf.dxf_in_curves import READERS, check_level, flat, slopes, widths_of
from modello.kernel.exchange.figures.figures_in import Block, Clip, Drawing, Figure, check_depth, polygon, rectangle
from modello.kernel.planar.points import Affine, heading

# Millimetres in each of $INSUNITS's units that a part might be drawn in.
_UNITS = {
    1: 25.4, 2: 304.8, 3: 1609344.0, 4: 1.0, 5: 10.0, 6: 1e3, 7: 1e6, 8: 25.4e-6, 9: 0.0254, 10: 914.4,
    12: 1e-6, 13: 1e-3, 14: 100.0, 15: 1e4, 16: 1e5, 21: 1200e3 / 3937, 22: 1e5 / 3937,
}  # fmt: skip
_DASH_LENGTH = 49  # its group code; a gap's is negative
_GUIDE_LINE = re.compile(r"cent(er|re)|dash_?dot|phantom", re.IGNORECASE)


def read(data: bytes, layers: Sequence[str] | None, literal: bool = False) -> Drawing:
    """If `literal`, clipping is ignored, and a line's type counts only by its own or its layer's name."""
    document = _load(data)
    reader = _Reader(document, layers, literal)
    content = reader.block(document.modelspace(), _Host("0", "CONTINUOUS"), ())
    if not content.count:
        sheets = (layout for layout in document.layouts if layout.is_any_paperspace)
        content.left_out.update("in paper space" for sheet in sheets for e in sheet if e.dxftype() != "VIEWPORT")
    # ezdxf makes up a header, in metres, for a file that has none.
    unit = _UNITS.get(document.header.get("$INSUNITS")) if b"$INSUNITS" in data else None
    return Drawing(content, unit, sorted(reader.layers), remarks=reader.remarks)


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


class _Host(NamedTuple):
    """What the entities of a block take from the place where it is inserted."""

    layer: str
    linetype: str


class _Reader:
    def __init__(self, document: Any, chosen: Sequence[str] | None, literal: bool) -> None:
        self.document, self.literal = document, literal
        self.remarks: Counter[str] = Counter()
        self.dashes = {style.dxf.name.upper(): _dashes(style) for style in document.linetypes}
        self.chosen = chosen and {name.casefold() for name in chosen}
        self.table = {layer.dxf.name.casefold(): layer for layer in document.layers}
        self.layers: set[str] = set()
        self._blocks: dict[tuple[str, _Host], Block] = {}

    def block(self, entities: Iterable[Any], host: _Host, within: tuple[str, ...]) -> Block:
        block = Block()
        for entity in entities:
            kind = entity.dxftype()
            if kind == "POLYLINE" and not (entity.is_2d_polyline or entity.is_3d_polyline):
                kind = "MESH"
            if kind not in READERS and kind != "INSERT":
                block.left_out[kind] += 1
                continue
            layer = host.layer if entity.dxf.layer == "0" else entity.dxf.layer
            settings = self.table.get(layer.casefold())
            lent = {
                "BYLAYER": settings.dxf.linetype if settings else "",
                "BYBLOCK": "" if self.literal else host.linetype,
            }
            own = _Host(layer, lent.get(entity.dxf.linetype.upper(), entity.dxf.linetype).upper())
            try:
                if entity.dxf.invisible:
                    block.left_out["hidden"] += 1
                elif kind == "INSERT":
                    self._insert(block, entity, own, within)
                else:
                    self._draw(block, entity, *own)
            except (ValueError, ArithmeticError, TypeError) as problem:
                cause = problem if type(problem) is ValueError else "is malformed"
                raise ModelloError("file_error", f"The {kind} {entity.dxf.handle} on layer {layer} {cause}.") from None
        return block

    def _draw(self, block: Block, entity: Any, layer: str, linetype: str) -> None:
        self.layers.add(layer)
        settings = self.table.get(layer.casefold())
        if self.chosen and layer.casefold() not in self.chosen:
            block.left_out["on other layers"] += 1
        elif not self.chosen and settings and (settings.is_off() or settings.is_frozen()):
            block.left_out["hidden"] += 1
        else:
            curves, dashes = READERS[entity.dxftype()](entity), self.dashes.get(linetype, ())
            kind = entity.dxftype().lower().removeprefix("lw")
            # A chain line, of long and short dashes, is a centre line whatever it is called.
            if _GUIDE_LINE.search(linetype) or (len(dashes) > 1 and not self.literal):
                block.draw(Figure(kind, [[replace(curve, construction=True) for curve in curves]] * bool(curves)))
            elif curves:
                block.draw(Figure(kind, [curves], widths=widths_of(entity)))
                self.remarks.update(["dashed"] * bool(dashes) + ["not level, seen from above"] * slopes(entity))

    def _insert(self, block: Block, insert: Any, host: _Host, within: tuple[str, ...]) -> None:
        name, settings = insert.dxf.name, self.table.get(host.layer.casefold())
        if not self.chosen and settings and settings.is_frozen():
            block.left_out["hidden"] += 1
            return
        definition = self.document.blocks.get(name)
        if definition is None or definition.block.is_xref:
            raise ValueError(f"inserts the block {name}, which is not in the file")
        if name.casefold() in within:
            raise ValueError(f"inserts the block {name} into itself")
        check_depth(len(within))
        if (name, host) not in self._blocks:
            self._blocks[name, host] = self.block(definition, host, (*within, name.casefold()))
        if (inserted := self._blocks[name, host]).count:
            check_level(insert)
        columns = max(insert.dxf.column_count, 1) if insert.dxf.column_spacing else 1
        rows = max(insert.dxf.row_count, 1) if insert.dxf.row_spacing else 1
        if inserted.count and not self.literal and (clip := _clip(insert)):
            if columns * rows > 1:
                raise ValueError("is an array that is clipped. Explode the array first")
            whole, inserted = inserted, Block()
            inserted.insert(whole, [Affine()])
            inserted.clip(clip)
        block.insert(inserted, _places(insert, columns, rows), columns * rows)
        block.left_out.update("ATTRIB" for _ in insert.attribs)


def _dashes(linetype: Any) -> set[float]:
    """The different lengths of its dashes, of which a dot's is 0."""
    lengths = [tag.value for tag in linetype.pattern_tags.tags if tag.code == _DASH_LENGTH]
    return {round(length, 6) for length in lengths if length >= 0} if min(lengths, default=0) < 0 else set()


def _clip(insert: Any) -> Clip | None:
    """In its block's coordinates."""
    clipping = XClip(insert)
    if not clipping.is_clipping_enabled or not (boundary := clipping.get_spatial_filter()):
        return None
    if len(corners := list(map(flat, boundary.boundary_vertices))) < 2:
        raise ValueError("is clipped, but by no boundary")
    if not np.allclose(list(boundary.transform_matrix), list(Matrix44())):
        raise ValueError("is clipped in a coordinate system of its own. Clip it in the world's, or explode and trim it")
    if clipping.is_inverted_clip:
        corners = list(map(flat, clipping.get_block_clipping_path().inner_polygon()))
        return Clip(polygon(rectangle(*corners) if len(corners) == 2 else corners), inverted=True)
    # ezdxf's own path would make the rectangle only after it has turned its two corners.
    corners = rectangle(*corners) if len(corners) == 2 else corners
    return Clip(polygon([flat(boundary.inverse_insert_matrix.transform((c.real, c.imag))) for c in corners]))


def _places(insert: Any, columns: int, rows: int) -> Iterator[Affine]:
    """An array's grid turns and mirrors with the block, but is not scaled with it."""
    matrix = insert.matrix44()
    grid = Affine(heading(insert.dxf.rotation), heading(insert.dxf.rotation + 90))
    grid = grid.then(Affine(-1, 1j)) if insert.dxf.extrusion[2] < 0 else grid
    for row in range(rows):
        for column in range(columns):
            shift = grid.vector(complex(column * insert.dxf.column_spacing, row * insert.dxf.row_spacing))
            yield Affine(flat(matrix.ux), flat(matrix.uy), flat(matrix.origin) + shift)
