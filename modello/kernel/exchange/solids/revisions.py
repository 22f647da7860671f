"""Carries the names of faces and bodies over from one revision of an imported file to the next."""

import math
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from modello.kernel.base.space import Box, Vec
from modello.kernel.geometry.boolean.face_index import overlapping, rows
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.shapes import nearest_points, vertex_at
from modello.kernel.geometry.brep.solid import Solid

_SAME = 1e-4  # mm by which two files may differ about one point
_MARGIN = Vec(_SAME, _SAME, _SAME)
_NUMBERED = re.compile(r"(.*)_(\d+)")


def sources(old: Sequence[Face], new: Sequence[Face]) -> list[int | None]:
    """For each new face, the old one that it is: unchanged, or else the only one on its surface that it overlaps."""
    boxes = rows([face.box for face in old])
    near = [overlapping(boxes, Box(face.box.low - _MARGIN, face.box.high + _MARGIN)) for face in new]
    found: list[int | None] = [None] * len(new)

    def pair_off(is_same: Callable[[Face, Face], bool]) -> None:
        taken = set(found)
        options = {
            index: [i for i in near[index] if i not in taken and _is_alike(old[i], face) and is_same(old[i], face)]
            for index, face in enumerate(new)
            if found[index] is None
        }
        claims = Counter(i for choices in options.values() for i in choices)
        for index, choices in options.items():
            if len(choices) == 1 and claims[choices[0]] == 1:
                found[index] = choices[0]

    pair_off(_is_unchanged)
    pair_off(_overlaps)
    return found


def body_names(old: Mapping[str, Solid], new: Mapping[str, Solid], found: Sequence[int | None]) -> list[str]:
    """Where a name repeats in the file, its number stays with the body that has most of the same faces."""
    owners, matches = [name for name, solid in old.items() for _ in solid.faces], iter(found)
    repeats, last = Counter(map(_stem, new)), Counter[str]()
    for match in filter(None, map(_NUMBERED.fullmatch, (*old, *new))):
        last[match[1]] = max(last[match[1]], int(match[2]))
    names: list[str] = []
    for name, solid in new.items():
        votes = Counter(owners[source] for _, source in zip(solid.faces, matches, strict=False) if source is not None)
        stem = _stem(name)
        if repeats[stem] > 1 and all(f"{stem}_{n + 1}" in new for n in range(repeats[stem])):
            former = [other for other, n in votes.items() if 2 * n > len(solid.faces) and _stem(other) == stem]
            if former and former[0] not in names:
                name = former[0]
            else:
                last[stem] += 1
                name = f"{stem}_{last[stem]}"
        names.append(name)
    return names


def _stem(name: str) -> str:
    return match[1] if (match := _NUMBERED.fullmatch(name)) else name


def _is_alike(first: Face, second: Face) -> bool:
    """Of one kind, with the material on the same side."""
    a, b = first.form, second.form
    if a.type != b.type or a.axis is None or b.axis is None:
        return a.type == b.type
    return a.axis.direction.dot(b.axis.direction) > 1 - _SAME if a.type == "plane" else first.bulges == second.bulges


def _is_unchanged(first: Face, second: Face) -> bool:
    places = zip(*((face.box.low, face.box.high, face.area.center) for face in (first, second)), strict=True)
    return all((a - b).length < _SAME for a, b in places) and math.isclose(
        first.area.size, second.area.size, rel_tol=_SAME
    )


def _overlaps(first: Face, second: Face) -> bool:
    if first.form.axis and not first.form.is_same_surface(second.form):
        return False
    smaller, larger = sorted((first, second), key=lambda face: face.area.size)
    points = [point for point, _ in smaller.samples(5)]
    return 2 * sum((nearest_points(larger.shape, vertex_at(p))[0] - p).length < _SAME for p in points) > len(points)
