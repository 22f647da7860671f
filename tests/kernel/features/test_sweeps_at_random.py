import pytest

from tests.kernel.features.sweep_cases import KINDS, case
from tests.support import exactly, tries


@pytest.mark.parametrize("seed", range(tries(1, 10)))
@pytest.mark.parametrize("kind", KINDS)
def test_the_volume_is_the_formula_s(new, kind, seed):
    commands, volume = case(kind, seed)
    assert new(*commands).volume == exactly(volume, 1e-5)
