"""Writes outlines as DXF in millimetres. Every curve keeps its exact form."""

import io
import math
from collections.abc import Iterator, Sequence

import ezdxf
from ezdxf.layouts import Modelspace
from ezdxf.path import make_path

from modello.kernel.planar.curves import Arc, Conic, Curve, EllipseArc, Spline
from modello.kernel.planar.points import UV, Bounds

_MILLIMETRES = 4


def write(runs: Sequence[Sequence[Curve]], bounds: Bounds, tolerance: float) -> bytes:
    drawing = ezdxf.new("R2000", units=_MILLIMETRES)  # the oldest version with units, ellipses and splines
    space = drawing.modelspace()
    for run in runs:
        for curve in run:
            _add(space, curve.reversed() if isinstance(curve, Conic) and curve.sweep < 0 else curve)
    left, bottom, right, top = bounds
    space.reset_extents((left, bottom, 0), (right, top, 0))
    drawing.set_modelspace_vport(1.1 * max(right - left, top - bottom), ((left + right) / 2, (bottom + top) / 2))
    stream = io.StringIO()
    drawing.write(stream)
    return drawing.encode(stream.getvalue())


def traces(data: bytes) -> Iterator[list[UV]]:
    for entity in ezdxf.read(io.StringIO(data.decode())).modelspace():
        yield [(point.x, point.y) for point in make_path(entity).flattening(1e-2, segments=16)]


def _add(space: Modelspace, curve: Curve) -> None:
    """Arcs must run counter-clockwise."""
    if isinstance(curve, Arc):
        if curve.sweep > 360 - 1e-9:
            space.add_circle(curve.center, curve.radius)
        else:
            space.add_arc(curve.center, curve.radius, curve.start_angle % 360, (curve.start_angle + curve.sweep) % 360)
    elif isinstance(curve, EllipseArc):
        is_tall = curve.radii[1] > curve.radii[0]  # DXF starts from the longer axis
        major = curve.basis.v if is_tall else curve.basis.u
        start, end = (math.radians((curve.start_angle - 90 * is_tall + by) % 360) for by in (0, curve.sweep))
        span = (0, math.tau) if curve.sweep > 360 - 1e-9 else (start, end)
        space.add_ellipse(curve.center, (major.real, major.imag), min(curve.radii) / max(curve.radii), *span)
    elif isinstance(curve, Spline):
        knots = [curve.share(knot) for knot in curve.knots]
        if curve.weights:
            space.add_rational_spline(curve.poles, curve.weights, curve.degree, knots)
        else:
            space.add_open_spline(curve.poles, curve.degree, knots)
    else:
        space.add_line(curve.start, curve.end)
