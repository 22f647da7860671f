from pydantic import Field

from modello.kernel import geometry
from modello.kernel.base.errors import ModelloError
from modello.kernel.document.references import SketchId
from modello.kernel.features.base import Context, MaterialFeature, Repairs, Solids, step

MAX_SECTIONS = 100


class Loft(MaterialFeature):
    """Joins a row of sketches into one solid.

    Sections with equally many curves join corner to corner, and others evenly along their outlines, with the least
    twist. That match holds when a section later turns or moves, until `sketches` changes. A smooth loft
    overshoots two neighbouring sections by at most a tenth of their width. All sections need equally many regions and
    holes. Walls are named for the curves of the first section that has the most, then for any other section's curves
    that divide them, and in a ruled loft of three or more for the sketch that they start from.
    """

    command = "feature.loft"
    roles = "start, end, side(<curve>) or side(<curve>,<curve or sketch>)"
    rules = {"near": "A smooth loft stays near its sections."}
    example = [
        step(
            "sketch.create",
            "inlet",
            plane="XY",
            entities=[{"type": "rectangle", "center": [0, 0], "width": 40, "height": 24}],
        ),
        step(
            "sketch.create",
            "outlet",
            plane="XY",
            offset=30,
            entities=[{"type": "circle", "center": [0, 0], "radius": 9}],
        ),
        step("feature.loft", "duct", sketches=["inlet", "outlet"]),
    ]

    sketches: list[SketchId] = Field(min_length=2, max_length=MAX_SECTIONS, description="In order along the loft.")
    ruled: bool = Field(False, description="Go straight from each section to the next, not smoothly through all.")

    def tools(self, ctx: Context) -> Solids:
        sketches, matches = list(map(ctx.sketch, self.sketches)), ctx.chosen("sketches") or ()
        solids, matches = geometry.create.lofts.lofted(
            ctx.id, sketches, self.ruled, matches, lambda: ctx.waived("near")
        )
        ctx.choose("sketches", matches)
        return solids

    def repairs(self, ctx: Context, error: ModelloError) -> Repairs:
        if error.code != "geometry_failed" or len(self.sketches) < 3:
            return
        first = ctx.sketch(self.sketches[0]).frame
        ordered = sorted(self.sketches, key=lambda id: first.height(ctx.sketch(id).frame.origin))
        if self.sketches not in (ordered, ordered[::-1]):
            yield {"sketches": ordered}
        if not self.ruled:
            yield {"ruled": True}
