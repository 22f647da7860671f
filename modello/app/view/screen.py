"""The OpenGL widget that shows the stage."""

from PySide6.QtCore import Qt
from pyvistaqt.rwi import QVTKRenderWindowInteractor

from modello.app.view.camera import Camera
from modello.app.view.stage import Stage


class Screen(QVTKRenderWindowInteractor):
    def __init__(self) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)  # the viewport moves the camera, not VTK
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.stage = Stage()
        self.frames = 0
        self._camera = Camera()
        self.GetRenderWindow().AddRenderer(self.stage.renderer)
        self.GetRenderWindow().SetMultiSamples(4)

    def show_from(self, camera: Camera) -> None:
        self._camera = camera
        self.update()

    def paintGL(self) -> None:
        self.stage.aim(self._camera, self.devicePixelRatioF())
        super().paintGL()
        self.frames += 1
