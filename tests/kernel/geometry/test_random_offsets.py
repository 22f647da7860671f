"""Set MODELLO_OFFSET_SEEDS for a longer run."""

import os

import pytest

from tests.kernel.geometry.offset_parts import FAMILIES, part


@pytest.mark.parametrize("seed", range(int(os.environ.get("MODELLO_OFFSET_SEEDS", "4"))))
@pytest.mark.parametrize("family", FAMILIES)
def test_a_random_part_has_its_independent_volume(new, family, seed):
    (*commands, last), volume = part(family, seed)
    document = new(*commands)
    if volume is None:
        document.refuses(last, code="geometry_failed")
    else:
        document.run(last)
        assert document.volume == pytest.approx(volume, rel=2e-4)
