import contextlib
from collections.abc import Mapping
from typing import Any

from pydantic import Field

from modello.kernel import geometry
from modello.kernel.base.errors import Json, ModelloError
from modello.kernel.base.space import ORIGIN, PLANES, Frame, Vec
from modello.kernel.document.fields import Length, Scope
from modello.kernel.document.inputs import Path
from modello.kernel.document.log import Entry
from modello.kernel.document.parameters import Parameters, evaluate_all
from modello.kernel.document.quantities import Quantity
from modello.kernel.document.references import GivenPlane, Plane
from modello.kernel.document.validation import validate
from modello.kernel.features.base import ConstructionFeature, Context, step
from modello.kernel.planar.areas import Area, Profile, profile
from modello.kernel.planar.curves import Curve, Sketch
from modello.kernel.planar.joining import OpenOutline
from modello.kernel.planar.lineage import OWN_LOOPS
from modello.kernel.sketch.choices import HELD_PLACES, HELD_SIZES, Choices
from modello.kernel.sketch.constraints import ConstraintList
from modello.kernel.sketch.entities.derived import OutlineEntity
from modello.kernel.sketch.ids import with_ids
from modello.kernel.sketch.placing_fields import curve_fields
from modello.kernel.sketch.report import brief, described, turned, warnings
from modello.kernel.sketch.solving import EntityList, Solved, solved
from modello.kernel.sketch.succession import revised, stored_choices


class SketchFeature(ConstructionFeature):
    """A feature that makes a sketch."""

    plane: Plane
    offset: Length = Field(0, description="Along the normal.")

    def frame(self, ctx: Context) -> Frame:
        return ctx.frame(self.plane).offset(self.offset)

    def add(self, ctx: Context, curves: tuple[Curve, ...], areas: list[Area] | None = None, **more: Any) -> Sketch:
        """`areas` are those of the curves, if they have been worked out already."""
        sketch = Sketch(ctx.id, self.frame(ctx), curves, ctx.plane_and_face(self.plane)[1], **more)
        sketch.memo.update({"areas": areas} if areas else {})
        ctx.report(**described(sketch))
        ctx.add_sketch(sketch)
        return sketch


class CreateSketch(SketchFeature):
    """Draws curves on a plane or a flat face.

    Curves join into loops in any order. Loops that overlap are united; a loop inside another is a hole, and
    stays one when numbers change. For a notch, set `cut`. A wall is named for its curve's id, as in
    boss.side(outline.right). With constraints, plain numbers are only the starting guess, a size given by parameters
    holds, and the result gives `dof`, the degrees of freedom left.
    """

    command = "sketch.create"
    rules = {
        HELD_SIZES: "A size given by parameters holds like a constraint, and other sizes change only if they must.",
        HELD_PLACES: "A place given by parameters moves only if it must.",
    }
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
        return input | {"entities": with_ids(input["entities"])} if "entities" in input and not previous else input

    @classmethod
    def edited(cls, entry: Entry, previous: Entry, parameters: Parameters) -> Entry:
        values, frame = dict[str, Quantity](), PLANES["XY"]
        with contextlib.suppress(ModelloError):  # a later command of the transaction may mend them
            values = evaluate_all(parameters)
            frame = _likely_frame(previous, values) or frame
        return revised(entry, previous, values, frame)

    def defaults(self, ctx: Context) -> Json:
        """Which way each angle is measured, so that changing it from 60 to 120 opens the same corner."""
        if all(getattr(rule, "reverse", False) is not None or len(rule.on) != 2 for rule in self.constraints):
            return {}
        read = self._solved(ctx, _chosen(ctx)).reversed
        written = enumerate(ctx.entry.input["constraints"])
        return {"constraints": [rule | {"reverse": read[i]} if i in read else rule for i, rule in written]}

    def build(self, ctx: Context) -> None:
        solution = self._solved(ctx, chosen := _chosen(ctx))
        stored = chosen.loops.get(OWN_LOOPS, ())
        try:
            found = profile(solution.curves, f"Sketch {ctx.id}", solution.lineages, stored)
        except OpenOutline:
            found = Profile([], stored)
        warned = warnings(ctx.id, found.idle, solution.overruled)
        self.add(ctx, solution.curves, found.areas, lineages=solution.lineages, roles=found.roles, warnings=warned)
        loops = solution.choices.loops | {OWN_LOOPS: found.roles}
        for name, value in solution.choices.model_copy(update={"loops": loops}).to_json().items():
            ctx.choose(name, value)
        facts = {"solved": brief(solution.fields), "changed_sides": solution.changed_sides[:200]}
        ctx.report(dof=solution.dof, **{name: fact for name, fact in facts.items() if fact}, **turned(found))

    @classmethod
    def curve_fields(cls, input: Json, curve: str) -> list[Path]:
        return list(curve_fields(input, curve)) or cls.placing_fields(input)

    def _solved(self, ctx: Context, chosen: Choices) -> Solved:
        frame = self.frame(ctx)

        def outline(entity: OutlineEntity) -> list[Curve]:
            return geometry.create.profile_edges.outline(ctx.faces(entity.face)[0], frame, entity.holes)

        return solved(self.entities, self.constraints, frame, outline, ctx.entry.input["entities"], chosen, ctx.waived)


def _chosen(ctx: Context) -> Choices:
    return stored_choices({name: ctx.chosen(name) for name in Choices.model_fields})


def _likely_frame(entry: Entry, values: Mapping[str, Quantity]) -> Frame | None:
    """The u and v of a sketch's plane, as far as they are known without the model."""
    plane, normal = entry.input.get("plane"), entry.choices.get("plane")
    if isinstance(plane, dict) and "normal" in plane:
        return validate(GivenPlane, plane, Scope(values)).frame
    return PLANES.get(str(plane).strip()) or (Frame.at(ORIGIN, Vec(*normal)) if normal else None)
