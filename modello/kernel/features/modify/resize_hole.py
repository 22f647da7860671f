from modello.kernel import geometry
from modello.kernel.document.fields import Round
from modello.kernel.document.references import Faces
from modello.kernel.features.base import BodyFeature, Context, step


class ResizeHole(Round, BodyFeature):
    """Makes holes larger or smaller, in an imported or a modelled body.

    Give any part of each wall: the bore's, or a counterbore's. A whole hole, as {"kind": "hole", "diameter": 6} gives
    it, stands for its bore. Depths and countersinks stay; chamfers, fillets and a drill's tip follow the wall.
    """

    command = "feature.resize_hole"
    moves_faces = resizes = True
    example = [
        step("feature.block", "base", length=60, width=40, height=10),
        step("feature.hole", "bolts", face="top", at=[[10, 10], [50, 30]], diameter=6),
        step("feature.resize_hole", "clearance", faces=[{"kind": "hole", "diameter": 6}], diameter=6.6),
    ]

    faces: Faces

    def build(self, ctx: Context) -> None:
        body = ctx.body()
        ctx.replace(body, [geometry.modify.direct.resize_holes(ctx.solid(body), ctx.faces(self.faces), self.r)])
