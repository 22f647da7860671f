"""New solids: primitives, prisms, ribs, sweeps, lofts and threads."""

from typing import TYPE_CHECKING

from modello.kernel.base.lazy import submodules_of

if TYPE_CHECKING:
    from modello.kernel.geometry.create import cutting as cutting
    from modello.kernel.geometry.create import lofts as lofts
    from modello.kernel.geometry.create import primitives as primitives
    from modello.kernel.geometry.create import prisms as prisms
    from modello.kernel.geometry.create import profile_edges as profile_edges
    from modello.kernel.geometry.create import profiles as profiles
    from modello.kernel.geometry.create import ribs as ribs
    from modello.kernel.geometry.create import sweeps as sweeps
    from modello.kernel.geometry.create import threads as threads
else:
    __getattr__ = submodules_of(__name__)
