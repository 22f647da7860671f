"""Finds a change to a failed feature that has been tried and builds."""

import math
import time
from collections.abc import Callable
from dataclasses import replace

from modello.kernel.base.errors import Json, ModelloError
from modello.kernel.base.limits import MIN_SIZE
from modello.kernel.base.tolerances import SAME_SIZE
from modello.kernel.engine.regeneration.evaluator import Evaluator
from modello.kernel.features.base import Feature, Shrink
from modello.kernel.protocol.queries import RepairQuery

_SEARCH_SECONDS = 5.0
_CLOSE_ENOUGH = 0.004


def answer(evaluator: Evaluator, query: RepairQuery) -> Json | None:
    """The fields to replace in the feature at which the build stopped."""
    build = evaluator.build(query.log, query.fresh)
    if build.failure is None or build.built >= len(build.entries):
        return None
    index, entry = build.built, build.entries[build.built]

    def works(changes: Json) -> bool:
        try:
            build.attempt(index, replace(entry, input=Feature.amended(entry.input, entry.id, changes)))
        except ModelloError:
            return False
        return True

    ctx = build.context(index, stored=False)
    for option in ctx.feature.repairs(ctx, build.failure):
        if isinstance(option, Shrink):
            if size := _largest(option, works):
                return {option.field: size}
        elif works(option):
            return option
    return None


def _tidy(value: float, digits: int = 3) -> float:
    """Rounded down to a few significant digits."""
    places = digits - 1 - math.floor(math.log10(value))
    return round(math.floor(value * 10**places + SAME_SIZE) / 10**places, max(places, 0))


def _largest(shrink: Shrink, works: Callable[[Json], bool]) -> float | None:
    deadline = time.monotonic() + _SEARCH_SECONDS
    good, bad, sign = 0.0, abs(shrink.value), math.copysign(1, shrink.value)
    if shrink.bound and shrink.bound < bad:
        for size in (_tidy(shrink.bound, 6), _tidy(shrink.bound * 0.998)):
            if works({shrink.field: sign * size}):
                return sign * size
        bad = shrink.bound
    while bad - good > _CLOSE_ENOUGH * bad and bad > 10 * MIN_SIZE and time.monotonic() < deadline:
        size = _tidy((good + bad) / 2 if good else bad / 3)
        if size <= good:
            break
        if works({shrink.field: sign * size}):
            good = size
        else:
            bad = size
    return sign * good or None
