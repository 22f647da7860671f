"""Skips a feature whose recorded reads still give the same answers, as after an edit to another body."""

from weakref import ref

from modello.kernel.base.errors import ModelloError
from modello.kernel.engine.regeneration.model import Model
from modello.kernel.engine.regeneration.recording import Effect
from modello.kernel.engine.regeneration.recording_context import RecordingContext

_VERSIONS = 6  # effects kept of one feature
_FEATURES = 20_000


class Reuse:
    """An effect is remembered for as long as the cache holds a model that it made."""

    def __init__(self) -> None:
        self._effects: dict[str, list[ref[Effect]]] = {}

    def built(self, ctx: RecordingContext) -> Model:
        known = [effect for kept in self._effects.get(ctx.key, ()) if (effect := kept())]
        if effect := next((effect for effect in known if _still_holds(effect, ctx.unrecorded())), None):
            return ctx.applied(effect)
        ctx.feature.build(ctx)
        effect = ctx.effect()
        if len(self._effects) > _FEATURES:
            self._effects.clear()
        self._effects[ctx.key] = list(map(ref, [effect, *known][:_VERSIONS]))
        return ctx.finished(effect)


def _still_holds(effect: Effect, ctx: RecordingContext) -> bool:
    """Solids and entities count by identity, the rest by value."""
    try:
        return all(read.repeated(ctx) == read.answer for read in effect.reads)
    except ModelloError:
        return False  # the build itself will say what is wrong
