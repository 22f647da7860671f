"""Numbers that remember whether they are lengths or angles, and the functions on them."""

import math
from collections.abc import Callable
from typing import NamedTuple

from modello.kernel.base.tolerances import ROUND_OFF


class Quantity(NamedTuple):
    """A value in millimetres and degrees, with the powers of each. A bare number fits any field."""

    value: float
    length: float = 0
    angle: float = 0
    # In `width / 10` the 10 may be meant as a length, so the true power may be this much lower or higher.
    lower: float = 0
    higher: float = 0
    pi: float = 0  # its power of π, by which an angle that was meant in radians shows

    @staticmethod
    def bare(value: float, highest: float = 1) -> "Quantity":
        """A number with no unit, which may stand for a length. A small one may stand for one over a length."""
        return Quantity(value, lower=abs(value) < 1, higher=highest)

    @property
    def is_bare(self) -> bool:
        return not (self.length or self.angle)

    @property
    def may_be_radians(self) -> bool:
        return self.pi == 1 and 0 < abs(self.value) <= 2 * math.pi + ROUND_OFF

    @property
    def kind(self) -> str:
        kinds = {(0, 0): "a number", (1, 0): "a length", (2, 0): "an area", (3, 0): "a volume", (0, 1): "an angle"}
        return kinds.get((self.length, self.angle), f"mm^{self.length:g} deg^{self.angle:g}")  # type: ignore[arg-type]

    def fits(self, length: float = 0, angle: float = 0) -> bool:
        if self.is_bare or (self.length, self.angle) == (length, angle):
            return True
        if (self.length or length) and (self.angle or angle):
            return False
        return -self.lower <= length + angle - self.length - self.angle <= self.higher


RADIANS = "angles are in degrees, and this one is a multiple of pi; write (…) rad, or (…) deg if degrees are meant"

_MILLIMETRES = {
    "mm": 1,
    "cm": 10,
    "m": 1000,
    "um": 1e-3,
    "µm": 1e-3,
    "μm": 1e-3,  # the micro sign, and Greek mu
    "in": 25.4,
    "inch": 25.4,
    "inches": 25.4,
    '"': 25.4,
}
_MILLIMETRES |= {"ft": 304.8, "thou": 0.0254, "mil": 0.0254}
_DEGREES = {"deg": 1, "degrees": 1, "°": 1, "rad": 180 / math.pi, "radians": 180 / math.pi}
UNITS = {name: Quantity(size, length=1) for name, size in _MILLIMETRES.items()}
UNITS |= {name: Quantity(size, angle=1) for name, size in _DEGREES.items()}
CONSTANTS = {"pi": Quantity(math.pi, pi=1)}


def alike(function: Callable[..., float], verb: str = "combine") -> Callable[..., Quantity]:
    """Lifts a function whose arguments and result share one unit."""

    def lifted(*values: Quantity) -> Quantity:
        lead = min(values, key=lambda value: (value.is_bare, value.lower + value.higher))
        for value in values:
            if not (value.fits(lead.length, lead.angle) or lead.fits(value.length, value.angle)):
                raise ValueError(f"cannot {verb} {lead.kind} and {value.kind}")
        pi = max((value.pi for value in values), key=abs)
        return lead._replace(value=float(function(*(value.value for value in values))), pi=pi)

    return lifted


def multiply(a: Quantity, b: Quantity) -> Quantity:
    return Quantity(a.value * b.value, *(first + second for first, second in zip(a[1:], b[1:], strict=True)))


def divide(a: Quantity, b: Quantity) -> Quantity:
    return multiply(a, Quantity(1, -b.length, -b.angle, b.higher, b.lower, -b.pi))._replace(value=a.value / b.value)


def in_unit(number: Quantity, unit: Quantity) -> Quantity:
    """A number with a unit after it."""
    repeats_it = unit.value == 1 or number.may_be_radians
    if not number.is_bare and not (repeats_it and number.fits(unit.length, unit.angle)):
        raise ValueError(f"a unit follows what is {number.kind} already")
    return unit._replace(value=number.value * unit.value)


def power(base: Quantity, exponent: Quantity) -> Quantity:
    if not exponent.fits():
        raise ValueError(f"an exponent must be a number, not {exponent.kind}")
    if base.value < 0 and not exponent.value.is_integer():
        raise ValueError(f"the negative number {base.value:g} has no such root")
    by = exponent.value
    lower, higher = (base.lower * by, base.higher * by) if by > 0 else (base.higher * -by, base.lower * -by)
    return Quantity(math.pow(base.value, by), base.length * by, base.angle * by, lower, higher, base.pi * by)


def _of_angle(function: Callable[[float], float]) -> Callable[[Quantity], Quantity]:
    def lifted(angle: Quantity) -> Quantity:
        if not angle.fits(angle=1):
            raise ValueError(f"{function.__name__} takes an angle, not {angle.kind}")
        if angle.may_be_radians:
            raise ValueError(RADIANS)
        return Quantity(function(math.radians(angle.value)))

    return lifted


def _of_numbers(function: Callable[..., float], to_angle: bool = False) -> Callable[..., Quantity]:
    def lifted(*values: Quantity) -> Quantity:
        for value in values:
            if not value.fits():
                raise ValueError(f"{function.__name__} takes a number, not {value.kind}")
        result = function(*(value.value for value in values))
        return Quantity(math.degrees(result), angle=1) if to_angle else Quantity(result)

    return lifted


def _round_half_up(value: float, digits: float = 0) -> float:
    return math.copysign(math.floor(abs(value) * 10**digits + 0.5) / 10**digits, value)


FUNCTIONS: dict[str, Callable[..., Quantity]] = {
    "sqrt": lambda value: power(value, Quantity(0.5)),
    "pow": power,
    "round": alike(_round_half_up),
    "min": alike(lambda *values: min(values), "compare"),
    "max": alike(lambda *values: max(values), "compare"),
    "abs": alike(abs),
    "atan2": lambda *sides: Quantity(math.degrees(alike(math.atan2)(*sides).value), angle=1),
    **{function.__name__: alike(function) for function in (math.floor, math.ceil, math.hypot)},
    **{function.__name__: _of_numbers(function) for function in (math.exp, math.log)},
    **{function.__name__: _of_angle(function) for function in (math.sin, math.cos, math.tan)},
    **{function.__name__: _of_numbers(function, to_angle=True) for function in (math.asin, math.acos, math.atan)},
}
