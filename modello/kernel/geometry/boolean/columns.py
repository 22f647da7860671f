"""Solids that run along an axis and can be made between any two heights on it: blocks, prisms, rods and holes.

That lets `imprints` fit one into a body directly, with no boolean.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from modello.kernel.base.space import Frame, Placement
from modello.kernel.base.tolerances import TOUCH
from modello.kernel.geometry.brep import guards
from modello.kernel.geometry.brep.solid import Placed, Solid


@dataclass(frozen=True)
class Section:
    """Heights are along the frame's normal. Seen along it, the solid lies within `radius` of a centred rectangle."""

    frame: Frame
    start: float
    end: float
    make: Callable[[float, float], Solid]
    half_width: float = 0.0
    half_height: float = 0.0
    radius: float = 0.0
    _made: dict[tuple[float, float], Solid] = field(default_factory=dict, compare=False)

    def between(self, low: float, high: float) -> Solid:
        """Made and checked once, however many copies use it."""
        key = round(low, 10), round(high, 10)
        if key not in self._made:
            if len(self._made) > 16:
                self._made.clear()
            self._made[key] = guards.checked(self.make(low, high))
        return self._made[key]

    def cap(self, solid: Solid, height: float) -> int | None:
        """The index of the flat face that ends one of its solids at that height; None if it comes to a point."""
        point = self.frame.origin + self.frame.normal * height
        for index, face in enumerate(solid.faces):
            plane = face.form.frame
            if plane and plane.normal.is_parallel(self.frame.normal) and abs(plane.height(point)) < TOUCH:
                return index
        return None


class Column(Placed):
    """`sections` are the ways to see it as a column: a block has three."""

    def __init__(self, sections: Sequence[Section], placement: Placement, prefix: str, suffix: str = "") -> None:
        self.sections, self.placement, self.prefix, self.suffix = sections, placement, prefix, suffix
        self.fused, self.checked = frozenset(), True

    @cached_property
    def original(self) -> Solid:  # type: ignore[override]
        section = self.sections[0]
        return section.between(section.start, section.end)

    def placed(self, placement: Placement, prefix: str = "") -> Solid:
        if not placement.is_rigid:
            return super().placed(placement, prefix)
        return Column(self.sections, self.placement.then(placement), prefix + self.prefix, self.suffix)

    def part(self, section: Section, low: float, high: float) -> Placed:
        return Placed(section.between(low, high), self.placement, self.prefix, self.suffix)
