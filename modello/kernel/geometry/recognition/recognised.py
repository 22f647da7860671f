"""What holes, fillets and bosses have in common as entities."""

from collections.abc import Iterable, Sequence

from modello.kernel.base.errors import Json
from modello.kernel.geometry.brep.entities import Entity
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.recognition.adjacency import entities_of

_MOST_NAMES = 24


class Recognised(Entity):
    def __init__(self, solid: Solid, main: Sequence[Face], others: Iterable[Face] = ()) -> None:
        self.solid, self.parts = solid, list(dict.fromkeys([*main, *others]))
        first = min(entities_of(solid, main), key=lambda face: face.age)
        self.faces = list(dict.fromkeys([first, *entities_of(solid, self.parts)]))
        self.shapes = [part.shape for part in self.parts]

    def sizes(self) -> Json:
        return super().sizes() | {"faces": [face.names[0] for face in self.faces[:_MOST_NAMES]]}
