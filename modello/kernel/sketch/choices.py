"""What a commit stores beside a sketch, so that changed numbers cannot change its meaning."""

from typing import Self

from pydantic import model_validator

from modello.kernel.base.errors import Json
from modello.kernel.document.fields import Input
from modello.kernel.planar.lineage import Cohort

HELD_SIZES, HELD_PLACES = "held_sizes", "held_places"  # rules that older sketches were solved without


class Choices(Input):
    loops: dict[str, tuple[Cohort, ...]] = {}
    sides: dict[str, int] = {}  # for each constraint that can be met in two ways, which
    solution: dict[str, list[float]] = {}  # each entity's unknowns, as they were solved
    redrawn: list[str] = []  # entities that an edit has moved, which choose their sides again
    guesses: bool = False  # a place given by parameters is a starting guess like any other
    last_ids: dict[str, int] = {}  # circle → 3, once circle3 has been erased

    @model_validator(mode="after")
    def _loops_exist(self) -> Self:
        for cohorts in self.loops.values():
            count = sum(len(cohort.loops) for cohort in cohorts)
            if not all(0 <= loop < count for cohort in cohorts for loop in cohort.inside):
                raise ValueError("a loop lies inside one that is not listed")
        return self

    def to_json(self) -> Json:
        loops = {
            name: [{"hole": hole, "inside": list(inside), "loops": list(loops)} for hole, inside, loops in cohorts]
            for name, cohorts in self.loops.items()
            if cohorts
        }
        return {name: value for name, value in (dict(self) | {"loops": loops}).items() if value}
