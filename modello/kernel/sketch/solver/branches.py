"""Where constraints have several solutions, as an elbow may bend either way, keeps to the one that was committed."""

from modello.kernel.sketch.solver.newton import Attempt, differ
from modello.kernel.sketch.solver.systems import Row, Systems, unknowns_in

_STAGES = 12  # in which the committed solution is carried to the present numbers


def on_the_same_branch(systems: Systems, rows: list[Row], found: Attempt, committed: dict[int, float]) -> Attempt:
    """The solution on the committed branch. What the constraints leave free stays as in `found`, solved as drawn."""
    unknowns, drawn = unknowns_in(rows), systems.unknowns.values
    start = {unknown: committed.get(unknown, drawn[unknown]) for unknown in unknowns}
    if unknowns.isdisjoint(committed) or all(equation.is_linear for _, equation in rows):
        return found
    if found.solved and not (differ(found.values, start, unknowns) and differ(found.values, drawn, unknowns)):
        return found
    leapt = systems.attempt(rows, start)
    if found.solved and leapt.solved and not _differences(systems, rows, found, leapt):
        return found
    followed = _carried(systems, rows, start) or leapt
    if not followed.solved or (found.solved and not _differences(systems, rows, found, followed)):
        return found
    settled = systems.of(rows).determined(followed)
    again = systems.attempt(rows, {unknown: followed.values[unknown] for unknown in settled})
    return again if again.solved and not differ(again.values, followed.values, settled) else followed


def _differences(systems: Systems, rows: list[Row], found: Attempt, other: Attempt) -> bool:
    return differ(found.values, other.values, unknowns_in(rows)) and differ(
        found.values, other.values, systems.of(rows).determined(other)
    )


def _carried(systems: Systems, rows: list[Row], start: dict[int, float]) -> Attempt | None:
    """Reduces the residuals a little at a time, so that no step can leap to another branch."""
    values = [start.get(unknown, value) for unknown, value in enumerate(systems.unknowns.values)]
    residuals = [equation.at(values) for _, equation in rows]
    for stage in reversed(range(_STAGES)):
        eased = [
            (i, equation - residual * stage / _STAGES) for (i, equation), residual in zip(rows, residuals, strict=True)
        ]
        if not (outcome := systems.attempt(eased, start)).solved:
            return None
        start = {unknown: outcome.values[unknown] for unknown in start}
    return outcome
