"""Turns each constraint into equations. Where there are two ways to meet one, the one drawn is chosen, once."""

import itertools
import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from modello.kernel.base.groups import Groups
from modello.kernel.base.tolerances import ROUND_OFF
from modello.kernel.planar.points import dot, heading
from modello.kernel.sketch.choices import Choices
from modello.kernel.sketch.constraints import Dimension, Distance, Fixed, Rule, Slant
from modello.kernel.sketch.solver.equations import Linear, Sum, arc_length, height, norm, real, turn, zero
from modello.kernel.sketch.solver.unknowns import Handle, Unknowns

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


def _named(rule: Rule, what: str) -> str:
    return " ".join((what, *rule.on))


class Rules:
    def __init__(self, unknowns: Unknowns, constraints: Sequence[Rule], choices: Choices) -> None:
        self.unknowns, self.values = unknowns, unknowns.values
        self.reversed: dict[int, bool] = {}  # how each angle between two lines was read, by the constraint's id()
        self.sides: dict[str, int] = {}
        self.changed_sides: set[int] = set()  # by the constraint's id()
        self._stored, self._redrawn = choices.sides, set(choices.redrawn)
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

    def _side(self, rule: Rule, what: str, drawn: float) -> int:
        """The way that was stored, unless an edit has since moved what the constraint is on."""
        key = _named(rule, what)
        side = self._stored.get(key, round(drawn))
        if side != drawn and not self._redrawn.isdisjoint(name.partition(".")[0] for name in rule.on):
            side = round(drawn)
            self.changed_sides.add(id(rule))
        self.sides[key] = side
        return side

    def _sense(self, first: Linear, second: Linear) -> int:
        return -1 if dot(first.at(self.values), second.at(self.values)) < 0 else 1

    def _aligned(self, first: Linear, second: Linear, sense: int | None = None) -> Sum:
        """The equation that makes two vectors parallel: in this `sense`, or else in the nearer one."""
        reach = max(abs(first.at(self.values)), abs(second.at(self.values)))
        return turn(first, second * (sense or self._sense(first, second))) * reach

    def _pair(self, handles: list[Handle]) -> list[Handle]:
        """Two handles: points first, then lines."""
        _need(len(handles) == 2)
        return sorted(handles, key=lambda handle: (not handle.point, not handle.direction))

    def _above(self, line: Handle, point: Linear) -> Sum:
        return height(_need(line.direction), point - line.ends[0])

    def _coincident(self, _: Rule, handles: list[Handle]) -> list[Sum]:
        if all(handle.point for handle in handles):
            return [e for a, b in itertools.pairwise(handles) for e in zero(_place(a) - _place(b))]
        a, b = self._pair(handles)
        if b.direction:
            return [self._above(b, point) for point in ([a.point] if a.point else a.ends)]
        if a.point:
            return [norm(a.point - _place(b)) - real(_need(b.radius))]
        return [*zero(_place(a) - _place(b)), real(_need(a.radius) - _need(b.radius))]

    def _horizontal(self, rule: Rule, handles: list[Handle]) -> list[Sum]:
        axis = 1 if rule.type == "horizontal" else 1j
        if all(handle.direction for handle in handles):
            return [self._aligned(_U * axis, _need(handle.direction)) for handle in handles]
        return [real((_place(a) - _place(b)) * (1j * axis)) for a, b in itertools.pairwise(handles)]

    _vertical = _horizontal

    def _parallel(self, _: Rule, handles: list[Handle]) -> list[Sum]:
        return [self._aligned(_need(a.direction), _need(b.direction)) for a, b in itertools.pairwise(handles)]

    def _perpendicular(self, _: Rule, handles: list[Handle]) -> list[Sum]:
        a, b = self._pair(handles)
        return [self._aligned(_need(a.direction) * 1j, _need(b.direction))]

    def _tangent(self, rule: Rule, handles: list[Handle]) -> list[Sum]:
        a, b = self._pair(handles)
        _need(not a.point and not b.direction)
        # At a joint the distance to the centre has no gradient, so directions are compared there.
        for p, q in itertools.product((*a.ends, *self._lying_on[a]), (*b.ends, *self._lying_on[b])):
            if self._joints.leader(_key(p)) == self._joints.leader(_key(q)):
                directions = self._heading_at(a, p), self._heading_at(b, q)
                return [self._aligned(*directions, self._side(rule, "joint", self._sense(*directions)))]
        if a.direction:
            rise = self._above(a, _place(b))
            return [rise * self._side(rule, "tangent", self._sign(rise)) - real(_need(b.radius))]
        apart, r, s = norm(_place(a) - _place(b)), _need(a.radius), _need(b.radius)
        options = (apart - real(r + s), apart - real(r - s), apart - real(s - r))
        nearest = min(range(3), key=lambda i: abs(options[i].at(self.values)))
        return [options[self._side(rule, "touch", nearest) % 3]]

    def _heading_at(self, curve: Handle, point: Linear) -> Linear:
        if curve.tangents:
            return curve.tangents[point is not curve.ends[0]]
        return curve.direction or (point - _need(curve.radius and curve.center)) * 1j

    def _concentric(self, _: Rule, handles: list[Handle]) -> list[Sum]:
        return [e for a, b in itertools.pairwise(handles) for e in zero(_place(a) - _place(b))]

    def _equal(self, _: Rule, handles: list[Handle]) -> list[Sum]:
        if not all(handle.direction for handle in handles):
            return [real(_need(a.radius) - _need(b.radius)) for a, b in itertools.pairwise(handles)]
        return [norm(a.direction) - norm(b.direction) for a, b in itertools.pairwise(handles)]

    def _symmetric(self, rule: Rule, handles: list[Handle]) -> list[Sum]:
        _need(len(handles) == 3)
        a, b, about = handles if handles[2].direction or not handles[0].direction else (*handles[1:], handles[0])
        if a.ends and b.ends and bool(a.direction) == bool(b.direction):
            options = [
                [e for p, q in zip(a.ends, ends, strict=True) for e in self._mirrored(p, q, about)]
                for ends in (b.ends, b.ends[::-1])
            ]
            nearest = min(range(2), key=lambda i: sum(e.at(self.values) ** 2 for e in options[i]))
            ends = options[self._side(rule, "symmetric", nearest) % 2]
            return ends if a.direction else [*ends, *self._mirrored(_need(a.mid), _need(b.mid), about)]
        _need(not a.direction and not b.direction and (a.point or a.radius) and (b.point or b.radius))
        sizes = [real(a.radius - b.radius)] if a.radius and b.radius else []
        return [*self._mirrored(_place(a), _place(b), about), *sizes]

    def _mirrored(self, p: Linear, q: Linear, about: Handle) -> list[Sum]:
        if about.direction:
            return [self._above(about, (p + q) * 0.5), height(about.direction * 1j, p - q)]
        return zero((p + q) * 0.5 - _place(about))

    def _midpoint(self, _: Rule, handles: list[Handle]) -> list[Sum]:
        point, curve = self._pair(handles)
        return zero(_need(point.point) - _need(curve.mid))

    def _fixed(self, rule: Fixed, handles: list[Handle]) -> list[Sum]:
        if rule.value:
            _need(len(handles) == 1)
            return zero(_place(handles[0]) - Linear.constant(complex(*self.unknowns.pad.uv(rule.value))))
        held: list[Linear] = []
        for name, handle in zip(rule.on, handles, strict=True):
            whole = [Linear({unknown: 1}) for unknown in self.unknowns.owned.get(name, ())]
            parts = [part for part in (handle.point, handle.center, *handle.ends) if part]
            held += whole or [part * axis for part in parts for axis in (1, -1j)]
        return [real(form) - form.at(self.values).real for form in held]

    def _length(self, rule: Dimension, handles: list[Handle]) -> list[Sum]:
        lengths = [
            norm(h.direction) if h.direction else arc_length(_need(h.ends)[0] - _place(h), _need(h.mid) - _place(h))
            for h in handles
        ]
        return [length * self._sign(length) - rule.value for length in lengths]

    def _radius(self, rule: Dimension, handles: list[Handle]) -> list[Sum]:
        return [real(_need(h.radius)) - rule.value / (2 if rule.type == "diameter" else 1) for h in handles]

    _diameter = _radius

    def _distance(self, rule: Distance, handles: list[Handle]) -> list[Sum]:
        if len(handles) == 1 and handles[0].direction:
            handles = [Handle(point=end) for end in handles[0].ends]
        a, b = self._pair(handles)
        line, other = (b, a) if b.direction else (a, b)
        if rule.along:
            gaps = [real((_place(a) - _place(b)) * (1 if rule.along == "u" else 1j))]
        elif line.direction:
            gaps = [self._above(line, point) for point in (other.ends if other.direction else [_place(other)])]
        elif rule.value:
            gaps = [norm(_place(a) - _place(b))]
        else:
            return zero(_place(a) - _place(b))
        side = self._side(rule, rule.along or "distance", math.copysign(1, sum(gap.at(self.values) for gap in gaps)))
        return [gap * side - rule.value for gap in gaps]

    def _angle(self, rule: Slant, handles: list[Handle]) -> list[Sum]:
        if len(handles) == 1:
            directions = _U * heading(rule.value), _need(handles[0].direction)
            return [self._aligned(*directions, self._side(rule, "slope", self._sense(*directions)))]
        _need(len(handles) == 2)
        first, second = (_need(handle.direction) for handle in handles)
        opening = min(abs(rule.value), 360 - abs(rule.value))
        drawn = math.degrees(abs(turn(first, second).at(self.values)))
        reverse = (
            abs(180 - drawn - opening) < abs(drawn - opening) - ROUND_OFF if rule.reverse is None else rule.reverse
        )
        self.reversed[id(rule)] = reverse
        second *= -1 if reverse else 1
        # With its sense stored, an angle that grows past 180 carries on, and does not fold back.
        sense = self._sign(turn(first, second)) * (-1 if rule.value % 360 > 180 else 1)
        corner, other = ("reverse_angle", "angle") if reverse else ("angle", "reverse_angle")
        sense = self._side(rule, corner, sense)
        if _named(rule, other) in self._stored:
            self.changed_sides.add(id(rule))
        return [self._aligned(first * heading(rule.value * sense), second, 1)]
