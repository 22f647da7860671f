"""The curves of each kind of DXF entity, in the plan view of its block."""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any

from modello.kernel.planar import bspline
from modello.kernel.planar.curves import Arc, Curve, Segment, Spline, bent, conic
from modello.kernel.planar.points import UV, Affine

_CONTROL_FRAME = 16  # flags a polyline's vertex that the curve does not pass through


def flat(vector: Any) -> complex:
    return complex(vector[0], vector[1])


def _uv(point: Any) -> UV:
    return float(point[0]), float(point[1])


def check_level(entity: Any) -> None:
    if abs(flat(normal := entity.dxf.extrusion)) > 1e-6 * abs(normal[2]):
        raise ValueError("does not lie parallel to the XY plane")


def _from_own_axes(entity: Any, curves: list[Curve]) -> list[Curve]:
    """Mirrored entities are stored as seen from below."""
    check_level(entity)
    return [curve.mapped(Affine(-1, 1j)) for curve in curves] if entity.dxf.extrusion[2] < 0 else curves


def _sweep(start: float, end: float) -> float:
    sweep = (end - start) % 360
    return 360.0 if sweep > 360 - 1e-6 or (sweep < 1e-6 and abs(end - start) > 1) else sweep


def _line(entity: Any) -> list[Curve]:
    return [Segment("", _uv(entity.dxf.start), _uv(entity.dxf.end))]


def _arc(entity: Any) -> list[Curve]:
    start, end = (entity.dxf.start_angle, entity.dxf.end_angle) if entity.dxftype() == "ARC" else (0, 360)
    arc = Arc("", _uv(entity.dxf.center), abs(entity.dxf.radius), start, _sweep(start, end))
    return _from_own_axes(entity, [arc] if arc.radius and arc.sweep else [])


def _ellipse(entity: Any) -> list[Curve]:
    check_level(entity)
    start, end = math.degrees(entity.dxf.start_param), math.degrees(entity.dxf.end_param)
    basis = Affine(flat(entity.dxf.major_axis), flat(entity.minor_axis), flat(entity.dxf.center))
    # Writers round 2π, and some give a whole ellipse equal parameters.
    whole = min((end - start) % 360, (start - end) % 360) < 1e-3
    return [conic("", basis, start, 360.0 if whole else _sweep(start, end))]


def _bulged(vertices: Sequence[tuple[UV, float]], closed: bool) -> list[Curve]:
    pairs = itertools.pairwise([*vertices, *vertices[:closed]])
    return [bent("", start, end, 4 * math.degrees(math.atan(bulge))) for (start, bulge), (end, _) in pairs]


def _light_polyline(entity: Any) -> list[Curve]:
    vertices = [(_uv(point), float(point[2])) for point in entity.get_points("xyb")]
    return _from_own_axes(entity, _bulged(vertices, entity.closed))


def _polyline(entity: Any) -> list[Curve]:
    kept = [vertex.dxf for vertex in entity.vertices if not vertex.dxf.flags & _CONTROL_FRAME]
    curves = _bulged([(_uv(vertex.location), vertex.bulge) for vertex in kept], entity.is_closed)
    return _from_own_axes(entity, curves) if entity.is_2d_polyline else curves


def widths_of(entity: Any) -> list[tuple[float, float]]:
    """At the ends of each of a polyline's curves; none if it has no width."""
    if entity.dxftype() == "LWPOLYLINE":
        pairs, usual = entity.get_points("se"), (entity.dxf.const_width,) * 2
        pairs = [pair if any(pair) else usual for pair in pairs]
    elif entity.dxftype() == "POLYLINE" and entity.is_2d_polyline:
        first, last = entity.dxf.default_start_width, entity.dxf.default_end_width
        kept = (vertex.dxf for vertex in entity.vertices if not vertex.dxf.flags & _CONTROL_FRAME)
        pairs = [(vertex.get("start_width", first), vertex.get("end_width", last)) for vertex in kept]
    else:
        return []
    widths = [(abs(float(first)), abs(float(last))) for first, last in pairs[: None if entity.is_closed else -1]]
    if not all(math.isfinite(first + last) for first, last in widths):
        raise ValueError("has a width that is not a number")
    return widths if any(map(any, widths)) else []


def slopes(entity: Any) -> bool:
    """Whether its points differ in height."""
    kind = entity.dxftype()
    if kind == "LINE":
        points = [entity.dxf.start, entity.dxf.end]
    elif kind == "SPLINE":
        points = [*entity.control_points, *entity.fit_points]
    else:
        points = list(entity.points()) if kind == "POLYLINE" and entity.is_3d_polyline else []
    return any(abs(point[2] - points[0][2]) > 1e-6 for point in points)


def _spline(entity: Any) -> list[Curve]:
    if not entity.control_point_count():
        return [_through_fit_points(entity)]
    points, degree = [flat(point) for point in entity.control_points], entity.dxf.degree
    weights = [float(weight) for weight in entity.weights] or [1.0] * len(points)
    if not 0 < degree < min(len(points), 26) or len(weights) != len(points) or not min(weights) > 0:
        raise ValueError("has a degree or weights that do not suit its control points")
    poles = [(point * weight, weight) for point, weight in zip(points, weights, strict=True)]
    knots = [float(knot) for knot in entity.knots]
    if entity.closed and not knots:
        poles += poles[:degree]
        knots = list(map(float, range(len(poles) + degree + 1)))
    knots = knots or list(bspline.uniform_knots(len(poles), degree))
    if len(knots) != len(poles) + degree + 1 or knots != sorted(knots) or not knots[degree] < knots[-degree - 1]:
        raise ValueError("has knots that do not suit its control points")
    hair = 1e-9 * (knots[-1] - knots[0])
    for i in range(1, len(knots)):
        if knots[i] - knots[i - 1] < hair:
            knots[i] = knots[i - 1]
    return [Spline.of("", *bspline.clamped(poles, knots, degree, knots[degree], knots[-degree - 1]))]


def _through_fit_points(entity: Any) -> Curve:
    given = [_uv(point) for point in entity.fit_points]
    points = [point for point, _ in itertools.groupby([*given, *given[: bool(entity.closed)]])]
    if len(points) < 2:
        raise ValueError("has too few points")
    start, end = (flat(entity.dxf.get(name, (0, 0))) for name in ("start_tangent", "end_tangent"))
    return Spline.of("", *bspline.through(points, (start and start / abs(start), end and end / abs(end))))


READERS: dict[str, Callable[[Any], list[Curve]]] = {
    "LINE": _line, "CIRCLE": _arc, "ARC": _arc, "ELLIPSE": _ellipse, "LWPOLYLINE": _light_polyline,
    "POLYLINE": _polyline, "SPLINE": _spline,
}  # fmt: skip
