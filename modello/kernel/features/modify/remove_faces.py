from modello.kernel import geometry
from modello.kernel.document.references import Faces
from modello.kernel.features.base import BLOCK, BodyFeature, Context, step


class RemoveFaces(BodyFeature):
    """Removes holes, fillets, chamfers, bosses, grooves or pockets. The neighbours close the gap.

    What cannot stay without the faces goes too, such as a hole's floor or a boss's top.
    """

    command = "feature.remove_faces"
    example = [
        BLOCK,
        step("feature.fillet", "round", edges=[{"parallel_to": "Z"}], radius=3),
        step("feature.remove_faces", "sharp", faces=[{"kind": "fillet", "near": [0, 0, 10]}]),
    ]

    faces: Faces

    def build(self, ctx: Context) -> None:
        body = ctx.body()
        ctx.replace(body, [geometry.modify.direct.remove_faces(ctx.solid(body), ctx.faces(self.faces))])
