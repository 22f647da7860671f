"""A sketch under edit: its drawing, its own undo, and its solution. The form holds the result."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import cast

from PySide6.QtCore import QObject, Signal

from modello.app.forms.editors import Held
from modello.app.forms.task import Task
from modello.app.sketcher.drawing import Drawing, owner
from modello.app.sketcher.layout import Layout, lay_out
from modello.app.view.camera import axes_from
from modello.kernel.base.errors import Json, ModelloError
from modello.kernel.base.space import Frame
from modello.kernel.protocol.queries import ScenePlaneQuery
from modello.kernel.sketch.ids import with_ids
from modello.kernel.sketch.succession import stored_choices

HELD = ("entities", "constraints")


class Sketcher(QObject):
    changed = Signal()
    placed = Signal()  # it has a plane, or another one

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self.task, self.viewport = task, task.viewport
        self.frame: Frame | None = None
        self.drawing, self.layout = Drawing(), Layout()
        self.chosen: list[str | int] = []  # names of curves and points, and numbers of constraints
        self.refusal = ""  # why the last thing tried was not done
        self.undone: list[Drawing] = []
        self.done: list[Drawing] = []
        self._retired: set[str] = set()
        self._last_ids = stored_choices(task.entry.choices if task.entry else {}).last_ids
        self._plane: Json | None = None
        self._fields = [cast(Held, task.form.fields[name]) for name in HELD]
        task.shows_preview = False
        for held in self._fields:
            held.replaced.connect(self._load)
        task.form.edited.connect(self._find_plane)
        task.previewed.connect(self._previewed)
        self._load()

    def new_id(self, type: str) -> str:
        return self.drawing.new_id(type, self._retired, self._last_ids)

    @property
    def current(self) -> Drawing:
        """The drawing as it is seen, with solved positions written in."""
        return self.drawing.with_fields(self.layout.fields) if self.layout.drawing is self.drawing else self.drawing

    def edit(self, drawing: Drawing, continued: bool = False) -> None:
        """A `continued` edit, such as a drag's, is undone with the one before."""
        if not continued:
            self.done.append(self.drawing)
        self.undone.clear()
        self._write(drawing)

    def travel(self, backwards: bool) -> None:
        source, target = (self.done, self.undone) if backwards else (self.undone, self.done)
        if source:
            target.append(self.drawing)
            self.chosen = []
            self._write(source.pop())

    def choose(self, items: Sequence[str | int]) -> None:
        self.chosen, self.refusal = list(items), ""
        self.changed.emit()

    @property
    def chosen_names(self) -> list[str]:
        return [item for item in self.chosen if isinstance(item, str)]

    def erase(self) -> None:
        if self.chosen:
            drawing, self.chosen = self.current.without(self.chosen), []
            self.edit(drawing)

    def toggle_construction(self) -> None:
        drawing = self.current
        for id in set(map(owner, self.chosen_names)):
            if entity := drawing.entity(id):
                flipped = {name: value for name, value in entity.items() if name != "construction"}
                drawing = drawing.with_entity(
                    id, flipped | ({} if entity.get("construction") else {"construction": True})
                )
        if self.chosen_names:
            self.edit(drawing)

    def relate(self, type: str) -> None:
        """Constrains what is chosen. A constraint that does not suit it is refused, and a conflict is shown."""
        if not (self.chosen_names and self.frame):
            self.refuse(f"First click the curves or points that should be {type}.")
            return
        before, drawing = self.drawing, self.current.adding(constraints=[{"type": type, "on": self.chosen_names}])

        def tried(layout: Layout) -> None:
            if layout.error and layout.error.code != "constraint_conflict":
                self.refuse(layout.error.message)
            elif self.drawing is before:
                self.chosen = []
                self.edit(drawing)

        work = self._laying(drawing, self.frame)
        self.viewport.lane.submit(lambda _: work(), self.task.if_open(tried), self.task.if_open(self._failed))

    def refuse(self, reason: str) -> None:
        self.refusal = reason
        self.changed.emit()

    def face_plane(self) -> None:
        if frame := self.frame:
            camera = replace(self.viewport.destination, axes=axes_from(frame.normal, frame.u))
            shapes = self.task.scenery.shapes
            self.viewport.fly_to(camera.fitted(shapes.bounds, 0.6))

    def _write(self, drawing: Drawing) -> None:
        self._retired |= {entity.get("id", "") for entity in self.drawing.entities}
        self.drawing, self.refusal = drawing, ""
        for held, value in zip(self._fields, (drawing.entities, drawing.constraints), strict=True):
            held.edit(value or None)
        self._solve()
        self.changed.emit()

    def _load(self) -> None:
        """The form was given other values, as when the AI edits the same sketch."""
        entities, constraints = (held.value() or [] for held in self._fields)
        self.drawing, self.chosen, self.done, self.undone = Drawing(with_ids(entities), constraints), [], [], []
        self._solve()

    def _laying(self, drawing: Drawing, frame: Frame) -> "partial[Layout]":
        built = (self.task.preview or self.task.scenery.shapes).scene.sketches.get(self.task.id)
        return partial(
            lay_out, drawing, frame, self.task.context.parameters, built.curves if built else (), self.task.entry
        )

    def _solve(self) -> None:
        if self.frame:
            work = self._laying(self.drawing, self.frame)
            solved, failed = self.task.if_open(self._solved), self.task.if_open(self._failed)
            self.viewport.lane.submit(lambda _: work(), solved, failed, key="solve")

    def _solved(self, layout: Layout) -> None:
        self.layout = layout
        self.changed.emit()

    def _failed(self, error: ModelloError) -> None:
        self.refuse(error.message)

    def _previewed(self) -> None:
        self._find_plane()
        self._solve()  # a parameter or a face's outline may have changed

    def _find_plane(self) -> None:
        plane, base, workspace = self.task.picks.plane(), self.task.picks.base, self.task.session.workspace
        asked = plane and plane | {"log": base.log.digest}
        if asked != self._plane:
            self._plane = asked
            if plane is None:
                self._place(None)
                return
            self.task.session.lane.submit(
                lambda watch: workspace.ask(ScenePlaneQuery(base.log, **plane), watch),
                self.task.if_open(self._place),
                self.task.if_open(self._unplaced),
                key="plane",
            )

    def _unplaced(self, error: ModelloError) -> None:
        self._place(None)
        self.task.form.complain(error.message, "plane")

    def _place(self, frame: Frame | None) -> None:
        if frame != self.frame:
            self.frame = frame
            self.face_plane()
            self._solve()
            self.placed.emit()
            self.changed.emit()
