"""Newton's method with the least change to a sketch, in steps short enough that nothing flips or collapses."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from modello.kernel.base.limits import MIN_SIZE
from modello.kernel.base.tolerances import LAST_DIGITS, ROUND_OFF, SAME_SOLUTION, SINGULAR
from modello.kernel.sketch.solver.equations import Sum
from modello.kernel.sketch.solver.unknowns import NonZero

_DAMPING = 1e-12  # only enough to let equations repeat each other
_LEAST_WEIGHT = 1e-3  # that scaling gives an equation or an unknown


@dataclass
class Attempt:
    values: list[float]
    residuals: np.ndarray
    solved: bool = False
    collapsed: str | None = None  # the entity that was shrinking to nothing
    frozen: Collection[int] = ()


def differ(first: Sequence[float], second: Sequence[float] | Mapping[int, float], unknowns: Iterable[int]) -> bool:
    return any(abs(first[unknown] - second[unknown]) > SAME_SOLUTION for unknown in unknowns)


class System:
    def __init__(self, equations: Sequence[Sum], spans: dict[int, NonZero], drawn: list[float]) -> None:
        self.equations, self.drawn = equations, drawn
        moved = {unknown for equation in equations for unknown in equation.unknowns}
        self.spans = list(dict.fromkeys(spans[unknown] for unknown in sorted(moved) if unknown in spans))
        self.unknowns = sorted(moved.union(*(span.vector.weights for span in self.spans)))
        self.columns = {unknown: column for column, unknown in enumerate(self.unknowns, 1)} | {0: 0}
        pairs = [[*(self.columns[unknown] for unknown in span.vector.weights), 0][:2] for span in self.spans]
        self._u, self._v = np.array(pairs, dtype=int).reshape(-1, 2).T

    def evaluate(self, values: list[float]) -> tuple[np.ndarray, np.ndarray]:
        """The residuals and the Jacobian, whose column 0 is spare."""
        residuals, jacobian = np.empty(len(self.equations)), np.zeros((len(self.equations), len(self.columns)))
        for row, equation in enumerate(self.equations):
            residuals[row], by_unknown = equation.with_gradient(values)
            for unknown, derivative in by_unknown.items():
                jacobian[row, self.columns[unknown]] = derivative
        jacobian[:, 0] = 0
        return residuals, jacobian

    def rank(self, values: list[float], frozen: Collection[int]) -> int:
        return int(np.linalg.matrix_rank(self._scaled_jacobian(values, frozen), tol=SINGULAR))

    def determined(self, solution: Attempt) -> set[int]:
        """The unknowns that the equations leave no freedom."""
        _, strengths, directions = np.linalg.svd(
            self._scaled_jacobian(solution.values, solution.frozen), full_matrices=False
        )
        held = (directions[strengths > SINGULAR] ** 2).sum(axis=0)
        return {unknown for unknown in self.unknowns if held[self.columns[unknown]] > 1 - ROUND_OFF / 10}

    def _scaled_jacobian(self, values: list[float], frozen: Collection[int]) -> np.ndarray:
        jacobian = self.evaluate(values)[1]
        jacobian /= np.maximum(np.linalg.norm(jacobian, axis=1, keepdims=True), _LEAST_WEIGHT)
        return jacobian * self._free(frozen)

    def _free(self, frozen: Collection[int]) -> np.ndarray:
        return np.array([0.0] + [unknown not in frozen for unknown in self.unknowns])

    def solve(
        self, start: Mapping[int, float] | None = None, frozen: Collection[int] = (), shake: float = 0.0
    ) -> Attempt:
        """Solves from the values as drawn, or those in `start`. `shake` starts a little off a flat spot."""
        values, free = list(self.drawn), self._free(frozen)
        start = {unknown: value for unknown, value in (start or {}).items() if unknown not in frozen}
        here = np.array([0.0] + [start.get(unknown, values[unknown]) for unknown in self.unknowns])
        if shake:
            here += shake * np.abs(self._vectors(here)).min(initial=1.0) * np.sin(np.arange(len(here)) ** 2) * free
        met = max(ROUND_OFF, LAST_DIGITS * np.abs(here).max())
        residuals, jacobian = self._evaluate_at(here, values)
        damping, stalls = _DAMPING, 0
        for _ in range(200):
            lengths = np.abs(self._vectors(here))
            if lengths.min(initial=1.0) < MIN_SIZE * 0.999:
                return Attempt(values, residuals, collapsed=self.spans[int(lengths.argmin())].entity)
            if np.abs(residuals).max(initial=0.0) <= met:
                return Attempt(values, residuals, solved=True, frozen=frozen)
            if stalls > 5:
                break
            step = self._step(residuals, jacobian, free, lengths, damping)
            share, before = self._safe_share(here, step), float(np.linalg.norm(residuals))
            for _ in range(3):
                trial = self._evaluate_at(here + share * step, values)
                if (after := float(np.linalg.norm(trial[0]))) < before:
                    break
                share /= 3
            if after < before:
                here, (residuals, jacobian) = here + share * step, trial
            else:
                self._evaluate_at(here, values)
            shrinking = np.abs(self._vectors(here)).min(initial=1.0) < 0.6 * lengths.min(initial=1.0)
            stalls = 0 if after < 0.995 * before or shrinking else stalls + 1
            damping = max(damping / 100, _DAMPING) if after < before and share > 0.05 else min(damping * 1e3, 1.0)
        return Attempt(values, residuals)

    def _evaluate_at(self, here: np.ndarray, values: list[float]) -> tuple[np.ndarray, np.ndarray]:
        for unknown, value in zip(self.unknowns, here[1:].tolist(), strict=True):
            values[unknown] = value
        return self.evaluate(values)

    def _vectors(self, here: np.ndarray) -> np.ndarray:
        return here[self._u] + 1j * here[self._v]

    def _step(
        self, residuals: np.ndarray, jacobian: np.ndarray, free: np.ndarray, lengths: np.ndarray, damping: float
    ) -> np.ndarray:
        # A span's change counts in proportion to its length, so short ones give way last.
        give = np.ones(len(free))
        give[self._u] = give[self._v] = np.maximum(lengths / lengths.max(initial=0.0), _LEAST_WEIGHT) * 3
        give *= free
        scaled = jacobian * give
        normal = scaled @ scaled.T
        normal[np.diag_indices_from(normal)] += damping * (1 + normal.diagonal())
        return -give * (scaled.T @ np.linalg.solve(normal, residuals))

    def _safe_share(self, here: np.ndarray, step: np.ndarray) -> float:
        """How much of the step leaves every span over a third of its length, and turned by under 27°."""
        change = self._vectors(step) / self._vectors(here)
        strain = np.maximum(-change.real / 0.65, 2 * np.abs(change.imag) - change.real)
        return 1 / float(strain.max(initial=1.0))
