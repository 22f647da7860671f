from functools import partial
from typing import Annotated, Self

from pydantic import Discriminator, Field, Tag, model_validator

from modello.kernel import geometry
from modello.kernel.base.errors import ModelloError
from modello.kernel.base.limits import MIN_TURNS
from modello.kernel.base.space import ORIGIN, Axis, Z
from modello.kernel.document.fields import Input, Number, Point, Round, Size
from modello.kernel.document.references import Line, ProfileId, SketchId
from modello.kernel.features.base import Context, MaterialFeature, Solids, step

_ABOUT = 0.1  # of a helix's radius: how far a narrow profile may be from it


class Helix(Round):
    pitch: Size = Field(description="The rise of one turn.")
    turns: Number = Field(ge=MIN_TURNS)
    left_handed: bool = False
    axis: Line | None = Field(None, description="It rises along this. Default: Z.")


class GivenPath(Input):
    points: list[Point] | None = Field(None, min_length=2, description="Repeat the first at the end to close it.")
    bend_radius: Size | None = Field(None, description="Rounds the corners between points.")
    helix: Helix | None = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        self.require_one("points", "helix")
        self.require_one("bend_radius", "helix", optional=True)
        return self


class Sweep(MaterialFeature):
    """Carries a sketch's regions along a path or a helix.

    The profile is swept as drawn: it keeps its place and its angle to the path, which must start on its plane or pass
    through it. Sharp corners are mitred. Where a path has several legs, a wall's name ends in the id of the path's
    curve, or for points in leg1, bend1, leg2 and so on. On a helix the profile starts where it is drawn, at about the
    helix's radius, and rises along the axis. A sweep that would touch itself is refused.
    """

    command = "feature.sweep"
    roles = "start, end, side(<curve>) or side(<curve>,<leg>)"
    rules = {"radius": "A profile is drawn at about its helix's radius."}
    example = [
        step("sketch.create", "s", plane="XY", entities=[{"type": "circle", "center": [0, 0], "radius": 3}]),
        step(
            "feature.sweep",
            "handle",
            sketch="s",
            path={"points": [[0, 0, 0], [0, 0, 25], [60, 0, 25], [60, 0, 0]], "bend_radius": 10},
        ),
    ]

    sketch: ProfileId
    path: Annotated[
        Annotated[SketchId, Tag("<name>")] | Annotated[GivenPath, Tag("<given>")],
        Discriminator(lambda value: "<name>" if isinstance(value, str) else "<given>"),
    ] = Field(description="A sketch's id, {points, bend_radius} or {helix}.")

    def tools(self, ctx: Context, variant: int = 0) -> Solids:
        sketch, sweeps = ctx.sketch(self.sketch), geometry.create.sweeps
        regions = geometry.create.profiles.regions(sketch)
        if not isinstance(self.path, str) and (helix := self.path.helix):
            axis = ctx.axis(helix.axis) if helix.axis else Axis(ORIGIN, Z)
            screw = sweeps.Screw(axis, helix.turns * (-360 if helix.left_handed else 360), helix.turns * helix.pitch)
            solids = sweeps.coiled(ctx.id, regions, sketch.frame, screw, variant)
            near, far = sweeps.radii(regions, sketch.frame, axis)
            slack = max(far - near, _ABOUT * helix.r)
            if not near - slack <= helix.r <= far + slack and not ctx.waived("radius"):
                raise ModelloError(
                    "invalid_input",
                    f"The helix's radius is {helix.r:g}, but the profile is drawn {near:.4g} to {far:.4g} from the "
                    "axis, and is swept where it is drawn. Move the profile, or change the radius.",
                    field="path",
                )
            return solids
        if isinstance(self.path, str):
            path = sweeps.drawn_path(ctx.sketch(self.path))
        else:
            path = sweeps.polyline_path(self.path.points or [], self.path.bend_radius)
        solids, backwards = sweeps.swept(ctx.id, regions, sketch.frame, path, ctx.chosen("path"))
        ctx.choose("path", backwards)
        return solids

    def build(self, ctx: Context) -> None:
        action = self.action(ctx)
        if action == "new" or isinstance(self.path, str) or not self.path.helix:
            return super().build(ctx)
        body = ctx.body()

        # Whether OpenCascade can intersect a helix depends on where its patches happen to end.
        def attempt(variant: int) -> None:
            ctx.combine(body, self.tools(ctx, variant), action)

        return geometry.brep.guards.first_that_works(
            "the helix", *(partial(attempt, v) for v in geometry.create.sweeps.VARIANTS)
        )
