from __future__ import annotations

from typing import TYPE_CHECKING

from pydantic import Field

from modello.kernel import geometry
from modello.kernel.document.fields import Point, Size
from modello.kernel.features.base import MaterialFeature, step
from modello.kernel.space import ORIGIN, Vec

if TYPE_CHECKING:
    from modello.kernel.engine.context import Context
    from modello.kernel.geometry.solid import Solid


class Block(MaterialFeature):
    """A box along the world axes."""

    command = "feature.block"
    roles = "top, bottom, front, back, left, right"
    example = [step("feature.block", "base", length=40, width=24, height=20)]

    length: Size = Field(description="Along X.")
    width: Size = Field(description="Along Y.")
    height: Size = Field(description="Along Z.")
    origin: Point = Field(ORIGIN, description="The lowest corner.")
    centered: bool = Field(False, description="The origin is the centre of the bottom face.")

    def tools(self, ctx: Context) -> list[Solid]:
        corner = self.origin - Vec(self.length / 2, self.width / 2, 0) if self.centered else self.origin
        return [geometry.primitives.box(ctx.id, corner, Vec(self.length, self.width, self.height))]
