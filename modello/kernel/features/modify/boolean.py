from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from modello.kernel import geometry
from modello.kernel.base.errors import ModelloError
from modello.kernel.base.space import Placement
from modello.kernel.document.fields import as_list
from modello.kernel.document.references import BodyName
from modello.kernel.features.base import AllowSplit, BodyFeature, Context, step


class Boolean(BodyFeature):
    """Joins bodies to a body, cuts it with them, or keeps what it has in common with all of them."""

    command = "feature.boolean"
    settings = (*BodyFeature.settings, "keep_tools")
    example = [
        step("feature.block", "base", length=20, width=20, height=20, centered=True),
        step("feature.sphere", "ball", radius=13, origin=[0, 0, 10], operation="new"),
        step("feature.boolean", operation="intersect", body="base", tools=["ball"]),
    ]

    operation: Literal["add", "cut", "intersect"]
    body: BodyName
    tools: Annotated[list[BodyName], BeforeValidator(as_list)] = Field(min_length=1, description="They are used up.")
    keep_tools: bool = False
    allow_split: AllowSplit = False

    def build(self, ctx: Context) -> None:
        body, tools = ctx.body_named(self.body), list(dict.fromkeys(map(ctx.body_named, self.tools)))
        if body in tools:
            raise ModelloError("invalid_input", f"{body} cannot be its own tool.", field="tools")
        # A kept tool still has its faces, so those that it leaves on the body need names of their own.
        solids = [
            ctx.solid(tool).placed(Placement(), f"{ctx.id}/") if self.keep_tools else ctx.solid(tool) for tool in tools
        ]
        if self.operation == "intersect":
            solids, others = solids[:1], solids[1:]
            for other in others:
                solids = geometry.boolean.booleans.combine(other, solids, "intersect", each_counts=False)
        ctx.combine(body, solids, self.operation)
        for tool in () if self.keep_tools else tools:
            ctx.remove(tool, body)
