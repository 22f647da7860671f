"""What VTK draws: the model, its edges, the marks on it, and the floor."""

from collections.abc import Sequence
from typing import Literal, get_args

import numpy as np
import vtkmodules.vtkRenderingOpenGL2  # noqa: F401  (registers the classes that draw)
from PySide6.QtGui import QColor
from vtkmodules.vtkCommonDataModel import vtkPlane
from vtkmodules.vtkRenderingCore import vtkLight, vtkRenderer

from modello.app.theme import Theme
from modello.app.view.camera import OrbitCamera, grid_step
from modello.app.view.clip_plane import ClipPlane
from modello.app.view.layer import Batch, Layer
from modello.app.view.shapes import Array, Shapes
from modello.kernel.base.mesh import box_corners, segments_of
from modello.kernel.base.space import Axis, Frame
from modello.kernel.protocol.scene import Pick

# Camera-relative position and strength: a key light at the upper left, a fill from the right, and one from the eye.
_LIGHTS = (((-0.55, 0.7, 0.75), 0.58), ((0.9, -0.1, 0.35), 0.14), ((0, 0, 1), 0.28))
Marking = Literal["new", "selected", "hover"]  # each is drawn over those before it
MARKS = get_args(Marking)
NO_LINES = np.empty((0, 2, 3))
_GRID_CELLS = 12
_LEAST_FLOOR = 0.01  # mm
_FAR_BELOW = (0, 0, -1e8)


def _rgb(color: str) -> tuple[float, float, float]:
    shade = QColor(color)
    return shade.redF(), shade.greenF(), shade.blueF()


