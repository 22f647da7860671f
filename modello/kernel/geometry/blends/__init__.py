"""Fillets and chamfers."""

from modello.kernel.geometry.blends.fillet import chamfer as chamfer
from modello.kernel.geometry.blends.fillet import fillet as fillet
