"""Numbers that remember whether they are lengths or angles, and the functions on them."""

import math
from collections.abc import Callable
from typing import NamedTuple


class Quantity(NamedTuple):
    """In millimetres and degrees. A bare number takes the unit of whatever it meets."""

    value: float
    length: float = 0
    angle: float = 0
    # In `width / 10` the 10 may be meant as a length, so the power of length is then only a guess.
    guessed: bool = False

    @property
    def is_bare(self) -> bool:
        return not (self.length or self.angle)

    @property
    def kind(self) -> str:
        kinds = {(0, 0): "a number", (1, 0): "a length", (2, 0): "an area", (3, 0): "a volume", (0, 1): "an angle"}
        return kinds.get((self.length, self.angle), f"mm^{self.length:g} deg^{self.angle:g}")  # type: ignore[arg-type]

    def fits(self, length: float = 0, angle: float = 0) -> bool:
        if self.is_bare or (self.length, self.angle) == (length, angle):
            return True
        return self.guessed and not (self.length and angle) and not (self.angle and length)


_MILLIMETRES = {
    "mm": 1,
    "cm": 10,
    "m": 1000,
    "um": 1e-3,
    "µm": 1e-3,
    "in": 25.4,
    "inch": 25.4,
    "inches": 25.4,
    '"': 25.4,
}
_MILLIMETRES |= {"ft": 304.8, "thou": 0.0254, "mil": 0.0254}
_DEGREES = {"deg": 1, "degrees": 1, "°": 1, "rad": 180 / math.pi}
UNITS = {name: Quantity(size, length=1) for name, size in _MILLIMETRES.items()}
UNITS |= {name: Quantity(size, angle=1) for name, size in _DEGREES.items()}
CONSTANTS = {"pi": Quantity(math.pi)}


def alike(function: Callable[..., float], verb: str = "combine") -> Callable[..., Quantity]:
    """Lifts a function whose arguments and result share one unit."""

    def lifted(*values: Quantity) -> Quantity:
        lead = min(values, key=lambda value: (value.is_bare, value.guessed))
        for value in values:
            if not value.fits(lead.length, lead.angle):
                raise ValueError(f"cannot {verb} {lead.kind} and {value.kind}")
        return lead._replace(value=float(function(*(value.value for value in values))))

    return lifted


def multiply(a: Quantity, b: Quantity) -> Quantity:
    guessed = a.guessed or b.guessed or a.is_bare != b.is_bare
    return Quantity(a.value * b.value, a.length + b.length, a.angle + b.angle, guessed)


def divide(a: Quantity, b: Quantity) -> Quantity:
    return multiply(a, Quantity(1, -b.length, -b.angle, b.guessed))._replace(value=a.value / b.value)


def power(base: Quantity, exponent: Quantity) -> Quantity:
    if not exponent.fits():
        raise ValueError(f"an exponent must be a number, not {exponent.kind}")
    if base.value < 0 and not exponent.value.is_integer():
        raise ValueError(f"the negative number {base.value:g} has no such root")
    by = exponent.value
    return Quantity(math.pow(base.value, by), base.length * by, base.angle * by, base.guessed)


def _of_angle(function: Callable[[float], float]) -> Callable[[Quantity], Quantity]:
    def lifted(angle: Quantity) -> Quantity:
        if not angle.fits(angle=1):
            raise ValueError(f"{function.__name__} takes an angle, not {angle.kind}")
        return Quantity(function(math.radians(angle.value)))

    return lifted


def _to_angle(function: Callable[..., float]) -> Callable[..., Quantity]:
    return lambda *values: Quantity(math.degrees(alike(function)(*values).value), angle=1)


def _round_half_up(value: float, digits: float = 0) -> float:
    return math.copysign(math.floor(abs(value) * 10**digits + 0.5) / 10**digits, value)


FUNCTIONS: dict[str, Callable[..., Quantity]] = {
    "sqrt": lambda value: power(value, Quantity(0.5)),
    "pow": power,
    "round": alike(_round_half_up),
    "min": alike(lambda *values: min(values), "compare"),
    "max": alike(lambda *values: max(values), "compare"),
    "abs": alike(abs),
    **{function.__name__: alike(function) for function in (math.floor, math.ceil, math.hypot, math.exp, math.log)},
    **{function.__name__: _of_angle(function) for function in (math.sin, math.cos, math.tan)},
    **{function.__name__: _to_angle(function) for function in (math.asin, math.acos, math.atan, math.atan2)},
}
