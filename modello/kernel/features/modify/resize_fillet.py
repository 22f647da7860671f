from modello.kernel import geometry
from modello.kernel.base.errors import ModelloError
from modello.kernel.document.fields import Round
from modello.kernel.document.references import Faces
from modello.kernel.features.base import BLOCK, BodyFeature, Context, Repairs, Shrink, step


class ResizeFillet(Round, BodyFeature):
    """Changes the radius of fillets, in an imported or a modelled body.

    Fillets of the same radius that go on smoothly from those given change with them.
    """

    command = "feature.resize_fillet"
    moves_faces = resizes = True
    example = [
        BLOCK,
        step("feature.fillet", "round", edges=[{"parallel_to": "Z"}], radius=3),
        step("feature.resize_fillet", "rounder", faces=[{"kind": "fillet", "radius": 3}], radius=5),
    ]

    faces: Faces

    def build(self, ctx: Context) -> None:
        body = ctx.body()
        ctx.replace(body, [geometry.modify.direct.resize_fillets(ctx.solid(body), ctx.faces(self.faces), self.r)])

    def repairs(self, ctx: Context, error: ModelloError) -> Repairs:
        if error.code == "geometry_failed":
            yield Shrink("radius", self.radius) if self.radius else Shrink("diameter", 2 * self.r)
