from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from pydantic import Field

from modello.kernel import geometry
from modello.kernel.document.fields import Length
from modello.kernel.document.references import SketchId
from modello.kernel.errors import ModelloError
from modello.kernel.features.base import MaterialFeature, Repair, step

if TYPE_CHECKING:
    from modello.kernel.engine.context import Context
    from modello.kernel.geometry.solid import Solid


class Extrude(MaterialFeature):
    """Pushes a sketch's regions along its normal."""

    command = "feature.extrude"
    roles = "start, end, side(<curve>)"
    example = [
        step("sketch.create", "s", plane="XY", entities=[{"type": "circle", "center": [0, 0], "radius": 5}]),
        step("feature.extrude", "rod", sketch="s", distance=10),
    ]

    sketch: SketchId
    distance: Length = Field(description="Signed, along the normal.")
    symmetric: bool = False

    def tools(self, ctx: Context) -> list[Solid]:
        sketch = ctx.sketch(self.sketch)
        start = -self.distance / 2 if self.symmetric else 0.0
        regions = geometry.profiles.regions(sketch)
        return [geometry.prisms.prism(ctx.id, r, sketch.frame.normal, start, start + self.distance) for r in regions]

    def repairs(self, ctx: Context, error: ModelloError) -> Iterator[Repair]:
        if error.code == "no_effect":
            yield {"distance": -self.distance}
