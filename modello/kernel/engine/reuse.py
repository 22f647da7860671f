"""Skips a feature after an upstream edit that changed nothing that it works from, such as an edit to another body."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from weakref import WeakValueDictionary

from modello.kernel.document.fields import as_list
from modello.kernel.document.references import Destination, Entities, Line, OneFace, Plane
from modello.kernel.engine.context import Context, references
from modello.kernel.engine.model import Body, Effect, Model
from modello.kernel.errors import ModelloError
from modello.kernel.features.base import BodyFeature, ToolFeature
from modello.kernel.features.patterns import Repetition


class Reuse:
    """An effect is remembered for as long as the cache holds a model that it made."""

    def __init__(self) -> None:
        self._effects: WeakValueDictionary[Hashable, Effect] = WeakValueDictionary()

    def built(self, ctx: Context) -> Model:
        try:
            signature = tuple(_sources(ctx)) if isinstance(ctx.feature, BodyFeature | Repetition) else None
        except ModelloError:
            signature = None  # the build itself will say what is wrong
        before = ctx.model.bodies
        if (effect := self._effects.get(signature)) and before.keys().isdisjoint(effect.created):
            bodies = {name: replace(body, solid=effect.changed.get(name, body.solid)) for name, body in before.items()}
            bodies |= {name: Body(solid) for name, solid in effect.created.items()}
            return replace(ctx.model, bodies=bodies, report=effect.report, effect=effect)
        ctx.feature.build(ctx)
        after = ctx.result.bodies
        changed = {
            name: body.solid for name, body in after.items() if name in before and body.solid is not before[name].solid
        }
        created = {name: body.solid for name, body in after.items() if name not in before}
        # Only the two plain effects: new bodies from nothing, or new solids for the bodies that there are.
        if signature and before.keys() <= after.keys() and (_creates(ctx) or (changed and not created)):
            self._effects[signature] = effect = Effect(changed, created, ctx.result.report)
            return replace(ctx.result, effect=effect)
        return ctx.result


def _creates(ctx: Context) -> bool:
    return isinstance(ctx.feature, ToolFeature) and ctx.feature.action(ctx) == "new"


def _sources(ctx: Context) -> Iterator[Hashable]:
    """All that a feature's result depends on. Solids and entities count by identity, the rest by value."""
    feature, model = ctx.feature, ctx.model
    yield ctx.key
    for _, reference in sorted(references(feature), key=lambda found: str(found[0])):
        if isinstance(reference, Destination):
            plane, faces = (None, []) if reference.is_next else ctx.destination(reference)
            yield plane or tuple(faces)
        elif isinstance(reference, Plane):
            yield ctx.plane(reference)
        elif isinstance(reference, Line):
            yield ctx.axis(reference)
        else:
            assert isinstance(reference, Entities | OneFace)
            yield tuple(ctx.of_kind(reference, getattr(reference, "kind", "face")))
    for word in (item for value in ctx.entry.input.values() for item in as_list(value) if isinstance(item, str)):
        yield model.sketches.get(word), word in model.bodies and model.bodies[word].solid
    if isinstance(feature, Repetition) and feature.features:
        yield from (tuple(_sources(ctx.earlier(name))) for name in feature.features)
        yield from ((name, model.bodies[name].solid) for name in map(ctx.heir, _bodies_repeated(ctx)))
    elif isinstance(feature, BodyFeature | Repetition) and not _creates(ctx):
        yield ctx.body(), ctx.solid(ctx.body())
    elif any(isinstance(reference, Destination) for _, reference in references(feature)) or getattr(
        feature, "through_all", False
    ):
        yield from (body.solid for body in model.bodies.values())  # a new body that reaches to another


def _bodies_repeated(ctx: Context) -> Iterator[str]:
    if isinstance(ctx.feature, Repetition) and ctx.feature.features:
        yield from (body for name in ctx.feature.features for body in _bodies_repeated(ctx.earlier(name)))
    elif isinstance(ctx.feature, BodyFeature | Repetition):
        yield ctx.id if _creates(ctx) else ctx.body()
