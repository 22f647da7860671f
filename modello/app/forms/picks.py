"""Joins a form to the view: clicks fill its fields, and what its fields name is marked."""

import contextlib
from collections.abc import Callable, Collection
from typing import Any

from PySide6.QtCore import QObject

from modello.app.forms.editors import Editor, Picked
from modello.app.forms.form import CommandForm
from modello.app.forms.offers import ON_ENTITIES
from modello.app.jobs import ignore
from modello.app.scenery import Scenery
from modello.app.view.camera import grid_step
from modello.app.view.picking import Hit
from modello.app.view.viewport import Viewport
from modello.kernel.base.errors import Json, ModelloError
from modello.kernel.base.space import Frame, Vec
from modello.kernel.document.fields import as_list
from modello.kernel.protocol.queries import ScenePlaneQuery
from modello.kernel.protocol.scene import Pick
from modello.kernel.workspace.worker import Watch


class Picks(QObject):
    def __init__(self, form: CommandForm, scenery: Scenery, viewport: Viewport, if_open: Callable[..., Any]) -> None:
        super().__init__(form)
        self.form, self.viewport, self.session, self.if_open = form, viewport, scenery.session, if_open
        self.base = scenery.shapes  # the model that the form's references mean
        self.form.activated.connect(self.aim)

    def aim(self) -> None:
        self.viewport.kinds = self.form.active.picks if self.form.active else ()

    def plane(self) -> Json | None:
        """The plane that the form's [u, v] lie on, as `ScenePlaneQuery` takes it."""
        values = self.form.values()
        planes = [name for name in self.form.required if self.form.fields[name].kind == "plane" and name in values]
        if plane := values[planes[0]] if planes else values.get("sketch"):
            return {"plane": plane, "offset": values.get("offset", 0), "before": self.base.scene.before}
        return None

    def click(self, hit: Hit | None) -> None:
        editor, base, plane, workspace = self.form.active, self.base, self.plane(), self.session.workspace
        if hit is None or editor is None:
            return
        step = grid_step(self.viewport.camera.scale, 3)

        def work(watch: Watch) -> Picked:
            (entity,) = base.describe(workspace, [hit.pick], watch)
            exact = hit.pick.kind == "vertex" or entity["type"] == "circle"
            point = Vec(*(entity["center"] if exact else hit.point.tolist()))
            on_plane = None
            if plane and editor.kind == "plane_point":
                with contextlib.suppress(ModelloError):  # the preview says what is wrong with the plane
                    frame: Frame = workspace.ask(ScenePlaneQuery(base.log, **plane), watch)
                    on_plane = [round(c if exact else round(c / step) * step, 6) for c in frame.uv(point)]
            return Picked(
                hit.pick, entity["name"], entity["created_by"] or "", point.rounded(6 if exact else 3), on_plane
            )

        self.session.lane.submit(work, self.if_open(lambda picked: self._take(editor, picked, hit)), label="Picking")

    def offer(self, name: str, kinds: Collection[str]) -> None:
        """A click in the history or among the bodies, for an active field of one of these kinds."""
        editor = self.form.active
        if editor and editor.kind in kinds and name in self.form.context.names[editor.kind]:
            editor.take(Picked(Pick(name, "body"), name, name, []))
            if not editor.takes_many:
                self.form.advance()

    def mark(self) -> None:
        base, workspace = self.base, self.session.workspace
        targets = [
            (target, ON_ENTITIES[editor.kind])
            for editor in self.form.root.walk()
            if editor.kind in ON_ENTITIES and editor.value() is not None and not self.viewport.canvas
            for target in as_list(editor.value())
            if isinstance(target, str | dict)
        ]
        self.session.lane.submit(
            lambda watch: base.locate(workspace, targets, watch),
            self.if_open(lambda picks: self.viewport.mark("selected", base, picks)),
            ignore,
            key="marks",
        )

    def _take(self, editor: Editor, picked: Picked, hit: Hit) -> None:
        if editor not in list(self.form.root.walk()):
            return
        editor.take(picked)
        if not editor.takes_many:
            self.form.advance()
            if editor.kind == "plane" and self.form.active and self.form.active.kind == "plane_point":
                self.click(hit)  # one click gives a hole both its face and its place
