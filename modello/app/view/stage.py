"""What VTK draws. The actors are fixed and only their data changes, so that no shader is compiled mid-work."""

from collections.abc import Sequence

import numpy as np
import vtkmodules.vtkRenderingOpenGL2  # noqa: F401  (registers the classes that draw)
from PySide6.QtGui import QColor
from vtkmodules.vtkCommonDataModel import vtkPlane, vtkPolyData
from vtkmodules.vtkRenderingCore import vtkActor, vtkLight, vtkPolyDataMapper, vtkRenderer

from modello.app.theme import Theme
from modello.app.view.camera import Camera, box_corners, grid_step
from modello.app.view.polydata import loose, polydata
from modello.app.view.section import Section
from modello.app.view.shapes import Array, Shapes, strip
from modello.kernel.engine.queries.scene_data import Pick
from modello.kernel.space import Axis, Frame

# Camera-relative position and strength: a key light at the upper left, a fill from the right, and one from the eye.
_LIGHTS = (((-0.55, 0.7, 0.75), 0.58), ((0.9, -0.1, 0.35), 0.14), ((0, 0, 1), 0.28))
MARKS = ("new", "selected", "hover")  # each is drawn over those before it
NO_LINES = np.empty((0, 2, 3))
_GRID_CELLS = 12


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
        self._plane = vtkPlane()
        self._lifts: dict[vtkActor, float] = {}
        self._widths: dict[vtkActor, float] = {}
        self.grid = self._actor(-2, width=1, clipped=False)
        self.surface = self._actor(0)
        self.edges = self._actor(1.5, width=1.3)
        self.cap, self.cap_edges = self._actor(0, clipped=False), self._actor(1.5, width=1.3, clipped=False)
        self.cap.GetProperty().LightingOff()
        self.guides = self._actor(2, width=1.6, clipped=False)
        self.marked_faces = {mark: self._actor(0.3 * rank) for rank, mark in enumerate(MARKS, 1)}
        self.marked_edges = {mark: self._actor(2 + rank, width=3) for rank, mark in enumerate(MARKS, 1)}
        self._bounds = np.array([[-1.0] * 3, [1.0] * 3])
        self._shapes = Shapes()
        self.cut(None)

    def paint(self, theme: Theme) -> None:
        self._theme = theme
        self.renderer.SetBackground(*_rgb(theme.view))
        colors = {self.edges: theme.edge, self.cap_edges: theme.edge, self.cap: theme.cut, self.guides: theme.sketch}
        for mark, face, edge in zip(MARKS, theme.marked_faces, theme.marked_edges, strict=True):
            colors |= {self.marked_faces[mark]: face, self.marked_edges[mark]: edge}
        for actor, color in colors.items():
            actor.GetProperty().SetColor(*_rgb(color))
            actor.GetProperty().SetSpecularColor(1, 1, 1)
        self._lay_grid()

    def show(self, shapes: Shapes, sketches: bool = True) -> None:
        if shapes is not self._shapes:
            self._shapes = shapes
            _fill(self.surface, polydata(shapes.points, shapes.triangles, shapes.normals, shapes.colors))
            _fill(self.edges, loose(shapes.segments))
            self._lay_grid()
        datums = [self.datum_lines(name) for name in shapes.scene.unused]
        _fill(
            self.guides, loose(np.concatenate([NO_LINES, *datums, *(shapes.sketch_lines.values() if sketches else ())]))
        )

    def mark(self, mark: str, shapes: Shapes, picks: Sequence[Pick], lines: Array = NO_LINES) -> None:
        used, triangles = np.unique(shapes.triangles_of(picks), return_inverse=True)
        _fill(self.marked_faces[mark], polydata(shapes.points[used], triangles.reshape(-1, 3), shapes.normals[used]))
        _fill(self.marked_edges[mark], loose(np.concatenate([shapes.segments_of(picks), lines])))

    def cut(self, section: Section | None, outline: Array = NO_LINES, cap: Array | None = None) -> None:
        self._plane.SetOrigin(*(section.origin if section else (0, 0, -1e8)))
        self._plane.SetNormal(*(section.normal if section else (0, 0, 1)))
        _fill(self.cap_edges, loose(outline))
        _fill(self.cap, loose(np.empty((0, 3, 3)) if cap is None else cap))

    def aim(self, camera: Camera, line_scale: float) -> None:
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
        # In a parallel view, moving toward the eye changes only what wins the depth test.
        for actor, pixels in self._lifts.items():
            actor.SetPosition(*(back * pixels / camera.scale))
        for actor, width in self._widths.items():
            heavy = actor is self.edges and not line_scale
            actor.GetProperty().SetLineWidth(1 if heavy else width * (line_scale or 1))
        self.grid.SetVisibility(bool(0.02 < back[2] < 0.999))

    def datum_lines(self, name: str | None) -> Array:
        datum, bounds = self._shapes.scene.datums.get(name or ""), self._shapes.bounds
        middle, reach = (
            (np.zeros(3), 20.0) if bounds is None else (bounds.mean(axis=0), np.ptp(bounds, axis=0).max() * 0.7)
        )
        if isinstance(datum, Axis):
            way = np.array(datum.direction)
            return strip(datum.origin + np.outer((middle - datum.origin) @ way + np.array([-reach, reach]), way))
        if isinstance(datum, Frame):
            axes = np.array([datum.u, datum.v])
            square = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]) * reach
            return strip(datum.origin + (axes @ (middle - datum.origin) + square) @ axes)
        return NO_LINES

    def _lay_grid(self) -> None:
        """A floor under the model that fades into the background, with the X and Y axes coloured."""
        bounds = self._shapes.bounds if self._shapes.bounds is not None else np.array([[-30, -30, 0], [30, 30, 0]])
        step = grid_step(1, max(np.ptp(bounds, axis=0).max(), 1e-2) * 1.1 / _GRID_CELLS)
        middle = (bounds.mean(axis=0)[:2] / step).round()
        marks = np.arange(-_GRID_CELLS, _GRID_CELLS + 1)
        along_x = np.concatenate([strip(np.column_stack([marks, np.full(len(marks), row)])) for row in marks])
        cells = np.concatenate([along_x, along_x[..., ::-1]])
        ink = np.tile(_rgb(self._theme.grid), (len(cells), 2, 1))
        for axis in (0, 1):
            ink[(cells[..., 1 - axis] + middle[1 - axis] == 0).all(axis=1)] = _rgb(self._theme.axes[axis])
        fade = (np.linalg.norm(cells, axis=2, keepdims=True) / _GRID_CELLS).clip(0, 1) ** 1.5
        colors = (255 * (ink * (1 - fade) + fade * _rgb(self._theme.view))).round().astype(np.uint8)
        lines = np.concatenate([(cells + middle) * step, np.full((len(cells), 2, 1), bounds[0][2])], axis=2)
        _fill(self.grid, loose(lines, colors.reshape(-1, 3)))
        spread = np.concatenate([bounds, lines.reshape(-1, 3)])
        self._bounds = np.array([spread.min(axis=0), spread.max(axis=0)])

    def _actor(self, lift: float, width: float = 0, clipped: bool = True) -> vtkActor:
        actor, mapper = vtkActor(), vtkPolyDataMapper()
        mapper.SetColorModeToDirectScalars()
        if clipped:
            mapper.AddClippingPlane(self._plane)
        actor.SetMapper(mapper)
        _fill(actor, vtkPolyData())
        look = actor.GetProperty()
        if width:
            look.LightingOff()
            self._widths[actor] = width
        else:
            look.SetAmbient(0.38)
            look.SetDiffuse(0.8)
            look.SetSpecular(0.16)
            look.SetSpecularPower(28)
        self._lifts[actor] = lift
        self.renderer.AddActor(actor)
        return actor


def _fill(actor: vtkActor, data: vtkPolyData) -> None:
    actor.GetMapper().SetInputData(data)
