import contextlib
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modello.kernel.document import names
from modello.kernel.document.expressions import evaluate, names_in
from modello.kernel.document.parameters import evaluate_all
from modello.kernel.errors import ModelloError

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
        ("(" * 900 + "1" + ")" * 900, "nest"),
        ("-" * 500 + "1", "nest"), ("1+" * 5000, "characters"), (True, "Expected a number"), (10**400, "too large"),
    ],
    ids=lambda value: str(value)[:20],
)  # fmt: skip
def test_refusal(source, words):
    with pytest.raises(ModelloError, match=words):
        evaluate(source, VALUES)


def test_a_cycle_is_spelt_out():
    with pytest.raises(ModelloError, match=r"cycle: . → . → . → ."):
        evaluate_all({"a": "b + 1", "b": "c", "c": "a", "d": 1})


def test_a_long_chain_of_parameters():
    chain = {f"p{i}": f"p{i + 1} + 1" for i in range(3000)} | {"p3000": 0}
    assert evaluate_all(chain)["p0"].value == 3000


def test_names_leave_out_functions_and_units():
    assert names_in("max(w, 2 in) * pi + n") == {"w", "n"}


@settings(max_examples=400)
@given(
    st.lists(
        st.sampled_from([*'0123456789wna+-*/^%(),."° _e\\\0', "mm", "in", "sqrt(", "**", "min(", "round(", "log("])
    ).map("".join)
)
def test_any_text_is_a_finite_value_or_a_refusal(source):
    with contextlib.suppress(ModelloError):
        assert math.isfinite(evaluate(source, VALUES).value)


@settings(max_examples=400)
@given(st.lists(st.sampled_from([*"ab.|+(){}[],/ ", "touches ", "at "])).map("".join))
def test_any_text_is_a_name_or_a_refusal(text):
    with contextlib.suppress(ModelloError):
        assert all(term.names for term in names.parse(text).terms)


def test_an_inner_edge_may_be_written_in_any_order():
    assert names.parse("f.blend(b.top | b.front)|g[1, 2]/h.wall") == names.parse("f.blend(b.front|b.top)|g[1,2]/h.wall")
