from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from pydantic import Field

from modello.kernel import geometry
from modello.kernel.base.errors import ModelloError
from modello.kernel.base.space import ORIGIN, Frame, Z
from modello.kernel.document.fields import Direction, Point, Round, Size
from modello.kernel.features.base import MaterialFeature, Repair, step
from modello.kernel.features.context import Context

if TYPE_CHECKING:
    from modello.kernel.geometry.brep.solid import Solid


class Cylinder(Round, MaterialFeature):
    """A round rod."""

    command = "feature.cylinder"
    roles = "bottom (at the origin), side, top"
    placed_by = {
        "top": "height origin direction",
        "bottom": "origin direction",
        "side": "diameter radius origin direction",
    }
    example = [step("feature.cylinder", "rod", diameter=10, height=30)]

    height: Size
    origin: Point = Field(ORIGIN, description="The centre of the base.")
    direction: Direction = Z

    def tools(self, ctx: Context) -> list[Solid]:
        return [
            geometry.create.primitives.cone(ctx.id, Frame.at(self.origin, self.direction), self.r, self.r, self.height)
        ]

    def repairs(self, ctx: Context, error: ModelloError) -> Iterator[Repair]:
        if error.code == "no_effect":
            yield {"direction": (-self.direction).rounded(12)}
