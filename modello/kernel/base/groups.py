"""Sets that grow by joining."""

from collections.abc import Hashable, Iterable
from typing import Generic, TypeVar

T = TypeVar("T", bound=Hashable)


class Groups(Generic[T]):
    def __init__(self) -> None:
        self._above: dict[T, T] = {}

    def leader(self, member: T) -> T:
        """The one member that stands for the whole group."""
        while (above := self._above.get(member, member)) != member:
            self._above[member] = self._above.get(above, above)
            member = self._above[member]
        return member

    def join(self, members: Iterable[T]) -> None:
        leaders = [self.leader(member) for member in members]
        self._above.update(dict.fromkeys(leaders[1:], leaders[0]) if leaders else {})

    def partition(self, members: Iterable[T]) -> list[list[T]]:
        """These members by group, in their order."""
        groups: dict[T, list[T]] = {}
        for member in members:
            groups.setdefault(self.leader(member), []).append(member)
        return list(groups.values())
