from __future__ import annotations

from typing import TYPE_CHECKING

from pydantic import Field

from modello.kernel.document.fields import Length
from modello.kernel.document.references import Plane
from modello.kernel.errors import Json
from modello.kernel.features.base import Feature, step
from modello.kernel.sketch.curves import Sketch
from modello.kernel.sketch.entities import EntityList, curves_of, with_ids

if TYPE_CHECKING:
    from modello.kernel.engine.context import Context


class CreateSketch(Feature):
    """Draws curves on a plane or a flat face."""

    command = "sketch.create"
    example = [step("sketch.create", "s", plane="XY", entities=[{"type": "circle", "center": [0, 0], "radius": 5}])]

    plane: Plane
    offset: Length = Field(0, description="Along the normal.")
    entities: EntityList

    @classmethod
    def prepared(cls, input: Json, previous: Json | None) -> Json:
        if "entities" not in input:
            return input
        return input | {"entities": with_ids(input["entities"], previous and previous.get("entities"))}

    def build(self, ctx: Context) -> None:
        plane, face = ctx.plane_and_face(self.plane)
        frame = plane.offset(self.offset)
        ctx.add_sketch(Sketch(ctx.id, frame, curves_of(self.entities, frame), face))
        ctx.report(frame=frame.to_json())
