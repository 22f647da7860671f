"""One view of a composition: shaded faces, capped sections, edges and marks."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from modello.kernel.base.mesh import Floats, Ints, cut_triangles
from modello.kernel.base.tolerances import EDGE_ON
from modello.kernel.render import raster
from modello.kernel.render.colors import legible, rgb
from modello.kernel.render.composition import HATCHES, Composition
from modello.kernel.render.soup import Soup, cut_lines, soup_of
from modello.kernel.render.views import Camera

_FINE = 2  # samples to the pixel, each way
_INK = rgb("#1c2430")
_THIN = 0.1  # the sine of the angle at which a face is no more than a line
_KEY_LIGHT = np.array([-0.55, -0.58, 0.60])  # from the upper left, so that the three sides of a box all differ
_STEEPEST = 12  # a sunken face that slopes more than this sinks no further
_COARSE = 6  # samples to one of the shadows'
Pixels = NDArray[np.uint32]


@dataclass(frozen=True)
class Anchor:
    """Where a mark's label points."""

    x: float
    y: float
    seen: bool
    edge_on: bool = False  # only its outline is in sight, as of a hole that is looked through


class Painter:
    def __init__(self, composition: Composition) -> None:
        self.composition, self.soup = composition, soup_of(composition)

    def paint(self, camera: Camera) -> tuple[Image.Image, list[Anchor | None]]:
        camera, composition, soup = camera.enlarged(_FINE), self.composition, self.soup
        corners = camera.project(soup.corners[..., :3])
        shown = raster.facing(corners, camera.width, camera.height)
        corners = corners[shown]
        planes = raster.planes_through(corners, corners[..., 2])
        planes[:, 2] += np.minimum(soup.shapes[shown], 10) * 0.01  # of two faces in one place, the later shows
        sinks = soup.sinks[shown] * camera.scale * np.hypot(1, np.hypot(*planes[:, :2].T)).clip(None, _STEEPEST)
        planes[:, 2] -= sinks
        corners[..., 2] -= sinks[:, None]
        light = raster.planes_through(corners, _brightness(soup.corners[shown, :, 3:] @ camera.axes.T))
        cap, capped = _cap(composition, soup, camera)
        buffer = raster.Buffer(corners, np.vstack([planes, *[cap] * len(capped)]), camera.width, camera.height)
        for number, owner in enumerate(capped):
            buffer.cover(camera.project(soup.rims[owner]), len(shown) + number)

        shapes = np.append(soup.shapes[shown], capped).astype(int)
        marks = np.append(soup.marks[shown], [-1] * len(capped)).astype(int)
        colors = np.array([legible(shape.color) for shape in composition.shapes]).reshape(-1, 3)[shapes]
        tints = np.array([rgb(mark.color) for mark in composition.marks]).reshape(-1, 3)
        colors[marks >= 0] = tints[marks[marks >= 0]] * 0.75 + 255 * 0.25
        pixels = _shaded(buffer, light, colors, [HATCHES[composition.shapes[owner].hatch] for owner in capped])
        if composition.hidden_lines:
            self._hidden_lines(pixels, buffer, camera)
        pixels[buffer.contours(shapes)] = _packed(_INK)
        rows, columns, seen = buffer.trace(camera.project(soup.edges))
        _stamp(pixels, rows[seen], columns[seen], _INK, 1)
        for shape in composition.shapes:
            if shape.xray:
                rows, columns, seen = buffer.trace(camera.project(cut_lines(shape.mesh.segments, composition.section)))
                _dashes(pixels, rows[~seen], columns[~seen], rgb(shape.color) * 0.8)
        anchors = [self._mark(number, pixels, buffer, camera, marks) for number in range(len(composition.marks))]
        image = Image.frombuffer("RGBX", (camera.width, camera.height), pixels, "raw", "RGBX", 0, 1)
        return image.reduce(_FINE).convert("RGB"), anchors

    def _hidden_lines(self, pixels: Pixels, buffer: raster.Buffer, camera: Camera) -> None:
        """Edges, and the lines along which a curved face turns away, such as the two sides of a hole."""
        corners = self.soup.corners
        turning = cut_triangles(corners[..., :3], corners[..., 3:] @ camera.axes[2] - EDGE_ON).rims
        lines = camera.project(np.concatenate([self.soup.edges, turning]))
        across, down = abs(lines[:, 1, :2] - lines[:, 0, :2]).T
        for is_steep in (False, True):
            rows, columns, seen = buffer.trace(lines[(down > across) == is_steep])
            _dashes(pixels, rows[~seen], columns[~seen], _INK, is_steep)

    def _is_edge_on(self, number: int, camera: Camera) -> bool:
        """Whether a good part of a mark's faces is."""
        corners = self.soup.corners[self.soup.marks == number]
        areas = np.linalg.norm(np.cross(*(corners[:, n, :3] - corners[:, 0, :3] for n in (1, 2))), axis=1)
        return bool(areas @ (abs(corners[..., 3:] @ camera.axes[2]).max(axis=1) < _THIN) > areas.sum() / 4)

    def _mark(self, number: int, pixels: Pixels, buffer: raster.Buffer, camera: Camera, marks: Ints) -> Anchor | None:
        mark = self.composition.marks[number]
        color = rgb(mark.color)
        guides = buffer.trace(camera.project(mark.guides))[:2]
        _dashes(pixels, *guides, color)
        lines = cut_lines(mark.lines, self.composition.section) if mark.faces else mark.lines
        rows, columns, seen = buffer.trace(camera.project(lines))
        if len(lines) and (lines[:, 0] == lines[:, 1]).all():
            _stamp(pixels, rows, columns, color, 8)
        _dashes(pixels, rows[~seen], columns[~seen], color)
        _stamp(pixels, rows[seen], columns[seen], color * 0.8 if mark.faces else color, 2 if mark.faces else 3)
        if mark.faces:
            tinted = np.append(marks == number, False)[buffer.ids[::2, ::2]]
            if tinted.any():
                rows, columns = np.nonzero(_core(tinted))
                return _anchor(2 * rows, 2 * columns, True)
            if seen.any() and self._is_edge_on(number, camera):
                return _anchor(rows[seen], columns[seen], True, edge_on=True)
        elif seen.any():
            return _anchor(rows[seen], columns[seen], True)
        return _anchor(rows, columns, False) or _anchor(*guides, True)


