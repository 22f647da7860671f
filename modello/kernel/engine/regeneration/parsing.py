"""Evaluates a feature's input, and again only when a parameter that it names has changed."""

from dataclasses import dataclass, replace
from typing import cast

from modello.kernel.document.fields import Scope
from modello.kernel.document.log import Entry, digest
from modello.kernel.document.quantities import Quantity
from modello.kernel.features.base import Feature
from modello.kernel.features.registry import parse

_PARSED = 10_000


@dataclass(frozen=True)
class Parsed:
    feature: Feature
    uses: frozenset[str]  # the parameters that its expressions name
    key: str  # of its id and its evaluated input, without its choices


class Parser:
    def __init__(self) -> None:
        self._parsed: dict[str, tuple[Parsed, list[Quantity]]] = {}

    def parse(self, entry: Entry, parameters: dict[str, Quantity]) -> Parsed:
        known = self._parsed.get(entry.digest)
        if known and known[1] == [parameters.get(name) for name in sorted(known[0].uses)]:
            return known[0]
        scope = Scope(parameters)
        feature = cast(Feature, parse(entry, scope))
        uses = sorted(scope.used & parameters.keys())
        values = [parameters[name] for name in uses]
        parsed = Parsed(feature, frozenset(uses), digest(f"{replace(entry, choices={}).digest}{values}".encode()))
        if len(self._parsed) > _PARSED:
            self._parsed.clear()
        self._parsed[entry.digest] = parsed, values
        return parsed
