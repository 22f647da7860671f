"""The material that one set of bodies has and another lacks. Every answer is cross-checked, or there is none."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from modello.kernel.base.space import Vec
from modello.kernel.geometry.boolean import booleans
from modello.kernel.geometry.brep import guards
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.solid import Solid

Bodies = Mapping[str, Solid]
Region = tuple[str, Solid]  # the body that it is or was part of, and its shape
_PROBED_FACES = 12
_PROBE_DEPTH = 2e-3  # mm
_SLIVER = 1e-9  # mm³


@dataclass(frozen=True)
class Difference:
    added: list[Region]
    removed: list[Region]


def difference(old: Bodies, new: Bodies) -> Difference:
    """Material counts by place, so renaming, splitting or joining bodies changes none."""
    old, new = _without_twins(old, new)
    return guards.first_that_works(
        "the comparison",
        partial(_checked, old, new, _cut),
        partial(_checked, old, new, _cut_by_common),
        partial(_body_by_body, old, new),
    )


def kept(old: Bodies, new: Bodies, change: Difference) -> list[Solid]:
    """The new bodies without what was added, for a picture. Where that cannot be had, a body stays whole."""
    grown: dict[str, float] = {}
    for name, region in change.added:
        grown[name] = grown.get(name, 0.0) + region.volume

    def rest(solid: Solid, gain: float) -> list[Solid]:
        def common() -> list[Solid]:
            near = [other for other in old.values() if other.box.overlaps(solid.box)]
            pieces = booleans.pieces(solid, near, "intersect") if near else []
            return pieces if abs(_volume(pieces) + gain - solid.volume) < 1e-4 * solid.volume else [solid]

        return guards.first_that_works("the kept material", common, lambda: [solid])

    return [piece for name, solid in new.items() for piece in (rest(solid, grown[name]) if name in grown else [solid])]


def _without_twins(old: Bodies, new: Bodies) -> tuple[Bodies, Bodies]:
    waiting: dict[tuple, list[str]] = {}
    for name, solid in old.items():
        waiting.setdefault(_outline(solid), []).append(name)
    left, fresh = dict(old), {}
    for name, solid in new.items():
        alike = (other for other in waiting.get(_outline(solid), ()) if other in left)
        twin = next((other for other in alike if left[other] is solid or _marks(left[other]) == _marks(solid)), None)
        if twin is None:
            fresh[name] = solid
        else:
            del left[twin]
    return left, fresh


def _volume(solids: Iterable[Solid]) -> float:
    return sum(solid.volume for solid in solids)


def _outline(solid: Solid) -> tuple:
    return (*solid.box.low.rounded(), *solid.box.high.rounded(), f"{solid.volume:.10g}")


def _mark(face: Face) -> tuple:
    size, center = face.area
    return (face.form.type, f"{size:.11g}", *center.rounded(8), *face.box.low.rounded(), *face.box.high.rounded())


def _marks(*solids: Solid) -> set[tuple]:
    return {_mark(face) for solid in solids for face in solid.faces}


def _cut(solid: Solid, others: Sequence[Solid]) -> list[Solid]:
    return booleans.pieces(solid, others, "cut")


def _cut_by_common(solid: Solid, others: Sequence[Solid]) -> list[Solid]:
    """The same set by another route, on which the library meets other coincidences."""
    common = booleans.pieces(solid, others, "intersect")
    return _cut(solid, common) if common else [solid]


def _body_by_body(old: Bodies, new: Bodies) -> Difference:
    """Where bodies overlap, shared material is in the volume twice, and only this count adds up."""
    if len(old) < 2 and len(new) < 2:
        raise guards.failure("The geometry library could not subtract these shapes.")

    def only(name: str, bodies: Bodies) -> Bodies:
        return {name: bodies[name]} if name in bodies else {}

    pairs = [_checked(only(name, old), only(name, new), _cut) for name in {**old, **new}]
    return Difference([r for pair in pairs for r in pair.added], [r for pair in pairs for r in pair.removed])


def _checked(old: Bodies, new: Bodies, cut: Callable[[Solid, Sequence[Solid]], list[Solid]]) -> Difference:
    def outside(bodies: Bodies, others: Bodies) -> list[Region]:
        found = []
        for name, solid in bodies.items():
            near = [other for other in others.values() if other.box.overlaps(solid.box)]
            found += [(name, piece) for piece in (cut(solid, near) if near else [solid]) if abs(piece.volume) > _SLIVER]
        return found

    before, after = _volume(old.values()), _volume(new.values())
    larger, smaller = (new, old) if after >= before else (old, new)
    more = outside(larger, smaller)
    # Where that is the whole change of volume, the opposite subtraction has nothing to find.
    is_all = more and abs(_volume(solid for _, solid in more) - abs(after - before)) < 1e-12 * max(before, after)
    less = [] if is_all else outside(smaller, larger)
    result = Difference(more, less) if after >= before else Difference(less, more)
    if old and new:
        _volumes_add_up(old, new, result)
        _points_agree(old, new, result)
    return result


def _volumes_add_up(old: Bodies, new: Bodies, result: Difference) -> None:
    added, removed = ([solid.volume for _, solid in regions] for regions in (result.added, result.removed))
    before, after = _volume(old.values()), _volume(new.values())
    slack = 1e-8 * max(before, after) + 1e-5 * (sum(added) + sum(removed))
    if min(added + removed, default=1) < 0 or abs(sum(added) - sum(removed) - (after - before)) > slack:
        raise guards.failure("The material added and removed does not add up to the change of volume.")


def _points_agree(old: Bodies, new: Bodies, result: Difference) -> None:
    """Volumes also add up when the library finds no overlap at all, or misses both ends of a move."""
    groups = [list(side.values()) for side in (old, new)]
    groups += [[solid for _, solid in regions] for regions in (result.added, result.removed)]
    for point in (*_probes(groups[0], groups[1]), *_probes(groups[1], groups[0])):
        answers = [[solid.contains(point) for solid in group] for group in groups]
        if any(None in group for group in answers):
            continue
        was, now, added, removed = map(any, answers)
        if (added, removed) != (now and not was, was and not now):
            raise guards.failure(f"The geometry library misjudged the change near {point}.")


def _probes(solids: Sequence[Solid], others: Sequence[Solid]) -> list[Vec]:
    """On both sides of the faces that the others lack."""
    known = _marks(*others)
    faces = [face for solid in solids for face in solid.faces if _mark(face) not in known]
    samples = [sample for face in faces[:: len(faces) // _PROBED_FACES + 1] for sample in face.samples(1)]
    return [point + normal * depth for point, normal in samples for depth in (-_PROBE_DEPTH, _PROBE_DEPTH)]
