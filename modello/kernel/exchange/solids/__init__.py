"""From the shapes that the STEP, IGES and BREP readers find to sound, named solids."""

from typing import TYPE_CHECKING

from modello.kernel.base.lazy import submodules_of

if TYPE_CHECKING:
    from modello.kernel.exchange.solids import revisions as revisions
else:
    __getattr__ = submodules_of(__name__)
