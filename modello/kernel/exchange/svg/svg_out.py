"""Writes outlines as SVG, one unit to the millimetre. Arcs stay arcs, and splines up to cubics stay exact."""

import io
import math
from collections.abc import Iterator, Sequence

import svgelements

from modello.kernel.planar import bspline
from modello.kernel.planar.curves import Arc, Curve, EllipseArc, Spline
from modello.kernel.planar.joining import is_closed
from modello.kernel.planar.points import UV, Bounds, cross

_STROKE = 0.1  # mm


def write(runs: Sequence[Sequence[Curve]], bounds: Bounds, tolerance: float) -> bytes:
    left, bottom, right, top = bounds
    width, height = (_number(side + 2 * _STROKE) for side in (right - left, top - bottom))
    # The loops are one path, so that holes are holes wherever it is filled.
    groups = ([run for run in runs if is_closed(run) == closed] for closed in (True, False))
    paths = ["\n".join(_path(run, tolerance) for run in group) for group in groups if group]
    style = f'fill="none" fill-rule="evenodd" stroke="black" stroke-width="{_STROKE}"'
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}mm" height="{height}mm" '
        f'viewBox="{_point((left - _STROKE, top + _STROKE))} {width} {height}">',
        *(f'<path {style} d="{path}"/>' for path in paths),
        "</svg>\n",
    ]
    return "\n".join(lines).encode()


def traces(data: bytes) -> Iterator[list[UV]]:
    for path in svgelements.SVG.parse(io.BytesIO(data), reify=False).elements(
        lambda e: isinstance(e, svgelements.Path)
    ):
        for segment in path.segments(transformed=False):
            if not isinstance(segment, svgelements.Move):
                steps = 1 if isinstance(segment, svgelements.Linear) else 32
                yield [(x, -y) for x, y in segment.npoint([step / steps for step in range(steps + 1)])]


def _number(value: float) -> str:
    return f"{round(value, 7) + 0.0:.7f}".rstrip("0").rstrip(".")


def _point(point: UV) -> str:
    return f"{_number(point[0])} {_number(-point[1])}"  # SVG's y runs down


def _path(run: Sequence[Curve], tolerance: float) -> str:
    steps = [step for curve in run for step in _steps(curve, tolerance)]
    return " ".join([f"M{_point(run[0].start)}", *steps, *"Z" * is_closed(run)])


def _steps(curve: Curve, tolerance: float) -> Iterator[str]:
    if isinstance(curve, Arc | EllipseArc):
        radii, turn = (curve.radii, curve.rotation) if isinstance(curve, EllipseArc) else ((curve.radius,) * 2, 0.0)
        form = f"A{_number(radii[0])} {_number(radii[1])} {_number(-turn)} 0 {int(curve.sweep < 0)}"
        # An arc is given by its ends, which near a half turn say little about its centre.
        count = math.ceil(abs(curve.sweep) / 120)
        yield from (f"{form} {_point(curve.at(step / count))}" for step in range(1, count + 1))
    elif isinstance(curve, Spline):
        for _, _, poles in curve.beziers:
            if curve.degree <= 3 and not curve.weights:
                yield " LQC"[curve.degree] + " ".join(_point(bspline.place(pole)) for pole in poles[1:])
            else:
                yield from _chords(poles, tolerance)
    else:
        yield f"L{_point(curve.end)}"


def _chords(bezier: list[bspline.Pole], tolerance: float) -> Iterator[str]:
    """A curve stays as near to its chord as its poles do."""
    start, *inner, end = (complex(*bspline.place(pole)) for pole in bezier)
    chord = end - start
    if all(
        abs(cross(chord, point - start)) < tolerance * abs(chord) or abs(point - start) < tolerance for point in inner
    ):
        yield f"L{_point((end.real, end.imag))}"
    else:
        for half in bspline.halves(bezier):
            yield from _chords(half, tolerance)
