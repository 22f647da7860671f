"""What the readers of drawings return: figures in the file's own units, which are placed only once they are counted."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from modello.kernel.base.errors import ModelloError, did_you_mean, listing, quoted
from modello.kernel.base.limits import MAX_NESTING
from modello.kernel.planar.curves import Curve, Segment
from modello.kernel.planar.joining import with_ends
from modello.kernel.planar.points import Affine, Bounds, cross, united
from modello.kernel.planar.strokes import Pen
from modello.kernel.sketch.entities.drawn import check_limits

Color = tuple[float, ...] | str  # red, green and blue from 0 to 1, or the name of a gradient or pattern
_NEARLY_WHITE = 0.94  # of each of red, green and blue
_DEEPEST = 4 * MAX_NESTING
BLACK, WHITE = (0.0, 0.0, 0.0), (1.0, 1.0, 1.0)
VEIL = "veil"  # a faint white, which only tints what is under it


@dataclass(frozen=True)
class Paint:
    """By default, a hairline."""

    fill: Color | None = None
    stroke: Color | None = BLACK
    fill_is_stated: bool = False
    width_is_stated: bool = True
    even_odd: bool = False
    pen: Pen = field(default_factory=Pen)
    dashed: bool = False
    is_backdrop: bool = False  # sized to the page, whatever that is


@dataclass(frozen=True)
class Figure:
    kind: str
    runs: Sequence[Sequence[Curve]]
    paint: Paint = field(default_factory=Paint)
    widths: Sequence[tuple[float, float]] = ()  # of the stroke at each curve's ends; one pair serves for all

    @property
    def width(self) -> float:
        return max(map(max, self.widths), default=0.0)


@dataclass(frozen=True)
class Clip:
    """Lets things show where its content is white, as a mask does."""

    content: Block
    inverted: bool = False


@dataclass(frozen=True, eq=False)
class PlacedClip:
    figures: list[Placed]
    inverted: bool


@dataclass(frozen=True, eq=False)
class Placed:
    figure: Figure
    by: Affine | None
    clips: tuple[PlacedClip, ...]

    @cached_property
    def curves(self) -> list[Curve]:
        return [curve for run in self.figure.runs for curve in self.mapped(run)]

    def mapped(self, run: Sequence[Curve]) -> Sequence[Curve]:
        return [curve.mapped(self.by) for curve in run] if self.by else run


@dataclass
class Block:
    """Figures, and on top of them copies of other blocks."""

    figures: list[Figure] = field(default_factory=list)
    copies: list[tuple[Block, Affine]] = field(default_factory=list)
    clips: list[Clip] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    count: int = 0  # of curves, with every copy
    depth: int = 0

    def draw(self, figure: Figure) -> None:
        self.figures.append(figure)
        self._grow(sum(map(len, figure.runs)))

    def insert(self, block: Block, places: Iterable[Affine], times: int = 1) -> None:
        self._hold(block, times)
        self.left_out.update({kind: count * times for kind, count in block.left_out.items()})
        if block.count:
            self.copies += [(block, place) for place in places]

    def merge(self, block: Block) -> None:
        """Takes over the copies of a block that holds nothing else."""
        self._grow(block.count)
        self.depth = max(self.depth, block.depth)
        self.left_out.update(block.left_out)
        self.copies += block.copies

    def clip(self, clip: Clip) -> None:
        if self.count:
            self._hold(clip.content, 1)
            self.clips.append(clip)

    def placed(self, by: Affine | None = None, clips: tuple[PlacedClip, ...] = ()) -> Iterator[Placed]:
        if by and not abs(cross(by.u, by.v)) > 0:
            raise ModelloError("file_error", "Part of the drawing is scaled to nothing.")
        clips += tuple(PlacedClip(list(clip.content.placed(by)), clip.inverted) for clip in self.clips)
        for figure in self.figures:
            yield Placed(figure, by, clips)
        for block, place in self.copies:
            yield from block.placed(place.then(by) if by else place, clips)

    def _hold(self, block: Block, times: int) -> None:
        self._grow(block.count * times)
        self.depth = max(self.depth, block.depth + 1)
        check_depth(self.depth)

    def _grow(self, count: int) -> None:
        self.count += count
        check_limits((), self.count)


@dataclass(frozen=True)
class Drawing:
    content: Block
    unit: float | None  # in millimetres, if the file declares one
    layers: list[str]  # those with curves on them, chosen or not
    unit_advice: str = 'It declares no unit. Give `unit`, such as "mm" or "in".'
    pixels: float = 1.0  # in each of its units, where its page is measured in pixels
    page: Bounds | None = None
    is_picture: bool = False  # in which a stroke's width is mostly for looks, and paths may cross themselves
    paper: Color | None = None  # if the page has a colour of its own
    remarks: Counter[str] = field(default_factory=Counter)  # what was taken in a way that is worth telling


def is_light(color: Color, least: float = _NEARLY_WHITE) -> bool:
    return not isinstance(color, str) and min(color) >= least


def closed(run: Sequence[Curve]) -> list[Curve]:
    """As a fill closes it."""
    start, end, box = run[0].start, run[-1].end, united(curve.bounds for curve in run)
    # Relative coordinates add up their rounding, and the rest would be a sliver of a wall.
    if math.dist(start, end) < min(2e-4 * math.dist(box[:2], box[2:]), math.dist(run[-1].start, end) / 20):
        return [*run[:-1], with_ends(run[-1], run[-1].start, start)]
    return [*run, Segment("", end, start)]


def polygon(corners: Sequence[complex]) -> Block:
    """White, to clip with."""
    points, block = [(corner.real, corner.imag) for corner in corners], Block()
    sides = [Segment("", start, end) for start, end in zip(points, [*points[1:], points[0]], strict=True)]
    block.draw(Figure("clip", [sides], Paint(WHITE, None, even_odd=True)))
    return block


def rectangle(corner: complex, opposite: complex) -> list[complex]:
    return [corner, complex(opposite.real, corner.imag), opposite, complex(corner.real, opposite.imag)]


def check_depth(depth: int) -> None:
    if depth > _DEEPEST:
        raise ModelloError("limit_exceeded", f"Blocks and groups may nest at most {_DEEPEST} deep.")


def check_layers(chosen: Sequence[str] | None, known: Sequence[str]) -> None:
    for name in chosen or ():
        if name.casefold() not in map(str.casefold, known):
            message = (
                f"No curves are on a layer {quoted(name)}.{did_you_mean(name, known)} Layers: {listing(known, 20)}."
            )
            raise ModelloError("invalid_input", message, field="layers")
