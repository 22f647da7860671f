"""Fillets and chamfers."""

from modello.kernel.geometry.modify.blends.blend import Blend
from modello.kernel.geometry.modify.blends.building import build, chamfer, chamfers, fillet, fillets, headroom
from modello.kernel.geometry.modify.blends.images import images

__all__ = ["Blend", "build", "chamfer", "chamfers", "fillet", "fillets", "headroom", "images"]
