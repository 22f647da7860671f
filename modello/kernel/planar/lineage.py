"""What a loop is known by from one build to the next, and the form in which its role is stored."""

from collections.abc import Mapping
from typing import NamedTuple

OWN_LOOPS = ""  # in stored roles, the sketch's own; those of an offset's sources are under its id


class Lineage(NamedTuple):
    """Where a curve comes from."""

    mark: str  # a loop is known by its curves' marks: an entity's id, or a part of one that has several loops
    family: str = ""  # the text, outline or offset, whose loops come and go; it starts the mark
    original: str = ""  # the mark of what it mirrors
    cutter: str = ""  # the entity whose `cut` is true
    material: bool = False  # its `cut` is false


class Cohort(NamedTuple):
    """Loops with the same role."""

    hole: bool
    inside: tuple[int, ...]  # the loops around them, innermost first, numbered through all cohorts
    loops: tuple[str, ...]  # each by its marks, with spaces between


Lineages = Mapping[str, Lineage]  # by curve
StoredRoles = tuple[Cohort, ...]
