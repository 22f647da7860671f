from typing import Self

from pydantic import Field, model_validator

from modello.kernel import geometry
from modello.kernel.document.fields import Size
from modello.kernel.document.references import Faces
from modello.kernel.features.base import BLOCK, Context, step
from modello.kernel.features.modify.fillet import BlendFeature, Blends


class Chamfer(BlendFeature):
    """Bevels edges.

    Distances are measured from the edge, in a straight line to where the chamfer meets each face. It runs on along
    edges, and may use a face up, just as a fillet does.
    """

    command = "feature.chamfer"
    placed_by = {"blend": "distance distance2"}
    example = [BLOCK, step("feature.chamfer", "bevel", edges=[{"of": "top"}], distance=2)]

    distance: Size
    distance2: Size | None = Field(None, description="The distance on the other side from `face`.")
    face: Faces | None = Field(None, description="With distance2: the face that `distance` lies on.")

    @model_validator(mode="after")
    def _unequal_from_a_face(self) -> Self:
        if (self.distance2 is None) != (self.face is None):
            raise ValueError("give distance2 together with face, the face that distance lies on")
        return self

    def blends(self, ctx: Context) -> Blends:
        faces = ctx.faces(self.face) if self.face else []
        return geometry.modify.blends.chamfers(ctx.id, ctx.edges(self.edges), self.distance, self.distance2, faces)
