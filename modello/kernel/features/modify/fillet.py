import math
from typing import TYPE_CHECKING, Self

from pydantic import Field, model_validator

from modello.kernel import geometry
from modello.kernel.base.errors import ModelloError
from modello.kernel.document.fields import Round, Size
from modello.kernel.document.references import Edges, Faces
from modello.kernel.features.base import BLOCK, BodyFeature, Context, Copies, Repairs, Shrink, step

if TYPE_CHECKING:
    from modello.kernel.geometry.modify.blends import Blend


Blends = list["Blend"]


class BlendFeature(BodyFeature):
    """A feature that replaces edges with faces."""

    roles = "blend(<edge>), blend(<vertex>)"
    rules = {"size": "A blend has its size all along its edge."}

    edges: Edges

    def blends(self, ctx: Context) -> Blends:
        raise NotImplementedError

    def build(self, ctx: Context) -> None:
        body = ctx.body()
        ctx.replace(body, [geometry.modify.blends.build(ctx.solid(body), self.blends(ctx), lambda: ctx.waived("size"))])

    def repeat(self, ctx: Context, original: Context, copies: Copies) -> None:
        body = ctx.successor(self.worked_body(original))
        if blends := geometry.modify.blends.images(ctx.solid(body), self.blends(original), copies):
            ctx.replace(body, [geometry.modify.blends.build(ctx.solid(body), blends, lambda: original.waived("size"))])

    def repairs(self, ctx: Context, error: ModelloError) -> Repairs:
        if error.code != "geometry_failed":
            return
        sizes = {field: size for field in self.placed_by["blend"].split() if (size := getattr(self, field))}
        share = geometry.modify.blends.headroom(self.blends(ctx))
        largest = max(sizes, key=lambda field: sizes[field])
        bound = share and share * sizes[largest]
        if bound and not math.isclose(bound, float(f"{bound:.6g}")):
            bound = float(f"{bound * 0.9994:.4g}")  # a limit like 10 / 3, cut off, would leave a sliver of the face
        yield Shrink(largest, sizes[largest], bound)
        for factor in (0.99, 0.5, 0.1) if len(sizes) > 1 else ():
            yield {field: float(f"{size * (share or 1) * factor:.3g}") for field, size in sizes.items()}


class Fillet(Round, BlendFeature):
    """Rounds edges.

    The fillet runs on along edges that continue a chosen one smoothly. Edges whose faces already meet smoothly are
    passed over. It may use a face up, as a full round does, and run over holes, but it may not be wider than a face
    or break through a wall. With `end_radius`, the radius changes evenly along each run of edges.
    """

    command = "feature.fillet"
    placed_by = {"blend": "radius diameter end_radius"}
    example = [BLOCK, step("feature.fillet", "round", edges=[{"between": ["top", "front"], "expect": 1}], radius=3)]

    end_radius: Size | None = Field(None, description="The radius at the far end from `start`.")
    start: Faces | None = Field(None, description="With end_radius: the face at the end where `radius` holds.")

    @model_validator(mode="after")
    def _varies_from_a_start(self) -> Self:
        if (self.end_radius is None) != (self.start is None):
            raise ValueError("give end_radius together with start, the face at the end where radius holds")
        return self

    def blends(self, ctx: Context) -> Blends:
        start = ctx.faces(self.start) if self.start else []
        return geometry.modify.blends.fillets(ctx.id, ctx.edges(self.edges), self.r, self.end_radius, start)
