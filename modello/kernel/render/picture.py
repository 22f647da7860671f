"""Lays several views of a composition out on one PNG."""

import io
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image, ImageDraw

from modello.kernel.base.mesh import Floats, box_corners
from modello.kernel.base.space import Box
from modello.kernel.base.tolerances import EDGE_ON, PARALLEL
from modello.kernel.render import lettering
from modello.kernel.render.composition import Composition, View
from modello.kernel.render.shading import Painter
from modello.kernel.render.views import STANDARD, Camera, screen_axes

_LAYOUTS = {1: (1, 1000, 760), 2: (2, 660, 600), 3: (2, 600, 450), 4: (2, 600, 450), 5: (3, 480, 420), 6: (3, 480, 420)}
_HEADER = 34
_MOST_BYTES = 600_000  # a third more once it is base64


@dataclass(frozen=True)
class Picture:
    png: bytes
    seen: frozenset[int]  # the marks that are in sight in some view
    edge_on: frozenset[int]  # those of them that show only as an outline


def draw(composition: Composition, views: Sequence[View] = STANDARD) -> Picture:
    columns, width, height = _LAYOUTS[len(views)]
    painter = Painter(composition)
    cameras = _cameras(painter, views, width, height)
    with ThreadPoolExecutor(2) as pool:
        panels = list(pool.map(painter.paint, cameras))
    sightings = [(n, a.edge_on) for _, anchors in panels for n, a in enumerate(anchors) if a and a.seen]
    seen = frozenset(n for n, _ in sightings)
    edge_on = seen - {n for n, is_edge_on in sightings if not is_edge_on}
    labelled = set(seen)  # a mark that is hidden in every view is labelled once

    image = Image.new("RGB", (columns * width, _HEADER + -(-len(views) // columns) * height), "white")
    lettering.header(image, composition.title, composition.shapes)
    for index, (view, camera, (panel, anchors)) in enumerate(zip(views, cameras, panels, strict=True)):
        pen, name = ImageDraw.Draw(panel), lettering.fitted(view.name, width / 2)
        pen.text((12, 8), name, lettering.INK, lettering.font(15, True), stroke_width=2, stroke_fill="white")
        written = [(0, 0, 20 + lettering.font(15, True).getlength(name), 28), lettering.axes(panel, camera)]
        if composition.focus:
            written.append(lettering.scale_bar(panel, camera))
        elif composition.box:
            written += lettering.dimensions(panel, camera, composition.box)
        pointed = {
            n: anchor
            for n, anchor in enumerate(anchors)
            if anchor
            and composition.marks[n].label
            and (n not in labelled or (anchor.seen and anchor.edge_on <= (n in edge_on)))
        }
        lettering.labels(panel, [(composition.marks[n], anchor) for n, anchor in pointed.items()], written)
        labelled |= pointed.keys()
        pen.rectangle([-1, 0, width - 1, height], outline="#d0d5dc")
        image.paste(panel, (index % columns * width, _HEADER + index // columns * height))
    png = _png(image)
    return Picture(png if len(png) < _MOST_BYTES else _png(image.quantize(64)), seen, edge_on)


def closest_span(box: Box, views: Sequence[View]) -> float:
    """How many mm of a box fill the closest view, from corner to corner."""
    spans = {view: float(np.hypot(*abs(screen_axes(view)[:2]) @ box.size)) for view in views}
    shared = max((span for view, span in spans.items() if _is_square(view)), default=0)
    return min(shared if _is_square(view) else span for view, span in spans.items())


def _is_square(view: View) -> bool:
    return max(map(abs, view.eye)) > 1 - PARALLEL


def _png(image: Image.Image) -> bytes:
    stream = io.BytesIO()
    image.save(stream, "PNG", compress_level=2)
    return stream.getvalue()


def _framed(painter: Painter, whole: bool) -> Floats:
    """The points that must be in the picture. Unless `whole`, what a section removes needs no room."""
    composition = painter.composition
    if composition.focus:
        return box_corners([composition.focus.low, composition.focus.high])
    parts = [shape.mesh.points for shape in composition.shapes]
    if composition.section and not whole:
        parts = [painter.soup.corners[..., :3].reshape(-1, 3)]
    parts += [lines.reshape(-1, 3) for mark in composition.marks for lines in (mark.lines, mark.guides)]
    points = np.concatenate([np.empty((0, 3)), *parts])
    return points if len(points) else np.zeros((1, 3))


def _cameras(painter: Painter, views: Sequence[View], width: int, height: int) -> list[Camera]:
    """The views along an axis share one scale, as on a drawing."""
    cameras, square = [], list(map(_is_square, views))
    for view, is_square in zip(views, square, strict=True):
        axes = screen_axes(view)
        spread = axes @ _framed(painter, whole=is_square).T
        low, high = spread.min(axis=1), spread.max(axis=1)
        space = np.array([width - 130, height - 100] if is_square else [width - 90, height - 50])
        scale = float((space / np.maximum((high - low)[:2], EDGE_ON * (high - low).max() or 1.0)).min())
        cameras.append(
            Camera(axes, (low + high) / 2 @ axes, scale * (0.7 if painter.composition.focus else 1), width, height)
        )
    shared = min((camera.scale for camera, is_square in zip(cameras, square, strict=True) if is_square), default=1.0)
    return [replace(c, scale=shared) if is_square else c for c, is_square in zip(cameras, square, strict=True)]
