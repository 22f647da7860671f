"""Chamfers of an even width along any edge, where OpenCascade's wander."""

from collections.abc import Sequence

import numpy as np

from modello.kernel.geometry.brep import guards
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.modify.blends.blend import Blend
from modello.kernel.geometry.modify.blends.strips import Spine, Strip, folded_contact
from modello.kernel.geometry.modify.blends.trimming import Layout
from modello.kernel.geometry.modify.stitching import stitched


def ruled(solid: Solid, blends: Sequence[Blend]) -> Solid:
    layout = Layout([Strip(blend) for blend in blends])
    edges = [blend.shape for blend in blends]
    result = stitched(solid, edges, layout.trims, layout.borders, list(layout.patches.values()))
    guards.check_solids([result], solid)
    return result


def too_tight(blends: Sequence[Blend]) -> None:
    """Names the commonest reason why neither construction can chamfer a free-form edge."""
    for spine in (Spine(blend) for blend in blends if not blend.track):
        places = np.linspace(0, spine.length, 8 * len(spine.span.stations())).tolist()
        folded_contact(spine.blend, np.array([[spine.contact(at, side).point for side in (0, 1)] for at in places]))
