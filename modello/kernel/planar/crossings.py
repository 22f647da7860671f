"""Where curves cross or touch. Lines and arcs are solved in closed form, the others by halving."""

import cmath
import itertools
import math
from collections.abc import Iterator
from functools import cached_property

from modello.kernel.base.tolerances import NEAR_ZERO, TOUCH
from modello.kernel.planar import bspline
from modello.kernel.planar.curves import Arc, Conic, Curve, Segment, Spline
from modello.kernel.planar.points import UV, Bounds, BoxTree, bounds_of, cross, dot, heading, uv, within
from modello.kernel.planar.projection import distance, nearest


def contacts(a: Curve, b: Curve) -> list[UV]:
    """Where two curves meet, other than at ends that they share. An overlap shows as its ends."""
    shared = [end for end in (a.start, a.end) if min(math.dist(end, b.start), math.dist(end, b.end)) <= TOUCH]
    found = [
        end
        for one, other in ((a, b), (b, a))
        for end in (one.start, one.end)
        if within(other.bounds, end, TOUCH)
        and all(math.dist(end, known) > TOUCH for known in shared)
        and distance(other, end) <= TOUCH
    ]
    if isinstance(a, Segment | Arc) and isinstance(b, Segment | Arc):
        crossings = [p for p in map(uv, carrier_crossings(a, b)) if distance(a, p) <= TOUCH >= distance(b, p)]
    elif _overlap(a, b):
        return found
    else:
        crossings = [p for x, y in _close_spans(_spans(a), _spans(b)) for p in _crossings(x, y)]
    for point in crossings:
        if not any(_one_contact(a, b, point, known) for known in (*shared, *found)):
            found.append(point)
    return found


def self_contact(curve: Curve) -> UV | None:
    """A point where a spline crosses itself."""
    if not isinstance(curve, Spline) or _Span([(complex(*pole), 1.0) for pole in curve.poles]).is_monotone:
        return None
    spans = [piece for span in _spans(curve) for piece in span.monotone_pieces()]
    for i, j in BoxTree([span.bounds for span in spans]).pairs():
        joints = [spans[j].points[0]] * (j == i + 1)
        joints += [spans[0].points[0]] * (curve.closed and j - i == len(spans) - 1)
        for point in _crossings(spans[i], spans[j]):
            if all(abs(complex(*point) - joint) > 1e3 * TOUCH for joint in joints):
                return point
    return None


def carrier_crossings(a: Segment | Arc, b: Segment | Arc) -> list[complex]:
    """Where the whole lines or circles that two curves lie on meet."""
    if isinstance(a, Arc) and isinstance(b, Arc):
        first, apart = complex(*a.center), complex(*b.center) - complex(*a.center)
        gap = abs(apart)
        slack = min(a.radius + b.radius - gap, gap - abs(a.radius - b.radius))
        if gap <= TOUCH or slack < -TOUCH:
            return []
        along = (gap * gap + a.radius**2 - b.radius**2) / (2 * gap)
        if slack <= TOUCH:
            return [first + apart / gap * math.copysign(a.radius, along)]
        half = math.sqrt(max(a.radius**2 - along**2, 0))
        return [first + apart / gap * complex(along, side) for side in (half, -half)]
    if isinstance(a, Arc):
        return carrier_crossings(b, a)
    start = complex(*a.start)
    direction = (complex(*a.end) - start) / math.dist(a.start, a.end)
    if isinstance(b, Arc):
        center = (complex(*b.center) - start) / direction
        slack = b.radius - abs(center.imag)
        if slack <= TOUCH:
            return [start + direction * center.real] * (slack >= -TOUCH)
        half = math.sqrt(slack * (b.radius + abs(center.imag)))
        return [start + direction * (center.real + side) for side in (half, -half)]
    p, q = (complex(*b.start) - start) / direction, (complex(*b.end) - start) / direction
    return [start + direction * cross(p, q) / (q - p).imag] if abs((q - p).imag) > TOUCH else []


def _overlap(a: Curve, b: Curve) -> bool:
    """Whether one curve lies wholly on the other, where halving would find no end of contacts."""
    return any(
        all(
            within(other.bounds, p, TOUCH) and distance(other, p) <= TOUCH
            for p in map(one.at, (0.47, 0, 0.13, 0.79, 1))
        )
        for one, other in ((a, b), (b, a))
    )