class Stage:
    def __init__(self) -> None:
        self.renderer = vtkRenderer()
        self.renderer.AutomaticLightCreationOff()
        self.renderer.GetActiveCamera().ParallelProjectionOn()
        for position, strength in _LIGHTS:
            light = vtkLight()
            light.SetLightTypeToCameraLight()
            light.SetPosition(*position)
            light.SetIntensity(strength)
            self.renderer.AddLight(light)
        self._plane, uncut = vtkPlane(), vtkPlane()  # with a plane each, cut and uncut layers share their shaders
        uncut.SetOrigin(*_FAR_BELOW)
        self.grid = Layer(-2, uncut, width=1, colored=True)
        self.surface = Layer(0, self._plane, lit=True, colored=True)
        self.edges = Layer(1.5, self._plane, width=1.3)
        self.cap, self.cap_edges = Layer(0, uncut), Layer(1.5, uncut, width=1.3)
        self.guides = Layer(2, uncut, width=1.6)
        self.marked_faces = {mark: Layer(0.3 * rank, self._plane, lit=True) for rank, mark in enumerate(MARKS, 1)}
        self.marked_edges = {mark: Layer(2 + rank, self._plane, width=3) for rank, mark in enumerate(MARKS, 1)}
        faces = self.surface, self.cap, *self.marked_faces.values()
        # Lines come last, so that their soft rims blend with the faces.
        self._layers = [*faces, self.grid, self.edges, self.cap_edges, self.guides, *self.marked_edges.values()]
        self._specimens = [layer.specimen() for layer in self._layers]
        self._staged: set[Batch] = set()
        self._bounds = np.array([[-1.0] * 3, [1.0] * 3])
        self._shapes = Shapes()
        self.cut(None)

    @property
    def cells(self) -> int:
        return sum(piece.cells for layer in self._layers if layer.visible for piece in layer.pieces)

    def paint(self, theme: Theme) -> None:
        self._theme = theme
        self.renderer.SetBackground(*_rgb(theme.view))
        colors = {self.edges: theme.edge, self.cap_edges: theme.edge, self.cap: theme.cut, self.guides: theme.sketch}
        for mark, face, edge in zip(MARKS, theme.marked_faces, theme.marked_edges, strict=True):
            colors |= {self.marked_faces[mark]: face, self.marked_edges[mark]: edge}
        for layer, color in colors.items():
            layer.look.SetColor(*_rgb(color))
            layer.look.SetSpecularColor(1, 1, 1)
        self._lay_grid()

    def show(self, shapes: Shapes, sketches: bool = True) -> None:
        if shapes is not self._shapes:
            self._shapes = shapes
            self.surface.fill(shapes.points, shapes.triangles, shapes.normals, shapes.colors)
            self.edges.fill_loose(shapes.segments)
            self._lay_grid()
        datums = [self.datum_lines(name) for name in shapes.scene.unused]
        self.guides.fill_loose(np.concatenate([NO_LINES, *datums, *(shapes.sketch_lines.values() if sketches else ())]))

    def mark(self, mark: Marking, shapes: Shapes, picks: Sequence[Pick], lines: Array = NO_LINES) -> None:
        self.marked_faces[mark].fill(shapes.points, shapes.triangles_of(picks), shapes.normals)
        self.marked_edges[mark].fill_loose(np.concatenate([shapes.segments_of(picks), lines]))

    def cut(self, section: ClipPlane | None, outline: Array = NO_LINES, cap: Array | None = None) -> None:
        self._plane.SetOrigin(*(section.origin if section else _FAR_BELOW))
        self._plane.SetNormal(*(section.normal if section else (0, 0, 1)))
        self.cap_edges.fill_loose(outline)
        self.cap.fill_loose(np.empty((0, 3, 3)) if cap is None else cap)

    def arrange(self, camera: OrbitCamera, pixel_ratio: float) -> list[Batch]:
        """Sets up a frame, and returns what it has to draw."""
        back = camera.axes[2]
        depths = (box_corners(self._bounds) - camera.center) @ back
        margin = np.ptp(depths) * 0.5 + 20 / camera.scale
        distance = max(depths.max(), 0) + 2 * margin
        eye = self.renderer.GetActiveCamera()
        eye.SetPosition(*(camera.center + back * distance))
        eye.SetFocalPoint(*camera.center)
        eye.SetViewUp(*camera.axes[1])
        eye.SetParallelScale(camera.size[1] / 2 / camera.scale)
        eye.SetClippingRange(distance - depths.max() - margin, distance - depths.min() + margin)
        self.grid.visible = bool(0.02 < back[2] < 0.999)
        pieces, self._specimens = self._specimens, []  # the first frame compiles every shader, so no later one stalls
        for layer in self._layers:
            layer.look.SetLineWidth(layer.width * pixel_ratio or 1)
            for piece in layer.pieces if layer.visible else ():
                # In a parallel view, moving toward the eye changes only what wins the depth test.
                piece.actor.SetPosition(*(back * layer.lift / camera.scale))
                pieces.append(piece)
        for piece in self._staged.difference(pieces):
            self.renderer.RemoveActor(piece.actor)
        # Removing an actor through the renderer would free its buffers, so the order is set in the list itself.
        self.renderer.GetViewProps().RemoveAllItems()
        for piece in pieces:
            self.renderer.AddActor(piece.actor)
        self._staged = set(pieces)
        return pieces

    def expose(self, pieces: Sequence[Batch], erase: bool) -> None:
        """The next render draws only these."""
        self.renderer.SetErase(erase)
        for piece in self._staged:
            piece.actor.SetVisibility(piece in pieces)

    def datum_lines(self, name: str | None) -> Array:
        datum, bounds = self._shapes.scene.datums.get(name or ""), self._shapes.bounds
        middle, reach = (
            (np.zeros(3), 20.0) if bounds is None else (bounds.mean(axis=0), np.ptp(bounds, axis=0).max() * 0.7)
        )
        if isinstance(datum, Axis):
            along = np.array(datum.direction)
            return segments_of(
                np.array(datum.origin) + np.outer((middle - datum.origin) @ along + np.array([-reach, reach]), along)
            )
        if isinstance(datum, Frame):
            axes = np.array([datum.u, datum.v])
            square = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]) * reach
            return segments_of(np.array(datum.origin) + (axes @ (middle - datum.origin) + square) @ axes)
        return NO_LINES

    def _lay_grid(self) -> None:
        """A floor under the model that fades into the background, with the X and Y axes coloured."""
        bounds = self._shapes.bounds if self._shapes.bounds is not None else np.array([[-30, -30, 0], [30, 30, 0]])
        step = grid_step(1, max(np.ptp(bounds, axis=0).max(), _LEAST_FLOOR) * 1.1 / _GRID_CELLS)
        middle = (bounds.mean(axis=0)[:2] / step).round()
        marks = np.arange(-_GRID_CELLS, _GRID_CELLS + 1)
        along_x = np.concatenate([segments_of(np.column_stack([marks, np.full(len(marks), row)])) for row in marks])
        cells = np.concatenate([along_x, along_x[..., ::-1]])
        ink = np.tile(_rgb(self._theme.grid), (len(cells), 2, 1))
        for axis in (0, 1):
            ink[(cells[..., 1 - axis] + middle[1 - axis] == 0).all(axis=1)] = _rgb(self._theme.axes[axis])
        fade = (np.linalg.norm(cells, axis=2, keepdims=True) / _GRID_CELLS).clip(0, 1) ** 1.5
        colors = (255 * (ink * (1 - fade) + fade * _rgb(self._theme.view))).round().astype(np.uint8)
        lines = np.concatenate([(cells + middle) * step, np.full((len(cells), 2, 1), bounds[0][2])], axis=2)
        self.grid.fill_loose(lines, colors.reshape(-1, 3))
        spread = np.concatenate([bounds, lines.reshape(-1, 3)])
        self._bounds = np.array([spread.min(axis=0), spread.max(axis=0)])
