"""What the drawing tools make of their clicks."""

import cmath
import math
from collections.abc import Sequence
from typing import NamedTuple

from modello.app.sketcher.screen_plane import Snap
from modello.app.sketcher.sketch_input import number, written
from modello.kernel.base.errors import Json, figure
from modello.kernel.base.limits import MIN_SIZE
from modello.kernel.planar.curves import sweep_through

CLICKS = {"line": 2, "rectangle": 2, "circle": 2, "arc": 3}


class ClickedEntity(NamedTuple):
    entity: Json
    constraints: list[Json]  # those that the snaps imply
    caption: str


def figure_from(tool: str, id: str, clicks: Sequence[Snap]) -> ClickedEntity | None:
    """The entity that the clicks draw, or None while they give it no size."""
    first, second = clicks[:2]
    a, b = first.place, second.place
    direction, implied = b - a, list[Json]()
    if abs(direction) < MIN_SIZE:
        return None
    if tool == "circle":
        fields: Json = {"center": written(a), "radius": number(abs(direction))}
        held, caption = {"center": first}, f"Ø {figure(2 * abs(direction), 3)}"
        if second.exact and second.on:
            implied.append({"type": "coincident", "on": [second.on, id]})
    elif tool == "rectangle":
        if min(abs(direction.real), abs(direction.imag)) < MIN_SIZE:
            return None
        corner = complex(min(a.real, b.real), min(a.imag, b.imag))
        fields = {
            "corner": written(corner),
            "width": number(abs(direction.real)),
            "height": number(abs(direction.imag)),
        }
        held = {_corner(a, b): first, _corner(b, a): second}
        caption = f"{figure(abs(direction.real), 3)} × {figure(abs(direction.imag), 3)}"
    elif len(clicks) == 3:
        mid = clicks[2].place
        if abs(((mid - a) / direction).imag * abs(direction)) < MIN_SIZE:
            return None
        fields, held = {"start": written(a), "mid": written(mid), "end": written(b)}, {"start": first, "end": second}
        caption = f"{figure(abs(sweep_through(*((p.real, p.imag) for p in (a, mid, b)))), 1)}°"
    else:
        tool, fields, held = "line", {"start": written(a), "end": written(b)}, {"start": first, "end": second}
        caption = f"{figure(abs(direction), 3)}  ∠ {figure(math.degrees(cmath.phase(direction)), 1)}°"
        if second.aligned:
            implied.append({"type": second.aligned, "on": [id]})
    joints = [{"type": "coincident", "on": [f"{id}.{part}", snap.on]} for part, snap in held.items() if snap.on]
    return ClickedEntity({"type": tool, "id": id, **fields}, [*joints, *implied], caption)


def _corner(place: complex, opposite: complex) -> str:
    return f"{'bottom' if place.imag < opposite.imag else 'top'}_{'left' if place.real < opposite.real else 'right'}"
