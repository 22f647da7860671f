"""What is written on a picture: axes, dimensions, labels and the legend."""

import functools
import math
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from modello.kernel.base.errors import figure
from modello.kernel.base.fonts import font_file
from modello.kernel.base.space import Box
from modello.kernel.base.tolerances import PARALLEL
from modello.kernel.render.colors import legible
from modello.kernel.render.composition import Mark, Shape
from modello.kernel.render.shading import Anchor
from modello.kernel.render.views import Camera

INK, FAINT = "#1c2430", "#66707d"
_AXIS_COLORS = "#d02020", "#108a30", "#1f4fd8"
_LABEL_HEIGHT = 21
PixelBox = tuple[float, float, float, float]


@functools.cache
def font(size: int = 14, bold: bool = False) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(font_file("DejaVuSans" + "-Bold" * bold), size)


def fitted(text: str, width: float, size: int = 14) -> str:
    """The text on one line, without its middle if it is too wide. A letter that the font lacks shows as its code."""
    letters = [letter if _has_glyph(letter) else f"‹{ord(letter):X}›" for letter in " ".join(text.split())[:400]]
    text, keep = "".join(letters), len(letters) // 2
    while font(size).getlength(text) > width and keep > 1:
        keep = keep * 7 // 8
        text = "".join([*letters[:keep], "…", *letters[-keep:]])
    return text


@functools.cache
def _has_glyph(letter: str) -> bool:
    return letter.isascii() or bytes(font().getmask(letter)) != bytes(font().getmask("\uffff"))


def axes(image: Image.Image, camera: Camera) -> PixelBox:
    """Draws the axes in the lower left corner, clear of dimensions. One that points at the viewer is left out."""
    directions = {n: direction[:2] for n, direction in enumerate(camera.axes.T) if math.hypot(*direction[:2]) > 0.05}
    letters = {n: direction * (24 + 9 / math.hypot(*direction)) for n, direction in directions.items()}
    spread = np.array([(0, 0), *letters.values()])
    origin = np.array([12 - spread[:, 0].min(), image.height - 12 - spread[:, 1].max()])
    draw = ImageDraw.Draw(image)
    for n, direction in directions.items():
        draw.line([*origin, *(origin + 24 * direction)], _AXIS_COLORS[n], 2)
        draw.text(tuple(origin + letters[n]), "XYZ"[n], _AXIS_COLORS[n], font(13, True), anchor="mm")
    return 0, origin[1] + spread[:, 1].min() - 8, origin[0] + spread[:, 0].max() + 8, image.height


def dimensions(image: Image.Image, camera: Camera, box: Box) -> list[PixelBox]:
    """The overall sizes, below and to the right of a view along an axis. Returns where their text is."""
    if abs(camera.axes).max(axis=1).min() < 1 - PARALLEL:
        return []
    (left, top, _), (right, bottom, _) = np.sort(camera.project(np.array([box.low, box.high])), axis=0)
    across, down = abs(camera.axes[:2]).argmax(axis=1)
    written: list[PixelBox] = []
    for axis, start, end, upright in ((across, left, right, False), (down, top, bottom, True)):
        size, span = figure(box.size[axis]), f"  {'XYZ'[axis]} {figure(box.low[axis])} to {figure(box.high[axis])}"
        # Drawn on a strip, which is turned for the upright one.
        strip = Image.new("RGBA", (image.height if upright else image.width, 36))
        draw = ImageDraw.Draw(strip)
        start, end = (strip.width - end, strip.width - start) if upright else (start, end)
        draw.line([start, 11, end, 11], FAINT)
        for x, inward in ((start, 1), (end, -1)):
            draw.line([x, 0, x, 15], FAINT)
            if end - start > 20:
                draw.polygon([x, 11, x + 8 * inward, 8, x + 8 * inward, 14], FAINT)
        bold = font(15, True).getlength(size)
        length = bold + font(12).getlength(span)
        first = (start + end - length) / 2
        first = min(max(first, start), strip.width - length - 2) if upright else first  # clear of the other's text
        draw.text((first, 31), size, INK, font(15, True), anchor="ls")
        draw.text((first + bold, 31), span, FAINT, font(12), anchor="ls")
        if upright:
            written.append((right + 20, image.height - first - length, right + 41, image.height - first))
        else:
            written.append((first, bottom + 20, first + length, bottom + 41))
        strip = strip.rotate(90, expand=True) if upright else strip
        image.paste(strip, (round(right) + 5, 0) if upright else (0, round(bottom) + 5), strip)
    return written


