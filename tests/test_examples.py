"""The parts in examples/ against independent calculations, as saved and with each parameter at ±20%.

A seeded slice of the variations runs by default. MODELLO_ALL_VARIATIONS=1 runs them all.
"""

import json
import os
import random
import shutil
from math import hypot, pi
from pathlib import Path
from types import SimpleNamespace

import pytest

from modello.kernel.base.errors import ModelloError
from modello.kernel.tools import dispatch
from tests.examples import calculations
from tests.examples.formulas import TAN_30, thread_depth
from tests.support import Part, exactly, param

FILES = {path.stem: path for path in sorted((Path(__file__).parents[1] / "examples").glob("*.modello"))}
SAVED = {name: json.loads(path.read_text(encoding="utf-8")) for name, path in FILES.items()}


def inputs(name):
    return {key: value for key, value in SAVED[name]["parameters"].items() if not isinstance(value, str)}


def variations(name, keys):
    return [(name, key, factor) for key in keys for factor in (0.8, 1.2)]


def some(cases, count):
    return cases if os.environ.get("MODELLO_ALL_VARIATIONS") else random.Random(str(cases)).sample(cases, count)


CHANGED_INPUTS = [case for name in FILES for case in some(variations(name, inputs(name)), 1)]
FORMULAS = {name: [key for key in SAVED[name]["parameters"] if key not in inputs(name)] for name in FILES}
OVERRIDDEN_FORMULAS = some([case for name in FILES for case in variations(name, FORMULAS[name])], 3)


@pytest.fixture
def opened(workspace, tmp_path):
    def open_copy(name):
        result = dispatch.run(workspace, "open_document", {"path": shutil.copy(FILES[name], tmp_path)})
        assert not result.get("problems")
        return Part(workspace, handle=result["document"])

    return open_copy


def assert_as_calculated(name, result, **changed):
    expected = getattr(calculations, name)(SimpleNamespace(**inputs(name) | changed))
    assert not result.get("problems")
    assert {body["name"] for body in result["bodies"]} == set(expected)
    for body in result["bodies"]:
        volume, low, high = expected[body["name"]]
        assert body["volume"] == exactly(volume), body["name"]
        assert body["bbox"]["min"] + body["bbox"]["max"] == pytest.approx(low + high, abs=1e-3), body["name"]


def assert_names_its_cause(name, error):
    assert error["code"] not in ("timeout", "kernel_crashed")
    assert error["feature"] in {entry["id"] for entry in SAVED[name]["features"] + SAVED[name].get("requirements", [])}


@pytest.mark.parametrize("name", FILES)
def test_a_part_as_saved(opened, name):
    document = opened(name).call("get_document")
    assert 10 <= document["feature_count"] <= 40
    assert_as_calculated(name, document)


@pytest.mark.parametrize(("name", "key", "factor"), CHANGED_INPUTS)
def test_a_changed_input_builds(opened, name, key, factor):
    part, value = opened(name), inputs(name)[key] * factor
    value = round(value) if key.endswith("_count") else value
    assert_as_calculated(name, part.run(param(key, value)), **{key: value})


@pytest.mark.parametrize(("name", "key", "factor"), OVERRIDDEN_FORMULAS)
def test_an_overridden_formula(opened, name, key, factor):
    """This breaks the proportions that the calculations rest on, so the part need only change or say why not."""
    part = opened(name)
    before, override = part.call("get_document"), param(key, f"{factor} * ({SAVED[name]['parameters'][key]})")
    try:
        result = part.run(override)
    except ModelloError as error:
        assert_names_its_cause(name, dispatch.public(error))
        assert part.call("get_document") == before
    else:
        assert not result.get("problems")
        assert result["rebuilt"]
        assert [body["name"] for body in result["bodies"]] == [body["name"] for body in before["bodies"]]


@pytest.mark.parametrize(
    ("name", "key", "value", "code", "feature"),
    [
        ("enclosure", "lip_gap", 0.1, "requirement_failed", "lip_slides_in"),
        ("flange", "bolt_count", 3, "requirement_failed", "enough_bolts"),
        ("flange", "bolt_count", 6.4, "invalid_input", "bolt_holes"),
        ("pipe_bend", "bend_radius", 20, "geometry_failed", "pipe"),
        ("spring", "pitch", 2.5, "geometry_failed", "active_coils"),
    ],
)
def test_an_impossible_value_is_refused(opened, name, key, value, code, feature):
    assert opened(name).refuses(param(key, value), code=code)["feature"] == feature


@pytest.mark.parametrize(("nut", "bolt"), [("upper", "lower"), ("lower", "upper")])
def test_the_nut_sits_in_the_bolts_thread(opened, nut, bolt):
    p = SimpleNamespace(**inputs("bolt_and_nut"))
    flanks = {"of": f"nut_thread.{nut}_flank(core.wall)", "to": f"bolt_thread.{bolt}_flank(shank.side)"}
    steepest_lead = p.pitch / (pi * (p.diameter - 2 * thread_depth(p.pitch)))
    gap = 2 * p.play * TAN_30 / hypot(1, TAN_30, steepest_lead)
    assert opened("bolt_and_nut").call("measure", **flanks)["distance"] == pytest.approx(gap, rel=1e-3)
