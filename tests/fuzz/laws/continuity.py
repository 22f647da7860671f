"""A small change of a parameter moves every face a little, or fails.

A jump lies at one value, which a random small change would miss. So the change starts large, and is halved towards
wherever the faces change most.
"""

import math

from tests.fuzz.laws.shapes import Shape
from tests.fuzz.subject import Finding
from tests.support import param

SMALL = 3e-4  # mm or degrees
_LEVER = 10  # the most by which the faces move on average, for each unit of the parameter
_LEAP = 0.25  # mm, for one face's centre


def check(history):
    rng, parameters = history.dice("values"), history.parameters
    if not parameters:
        return
    name = rng.choice(list(parameters)[-rng.choice([3, 100]) :])
    start, change = parameters[name], rng.choice([-1, 1]) * rng.choice([1.37, 3.71, 8.13])
    history.tally.count("continuity tried", "")
    if found := jump(lambda value: history.probe([param(name, value)]), start, history.shape, start + change):
        history.sent += [[param(name, value)] for value in found[:2]]
        raise Finding("continuity", f"from {name} = {found[0]} to {found[1]}, {found[2]}")


def jump(shape_at, low, first, high):
    """Two close values between these, and what leaps between them; or None. `shape_at` may give an error."""
    if not isinstance(last := shape_at(high), Shape) and not isinstance(
        last := shape_at(high := (low + high) / 2), Shape
    ):
        return None
    while abs(high - low) > SMALL:
        if first.faces.keys() == last.faces.keys() and _farthest(first, last) < min(_LEAP, 2 * abs(high - low)):
            return None
        for share in (0.5, 0.31, 0.77):
            if isinstance(middle := shape_at(value := low + share * (high - low)), Shape):
                break
        else:
            return None
        if _unlikeness(first, middle) / share >= _unlikeness(middle, last) / (1 - share):
            high, last = value, middle
        else:
            low, first = value, middle
    return (complaint := _leap(first, last)) and (low, high, complaint)


def _farthest(first, last):
    shared = first.faces.keys() & last.faces.keys()
    return max((math.dist(first.faces[name]["center"], last.faces[name]["center"]) for name in shared), default=0)


def _unlikeness(first, last):
    return _farthest(first, last) + 10 * len(first.faces.keys() ^ last.faces.keys())


def _leap(first, last):
    """Faces may split and merge, so only one that keeps its area must keep its place."""
    for name in sorted(first.faces.keys() & last.faces.keys()):
        a, b = first.faces[name], last.faces[name]
        if math.isclose(a["area"], b["area"], rel_tol=0.002) and math.dist(a["center"], b["center"]) > _LEAP:
            return f"{name} leaps from {a['center']} to {b['center']}"
    changed = sum(
        face["area"]
        for a, b in ((first, last), (last, first))
        for name, face in a.faces.items()
        if face != b.faces.get(name)
    )
    if abs(last.volume - first.volume) > _LEVER * SMALL * changed / 2 + 1e-6 * first.volume:
        return f"the volume leaps from {first.volume:.6g} to {last.volume:.6g}"
    return None
