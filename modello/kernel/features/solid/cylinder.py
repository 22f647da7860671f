from pydantic import Field

from modello.kernel import geometry
from modello.kernel.base.errors import ModelloError
from modello.kernel.base.space import ORIGIN, Frame, Z
from modello.kernel.document.fields import Direction, Point, Round, Size
from modello.kernel.features.base import Context, MaterialFeature, Repairs, Solids, step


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

    def tools(self, ctx: Context) -> Solids:
        base = Frame.at(self.origin, self.direction)
        return [geometry.create.primitives.cone(ctx.id, base, self.r, self.r, self.height)]

    def repairs(self, ctx: Context, error: ModelloError) -> Repairs:
        if error.code == "no_effect":
            yield {"direction": (-self.direction).rounded(12)}
