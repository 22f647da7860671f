from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from modello.kernel import geometry
from modello.kernel.document.fields import Size
from modello.kernel.document.references import Edges
from modello.kernel.errors import ModelloError
from modello.kernel.features.base import BodyFeature, Repair, Shrink, step

if TYPE_CHECKING:
    from modello.kernel.engine.context import Context


class Chamfer(BodyFeature):
    """Bevels edges."""

    command = "feature.chamfer"
    roles = "blend(<edge>), blend(<vertex>)"
    example = [
        step("feature.block", "base", length=40, width=24, height=20),
        step("feature.chamfer", "bevel", edges=[{"between": ["top", "front"], "expect": 1}], distance=2),
    ]

    edges: Edges
    distance: Size

    def build(self, ctx: Context) -> None:
        body, edges = ctx.body(), ctx.edges(self.edges)
        ctx.replace(body, [geometry.blends.chamfer(ctx.id, ctx.solid(body), edges, self.distance)])

    def repairs(self, ctx: Context, error: ModelloError) -> Iterator[Repair]:
        if error.code == "geometry_failed":
            yield Shrink("distance", self.distance)
