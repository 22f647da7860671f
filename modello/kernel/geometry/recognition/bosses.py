"""Recognises round bosses: a bulging cylinder that goes all round and stands on something, with its top and blends."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from modello.kernel.base.errors import Json
from modello.kernel.base.space import Axis
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.brep.surface_info import Form
from modello.kernel.geometry.recognition.adjacency import borders, flood, neighbours, patch
from modello.kernel.geometry.recognition.fillets import Fillets
from modello.kernel.geometry.recognition.holes import ALL_ROUND
from modello.kernel.geometry.recognition.recognised import Recognised
from modello.kernel.geometry.recognition.rounds import NEAR, Band, axis_of_wall, band, coverage, is_wall, span


class Boss(Recognised):
    kind = "boss"

    def __init__(self, solid: Solid, wall: Sequence[Face], bands: Sequence[Band], blends: Sequence[Face]) -> None:
        """The bands' axis starts at the foot and points to the top."""
        super().__init__(solid, wall, [*(b.face for b in bands), *blends])
        self.bands = list(bands)

    @cached_property
    def form(self) -> Form:
        return Form("cylinder", self.bands[0].axis, self.bands[0].radius)

    def sizes(self) -> Json:
        return super().sizes() | {"height": round(span(self.bands)[1], 6), "foot": self.bands[0].axis.origin.rounded()}


def bosses(solid: Solid) -> Iterator[Boss]:
    seen, fillets = set[Face](), Fillets(solid)
    for face in solid.faces:
        if face not in seen and (boss := boss_with_wall(face, fillets)):
            seen.update(boss.parts)
            yield boss


def boss_with_wall(face: Face, fillets: Fillets) -> Boss | None:
    if not is_wall(face, 1) or coverage(wall := patch(fillets.solid, face), axis_of_wall(face)) < ALL_ROUND:
        return None
    return _standing(fillets.solid, wall, fillets)


def _standing(solid: Solid, wall: list[Face], fillets: Fillets) -> Boss | None:
    axis = axis_of_wall(wall[0])
    radius = Band(wall[0], axis).radius

    def onward(face: Face) -> Iterator[Face]:
        for other in neighbours(solid, face) if Band(face, axis).type != "plane" else ():
            seen = band(other, axis)
            if seen and seen.type != "cylinder":
                cap = seen.type == "plane" and other.box.diagonal < 3.5 * radius and seen.reach[1] < radius + NEAR
                if cap or (seen.type != "plane" and seen.facing[0] > 0):
                    yield other

    faces = flood(wall, onward)
    rim = list(borders(solid, *(face for face in faces if Band(face, axis).type != "plane")))
    rim = [border for border in rim if border.other not in faces]
    blends = [b.other for b in rim if b.smooth and (f := fillets.at(b.other)) and not f.convex and b.face in f.supports]
    flared = {face for face in faces if (fillet := fillets.at(face)) and not fillet.convex}
    feet = [b.normals[1].dot(axis.direction) for b in rim if b.concave or b.face in flared]
    feet += [Band(blend, axis).facing[1] for blend in blends]
    ways = {1 if foot > 0 else -1 for foot in feet if abs(foot) > 0.05}
    if len(ways) != 1:
        return None  # a plain rod stands on nothing, and a groove's bottom on two things
    (way,) = ways
    foot = axis.origin + axis.direction * span([Band(face, axis) for face in faces])[way < 0]
    return Boss(solid, wall, [Band(face, Axis(foot, axis.direction * way)) for face in faces], blends)
