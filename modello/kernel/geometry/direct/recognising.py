"""The entities that are made of several faces."""

from modello.kernel.document.references import Kind
from modello.kernel.geometry.direct.bosses import bosses
from modello.kernel.geometry.direct.fillets import Fillets
from modello.kernel.geometry.direct.holes import Holes
from modello.kernel.geometry.entities import Entity
from modello.kernel.geometry.solid import Solid


def recognise(solid: Solid, kind: Kind) -> list[Entity]:
    """A solid's holes, fillets or bosses."""
    return list(Holes(solid).all() if kind == "hole" else Fillets(solid).all() if kind == "fillet" else bosses(solid))
