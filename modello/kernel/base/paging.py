"""Keeps replies short: a list that can grow is cut to a page, with the way to get the rest."""

import json
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from modello.kernel.base.errors import Json

T = TypeVar("T")


def size_of(value: object) -> int:
    return len(json.dumps(value))


def take(items: Sequence[T], budget: int, show: Callable[[T], Any] = lambda item: item) -> list[Any]:
    """As many leading items as fit the budget in bytes, and at least one. Only those are shown."""
    shown: list[Any] = []
    for item in items:
        entry = show(item)
        budget -= size_of(entry) + 2
        if budget < 0 and shown:
            break
        shown.append(entry)
    return shown


def page(key: str, items: Sequence[T], offset: int, budget: int, show: Callable[[T], Any] = lambda item: item) -> Json:
    shown = take(items[offset:], budget, show)
    end = offset + len(shown)
    return {key: shown} | ({"next_offset": end} if end < len(items) else {})


def summary(key: str, items: Sequence[T], budget: int, show: Callable[[T], Any] = lambda item: item) -> Json:
    """The start of a list, and `<key>_omitted` if there is more."""
    shown = take(items, budget, show)
    return {key: shown} | ({f"{key}_omitted": len(items) - len(shown)} if len(shown) < len(items) else {})
