"""The curves of each kind of SVG shape, in its own user units."""

import itertools
import math
import re
from collections.abc import Callable, Iterator

import svgelements

from modello.kernel.exchange.figures.figures_in import closed
from modello.kernel.planar.curves import Curve, Segment, Spline, conic
from modello.kernel.planar.joining import with_ends
from modello.kernel.planar.points import UV, Affine, degrees_of, heading

SHAPES = ("path", "rect", "circle", "ellipse", "line", "polyline", "polygon")


def subpaths(kind: str, data: str, length: Callable[[str], float | None]) -> list[list[Curve]]:
    """`data` is a path's `d` or a polygon's `points`. `length` gives any other attribute, if the shape has it."""

    def lengths(*names: str) -> list[float]:
        return [length(name) or 0.0 for name in names]

    def radii() -> list[float]:
        rx, ry = length("rx"), length("ry")
        return [(ry if rx is None else rx) or 0.0, (rx if ry is None else ry) or 0.0]

    if kind in ("circle", "ellipse"):
        (x, y), (rx, ry) = lengths("cx", "cy"), lengths("r", "r") if kind == "circle" else radii()
        return [[conic("", Affine(rx, ry * 1j, complex(x, y)), 0, 360)]] if rx > 0 < ry else []
    if kind == "line":
        x1, y1, x2, y2 = lengths("x1", "y1", "x2", "y2")
        return [[Segment("", (x1, y1), (x2, y2))]]
    if kind == "rect":
        x, y, width, height = lengths("x", "y", "width", "height")
        return [_rectangle(complex(x, y), width, height, *radii())] if width > 0 < height else []
    text = data if kind == "path" else data.strip() and f"M{data}" + "z" * (kind == "polygon")
    return list(_subpaths(_parsed(text)))


def _rectangle(corner: complex, width: float, height: float, rx: float, ry: float) -> list[Curve]:
    rx, ry = (min(rx, width / 2), min(ry, height / 2)) if rx > 0 < ry else (0, 0)
    inner = [(width - rx, height - ry), (rx, height - ry), (rx, ry), (width - rx, ry)]
    bases = [Affine(rx, ry * 1j, corner + complex(*hub)) for hub in inner]
    curves: list[Curve] = []
    for i, out in enumerate(((1, 0), (0, 1), (-1, 0), (0, -1))):
        curves.append(Segment("", bases[i - 1].point(out), bases[i].point(out)))
        curves += [conic("", bases[i], 90 * i, 90)] if rx else []
    return curves


def _parsed(text: str) -> list:
    try:
        if re.search(r"[^\s\d,.+\-eEmMzZlLhHvVcCsSqQtTaA]|^\s*[^mM\s]", text):  # svgelements would stop there quietly
            raise ValueError
        segments = list(svgelements.Path(text))
        if any(segment.end is None or None in tuple(segment.end) for segment in segments):
            raise ValueError
    except (ValueError, TypeError, AttributeError, IndexError, ArithmeticError):
        raise ValueError("has path data that cannot be read") from None
    return segments


def _subpaths(segments: list) -> Iterator[list[Curve]]:
    run: list[Curve] = []
    for segment in [*segments, None]:
        closes = isinstance(segment, svgelements.Close)
        if segment is not None and not closes and not isinstance(segment, svgelements.Move):
            run.append(_curve(segment))
        elif run:
            yield closed(run) if closes else run
            run = []


def _uv(point: svgelements.Point) -> UV:
    return float(point.x), float(point.y)


def _curve(segment: svgelements.PathSegment) -> Curve:
    start, end = _uv(segment.start), _uv(segment.end)
    if isinstance(segment, svgelements.QuadraticBezier | svgelements.CubicBezier):
        poles = tuple(map(_uv, segment))
        knots = tuple(itertools.chain([0.0] * len(poles), [1.0] * len(poles)))
        return Spline("", poles, len(poles) - 1, knots)
    if isinstance(segment, svgelements.Arc) and segment.sweep and segment.rx and segment.ry:
        turn, center = heading(segment.get_rotation().as_degrees), complex(*_uv(segment.center))
        spoke = (complex(*start) - center) / turn
        first = degrees_of(complex(spoke.real / segment.rx, spoke.imag / segment.ry))
        arc = conic("", Affine(segment.rx * turn, segment.ry * turn * 1j, center), first, math.degrees(segment.sweep))
        return with_ends(arc, start, end)
    return Segment("", start, end)
