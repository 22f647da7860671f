"""What patterns and mirrors share."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from modello.kernel.base.errors import ModelloError
from modello.kernel.base.limits import MAX_COPIES
from modello.kernel.base.space import Placement
from modello.kernel.document.fields import Count, as_list
from modello.kernel.document.references import BodyName, FeatureId
from modello.kernel.features.base import OWN_ENDS, AllowSplit, ConstructionFeature, Context, Copies, Feature, step
from modello.kernel.features.context import BodyId
from modello.kernel.features.solid.hole import Hole

Features = Annotated[list[FeatureId], BeforeValidator(as_list), Field(min_length=1, max_length=MAX_COPIES)]
Work = dict[str, tuple[Context, dict[str, Placement]]]  # for each original, its copies by the prefix of their names
PLATE = [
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
    allow_split: AllowSplit = False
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
                check_count(len(own) * len(copies))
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


def check_count(count: int) -> None:
    if count > MAX_COPIES:
        raise ModelloError("limit_exceeded", f"A pattern may have at most {MAX_COPIES} copies, not {count}.")


class Pattern(Repetition):
    count: Count = Field(ge=1, description="With the original.")
    skip: list[Annotated[list[Count], BeforeValidator(as_list)]] = Field(
        [], max_length=MAX_COPIES, description="Copies to leave out, such as [2] or [[2, 1]]. The original is 0."
    )

    def kept(self, ctx: Context, placements: dict[tuple[int, ...], Placement]) -> Copies:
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
