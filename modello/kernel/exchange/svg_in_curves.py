"""The curves of each kind of SVG shape, in its own user units."""

import itertools
import math
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

import svgelements

from modello.kernel.sketch.curves import Curve, Segment, Spline, conic
from modello.kernel.sketch.joining import with_ends
from modello.kernel.sketch.plane import UV, Affine, degrees_of, heading, united

SHAPES = ("path", "rect", "circle", "ellipse", "line", "polyline", "polygon")
MILLIMETRES = {"mm": 1.0, "cm": 10.0, "q": 0.25, "in": 25.4, "pt": 25.4 / 72, "pc": 25.4 / 6, "px": 25.4 / 96}
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_TRANSFORM = r"(?:matrix|translate|scale|rotate|skewX|skewY)\s*\([^()]*\)"


def measure(text: str | None) -> tuple[float, str]:
    """A length's number and unit."""
    if not (match := re.fullmatch(rf"\s*({_NUMBER})\s*([a-zA-Z%]*)\s*", text or "0")):
        raise ValueError(f"has the length {text!r:.40}, which is not a number")
    if abs(number := float(match[1])) > 1e30:
        raise ValueError(f"has the length {text!r:.40}, which is too large")
    return number, match[2].lower()


def user_length(text: str | None) -> float:
    number, unit = measure(text)
    if unit and unit not in MILLIMETRES:
        raise ValueError(f"has the length {text!r:.40}, whose unit has no fixed size")
    return number * MILLIMETRES[unit] / MILLIMETRES["px"] if unit else number


def numbers(text: str) -> list[float]:
    return [float(number) for number in re.findall(_NUMBER, text)]


def transform(text: str) -> Affine:
    if re.sub(_TRANSFORM, "", text).strip(", \t\r\n") not in ("", "none"):  # svgelements would pass over it
        raise ValueError(f"has the transform {text!r:.60}, which cannot be read")
    matrix = svgelements.Matrix(text)
    return Affine(complex(matrix.a, matrix.b), complex(matrix.c, matrix.d), complex(matrix.e, matrix.f))


def figures(kind: str, element: Element, filled: bool) -> list[list[Curve]]:
    """One figure for each subpath. A shape that shows only as a fill is closed, as a viewer closes it."""

    def lengths(*names: str) -> list[float]:
        return [user_length(element.get(name)) for name in names]

    if kind in ("circle", "ellipse"):
        x, y, rx, ry = lengths("cx", "cy", *(("r", "r") if kind == "circle" else ("rx", "ry")))
        return [[conic("", Affine(rx, ry * 1j, complex(x, y)), 0, 360)]] if rx > 0 < ry else []
    if kind == "line":
        x1, y1, x2, y2 = lengths("x1", "y1", "x2", "y2")
        return [[Segment("", (x1, y1), (x2, y2))]]
    if kind == "rect":
        x, y, width, height, rx, ry = lengths("x", "y", "width", "height", "rx", "ry")
        rx, ry = rx if "rx" in element.attrib else ry, ry if "ry" in element.attrib else rx
        return [_rectangle(complex(x, y), width, height, rx, ry)] if width > 0 < height else []
    points = element.get("points", "").strip()
    text = element.get("d", "") if kind == "path" else points and f"M{points}" + "z" * (kind == "polygon")
    return list(_subpaths(_parsed(text), filled))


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
    except (ValueError, TypeError, AttributeError, IndexError):
        raise ValueError("has path data that cannot be read") from None
    return segments


def _subpaths(segments: list, filled: bool) -> Iterator[list[Curve]]:
    run: list[Curve] = []
    for segment in [*segments, None]:
        closes = isinstance(segment, svgelements.Close)
        if segment is not None and not closes and not isinstance(segment, svgelements.Move):
            run.append(_curve(segment))
        elif run:
            yield _closed(run) if closes or (filled and len(run) > 1) else run
            run = []


def _closed(run: list[Curve]) -> list[Curve]:
    start, end, box = run[0].start, run[-1].end, united(curve.bounds for curve in run)
    # Relative coordinates add up their rounding, and the rest would be a sliver of a wall.
    if math.dist(start, end) < min(2e-4 * math.dist(box[:2], box[2:]), math.dist(run[-1].start, end) / 20):
        return [*run[:-1], with_ends(run[-1], run[-1].start, start)]
    return [*run, Segment("", end, start)]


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
