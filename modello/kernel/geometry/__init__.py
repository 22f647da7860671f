"""Operations on solids whose faces have names. Only the worker may load them.

Submodules load on first use, so a feature module can say `geometry.primitives.box(...)` and still be imported
by a front end that has no OpenCascade.
"""

from typing import TYPE_CHECKING

from modello.kernel.lazy import submodules_of

if TYPE_CHECKING:
    from modello.kernel.geometry import blends as blends
    from modello.kernel.geometry import booleans as booleans
    from modello.kernel.geometry import cutting as cutting
    from modello.kernel.geometry import direct as direct
    from modello.kernel.geometry import guards as guards
    from modello.kernel.geometry import mesh as mesh
    from modello.kernel.geometry import offsets as offsets
    from modello.kernel.geometry import primitives as primitives
    from modello.kernel.geometry import prisms as prisms
    from modello.kernel.geometry import profile_edges as profile_edges
    from modello.kernel.geometry import profiles as profiles
    from modello.kernel.geometry import ribs as ribs
    from modello.kernel.geometry import seats as seats
    from modello.kernel.geometry import sweeps as sweeps
else:
    __getattr__ = submodules_of(__name__)
