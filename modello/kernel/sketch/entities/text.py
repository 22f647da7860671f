"""Text as outlines, in the DejaVu fonts that come with matplotlib."""

import functools
import itertools
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Literal

from pydantic import Field

from modello.kernel.base.fonts import font_file
from modello.kernel.document.fields import Angle, PlanePoint, Size
from modello.kernel.planar import bspline
from modello.kernel.planar.curves import Curve, Segment, Spline
from modello.kernel.planar.lineage import Lineage
from modello.kernel.planar.points import UV, Affine, heading
from modello.kernel.sketch.entities.drawn import Drawn, Sketchpad
from modello.kernel.sketch.entities.figures import smooth_pieces

_FILES = {"sans": "DejaVuSans", "serif": "DejaVuSerif", "mono": "DejaVuSansMono"}
_LINE_PITCH = 1.6  # in heights of a capital


class Text(Drawn):
    type: Literal["text"]
    text: str = Field(min_length=1, max_length=1000)
    height: Size = Field(ge=0.1, description="Of a capital letter.")
    at: PlanePoint = Field((0.0, 0.0), description="On the first baseline; see align and centered.")
    align: Literal["left", "center", "right"] | None = Field(None, description="Default: left, unless centered.")
    centered: bool = Field(False, description="at is the middle of the text.")
    rotation: Angle = 0.0
    font: Literal["sans", "serif", "mono"] = "sans"
    bold: bool = False

    def lineage(self, name: str, part: str, pad: Sketchpad) -> Lineage:
        return Lineage(f"{name}.{part.partition('.')[0]}", family=name)

    def curves(self, pad: Sketchpad) -> Sequence[Curve]:
        font = _font(_FILES[self.font] + "-Bold" * self.bold)
        lines = unicodedata.normalize("NFC", self.text).expandtabs(4).splitlines()
        scale = heading(self.rotation) * self.height / font.capital
        anchor = {"left": 0, "center": 0.5, "right": 1}[self.align or ("center" if self.centered else "left")]
        first_baseline = (_LINE_PITCH * (len(lines) - 1) - 1) / 2 * self.centered
        curves: list[Curve] = []
        numbers = itertools.count(1)
        for row, line in enumerate(lines):
            glyphs, starts = font.set(line)
            rise = (first_baseline - _LINE_PITCH * row) * font.capital
            for letter, glyph, start in zip(line, glyphs, starts, strict=False):
                corner = complex(*pad.uv(self.at)) + scale * complex(start - anchor * starts[-1], rise)
                # The letter is part of the id, so that other text inherits no names.
                name = f".{next(numbers)}_{letter if letter.isascii() and letter.isalnum() else f'u{ord(letter):x}'}"
                place = Affine(scale, scale * 1j, corner)
                curves += [replace(curve.mapped(place), id=name + curve.id) for curve in font.outline(glyph)]
        if not curves:
            raise ValueError("the text is blank")
        return curves


class _Font:
    def __init__(self, name: str) -> None:
        from fontTools.ttLib import TTFont  # slow to import, and few sketches have text

        self.name = name
        self.file = TTFont(font_file(name), lazy=True)
        self.glyphs, self.letters = self.file.getGlyphSet(), self.file.getBestCmap()
        self.kerning = self.file["kern"].kernTables[0].kernTable if "kern" in self.file else {}
        self.capital = self.file["glyf"]["H"].yMax
        self.outline = functools.cache(self._outline)

    def set(self, line: str) -> tuple[list[str], list[float]]:
        """The line's glyphs and where each starts, then where the line ends."""
        for letter in line:
            described = f"{letter!r} (U+{ord(letter):04X})"
            if ord(letter) not in self.letters:
                raise ValueError(f"the font {self.name} has no letter {described}")
            if unicodedata.bidirectional(letter) in ("R", "AL", "NSM"):
                raise ValueError(f"{described} needs right-to-left or combining layout, which is not supported")
        glyphs = [self.letters[ord(letter)] for letter in line]
        pairs = itertools.zip_longest(glyphs, glyphs[1:])
        return glyphs, [0, *itertools.accumulate(self.glyphs[a].width + self.kerning.get((a, b), 0) for a, b in pairs)]

    def _outline(self, glyph: str) -> list[Curve]:
        from fontTools.pens.recordingPen import DecomposingRecordingPen

        pen = DecomposingRecordingPen(self.glyphs)
        self.glyphs[glyph].draw(pen)
        contours = (list(strokes) for ends, strokes in itertools.groupby(pen.value, _ends_contour) if not ends)
        return [
            replace(curve, id=f"_{number}.{index}")
            for number, strokes in enumerate(contours, 1)
            for index, curve in enumerate(_contour([points for _, points in strokes]), 1)
        ]


_font = functools.cache(_Font)


def _ends_contour(stroke: tuple[str, Any]) -> bool:
    return stroke[0] in ("closePath", "endPath")


def _contour(strokes: list[Any]) -> Iterator[Curve]:
    """A TrueType stroke is a line or a quadratic B-spline with even knots."""
    if strokes[0][-1] is None:  # no point of the contour lies on it
        poles = strokes[0][:-1]
        start: UV = (poles[0][0] + poles[-1][0]) / 2, (poles[0][1] + poles[-1][1]) / 2
        strokes = [(start,), (*poles, start)]
    for before, points in itertools.pairwise([*strokes, strokes[0]]):
        if len(points) > 1:
            yield from smooth_pieces(Spline("", (before[-1], *points), 2, bspline.uniform_knots(len(points) + 1, 2)))
        elif before[-1] != points[0]:
            yield Segment("", before[-1], points[0])
