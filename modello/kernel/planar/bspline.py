"""B-spline arithmetic. A pole is (weight × point, weight), so that rational curves need no code of their own."""

import bisect
import itertools
from collections.abc import Sequence

from modello.kernel.base.tolerances import ROUND_OFF
from modello.kernel.planar.points import UV, uv

Pole = tuple[complex, float]


def _between(a: Pole, b: Pole, share: float) -> Pole:
    return a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share


def blossom(poles: Sequence[Pole], knots: Sequence[float], span: int, at: Sequence[float]) -> Pole:
    """De Boor's algorithm with a parameter of its own for each level."""
    degree = len(at)
    row = list(poles[span - degree : span + 1])
    for level, t in enumerate(at, 1):
        for j in range(degree, level - 1, -1):
            low, high = knots[span - degree + j], knots[span + j + 1 - level]
            row[j] = _between(row[j - 1], row[j], (t - low) / (high - low))
    return row[degree]


def span_at(knots: Sequence[float], degree: int, t: float) -> int:
    last = bisect.bisect_left(knots, knots[-degree - 1]) - 1
    return min(max(bisect.bisect_right(knots, t) - 1, degree), last)


def beziers(poles: Sequence[Pole], knots: Sequence[float], degree: int) -> list[tuple[float, float, list[Pole]]]:
    """Each knot span's range and Bézier poles."""
    return [
        (low, high, [blossom(poles, knots, span, [low] * (degree - i) + [high] * i) for i in range(degree + 1)])
        for span in range(degree, len(poles))
        if (low := knots[span]) < (high := knots[span + 1])
    ]


def halves(bezier: list[Pole]) -> tuple[list[Pole], list[Pole]]:
    rows = [bezier]
    while len(rows[-1]) > 1:
        rows.append([_between(a, b, 0.5) for a, b in itertools.pairwise(rows[-1])])
    return [row[0] for row in rows], [row[-1] for row in reversed(rows)]


def clamped(
    poles: Sequence[Pole], knots: Sequence[float], degree: int, low: float, high: float
) -> tuple[list[Pole], list[float]]:
    """The poles and clamped knots of the stretch from `low` to `high`."""
    slack = ROUND_OFF / 10 * (knots[-1] - knots[0])
    low, high = (knot if (knot := knots[bisect.bisect_left(knots, t - slack)]) < t + slack else t for t in (low, high))
    inner = knots[bisect.bisect_right(knots, low) : bisect.bisect_left(knots, high)]
    kept = [*[low] * (degree + 1), *inner, *[high] * (degree + 1)]
    return [
        blossom(poles, knots, span_at(knots, degree, kept[i]), kept[i + 1 : i + degree + 1])
        for i in range(len(kept) - degree - 1)
    ], kept


def uniform_knots(count: int, degree: int) -> tuple[float, ...]:
    spans = count - degree
    return (0.0,) * degree + tuple(i / spans for i in range(spans + 1)) + (1.0,) * degree


def through(points: Sequence[UV], ends: tuple[complex, complex] = (0, 0)) -> tuple[list[Pole], list[float]]:
    """The cubic through the points, by chord length. Unless their tangents are given, its ends are straight or, if
    they coincide, smooth."""
    places = [complex(*point) for point in points]
    steps = [abs(b - a) for a, b in itertools.pairwise(places)]
    chords = [(b - a) / step for (a, b), step in zip(itertools.pairwise(places), steps, strict=True)]
    closed, count = abs(places[0] - places[-1]) <= ROUND_OFF, len(steps)
    tangents = [ends[0] or chords[0], *chords[1:], ends[1] or chords[-1]]
    # Each tangent's equation is twice as heavy on the diagonal as off it, so every pass at least halves the error.
    for _ in range(56):
        for i in range(bool(ends[0]), count + (not ends[1])):
            if closed or 0 < i < count:
                before, after = (i - 1) % count, i % count
                share = steps[after] / (steps[before] + steps[after])
                tangents[i] = (
                    share * (3 * chords[before] - tangents[before])
                    + (1 - share) * (3 * chords[after] - tangents[after + 1])
                ) / 2
            else:
                tangents[i] = (3 * chords[-bool(i)] - tangents[i - 1 if i else 1]) / 2
    padded = [0.0, *steps, 0.0]
    inner = []
    for i, (place, tangent) in enumerate(zip(places, tangents, strict=True)):
        before, after = padded[i], padded[i + 1]  # type: ignore[assignment]
        bend = (6 * chords[i] - 4 * tangent - 2 * tangents[i + 1]) / after if i < count else 0
        inner.append(place + tangent * (after - before) / 3 - bend * before * after / 6)
    times = [0.0, *itertools.accumulate(steps)]
    return [(pole, 1.0) for pole in (places[0], *inner, places[-1])], [0.0] * 3 + times + [times[-1]] * 3


def place(pole: Pole) -> UV:
    return uv(pole[0] / pole[1])
