"""What there is to draw."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from modello.kernel.base.mesh import Floats, Mesh
from modello.kernel.base.space import Box, Frame, Vec

# Bodies are pale and cool, so that marks stand out on any of them.
BODY_COLORS = ("#9db8d9", "#a9cfa4", "#dccb9b", "#bdb0dc", "#93d0cd", "#c4c8ce", "#d9b3b8", "#c5d48f")
MARK_COLORS = {
    "orange": "#f26a0a", "magenta": "#d81b9a", "green": "#0f9d3f", "red": "#dc2020", "violet": "#7a35e0",
    "teal": "#00929e", "gold": "#b8900a", "brown": "#8a4b1f",
}  # fmt: skip
# For cut material: which way the lines lean, as steps across for each step down, and how far apart they are.
HATCHES = (-1, 14), (1, 14), (-1, 26), (1, 26), (0, 12), (-2, 20), (2, 20)


@dataclass(frozen=True)
class Shape:
    mesh: Mesh
    color: str  # #rrggbb
    name: str = ""  # for the legend
    xray: bool = False  # its hidden edges show too, dashed
    hatch: int = 0  # a place in HATCHES
    sunken: Mapping[int, float] = field(default_factory=dict)  # a face → by how many mm it gives way to others


@dataclass(frozen=True)
class Mark:
    """Something to point out. Where its lines are hidden they are dashed."""

    label: str
    color: str
    faces: Mapping[int, Sequence[int]] = field(default_factory=dict)  # a shape's number → its faces to tint
    lines: Floats = field(default_factory=lambda: np.empty((0, 2, 3)))  # one of no length is a dot
    guides: Floats = field(default_factory=lambda: np.empty((0, 2, 3)))  # always thin and dashed


@dataclass(frozen=True)
class View:
    name: str
    eye: Vec  # the unit direction from the model to the viewer
    right: Vec | None = None  # what runs to the right, if not what is usual


@dataclass(frozen=True)
class Composition:
    shapes: Sequence[Shape]
    marks: Sequence[Mark] = ()
    box: Box | None = None  # the exact size, for the dimensions
    focus: Box | None = None  # what to zoom to
    section: Frame | None = None  # what lies on its normal's side is cut away
    title: str = ""
    hidden_lines: bool = False
