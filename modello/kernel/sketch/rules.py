"""Turns each constraint into equations. Where there are two ways to meet one, the drawing chooses."""

import itertools
import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from modello.kernel.sketch.constraints import Dimension, Distance, Fixed, Rule, Slant
from modello.kernel.sketch.equations import Linear, Sum, arc_length, height, norm, real, turn, zero
from modello.kernel.sketch.groups import Groups
from modello.kernel.sketch.plane import heading
from modello.kernel.sketch.unknowns import Handle, Unknowns

_U = Linear.constant(1)
_NEEDS = {
    "coincident": "points, a point and a line or circle, or two lines or circles",
    "horizontal": "lines, or two or more points",
    "vertical": "lines, or two or more points",
    "parallel": "two or more lines",
    "perpendicular": "two lines",
    "tangent": "a circle or arc and a line, circle or arc; or a control-point spline and a curve joined to its end",
    "concentric": "two or more entities with a centre",
    "equal": "two or more lines, or two or more circles and arcs",
    "symmetric": "two points, lines, circles or arcs, then the line or point between them",
    "midpoint": "a point and a line or arc",
    "fixed": "entities or points, and one point if it has a value",
    "length": "lines or arcs",
    "distance": "two of points, lines and circles (points and circles, with along), or one line",
    "radius": "circles or arcs",
    "diameter": "circles or arcs",
    "angle": "one or two lines",
}


class _Unsuited(Exception):
    """The constraint is on the wrong kind or number of things."""


def _need(value: Any) -> Any:
    if not value:
        raise _Unsuited
    return value


def _place(handle: Handle) -> Linear:
    return _need(handle.point or handle.center)


def _key(point: Linear) -> frozenset:
    return frozenset(point.weights.items())


