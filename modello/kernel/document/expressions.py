"""Arithmetic with units, parsed by `ast` and never run as code."""

import ast
import math
import operator
import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from itertools import accumulate

from modello.kernel.document.quantities import CONSTANTS, FUNCTIONS, UNITS, Quantity, alike, divide, multiply, power
from modello.kernel.errors import ModelloError, did_you_mean, listing, quoted
from modello.kernel.limits import MAX_EXPRESSION_DEPTH, MAX_EXPRESSION_LENGTH

_UNIT = "(?P<unit>" + "|".join(sorted(UNITS, key=len, reverse=True)) + r")(?:(?:\^|\*\*)?(?P<power>[23]))?(?![\w(.])"
_FRACTION = r"(?:(?P<whole>\d+)\s+)?(?P<over>\d+)/(?P<under>\d+)"
_NUMBER = r"(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)"
# After / or ** a fraction is no longer one number: a/3/8 is (a/3)/8.
_MEASURE = re.compile(rf"(?<![\w.])(?:(?<![/^])(?<![/^] )(?<!\*\*){_FRACTION}|{_NUMBER})\s*{_UNIT}")
_BARE_MIXED = re.compile(r"(?<![\w.])(\d+)\s+(\d+)/(\d+)(?![\w.])")
_BRACKET_UNIT = re.compile(rf"\)\s*{_UNIT}")
_HYPHENATED = re.compile(rf"(?<![\w.])\d+-\d+/\d+\s*{_UNIT}")
_TYPOGRAPHY = str.maketrans(
    {"−": "-", "×": "*", "÷": "/", "\u00a0": " ", "″": '"', "”": '"', "μ": "µ", "\n": " ", "²": "^2", "³": "^3"}
)
_UNIT_NAMES = {unit: f"_unit{index}" for index, unit in enumerate(UNITS)}
_BUILT_IN = CONSTANTS | {name: UNITS[unit] for unit, name in _UNIT_NAMES.items()}
_OPERATORS: dict[type, Callable[[Quantity, Quantity], Quantity]] = {
    ast.Add: alike(operator.add, "add"),
    ast.Sub: alike(operator.sub, "subtract"),
    ast.Mod: alike(operator.mod),
    ast.Mult: multiply,
    ast.Div: divide,
    ast.FloorDiv: lambda a, b: FUNCTIONS["floor"](divide(a, b)),
    ast.Pow: power,
}


def evaluate(source: object, parameters: Mapping[str, Quantity]) -> Quantity:
    """The value of a number or an expression."""
    if isinstance(source, bool) or not isinstance(source, int | float | str):
        raise ModelloError("invalid_input", f"Expected a number or an expression, got {quoted(source)}.")
    try:
        result = _value(_parse(source), parameters) if isinstance(source, str) else Quantity(float(source))
        if not math.isfinite(result.value):
            raise ValueError("it is not a finite number")
    except ZeroDivisionError:
        raise _refusal(source, "it divides by zero") from None
    except OverflowError:
        raise _refusal(source, "the result is too large") from None
    except ValueError as error:
        raise _refusal(source, str(error)) from None
    return result


def names_in(source: object) -> frozenset[str]:
    """The parameter names that an expression uses; none if it is no expression."""
    try:
        nodes = list(ast.walk(_parse(source))) if isinstance(source, str) else []
    except (ValueError, ModelloError):
        return frozenset()
    called = {node.func for node in nodes if isinstance(node, ast.Call)}
    return frozenset(node.id for node in nodes if isinstance(node, ast.Name) and node not in called) - _BUILT_IN.keys()


def _refusal(source: object, reason: str) -> ModelloError:
    return ModelloError("invalid_input", f"Cannot evaluate {quoted(source)}: {reason}" + "." * (reason[-1] not in ".?"))


def _too_deep() -> ModelloError:
    return ModelloError("limit_exceeded", f"An expression may nest at most {MAX_EXPRESSION_DEPTH} deep.")


def _unit(match: re.Match[str]) -> str:
    """In 5 cm^3 the power belongs to the unit alone."""
    return f"{_UNIT_NAMES[match['unit']]}**{match['power'] or 1}"


def _measure(match: re.Match[str]) -> str:
    number = (
        repr(float(match["number"])) if match["number"] else f"({match['whole'] or 0}+{match['over']}/{match['under']})"
    )
    return f"_measure({number},{_unit(match)})"


@lru_cache(maxsize=4096)
def _parse(source: str) -> ast.expr:
    if len(source) > MAX_EXPRESSION_LENGTH:
        raise ModelloError("limit_exceeded", f"An expression may have at most {MAX_EXPRESSION_LENGTH} characters.")
    text = source.translate(_TYPOGRAPHY).strip()
    if _HYPHENATED.search(text):
        raise ValueError("a hyphen before a fraction may mean plus or minus; write 1 3/8 in, or put spaces round the -")
    if max(accumulate((letter == "(") - (letter == ")") for letter in text), default=0) > MAX_EXPRESSION_DEPTH:
        raise _too_deep()
    if "#" in text:
        raise ValueError("# has no meaning in an expression")
    text = _BRACKET_UNIT.sub(lambda match: f")*{_unit(match)}", _MEASURE.sub(_measure, text))
    try:
        tree = ast.parse(_BARE_MIXED.sub(r"(\1+\2/\3)", text).replace("^", "**"), mode="eval").body
    except (SyntaxError, RecursionError, MemoryError):
        raise ValueError(
            "it is not arithmetic on numbers, parameters and the units mm, cm, m, um, in, ft, deg, rad"
        ) from None
    level: list[ast.AST] = [tree]
    for _ in range(MAX_EXPRESSION_DEPTH):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
    if level:
        raise _too_deep()
    return tree


def _value(node: ast.expr, parameters: Mapping[str, Quantity]) -> Quantity:
    match node:
        case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
            return Quantity(float(number))
        case ast.Name(id=name):
            found = parameters.get(name) or _BUILT_IN.get(name)
            if found is None:
                raise ValueError(f"there is no parameter named {name}.{did_you_mean(name, parameters)}")
            return found
        case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
            inner = _value(operand, parameters)
            return inner._replace(value=-inner.value) if isinstance(sign, ast.USub) else inner
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](_value(left, parameters), _value(right, parameters))
        case ast.Call(func=ast.Name(id=name), args=[_, *_] as arguments, keywords=[]):
            return _call(name, [_value(argument, parameters) for argument in arguments])
        case ast.Tuple():
            raise ValueError("a comma is not a decimal point or a thousands mark; write 1.5 or 1500")
    raise ValueError("only numbers, parameters, + - * / % ** and functions are allowed")


def _call(name: str, arguments: list[Quantity]) -> Quantity:
    if name == "_measure" and len(arguments) == 2:
        return multiply(*arguments)._replace(guessed=False)
    if name not in FUNCTIONS:
        raise ValueError(f"there is no function {name}; there are {listing(sorted(FUNCTIONS), most=30)}")
    try:
        return FUNCTIONS[name](*arguments)
    except TypeError:
        raise ValueError(f"{name} does not take {len(arguments)} arguments") from None