def scale_bar(image: Image.Image, camera: Camera) -> PixelBox:
    most = 140 / camera.scale
    decade = 10 ** math.floor(math.log10(most))
    length = max(step * decade for step in (1, 2, 5) if step * decade <= most * 1.001)
    draw, right, y = ImageDraw.Draw(image), image.width - 16, image.height - 14
    left = right - length * camera.scale
    draw.line([left, y - 5, left, y, right, y, right, y - 5], INK, 2)
    draw.text(((left + right) / 2, y - 5), f"{length:g} mm", INK, font(13), "ms", stroke_width=2, stroke_fill="white")
    return left, y - 22, right, y


def labels(image: Image.Image, marks: Sequence[tuple[Mark, Anchor]], written: Sequence[PixelBox]) -> None:
    """Each label goes near its mark, with a line to it, where it covers least and nothing that is `written`."""
    if not marks:
        return
    draw = ImageDraw.Draw(image)
    busy = np.asarray(image.convert("L").reduce(4)) < 250
    taken: list[PixelBox] = [*written, *((a.x - 8, a.y - 8, a.x + 8, a.y + 8) for _, a in marks)]
    placed = []
    for mark, anchor in marks:
        text = fitted(mark.label, image.width * 0.6) + " (hidden)" * (not anchor.seen)
        width = font().getlength(text) + 10

        def cost(box: PixelBox, anchor: Anchor = anchor) -> float:
            clashes = sum(
                box[0] < b[2] + 3 and b[0] < box[2] + 3 and box[1] < b[3] + 3 and b[1] < box[3] + 3 for b in taken
            )
            covered = busy[int(box[1]) // 4 : int(box[3]) // 4, int(box[0]) // 4 : int(box[2]) // 4].mean()
            return 1e4 * clashes + 500 * covered + math.dist(_nearest(box, anchor), (anchor.x, anchor.y))

        taken.append(min(_places(anchor, width, image.size), key=cost))
        placed.append((taken[-1], text, mark.color))
        draw.line([anchor.x, anchor.y, *_nearest(taken[-1], anchor)], INK)
        draw.circle((anchor.x, anchor.y), 3, mark.color, INK)
    for box, text, color in placed:
        draw.rounded_rectangle(box, 3, "white", color, 2)
        draw.text((box[0] + 5, (box[1] + box[3]) / 2), text, INK, font(), anchor="lm")


def _places(anchor: Anchor, width: float, size: tuple[int, int]) -> list[PixelBox]:
    found: list[PixelBox] = []
    for radius in (35, 60, 90, 130, 175, 230):
        for turn in range(12):
            right, down = math.cos(angle := (turn + 0.5) * math.pi / 6), math.sin(angle)
            x = min(max(anchor.x + radius * right + (right - 1) * width / 2, 4), size[0] - width - 4)
            y = min(max(anchor.y + radius * down - _LABEL_HEIGHT / 2, 4), size[1] - _LABEL_HEIGHT - 4)
            found.append((round(x), round(y), round(x + width), round(y) + _LABEL_HEIGHT))
    return found


def _nearest(box: PixelBox, anchor: Anchor) -> tuple[float, float]:
    return min(max(anchor.x, box[0]), box[2]), min(max(anchor.y, box[1]), box[3])


def header(image: Image.Image, title: str, shapes: Sequence[Shape]) -> None:
    """The title, then as much of the legend as fits."""
    draw, title = ImageDraw.Draw(image), fitted(title, image.width * 0.7, 15)
    draw.text((12, 17), title, INK, font(15), anchor="lm")
    x, named = 40 + font(15).getlength(title), [shape for shape in shapes if shape.name]
    for index, shape in enumerate(named):
        name = fitted(shape.name, 190)
        if x + font().getlength(name) > image.width - 110:
            draw.text((x, 17), f"+{len(named) - index} more", FAINT, font(), anchor="lm")
            break
        draw.rectangle([x, 10, x + 14, 24], tuple(legible(shape.color).astype(int).tolist()), INK)
        draw.text((x + 20, 17), name, INK, font(), anchor="lm")
        x += 38 + font().getlength(name)
