"""What a model's faces and bodies measure, and whether two models are the same."""

import math
from dataclasses import dataclass

_NEAR = 1e-3  # mm
_ALIKE = 1e-5  # of a volume or an area


@dataclass
class Shape:
    faces: dict  # by name, as `find` gives them
    bodies: dict

    @staticmethod
    def of(subject):
        found = (subject.pages("find", "matches", select={"kind": kind}) for kind in ("face", "body"))
        return Shape(*({match["name"]: match for match in matches} for matches in found))

    @property
    def volume(self):
        return sum(body["volume"] for body in self.bodies.values())


def _alike(a, b, size):
    return math.dist(a["center"], b["center"]) <= _NEAR and math.isclose(
        a[size], b[size], rel_tol=_ALIKE, abs_tol=_NEAR
    )


def other_solid(first, second, faces=True):
    """How the geometry differs, whatever the names; None if it does not."""
    for kind, size in (("bodies", "volume"), ("faces", "area"))[: 1 + faces]:
        ours, theirs = getattr(first, kind).values(), getattr(second, kind).values()
        if len(ours) != len(theirs):
            return f"there are {len(ours)} {kind} against {len(theirs)}"
        for one in ours:
            if not any(_alike(one, other, size) for other in theirs):
                nearest = min(theirs, key=lambda other: math.dist(one["center"], other["center"]))
                return " against ".join(f"{m['name']} has {size} {m[size]} at {m['center']}" for m in (one, nearest))
    return None


def other_model(first, second):
    """How the geometry or the names differ; None if neither does."""
    for kind, size in (("bodies", "volume"), ("faces", "area")):
        ours, theirs = getattr(first, kind), getattr(second, kind)
        if names := ours.keys() ^ theirs.keys():
            return f"only one has {sorted(names)[:4]}"
        for name, one in ours.items():
            if not _alike(one, theirs[name], size):
                return f"{name} has " + " against ".join(
                    f"{size} {m[size]} at {m['center']}" for m in (one, theirs[name])
                )
    return None
