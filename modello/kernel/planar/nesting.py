"""How loops lie to each other: where they meet, which overlap, and which lie inside which."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from modello.kernel.base.groups import Groups
from modello.kernel.base.tolerances import TOUCH
from modello.kernel.planar.crossings import contacts
from modello.kernel.planar.curves import Curve
from modello.kernel.planar.loops import Loop
from modello.kernel.planar.points import PROBE, UV, BoxTree, dot
from modello.kernel.planar.projection import direction, nearest
from modello.kernel.planar.splitting import cut

Stops = dict[tuple[int, int], list[UV]]  # by the numbers of a loop and of a curve in it


@dataclass
class LoopPiece:
    """A stretch of a loop that meets no other, with the loops that hold the ground on either side."""

    loop: int
    curves: list[Curve]
    left: set[int]
    right: set[int]


class Nesting:
    """Loops go by their numbers. Two overlap if each sticks out of the other, or if they are the same."""

    def __init__(self, loops: list[Loop]) -> None:
        self.loops = loops
        pairs = list(BoxTree([loop.bounds for loop in loops]).pairs())
        stops, self.neighbours = _meetings(loops, pairs)
        near: list[list[int]] = [[] for _ in loops]
        for a, b in pairs:
            near[a].append(b)
            near[b].append(a)
        by_loop = [list(_pieces(i, loops, near[i], stops, self.neighbours[i])) for i in range(len(loops))]
        self.pieces = [piece for pieces in by_loop for piece in pieces]
        within = [set.intersection(*(piece.left for piece in pieces)) for pieces in by_loop]
        self.overlapping: list[set[int]] = [set() for _ in loops]
        for piece in self.pieces:
            for other in self.neighbours[piece.loop] & piece.left:
                if (other in within[piece.loop]) == (piece.loop in within[other]):
                    self.overlapping[piece.loop].add(other)
                    self.overlapping[other].add(piece.loop)
        self.around = [{other for other in others if i not in within[other]} for i, others in enumerate(within)]

    def united(self, members: Collection[int]) -> list[list[int]]:
        """These loops in groups that overlap. A group comes after those around it."""
        groups: Groups[int] = Groups()
        for i in members:
            groups.join([i, *(other for other in self.overlapping[i] if other in members)])
        return groups.partition(self.innermost_first(members)[::-1])

    def around_all(self, members: Iterable[int]) -> set[int]:
        return set.intersection(*(self.around[i] for i in members))

    def innermost_first(self, members: Iterable[int]) -> list[int]:
        return sorted(members, key=lambda i: (self.loops[i].area, i))


def _meetings(found: list[Loop], pairs: list[tuple[int, int]]) -> tuple[Stops, dict[int, set[int]]]:
    """The points at which each curve meets other loops, and the loops that each loop meets."""
    stops: Stops = defaultdict(list)
    neighbours: dict[int, set[int]] = defaultdict(set)
    for pair in pairs:
        small, large = sorted(pair, key=lambda i: abs(found[i].area))
        if next(found[large].tree.meeting(found[small].bounds), None) is None:
            continue
        for i in found[small].tree.meeting(found[large].bounds):
            a = found[small].curves[i]
            for j in found[large].tree.meeting(a.bounds):
                b = found[large].curves[j]
                points = contacts(a, b)
                if points or math.dist(a.start, b.start) <= TOUCH:
                    stops[small, i] += points
                    stops[large, j] += points
                    neighbours[small].add(large)
                    neighbours[large].add(small)
    return stops, neighbours


def _pieces(index: int, found: list[Loop], near: list[int], stops: Stops, neighbours: set[int]) -> Iterable[LoopPiece]:
    curves = list(found[index].curves)
    runs = (
        [[part] for i, curve in enumerate(curves) for part in cut(curve, stops[index, i])] if neighbours else [curves]
    )
    tree = BoxTree([found[other].bounds for other in near]) if len(runs) > 1 else None
    for run in runs:
        point = run[0].at(PROBE)
        piece = LoopPiece(index, run, {index}, set())
        for other in [near[i] for i in tree.meeting((*point, *point))] if tree else near:
            if other in neighbours and (along := _runs_along(run[0], found[other])):
                (piece.left if along > 0 else piece.right).add(other)
            elif found[other].holds(point):
                piece.left.add(other)
                piece.right.add(other)
        yield piece


def _runs_along(curve: Curve, loop: Loop) -> float:
    """Positive if the curve lies on the loop and runs with it, negative if against it, else 0."""
    point = curve.at(PROBE)
    for i in loop.tree.meeting((*point, *point)):
        other = loop.curves[i]
        t = nearest(other, point)
        if math.dist(other.at(t), point) <= TOUCH:
            return dot(direction(curve, PROBE), direction(other, t))
    return 0
