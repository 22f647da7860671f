"""The entities that are made from others, or from a face."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, ClassVar, Literal

from pydantic import BeforeValidator, Field

from modello.kernel.document.fields import Length, as_list
from modello.kernel.document.references import Name, OneFace
from modello.kernel.limits import MAX_SKETCH_ENTITIES, MIN_SIZE
from modello.kernel.sketch.areas import areas
from modello.kernel.sketch.curves import Curve, Segment
from modello.kernel.sketch.drawing import Drawn, Sheet
from modello.kernel.sketch.joining import Network, path
from modello.kernel.sketch.offsets import offset
from modello.kernel.sketch.plane import Affine
from modello.kernel.sketch.probes import direction


class Derived(Drawn):
    follows: ClassVar[bool] = True
    of: Annotated[list[Name], BeforeValidator(as_list), Field(min_length=1, max_length=MAX_SKETCH_ENTITIES)] = Field(
        description="Earlier entities or curves."
    )

    def sources(self, sheet: Sheet) -> list[Curve]:
        curves = dict.fromkeys(curve for name in self.of for curve in sheet.named(name))
        return [replace(curve, construction=False) for curve in curves]


def _copies(curves: Sequence[Curve]) -> list[Curve]:
    return [replace(curve, id=f".{curve.id}") for curve in curves]


class Offset(Derived):
    """The offset of curve C is ID.C."""

    type: Literal["offset"]
    distance: Length = Field(description="Positive grows closed loops, and lies to the left of an open path.")
    corners: Literal["sharp", "round"] = "sharp"

    def curves(self, sheet: Sheet) -> Sequence[Curve]:
        if abs(self.distance) < MIN_SIZE:
            raise ValueError("distance cannot be 0")
        sources, sharp, subject = self.sources(sheet), self.corners == "sharp", f"What {self.id} offsets"
        if Network(sources).loose_ends():
            return _copies(offset([path(sources, subject)], self.distance, sharp))
        borders = [loop.curves for area in areas(sources, subject) for loop in (area.outline, *area.holes)]
        return _copies(offset(borders, -self.distance, sharp))


class Mirror(Derived):
    """The image of curve C is ID.C."""

    type: Literal["mirror"]
    about: Name = Field(description="u_axis, v_axis or an earlier line.")

    def curves(self, sheet: Sheet) -> Sequence[Curve]:
        line, *others = sheet.named(self.about)
        if others or not isinstance(line, Segment):
            raise ValueError(f"{self.about} is not one straight line")
        start, turn = complex(*line.start), direction(line, 0) ** 2
        reflection = Affine(turn, turn * -1j, start - turn * start.conjugate())
        return _copies([curve.mapped(reflection) for curve in self.sources(sheet)])


class Outline(Drawn):
    """A face's edges, projected onto the plane. The curve beside face base.front is ID.base_front."""

    type: Literal["outline"]
    face: OneFace
    holes: bool = Field(True, description="Also the face's inner loops.")

    def curves(self, sheet: Sheet) -> Sequence[Curve]:
        if sheet.outline is None:
            raise ValueError("a face's outline needs the model")
        return _copies(sheet.outline(self))
