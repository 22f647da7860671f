"""Moves a sketch's entities until its constraints hold, or says which of them conflict."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from modello.kernel.errors import ModelloError, listing
from modello.kernel.sketch.constraints import Rule
from modello.kernel.sketch.drawing import Drawn, Sheet
from modello.kernel.sketch.equations import Sum
from modello.kernel.sketch.groups import Groups
from modello.kernel.sketch.newton import Outcome, System
from modello.kernel.sketch.rules import Rules
from modello.kernel.sketch.unknowns import Unknowns

MAX_LINKED_EQUATIONS = 3_000  # in one group of entities that constraints tie together
_BATCH = 100  # equations of small, separate groups that are solved as one
_SEARCH_WORK = 10_000  # equations, summed over the trials that narrow a conflict down
_BUILT_IN = -1

Row = tuple[int, Sum]  # an equation and its constraint's index


@dataclass(frozen=True)
class Solution:
    fields: dict[str, dict[str, Any]]  # the solved fields of each entity that constraints reach
    constrained: int  # degrees of freedom taken
    reversed: dict[int, bool]  # how angles were read, by the constraint's index


def solve(entities: Sequence[Drawn], constraints: Sequence[Rule], sheet: Sheet) -> Solution:
    """`sheet` holds the entities as they are drawn."""
    named = {name.partition(".")[0] for rule in constraints for name in rule.on}
    unknowns = Unknowns(sheet)
    for name, entity in zip(sheet.entities, entities, strict=True):
        if name in named:
            unknowns.add(name, entity)
    rules = Rules(unknowns, constraints)
    rows: list[Row] = [(_BUILT_IN, equation) for equation in unknowns.built_in]
    for index, rule in enumerate(constraints):
        try:
            rows += [(index, equation) for equation in rules.equations(rule)]
        except ValueError as problem:
            message = f"Constraint {index}, {rule}: {str(problem).rstrip('.')}{'.' * (str(problem)[-1] != '?')}"
            raise ModelloError("invalid_input", message, field=f"constraints[{index}]") from None
    solver = _Solver(unknowns, constraints)
    values, rank = list(unknowns.values), 0
    for batch in _batches(rows):
        system, outcome = solver.attempt(batch, gently=True)
        if not outcome.solved:
            raise solver.conflict(batch, outcome)
        for unknown in system.unknowns:
            values[unknown] = outcome.values[unknown]
        rank += system.rank(outcome.values)
    fields = {name: read(values) for name, read in unknowns.readers.items()}
    readings = {i: rules.reversed[id(rule)] for i, rule in enumerate(constraints) if id(rule) in rules.reversed}
    return Solution(fields, rank - len(unknowns.built_in), readings)


def _linked(rows: list[Row]) -> list[list[Row]]:
    """The rows in groups that share no unknown."""
    groups: Groups[int] = Groups()
    for _, equation in rows:
        groups.join(equation.unknowns)
    members = defaultdict(list)
    for row in rows:
        members[groups.leader(min(row[1].unknowns, default=0))].append(row)
    return list(members.values())


def _batches(rows: list[Row]) -> Iterator[list[Row]]:
    batch: list[Row] = []
    for group in _linked(rows):
        if len(group) > MAX_LINKED_EQUATIONS:
            raise ModelloError(
                "limit_exceeded",
                f"The constraints tie {len(group)} equations together; the limit is {MAX_LINKED_EQUATIONS}.",
            )
        if batch and len(batch) + len(group) > _BATCH:
            yield batch
            batch = []
        batch += group
    yield batch


class _Solver:
    def __init__(self, unknowns: Unknowns, constraints: Sequence[Rule]) -> None:
        self.unknowns, self.constraints = unknowns, constraints
        self.spans = {unknown: span for span in unknowns.spans for unknown in span.vector.weights}

    def attempt(self, rows: list[Row], gently: bool = False) -> tuple[System, Outcome]:
        """`gently` first tries to keep the stated sizes that no constraint speaks of."""
        system = System([equation for _, equation in rows], self.spans, self.unknowns.values)
        stated = self.unknowns.stated.intersection(system.unknowns) if gently else set()
        for index, equation in rows if stated else ():
            sizes = equation.unknowns & stated
            if index != _BUILT_IN and (
                equation.unknowns <= self.unknowns.stated
                or self.constraints[index].type in ("length", "radius", "diameter", "equal")
            ):
                stated -= sizes
        if stated and (outcome := system.solve(frozen=stated)).solved:
            return system, outcome
        outcome = system.solve()
        if not outcome.solved and gently and (shaken := system.solve(shake=0.05)).solved:
            return system, shaken
        return system, outcome

    def conflict(self, rows: list[Row], outcome: Outcome) -> ModelloError:
        """Drops constraints for as long as the rest still fail."""
        work = 0

        def failure(indices: list[int]) -> Outcome | None:
            nonlocal work
            kept = {_BUILT_IN, *indices}
            chosen = [row for group in _linked([r for r in rows if r[0] in kept]) for row in group if group[-1][0] >= 0]
            work += len(chosen) + 20
            trial = self.attempt(chosen)[1]
            return None if trial.solved else trial

        suspects = sorted({index for index, _ in rows} - {_BUILT_IN})
        worst = abs(outcome.misses).max()
        missed = {index for (index, _), miss in zip(rows, outcome.misses, strict=True) if abs(miss) > worst * 1e-4}
        if (narrower := [i for i in suspects if i in missed]) != suspects and (trial := failure(narrower)):
            suspects, outcome = narrower, trial
        stride = len(suspects)
        while stride > 1 and work < _SEARCH_WORK:
            stride, first = (stride + 1) // 2, 0
            while first < len(suspects) and work < _SEARCH_WORK:
                if trial := failure(rest := suspects[:first] + suspects[first + stride :]):
                    suspects, outcome = rest, trial
                else:
                    first += stride
        return self._worded(suspects, outcome, minimal=work < _SEARCH_WORK)

    def _worded(self, indices: list[int], outcome: Outcome, minimal: bool) -> ModelloError:
        # Dimensions come first, as they are what is most often wrong.
        ordered = sorted(indices, key=lambda i: getattr(self.constraints[i], "value", None) is None)
        names = listing((f"[{i}] {self.constraints[i]}" for i in ordered), 16)
        subject = "These constraints cannot all hold" if len(indices) > 1 else "This constraint cannot hold"
        how = f"without shrinking {outcome.collapsed} to nothing or turning it inside out" if outcome.collapsed else ""
        advice = " Change or remove one of them." * (minimal and len(indices) > 1)
        message = f"{subject} {how or 'in the shape that is drawn'}: {names}.{advice}"
        return ModelloError("constraint_conflict", message, constraints=indices[:200])
