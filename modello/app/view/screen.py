"""The OpenGL widget that shows the stage.

Without a graphics card, as in a virtual machine, a large model's frame takes longer than the window may stall. It is
then drawn in slices, with the window's events handled between them, and shown when it is whole.
"""

import re

from PySide6.QtCore import Qt, QTimer
from pyvistaqt.rwi import QVTKRenderWindowInteractor

from modello.app.view.camera import OrbitCamera
from modello.app.view.layer import Batch
from modello.app.view.stage import Stage

_SOFTWARE = re.compile(r"llvmpipe|softpipe|SwiftShader|Basic Render|Software Renderer", re.IGNORECASE)
_SLICE = 16_000  # triangles and segments that software draws in about 15 ms
_GL_RENDERER, _GL_LINE_SMOOTH = 0x1F01, 0x0B20


class Screen(QVTKRenderWindowInteractor):
    def __init__(self) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)  # the viewport moves the camera, not VTK
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.stage = Stage()
        self._camera, self._stale, self._in_software = OrbitCamera(), True, False
        self._slices: list[list[Batch]] = []  # what is left of the frame that is being drawn
        self._next = QTimer(self, singleShot=True, interval=1)
        self._next.timeout.connect(self._go_on)
        self._window = self.GetRenderWindow()
        self._window.AddRenderer(self.stage.renderer)
        self._window.AddObserver("StartEvent", self._prepare)

    @property
    def is_current(self) -> bool:
        return not (self._stale or self._slices)

    def show_from(self, camera: OrbitCamera) -> None:
        """A frame that is under way is finished first, or a moving camera would never let one end."""
        self._camera, self._stale = camera, True
        if not (self._in_software and self.stage.cells > _SLICE):
            self.update()
        elif not self._next.isActive():
            self._next.start()  # a repaint now would only show the last frame again

    def initializeGL(self) -> None:
        super().initializeGL()
        self._in_software = bool(_SOFTWARE.search(str(self.context().functions().glGetString(_GL_RENDERER))))
        # In software, multisampling makes a frame four times as slow, and smooth lines look nearly as good.
        self._window.SetMultiSamples(0 if self._in_software else 8)
        if self._in_software:
            self.context().functions().glEnable(_GL_LINE_SMOOTH)
            # VTK makes wider lines of triangles, which are slow and not smoothed.
            self.stage.edges.width = self.stage.cap_edges.width = 1

    def resizeGL(self, width: int, height: int) -> None:
        self._slices = []
        super().resizeGL(width, height)

    def _prepare(self, *_: object) -> None:
        begins = not self._slices
        if begins:
            self._stale = False
            pieces = self.stage.arrange(self._camera, self.devicePixelRatioF())
            self._slices = _sliced(pieces) if self._in_software else [pieces]
        self.stage.expose(self._slices.pop(0), erase=begins)
        self._window.SetSwapBuffers(not self._slices)
        if self._slices or self._stale:
            self._next.start()

    def _go_on(self) -> None:
        if not self.is_current and self.isVisible():
            self._window.Render()
            self._window.WaitForCompletion()  # else the last slice would wait for them all


def _sliced(pieces: list[Batch]) -> list[list[Batch]]:
    slices: list[list[Batch]] = [[]]
    for piece in pieces:
        if slices[-1] and sum(other.cells for other in slices[-1]) + piece.cells > _SLICE:
            slices.append([])
        slices[-1].append(piece)
    return slices
