"""What the readers of drawings return: figures in the file's own units, which are placed only once they are counted."""

from __future__ import annotations

import hashlib
import math
import struct
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from modello.kernel.errors import ModelloError, did_you_mean, listing, quoted
from modello.kernel.limits import MAX_NESTING
from modello.kernel.sketch.curves import Curve, Spline
from modello.kernel.sketch.drawing import check_limits
from modello.kernel.sketch.figures import smooth_pieces
from modello.kernel.sketch.plane import Affine, cross


@dataclass
class Block:
    """Figures and copies of other blocks. A figure is a word for its kind, and its curves."""

    figures: list[tuple[str, Sequence[Curve]]] = field(default_factory=list)
    copies: list[tuple[Block, Affine]] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    count: int = 0  # of curves, with every copy
    depth: int = 0

    def draw(self, kind: str, curves: Sequence[Curve]) -> None:
        self.figures.append((kind, curves))
        self._grow(len(curves))

    def insert(self, block: Block, places: Iterable[Affine], times: int = 1) -> None:
        self._grow(block.count * times)
        self.depth = max(self.depth, block.depth + 1)
        check_depth(self.depth)
        self.left_out.update({kind: count * times for kind, count in block.left_out.items()})
        if block.count:
            self.copies += [(block, place) for place in places]

    def placed(self, by: Affine | None = None) -> Iterator[tuple[str, Sequence[Curve]]]:
        if by and not abs(cross(by.u, by.v)) > 0:
            raise ModelloError("file_error", "Part of the drawing is scaled to nothing.")
        for kind, curves in self.figures:
            yield kind, [curve.mapped(by) for curve in curves] if by else curves
        for block, place in self.copies:
            yield from block.placed(place.then(by) if by else place)

    def _grow(self, count: int) -> None:
        self.count += count
        check_limits((), self.count)


@dataclass(frozen=True)
class Drawing:
    content: Block
    unit: float | None  # in millimetres, if the file declares one
    layers: list[str]  # those with curves on them, chosen or not

    def curves(self, unit: float) -> tuple[list[Curve], int]:
        """In millimetres, and the number of exact repeats that were dropped.

        An id is a digest of its figure, so in another version of the file it means that same figure or nothing.
        """
        scale, seen, repeats = Affine(unit, unit * 1j), set(), 0
        curves: list[Curve] = []
        for kind, figure in self.content.placed():
            numbers = [value for curve in figure for t in (0, 0.3, 0.7, 1) for value in curve.at(t)]
            if not all(map(math.isfinite, numbers)):
                raise ModelloError("file_error", f"A {kind} in the drawing has a coordinate that is not a number.")
            packed = struct.pack(f"{len(numbers)}d", *(round(number, 9) + 0.0 for number in numbers))
            digest = hashlib.sha256(packed).hexdigest() + "guide" * any(curve.construction for curve in figure)
            if digest in seen:
                repeats += len(figure)
                continue
            seen.add(digest)
            scaled = [curve.mapped(scale) for curve in figure] if unit != 1 else figure
            check_limits(scaled, 0)
            pieces = [p for curve in scaled for p in (smooth_pieces(curve) if isinstance(curve, Spline) else [curve])]
            name = f"{kind}_{digest[:8]}"
            curves += [replace(p, id=f"{name}.{i}" if pieces[1:] else name) for i, p in enumerate(pieces, 1)]
        return curves, repeats


def check_depth(depth: int) -> None:
    if depth > 2 * MAX_NESTING:
        raise ModelloError("limit_exceeded", f"Blocks and groups may nest at most {2 * MAX_NESTING} deep.")


def check_layers(chosen: Sequence[str] | None, known: Sequence[str]) -> None:
    for name in chosen or ():
        if name.casefold() not in map(str.casefold, known):
            message = (
                f"No curves are on a layer {quoted(name)}.{did_you_mean(name, known)} Layers: {listing(known, 20)}."
            )
            raise ModelloError("invalid_input", message, field="layers")
