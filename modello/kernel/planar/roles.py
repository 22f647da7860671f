"""Which loops are material and which are holes.

A new loop's nesting decides: loops that overlap go together, and each level is the opposite of the one around it.
From then on it keeps its role wherever it lies, until an edit draws a loop around it or takes that one away.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import NamedTuple

from modello.kernel.base.errors import ModelloError
from modello.kernel.planar.lineage import Cohort, Lineage, Lineages, StoredRoles
from modello.kernel.planar.nesting import Nesting


class _Record(NamedTuple):
    """A loop as it was stored."""

    marks: frozenset[str]
    hole: bool
    inside: tuple[int, ...]


class Roles:
    def __init__(self, nesting: Nesting, lineages: Lineages, stored: StoredRoles, subject: str) -> None:
        self.nesting, self.subject = nesting, subject
        self.lineages = [{lineages.get(c.id) or Lineage(c.id) for c in loop.curves} for loop in nesting.loops]
        self.marks = [frozenset(lineage.mark for lineage in own) for own in self.lineages]
        self.families = [{lineage.family for lineage in own} - {""} for own in self.lineages]
        self.records = [_Record(frozenset(key.split()), *cohort[:2]) for cohort in stored for key in cohort.loops]
        self.hole: dict[int, bool] = {}
        self.inside: dict[int, list[int]] = {}  # the loops that were around it; a hole spares the islands in it
        self.cancels: dict[int, set[int]] = {}  # a loop such as a letter's counter is only a gap in these
        self.turned: set[int] = set()
        cutters = [min(lineage.cutter for lineage in own) for own in self.lineages]
        self.plain = {loop for loop, cutter in enumerate(cutters) if not cutter}
        self._cast_plain()
        for loop in self.nesting.innermost_first(self.plain)[::-1]:
            self._find_gap(loop)
        by_cutter = defaultdict(set)
        for loop, cutter in enumerate(cutters):
            by_cutter[cutter].add(loop)
        for cutter in by_cutter.keys() - {""}:
            self._cast_cuts(by_cutter[cutter])

    def filled(self, loops: set[int]) -> bool:
        """Whether there is material where just these loops hold the ground."""
        loops = loops.difference(*(self.cancels[loop] for loop in loops if loop in self.cancels))
        holes = {loop for loop in loops if self.hole[loop]}
        return any(holes.issubset(self.inside[loop]) for loop in loops - holes)

    def to_store(self) -> StoredRoles:
        if len(self.plain) == 1 and not self.hole[min(self.plain)]:
            return ()
        cohorts = defaultdict(list)
        for loop in sorted(self.plain, key=lambda loop: (len(self.inside[loop]), sorted(self.marks[loop]))):
            cohorts[self.hole[loop], tuple(self.inside[loop])].append(loop)
        numbers = {loop: i for i, loop in enumerate(loop for members in cohorts.values() for loop in members)}
        return tuple(
            Cohort(hole, tuple(numbers[i] for i in inside), tuple(" ".join(sorted(self.marks[i])) for i in members))
            for (hole, inside), members in cohorts.items()
        )

    def named(self, loops: Collection[int]) -> list[tuple[str, bool]]:
        """The loops' names, each with whether it is a hole."""
        return sorted({(min(self.marks[loop]), self.hole[loop]) for loop in loops if loop not in self.cancels})

    def _cast_cuts(self, loops: set[int]) -> None:
        for group in self.nesting.united(loops):
            around = self.nesting.innermost_first(self.nesting.around_all(group) & loops)
            for loop in group:
                self.hole[loop], self.inside[loop] = not (around and self.hole[around[0]]), []
                if not self.hole[loop]:
                    self.cancels[loop] = {loop, *around}

    def _cast_plain(self) -> None:
        known = self._recognised() if self.records else {}
        successors = defaultdict(list)
        for loop, record in known.items():
            successors[record].append(loop)
        for loop, record in known.items():
            before = {successor for outer in self.records[record].inside for successor in successors.get(outer, ())} - {
                loop
            }
            newly = {other for other in self.nesting.around[loop] if other not in known}
            self._cast(loop, self.records[record].hole, before | newly)
        for loop in self.nesting.innermost_first(self.plain - known.keys())[::-1] if self.records else ():
            self._cast_like_its_kin(loop, successors)
        added = {loop for loop in self.plain - self.hole.keys() if self._is_added(loop)}
        freed = self._freed(known, added)
        followers = defaultdict(list)
        for loop in self.hole.keys() - freed:
            followers[next((outer for outer in self.inside[loop] if outer in freed), None)].append(loop)
        undecided = (self.plain - self.hole.keys()) | freed
        for group in self.nesting.united(undecided):
            around = self.nesting.innermost_first(self.nesting.around_all(group) & self.plain)
            hole = bool(around) and not self.hole[around[0]]
            for loop in group:
                was = self.hole.get(loop)
                self._cast(loop, hole and not self._is_forced(loop), around)
                if was is not None and was != self.hole[loop]:
                    self.hole |= {
                        inner: not self.hole[inner] and not self._is_forced(inner) for inner in followers[loop]
                    }
        self.turned = {loop for loop, record in known.items() if self.hole[loop] != self.records[record].hole}
        if any(record.hole and self._is_erased(record) for record in self.records):  # these may be its successors
            self.turned |= {loop for loop in added if not self.hole[loop] and self._sticks_out(loop)}

    def _cast(self, loop: int, hole: bool, around: Iterable[int]) -> None:
        self.hole[loop] = hole
        self.inside[loop] = self.nesting.innermost_first(other for other in around if other in self.plain)

    def _recognised(self) -> dict[int, int]:
        """Each loop's record. Loops that have run together take the outer one's, and a loop born in another is new."""
        exact = {record.marks: i for i, record in enumerate(self.records)}
        known = {}
        for loop in self.plain:
            if self.marks[loop] in exact:
                known[loop] = exact[self.marks[loop]]
            elif shared := Counter(record for mark in self.marks[loop] for record in self._by_start.get(mark, ())):
                self._check_not_fused(loop, shared)
                known[loop] = min(shared, key=lambda i: (len(self.records[i].inside), -shared[i], i))
        return {
            loop: record
            for loop, record in known.items()
            if not (self.families[loop] and any(known.get(outer) == record for outer in self.nesting.around[loop]))
        }

    def _check_not_fused(self, loop: int, records: Iterable[int]) -> None:
        by_role = {self.records[i].hole: min(self.records[i].marks & self.marks[loop], default="") for i in records}
        if self.nesting.loops[loop].forked and len(by_role) == 2 and not self._is_forced(loop):
            raise ModelloError(
                "invalid_input",
                f"{self.subject}: the hole with {by_role[True]} now shares corners with the outline with "
                f'{by_role[False]}. Give its entities "cut": true, or "cut": false to make it material.',
            )

    def _cast_like_its_kin(self, loop: int, successors: dict[int, list[int]]) -> None:
        """A new loop of a known text, outline or offset; or an image whose own nesting says nothing."""
        around = self.nesting.around[loop]
        kin = {record for family in self.families[loop] for record in self._by_start.get(family, ())}
        own = self.nesting.innermost_first(
            i for i in around if self.families[i] & self.families[loop] and i in self.hole
        )
        if kin and own:
            self._cast(loop, not self.hole[own[0]], around.union(self.inside[own[0]]))
            return
        if not kin and self.nesting.overlapping[loop] & self.plain:
            kin = {record for lineage in self.lineages[loop] for record in self._by_start.get(lineage.original, ())}
        outermost = [self.records[i] for i in kin if kin.isdisjoint(self.records[i].inside)]
        if len({record.hole for record in outermost}) == 1 and not self._is_forced(loop):
            outers = {outer for record in outermost for outer in record.inside}
            self._cast(loop, outermost[0].hole, around.union(*(successors.get(outer, ()) for outer in outers)))

    def _freed(self, known: dict[int, int], added: set[int]) -> set[int]:
        """The known loops whose nesting decides again, after an edit."""
        erased = {i for i, record in enumerate(self.records) if self._is_erased(record)}
        orphans = {loop for loop, record in known.items() if erased.intersection(self.records[record].inside)}
        freed = {loop for loop in known if self.hole[loop] and self._is_forced(loop)}
        for loop in (loop for loop in orphans if self.records[known[loop]].inside[0] in erased):
            if crossed := (self.nesting.overlapping[loop] & self.plain) - orphans:  # a notch in a new outline
                self._cast(loop, self.hole[loop], crossed.union(self.inside[loop]))
            else:
                freed.add(loop)
        for group in self.nesting.united(self.plain) if added and known else ():
            for loop in known.keys() & group:
                enclosing = (self.nesting.around[loop] & added).difference(group)
                parents = [outer for outer in self.inside[loop] if outer in known][:1]
                if enclosing.difference(*(self.nesting.around[parent] for parent in parents)):
                    freed.add(loop)
        return freed

    def _find_gap(self, loop: int) -> None:
        parent = next((outer for outer in self.inside[loop] if self.families[outer] & self.families[loop]), None)
        if parent is None or parent in self.cancels or self.hole[parent] == self.hole[loop]:
            return
        if set(self.inside[loop]) == {parent, *self.inside[parent]}:
            self.cancels[loop] = {loop, parent}

    def _is_forced(self, loop: int) -> bool:
        return any(lineage.material for lineage in self.lineages[loop])

    def _is_added(self, loop: int) -> bool:
        return not any(mark.partition(".")[0] in self._by_start for mark in self.marks[loop])

    def _is_erased(self, record: _Record) -> bool:
        return self._entities.isdisjoint(mark.partition(".")[0] for mark in record.marks)

    def _sticks_out(self, loop: int) -> bool:
        """Whether a loop sticks out of other material, where a hole would be a notch."""
        crossed = self.nesting.overlapping[loop] & self.plain
        return not self._is_forced(loop) and any(not self.hole[other] for other in crossed)

    @cached_property
    def _entities(self) -> set[str]:
        return {mark.partition(".")[0] for loop in self.plain for mark in self.marks[loop]}

    @cached_property
    def _by_start(self) -> dict[str, set[int]]:
        """The records by each mark, and by the entity and family that start it."""
        found = defaultdict(set)
        for i, record in enumerate(self.records):
            for words in (mark.split(".") for mark in record.marks):
                for count in range(1, len(words) + 1):
                    found[".".join(words[:count])].add(i)
        return dict(found)
