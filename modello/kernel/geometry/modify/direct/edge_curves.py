"""The curve of an edge between moved surfaces, in space and in each surface's parameters."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from math import dist, tau

import numpy as np
from OCP.BRep import BRep_Tool
from OCP.ElCLib import ElCLib
from OCP.Geom import Geom_BSplineCurve, Geom_Circle, Geom_Curve, Geom_Ellipse, Geom_Line, Geom_TrimmedCurve
from OCP.Geom2d import Geom2d_BSplineCurve, Geom2d_Curve, Geom2d_Line
from OCP.gp import gp_Dir, gp_Dir2d, gp_Pnt, gp_Pnt2d
from OCP.TColgp import TColgp_Array1OfPnt, TColgp_Array1OfPnt2d
from OCP.TColStd import TColStd_Array1OfInteger, TColStd_Array1OfReal
from OCP.TopoDS import TopoDS_Edge

from modello.kernel.base.space import Frame, Vec
from modello.kernel.geometry.brep.shapes import ax2, vec
from modello.kernel.geometry.modify.direct.meeting import Meeting, circumcentre, parameter_of
from modello.kernel.geometry.recognition.surfaces import UV, Analytic, Sheet, unwrapped

_COUNTS = (17, 33, 65, 129, 257)  # of points to interpolate, until the spline is close enough
_CLOSE = 1e-6
_DEGREE = 5


@dataclass(frozen=True)
class Span:
    """A stretch of a curve. It runs backwards where an edge has been used up."""

    curve: Geom_Curve
    first: float
    last: float

    def parameter(self, fraction: float) -> float:
        return self.first + (self.last - self.first) * fraction

    def at(self, fraction: float) -> Vec:
        return vec(self.curve.Value(self.parameter(fraction)))

    def velocity(self, fraction: float) -> Vec:
        return vec(self.curve.DN(self.parameter(fraction), 1)) * (self.last - self.first)

    def fraction_of(self, point: Vec, near: float) -> float:
        return (parameter_of(self.curve, point, self.parameter(near)) - self.first) / (self.last - self.first)

    def stations(self) -> list[float]:
        """Even fractions, close enough for the curve to turn little between them."""
        knots = self.curve.NbKnots() if isinstance(self.curve, Geom_BSplineCurve) else 0
        return fractions(min(9 + knots, _COUNTS[-1]))


def span_of(edge: TopoDS_Edge) -> Span:
    curve = BRep_Tool.Curve_s(edge, 0.0, 0.0)
    return Span(curve.BasisCurve() if isinstance(curve, Geom_TrimmedCurve) else curve, *BRep_Tool.Range_s(edge))


def fractions(count: int) -> list[float]:
    return [index / (count - 1) for index in range(count)]


def between(count: int) -> list[float]:
    return [(index + 0.5) / (count - 1) for index in range(count - 1)]


def traced(
    meeting_at: Callable[[float], Meeting], guess: Callable[[float], Vec], ends: tuple[Vec, Vec], slack: float
) -> Span:
    """The curve where two sheets meet, near a guess at its course."""
    meeting, (start, end) = meeting_at(0.5), ends
    points = [meeting_at(fraction).near(guess(fraction)) for fraction in fractions(7)]
    slack = min(slack, _CLOSE + 4 * max(map(meeting.miss, (start, *points, end))))
    if exact := _line(points, start, end, slack) or _conic(meeting.sheets, points, start, end, slack):
        return exact
    lead, lag = start - points[0], end - points[-1]

    def stretched(fraction: float) -> Vec:
        return guess(fraction) + lead * (1 - fraction) + lag * fraction

    course = stretched
    for count in _COUNTS:
        inner = [meeting_at(fraction).near(course(fraction)) for fraction in fractions(count)[1:-1]]
        span = Span(_spline([start, *inner, end], 0, 1), 0, 1)
        if max(meeting.miss(span.at(fraction)) for fraction in between(count)) < _CLOSE + 2 * max(
            map(meeting.miss, (start, *inner, end))
        ):
            break
        course = span.at
    backwards = (span.at(0.51) - span.at(0.49)).dot(guess(0.51) - guess(0.49)) < 0
    return Span(span.curve, 1, 0) if backwards else span


def still_straight(meeting: Meeting, old: Span, start: Vec, end: Vec, slack: float) -> Span | None:
    """Most straight edges stay so, and then their ends say all."""
    course, chord = old.at(1) - old.at(0), end - start
    if min(course.length, chord.length) < _CLOSE or (old.at(0.4) - old.at(0)).across(course.unit()).length > _CLOSE:
        return None
    if any(meeting.miss(start + chord * fraction) > min(slack, 10 * _CLOSE) for fraction in (0.3, 0.5, 0.8)):
        return None
    return Span(Geom_Line(gp_Pnt(*start), gp_Dir(*chord)), 0, chord.length if chord.dot(course) > 0 else 0)


def _line(points: Sequence[Vec], start: Vec, end: Vec, slack: float) -> Span | None:
    if (chord := points[-1] - points[0]).length < _CLOSE:
        return None
    way = chord.unit()
    if any((point - start).across(way).length > slack for point in (*points, end)):
        return None
    if (end - start).dot(way) > _CLOSE:
        way = (end - start).unit()
    return Span(Geom_Line(gp_Pnt(*start), gp_Dir(*way)), 0, (end - start).dot(way))


def _conic(sheets: Sequence[Sheet], points: Sequence[Vec], start: Vec, end: Vec, slack: float) -> Span | None:
    if not (found := circumcentre(points[0], points[2], points[4])):
        return None
    center, normal = found
    curve: Geom_Circle | Geom_Ellipse
    if ellipse := _ellipse(sheets, normal):
        curve, shape = ellipse, ellipse.Elips()
    else:
        ray = points[0] - center
        curve = Geom_Circle(ax2(Frame(center, normal, ray.unit())), ray.length)
        shape = curve.Circ()  # type: ignore[assignment]
    angles: list[float] = []
    for point in (start, *points, end):
        angle = ElCLib.Parameter_s(shape, gp_Pnt(*point))
        angles.append(unwrapped(angle, angles[-1]) if angles else angle)
        if (vec(curve.Value(angle)) - point).length > slack:
            return None
    return Span(curve, angles[0], angles[0] + tau if start == end and angles[-1] > angles[0] + 1 else angles[-1])


def _ellipse(sheets: Sequence[Sheet], turn: Vec) -> Geom_Ellipse | None:
    """Where a plane cuts a cylinder at a slant."""
    by_type = {sheet.type: sheet for sheet in sheets if isinstance(sheet, Analytic)}
    if by_type.keys() != {"plane", "cylinder"}:
        return None
    plane, tube = by_type["plane"], by_type["cylinder"]
    if not 1e-6 < abs(slant := plane.z.dot(tube.z)) < 1 - 1e-10:
        return None
    center = tube.origin + tube.z * ((plane.origin - tube.origin).dot(plane.z) / slant)
    frame = Frame(center, plane.z if plane.z.dot(turn) > 0 else -plane.z, tube.z.across(plane.z).unit())
    return Geom_Ellipse(ax2(frame), tube.radius / abs(slant), tube.radius)


def trace_on(sheet: Sheet, span: Span, middle: UV) -> tuple[Geom2d_Curve, float]:
    """The span in a sheet's parameters, passing near `middle`, and how far that strays from it."""

    def strays(trace: Geom2d_Curve, count: int) -> float:
        places = ((trace.Value(span.parameter(f)).Coord(), span.at(f)) for f in (0, *between(count), 1))
        return max((vec(sheet.surface.Value(*uv)) - point).length for uv, point in places)

    for count in (9, *_COUNTS):
        points = [span.at(fraction) for fraction in fractions(count)]
        places = [sheet.uv(points[count // 2], middle)]
        for step in range(1, count // 2 + 1):  # outward, since an end may be a pole, which has no angle of its own
            before, after = points[count // 2 - step], points[count // 2 + step]
            places = [sheet.uv(before, places[0]), *places, sheet.uv(after, places[-1])]
        least = max((vec(sheet.surface.Value(*uv)) - point).length for uv, point in zip(places, points, strict=True))
        steps = [(b[0] - a[0], b[1] - a[1]) for a, b in pairwise(places)]
        if all(dist(step, steps[0]) < 1e-8 for step in steps):
            trace = straight_trace(places[0], places[-1], span.first, span.last)
        else:
            trace = _spline(places, span.first, span.last)
        if (error := strays(trace, count)) < _CLOSE + 2 * least:
            break
    return trace, max(error, least)


def straight_trace(start: UV, end: UV, first: float, last: float) -> Geom2d_Curve:
    du, dv = ((b - a) / (last - first) for a, b in zip(start, end, strict=True))
    if abs(du * du + dv * dv - 1) < 1e-9:
        return Geom2d_Line(gp_Pnt2d(start[0] - du * first, start[1] - dv * first), gp_Dir2d(du, dv))
    return _spline([start, end], first, last)


def _spline(points: Sequence[Sequence[float]], first: float, last: float):  # type: ignore[no-untyped-def]
    """Through points at even steps of its parameter, in a plane or in space."""
    degree, breaks, to_poles = _interpolation(len(points))
    flat = len(points[0]) == 2
    poles = (TColgp_Array1OfPnt2d if flat else TColgp_Array1OfPnt)(1, len(points))
    for index, pole in enumerate((to_poles @ np.array(points)).tolist(), 1):
        poles.SetValue(index, (gp_Pnt2d if flat else gp_Pnt)(*pole))  # type: ignore[arg-type]
    knots, repeats = TColStd_Array1OfReal(1, len(breaks)), TColStd_Array1OfInteger(1, len(breaks))
    for index, fraction in enumerate(breaks, 1):
        knots.SetValue(index, first + (last - first) * fraction)
        repeats.SetValue(index, degree + 1 if index in (1, len(breaks)) else 1)
    return (Geom2d_BSplineCurve if flat else Geom_BSplineCurve)(poles, knots, repeats, degree)  # type: ignore[arg-type]


@cache
def _interpolation(count: int) -> tuple[int, list[float], np.ndarray]:
    """The degree, the knots, and the matrix from points to poles. The library's own stops at cubics."""
    degree, sites = min(_DEGREE, count - 1), fractions(count)
    skipped = (degree + 1) // 2
    breaks = [0.0, *sites[skipped:-skipped], 1.0]
    knots = np.array([0.0] * degree + breaks + [1.0] * degree)
    at = np.minimum(sites, 1 - 1e-15)[:, None]
    basis = ((knots[:-1] <= at) & (at < knots[1:])).astype(float)
    for order in range(1, degree + 1):
        widths = knots[order:] - knots[:-order]
        rise = (at - knots[:-order]) / np.where(widths > 0, widths, 1)
        basis = (rise * basis)[:, :-1] + ((1 - rise) * basis)[:, 1:]
    return degree, breaks, np.linalg.inv(basis)
