"""Narrows constraints that cannot be met down to those that conflict."""

from collections.abc import Sequence

from modello.kernel.base.errors import ModelloError, listing
from modello.kernel.sketch.constraints import Rule
from modello.kernel.sketch.solver.newton import Attempt
from modello.kernel.sketch.solver.systems import BUILT_IN, SEARCH_WORK, Row, Systems, linked

_INVOLVED = 1e-4  # of the worst residual: a constraint that is further from being met is a first suspect


def conflict(systems: Systems, rows: list[Row], outcome: Attempt, sizes: Sequence[str]) -> ModelloError:
    """Drops rows for as long as the rest still fail. `sizes` name those that are numbered after the constraints."""
    work = 0

    def failure(indices: list[int]) -> Attempt | None:
        nonlocal work
        kept = {BUILT_IN, *indices}
        chosen = [row for group in linked([r for r in rows if r[0] in kept]) for row in group if group[-1][0] >= 0]
        work += len(chosen) + 20
        trial = systems.of(chosen).solve()
        return None if trial.solved else trial

    suspects = sorted({index for index, _ in rows} - {BUILT_IN})
    worst = abs(outcome.residuals).max()
    missed = {
        index for (index, _), residual in zip(rows, outcome.residuals, strict=True) if abs(residual) > worst * _INVOLVED
    }
    if (narrower := [i for i in suspects if i in missed]) != suspects and (trial := failure(narrower)):
        suspects, outcome = narrower, trial
    stride = len(suspects)
    while stride > 1 and work < SEARCH_WORK:
        stride, first = (stride + 1) // 2, 0
        while first < len(suspects) and work < SEARCH_WORK:
            if trial := failure(rest := suspects[:first] + suspects[first + stride :]):
                suspects, outcome = rest, trial
            else:
                first += stride
    count = len(systems.constraints)
    held = [sizes[i - count] for i in suspects if i >= count]
    return _worded(systems.constraints, [i for i in suspects if i < count], held, outcome, minimal=work < SEARCH_WORK)


def _worded(
    constraints: Sequence[Rule], indices: list[int], sizes: list[str], outcome: Attempt, minimal: bool
) -> ModelloError:
    # Dimensions come first, as they are what is most often wrong.
    ordered = sorted(indices, key=lambda i: getattr(constraints[i], "value", None) is None)
    names = [*sizes, *(f"[{i}] {constraints[i]}" for i in ordered)]
    subject = "These constraints cannot all hold" if len(names) > 1 else "This constraint cannot hold"
    how = f"without shrinking {outcome.collapsed} to nothing or turning it inside out" if outcome.collapsed else ""
    advice = " A size given by parameters holds like a constraint." * bool(sizes)
    advice += " Change or remove one of them." * (minimal and len(names) > 1)
    message = f"{subject} {how or 'in the shape that is drawn'}: {listing(names, 16)}.{advice}"
    return ModelloError("constraint_conflict", message, constraints=indices[:200])
