import pytest

from modello.kernel.base.errors import ModelloError
from tests.support import CORNER, block, cmd, edit, exactly


@pytest.fixture(scope="module")
def part(new):
    return new(block(40, 24, 20), cmd("cylinder", "boss", radius=4, height=5, origin=[20, 12, 20]))


@pytest.mark.parametrize(
    ("conditions", "names"),
    [
        ({"cq": ">Z"}, ["boss.top"]),
        ({"cq": "+Z"}, ["base.top", "boss.top"]),
        ({"cq": ">Z", "created_by": "base"}, ["base.top"]),
        ({"cq": "<X or >X"}, ["base.left", "base.right"]),
        ({"cq": "%CYLINDER"}, ["boss.side"]),
        ({"cq": "%SPHERE"}, []),
        ({"cq": "|X and <Z", "kind": "edge"}, ["base.back|base.bottom", "base.bottom|base.front"]),
    ],
)
def test_it_chooses_among_what_the_other_conditions_leave(part, conditions, names):
    assert part.names(**conditions) == names


def test_a_command_stores_the_names_that_it_matched(new):
    part = new(block(40, 24, 20), cmd("fillet", edges=[{"cq": "|Z and >X"}], radius=3))
    assert sorted(part.log.features[1].input["edges"]) == ["base.back|base.right", "base.front|base.right"]
    part.run(edit("base", height=10))
    assert part.volume == exactly(10 * (40 * 24 - 2 * 9 * CORNER))


def test_text_that_is_no_selector_is_refused_by_name(part):
    with pytest.raises(ModelloError, match="invalid_input: The CadQuery selector '>Q' failed"):
        part.find(cq=">Q")
