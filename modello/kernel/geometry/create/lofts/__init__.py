"""Solids that pass through a row of sections."""

from modello.kernel.geometry.create.lofts.lofting import lofted

__all__ = ["lofted"]
