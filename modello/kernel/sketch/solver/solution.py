"""Moves a sketch's entities until its constraints hold, or says which of them conflict."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from modello.kernel.base.errors import ModelloError
from modello.kernel.base.tolerances import SAME_SOLUTION
from modello.kernel.document.inputs import Path
from modello.kernel.document.validation import field_name
from modello.kernel.sketch.choices import HELD_PLACES, HELD_SIZES, Choices
from modello.kernel.sketch.constraints import Rule
from modello.kernel.sketch.entities.drawn import Drawn, Sketchpad
from modello.kernel.sketch.solver.branches import on_the_same_branch
from modello.kernel.sketch.solver.conflicts import conflict
from modello.kernel.sketch.solver.constraint_equations import Rules
from modello.kernel.sketch.solver.equations import Sum
from modello.kernel.sketch.solver.newton import Attempt, differ
from modello.kernel.sketch.solver.systems import (
    BUILT_IN,
    MAX_LINKED_EQUATIONS,
    SEARCH_WORK,
    Row,
    Systems,
    batches,
    linked,
    unknowns_in,
)
from modello.kernel.sketch.solver.unknowns import Unknowns


@dataclass(frozen=True)
class Solution:
    fields: dict[str, dict[str, Any]]  # the solved fields of each entity that constraints reach
    constrained: int  # degrees of freedom taken, beyond the sizes given by parameters
    reversed: dict[int, bool]  # how angles were read, by the constraint's index
    choices: Choices
    changed_sides: list[int]
    overruled: list[str]


def solve(
    entities: Sequence[Drawn],
    constraints: Sequence[Rule],
    pad: Sketchpad,
    driven: Mapping[str, Mapping[Path, str]],
    choices: Choices,
    waived: Callable[[str], bool],
) -> Solution:
    """`pad` holds the entities as they are drawn, and `driven` their expressions of parameters."""
    named = {name.partition(".")[0] for rule in constraints for name in rule.on}
    solver = _Solver(unknowns := Unknowns(pad), constraints, waived)
    for name, entity in zip(pad.entities, entities, strict=True):
        if name in named:
            unknowns.add(name, entity)
            solver.hold(name, entity, driven.get(name, {}))
    rules = Rules(unknowns, constraints, choices)
    rows: list[Row] = [(BUILT_IN, equation) for equation in unknowns.built_in]
    for index, rule in enumerate(constraints):
        try:
            rows += [(index, equation) for equation in rules.equations(rule)]
        except ValueError as problem:
            message = f"Constraint {index}, {rule}: {str(problem).rstrip('.')}{'.' * (str(problem)[-1] != '?')}"
            raise ModelloError("invalid_input", message, field=f"constraints[{index}]") from None
    values, rank = solver.solve(rows, choices)
    guesses = choices.guesses
    if not guesses and (placed := solver.with_places(rows, values)) != values:
        values = values if (guesses := waived(HELD_PLACES)) else placed
    solution = {name: [round(values[i], 6) + 0.0 for i in own] for name, own in unknowns.owned.items()}
    return Solution(
        {name: unknowns.fields(name, values) for name in unknowns.owned},
        rank - len(unknowns.built_in),
        {i: rules.reversed[id(rule)] for i, rule in enumerate(constraints) if id(rule) in rules.reversed},
        Choices(sides=rules.sides, solution=solution, guesses=guesses),
        [i for i, rule in enumerate(constraints) if id(rule) in rules.changed_sides],
        [words for equation, words in solver.words.items() if abs(equation.at(values)) > SAME_SOLUTION],
    )


class _Solver:
    def __init__(self, unknowns: Unknowns, constraints: Sequence[Rule], waived: Callable[[str], bool]) -> None:
        self.unknowns, self.constraints, self.waived = unknowns, constraints, waived
        self.sizes: dict[int, Row] = {}  # those given by parameters, by their unknowns; numbered after the constraints
        self.places: set[Sum] = set()  # the coordinates given by parameters
        self.words: dict[Sum, str] = {}  # for both, in the order written

    def hold(self, name: str, entity: Drawn, driven: Mapping[Path, str]) -> None:
        for path, text in driven.items():
            if equation := self.unknowns.as_drawn(name, entity, path):
                self.words[equation] = f"{name}.{field_name(path)} = {text[:40]}"
                if path[0] in entity.sizes:
                    self.sizes[min(equation.unknowns)] = len(self.constraints) + len(self.sizes), equation
                    self.words[equation] += f" = {getattr(entity, str(path[0])):g}"
                else:
                    self.places.add(equation)

    def solve(self, rows: list[Row], choices: Choices) -> tuple[list[float], int]:
        """The values, and the rank of the equations."""
        systems, values, rank = Systems(self.unknowns, self.constraints), list(self.unknowns.values), 0
        committed: dict[int, float] = {}
        redrawn = {i for name in choices.redrawn for i in self.unknowns.owned.get(name, ())}
        for name, own in self.unknowns.owned.items():
            if len(stored := choices.solution.get(name, ())) == len(own):
                committed |= dict(zip(own, stored, strict=True))
        for groups in batches(rows):
            batch = [row for group in groups for row in group]
            together = systems.attempt(batch)
            for group in groups:
                own_unknowns = unknowns_in(group)
                held, outcome = self._with_sizes(systems, group, together, alone=len(groups) == 1)
                if redrawn.isdisjoint(own_unknowns):
                    outcome = on_the_same_branch(systems, held, outcome, committed)
                if not outcome.solved:
                    raise conflict(systems, held, outcome, [self.words[row[1]] for row in self.sizes.values()])
                for unknown in own_unknowns:
                    values[unknown] = outcome.values[unknown]
            rank += systems.of(batch).rank(values, self.sizes)
        return values, rank

    def _with_sizes(
        self, systems: Systems, group: list[Row], together: Attempt, alone: bool
    ) -> tuple[list[Row], Attempt]:
        """The group's rows and solution once its sizes hold. `together` was found without that, for its whole batch."""
        unknowns = unknowns_in(group)
        held = [*group, *(self.sizes[unknown] for unknown in sorted(unknowns) if unknown in self.sizes)]
        # A size that had to change in one group of the batch has set free those of the others.
        kept = (self.sizes.keys() & unknowns) | (set() if alone else systems.unspoken_sizes(group))
        if not together.solved:
            return held, together if alone and held == group else systems.attempt(held)
        if not (moved := [size for size in kept if differ(together.values, self.unknowns.values, [size])]):
            return held, together
        outcome = systems.attempt(held)
        if outcome.solved and all(differ(outcome.values, self.unknowns.values, [size]) for size in moved):
            return held, together
        return (group, together) if self.waived(HELD_SIZES) else (held, outcome)

    def with_places(self, rows: list[Row], values: list[float]) -> list[float]:
        """Brings back what parameters place, as far as the constraints allow without changing a stated size."""
        if not (moved := {equation for equation in self.places if abs(equation.at(values)) > SAME_SOLUTION}):
            return values
        systems, values, work = Systems(self.unknowns, self.constraints), list(values), 0
        frozen = {size for size in self.unknowns.stated if not differ(values, self.unknowns.values, [size])}
        for group in linked([*rows, *((BUILT_IN, equation) for equation in self.words if equation in self.places)]):
            wanted = [row for row in group if row[1] in self.places]
            if moved.isdisjoint(equation for _, equation in wanted) or len(group) > 2 * MAX_LINKED_EQUATIONS:
                continue
            kept, waiting, unknowns = [row for row in group if row[1] not in self.places], [wanted], unknowns_in(group)
            while waiting and work < SEARCH_WORK:
                more = waiting.pop()
                outcome = systems.of(kept + more).solve({i: values[i] for i in unknowns}, frozen)
                if outcome.solved:
                    kept += more
                    for unknown in unknowns:
                        values[unknown] = outcome.values[unknown]
                else:
                    work += len(kept) + 20
                    waiting += [more[len(more) // 2 :], more[: len(more) // 2]] * (len(more) > 1)
        return values
