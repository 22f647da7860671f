"""Every kind of sketch entity, and the way from a list of them to curves."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from modello.kernel.limits import MAX_SKETCH_ENTITIES
from modello.kernel.sketch.curves import Curve
from modello.kernel.sketch.drawing import Sheet, draw
from modello.kernel.sketch.figures import Circle, Ellipse, FreeCurve, Line, Polygon, Rectangle, Slot, ThreePointArc
from modello.kernel.sketch.ids import with_ids
from modello.kernel.space import Frame

__all__ = ["Entity", "EntityList", "curves_of", "with_ids"]

Entity = Annotated[
    Rectangle | Circle | Ellipse | Polygon | Slot | Line | ThreePointArc | FreeCurve, Field(discriminator="type")
]
EntityList = Annotated[list[Entity], Field(min_length=1, max_length=MAX_SKETCH_ENTITIES)]


def curves_of(entities: Sequence[Entity], frame: Frame) -> tuple[Curve, ...]:
    return draw(entities, Sheet(frame))
