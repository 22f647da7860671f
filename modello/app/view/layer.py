"""Triangles or lines of one look, in pieces that can be drawn one at a time."""

from typing import NamedTuple

import numpy as np
from vtkmodules.vtkCommonDataModel import vtkPlane
from vtkmodules.vtkRenderingCore import vtkActor, vtkPolyDataMapper, vtkProperty

from modello.app.view.polydata import polydata
from modello.app.view.shapes import Array

_PIECE = 15_000


class Batch(NamedTuple):
    actor: vtkActor
    cells: int


class Layer:
    def __init__(
        self, lift: float, plane: vtkPlane, width: float = 0, lit: bool = False, colored: bool = False
    ) -> None:
        """`lift` is how many pixels it lies toward the eye. With a `width` it is of lines."""
        self.lift, self.width, self.visible = lift, width, True
        self._plane, self._lit, self._colored = plane, lit, colored
        self.look = vtkProperty()
        self.look.SetLighting(lit)
        if lit:
            self.look.SetAmbient(0.38)
            self.look.SetDiffuse(0.8)
            self.look.SetSpecular(0.16)
            self.look.SetSpecularPower(28)
        self.pieces: list[Batch] = []

    def fill(self, points: Array, cells: Array, normals: Array | None = None, colors: Array | None = None) -> None:
        self.pieces = []
        for start in range(0, len(cells), _PIECE):
            part, used = cells[start : start + _PIECE], np.zeros(len(points), bool)
            used[part] = True
            kept, numbers = np.flatnonzero(used), np.empty(len(points), np.int64)
            numbers[kept] = np.arange(len(kept))
            extras = (None if values is None else values.take(kept, axis=0) for values in (normals, colors))
            mapper, actor = vtkPolyDataMapper(), vtkActor()
            mapper.SetInputData(polydata(points.take(kept, axis=0), numbers[part], *extras))
            mapper.SetColorModeToDirectScalars()
            mapper.AddClippingPlane(self._plane)
            actor.SetMapper(mapper)
            actor.SetProperty(self.look)
            self.pieces.append(Batch(actor, len(part)))

    def fill_loose(self, cells: Array, colors: Array | None = None) -> None:
        """Fills it with (n, 2, 3) segments or (n, 3, 3) triangles."""
        count, corners, _ = cells.shape
        self.fill(cells.reshape(-1, 3), np.arange(count * corners).reshape(count, corners), colors=colors)

    def specimen(self) -> Batch:
        """An invisible batch, which is drawn once to compile the layer's shader."""
        pieces, corners = self.pieces, 2 if self.width else 3
        normals = np.ones((corners, 3), np.float32) if self._lit else None
        colors = np.zeros((corners, 3), np.uint8) if self._colored else None
        self.fill(np.zeros((corners, 3)), np.arange(corners).reshape(1, -1), normals, colors)
        made, self.pieces = self.pieces[0], pieces
        return made
