"""The outline of what a pen of some width covers."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from modello.kernel.base.limits import MIN_SIZE
from modello.kernel.base.tolerances import NO_TURN, ROUND_OFF, TOUCH
from modello.kernel.planar.corners import arc_about, beside
from modello.kernel.planar.curves import Arc, Curve, Segment, bent
from modello.kernel.planar.joining import is_closed, with_ends
from modello.kernel.planar.points import UV, cross, degrees_of, dot, shown, uv
from modello.kernel.planar.projection import direction, distance, extent, length

_FIT = 0.002  # of the width: how closely arcs follow a spline or an ellipse
_LOOSEST_FIT = 0.01  # mm
_KINK = 0.01  # radians: a smaller turn comes of rounded coordinates, and gets no corner of its own


@dataclass(frozen=True)
class Pen:
    cap: str = "butt"  # or round, or square
    join: str = "miter"  # or round, or bevel
    miter_limit: float = 4.0  # in widths; a longer mitre is bevelled


@dataclass(frozen=True)
class _Leg:
    curve: Segment | Arc
    first: float  # half the width, at its start
    last: float

    def reversed(self) -> "_Leg":
        return _Leg(self.curve.reversed(), self.last, self.first)

    def aside(self, t: int) -> UV:
        return uv(complex(*self.curve.at(t)) + 1j * direction(self.curve, t) * (self.last if t else self.first))


def stroked(run: Sequence[Curve], widths: Sequence[tuple[float, float]], pen: Pen) -> list[Curve]:
    """The outline of a stroke, as closed runs that may cross themselves. `widths` are at the ends of each curve."""
    legs = [
        _Leg(piece, first / 2, last / 2)
        for curve, (first, last) in zip(run, widths, strict=True)
        for piece in _lines_and_arcs(curve, min(_FIT * first, _LOOSEST_FIT))
        if length(piece) >= MIN_SIZE
    ]
    closed = is_closed(run)
    if not legs:  # a dot
        half, center = widths[0][0] / 2, complex(*run[0].start)
        corners = [uv(center + half * (1 + 1j) * 1j**quarter) for quarter in range(5)]
        return [Arc("", uv(center), half)] if pen.cap == "round" else list(_lines(corners)) * (pen.cap == "square")
    back = [leg.reversed() for leg in reversed(legs)]
    if closed:
        return _tidied(_side(legs, legs[0], pen)) + _tidied(_side(back, back[0], pen))
    return _tidied([*_side(legs, None, pen), *_cap(legs[-1], pen), *_side(back, None, pen), *_cap(back[-1], pen)])


def _side(legs: list[_Leg], again: _Leg | None, pen: Pen) -> Iterator[Curve]:
    """The curves along the stroke's left side."""
    for leg, after in zip(legs, [*legs[1:], again], strict=True):
        if isinstance(leg.curve, Segment):
            yield Segment("", leg.aside(0), leg.aside(1))
        elif abs(leg.first - leg.last) > TOUCH:
            raise ValueError(f"changes its width along an arc, at {shown(leg.curve.start)}")
        elif parallel := beside(leg.curve, leg.first):
            yield parallel
        else:  # the bend is tighter than the pen
            yield from _lines([leg.aside(0), leg.curve.center, leg.aside(1)])
        if after:
            yield from _join(leg, after, pen)


def _join(leg: _Leg, after: _Leg, pen: Pen) -> Iterator[Curve]:
    start, end, pivot = leg.aside(1), after.aside(0), leg.curve.end
    into, out = direction(leg.curve, 1), direction(after.curve, 0)
    turn = degrees_of(out / into)
    gap, shorter = math.dist(start, end), min(length(leg.curve), length(after.curve))
    if gap < 4 * MIN_SIZE or (leg.last == after.first and gap < min(_KINK * leg.last, shorter / 10)):
        return
    if abs(turn) < NO_TURN:  # only the width changes
        yield Segment("", start, end)
    elif 0 < turn < 180 - NO_TURN:  # on the inside, where the two sides cross
        yield from _lines([start, pivot, end])
    elif pen.join == "round":
        yield arc_about("", complex(*pivot), start, end, -1)
    elif pen.join == "miter" and pen.miter_limit * math.cos(math.radians(turn) / 2) >= 1 and leg.last == after.first:
        yield from _lines([start, uv(complex(*start) - into * leg.last * math.tan(math.radians(turn) / 2)), end])
    else:
        yield Segment("", start, end)


def _cap(leg: _Leg, pen: Pen) -> Iterator[Curve]:
    start, end = leg.aside(1), leg.reversed().aside(0)
    if pen.cap == "round":
        yield arc_about("", complex(*leg.curve.end), start, end, -1)
    else:
        beyond = direction(leg.curve, 1) * leg.last * (pen.cap == "square")
        yield from _lines([start, uv(complex(*start) + beyond), uv(complex(*end) + beyond), end])


def _lines(points: Sequence[UV]) -> Iterator[Curve]:
    return (Segment("", a, b) for a, b in itertools.pairwise(points) if math.dist(a, b) > TOUCH)


def _tidied(curves: Iterable[Curve]) -> list[Curve]:
    """The run closed exactly, and with one line for lines that run straight on."""
    run: list[Curve] = []
    for curve in (curve for curve in curves if length(curve) > TOUCH):
        run[-1:] = _straight_on(run[-1], curve) if run else [curve]
    if len(run) > 2 and len(across := _straight_on(run[-1], run[0])) == 1:
        run = [*across, *run[1:-1]]
    return [with_ends(curve, curve.start, after.start) for curve, after in zip(run, [*run[1:], *run[:1]], strict=True)]


def _straight_on(a: Curve, b: Curve) -> list[Curve]:
    if isinstance(a, Segment) and isinstance(b, Segment):
        into, out = direction(a, 0), direction(b, 0)
        if abs(cross(into, out)) < ROUND_OFF < dot(into, out):
            return [Segment("", a.start, b.end)]
    return [a, b]


def _lines_and_arcs(curve: Curve, fit: float, depth: int = 8) -> Iterator[Segment | Arc]:
    """Pairs of arcs that leave and meet the curve at its own tangents."""
    if isinstance(curve, Segment | Arc):
        yield curve
        return
    if extent(curve) < MIN_SIZE:
        return
    pair = _biarc(curve)
    strays = not pair or any(min(distance(arc, curve.at(i / 8)) for arc in pair) > fit for i in range(1, 8))
    if strays and depth:
        for half in (curve.part(0, 0.5), curve.part(0.5, 1)):
            yield from _lines_and_arcs(half, fit, depth - 1)
    else:
        yield from (arc for arc in pair or [Segment("", curve.start, curve.end)] if isinstance(arc, Segment | Arc))


def _biarc(curve: Curve) -> list[Curve]:
    start, end = complex(*curve.start), complex(*curve.end)
    if abs(chord := end - start) < MIN_SIZE:
        return []
    leaves, arrives = degrees_of(direction(curve, 0) / chord), degrees_of(direction(curve, 1) / chord)
    if max(abs(leaves), abs(arrives)) > 90:
        return []
    # The joint lies on the chord's bisector, where the two arcs have one tangent.
    lean = (leaves - arrives) / 4
    joint = uv(start + chord / 2 * (1 + 1j * math.tan(math.radians(lean))))
    return [bent("", curve.start, joint, 2 * (lean - leaves)), bent("", joint, curve.end, 2 * (arrives + lean))]