def _cap(composition: Composition, soup: Soup, camera: Camera) -> tuple[Floats, list[int]]:
    """The section's plane on the screen, and the shapes whose caps face the viewer."""
    if composition.section is None or (normal := camera.axes @ composition.section.normal)[2] < EDGE_ON / 10:
        return np.zeros(3), []
    origin = camera.project(np.array(composition.section.origin))
    return np.array([-normal[0], -normal[1], normal @ origin]) / normal[2], list(soup.rims)


def _brightness(normals: Floats) -> Floats:
    return 0.60 + 0.46 * (normals @ _KEY_LIGHT).clip(0) + 0.16 * normals[..., 2].clip(0)


def _shaded(buffer: raster.Buffer, light: Floats, colors: Floats, hatches: list[tuple[int, int]]) -> Pixels:
    """Planes past the end of `light` are caps, which have these hatches."""
    pixels = np.full(buffer.ids.shape, 0xFFFFFFFF, "<u4")
    covered = buffer.ids >= 0
    if not covered.any():
        return pixels
    window = tuple(slice(*np.flatnonzero(covered.any(axis=axis))[[0, -1]] + [0, 1]) for axis in (1, 0))
    ids = buffer.ids[window].astype(np.intp)
    y, x = (axis.astype(np.float32) for axis in np.ogrid[window])
    a, b, c = np.vstack([light, np.zeros((len(colors) - len(light) + 1, 3))]).astype(np.float32).T
    level = a[ids] * x + b[ids] * y + c[ids]
    level *= _daylight(buffer.z[window])
    if len(colors) > len(light):
        rows, columns = np.nonzero(ids >= len(light))
        slant, spacing = np.array(hatches)[ids[rows, columns] - len(light)].T
        level[rows, columns] = np.where((columns - slant * rows) % spacing < 2 + abs(slant), 0.42, 1.1)
    # Every colour at every level is worked out once, and the pixels look it up.
    palette, entries = np.unique(_packed(colors), return_inverse=True)
    ramps = palette.view(np.uint8).reshape(-1, 1, 4)[..., :3] * (np.arange(256) / 200)[:, None]
    table = np.append(_packed(ramps).ravel(), np.full(256, 0xFFFFFFFF, "<u4"))
    starts = np.append(entries, len(palette)) * 256
    pixels[window] = table[starts[ids] + (level * 200).clip(0, 255).astype(np.uint8)]
    return pixels


