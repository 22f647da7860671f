from pydantic import Field

from modello.kernel import geometry
from modello.kernel.base.errors import ModelloError
from modello.kernel.document.fields import Angle
from modello.kernel.document.references import Faces, Plane
from modello.kernel.features.base import BLOCK, BodyFeature, Context, Repairs, Shrink, step


class DraftFaces(BodyFeature):
    """Leans faces, so that a part leaves its mould.

    Flat, cylindrical and conical faces turn about the line where they meet the neutral plane, until they make the
    angle with its normal. Faces that run smoothly on from them follow. A face that crosses the plane narrows both ways.
    """

    command = "feature.draft"
    roles = "rear(<face>), the part of a crossing face behind the neutral plane; all others keep their names"
    moves_faces = True
    example = [
        BLOCK,
        step("feature.draft", "lean", faces=["left", "right", "front", "back"], angle=3, neutral="bottom"),
    ]

    faces: Faces
    angle: Angle = Field(gt=-89, lt=89, description="Positive narrows away from the neutral plane.")
    neutral: Plane

    def build(self, ctx: Context) -> None:
        body, faces = ctx.body(), ctx.faces(self.faces)
        if not faces:
            raise ModelloError("no_match", "Give at least one face to draft.", field="faces")
        ctx.replace(
            body, [geometry.modify.offsets.draft(ctx.id, ctx.solid(body), faces, ctx.plane(self.neutral), self.angle)]
        )

    def repairs(self, ctx: Context, error: ModelloError) -> Repairs:
        if error.code == "geometry_failed" and self.angle:
            yield Shrink("angle", self.angle, error.details.get("limit"))
