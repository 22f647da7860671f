"""A sketch under edit: its input, its own undo, and its solution. The form holds the result."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import cast

from PySide6.QtCore import QObject, Signal

from modello.app.forms.editors import Held
from modello.app.forms.task import Task
from modello.app.sketcher.layout import SketchLayout, lay_out
from modello.app.sketcher.sketch_input import SketchInput, owner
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
        self.sketch, self.layout = SketchInput(), SketchLayout()
        self.chosen: list[str | int] = []  # names of curves and points, and numbers of constraints
        self.refusal = ""  # why the last thing tried was not done
        self.undone: list[SketchInput] = []
        self.done: list[SketchInput] = []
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
        return self.sketch.new_id(type, self._retired, self._last_ids)

    @property
    def current(self) -> SketchInput:
        """The sketch as it is seen, with solved positions written in."""
        return self.sketch.with_fields(self.layout.fields) if self.layout.sketch is self.sketch else self.sketch

    def edit(self, sketch: SketchInput, continued: bool = False) -> None:
        """A `continued` edit, such as a drag's, is undone with the one before."""
        if not continued:
            self.done.append(self.sketch)
        self.undone.clear()
        self._write(sketch)

    def travel(self, backwards: bool) -> None:
        source, target = (self.done, self.undone) if backwards else (self.undone, self.done)
        if source:
            target.append(self.sketch)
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
            sketch, self.chosen = self.current.without(self.chosen), []
            self.edit(sketch)

    def toggle_construction(self) -> None:
        sketch = self.current
        for id in set(map(owner, self.chosen_names)):
            if entity := sketch.entity(id):
                flipped = {name: value for name, value in entity.items() if name != "construction"}
                sketch = sketch.with_entity(
                    id, flipped | ({} if entity.get("construction") else {"construction": True})
                )
        if self.chosen_names:
            self.edit(sketch)

    def relate(self, type: str) -> None:
        """Constrains what is chosen. A constraint that does not suit it is refused, and a conflict is shown."""
        if not (self.chosen_names and self.frame):
            self.refuse(f"First click the curves or points that should be {type}.")
            return
        before, sketch = self.sketch, self.current.adding(constraints=[{"type": type, "on": self.chosen_names}])

        def tried(layout: SketchLayout) -> None:
            if layout.error and layout.error.code != "constraint_conflict":
                self.refuse(layout.error.message)
            elif self.sketch is before:
                self.chosen = []
                self.edit(sketch)

        work = self._laying(sketch, self.frame)
        self.viewport.lane.submit(lambda _: work(), self.task.if_open(tried), self.task.if_open(self._failed))

    def refuse(self, reason: str) -> None:
        self.refusal = reason
        self.changed.emit()

    def face_plane(self) -> None:
        if frame := self.frame:
            camera = replace(self.viewport.destination, axes=axes_from(frame.normal, frame.u))
            shapes = self.task.scenery.shapes
            self.viewport.fly_to(camera.fitted(shapes.bounds, 0.6))

    def _write(self, sketch: SketchInput) -> None:
        self._retired |= {entity.get("id", "") for entity in self.sketch.entities}
        self.sketch, self.refusal = sketch, ""
        for held, value in zip(self._fields, (sketch.entities, sketch.constraints), strict=True):
            held.edit(value or None)
        self._solve()
        self.changed.emit()

    def _load(self) -> None:
        """The form was given other values, as when the AI edits the same sketch."""
        entities, constraints = (held.value() or [] for held in self._fields)
        self.sketch, self.chosen, self.done, self.undone = SketchInput(with_ids(entities), constraints), [], [], []
        self._solve()

    def _laying(self, sketch: SketchInput, frame: Frame) -> "partial[SketchLayout]":
        built = (self.task.preview or self.task.scenery.shapes).scene.sketches.get(self.task.id)
        return partial(
            lay_out, sketch, frame, self.task.context.parameters, built.curves if built else (), self.task.entry
        )

    def _solve(self) -> None:
        if self.frame:
            work = self._laying(self.sketch, self.frame)
            solved, failed = self.task.if_open(self._solved), self.task.if_open(self._failed)
            self.viewport.lane.submit(lambda _: work(), solved, failed, key="solve")

    def _solved(self, layout: SketchLayout) -> None:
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
