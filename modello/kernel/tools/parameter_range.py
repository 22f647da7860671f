"""How far a parameter can move each way before the part stops building.

Each trial is a transaction that is never committed, so a crash in one costs only that trial.
"""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass

from modello.kernel.base.errors import Json, ModelloError, unknown
from modello.kernel.document.log import Log
from modello.kernel.document.parameters import evaluate_all
from modello.kernel.document.quantities import Quantity
from modello.kernel.features.base import step
from modello.kernel.workspace import transactions
from modello.kernel.workspace.worker import Watch
from modello.kernel.workspace.workspace import Workspace

_SECONDS = 10.0  # each way
_STEPS_UP = (0.1, 0.25, 0.5, 1, 2, 4, 9)  # in multiples of the present size
_STEPS_DOWN = (0.1, 0.25, 0.5, 0.75, 0.9, 1, 2)
_DIGITS = 3


def parameter_range(workspace: Workspace, log: Log, name: str, watch: Watch) -> Json:
    values = evaluate_all(log.parameters)
    if name not in values:
        raise unknown("invalid_input", "parameter", name, values, field="parameter")
    search = _Search(workspace, log, name, values[name], watch)
    return {"name": name, "value": values[name].value, "down": search.towards(-1), "up": search.towards(1)}


@dataclass
class _Search:
    workspace: Workspace
    log: Log
    name: str
    start: Quantity
    watch: Watch
    whole: bool = False  # it has turned out to be a count

    def towards(self, sign: int) -> Json:
        deadline = time.monotonic() + min(_SECONDS, self.workspace.worker.timeout / 3)
        good, bad, cause = self.start.value, None, None
        outward = self._outward(sign)
        while (value := next(outward, None) if bad is None else self._between(good, bad)) is not None:
            if (value - good) * sign <= 0:
                continue
            error = self._failure(value, deadline)
            if error and error.code == "kernel_crashed":  # it may have been killed from outside
                error = self._failure(value, deadline)
            if error is None:
                good = value
            elif error.code == "timeout":
                return self._result(good, bad, cause) | {"note": f"Time ran out while trying {value:g}."}
            elif not value.is_integer() and error.details.get("whole") and not self.whole:
                self.whole, outward = True, self._outward(sign)
            else:
                bad, cause = value, error
        return self._result(good, bad, cause) | ({"note": "No limit this far."} if bad is None else {})

    def _outward(self, sign: int) -> Iterator[float]:
        size = abs(self.start.value) or 10.0
        for share in _STEPS_UP if sign * self.start.value >= 0 else _STEPS_DOWN:
            yield self._rounded(self.start.value + sign * max(share * size, self.whole), size)

    def _between(self, good: float, bad: float) -> float | None:
        middle = self._rounded((good + bad) / 2, max(abs(good), abs(bad), abs(self.start.value) / 10))
        return middle if min(good, bad) < middle < max(good, bad) else None

    def _rounded(self, value: float, size: float) -> float:
        return round(value, 0 if self.whole else _DIGITS - 1 - math.floor(math.log10(size))) + 0.0

    def _failure(self, value: float, deadline: float) -> ModelloError | None:
        if (left := deadline - time.monotonic()) <= 0:
            return ModelloError("timeout", "")
        powers = {"mm": self.start.length, "deg": self.start.angle}
        source = " * ".join([repr(value), *(f"(1 {unit}) ** {power:g}" for unit, power in powers.items() if power)])
        self.watch.progress(0, 0, f"Trying {self.name} = {value:g}")
        try:
            change = step("parameter.set", name=self.name, value=source)
            transactions.evaluate(self.workspace, self.log, [change], self.watch, left + 2)
        except ModelloError as error:
            if error.code == "cancelled":
                raise
            return error
        return None

    @staticmethod
    def _result(good: float, bad: float | None, cause: ModelloError | None) -> Json:
        if cause is None:
            return {"builds_to": good}
        stop = {"feature": cause.details.get("feature"), "code": cause.code, "message": cause.message[:400]}
        return {"builds_to": good, "fails_at": bad} | stop
