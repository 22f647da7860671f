"""Which dimension a choice of curves and points means, and where one is drawn."""

import cmath
import math
from collections.abc import Sequence

from modello.app.sketcher.layout import SketchLayout
from modello.app.sketcher.sketch_input import number
from modello.kernel.base.errors import Json
from modello.kernel.base.tolerances import SQUARE
from modello.kernel.document.fields import as_list
from modello.kernel.planar.curves import Arc

SIGNS = {"length": "{}", "distance": "{}", "radius": "R {}", "diameter": "Ø {}", "angle": "{}°"}


def dimension_of(names: Sequence[str], layout: SketchLayout) -> Json | None:
    """The dimension that these curves and points mean, with the value that it has now."""
    lines = [line for name in names if (line := layout.line(name))]
    rule: Json = {"type": "distance", "on": list(names)}
    if len(names) == 1 and isinstance(arc := layout.curves.get(names[0]), Arc):
        size = {"type": "diameter", "value": 2 * arc.radius} if arc.closed else {"type": "radius", "value": arc.radius}
        rule |= size
    elif len(names) == 1 and lines:
        rule |= {"type": "length", "value": abs(lines[0][1] - lines[0][0])}
    elif len(names) == len(lines) == 2 and abs(math.sin(turn := _turn(*lines))) > SQUARE:
        rule |= {"type": "angle", "value": math.degrees(turn)}
    elif len(names) == 2 and (ends := span(rule, layout)):
        rule["value"] = abs(ends[1] - ends[0])
    else:
        return None
    return rule | {"value": number(round(rule["value"], 4))}


def span(rule: Json, layout: SketchLayout) -> tuple[complex, complex] | None:
    """The two places between which a dimension measures. For an angle, they are the middles of its lines."""
    names = as_list(rule["on"])[: 2 if rule["type"] in ("distance", "angle") else 1]
    lines = [line for name in names if (line := layout.line(name))]
    places = [place for name in names if not layout.line(name) and (place := layout.place(name)) is not None]
    if len(names) == 1 and isinstance(arc := layout.curves.get(names[0]), Arc):
        center, rim = complex(*arc.center), complex(*arc.at(0.125 if arc.closed else 0.5))
        return (2 * center - rim if rule["type"] == "diameter" else center), rim
    if len(lines) + len(places) < len(names):
        return None
    if len(names) == 1:
        return lines[0] if lines else None
    if rule["type"] == "angle":
        return (sum(lines[0]) / 2, sum(lines[1]) / 2) if len(lines) == 2 else None
    if lines:
        point, (start, end) = places[0] if places else sum(lines[1]) / 2, lines[0]
        return start + (end - start) * ((point - start) / (end - start)).real, point
    direction = places[1] - places[0]
    return places[0], places[0] + {"u": direction.real, "v": direction.imag * 1j}.get(rule.get("along", ""), direction)


def _turn(first: tuple[complex, complex], second: tuple[complex, complex]) -> float:
    """The angle between two lines as they leave their nearest ends, which is the corner that one sees."""
    pairs = [(a, b) for a in (first, first[::-1]) for b in (second, second[::-1])]
    a, b = min(pairs, key=lambda pair: abs(pair[0][0] - pair[1][0]))
    return abs(cmath.phase((b[1] - b[0]) / (a[1] - a[0])))
