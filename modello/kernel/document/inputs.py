"""Reads a stored input as plain data: its parts by path, and the expressions in it."""

from collections.abc import Iterator, Mapping
from typing import Any

from modello.kernel.base.errors import ModelloError
from modello.kernel.document.expressions import evaluate, names_in
from modello.kernel.document.quantities import Quantity

Path = tuple[str | int, ...]
# Fields whose strings are names or prose, even where one reads like a parameter or a number.
_WORDS = frozenset(
    "id type kind text answer on of about body tools sketch sketches features plane face faces edges open name "  # noqa: SIM905
    "quantity operation fit layers".split()
)


def dotted(path: Path) -> str:
    return ".".join(map(str, path))


def part_at(value: Any, path: Path) -> Any:
    """The part of an input at a path, or None if it has none."""
    for step in path:
        if isinstance(value, list) and str(step).isdecimal() and int(step) < len(value):
            value = value[int(step)]
        else:
            value = value.get(step) if isinstance(value, dict) else None
    return value


def strings(value: Any, path: Path = ()) -> Iterator[tuple[Path, str]]:
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from strings(item, (*path, key))


def expressions(value: Any, path: Path = ()) -> Iterator[tuple[Path, str]]:
    """The strings that may be expressions. `path` is where the value lies in its input."""
    for place, text in strings(value, path):
        if next((step for step in reversed(place) if isinstance(step, str)), None) not in _WORDS:
            yield place, text


def parameters_in(value: Any, path: Path = ()) -> set[str]:
    return {name for _, text in expressions(value, path) for name in names_in(text)}


def values_of(value: Any, parameters: Mapping[str, Quantity], path: Path = ()) -> dict[Path, float]:
    """What each expression comes to."""
    found = {}
    for place, text in expressions(value, path):
        try:
            found[place] = round(evaluate(text, parameters).value, 9)
        except ModelloError:
            continue  # a word, such as a direction
    return found
