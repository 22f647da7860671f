"""Fits into a reply what paging one list cannot: a single large value, and several lists at once."""

from collections.abc import Mapping, Sequence
from itertools import islice, zip_longest
from typing import Any

from modello.kernel.base import paging
from modello.kernel.base.errors import Json

ITEM_BYTES = 2500
_GAP = object()


def abridged(value: Any, budget: int = ITEM_BYTES) -> Any:
    """The value itself if it fits. Otherwise its long lists and texts are cut, and … marks each cut."""
    if paging.size_of(value) <= budget:
        return value
    for most in (64, 32, 16, 8, 4, 2, 1):
        if paging.size_of(shorter := _cut(value, most)) <= budget:
            return shorter
    return {key: "…" for key in islice(value, 8) if len(key) < 20} if isinstance(value, dict) else "…"


def _cut(value: Any, most: int) -> Any:
    if isinstance(value, str):
        return value if len(value) <= 32 * most else value[: 32 * most] + "…"
    if isinstance(value, dict):
        kept = {_cut(key, most): _cut(item, most) for key, item in islice(value.items(), 16 + most)}
        return kept | ({"…": f"{len(value) - len(kept)} more"} if len(kept) < len(value) else {})
    if isinstance(value, list | tuple):
        is_point = len(value) <= 3 and not any(isinstance(item, list | dict) for item in value)
        shown = [_cut(item, most) for item in (value if is_point else value[:most])]
        return shown + [f"… {len(value) - len(shown)} more"] * (len(shown) < len(value))
    return value


def shared_page(lists: Mapping[str, Sequence[Any]], offset: int, budget: int) -> Json:
    """Takes from the lists in turn, so that a long one hides no other and one offset reaches everything."""
    rows = zip_longest(*lists.values(), fillvalue=_GAP)
    items = [(key, item) for row in rows for key, item in zip(lists, row, strict=True) if item is not _GAP]
    shown = paging.take(items[offset:], budget - 60 * len(lists), lambda pair: abridged(pair[1]))
    result: Json = {key: [] for key in lists}
    for (key, _), item in zip(items[offset:], shown, strict=False):
        result[key].append(item)
    if len(shown) < len(items):
        result["counts"] = {key: len(whole) for key, whole in lists.items() if len(whole) > len(result[key])}
    return result | ({"next_offset": offset + len(shown)} if offset + len(shown) < len(items) else {})
