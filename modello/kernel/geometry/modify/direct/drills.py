"""A recognised hole's own shape as a tool, to drill it again elsewhere or wider."""

from collections.abc import Iterator, Sequence

from modello.kernel.base.space import ORIGIN, Frame, Vec
from modello.kernel.geometry.brep import guards
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.create import primitives
from modello.kernel.geometry.recognition.holes import Hole
from modello.kernel.geometry.recognition.rounds import NEAR, Band, overlap, span


def drill(hole: Hole, faces: Sequence[Face], growth: float = 0.0, shift: Vec = ORIGIN) -> Solid:
    """For some of a hole's faces, under their names. Its open ends have a wall's name, so they may not show after."""
    rounds = [band for band in hole.bands if band.face in faces and band.type != "plane"]
    if hole.roofs or any(band.type not in ("cylinder", "cone") for band in rounds):
        raise guards.failure(f"The hole at {hole.faces[0].names[0]} cannot be drilled again.")
    outline = tuple(_outline(hole, rounds, growth))
    frame = Frame.at(hole.axis.origin + shift, hole.axis.direction)
    tool = primitives.turned("", frame, outline, _flat_at(hole, outline[-1][1]))

    def names(face: Face) -> list[str]:
        return [name for piece in _pieces(hole, hole.bands[int(face.names[0][1:])]) for name in piece.face.names]

    return Solid(tool.shape, [face.renamed(names(face)) for face in tool.faces])


def _pieces(hole: Hole, band: Band) -> list[Band]:
    if band.type == "cylinder":
        return hole.step_of(band)
    return [b for b in hole.bands if b.type == band.type and overlap(b.heights, band.heights) > -NEAR / 2]


def _outline(hole: Hole, rounds: Sequence[Band], growth: float) -> Iterator[tuple[float, float, str]]:
    """Radius, depth and role. A face's role is its place among the hole's bands."""
    done: list[Band] = []
    for band in sorted(rounds, key=lambda b: b.heights[0]):
        if band in done:
            continue
        done += (pieces := _pieces(hole, band))
        low, high = span(pieces)
        first, last = (band.radius,) * 2 if band.type == "cylinder" else band.reach[:: -1 if band.facing[1] < 0 else 1]
        if last < NEAR:  # a tip stays pointed
            high, last = high + growth * (high - low) / first, -growth
        yield first + growth, low, _flat_at(hole, low)
        yield last + growth, high, str(hole.bands.index(band))


def _flat_at(hole: Hole, depth: float) -> str:
    flats = (b for b in hole.bands if b.type == "plane" and abs(b.heights[0] - depth) < NEAR)
    return str(hole.bands.index(next(flats, hole.bore[0])))
