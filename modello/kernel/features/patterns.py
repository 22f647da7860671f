from __future__ import annotations

from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from modello.kernel.document.fields import (
    Angle,
    Count,
    Direction,
    Length,
    as_list,
)
from modello.kernel.document.inputs import Path
from modello.kernel.document.references import BodyName, FeatureId, Line, Plane
from modello.kernel.errors import Json, ModelloError
from modello.kernel.features.base import (
    OWN_ENDS,
    ConstructionFeature,
    Copies,
    Feature,
    step,
)
from modello.kernel.features.context import BodyId, Context
from modello.kernel.features.hole import Hole
from modello.kernel.limits import MAX_COPIES
from modello.kernel.space import ORIGIN, Placement

Features = Annotated[list[FeatureId], BeforeValidator(as_list), Field(min_length=1, max_length=MAX_COPIES)]
Work = dict[str, tuple["Context", dict[str, Placement]]]  # for each original, its copies by the prefix of their names
_PLATE = [
    step("feature.block", "base", length=60, width=60, height=5, centered=True),
    step("feature.hole", "h", face="top", at=[[-20, -10]], diameter=4),
]


class Repetition(Feature):
    """Does earlier features again in other places."""

    settings = (*Feature.settings, "features", "skip")
    rules = {
        OWN_ENDS: "Each copy works out its own end, where the original goes through all or up to something.",
        "moved_body": "Copies start from where the original is now, if its body has been moved.",
        **Hole.rules,
    }

    features: Features
    allow_split: bool = Field(False, description="Let a result in several pieces become several bodies.")
    body: BodyName | None = Field(None, description="Where side words look, if there are several bodies.")

    def copies(self, ctx: Context) -> Copies:
        raise NotImplementedError

    def build(self, ctx: Context) -> None:
        if not (work := self._work(ctx, ctx)):
            raise ModelloError("no_effect", "None of these features changes any material, so there is nothing to copy.")
        # In the order of the history, so that a fillet finds the copies that it rounds.
        for name in ctx.in_order(tuple(work)):
            original, placements = work[name]
            original.feature.repeat(ctx, original, list(placements.items()))
        if not ctx.changed():
            raise ModelloError("no_effect", "Every copy falls on something that is there already.")

    def _work(self, ctx: Context, outermost: Context) -> Work:
        """A pattern among the features stands for its originals and all their copies."""
        work: Work = {}
        copies = self.copies(ctx)
        for name in dict.fromkeys(self.features or ()):
            earlier = ctx.earlier(name)
            if isinstance(inner := earlier.feature, Repetition) and inner.features:
                found = inner._work(earlier, outermost)
            else:
                found = {} if isinstance(inner, ConstructionFeature) else {name: (earlier, {"": Placement()})}
            for key, (original, own) in found.items():
                _check_count(len(own) * len(copies))
                moved = _moves_since(earlier, ctx, original.feature.worked_body(original), outermost)
                work.setdefault(key, (original, {}))[1].update(
                    (outer + prefix, first.then(moved).then(second))
                    for outer, second in (("", Placement()), *copies)
                    for prefix, first in own.items()
                    if outer or ctx is not outermost
                )
        return work


def _moves_since(earlier: Context, ctx: Context, body: BodyId | None, outermost: Context) -> Placement:
    if body is None or earlier.pose(body) == ctx.pose(body) or outermost.waived("moved_body"):
        return Placement()
    return earlier.pose(body).inverse().then(ctx.pose(body))


def _check_count(count: int) -> None:
    if count > MAX_COPIES:
        raise ModelloError("limit_exceeded", f"A pattern may have at most {MAX_COPIES} copies, not {count}.")


