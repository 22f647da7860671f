"""How figures lie to a rectangle: the page, or a frame that clips them."""

import math
from collections import Counter
from collections.abc import Sequence

from modello.kernel.exchange.figures.figures_in import Color, Placed, is_light
from modello.kernel.planar.curves import Curve, Segment, Spline
from modello.kernel.planar.points import Bounds, BoxTree, bounds_of, united
from modello.kernel.planar.projection import swept_area

_ROUNDING = 2e-4  # of a frame: how far what is meant to fit it may stick out


def on_page(figures: list[Placed], page: Bounds, left_out: Counter[str], remarks: Counter[str]) -> list[Placed]:
    """Without the scraps beside the page. What reaches onto it stays whole, with all that it touches."""
    boxes = [bounds_of_all(placed.curves) for placed in figures]
    tree = BoxTree(boxes)
    reached = list(tree.meeting(page, 0))
    kept = set(reached)
    beyond = [i for i in reached if not holds(page, figures[i].curves)]
    remarks.update("reaching past the page" for i in beyond if not figures[i].clips)
    for i in beyond:
        beyond += (more := set(tree.meeting(boxes[i])) - kept)
        kept |= more
    left_out.update(["off the page"] * (len(figures) - len(kept)) * bool(kept))
    return [figures[i] for i in sorted(kept)] or figures


def without_background(
    figures: list[Placed], page: Bounds, left_out: Counter[str]
) -> tuple[list[Placed], Color | None]:
    """With its colour, if it has one."""
    paper = None
    corners = [Segment("", page[:2], page[2:])]
    for number, placed in enumerate(figures[:-1]):
        paint, curves = placed.figure.paint, placed.curves
        is_blank = paint.fill is not None and paint.stroke is None and is_light(paint.fill)
        if not (paint.is_backdrop or (is_blank and fills_its_box(curves) and holds(bounds_of_all(curves), corners))):
            return figures[number:], paper
        left_out["background"] += 1
        paper = paint.fill or paper
    return figures[-1:], paper


def bounds_of_all(curves: Sequence[Curve]) -> Bounds:
    return united(curve.bounds for curve in curves)


def holds(frame: Bounds, curves: Sequence[Curve]) -> bool:
    slack = _ROUNDING * diagonal(frame)

    def is_inside(box: Bounds) -> bool:
        return max(frame[0] - box[0], frame[1] - box[1], box[2] - frame[2], box[3] - frame[3]) <= slack

    # A spline's own bounds are those of its poles, which may lie well outside it.
    return all(is_inside(c.bounds) or (isinstance(c, Spline) and is_inside(bounds_of(c.points()))) for c in curves)


def fills_its_box(curves: Sequence[Curve]) -> bool:
    if len(curves) > 8 or not all(isinstance(curve, Segment) for curve in curves):
        return False
    left, bottom, right, top = bounds_of_all(curves)
    area = abs(sum(swept_area(curve, curves[0].start) for curve in curves))
    return math.isclose(area, (right - left) * (top - bottom), rel_tol=1e-6)


def diagonal(box: Bounds) -> float:
    return math.dist(box[:2], box[2:])
