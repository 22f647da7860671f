"""Rounds the corners between lines and arcs."""

import math
from collections.abc import Sequence
from dataclasses import replace

from modello.kernel.base.limits import MIN_SIZE
from modello.kernel.base.tolerances import NO_TURN, TOUCH
from modello.kernel.planar.crossings import carrier_crossings
from modello.kernel.planar.curves import Arc, Curve, Segment
from modello.kernel.planar.joining import is_closed
from modello.kernel.planar.points import UV, degrees_of, dot, shown, uv
from modello.kernel.planar.projection import direction, length


def turn_between(a: Curve, b: Curve) -> float:
    """How far the direction turns left from the end of one curve to the start of the next, in degrees."""
    return degrees_of(direction(b, 0) / direction(a, 1))


def beside(curve: Segment | Arc, distance: float) -> Segment | Arc | None:
    """The parallel curve, to the left; None for an arc that is too tight."""
    if isinstance(curve, Arc):
        radius = curve.radius - distance * math.copysign(1, curve.sweep)
        return replace(curve, radius=radius) if radius >= MIN_SIZE else None
    shift = direction(curve, 0) * 1j * distance
    return replace(curve, start=uv(complex(*curve.start) + shift), end=uv(complex(*curve.end) + shift))


def carried_to(curve: Segment | Arc, point: complex) -> float:
    """The `t` abreast of a point, on the curve carried on past its end."""
    if isinstance(curve, Segment):
        return dot(point - complex(*curve.start), direction(curve, 0)) / length(curve)
    t = curve.share(degrees_of(point - complex(*curve.center)))
    return 0.0 if (360 / abs(curve.sweep) - t) * length(curve) < TOUCH else t


def rounded_run(run: Sequence[Curve], radii: Sequence[float | None], default: float | None) -> list[Curve]:
    """`radii` are for the corner after each curve. `default` goes wherever there is a corner and no radius."""
    stretches = [[0.0, 1.0] for _ in run]
    roundings: dict[int, Arc] = {}
    for i, (curve, given) in enumerate(zip(run, radii, strict=True)):
        after = (i + 1) % len(run)
        if not (radius := default if given is None else given):
            continue
        if (after or is_closed(run)) and abs(turn_between(curve, run[after])) > NO_TURN:
            stretches[i][1], roundings[i], stretches[after][0] = _rounding(curve, run[after], radius)
        elif given:
            raise ValueError(f"there is no corner to round at {shown(curve.end)}")
    result: list[Curve] = []
    for i, (curve, (low, high)) in enumerate(zip(run, stretches, strict=True)):
        left = (high - low) * length(curve)
        if left < -MIN_SIZE / 4:
            where = f"from {shown(curve.start)} to {shown(curve.end)}"
            raise ValueError(f"rounding needs {length(curve) - left:.6g} of the side {where}, which is shorter")
        result += [curve.part(low, high)] * (left > MIN_SIZE / 4)
        result += [roundings[i]] if i in roundings else []
    return result


def _rounding(a: Curve, b: Curve, radius: float) -> tuple[float, Arc, float]:
    """Where `a` now ends, the arc, and where `b` now starts."""
    assert isinstance(a, Segment | Arc) and isinstance(b, Segment | Arc)
    side = math.copysign(1, turn_between(a, b))
    first, second = beside(a, side * radius), beside(b, side * radius)
    centers = carrier_crossings(first, second) if first and second else []
    if not centers:
        raise ValueError(f"radius {radius:g} does not fit the corner at {shown(a.end)}")
    center = min(centers, key=lambda center: abs(center - complex(*a.end)))
    leave, arrive = 1 - carried_to(a.reversed(), center), carried_to(b, center)
    return leave, arc_about(f"{a.id}_round", center, a.at(leave), b.at(arrive), side), arrive


def arc_about(id: str, center: complex, start: UV, end: UV, side: float) -> Arc:
    """The arc about a centre: anticlockwise if `side` is 1, clockwise if it is -1."""
    first, last = complex(*start) - center, complex(*end) - center
    return Arc(id, uv(center), abs(first), degrees_of(first), side * (side * degrees_of(last / first) % 360))
