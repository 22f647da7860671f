import pytest

from tests.kernel.geometry.offset_parts import FAMILIES, part
from tests.support import tries


@pytest.mark.parametrize("seed", range(tries(2, 16)))
@pytest.mark.parametrize("family", FAMILIES)
def test_a_random_part_has_its_independent_volume(new, family, seed):
    (*commands, last), volume = part(family, seed)
    document = new(*commands)
    if volume is None:
        document.refuses(last, code="geometry_failed")
    else:
        document.run(last)
        assert document.volume == pytest.approx(volume, rel=2e-4)
