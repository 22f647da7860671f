"""Sorts equations into the groups that can be solved apart, and solves one with the least change to stated sizes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from modello.kernel.base.errors import ModelloError
from modello.kernel.base.groups import Groups
from modello.kernel.sketch.constraints import Rule
from modello.kernel.sketch.solver.equations import Sum
from modello.kernel.sketch.solver.newton import Attempt, System
from modello.kernel.sketch.solver.unknowns import Unknowns

MAX_LINKED_EQUATIONS = 3_000  # in one group of entities that constraints tie together
SEARCH_WORK = 10_000  # equations, summed over the trials of one search
BUILT_IN = -1
_BATCH = 100  # equations of small, separate groups that are solved as one

Row = tuple[int, Sum]  # an equation and its constraint's index


def linked(rows: list[Row]) -> list[list[Row]]:
    """The rows in groups that share no unknown."""
    groups: Groups[int] = Groups()
    for _, equation in rows:
        groups.join(equation.unknowns)
    members = defaultdict(list)
    for row in rows:
        members[groups.leader(min(row[1].unknowns, default=0))].append(row)
    return list(members.values())


def batches(rows: list[Row]) -> Iterator[list[list[Row]]]:
    batch: list[list[Row]] = []
    count = 0
    for group in linked(rows):
        if len(group) > MAX_LINKED_EQUATIONS:
            raise ModelloError(
                "limit_exceeded",
                f"The constraints tie {len(group)} equations together; the limit is {MAX_LINKED_EQUATIONS}.",
            )
        if batch and count + len(group) > _BATCH:
            yield batch
            batch, count = [], 0
        batch.append(group)
        count += len(group)
    yield batch


def unknowns_in(rows: list[Row]) -> set[int]:
    return {unknown for _, equation in rows for unknown in equation.unknowns}


class Systems:
    def __init__(self, unknowns: Unknowns, constraints: Sequence[Rule]) -> None:
        self.unknowns, self.constraints = unknowns, constraints
        self.spans = {unknown: span for span in unknowns.spans for unknown in span.vector.weights}

    def of(self, rows: list[Row]) -> System:
        return System([equation for _, equation in rows], self.spans, self.unknowns.values)

    def unspoken_sizes(self, rows: list[Row]) -> set[int]:
        """The stated sizes that no constraint sets."""
        stated = self.unknowns.stated & unknowns_in(rows)
        for index, equation in rows if stated else ():
            if 0 <= index < len(self.constraints) and (
                equation.unknowns <= self.unknowns.stated
                or self.constraints[index].type in ("length", "radius", "diameter", "equal")
            ):
                stated -= equation.unknowns
        return stated

    def attempt(self, rows: list[Row], start: dict[int, float] | None = None) -> Attempt:
        system, sizes = self.of(rows), self.unspoken_sizes(rows)
        if sizes and (outcome := system.solve(start, frozen=sizes)).solved:
            return outcome
        outcome = system.solve(start)
        return shaken if not outcome.solved and (shaken := system.solve(start, shake=0.05)).solved else outcome
