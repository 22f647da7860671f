"""The colours and the hatching that bodies are drawn in."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PIL import ImageColor

from modello.kernel.base.mesh import Floats
from modello.kernel.render.composition import BODY_COLORS, HATCHES, Shape

_DARKEST, _LIGHTEST = 145, 220  # of the strongest channel: beyond these, neither shading nor edges would show
_STRENGTHS = np.array([1, 1, 0.55])  # blue looks darker than it is
_ALIKE = 35  # colours that are nearer than this, as red, green and blue, are hard to tell apart
_TOUCHING = 0.002  # of the whole model's size


def rgb(color: str) -> Floats:
    return np.array(ImageColor.getrgb(color)[:3], float)


def legible(color: str) -> Floats:
    """Black becomes grey, and white a little darker than the paper."""
    channels = rgb(color)
    channels += max(((_DARKEST - channels * _STRENGTHS) / _STRENGTHS).min(), 0)
    return (channels * min(_LIGHTEST / channels.max(), 1)).round()


def told_apart(shapes: Sequence[Shape]) -> list[Shape]:
    """The shapes for a section, each unlike its neighbours in colour and hatching. Larger ones keep their colours."""
    if not shapes:
        return []
    low, high = np.array([(shape.mesh.points.min(axis=0), shape.mesh.points.max(axis=0)) for shape in shapes]).swapaxes(
        0, 1
    )
    high += _TOUCHING * np.linalg.norm(high.max(axis=0) - low.min(axis=0))
    colors, palette = np.array([legible(shape.color) for shape in shapes]), np.array([*map(legible, BODY_COLORS)])
    hatches, result = np.full(len(shapes), -1), list(shapes)
    for number in np.argsort(-np.linalg.norm(high - low, axis=1), kind="stable").tolist():
        near = (hatches >= 0) & ((low <= high[number]) & (high >= low[number])).all(axis=1)
        hatches[number], color = np.bincount(hatches[near], minlength=len(HATCHES)).argmin(), shapes[number].color
        choices = np.vstack([colors[number], palette])
        contrasts = np.linalg.norm(choices[:, None] - colors[near], axis=2).min(axis=1, initial=np.inf)
        if contrasts[0] < _ALIKE and (best := contrasts.argmax()):
            colors[number], color = choices[best], BODY_COLORS[best - 1]
        result[number] = replace(shapes[number], color=color, hatch=int(hatches[number]))
    return result
