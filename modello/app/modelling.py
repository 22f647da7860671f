"""What the view shows and what a click means: the selection, or the one form that is open."""

from collections.abc import Callable, Collection
from functools import partial

from PySide6.QtCore import QObject, Signal

from modello.app.forms import offers
from modello.app.forms.task import Task
from modello.app.selection import Selection
from modello.app.sketcher.canvas import Canvas
from modello.app.sketcher.panel import SketchPanel
from modello.app.sketcher.sketcher import HELD, Sketcher
from modello.app.view.camera import OrbitCamera
from modello.app.view.picking import KINDS, Hit
from modello.app.view.viewport import Viewport
from modello.kernel.base.errors import Json, ModelloError
from modello.kernel.document.log import Entry
from modello.kernel.features.registry import commands
from modello.kernel.features.sketch.sketch_create import CreateSketch


class Modelling(QObject):
    task_changed = Signal()
    told = Signal(str)

    def __init__(self, selection: Selection, viewport: Viewport) -> None:
        super().__init__(selection)
        self.selection, self.viewport = selection, viewport
        self.scenery, self.session = selection.scenery, selection.session
        self.task: Task | None = None
        self.canvas: Canvas | None = None
        self._next: Callable[[], object] | None = None  # what waits for the open sketch to be committed
        self._cameras: dict[str, OrbitCamera] = {}
        self._handle = ""
        self._framed = False  # whether the camera has been aimed at this document's model
        self._camera_before_sketch = viewport.camera
        self.session.switched.connect(self._switched)
        self.scenery.changed.connect(self._show)
        selection.changed.connect(self._mark)
        viewport.clicked.connect(self._clicked)
        viewport.double_clicked.connect(self._double_clicked)

    def when_free(self, action: Callable[[], object]) -> None:
        """An untouched form gives way, a sketch is finished first, and other typing is never thrown away."""
        if self.task and not self.task.touched:
            self.task.close()
        if self.task is None:
            action()
        elif self.canvas or self.task.committing:
            self._next = action
            self.task.commit()
        else:
            self.told.emit(f"First finish or cancel the open {self.task.form.title.text().lower()}.")

    def start(self, command: str, given: Json | None = None) -> None:
        # It waits its turn, so that what was selected a moment ago has its name.
        self.when_free(partial(self.session.after, partial(self._open, command, None, given or {})))

    def edit(self, id: str) -> None:
        def open_entry() -> None:
            if entry := self.session.log.entries.get(id):
                self._open(entry.command, entry, {})

        self.when_free(open_entry)

    def offer(self, kinds: Collection[str], name: str) -> None:
        if self.task:
            self.task.picks.offer(name, kinds)

    def escape(self) -> None:
        if self.task is None:
            self.selection.clear()
            self.viewport.point_at(None)
        elif not (self.canvas and (self.canvas.escape() or self.task.touched)):  # a stray Esc must not lose a sketch
            self.task.close()

    def travel(self, backwards: bool) -> None:
        if self.canvas:
            self.canvas.use(self.canvas.tool)
            self.canvas.sketcher.travel(backwards)
        else:
            self.session.call("undo" if backwards else "redo")

    def _open(self, command: str, entry: Entry | None, given: Json) -> None:
        if self.task or self.session.document is None:
            return
        if command not in commands():
            self.session.lane.failed.emit(ModelloError("unknown_command", f"This version has no command {command}."))
            return
        sketching = command == CreateSketch.command
        task = self.task = Task(self.scenery, self.viewport, command, entry, HELD if sketching else ())
        task.finished.connect(self._finished)
        task.previewed.connect(self._previewed)
        if sketching:
            self._camera_before_sketch = self.viewport.destination
            self.canvas = Canvas(Sketcher(task))
            task.form.extras.addWidget(SketchPanel(self.canvas))
        scene, selection = self.scenery.shapes.scene, self.selection
        values = {} if entry else offers.starting_values(task.form, scene, selection.described, selection.feature)
        self.task_changed.emit()
        self.viewport.mark("selected", self.scenery.shapes, [])
        task.begin(values | given)

    def _finished(self, made: str | None) -> None:
        assert self.task
        task, sketched, following = self.task, self.canvas, self._next
        self.task = self.canvas = self._next = self.viewport.canvas = None
        self.task_changed.emit()
        task.form.deleteLater()
        task.deleteLater()
        self.viewport.kinds = KINDS
        self.viewport.mark("new", self.scenery.shapes, [])
        if sketched:
            self.viewport.fly_to(self._camera_before_sketch)
        if made:
            self.selection.clear()
        if made and task.preview and not sketched:
            self.viewport.display(task.preview, self.scenery.shapes)  # until the same model arrives as the scene
            self.session.after(self._show)
        else:
            self._show()
        if made and following:
            self.session.after(following)

    def _previewed(self) -> None:
        if self.task and not self.task.committing:
            self._next = None  # the commit that it waited for was refused
        self._keep_in_view()

    def _switched(self) -> None:
        assert self.session.document
        if self.task:
            self.task.close()
        if self._framed:
            self._cameras[self._handle] = self.viewport.destination
        self._handle = self.session.document.record.handle
        self._framed = self.viewport.moved_by_hand = self._handle in self._cameras
        self.viewport.set_camera(
            self._cameras.get(self._handle) or OrbitCamera(size=self.viewport.camera.size).fitted(None)
        )

    def _show(self) -> None:
        if self.task is None:
            self.viewport.display(self.scenery.shapes)
            self._keep_in_view()
            self._mark()

    def _keep_in_view(self) -> None:
        """Follows a growing model, until the person has moved the camera."""
        bounds, camera = self.viewport.shown.bounds, self.viewport.destination
        if bounds is None or self.canvas:
            return
        if not self._framed:
            self._framed = True
            self.viewport.set_camera(camera.fitted(bounds))
        elif not self.viewport.moved_by_hand and (
            not camera.frames(bounds) or (self.task is None and camera.fitted(bounds).scale > 3 * camera.scale)
        ):
            self.viewport.fit()

    def _mark(self) -> None:
        if self.task is None:
            self.viewport.mark("selected", self.scenery.shapes, self.selection.picks, self.selection.feature)

    def _clicked(self, hit: Hit | None, adds: bool) -> None:
        if self.task:
            self.task.picks.click(hit)
        elif hit and adds:
            self.selection.toggle(hit.pick)
        elif not adds:
            self.viewport.point_at(None)
            self.selection.set([hit.pick] if hit else [])

    def _double_clicked(self, hit: Hit | None) -> None:
        if hit and self.task is None and (maker := self.scenery.shapes.maker(hit.pick)):
            self.edit(maker)
