"""Arithmetic with units, parsed by `ast` and never run as code."""

import ast
import math
import operator
import re
import unicodedata
from collections.abc import Callable, Mapping
from functools import lru_cache
from itertools import accumulate

from modello.kernel.base.errors import ModelloError, did_you_mean, listing, quoted
from modello.kernel.base.limits import MAX_EXPRESSION_DEPTH, MAX_EXPRESSION_LENGTH
from modello.kernel.document.quantities import (
    CONSTANTS,
    FUNCTIONS,
    RADIANS,
    UNITS,
    Quantity,
    alike,
    divide,
    in_unit,
    multiply,
    power,
)

UNIT = "(?P<unit>" + "|".join(sorted(UNITS, key=len, reverse=True)) + r")(?:(?:\^|\*\*)?(?P<power>[23]))?(?![\w(.])"
NUMBER = r"(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)"
# A unit follows a number, a bracket, or a name and a space. It becomes the operator @, which binds as * does.
_WITH_UNIT = re.compile(rf"(?P<before>(?<![\w.]){NUMBER}|\)|(?<![\w.])[^\W\d]\w*(?=[\s°\"]))\s*{UNIT}")
_MIXED = re.compile(r"(?<![\w.])(\d+)\s+(\d+)\s*/\s*(\d+)(?![\d.]|[eE][-+]?\d)")
_FRACTION = re.compile(rf"(?<![\w.^])(?<!\*\*)(?<!\^ )\d+/\d+(?=\s*{UNIT})")
_AMBIGUOUS = {
    re.compile(rf"(?<![\w.])\d+-\d+\s*/\s*\d+\s*{UNIT}"): (
        "a hyphen before a fraction may mean plus or minus; write 1 3/8 in, or put spaces round the -"
    ),
    re.compile(rf"/\s*\d+/\d+\s*{UNIT}"): "a fraction after a / may be one number or two; put brackets round it",
}
TYPOGRAPHY = str.maketrans(
    {"−": "-", "×": "*", "÷": "/", "⁄": "/", "\u00a0": " ", "″": '"', "”": '"', "\n": " ", "²": "^2", "³": "^3"}
    | {glyph: " " + unicodedata.normalize("NFKC", glyph).replace("⁄", "/") for glyph in "¼½¾⅛⅜⅝⅞"}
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
        result = _value(_parse(source), parameters) if isinstance(source, str) else Quantity.bare(float(source))
        if not math.isfinite(result.value):
            raise ValueError("it is not a finite number")
    except ZeroDivisionError:
        raise _refusal(source, "it divides by zero") from None
    except OverflowError:
        raise _refusal(source, "the result is too large") from None
    except ValueError as error:
        raise _refusal(source, str(error)) from None
    return result


def evaluate_as(source: object, parameters: Mapping[str, Quantity], length: int = 0, angle: int = 0) -> float:
    """The value for a field that has these powers of length and angle."""
    quantity = evaluate(source, parameters)
    if not quantity.fits(length, angle):
        message = f"expected {Quantity(1, length, angle).kind}, but {quoted(source)} is {quantity.kind}"
        raise ModelloError("invalid_input", message)
    if angle and quantity.may_be_radians:
        raise _refusal(source, RADIANS)
    return quantity.value


def names_in(source: object) -> frozenset[str]:
    """The parameter names that an expression uses; none if it is no expression."""
    try:
        return _names(_parse(source)) if isinstance(source, str) else frozenset()
    except (ValueError, ModelloError):
        return frozenset()


def is_plain(source: str) -> bool:
    """Whether it is arithmetic on numbers alone, with no parameter and no unit."""
    try:
        return _is_plain(_parse(source))
    except (ValueError, ModelloError):
        return False


def _names(tree: ast.expr) -> frozenset[str]:
    nodes = list(ast.walk(tree))
    called = {node.func for node in nodes if isinstance(node, ast.Call)}
    return frozenset(node.id for node in nodes if isinstance(node, ast.Name) and node not in called) - _BUILT_IN.keys()


def _refusal(source: object, reason: str) -> ModelloError:
    return ModelloError("invalid_input", f"Cannot evaluate {quoted(source)}: {reason}" + "." * (reason[-1] not in ".?"))


def _too_deep() -> ModelloError:
    return ModelloError("limit_exceeded", f"An expression may nest at most {MAX_EXPRESSION_DEPTH} deep.")


def _with_unit(match: re.Match[str]) -> str:
    """Rewrites a term and its unit with the operator @. In 5 cm^3 the power belongs to the unit alone."""
    before = repr(float(match["number"])) if match["number"] else match["before"]
    return f"{before}@{_UNIT_NAMES[match['unit']]}**{match['power'] or 1}"


@lru_cache(maxsize=4096)
def _parse(source: str) -> ast.expr:
    if len(source) > MAX_EXPRESSION_LENGTH:
        raise ModelloError("limit_exceeded", f"An expression may have at most {MAX_EXPRESSION_LENGTH} characters.")
    text = source.translate(TYPOGRAPHY).strip()
    for pattern, reason in _AMBIGUOUS.items():
        if pattern.search(text):
            raise ValueError(reason)
    if max(accumulate((letter == "(") - (letter == ")") for letter in text), default=0) > MAX_EXPRESSION_DEPTH:
        raise _too_deep()
    for sign in "#@":
        if sign in text:
            raise ValueError(f"{sign} has no meaning in an expression")
    text = _FRACTION.sub(r"(\g<0>)", _MIXED.sub(r"(\1+\2/\3)", text))
    text = _WITH_UNIT.sub(_with_unit, text).replace("^", "**")
    try:
        tree = ast.parse(text, mode="eval").body
    except (SyntaxError, RecursionError, MemoryError):
        raise ValueError(
            "it is not arithmetic on numbers, parameters and the units mm, cm, m, um, in, ft, deg, rad"
        ) from None
    level: list[ast.AST] = [tree]
    for _ in range(MAX_EXPRESSION_DEPTH):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
    if level:
        raise _too_deep()
    for node in () if text.isascii() else ast.walk(tree):
        if isinstance(node, ast.Name):  # Python reads ℓ as l, which may be another parameter
            node.id = ast.get_source_segment(text, node) or node.id
    return tree


def _value(node: ast.expr, parameters: Mapping[str, Quantity]) -> Quantity:
    match node:
        case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
            return Quantity.bare(float(number))
        case ast.Name(id=name):
            found = parameters.get(name) or _BUILT_IN.get(name)
            if found is None:
                raise ValueError(f"there is no parameter named {name}.{did_you_mean(name, parameters)}")
            # A parameter with no unit may be an area or a volume too.
            return found._replace(higher=3) if found.is_bare and name in parameters else found
        case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
            inner = _value(operand, parameters)
            return inner._replace(value=-inner.value) if isinstance(sign, ast.USub) else inner
        case ast.BinOp(left=left, op=ast.MatMult(), right=unit):
            # A node's place takes in the brackets round its parts, and not its own.
            return _measure(left, _value(unit, parameters), left.col_offset != node.col_offset, parameters)
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            if isinstance(op, ast.Add | ast.Sub):
                _check_reach_of_unit(node)
            return _OPERATORS[type(op)](_value(left, parameters), _value(right, parameters))
        case ast.Call(func=ast.Name(id=name), args=[_, *_] as arguments, keywords=[]):
            return _call(name, [_value(argument, parameters) for argument in arguments])
        case ast.Tuple():
            raise ValueError("a comma is not a decimal point or a thousands mark; write 1.5 or 1500")
    raise ValueError("only numbers, parameters, + - * / % ** and functions are allowed")


def _is_plain(node: ast.expr) -> bool:
    """Numbers alone, with no parameter and no unit."""
    return not _names(node) and not any(isinstance(part, ast.MatMult) for part in ast.walk(node))


def _measure(term: ast.expr, unit: Quantity, bracketed: bool, parameters: Mapping[str, Quantity]) -> Quantity:
    """A term with a unit after it. That covers all of 3 / 8 in, but only the divisor of width / 8 in."""
    if bracketed or not isinstance(term, ast.BinOp) or type(term.op) not in _OPERATORS or _is_plain(term):
        return in_unit(_value(term, parameters), unit)
    first, last = _value(term.left, parameters), _value(term.right, parameters)
    operation = _OPERATORS[type(term.op)]
    if isinstance(term.op, ast.Pow) or (first.pi == 1 and not first.length and unit == UNITS["rad"]):
        return in_unit(operation(first, last), unit)
    if isinstance(term.op, ast.Mult) or not first.is_bare:
        return operation(first, in_unit(last, unit))._replace(pi=0)
    if unit.value != 1:
        raise ValueError("the unit may belong to the quotient or to the divisor; write (a / b) in, or a / (b in)")
    return operation(first, last)  # both readings have this value


def _check_reach_of_unit(total: ast.BinOp) -> None:
    """Refuses a sum such as 1 + 1/2 in, where the 1 may be an inch or a millimetre."""
    first, last = total.left, total.right
    if isinstance(first, ast.BinOp) and isinstance(first.op, ast.Add | ast.Sub):
        first = first.right
    if (
        not (isinstance(last, ast.BinOp) and isinstance(last.op, ast.MatMult))
        or last.end_col_offset != total.end_col_offset
    ):
        return
    if _value(last.right, {}).value != 1 and _is_plain(first) and _value(first, {}).value:
        raise ValueError("the unit may cover the whole sum or only its end; write (a + b) in, or give each its unit")


def _call(name: str, arguments: list[Quantity]) -> Quantity:
    if name not in FUNCTIONS:
        raise ValueError(f"there is no function {name}; there are {listing(sorted(FUNCTIONS), most=30)}")
    try:
        return FUNCTIONS[name](*arguments)
    except TypeError:
        raise ValueError(f"{name} does not take {len(arguments)} arguments") from None
