from pydantic import Field, field_validator

from modello.kernel import geometry
from modello.kernel.base.limits import MIN_ANGLE
from modello.kernel.base.space import Placement
from modello.kernel.base.tolerances import ROUND_OFF
from modello.kernel.document.fields import Angle
from modello.kernel.document.references import Line, ProfileId
from modello.kernel.features.base import Context, MaterialFeature, Solids, step


class Revolve(MaterialFeature):
    """Turns a sketch's regions about an axis in its plane.

    The profile may touch the axis, but not lie across it.
    """

    command = "feature.revolve"
    roles = "side(<curve>); start and end, short of a full turn"
    placed_by = {"side": "sketch axis", "start": "symmetric sketch", "end": "angle symmetric axis sketch"}
    example = [
        step("sketch.create", "s", plane="XZ", entities=[{"type": "polygon", "points": [[2, 0], [9, 0], [2, 12]]}]),
        step("feature.revolve", "nozzle", sketch="s", axis="Z"),
    ]

    sketch: ProfileId
    axis: Line
    angle: Angle = Field(360, description="Right-handed about the axis; negative turns the other way.")
    symmetric: bool = Field(False, description="Centre the angle on the sketch.")

    @field_validator("angle")
    @classmethod
    def _at_most_a_turn(cls, angle: float) -> float:
        if not MIN_ANGLE <= abs(angle) <= 360 + ROUND_OFF:
            raise ValueError(f"must be from {MIN_ANGLE:g} to 360 degrees either way, but is {angle:g}")
        return 360 if abs(angle) > 360 - ROUND_OFF else angle

    def tools(self, ctx: Context) -> Solids:
        sketch, axis = ctx.sketch(self.sketch), ctx.axis(self.axis)
        solids = geometry.create.sweeps.revolved(
            ctx.id, geometry.create.profiles.regions(sketch), sketch.frame, axis, self.angle
        )
        return [s.placed(Placement.rotation(axis, -self.angle / 2)) for s in solids] if self.symmetric else solids
