"""Fillets and chamfers."""

from modello.kernel.geometry.blends.fillet import fillet as fillet
