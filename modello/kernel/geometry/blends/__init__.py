"""Fillets and chamfers."""

from modello.kernel.geometry.blends.blend import Blend
from modello.kernel.geometry.blends.building import build, chamfer, chamfers, fillet, fillets, headroom
from modello.kernel.geometry.blends.copies import images

__all__ = ["Blend", "build", "chamfer", "chamfers", "fillet", "fillets", "headroom", "images"]
