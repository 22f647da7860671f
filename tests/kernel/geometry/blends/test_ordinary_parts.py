import pytest

from tests.kernel.geometry.blends import parts
from tests.support import tries

# The last few once came out wrong: a boss deleted, a hole left dangling, a torus that hung, a mitre mismeasured.
SEEDS = [*range(tries(8, 64)), 66, 94, 138, 282, 1075]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_blend_matches_its_closed_form(workspace, seed):
    case = parts.case(seed)
    assert parts.outcome(workspace, case) == "right", case.title