def _daylight(heights: NDArray[np.float32]) -> NDArray[np.float32]:
    """Darkens what is deep or hemmed in, which is what tells a pocket from a boss when both face the viewer."""
    z = heights[::_COARSE, ::_COARSE]
    solid, reach = z > -1e8, 12
    if not solid.any():
        return np.ones_like(heights)
    padded, shadow = np.pad(z, reach, constant_values=-1e9), np.zeros_like(z)

    def shifted(down: int, right: int) -> NDArray[np.float32]:
        return padded[reach + down : reach + down + z.shape[0], reach + right : reach + right + z.shape[1]]

    for step in range(20):
        radius, turn = 1 + (reach - 1) * step / 19, step * 2.4
        down, right = round(radius * np.sin(turn)), round(radius * np.cos(turn))
        # Opposite neighbours are taken together, so that a slope casts no shadow on itself.
        shadow += (((shifted(down, right) + shifted(-down, -right)) / 2 - z) / (radius * _COARSE)).clip(0, 1)
    depth = (z[solid].max() - z) / max(np.ptp(z[solid]), 0.25 * max(heights.shape))
    level = np.where(solid, (1 - 0.018 * shadow) * (1 - 0.2 * depth.clip(0, 1)), 0.9)
    coarse = Image.fromarray((level * 255).astype(np.uint8)).filter(ImageFilter.BoxBlur(0.6))
    fine = coarse.resize((z.shape[1] * _COARSE, z.shape[0] * _COARSE), Image.Resampling.BILINEAR)
    return np.asarray(fine)[: heights.shape[0], : heights.shape[1]] * np.float32(1 / 255)


def _packed(colors: Floats) -> Pixels:
    channels = colors.clip(0, 255).astype("<u4")
    return channels[..., 0] | channels[..., 1] << 8 | channels[..., 2] << 16 | np.uint32(0xFF000000)


def _stamp(pixels: Pixels, rows: Ints, columns: Ints, color: Floats, radius: int) -> None:
    ink, (height, width) = _packed(color), pixels.shape
    for down in range(1 - radius, radius + 1):
        for right in range(1 - radius, radius + 1):
            if (down - 0.5) ** 2 + (right - 0.5) ** 2 <= radius**2:
                pixels[(rows + down).clip(0, height - 1), (columns + right).clip(0, width - 1)] = ink


def _dashes(pixels: Pixels, rows: Ints, columns: Ints, color: Floats, steep: bool | None = None) -> None:
    # By place and not by length along the line, so that lines which coincide do not fill each other's gaps.
    is_steep = abs(np.roll(rows, 4) - rows) > abs(np.roll(columns, 4) - columns) if steep is None else steep
    on = np.where(is_steep, rows, columns) % 18 < 11
    _stamp(pixels, rows[on], columns[on], color, 1)


def _core(region: raster.Mask) -> raster.Mask:
    """The part of a region that is well inside it."""
    for _ in range(8):
        inner = region.copy()
        for axis in (0, 1):
            inner &= np.roll(region, 1, axis) & np.roll(region, -1, axis)
        if not inner.any():
            break
        region = inner
    return region


def _anchor(rows: Ints, columns: Ints, seen: bool, edge_on: bool = False) -> Anchor | None:
    if not len(rows):
        return None
    middle = np.argmin((rows - rows.mean()) ** 2 + (columns - columns.mean()) ** 2)
    return Anchor(columns[middle] / _FINE, rows[middle] / _FINE, seen, edge_on)