def _one_contact(a: Curve, b: Curve, first: UV, second: UV) -> bool:
    """Whether the curves stay together between two points, as they do around a tangency."""
    if math.dist(first, second) <= 4 * TOUCH:
        return True
    between = a.at(nearest(a, uv((complex(*first) + complex(*second)) / 2)))
    inside = max(math.dist(between, first), math.dist(between, second)) < 0.9 * math.dist(first, second)
    return inside and distance(b, between) <= 2 * TOUCH


class _Span:
    """A Bézier curve, which lies within the hull of its points."""

    def __init__(self, poles: list[bspline.Pole]) -> None:
        self.poles = poles
        self.points = [point / weight for point, weight in poles]
        self.chord = self.points[-1] - self.points[0]
        self.direction = self.chord / abs(self.chord) if self.chord else 1
        self.left, self.bottom, self.right, self.top = self._seen(self.points)

    def _seen(self, points: list[complex]) -> Bounds:
        return bounds_of(uv((point - self.points[0]) / self.direction) for point in points)

    @property
    def bounds(self) -> Bounds:
        return bounds_of(map(uv, self.points))

    @property
    def is_monotone(self) -> bool:
        steps = (b - a for a, b in itertools.pairwise(self.points))
        return bool(self.chord) and all(dot(step, self.direction) >= 0.1 * abs(step) - NEAR_ZERO for step in steps)

    @cached_property
    def halves(self) -> list["_Span"]:
        return [_Span(half) for half in bspline.halves(self.poles)]

    def monotone_pieces(self, depth: int = 6) -> list["_Span"]:
        if self.is_monotone or not depth:
            return [self]
        return [piece for half in self.halves for piece in half.monotone_pieces(depth - 1)]

    def clears(self, other: "_Span") -> bool:
        left, bottom, right, top = self._seen(other.points)
        return max(left - self.right, self.left - right, bottom - self.top, self.bottom - top) > TOUCH

    def only_joins(self, other: "_Span") -> bool:
        """Whether the two share an end and leave it on either side of some line."""
        for mine, theirs in itertools.product((self.points, self.points[::-1]), (other.points, other.points[::-1])):
            if abs(mine[0] - theirs[0]) <= TOUCH and self.chord and other.chord:
                apart = cmath.rect(1, cmath.phase(mine[-1] - mine[0]))
                apart -= cmath.rect(1, cmath.phase(theirs[-1] - theirs[0]))
                return all(
                    dot(point - points[0], apart) * side > 0.01 * abs(point - points[0]) - NEAR_ZERO
                    for points, side in ((mine, 1), (theirs, -1))
                    for point in points[1:]
                )
        return False


def _spans(curve: Curve) -> list[_Span]:
    if isinstance(curve, Spline):
        return [_Span(poles) for _, _, poles in curve.beziers]
    if not isinstance(curve, Conic):
        return [_Span([(complex(*curve.start), 1.0), (complex(*curve.end), 1.0)])]
    count = math.ceil(abs(curve.sweep) / 90)
    step = curve.sweep / count
    weight = heading(step / 2).real
    spans = []
    for i in range(count):
        start, mid, end = (curve.basis.vector(heading(curve.start_angle + (i + t) * step)) for t in (0, 0.5, 1))
        center = curve.basis.shift
        spans.append(_Span([(center + start, 1.0), (center * weight + mid, weight), (center + end, 1.0)]))
    return spans


def _close_spans(first: list[_Span], second: list[_Span]) -> Iterator[tuple[_Span, _Span]]:
    tree = BoxTree([span.bounds for span in second])
    return ((span, second[other]) for span in first for other in tree.meeting(span.bounds))


def _crossings(first: _Span, second: _Span) -> Iterator[UV]:
    pairs, budget = [(first, second)], 2000  # only curves that run together use this up, and their ends are contacts
    while pairs and (budget := budget - 1):
        a, b = pairs.pop()
        if a.clears(b) or b.clears(a):
            continue
        if a.only_joins(b):
            yield uv(min(a.points[:: len(a.points) - 1], key=lambda p: min(abs(p - b.points[i]) for i in (0, -1))))
            continue
        if a.top - a.bottom < b.top - b.bottom:
            a, b = b, a
        if a.top - a.bottom > TOUCH / 100:
            pairs += [(half, b) for half in a.halves]
        elif a.chord and b.chord:
            yield from _chord_contacts(a, b)


def _chord_contacts(a: _Span, b: _Span) -> Iterator[UV]:
    first, second = (Segment("", uv(span.points[0]), uv(span.points[-1])) for span in (a, b))
    for point in (*map(uv, carrier_crossings(first, second)), first.start, first.end, second.start, second.end):
        if distance(first, point) <= TOUCH >= distance(second, point):
            yield point
            return
