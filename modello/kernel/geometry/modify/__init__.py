"""Local operations on a solid: blends, shells and drafts, and direct edits."""

from typing import TYPE_CHECKING

from modello.kernel.base.lazy import submodules_of

if TYPE_CHECKING:
    from modello.kernel.geometry.modify import blends as blends
    from modello.kernel.geometry.modify import direct as direct
    from modello.kernel.geometry.modify import offsets as offsets
else:
    __getattr__ = submodules_of(__name__)
