from __future__ import annotations

import contextlib
import math
import re
from dataclasses import dataclass
from pathlib import PurePath
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, PlainValidator, ValidationInfo, WithJsonSchema

from modello.kernel.base.errors import Json, ModelloError, listing, quoted
from modello.kernel.base.space import PLANES
from modello.kernel.base.tolerances import ROUGH_AREA
from modello.kernel.document.fields import InputProblem, Size, as_list, number_in
from modello.kernel.document.log import WAIVED
from modello.kernel.exchange.figures.figures_in import Drawing, check_layers
from modello.kernel.exchange.figures.painting import Fills, Strokes, outlines
from modello.kernel.features.base import Context, step
from modello.kernel.features.sketch.sketch_create import SketchFeature
from modello.kernel.planar.areas import areas_of
from modello.kernel.planar.cleanup import cleaned
from modello.kernel.planar.curves import Curve, Sketch
from modello.kernel.planar.joining import GapInOutline, OpenOutline, drawn
from modello.kernel.planar.points import rounded, united

PIXELS = {"px": 25.4 / 96, "px90": 25.4 / 90, "pt": 25.4 / 72}
_UNITS = {"mm": 1.0, "cm": 10.0, "m": 1e3, "um": 1e-3, "in": 25.4, "ft": 304.8, "mil": 0.0254} | PIXELS
_SPELLINGS = {
    "inch": "in", "inches": "in", "millimeter": "mm", "millimetre": "mm", "96dpi": "px", "90dpi": "px90", "72dpi": "pt",
}  # fmt: skip


def _unit(source: object, info: ValidationInfo) -> str | float:
    word = re.sub(r"\s", "", str(source).lower())
    if (name := _SPELLINGS.get(word, word)) in _UNITS:
        return name
    try:
        if (length := number_in(source, info, length=1)) > 0:
            return length
    except InputProblem:
        if not word.isalpha():
            raise
    raise ValueError(f"expected one of {', '.join(_UNITS)} or a positive length, got {quoted(source)}")


Unit = Annotated[Any, PlainValidator(_unit), WithJsonSchema({"type": ["number", "string"], "x-kind": "size"})]


@dataclass(frozen=True)
class ImportedCurves:
    curves: tuple[Curve, ...]
    facts: Json

    def is_like(self, other: ImportedCurves) -> bool:
        """Whether both make the same walls."""
        (names, size), (other_names, other_size) = self._walls(), other._walls()
        return names == other_names and math.isclose(size, other_size, rel_tol=ROUGH_AREA)

    def _walls(self) -> tuple[set[str], float]:
        try:
            found = areas_of(Sketch("", PLANES["XY"], self.curves))
        except ModelloError:
            return {curve.id for curve in drawn(self.curves)}, 0
        loops = [loop for area in found for loop in (area.outline, *area.holes)]
        return {curve.id for loop in loops for curve in loop.curves}, sum(area.size for area in found)


