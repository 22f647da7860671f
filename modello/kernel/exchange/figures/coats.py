"""A placed figure as named curves in millimetres, and as the areas that its fill and its stroke paint."""

import hashlib
import itertools
import math
import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from modello.kernel.base.errors import ModelloError
from modello.kernel.base.tolerances import TOUCH
from modello.kernel.exchange.figures.figures_in import Color, Placed, closed
from modello.kernel.exchange.figures.frames import bounds_of_all, diagonal
from modello.kernel.planar.curves import Curve, Spline
from modello.kernel.planar.joining import is_closed
from modello.kernel.planar.points import Affine, cross
from modello.kernel.planar.projection import extent
from modello.kernel.planar.strokes import stroked
from modello.kernel.sketch.entities.drawn import check_limits
from modello.kernel.sketch.entities.figures import smooth_pieces


@dataclass(frozen=True, eq=False)
class Coat:
    """An area of one colour. Those of one figure share their `source`."""

    source: Placed
    curves: list[Curve]
    color: Color
    even_odd: bool = False
    edged: bool = False  # its outline shows even on its own colour


@dataclass(frozen=True)
class Tracer:
    unit: float  # of the drawing, in millimetres

    def fill(
        self, placed: Placed, runs: Iterable[Sequence[Curve]], edged: bool = False, lined: bool = False
    ) -> list[Coat]:
        paint = placed.figure.paint
        if paint.fill is None:
            return []
        loops = [self.named(placed, run if _ends_meet(run) else closed(run), as_shown(placed, run)) for run in runs]
        loops = [loop for loop in loops if loop]
        if edged and lined and not paint.even_odd:  # each subpath shows, whichever way it winds
            loops.sort(key=lambda loop: -diagonal(bounds_of_all(loop)))
            return [Coat(placed, loop, paint.fill, edged=True) for loop in loops]
        curves = [curve for loop in loops for curve in loop]
        return [Coat(placed, curves, paint.fill, paint.even_odd, edged)] if curves else []

    def stroke(self, placed: Placed) -> list[Coat]:
        figure, scale = placed.figure, self.scale(placed)
        if figure.paint.stroke is None or not figure.width:
            return []
        if figure.paint.dashed:
            message = f'A {figure.kind} is dashed, and dashes cannot be given a width. Set `strokes` to "middle".'
            raise ModelloError("file_error", message, field="strokes")
        curves = []
        for run, widths in _wide_runs(placed):
            # At about its final size, which the tolerances suit.
            grown = [curve.mapped(Affine(scale, scale * 1j)) for curve in run]
            try:
                outline = stroked(grown, [(first * scale, last * scale) for first, last in widths], figure.paint.pen)
            except ValueError as problem:
                message = f'A {figure.kind} {problem}. Set `strokes` to "middle", or draw its outline.'
                raise ModelloError("file_error", message, field="strokes") from None
            curves += self.named(placed, [curve.mapped(Affine(1 / scale, 1j / scale)) for curve in outline])
        check_limits((), len(curves))
        return [Coat(placed, curves, figure.paint.stroke)] if curves else []

    def named(self, placed: Placed, run: Sequence[Curve], namesake: Sequence[Curve] | None = None) -> list[Curve]:
        """An id is a digest of its figure, so in another version of the file it means that same figure or nothing."""
        kind, figure = placed.figure.kind, placed.mapped(run)
        digested = figure if namesake is None or namesake is run else placed.mapped(namesake)
        numbers = [value for curve in digested for t in (0, 0.3, 0.7, 1) for value in curve.at(t)]
        if not all(map(math.isfinite, numbers)):
            raise ModelloError("file_error", f"A {kind} in the drawing has a coordinate that is not a number.")
        packed = struct.pack(f"{len(numbers)}d", *(round(number, 9) + 0.0 for number in numbers))
        scaled = [curve.mapped(Affine(self.unit, self.unit * 1j)) for curve in figure] if self.unit != 1 else figure
        check_limits(scaled, 0)
        pieces = [p for curve in scaled for p in (smooth_pieces(curve) if isinstance(curve, Spline) else [curve])]
        name = f"{kind}_{hashlib.sha256(packed).hexdigest()[:8]}"
        named = (replace(piece, id=f"{name}.{i}" if pieces[1:] else name) for i, piece in enumerate(pieces, 1))
        return [curve for curve in named if extent(curve) > TOUCH]

    def scale(self, placed: Placed) -> float:
        """Millimetres in one of the figure's own units."""
        return self.unit * (math.sqrt(abs(cross(placed.by.u, placed.by.v))) if placed.by else 1)


def states_fill(placed: Placed) -> bool:
    return placed.figure.paint.fill_is_stated and placed.figure.paint.fill is not None


def _ends_meet(run: Sequence[Curve]) -> bool:
    return run[0].start == run[-1].end or (is_closed(run) and diagonal(bounds_of_all(run)) > 1e3 * TOUCH)


def as_shown(placed: Placed, run: Sequence[Curve]) -> Sequence[Curve]:
    """Closed, if it is meant as a fill."""
    is_fill = states_fill(placed) and placed.figure.paint.stroke is None
    return closed(run) if is_fill and len(run) > 1 and not is_closed(run) else run


def _wide_runs(placed: Placed) -> Iterable[tuple[Sequence[Curve], Sequence[tuple[float, float]]]]:
    return ((run, widths) for run, widths in _by_width(placed) if max(widths[0]))


def hairlines(placed: Placed) -> Iterable[Sequence[Curve]]:
    return (run for run, widths in _by_width(placed) if not max(widths[0]))


def _by_width(placed: Placed) -> Iterable[tuple[Sequence[Curve], Sequence[tuple[float, float]]]]:
    """The runs, divided where they lose or gain all their width."""
    figure = placed.figure
    for run in figure.runs:
        pairs = zip(run, itertools.cycle(figure.widths))
        for _, group in itertools.groupby(pairs, lambda pair: max(pair[1]) > 0):
            curves, widths = zip(*group, strict=True)
            yield curves, widths
