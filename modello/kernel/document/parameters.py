"""Named values that may depend on each other."""

import graphlib
import keyword
from collections.abc import Mapping

from modello.kernel.base.errors import ModelloError, listing, quoted
from modello.kernel.document.expressions import evaluate, names_in
from modello.kernel.document.quantities import CONSTANTS, Quantity

Parameters = Mapping[str, float | str]
Values = Mapping[str, Quantity]


def check_name(name: str) -> str:
    if not (name.isidentifier() and len(name) <= 64) or name.startswith("_"):
        raise ValueError(f"{quoted(name)} is not a name: use up to 64 letters, digits and _, starting with a letter")
    if keyword.iskeyword(name) or name in CONSTANTS:
        raise ValueError(f"{name} is a reserved word")
    return name


def evaluate_all(parameters: Parameters) -> dict[str, Quantity]:
    uses = {name: sorted(names_in(source) & parameters.keys()) for name, source in parameters.items()}
    try:
        order = list(graphlib.TopologicalSorter(uses).static_order())
    except graphlib.CycleError as error:
        cycle = error.args[1][::-1]
        message = f"Parameters depend on each other in a cycle: {listing(cycle, most=20).replace(', ', ' → ')}."
        raise ModelloError("invalid_input", message, parameters=cycle[:20]) from None
    values: dict[str, Quantity] = {}
    for name in order:
        try:
            values[name] = evaluate(parameters[name], values)
        except ModelloError as error:
            raise ModelloError(error.code, f"Parameter {name}: {error.message}", parameters=[name]) from None
    return values


def known_values(parameters: Parameters) -> dict[str, Quantity]:
    """No values if they cannot be evaluated, which the build reports."""
    try:
        return evaluate_all(parameters)
    except ModelloError:
        return {}


def with_sources(names: set[str], parameters: Parameters) -> set[str]:
    """The named parameters and all that they are computed from."""
    found: set[str] = set()
    while names := (names & parameters.keys()) - found:
        found |= names
        names = {used for name in names for used in names_in(parameters[name])}
    return found
