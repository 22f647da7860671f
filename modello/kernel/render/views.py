"""Directions to look from, and the orthographic camera."""

import re
from dataclasses import dataclass

import numpy as np

from modello.kernel.base.mesh import Floats
from modello.kernel.base.space import DIRECTIONS, ORIGIN, SIDES, Frame, Vec
from modello.kernel.render.composition import View

_ISO = Vec(1.0, -1.0, 1.15)  # a little off the diagonal, along which a cube's near and far edges would coincide
_ISO_TURN = Vec(0.85, 1.0, 1.0)
_SYNONYMS = {"isometric": "iso", "3d": "iso", "rear": "back", "side": "right", "below": "bottom", "above": "top"}


def named_view(name: str) -> View | None:
    """The view that a side word, an axis, `iso`, or words such as `iso back` or `bottom-front-left` mean."""
    if (axis := name.strip().upper().removeprefix("+")) in DIRECTIONS:
        return View(next(word for word, direction in SIDES.items() if direction == DIRECTIONS[axis]), DIRECTIONS[axis])
    words = list(dict.fromkeys(_SYNONYMS.get(word, word) for word in re.split(r"[\s_-]+", name.strip().lower())))
    sides = [SIDES[word] for word in words if word in SIDES]
    eye = sum(sides, ORIGIN)
    if any(word not in SIDES and word != "iso" for word in words) or sum(map(abs, eye)) != len(sides):
        return None
    if "iso" in words:
        usual = _ISO._replace(x=-1.0) if eye.y > 0 else _ISO
        eye = Vec(
            *(
                turn * (abs(base) * direction or base)
                for base, direction, turn in zip(usual, eye, _ISO_TURN, strict=True)
            )
        )
    return View(" ".join(words), eye.unit())


def named_views(*names: str) -> list[View]:
    return [view for name in names if (view := named_view(name))]


(ISO,) = named_views("iso")
STANDARD = named_views("top", "iso", "front", "right")  # laid out as in third-angle projection
ALL_ROUND = named_views("top", "iso", "iso bottom back", "front", "right", "bottom")


def screen_axes(view: View) -> Floats:
    """The world directions that run right, down, and towards the viewer."""
    frame = Frame(ORIGIN, view.eye, view.right) if view.right else Frame.at(ORIGIN, view.eye)
    return np.array([frame.u, -frame.v, view.eye])


@dataclass(frozen=True)
class Camera:
    axes: Floats
    center: Floats  # the world point in the middle of the picture
    scale: float  # pixels to the millimetre
    width: int
    height: int

    def project(self, points: Floats) -> Floats:
        """Points as pixels right and down, and their height towards the viewer in the same unit."""
        flat = (points.reshape(-1, 3) - self.center) @ (self.axes.T * self.scale)
        return (flat + np.array([self.width / 2, self.height / 2, 0])).reshape(points.shape)

    def enlarged(self, factor: int) -> "Camera":
        return Camera(self.axes, self.center, self.scale * factor, self.width * factor, self.height * factor)
