"""Questions about one curve: its direction, its nearest point, and what it adds to a loop's area and winding."""

import cmath
import itertools
import math

from modello.kernel.base.tolerances import LAST_DIGITS, ROUND_OFF
from modello.kernel.planar import bspline
from modello.kernel.planar.curves import Arc, Conic, Curve, Segment, Spline
from modello.kernel.planar.points import UV, bounds_of, cross, degrees_of, dot, heading, within

_STEP = 1e-6  # of a curve's parameter, for finite differences


def direction(curve: Curve, t: float) -> complex:
    """The unit tangent."""
    if isinstance(curve, Conic):
        along = curve.basis.vector(heading(curve.start_angle + t * curve.sweep + 90)) * curve.sweep
    elif isinstance(curve, Spline) and t in (0, 1):
        poles = [complex(*pole) for pole in curve.poles[:: -1 if t else 1]]
        along = next(pole - poles[0] for pole in poles if abs(pole - poles[0]) > ROUND_OFF) * (-1 if t else 1)
    else:
        step = 1 if isinstance(curve, Segment) else _STEP
        along = complex(*curve.at(min(t + step, 1))) - complex(*curve.at(max(t - step, 0)))
    return along / abs(along)


def length(curve: Curve) -> float:
    """The curve's length: exact for lines and arcs, and otherwise a little short."""
    if isinstance(curve, Arc):
        return curve.radius * math.radians(abs(curve.sweep))
    return sum(itertools.starmap(math.dist, itertools.pairwise(curve.points())))


def extent(curve: Curve) -> float:
    """The diagonal of its bounds."""
    return math.dist(curve.bounds[:2], curve.bounds[2:])


def nearest(curve: Curve, point: UV) -> float:
    """The `t` at which the curve is closest to the point."""
    if isinstance(curve, Segment):
        start = complex(*curve.start)
        along = complex(*curve.end) - start
        return min(max(dot(complex(*point) - start, along) / dot(along, along), 0.0), 1.0)
    if isinstance(curve, Arc):
        t = curve.share(degrees_of(complex(*point) - complex(*curve.center)))
        return t if t <= 1 else float(math.dist(curve.end, point) < math.dist(curve.start, point))
    gaps = [math.inf, *(math.dist(sample, point) for sample in curve.points()), math.inf]
    count = len(gaps) - 3
    dips = sorted((gaps[i + 1], i) for i in range(count + 1) if gaps[i] >= gaps[i + 1] <= gaps[i + 2])
    found = (descend(curve, point, max(i - 1, 0) / count, min(i + 1, count) / count) for _, i in dips[:3])
    return min(found, key=lambda t: math.dist(curve.at(t), point))


def descend(curve: Curve, point: UV, low: float, high: float) -> float:
    """Newton's method towards the foot of the perpendicular, kept inside a shrinking bracket."""
    t, step = (low + high) / 2, (high - low) * _STEP
    for _ in range(50):
        here = complex(*curve.at(t))
        nudge = step if t < 0.5 else -step
        speed = (complex(*curve.at(t + nudge)) - here) / nudge
        move = dot(complex(*point) - here, speed) / (dot(speed, speed) or 1)
        low, high = (t, high) if move > 0 else (low, t)
        if abs(move * speed) < ROUND_OFF / 100 or high - low < LAST_DIGITS:
            break
        t = t + move if low < t + move < high else (low + high) / 2
    return t


def distance(curve: Curve, point: UV) -> float:
    return math.dist(curve.at(nearest(curve, point)), point)


def swept_area(curve: Curve, origin: UV) -> float:
    """The signed area that a ray from `origin` sweeps. Over a loop it sums to the area, roughly so with splines."""
    base = complex(*origin)
    if isinstance(curve, Conic):
        sweep = math.radians(curve.sweep)
        chord = cross(complex(*curve.start) - base, complex(*curve.end) - base)
        return (chord + cross(curve.basis.u, curve.basis.v) * (sweep - math.sin(sweep))) / 2
    return sum(itertools.starmap(cross, itertools.pairwise(complex(*point) - base for point in curve.points()))) / 2


def passes(curve: Curve, point: UV) -> int:
    """How often the curve crosses the ray from `point` along u; only whether that is odd counts."""
    if isinstance(curve, Spline):
        if not within(curve.bounds, point):
            return _chord_passes(curve.start, curve.end, point)
        joints = [curve.start, *(bspline.place(poles[0]) for _, _, poles in curve.beziers[1:]), curve.end]
        return sum(_bezier_passes(span[2], joints[i], joints[i + 1], point) for i, span in enumerate(curve.beziers))
    if isinstance(curve, Conic):
        return _conic_passes(curve, point)
    return _chord_passes(curve.start, curve.end, point)


def _chord_passes(start: UV, end: UV, point: UV) -> int:
    if (start[1] > point[1]) == (end[1] > point[1]):
        return 0
    return int(start[0] + (end[0] - start[0]) * (point[1] - start[1]) / (end[1] - start[1]) > point[0])


def _conic_passes(curve: Conic, point: UV) -> int:
    a, b, center = curve.basis
    rise = complex(a.imag, b.imag)
    top, height = degrees_of(rise), (point[1] - center.imag) / abs(rise)
    turns = sorted((t, side) for side in (0, 180) if 0 < (t := curve.share(top + side)) < 1)
    stops = [(0.0, curve.start[1]), *((t, center.imag + abs(rise) * (-1 if s else 1)) for t, s in turns)]
    count = 0
    for (low, below), (high, above) in itertools.pairwise([*stops, (1.0, curve.end[1])]):
        if (below > point[1]) != (above > point[1]):
            side = heading(curve.start_angle + (low + high) / 2 * curve.sweep - top).imag
            angle = cmath.phase(rise) + math.copysign(math.acos(min(max(height, -1), 1)), side)
            count += curve.basis.point((math.cos(angle), math.sin(angle)))[0] > point[0]
    return count


def _bezier_passes(poles: list[bspline.Pole], start: UV, end: UV, point: UV, depth: int = 40) -> int:
    if not depth or not within(bounds_of(map(bspline.place, poles)), point):
        return _chord_passes(start, end, point)
    first, second = bspline.halves(poles)
    middle = bspline.place(second[0])
    return sum(_bezier_passes(*half, point, depth - 1) for half in ((first, start, middle), (second, middle, end)))