class Pattern(Repetition):
    count: Count = Field(ge=1, description="With the original.")
    skip: list[Annotated[list[Count], BeforeValidator(as_list)]] = Field(
        [], max_length=MAX_COPIES, description="Copies to leave out, such as [2] or [[2, 1]]. The original is 0."
    )

    def _kept(self, ctx: Context, placements: dict[tuple[int, ...], Placement]) -> Copies:
        skipped = set(map(tuple, self.skip))
        original, *others = placements
        if wrong := [list(index) for index in skipped if index == original or len(index) != len(original)]:
            message = (
                f"Cannot skip {wrong[0]}: copies are numbered like {list(max(placements))}, and the original stays."
            )
            raise ModelloError("invalid_input", message, field="skip")
        if beyond := sorted(skipped - placements.keys()):
            message = f"Cannot skip {list(beyond[0])}: the last copy is {list(max(placements))}."
            raise ModelloError("invalid_input", message, field="skip")
        copies = [(f"{ctx.id}[{','.join(map(str, i))}]/", placements[i]) for i in others if i not in skipped]
        if not copies:
            raise ModelloError("no_effect", "The pattern has no copy besides the original.", field="count")
        return copies


class LinearPattern(Pattern):
    """Repeats features in a row or a grid."""

    command = "feature.linear_pattern"
    roles = "<id>[i]/<face>, or <id>[i,j]/<face> in a grid"
    example = [
        *_PLATE,
        step(
            "feature.linear_pattern",
            "grid",
            features=["h"],
            direction="X",
            count=5,
            spacing=10,
            direction2="Y",
            count2=3,
            spacing2=10,
        ),
    ]

    direction: Direction
    spacing: Length
    direction2: Direction | None = None
    count2: Annotated[Count, Field(ge=1)] | None = None
    spacing2: Length | None = None

    @model_validator(mode="after")
    def _whole_second_direction(self) -> Self:
        if len({value is None for value in (self.direction2, self.count2, self.spacing2)}) > 1:
            raise ValueError("give direction2, count2 and spacing2 together")
        return self

    @classmethod
    def copy_fields(cls, input: Json, index: str) -> list[Path]:
        steps = zip(index.split(","), ("", "2"), strict=False)
        return [(field + suffix,) for step, suffix in steps if step != "0" for field in ("spacing", "direction")]

    def copies(self, ctx: Context) -> Copies:
        _check_count(self.count * (self.count2 or 1))
        along, across = self.direction * self.spacing, (self.direction2 or ORIGIN) * (self.spacing2 or 0)
        grid = [(i, j) for j in range(self.count2 or 1) for i in range(self.count)]
        return self._kept(
            ctx, {(i, j) if self.count2 else (i,): Placement.translation(along * i + across * j) for i, j in grid}
        )


class CircularPattern(Pattern):
    """Repeats features about an axis."""

    command = "feature.circular_pattern"
    roles = "<id>[i]/<face>"
    example = [*_PLATE, step("feature.circular_pattern", "ring", features=["h"], axis="Z", count=6)]

    axis: Line
    angle: Angle = Field(360, ge=-360, le=360, description="From the first to the last, or a full turn evenly divided.")

    def copies(self, ctx: Context) -> Copies:
        _check_count(self.count)
        axis, gaps = ctx.axis(self.axis), self.count if abs(self.angle) > 360 - 1e-9 else max(self.count - 1, 1)
        return self._kept(ctx, {(i,): Placement.rotation(axis, self.angle * i / gaps) for i in range(self.count)})


class Mirror(Repetition):
    """Mirrors features in a plane, or joins a whole body to its mirror image."""

    command = "feature.mirror"
    roles = "<id>/<face>"
    example = [*_PLATE, step("feature.mirror", "other", features=["h"], plane="YZ")]

    features: Features | None = None  # type: ignore[assignment]
    body: BodyName | None = Field(None, description="Without features, the body to mirror.")
    plane: Plane

    def copies(self, ctx: Context) -> Copies:
        return [(f"{ctx.id}/", Placement.mirror(ctx.plane(self.plane)))]

    def defaults(self, ctx: Context) -> Json:
        return {} if self.features else {"body": ctx.body()}

    def build(self, ctx: Context) -> None:
        if self.features:
            return super().build(ctx)
        body, ((prefix, placement),) = ctx.body(), self.copies(ctx)
        return ctx.combine(body, [ctx.solid(body).placed(placement, prefix)], "add")
