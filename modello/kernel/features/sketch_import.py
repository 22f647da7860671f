from __future__ import annotations

import math
from pathlib import PurePath
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from modello.kernel.document.fields import Size, as_list
from modello.kernel.errors import ModelloError, listing
from modello.kernel.exchange.figures_in import Drawing, check_layers
from modello.kernel.features.base import step
from modello.kernel.features.context import Context
from modello.kernel.features.sketch_create import SketchFeature
from modello.kernel.sketch.areas import areas_of
from modello.kernel.sketch.healing import healed
from modello.kernel.sketch.joining import OpenOutline, drawn
from modello.kernel.sketch.plane import united

_UNITS = {
    "mm": 1.0, "cm": 10.0, "m": 1e3, "um": 1e-3, "in": 25.4, "ft": 304.8, "mil": 0.0254,
    "pt": 25.4 / 72, "px": 25.4 / 96,
}  # fmt: skip
_SPELLINGS = {"inch": "in", "inches": "in", "millimeter": "mm", "millimetre": "mm"}
Unit = Annotated[
    Literal["mm", "cm", "m", "um", "in", "ft", "mil", "pt", "px"],
    BeforeValidator(lambda word: _SPELLINGS.get(word.lower(), word.lower()) if isinstance(word, str) else word),
]


class ImportSketch(SketchFeature):
    """Makes a sketch of the outlines in a DXF or SVG file, which is embedded in the document.

    The drawing's x and y become u and v. Text, dimensions, hatching and hidden layers are left out, and the result
    says so. Centre lines become construction. Small gaps are closed; an outline that stays open is an error.
    """

    command = "sketch.import"
    embeds = True
    example = [
        step("sketch.import", "s", path="plate.dxf", plane="XY"),
        step("feature.extrude", sketch="s", distance=3),
    ]

    path: str = Field(json_schema_extra={"x-kind": "path"})
    layers: Annotated[list[str], BeforeValidator(as_list), Field(min_length=1)] | None = Field(
        None, description="Default: all that are visible."
    )
    unit: Unit | None = Field(None, description="Of the file's coordinates. Needed where it declares none.")
    tolerance: Size | None = Field(
        None, description="The widest gap to close. Default: 0.05, or a thousandth of a drawing under 50 across."
    )
    open: bool = Field(False, description="Accept an open outline, as a sweep's path.")

    def build(self, ctx: Context) -> None:
        try:
            self._build(ctx)
        except ModelloError as error:
            raise ModelloError(error.code, f"{PurePath(self.path).name}: {error.message}", **error.details) from None

    def _build(self, ctx: Context) -> None:
        drawing = self._read(ctx.file(self.path))
        check_layers(self.layers, drawing.layers)
        left_out = dict(sorted(drawing.content.left_out.items()))
        if not (unit := _UNITS[self.unit] if self.unit else drawing.unit) and drawing.content.count:
            raise ModelloError("invalid_input", 'It declares no unit. Give `unit`, such as "mm" or "in".', field="unit")
        curves, repeats = drawing.curves(unit or 1)
        if not (outlines := drawn(curves)):
            others = listing(f"{count} {kind}" for kind, count in left_out.items())
            raise ModelloError("file_error", f"It has no outlines to import. Left out: {others}.")
        box = united(curve.bounds for curve in outlines)
        mended = healed(outlines, self.tolerance or min(0.05, math.dist(box[:2], box[2:]) / 1000))
        guides = [curve for curve in curves if curve.construction]
        try:
            sketch = self.add(ctx, (*mended.curves, *guides))
            if not self.open:
                areas_of(sketch)
        except ModelloError as error:
            advice = " `tolerance` closes wider gaps." * (isinstance(error, OpenOutline) and "gap" in error.message)
            advice += f" `layers` chooses among {listing(drawing.layers, 20)}." * (len(drawing.layers) > 1)
            raise ModelloError(error.code, error.message + advice, **error.details) from None
        facts = {
            "mm_per_unit": unit,
            "layers": drawing.layers[:20] if len(drawing.layers) > 1 else None,
            "left_out": left_out,
            "construction": len(guides),
            "duplicates": repeats + mended.duplicates,
            "gaps_closed": mended.gaps and {"count": len(mended.gaps), "widest": round(max(mended.gaps), 6)},
        }
        ctx.report(**{name: fact for name, fact in facts.items() if fact})

    def _read(self, data: bytes) -> Drawing:
        suffix = PurePath(self.path).suffix.lower()
        if suffix not in (".dxf", ".svg"):
            raise ModelloError("file_error", "A sketch is imported from a .dxf or .svg file.", field="path")
        if not data.strip():
            raise ModelloError("file_error", "The file is empty.", field="path")
        # Each library takes long to import, so only the one that is needed is.
        if suffix == ".dxf":
            from modello.kernel.exchange.dxf_in import read
        else:
            from modello.kernel.exchange.svg_in import read
        return read(data, self.layers)
