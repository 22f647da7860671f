from pydantic import Field

from modello.kernel import geometry
from modello.kernel.base.errors import Json
from modello.kernel.base.space import ORIGIN, SIDES, Vec
from modello.kernel.document.fields import Point, Size
from modello.kernel.document.inputs import Path
from modello.kernel.features.base import BLOCK, Context, MaterialFeature, Solids


class Block(MaterialFeature):
    """A box along the world axes."""

    command = "feature.block"
    roles = "top, bottom, front, back, left, right"
    example = [BLOCK]

    length: Size = Field(description="Along X.")
    width: Size = Field(description="Along Y.")
    height: Size = Field(description="Along Z.")
    origin: Point = Field(ORIGIN, description="The lowest corner.")
    centered: bool = Field(False, description="The origin is the centre of the bottom face.")

    @classmethod
    def face_fields(cls, input: Json, role: str, argument: str) -> list[Path]:
        axis = [abs(part) for part in SIDES[role]].index(1)
        is_far = SIDES[role][axis] > 0 or (input.get("centered") and axis < 2)
        return [(("length", "width", "height")[axis],), ("origin", axis)] if is_far else [("origin", axis)]

    def tools(self, ctx: Context) -> Solids:
        corner = self.origin - Vec(self.length / 2, self.width / 2, 0) if self.centered else self.origin
        return [geometry.create.primitives.box(ctx.id, corner, Vec(self.length, self.width, self.height))]
