"""The entities that are made of several faces."""

from modello.kernel.document.references import Kind
from modello.kernel.geometry.brep.entities import Entity
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.recognition.bosses import bosses
from modello.kernel.geometry.recognition.fillets import Fillets
from modello.kernel.geometry.recognition.holes import Holes


def recognise(solid: Solid, kind: Kind) -> list[Entity]:
    """A solid's holes, fillets or bosses."""
    return list(Holes(solid).all() if kind == "hole" else Fillets(solid).all() if kind == "fillet" else bosses(solid))
