from __future__ import annotations

from pydantic import Field

from modello.kernel import geometry
from modello.kernel.document.fields import Length
from modello.kernel.document.inputs import Path
from modello.kernel.document.references import Plane
from modello.kernel.errors import Json
from modello.kernel.features.base import ConstructionFeature, step
from modello.kernel.features.context import Context
from modello.kernel.sketch.constraints import ConstraintList, with_readings
from modello.kernel.sketch.curves import Curve, Sketch
from modello.kernel.sketch.derived import Outline
from modello.kernel.sketch.entities import EntityList, Solved, solved, with_ids
from modello.kernel.sketch.summary import brief, described
from modello.kernel.sketch.tracing import curve_fields
from modello.kernel.space import Frame


class SketchFeature(ConstructionFeature):
    """A feature that makes a sketch."""

    plane: Plane
    offset: Length = Field(0, description="Along the normal.")

    def frame(self, ctx: Context) -> Frame:
        return ctx.frame(self.plane).offset(self.offset)

    def add(self, ctx: Context, curves: tuple[Curve, ...]) -> Sketch:
        sketch = Sketch(ctx.id, self.frame(ctx), curves, ctx.plane_and_face(self.plane)[1])
        ctx.report(**described(sketch))
        ctx.add_sketch(sketch)
        return sketch


class CreateSketch(SketchFeature):
    """Draws curves on a plane or a flat face.

    Curves join into loops in any order. Loops that overlap are united; a loop inside another is a hole.
    A wall is named for its curve's id, as in boss.side(outline.right). With constraints, coordinates are
    only the starting guess, and the result gives `dof`, the degrees of freedom left.
    """

    command = "sketch.create"
    example = [
        step(
            "sketch.create",
            "s",
            plane="XY",
            entities=[
                {"type": "rectangle", "id": "outline", "width": 40, "height": 20, "corner": [0, 0], "radius": 3},
                {"type": "circle", "id": "bore", "center": [30, 10], "diameter": 6},
            ],
            constraints=[
                {"type": "fixed", "on": ["outline"]},
                {"type": "distance", "on": ["bore", "outline.right"], "value": 8},
            ],
        ),
        step("feature.extrude", "plate", sketch="s", distance=4),
    ]

    entities: EntityList
    constraints: ConstraintList = []

    @classmethod
    def prepared(cls, input: Json, previous: Json | None) -> Json:
        if "entities" not in input:
            return input
        earlier = previous or {}
        input = input | {"entities": with_ids(input["entities"], earlier.get("entities"))}
        if "constraints" in input and input["entities"] == earlier.get("entities"):
            input["constraints"] = with_readings(input["constraints"], earlier.get("constraints"))
        return input

    def defaults(self, ctx: Context) -> Json:
        """Which way each angle is measured, so that changing it from 60 to 120 opens the same corner."""
        if all(getattr(rule, "reverse", False) is not None or len(rule.on) != 2 for rule in self.constraints):
            return {}
        read = self._solved(ctx).reversed
        written = enumerate(ctx.entry.input["constraints"])
        return {"constraints": [rule | {"reverse": read[i]} if i in read else rule for i, rule in written]}

    def build(self, ctx: Context) -> None:
        solution = self._solved(ctx)
        self.add(ctx, solution.curves)
        if self.constraints:
            ctx.report(dof=solution.dof, solved=brief(solution.fields))
        else:
            ctx.report(dof=solution.dof)

    @classmethod
    def curve_fields(cls, input: Json, curve: str) -> list[Path]:
        return list(curve_fields(input, curve)) or cls.placing_fields(input)

    def _solved(self, ctx: Context) -> Solved:
        frame = self.frame(ctx)

        def outline(entity: Outline) -> list[Curve]:
            return geometry.profile_edges.outline(ctx.faces(entity.face)[0], frame, entity.holes)

        return solved(self.entities, self.constraints, frame, outline)
