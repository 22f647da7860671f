"""Turns a drawing's figures into a sketch's curves: lines as they are, and fills as the border of what they paint."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from modello.kernel.base.errors import ModelloError
from modello.kernel.exchange.figures.coats import Coat, Tracer, as_shown, hairlines, states_fill
from modello.kernel.exchange.figures.figures_in import VEIL, WHITE, Color, Drawing, Placed, PlacedClip, is_light
from modello.kernel.exchange.figures.frames import (
    bounds_of_all,
    diagonal,
    fills_its_box,
    holds,
    on_page,
    without_background,
)
from modello.kernel.planar.curves import Curve, Segment, Spline
from modello.kernel.planar.joining import Network, is_closed
from modello.kernel.planar.overlay import Overlay, Windings
from modello.kernel.planar.pinches import without_pinches
from modello.kernel.planar.points import UV

Fills = Literal["painted", "silhouette", "outlines"]
Strokes = Literal["middle", "width"]
Runs = Sequence[Sequence[Curve]]
_THIN, _BOLD = 0.01, 0.04  # a stroke's width, over the size of what it draws
_PEN = 0.5  # mm: on a page of a known size, a line this narrow is a cut however small the part is
_LIKE_WHITE = 0.975  # of each of red, green and blue
_WIDEST_MEND = 0.25  # mm, in radius; curves that only graze each other need that much to part


@dataclass
class Outlines:
    curves: list[Curve] = field(default_factory=list)
    repeats: int = 0  # curves dropped for being exact copies
    left_out: Counter[str] = field(default_factory=Counter)
    remarks: Counter[str] = field(default_factory=Counter)
    mended: list[UV] = field(default_factory=list)  # pinches and specks
    widest_line: float = 0.0  # of the strokes that are followed along their middle


class _Layers:
    """Coats, and those of their clips, as the numbered regions of an overlay."""

    def __init__(self, painter: "_Painter", regions: list[Sequence[Curve]]) -> None:
        self.painter, self.regions = painter, regions
        self._clips: dict[PlacedClip, Callable[[Windings], bool]] = {}

    def add(self, coats: Sequence[Coat]) -> Callable[[Windings], list[int]]:
        """Returns a function that gives the indices of those coats that show at a place, the lowest first."""
        first = len(self.regions)
        self.regions += [coat.curves for coat in coats]
        unclipped = [self.clip(coat.source.clips, coat.curves) for coat in coats]

        def showing(around: Windings) -> list[int]:
            turns = sorted((region - first, n) for region, n in around.items() if 0 <= region - first < len(coats))
            return [i for i, n in turns if (n % 2 or not coats[i].even_odd) and unclipped[i](around)]

        return showing

    def clip(self, clips: Iterable[PlacedClip], curves: Sequence[Curve]) -> Callable[[Windings], bool]:
        tests = [self._test(clip) for clip in clips if not self.painter.merely_frames(clip, curves)]
        return lambda around: all(test(around) for test in tests)

    def _test(self, clip: PlacedClip) -> Callable[[Windings], bool]:
        if clip not in self._clips:
            coats = self.painter.coats_of(clip)
            showing = self.add(coats)
            self._clips[clip] = lambda at: any(is_light(coats[i].color, 0.5) for i in showing(at)[-1:]) != clip.inverted
        return self._clips[clip]


def outlines(drawing: Drawing, unit: float, fills: Fills, strokes: Strokes | None) -> Outlines:
    """In millimetres."""
    return _Painter(drawing, unit).run(fills, strokes)


class _Painter:
    def __init__(self, drawing: Drawing, unit: float) -> None:
        self.drawing, self.tracer = drawing, Tracer(unit)
        self.result = Outlines(left_out=drawing.content.left_out.copy(), remarks=drawing.remarks.copy())
        self.paper = drawing.paper or WHITE
        self._clip_coats: dict[PlacedClip, list[Coat]] = {}

    def run(self, fills: Fills, strokes: Strokes | None) -> Outlines:
        figures = list(self.drawing.content.placed())
        if fills != "outlines":
            figures = _unveiled(figures, self.result.left_out)
        if page := self.drawing.page:
            if fills != "outlines":
                figures = on_page(figures, page, self.result.left_out, self.result.remarks)
            figures, background = without_background(figures, page, self.result.left_out)
            self.paper = background or self.paper
        wide = (strokes or self._strokes_meant(figures)) == "width"
        # A file that states no fill is a list of shapes more than a picture, and what lies inside a shape is a hole.
        plain = self.drawing.is_picture and fills == "painted" and not wide and not any(map(states_fill, figures))
        joined = plain and _join_up(figures)
        coats: list[Coat] = []
        lines: list[tuple[Placed, Sequence[Curve]]] = []
        for placed in figures:
            paint = placed.figure.paint
            is_wide = wide and placed.figure.width > 0
            is_line = paint.stroke is not None and not is_wide
            filled, rest = ([], placed.figure.runs) if fills == "outlines" else self._sorted(placed, is_line, joined)
            coats += self.tracer.fill(placed, filled, plain or (is_line and paint.stroke != paint.fill), is_line)
            if is_wide:
                coats += self.tracer.stroke(placed)
                lines += [(placed, run) for run in hairlines(placed)]
            else:
                lines += [(placed, as_shown(placed, run)) for run in rest]
                width = placed.figure.width * self.tracer.scale(placed) * paint.width_is_stated
                self.result.widest_line = max(self.result.widest_line, width)
        if plain:
            coats.sort(key=lambda coat: -diagonal(bounds_of_all(coat.curves)))
        self.result.curves = self._mended(self._border(coats, fills, bool(lines))) if coats else []
        self._add(lines, untangle=self.drawing.is_picture and fills != "outlines")
        return self.result

    def _sorted(self, placed: Placed, is_line: bool, joined: bool) -> tuple[Runs, Runs]:
        """The subpaths that are areas, and those that are lines to cut along."""
        paint, runs = placed.figure.paint, placed.figure.runs

        def is_area(run: Sequence[Curve]) -> bool:
            if joined or (is_line and not paint.fill_is_stated):
                return is_closed(run)
            return not (is_line and len(run) == 1 and isinstance(run[0], Segment))

        if paint.fill is None or (is_line and self._is_paper(paint.fill)):
            return [], runs
        return list(filter(is_area, runs)), list(itertools.filterfalse(is_area, runs))

    def coats_of(self, clip: PlacedClip) -> list[Coat]:
        if clip not in self._clip_coats:
            coats = (
                self.tracer.fill(placed, placed.figure.runs) + self.tracer.stroke(placed) for placed in clip.figures
            )
            self._clip_coats[clip] = [coat for pair in coats for coat in pair]
        return self._clip_coats[clip]

    def merely_frames(self, clip: PlacedClip, curves: Sequence[Curve]) -> bool:
        """Whether it is an upright rectangle that holds the curves, but for rounding."""
        coats = self.coats_of(clip)
        if clip.inverted or len(coats) != 1 or coats[0].source.clips or not is_light(coats[0].color, 0.5):
            return False
        frame = bounds_of_all(coats[0].curves)
        return fills_its_box(coats[0].curves) and holds(frame, curves)

    def _add(self, lines: list[tuple[Placed, Sequence[Curve]]], untangle: bool) -> None:
        """To `untangle` is to take the border of all that a line goes round, if it crosses itself."""
        result, seen = self.result, {curve.entity for curve in self.result.curves}
        for placed, run in lines:
            if not (curves := self.tracer.named(placed, run)):
                continue
            if (name := curves[0].entity + "guide" * curves[0].construction) in seen and not placed.clips:
                result.repeats += len(curves)
                continue
            if untangle and is_closed(curves) and _may_cross(curves):
                curves = self._mended(Overlay([curves]).border(bool))
            kept = self._clipped(placed, curves)
            result.curves += kept
            seen.update([name] * (kept is curves))

    def _mended(self, border: list[Curve]) -> list[Curve]:
        curves, spots = (
            without_pinches(border, min(_WIDEST_MEND, diagonal(bounds_of_all(border)) / 100)) if border else ([], [])
        )
        self.result.mended += spots
        return curves

    def _clipped(self, placed: Placed, curves: list[Curve]) -> list[Curve]:
        layers = _Layers(self, [curves])
        is_within = layers.clip(placed.clips, curves)
        if not curves or (len(layers.regions) == 1 and is_within({})):
            return curves
        if (kept := Overlay(layers.regions).trimmed(is_within)) == curves:
            return curves
        if kept:
            self.result.remarks["cut by clipping"] += 1
        else:
            self.result.left_out["clipped"] += 1
        return kept

    def _border(self, coats: list[Coat], fills: Fills, has_lines: bool) -> list[Curve]:
        # A drawing that is all white was made for a dark page.
        has_ink = has_lines or not all(self._is_paper(coat.color) for coat in coats)
        erasers = {i for i, coat in enumerate(coats) if has_ink and self._is_paper(coat.color)}
        layers = _Layers(self, [])
        showing = layers.add(coats)
        overlay = Overlay(layers.regions)
        # What each coat lies on, within its outline and just outside it. None is the page.
        grounds: list[set[int | None]] = [set() for _ in coats]
        for stretch in overlay.stretches:
            sides = showing(stretch.left), showing(stretch.right)
            for i in {*sides[0], *sides[1]}:
                grounds[i].update(max((j for j in side if j < i), default=None) for side in sides)
        solid: list[bool] = []
        for i, ground in enumerate(grounds):
            is_hole = fills == "painted" and _is_hole(coats[i], [(coats[j], solid[j]) for j in ground if j is not None])
            is_hole = is_hole and None not in ground
            solid.append(i not in erasers and not is_hole)
            self.result.remarks.update(["taken as a hole"] * (is_hole and i not in erasers))
        border = overlay.border(lambda around: any(solid[i] for i in showing(around)[-1:]))
        walled = {curve.entity for curve in border}
        shown = {coat.source for coat in coats if any(curve.entity in walled for curve in coat.curves)}
        unseen = {
            coat.source: "clipped" if coat.source.clips and not grounds[i] else "white" if i in erasers else "covered"
            for i, coat in enumerate(coats)
            if coat.source not in shown
        }
        self.result.left_out.update(unseen.values())
        for coat in (coat for coat in coats if not coat.source.clips):  # as a hole that winds the same way round is
            if (subpaths := {curve.entity for curve in coat.curves}) & walled:
                self.result.left_out.update("covered" for _ in subpaths - walled)
        return border

    def _is_paper(self, color: Color) -> bool:
        """A pale grey shows on a white page, but on a pale page white is no more meant than the page is."""
        if self.paper == WHITE:
            return is_light(color, _LIKE_WHITE)
        return is_light(color) if is_light(self.paper) else color == self.paper

    def _strokes_meant(self, figures: list[Placed]) -> Strokes:
        """Thin strokes are lines to cut along. Bold ones are shapes in CAD, and in a picture may be either."""
        if not (
            stroked := [placed for placed in figures if placed.figure.width and placed.figure.paint.width_is_stated]
        ):
            return "middle"
        widths = [placed.figure.width * self.tracer.scale(placed) for placed in stroked]
        if self.drawing.is_picture and self.drawing.unit and max(widths) <= _PEN * (1 + 1e-6):
            return "middle"
        whole = self.drawing.is_picture and bounds_of_all([curve for placed in figures for curve in placed.curves])
        boxes = (whole or bounds_of_all(placed.curves) for placed in stroked)
        sizes = [self.tracer.unit * max(box[2] - box[0], box[3] - box[1]) for box in boxes]
        thin = [width for width, size in zip(widths, sizes, strict=True) if width <= size * (_BOLD if whole else _THIN)]
        if max(widths) in thin:  # a pen that is thin on the outline is the same pen on a small hole
            return "middle"
        if not whole and all(width >= size * _BOLD for width, size in zip(widths, sizes, strict=True)):
            return "width"
        raise ModelloError(
            "invalid_input",
            f"It has lines up to {max(widths):.4g} mm wide, which may be meant as shapes or as cuts. Set `strokes` to "
            '"width" for the area that they cover, or to "middle" to follow their centres.',
            field="strokes",
        )


def _unveiled(figures: list[Placed], left_out: Counter[str]) -> list[Placed]:
    kept = []
    for placed in figures:
        figure, paint = placed.figure, placed.figure.paint
        fill, stroke = (None if color == VEIL else color for color in (paint.fill, paint.stroke))
        if (fill, stroke) == (paint.fill, paint.stroke):
            kept.append(placed)
        elif fill or stroke:
            paint, widths = replace(paint, fill=fill, stroke=stroke), figure.widths if stroke else ()
            kept.append(replace(placed, figure=replace(figure, paint=paint, widths=widths)))
        else:
            left_out["hidden"] += 1
    return kept


def _is_hole(coat: Coat, ground: list[tuple[Coat, bool]]) -> bool:
    """Of a coat that lies wholly on others, each with whether it is material. Every edge that shows makes a wall."""
    alike = [below.color == coat.color for below, _ in ground]
    if not any(is_solid for _, is_solid in ground):
        return all(alike) and not coat.edged
    return all(
        (coat.edged or not same) if is_solid else same for (_, is_solid), same in zip(ground, alike, strict=True)
    )


def _join_up(figures: list[Placed]) -> bool:
    """Whether the open paths continue each other, as the lines and arcs from a CAD program do."""
    runs = [placed.mapped(run) for placed in figures for run in placed.figure.runs if not is_closed(run)]
    if len(runs) < 2:
        return False
    chords = [Segment("", run[0].start, run[-1].end) for run in runs]
    return not Network(chords, diagonal(bounds_of_all([curve for run in runs for curve in run])) / 1000).loose_ends()


def _may_cross(run: Sequence[Curve]) -> bool:
    return len(run) > 1 or isinstance(run[0], Spline)
