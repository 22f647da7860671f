"""Reads and writes DXF."""

from typing import TYPE_CHECKING

from modello.kernel.base.lazy import submodules_of

if TYPE_CHECKING:
    from modello.kernel.exchange.dxf import dxf_out as dxf_out
else:
    __getattr__ = submodules_of(__name__)
