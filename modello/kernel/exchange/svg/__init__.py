"""Reads and writes SVG."""

from typing import TYPE_CHECKING

from modello.kernel.base.lazy import submodules_of

if TYPE_CHECKING:
    from modello.kernel.exchange.svg import svg_out as svg_out
else:
    __getattr__ = submodules_of(__name__)
