"""Finds holes, fillets and bosses from a solid's faces alone."""

from typing import TYPE_CHECKING

from modello.kernel.base.lazy import submodules_of

if TYPE_CHECKING:
    from modello.kernel.geometry.recognition import recognising as recognising
else:
    __getattr__ = submodules_of(__name__)
