from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from modello.kernel import geometry
from modello.kernel.document.fields import Round
from modello.kernel.document.references import Edges
from modello.kernel.errors import ModelloError
from modello.kernel.features.base import BodyFeature, Repair, Shrink, step

if TYPE_CHECKING:
    from modello.kernel.engine.context import Context


class Fillet(Round, BodyFeature):
    """Rounds edges."""

    command = "feature.fillet"
    roles = "blend(<edge>), blend(<vertex>)"
    example = [
        step("feature.block", "base", length=40, width=24, height=20),
        step("feature.fillet", "round", edges=[{"between": ["top", "front"], "expect": 1}], radius=3),
    ]

    edges: Edges

    def build(self, ctx: Context) -> None:
        body, edges = ctx.body(), ctx.edges(self.edges)
        ctx.replace(body, [geometry.blends.fillet(ctx.id, ctx.solid(body), edges, self.r)])

    def repairs(self, ctx: Context, error: ModelloError) -> Iterator[Repair]:
        if error.code == "geometry_failed":
            yield Shrink("radius", self.radius) if self.radius else Shrink("diameter", 2 * self.r)
