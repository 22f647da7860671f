from typing import Self

from pydantic import Field, model_validator

from modello.kernel.base.errors import listing
from modello.kernel.document.fields import Number
from modello.kernel.document.references import BodyName
from modello.kernel.features.base import BLOCK, Context, Feature, step
from modello.kernel.standards.materials import DENSITIES, Material, density_of


class SetMaterial(Feature):
    """Sets the material from which mass is worked out: of one body, or of all that have none of their own."""

    command = "material.set"
    example = [BLOCK, step("material.set", name="aluminium")]

    name: str | None = Field(None, max_length=100, description=f"{', '.join(DENSITIES)}; or any name, with a density.")
    density: Number | None = Field(None, description="In kg/m³.")
    body: BodyName | None = None

    @model_validator(mode="after")
    def _has_a_density(self) -> Self:
        if self.density is None and density_of(self.name or "") is None:
            raise ValueError(f"give a density, or one of these names: {listing(DENSITIES, most=50)}")
        if self.density is not None and not 0 < self.density <= 1e5:
            raise ValueError(f"density is in kg/m³ (steel is 7850), so it cannot be {self.density:g}")
        return self

    def build(self, ctx: Context) -> None:
        material = Material(self.name, self.density or density_of(self.name or "") or 0)
        ctx.set_material(self.body and ctx.body_named(self.body), material)
        ctx.report(density=material.density)
