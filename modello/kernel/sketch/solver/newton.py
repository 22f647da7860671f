"""Solves equations by the least change to a drawing, in steps short enough that nothing flips or collapses."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from modello.kernel.base.limits import MIN_SIZE
from modello.kernel.base.tolerances import LAST_DIGITS, ROUND_OFF, SAME_SOLUTION, SINGULAR
from modello.kernel.sketch.solver.equations import Sum
from modello.kernel.sketch.solver.unknowns import Span

_DAMPING = 1e-12  # only enough to let equations repeat each other
_LEAST_WEIGHT = 1e-3  # that scaling gives an equation or an unknown


@dataclass
class Outcome:
    values: list[float]
    misses: np.ndarray
    solved: bool = False
    collapsed: str | None = None  # the entity that was shrinking to nothing
    frozen: Collection[int] = ()


def differ(first: Sequence[float], second: Sequence[float] | Mapping[int, float], unknowns: Iterable[int]) -> bool:
    return any(abs(first[unknown] - second[unknown]) > SAME_SOLUTION for unknown in unknowns)


class System:
    def __init__(self, equations: Sequence[Sum], spans: dict[int, Span], drawn: list[float]) -> None:
        self.equations, self.drawn = equations, drawn
        moved = {unknown for equation in equations for unknown in equation.unknowns}
        self.spans = list(dict.fromkeys(spans[unknown] for unknown in sorted(moved) if unknown in spans))
        self.unknowns = sorted(moved.union(*(span.vector.weights for span in self.spans)))
        self.columns = {unknown: column for column, unknown in enumerate(self.unknowns, 1)} | {0: 0}
        pairs = [[*(self.columns[unknown] for unknown in span.vector.weights), 0][:2] for span in self.spans]
        self._u, self._v = np.array(pairs, dtype=int).reshape(-1, 2).T

    def evaluate(self, values: list[float]) -> tuple[np.ndarray, np.ndarray]:
        """Each equation's miss, and its slopes. Column 0 is spare."""
        misses, slopes = np.empty(len(self.equations)), np.zeros((len(self.equations), len(self.columns)))
        for row, equation in enumerate(self.equations):
            misses[row], by_unknown = equation.with_slopes(values)
            for unknown, slope in by_unknown.items():
                slopes[row, self.columns[unknown]] = slope
        slopes[:, 0] = 0
        return misses, slopes

    def rank(self, values: list[float], frozen: Collection[int]) -> int:
        return int(np.linalg.matrix_rank(self._jacobian(values, frozen), tol=SINGULAR))

    def determined(self, solution: Outcome) -> set[int]:
        """The unknowns that the equations leave no freedom."""
        _, strengths, directions = np.linalg.svd(self._jacobian(solution.values, solution.frozen), full_matrices=False)
        held = (directions[strengths > SINGULAR] ** 2).sum(axis=0)
        return {unknown for unknown in self.unknowns if held[self.columns[unknown]] > 1 - ROUND_OFF / 10}

    def _jacobian(self, values: list[float], frozen: Collection[int]) -> np.ndarray:
        slopes = self.evaluate(values)[1]
        slopes /= np.maximum(np.linalg.norm(slopes, axis=1, keepdims=True), _LEAST_WEIGHT)
        return slopes * self._free(frozen)

    def _free(self, frozen: Collection[int]) -> np.ndarray:
        return np.array([0.0] + [unknown not in frozen for unknown in self.unknowns])

    def solve(
        self, start: Mapping[int, float] | None = None, frozen: Collection[int] = (), shake: float = 0.0
    ) -> Outcome:
        """From the drawing, but for `start`. `shake` starts a little off, in case no slope leads from there."""
        values, free = list(self.drawn), self._free(frozen)
        start = {unknown: value for unknown, value in (start or {}).items() if unknown not in frozen}
        here = np.array([0.0] + [start.get(unknown, values[unknown]) for unknown in self.unknowns])
        if shake:
            here += shake * np.abs(self._vectors(here)).min(initial=1.0) * np.sin(np.arange(len(here)) ** 2) * free
        met = max(ROUND_OFF, LAST_DIGITS * np.abs(here).max())
        misses, slopes = self._evaluate_at(here, values)
        damping, stalls = _DAMPING, 0
        for _ in range(200):
            lengths = np.abs(self._vectors(here))
            if lengths.min(initial=1.0) < MIN_SIZE * 0.999:
                return Outcome(values, misses, collapsed=self.spans[int(lengths.argmin())].entity)
            if np.abs(misses).max(initial=0.0) <= met:
                return Outcome(values, misses, solved=True, frozen=frozen)
            if stalls > 5:
                break
            step = self._step(misses, slopes, free, lengths, damping)
            share, before = self._safe_share(here, step), float(np.linalg.norm(misses))
            for _ in range(3):
                trial = self._evaluate_at(here + share * step, values)
                if (after := float(np.linalg.norm(trial[0]))) < before:
                    break
                share /= 3
            if after < before:
                here, (misses, slopes) = here + share * step, trial
            else:
                self._evaluate_at(here, values)
            shrinking = np.abs(self._vectors(here)).min(initial=1.0) < 0.6 * lengths.min(initial=1.0)
            stalls = 0 if after < 0.995 * before or shrinking else stalls + 1
            damping = max(damping / 100, _DAMPING) if after < before and share > 0.05 else min(damping * 1e3, 1.0)
        return Outcome(values, misses)

    def _evaluate_at(self, here: np.ndarray, values: list[float]) -> tuple[np.ndarray, np.ndarray]:
        for unknown, value in zip(self.unknowns, here[1:].tolist(), strict=True):
            values[unknown] = value
        return self.evaluate(values)

    def _vectors(self, here: np.ndarray) -> np.ndarray:
        return here[self._u] + 1j * here[self._v]

    def _step(
        self, misses: np.ndarray, slopes: np.ndarray, free: np.ndarray, lengths: np.ndarray, damping: float
    ) -> np.ndarray:
        # A span's change counts in proportion to its length, so short ones give way last.
        give = np.ones(len(free))
        give[self._u] = give[self._v] = np.maximum(lengths / lengths.max(initial=0.0), _LEAST_WEIGHT) * 3
        give *= free
        scaled = slopes * give
        normal = scaled @ scaled.T
        normal[np.diag_indices_from(normal)] += damping * (1 + normal.diagonal())
        return -give * (scaled.T @ np.linalg.solve(normal, misses))

    def _safe_share(self, here: np.ndarray, step: np.ndarray) -> float:
        """How much of the step leaves every span over a third of its length, and turned by under 27°."""
        change = self._vectors(step) / self._vectors(here)
        strain = np.maximum(-change.real / 0.65, 2 * np.abs(change.imag) - change.real)
        return 1 / float(strain.max(initial=1.0))
