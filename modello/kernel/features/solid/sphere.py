from pydantic import Field

from modello.kernel import geometry
from modello.kernel.base.space import ORIGIN
from modello.kernel.document.fields import Point, Round
from modello.kernel.features.base import Context, MaterialFeature, Solids, step


class Sphere(Round, MaterialFeature):
    """A ball."""

    command = "feature.sphere"
    roles = "surface"
    example = [step("feature.sphere", "ball", radius=10)]

    origin: Point = Field(ORIGIN, description="The centre.")

    def tools(self, ctx: Context) -> Solids:
        return [geometry.create.primitives.sphere(ctx.id, self.origin, self.r)]
