"""Adding, cutting and intersecting, with the short cut for holes, pockets and bosses in flat faces."""

from typing import TYPE_CHECKING

from modello.kernel.base.lazy import submodules_of

if TYPE_CHECKING:
    from modello.kernel.geometry.boolean import booleans as booleans
    from modello.kernel.geometry.boolean import seats as seats
else:
    __getattr__ = submodules_of(__name__)
