from __future__ import annotations

from typing import TYPE_CHECKING

from pydantic import Field

from modello.kernel import exchange
from modello.kernel.exchange.formats import named_format
from modello.kernel.exchange.step_links import links
from modello.kernel.features.base import Feature, step

if TYPE_CHECKING:
    from modello.kernel.engine.context import Context


class Import(Feature):
    """Brings in the solids of a STEP, IGES or BREP file as new bodies.

    The file is embedded in the document, with those that it links to. A single solid is named after the feature.
    Several keep their names from the file, numbered where they repeat (`bolt_1`, `bolt_2`). Surfaces that close are
    sewn. The reply lists what was left out, healed or is invalid.
    """

    command = "feature.import"
    roles = "face(n), numbered over all its bodies"
    embeds = True
    example = [step("feature.import", "part", path="bracket.step")]

    path: str = Field(min_length=1, description="In any unit. A BREP file has none and is taken as millimetres.")

    @classmethod
    def linked_files(cls, path: str, data: bytes) -> list[str]:
        return list(filter(named_format, links(path, data).values()))

    def build(self, ctx: Context) -> None:
        bodies, report = exchange.importing.load(ctx.id, self.path, ctx.file, ctx.bodies())
        for body in bodies:
            ctx.add_body(body.name, body.solid, body.color)
        ctx.report(**report)
