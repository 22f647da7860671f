"""Results hold what their types say, which mypy cannot see where the keys vary."""

import types
import typing

import pytest

from modello.api import results
from tests.support import block, cmd, param


def fits(value, kind):
    origin, parts = typing.get_origin(kind), typing.get_args(kind)
    if typing.is_typeddict(kind):
        return all(fits(value[key], hint) for key, hint in typing.get_type_hints(kind).items() if key in value)
    if origin in (types.UnionType, typing.Union):
        return any(fits(value, part) for part in parts)
    if origin is typing.Literal:
        return value in parts
    if origin is list:
        return isinstance(value, list) and all(fits(item, parts[0]) for item in value)
    return kind is typing.Any or isinstance(value, int | float if kind is float else origin or kind)


@pytest.fixture(scope="module")
def part(new):
    made = new(param("w", 9), block("w", 8, 7), block(1, 1, 1, "b", origin=[9, 0, 0], operation="new"))
    made.run(cmd("material.set", name="steel"), cmd("requirement.add", quantity="size_x", max=50))
    return made


@pytest.mark.parametrize(
    ("tool", "arguments", "kind", "key"),
    [
        ("preview", {"commands": [param("w", 8)]}, results.Executed, "rebuilt"),
        ("get_document", {}, results.Described, "features"),
        ("find", {"select": {"kind": "face"}}, results.Found, "matches"),
        ("measure", {"of": "base", "to": "b", "section": "Z", "inertia": True}, results.Measured, "contact"),
        ("inspect", {"target": "base.right"}, results.Inspected, "edit"),
        ("check", {"min_wall": 2}, results.Checked, "requirements"),
        ("compare", {"revision": 1}, results.Compared, "volume_added"),
    ],
)
def test_a_result_has_its_type(part, tool, arguments, kind, key):
    result = part.call(tool, **arguments)
    assert key in result and key in kind.__annotations__ and fits(result, kind)
    assert not fits(result | {key: object()}, kind)
