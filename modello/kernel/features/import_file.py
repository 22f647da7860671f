from __future__ import annotations

from typing import TYPE_CHECKING

from modello.kernel import exchange
from modello.kernel.features.base import Feature, step

if TYPE_CHECKING:
    from modello.kernel.engine.context import Context


class Import(Feature):
    """Brings in the solids of a STEP, IGES or BREP file as new bodies."""

    command = "feature.import"
    roles = "face(n)"
    embeds = True
    example = [step("feature.import", "part", path="bracket.step")]

    path: str

    def build(self, ctx: Context) -> None:
        solids = exchange.importing.solids(ctx.id, self.path, ctx.file(self.path))
        for number, solid in enumerate(solids, 1):
            ctx.add_body(ctx.id if len(solids) == 1 else f"{ctx.id}_{number}", solid)