class Rules:
    def __init__(self, unknowns: Unknowns, constraints: Sequence[Rule]) -> None:
        self.unknowns, self.values = unknowns, unknowns.values
        self.reversed: dict[int, bool] = {}  # how each angle between two lines was read, by the constraint's id()
        self._joints: Groups[frozenset] = Groups()
        self._lying_on: dict[Handle, list[Linear]] = defaultdict(list)
        for rule in constraints:
            if rule.type == "coincident":
                handles = [unknowns.handles[name] for name in rule.on if name in unknowns.handles]
                points = [handle.point for handle in handles if handle.point]
                self._joints.join(map(_key, points))
                for handle in handles:
                    self._lying_on[handle] += points

    def equations(self, rule: Rule) -> list[Sum]:
        handles = [self.unknowns.find(name) for name in rule.on]
        try:
            if len(set(rule.on)) < len(rule.on):
                raise ValueError("it names the same thing twice")
            return _need(getattr(self, f"_{rule.type}")(rule, handles))
        except _Unsuited:
            raise ValueError(f"{rule.type} goes on {_NEEDS[rule.type]}") from None

    def _sign(self, measure: Sum) -> float:
        return math.copysign(1, measure.at(self.values))

    def _aligned(self, first: Linear, second: Linear, either_way: bool = True) -> Sum:
        a, b = first.at(self.values), second.at(self.values)
        opposed = either_way and (a * b.conjugate()).real < 0
        return turn(first, second * (-1 if opposed else 1)) * max(abs(a), abs(b))

    def _pair(self, handles: list[Handle]) -> list[Handle]:
        """Two handles: points first, then lines."""
        _need(len(handles) == 2)
        return sorted(handles, key=lambda handle: (not handle.point, not handle.way))

    def _above(self, line: Handle, point: Linear) -> Sum:
        return height(_need(line.way), point - line.ends[0])

    def _coincident(self, _: Rule, handles: list[Handle]) -> list[Sum]:
        if all(handle.point for handle in handles):
            return [e for a, b in itertools.pairwise(handles) for e in zero(_place(a) - _place(b))]
        a, b = self._pair(handles)
        if b.way:
            return [self._above(b, point) for point in ([a.point] if a.point else a.ends)]
        if a.point:
            return [norm(a.point - _place(b)) - real(_need(b.radius))]
        return [*zero(_place(a) - _place(b)), real(_need(a.radius) - _need(b.radius))]

    def _horizontal(self, rule: Rule, handles: list[Handle]) -> list[Sum]:
        axis = 1 if rule.type == "horizontal" else 1j
        if all(handle.way for handle in handles):
            return [self._aligned(_U * axis, _need(handle.way)) for handle in handles]
        return [real((_place(a) - _place(b)) * (1j * axis)) for a, b in itertools.pairwise(handles)]

    _vertical = _horizontal

    def _parallel(self, _: Rule, handles: list[Handle]) -> list[Sum]:
        return [self._aligned(_need(a.way), _need(b.way)) for a, b in itertools.pairwise(handles)]

    def _perpendicular(self, _: Rule, handles: list[Handle]) -> list[Sum]:
        a, b = self._pair(handles)
        return [self._aligned(_need(a.way) * 1j, _need(b.way))]

    def _tangent(self, _: Rule, handles: list[Handle]) -> list[Sum]:
        a, b = self._pair(handles)
        _need(not a.point and not b.way)
        # At a joint the distance to the centre has no slope, so directions are compared there.
        for p, q in itertools.product((*a.ends, *self._lying_on[a]), (*b.ends, *self._lying_on[b])):
            if self._joints.leader(_key(p)) == self._joints.leader(_key(q)):
                return [self._aligned(self._heading_at(a, p), self._heading_at(b, q))]
        if a.way:
            rise = self._above(a, _place(b))
            return [rise * self._sign(rise) - real(_need(b.radius))]
        apart, r, s = norm(_place(a) - _place(b)), _need(a.radius), _need(b.radius)
        options = (apart - real(r + s), apart - real(r - s), apart - real(s - r))
        return [min(options, key=lambda option: abs(option.at(self.values)))]

    def _heading_at(self, curve: Handle, point: Linear) -> Linear:
        if curve.tangents:
            return curve.tangents[point is not curve.ends[0]]
        return curve.way or (point - _need(curve.radius and curve.center)) * 1j

    def _concentric(self, _: Rule, handles: list[Handle]) -> list[Sum]:
        return [e for a, b in itertools.pairwise(handles) for e in zero(_place(a) - _place(b))]

    def _equal(self, _: Rule, handles: list[Handle]) -> list[Sum]:
        if not all(handle.way for handle in handles):
            return [real(_need(a.radius) - _need(b.radius)) for a, b in itertools.pairwise(handles)]
        return [norm(a.way) - norm(b.way) for a, b in itertools.pairwise(handles)]

    def _symmetric(self, _: Rule, handles: list[Handle]) -> list[Sum]:
        _need(len(handles) == 3)
        a, b, about = handles if handles[2].way or not handles[0].way else (*handles[1:], handles[0])
        if a.ends and b.ends and bool(a.way) == bool(b.way):
            options = [
                [e for p, q in zip(a.ends, ends, strict=True) for e in self._mirrored(p, q, about)]
                for ends in (b.ends, b.ends[::-1])
            ]
            ends = min(options, key=lambda option: sum(e.at(self.values) ** 2 for e in option))
            return ends if a.way else [*ends, *self._mirrored(_need(a.mid), _need(b.mid), about)]
        _need(not a.way and not b.way and (a.point or a.radius) and (b.point or b.radius))
        sizes = [real(a.radius - b.radius)] if a.radius and b.radius else []
        return [*self._mirrored(_place(a), _place(b), about), *sizes]

    def _mirrored(self, p: Linear, q: Linear, about: Handle) -> list[Sum]:
        if about.way:
            return [self._above(about, (p + q) * 0.5), height(about.way * 1j, p - q)]
        return zero((p + q) * 0.5 - _place(about))

    def _midpoint(self, _: Rule, handles: list[Handle]) -> list[Sum]:
        point, curve = self._pair(handles)
        return zero(_need(point.point) - _need(curve.mid))

    def _fixed(self, rule: Fixed, handles: list[Handle]) -> list[Sum]:
        if rule.value:
            _need(len(handles) == 1)
            return zero(_place(handles[0]) - Linear.constant(complex(*self.unknowns.sheet.uv(rule.value))))
        held: list[Linear] = []
        for name, handle in zip(rule.on, handles, strict=True):
            whole = [Linear({unknown: 1}) for unknown in self.unknowns.owned.get(name, ())]
            parts = [part for part in (handle.point, handle.center, *handle.ends) if part]
            held += whole or [part * axis for part in parts for axis in (1, -1j)]
        return [real(form) - form.at(self.values).real for form in held]

    def _length(self, rule: Dimension, handles: list[Handle]) -> list[Sum]:
        lengths = [
            norm(h.way) if h.way else arc_length(_need(h.ends)[0] - _place(h), _need(h.mid) - _place(h))
            for h in handles
        ]
        return [length * self._sign(length) - rule.value for length in lengths]

    def _radius(self, rule: Dimension, handles: list[Handle]) -> list[Sum]:
        return [real(_need(h.radius)) - rule.value / (2 if rule.type == "diameter" else 1) for h in handles]

    _diameter = _radius

    def _distance(self, rule: Distance, handles: list[Handle]) -> list[Sum]:
        if len(handles) == 1 and handles[0].way:
            handles = [Handle(point=end) for end in handles[0].ends]
        a, b = self._pair(handles)
        line, other = (b, a) if b.way else (a, b)
        if rule.along:
            gaps = [real((_place(a) - _place(b)) * (1 if rule.along == "u" else 1j))]
        elif line.way:
            gaps = [self._above(line, point) for point in (other.ends if other.way else [_place(other)])]
        elif rule.value:
            gaps = [norm(_place(a) - _place(b))]
        else:
            return zero(_place(a) - _place(b))
        side = math.copysign(1, sum(gap.at(self.values) for gap in gaps))
        return [gap * side - rule.value for gap in gaps]

    def _angle(self, rule: Slant, handles: list[Handle]) -> list[Sum]:
        if len(handles) == 1:
            return [self._aligned(_U * heading(rule.value), _need(handles[0].way))]
        _need(len(handles) == 2)
        first, second = (_need(handle.way) for handle in handles)
        opening = min(abs(rule.value), 360 - abs(rule.value))
        drawn = math.degrees(abs(turn(first, second).at(self.values)))
        reverse = abs(180 - drawn - opening) < abs(drawn - opening) - 1e-9 if rule.reverse is None else rule.reverse
        self.reversed[id(rule)] = reverse
        second *= -1 if reverse else 1
        return [self._aligned(first * heading(opening * self._sign(turn(first, second))), second, either_way=False)]
