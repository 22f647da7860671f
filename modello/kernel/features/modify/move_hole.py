from typing import Self

from pydantic import Field, model_validator

from modello.kernel import geometry
from modello.kernel.document.fields import Point
from modello.kernel.document.references import Faces
from modello.kernel.features.base import BodyFeature, Context, step


class MoveHole(BodyFeature):
    """Moves holes, with their counterbores, countersinks and blends. Give any face of each."""

    command = "feature.move_hole"
    moves_faces = True
    example = [
        step("feature.block", "base", length=60, width=40, height=10),
        step("feature.hole", "bolt", face="top", at=[[10, 10]], size="M4", counterbore=True),
        step("feature.move_hole", "inward", faces=[{"kind": "hole"}], by=[5, 2, 0]),
    ]

    faces: Faces
    by: Point | None = Field(None, description="A shift [x, y, z]. Or give to.")
    to: Point | None = Field(None, description="A point that the one hole's axis is to pass through.")

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        self.require_one("by", "to")
        return self

    def build(self, ctx: Context) -> None:
        body = ctx.body()
        ctx.replace(body, [geometry.modify.direct.move_holes(ctx.solid(body), ctx.faces(self.faces), self.by, self.to)])
