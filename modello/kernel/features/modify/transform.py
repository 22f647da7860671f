from pydantic import Field

from modello.kernel import geometry
from modello.kernel.base.errors import ModelloError
from modello.kernel.base.limits import MAX_SCALE, MIN_SIZE
from modello.kernel.base.space import ORIGIN, Placement, X, Z
from modello.kernel.base.tolerances import TOUCH
from modello.kernel.document.fields import Angle, Input, Number, Point
from modello.kernel.document.references import Line
from modello.kernel.features.base import BLOCK, Context, WholeBodyFeature, step


class Rotation(Input):
    axis: Line
    angle: Angle


class Transform(WholeBodyFeature):
    """Scales, then turns, then moves a body or a copy of it."""

    command = "feature.transform"
    roles = "a copy's faces are <id>/<face>"
    moves_faces, settings = True, ("body", "copy")
    example = [
        BLOCK,
        step("feature.transform", "second", translate=[0, 50, 0], rotate={"axis": "Z", "angle": 30}, copy=True),
    ]

    translate: Point = ORIGIN
    rotate: Rotation | None = None
    scale: Number = Field(1, ge=1 / MAX_SCALE, le=MAX_SCALE)
    scale_center: Point = ORIGIN
    as_copy: bool = Field(False, alias="copy", description="Make a new body, named after this feature.")

    def build(self, ctx: Context) -> None:
        body, placement = ctx.body(), Placement.scaling(self.scale_center, self.scale)
        if self.rotate:
            placement = placement.then(Placement.rotation(ctx.axis(self.rotate.axis), self.rotate.angle))
        placement, solid = placement.then(Placement.translation(self.translate)), ctx.solid(body)
        probes = (
            solid.box.low,
            solid.box.high,
            *(solid.box.low + direction * solid.box.diagonal for direction in (X, Z)),
        )
        if not self.as_copy and all((placement.point(point) - point).length < TOUCH for point in probes):
            raise ModelloError("no_effect", f"It leaves {body} where it is.")
        moved = solid.placed(placement, f"{ctx.id}/" if self.as_copy else "")
        if moved.box.diagonal < MIN_SIZE:
            raise ModelloError("limit_exceeded", f"The body would be smaller than {MIN_SIZE:g} mm.")
        if not placement.is_rigid:
            geometry.brep.guards.check_solids([moved], solid)
        if self.as_copy:
            ctx.add_copy(ctx.id, moved, body)
        else:
            ctx.replace(body, [moved])
            ctx.note_move(body, placement)