class ImportSketch(SketchFeature):
    """Makes a sketch of the outlines in a DXF or SVG file, which is embedded in the document.

    The drawing's x and y become u and v. An SVG's fills are material as a viewer shows them, and white is none. Lines
    are cuts. Text, dimensions, hatching and what is hidden or clipped are left out, and the result says so. Centre
    lines become construction. Small gaps are closed; an outline that stays open is an error.
    """

    command = "sketch.import"
    embeds = True
    rules = {"as_shown": "A drawing is read as a viewer shows it, with its styles, clipping and line widths."}
    example = [
        step("sketch.import", "s", path="plate.dxf", plane="XY"),
        step("feature.extrude", sketch="s", distance=3),
    ]

    path: str = Field(json_schema_extra={"x-kind": "path"})
    layers: Annotated[list[str], BeforeValidator(as_list), Field(min_length=1)] | None = Field(
        None, description="Default: all that are visible."
    )
    unit: Unit | None = Field(
        None,
        description="Of the file's coordinates, needed where it has no physical size: mm, cm, m, um, in, ft, mil or a "
        "length. For SVG pixels: px (96 to the inch), px90 (Inkscape before 0.92) or pt (Illustrator).",
    )
    fills: Fills = Field(
        "painted",
        description="In SVG. painted: a shape within another colour is a hole. silhouette: only white is. outlines: "
        "each shape's outline is a cut, whatever its paint.",
    )
    strokes: Strokes | None = Field(
        None, description="Follow wide lines along their middle, or take their whole width. Asked for where unclear."
    )
    tolerance: Size | None = Field(
        None, description="The widest gap to close. Default: 0.05, or a thousandth of a drawing under 50 across."
    )
    open: bool = Field(False, description="Accept an open outline, as a sweep's path.")

    def build(self, ctx: Context) -> None:
        try:
            self._build(ctx)
        except ModelloError as error:
            raise error.reworded(f"{PurePath(self.path).name}: {error.message}") from None

    def _build(self, ctx: Context) -> None:
        data = ctx.file(self.path)
        reading = self._kept_reading(ctx, data) or self.reading(data)
        try:
            sketch = self.add(ctx, reading.curves)
            if not self.open:
                areas_of(sketch)
        except ModelloError as error:
            raise error.reworded(error.message + _advice(error, reading.facts)) from None
        ctx.report(**{name: fact for name, fact in reading.facts.items() if fact})

    def _kept_reading(self, ctx: Context, data: bytes) -> ImportedCurves | None:
        if not ctx.chosen(WAIVED):
            return None
        earlier = self.reading(data, literal=True)
        with contextlib.suppress(ModelloError):
            if self.reading(data).is_like(earlier):
                return None
        return earlier if ctx.waived("as_shown") else None

    def reading(self, data: bytes, literal: bool = False) -> ImportedCurves:
        """The file's curves. If `literal`, they are read without the rule `as_shown`."""
        drawing = self.drawing(data, literal)
        check_layers(self.layers, drawing.layers)
        if not (unit := self.millimetres(drawing)) and drawing.content.count:
            raise ModelloError("invalid_input", drawing.unit_advice, field="unit")
        fills = "outlines" if self.open or literal else self.fills
        strokes = "middle" if literal else self.strokes or ("middle" if self.open else None)
        found = outlines(drawing, unit or 1, fills, strokes)
        left_out = dict(sorted(found.left_out.items()))
        if not (curves := drawn(found.curves)):
            others = listing(f"{count} {kind}" for kind, count in left_out.items())
            raise ModelloError("file_error", f"It has no outlines to import. Left out: {others}.")
        box = united(curve.bounds for curve in curves)
        mended = cleaned(curves, self.tolerance or min(0.05, math.dist(box[:2], box[2:]) / 1000))
        guides = [curve for curve in found.curves if curve.construction]
        facts = {
            "mm_per_unit": unit,
            "layers": drawing.layers[:20] if len(drawing.layers) > 1 else None,
            "left_out": left_out,
            "figures": dict(sorted(found.remarks.items())),
            "line_width_ignored": round(found.widest_line, 6),
            "construction": len(guides),
            "duplicates": found.repeats + mended.duplicates,
            "gaps_closed": mended.gaps and {"count": len(mended.gaps), "widest": round(max(mended.gaps), 6)},
            "pinches_parted": found.mended and {"count": len(found.mended), "first_at": rounded(found.mended[0])},
        }
        return ImportedCurves((*mended.curves, *guides), facts)

    def millimetres(self, drawing: Drawing) -> float | None:
        """The length of one unit of its coordinates. A page that is measured in pixels may have several to each."""
        if isinstance(self.unit, str):
            return _UNITS[self.unit] * (drawing.pixels if self.unit in PIXELS else 1)
        return self.unit or drawing.unit

    def drawing(self, data: bytes, literal: bool = False) -> Drawing:
        suffix = PurePath(self.path).suffix.lower()
        if suffix not in (".dxf", ".svg"):
            raise ModelloError("file_error", "A sketch is imported from a .dxf or .svg file.", field="path")
        if not data.strip():
            raise ModelloError("file_error", "The file is empty.", field="path")
        # Each library takes long to import, so only the one that is needed is.
        if suffix == ".dxf":
            from modello.kernel.exchange.dxf import dxf_in

            return dxf_in.read(data, self.layers, literal)
        from modello.kernel.exchange.svg import svg_in, svg_in_format1

        if literal:
            return svg_in_format1.read(data, self.layers)
        return svg_in.read(data, self.layers, PIXELS["px90" if self.unit == "px90" else "px"])


def _advice(error: ModelloError, facts: Json) -> str:
    advice = []
    if isinstance(error, OpenOutline):
        advice += ["`tolerance` closes wider gaps."] * isinstance(error, GapInOutline)
        advice += ["The file's clipping cuts a line short."] * ("cut by clipping" in facts["figures"])
        advice += ['"strokes": "width" makes shapes of lines.'] * bool(facts["line_width_ignored"])
    advice += [f"`layers` chooses among {listing(facts['layers'], 20)}."] if facts["layers"] else []
    return "".join(f" {sentence}" for sentence in advice)
