from pydantic import Field

from modello.kernel import geometry
from modello.kernel.document.fields import Direction, Length
from modello.kernel.document.references import Faces
from modello.kernel.features.base import BLOCK, BodyFeature, Context, step


class MoveFace(BodyFeature):
    """Pushes or pulls flat and round faces. Their neighbours extend or trim, and fillets on them follow.

    With `direction` the faces shift together, which moves a boss, a pocket or a slot.
    """

    command = "feature.move_face"
    roles = "side, where a face leaves one that lay flush with it"
    moves_faces = True
    example = [BLOCK, step("feature.move_face", "longer", faces=["right"], distance=10)]

    faces: Faces
    distance: Length = Field(description="Positive adds material, unless a direction is given.")
    direction: Direction | None = Field(None, description="Default: each face's own outward normal.")

    def build(self, ctx: Context) -> None:
        body, faces = ctx.body(), ctx.faces(self.faces)
        ctx.replace(
            body, [geometry.modify.direct.move_faces(ctx.id, ctx.solid(body), faces, self.distance, self.direction)]
        )
