import contextlib
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modello.kernel.base.errors import ModelloError
from modello.kernel.document import names
from modello.kernel.document.expressions import evaluate, evaluate_as, names_in
from modello.kernel.document.parameters import evaluate_all
from tests.support import tries

VALUES = evaluate_all({"w": "40 mm", "n": 4, "a": "30 deg", "höhe": "w / 2", "m": 3, "zero": 0})


@pytest.mark.parametrize(
    ("source", "value"),
    [
        ("w / 2 + 3", 23), ("1.5 in", 38.1), ("1 3/8 in", 34.925), ('3/8"', 9.525), ("1 1/2", 1.5), ("2cm", 20),
        ("1e3 um", 1), ("(n + 1) in", 127), ("w * cos(60)", 20), ("w * sin(a)", 20), ("2^3", 8), ("-2**2", -4),
        ("atan2(w, w)", 45), ("(pi / 2) rad", 90), ("90°", 90), ("max(n, 1 cm)", 10), ("floor(w / 7)", 5),
        ("sqrt(w*w + 30*30)", 50), ("höhe", 20), ("2 × 3 − 1", 5), ("m * 1 m", 3000), ("w / 2 / 4 mm", 5),
        ("round(2.5)", 3), (" .5 ", 0.5), ("zero + 1", 1), ("7 // 2", 3), ("7 % 4", 3),
        ("5 cm^3", 5000), ("5 cm²", 500), ("2 mm3", 2), ("(5 cm)^2", 2500),
        ("3 / 8 in", 9.525), ("1.5/2 in", 19.05), ("pi/2 rad", 90), ("2 * pi / 3 rad", 120), ("pi rad", 180),
        ("2 * pi / n rad", 90), ("n * pi / 8 rad", 90), ("sin(pi/2 rad)", 1), ("sqrt(4) / 8 in", 6.35),
        ("-3 / (2 * 4) in", -9.525), ("1 1 / 2 in", 38.1), ("1½ in", 38.1), ('¾"', 19.05), ("2^3 in", 203.2),
        ("1 in / 2 in", 0.5), ("w / 2 cm", 2), ("w + 1/2 in", 52.7), ("w + 3 / 8 in", 49.525), ("1 in + 2", 27.4),
        ("1 + (1/2 in)", 13.7), ("1 + 2 mm", 3), ("n * 3/8 in", 38.1), ("n / 2 mm", 2), ("w % 1 in", 14.6),
        ("(a * pi / 180) rad", 30), ("5 μm", 0.005),
        ("2 * pi * w * a / 360 deg", 20 * math.pi / 3), ("3/8in", 9.525), ("n in", 101.6), ("cos(n / 8 * pi rad)", 0),
    ],
)  # fmt: skip
def test_value(source, value):
    assert evaluate(source, VALUES).value == pytest.approx(value)


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("w + a", "cannot add a length and an angle"), ("2 * w + a", "cannot add"), ("w * w + w", "an area"),
        ("sin(w)", "takes an angle"), ("1,5", "comma"), ("1/0", "divides by zero"), ("9**9**9", "too large"),
        ("sqrt(-1)", "no such root"), ("hohe", "Did you mean höhe"), ("open('x')", "only numbers"), ("5 h", "units"),
        ("w.real", "only numbers"), ("1-3/8 in", "hyphen"), ("", "not arithmetic"), ("1e999", "finite"),
        ("1 + 1/2 in", "whole sum"), ("w + 1 - 2 cm", "whole sum"), ("n / 8 in", "quotient"), ("w / 1/2 in", "bracket"),
        ("sin(pi / 2)", "degrees"), ("cos(a * pi / 180)", "degrees"), ("(w / 2) in", "already"), ("log(w)", "a number"),
        ("asin(0.5 mm)", "a number"), ("1 @ 2", "no meaning"), ("ｗ", "no parameter"),
        ("(" * 900 + "1" + ")" * 900, "nest"),
        ("-" * 500 + "1", "nest"), ("1+" * 5000, "characters"), (True, "Expected a number"), (10**400, "too large"),
    ],
    ids=lambda value: str(value)[:20],
)  # fmt: skip
def test_refusal(source, words):
    with pytest.raises(ModelloError, match=words):
        evaluate(source, VALUES)


@pytest.mark.parametrize(
    ("source", "length", "angle", "fits"),
    [
        ("2 * w * w", 1, 0, False), ("10 / w", 1, 0, False), ("2 mm * 3 mm", 1, 0, False), ("2 * w", 0, 0, False),
        ("2 * a", 1, 0, False), ("pi / 2", 0, 1, False), ("2 * pi / n", 0, 1, False), ("w / 2", 0, 1, False),
        ("w * w / 30", 1, 0, True), ("w / 10", 0, 0, True), ("w * 0.1", 0, 0, True), ("n / w", 1, 0, True),
        ("2 * w", 2, 0, True), ("pi / 2", 1, 0, True), ("0.5 * 180 / pi", 0, 1, True), ("a / 2", 0, 1, True),
    ],
)  # fmt: skip
def test_a_field_takes_only_its_own_dimension(source, length, angle, fits):
    with contextlib.nullcontext() if fits else pytest.raises(ModelloError):
        assert evaluate_as(source, VALUES, length, angle) == evaluate(source, VALUES).value


@given(st.integers(1, 99), st.integers(1, 64), st.sampled_from(["", " ", "  "]), st.sampled_from(["in", '"', "inch"]))
def test_a_fraction_of_an_inch_is_the_same_however_it_is_spaced(over, under, space, unit):
    for source in f"{over}{space}/{space}{under}{space}{unit}", f"{over}.0/{under}{space}{unit}":
        assert evaluate_as(source, {}, length=1) == pytest.approx(25.4 * over / under)


def test_parameters_that_look_alike_are_kept_apart():
    assert evaluate_all({"l": 1, "ℓ": 5, "both": "10 * ℓ + l"})["both"].value == 51


def test_a_cycle_is_spelt_out():
    with pytest.raises(ModelloError, match=r"cycle: . → . → . → ."):
        evaluate_all({"a": "b + 1", "b": "c", "c": "a", "d": 1})


def test_a_long_chain_of_parameters():
    chain = {f"p{i}": f"p{i + 1} + 1" for i in range(3000)} | {"p3000": 0}
    assert evaluate_all(chain)["p0"].value == 3000


def test_names_leave_out_functions_and_units():
    assert names_in("max(w, 2 in) * pi + n") == {"w", "n"}


@settings(max_examples=tries(400, 1600))
@given(
    st.lists(
        st.sampled_from([*'0123456789wna+-*/^%(),."° _e\\\0', "mm", "in", "sqrt(", "**", "min(", "round(", "log("])
    ).map("".join)
)
def test_any_text_is_a_finite_value_or_a_refusal(source):
    with contextlib.suppress(ModelloError):
        assert math.isfinite(evaluate(source, VALUES).value)


@settings(max_examples=tries(400, 1600))
@given(st.lists(st.sampled_from([*"ab.|+(){}[],/ ", "touches ", "at "])).map("".join))
def test_any_text_is_a_name_or_a_refusal(text):
    with contextlib.suppress(ModelloError):
        assert all(term.names for term in names.parse(text).terms)


def test_an_inner_edge_may_be_written_in_any_order():
    assert names.parse("f.blend(b.top | b.front)|g[1, 2]/h.wall") == names.parse("f.blend(b.front|b.top)|g[1,2]/h.wall")
