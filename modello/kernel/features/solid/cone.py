from typing import Self

from pydantic import Field, model_validator

from modello.kernel import geometry
from modello.kernel.base.errors import ModelloError
from modello.kernel.base.space import ORIGIN, Frame, Z
from modello.kernel.document.fields import Direction, Length, Point, Round, Size
from modello.kernel.features.base import Context, MaterialFeature, Repairs, Solids, step


class Cone(Round, MaterialFeature):
    """A cone, or one with its tip cut off."""

    command = "feature.cone"
    roles = "bottom (at the origin), side, top"
    placed_by = {"top": "height origin direction", "bottom": "origin direction"}
    example = [step("feature.cone", "funnel", radius=10, top_radius=4, height=15)]

    height: Size
    top_radius: Length | None = Field(None, ge=0, description="Or give top_diameter. Default: a point.")
    top_diameter: Length | None = Field(None, ge=0)
    origin: Point = Field(ORIGIN, description="The centre of the base.")
    direction: Direction = Z

    @model_validator(mode="after")
    def _one_top(self) -> Self:
        self.require_one("top_radius", "top_diameter", optional=True)
        return self

    def tools(self, ctx: Context) -> Solids:
        base, top = Frame.at(self.origin, self.direction), self.top_radius or (self.top_diameter or 0) / 2
        return [geometry.create.primitives.cone(ctx.id, base, self.r, top, self.height)]

    def repairs(self, ctx: Context, error: ModelloError) -> Repairs:
        if error.code == "no_effect":
            yield {"direction": (-self.direction).rounded(12)}
