"""An open form at work: picks from the view, a live preview, and the commit."""

from collections.abc import Callable, Collection
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from modello.app.forms import offers
from modello.app.forms.editors import FormContext, as_text, words
from modello.app.forms.form import CommandForm
from modello.app.forms.merge import Merge, require_unchanged
from modello.app.forms.picks import Picks
from modello.app.scenery import Scenery
from modello.app.session import WHO
from modello.app.view.shapes import Shapes
from modello.app.view.viewport import Viewport
from modello.kernel.base.errors import Json, ModelloError, figure
from modello.kernel.document.log import Entry, Log
from modello.kernel.document.parameters import known_values
from modello.kernel.document.pending_log import PendingLog
from modello.kernel.features.base import Feature, Stored, step
from modello.kernel.features.registry import command_named
from modello.kernel.workspace import transactions
from modello.kernel.workspace.fixes import with_fix
from modello.kernel.workspace.worker import Watch

_TYPING_MILLISECONDS = 90


class Task(QObject):
    finished = Signal(object)  # the id of what was made or edited, or None
    previewed = Signal()

    def __init__(
        self, scenery: Scenery, viewport: Viewport, command: str, entry: Entry | None = None, held: Collection[str] = ()
    ) -> None:
        """The form edits `entry` if that is given, and otherwise makes a new one."""
        super().__init__(scenery)
        self.scenery, self.session, self.viewport = scenery, scenery.session, viewport
        self.command, self.entry, self.definition = command, entry, command_named(command)
        self.preview: Shapes | None = None
        self.shows_preview = True
        self.open, self.committing, self.touched = True, False, False
        self._turn = 0
        self._timer = QTimer(self, singleShot=True, interval=_TYPING_MILLISECONDS)
        self._timer.timeout.connect(self._preview)
        self.context = FormContext()
        self._offer_names(scenery.shapes)
        self.form = CommandForm(command, self.context, held)
        self.form.put(entry.input if entry else {})
        self.merge = Merge(entry.input if entry else {}, self.form.values())
        self.form.name.setVisible(issubclass(self.definition, Stored))
        self.form.name.setText(entry.id if entry else "")
        self.form.name.setEnabled(entry is None)
        self.picks = Picks(self.form, scenery, viewport, self.if_open)
        self.form.edited.connect(self._edited)
        self.form.accepted.connect(self.commit)
        self.form.rejected.connect(self.close)
        self.session.changed.connect(self._document_changed)
        scenery.changed.connect(self.refresh)

    @property
    def id(self) -> str:
        return self.form.name.text().strip() or self.form.name.placeholderText()

    @property
    def before(self) -> str | None:
        """The feature that its references resolve just before."""
        if self.entry and self.entry.id in self.session.log.positions:
            return self.entry.id
        return self.scenery.before if issubclass(self.definition, Feature) else None

    @property
    def settled(self) -> bool:
        return not self._timer.isActive()

    def begin(self, values: Json) -> None:
        self.form.put(values)
        self.form.advance()
        self.form.focus_first()
        self.picks.aim()
        self.refresh()

    def commands(self) -> list[Json]:
        values = self.form.values()
        if self.entry:
            changes = self.merge.changes(values)
            return [step("history.edit", feature=self.entry.id, input=changes)] if changes else []
        envelope = {"id": self.form.name.text().strip(), "before": self.before}
        return [{"command": self.command, "input": values} | {key: value for key, value in envelope.items() if value}]

    def refresh(self) -> None:
        if not self.open:
            return
        if issubclass(self.definition, Stored):
            self.form.name.setPlaceholderText(PendingLog(self.session.log).new_id(self.definition.stem()))
        if self.before == self.scenery.before:
            self._take_base(self.scenery.shapes)
        else:
            work = partial(self.scenery.load, self.session.log, self.before)
            self.session.lane.submit(work, self.if_open(self._take_base), self.if_open(self._complain), key="base")

    def display(self) -> None:
        shown = self.preview if self.preview and self.shows_preview else self.picks.base
        self.viewport.display(shown, self.picks.base)
        self.viewport.mark("new", shown, [], self.id if shown is self.preview else None)

    def commit(self, *also: Json) -> None:
        # Picks that are still being named come first, as the lane keeps its order.
        if not self.committing:
            self._set_committing(True)
            self._timer.stop()
            self.session.lane.drop("preview")
            self.session.lane.drop("fix")
            self.session.after(lambda: self._send(also) if self.open else None)

    def close(self, made: str | None = None) -> None:
        if self.open:
            self.open = False
            self._timer.stop()
            for key in ("base", "preview", "fix", "marks"):
                self.session.lane.drop(key)
            self.finished.emit(made)

    def if_open(self, action: Callable[[Any], object]) -> Callable[[Any], object]:
        """For a job's result, which may come after the form has gone."""
        return lambda result: self.open and action(result)

    def _send(self, also: tuple[Json, ...]) -> None:
        self._timer.stop()
        self._turn += 1
        if self.merge.clashes:
            self._set_committing(False)
        elif not (commands := [*self.commands(), *also]):
            self.close()
        else:
            entry, seen, fields, made = self.entry, self.merge.stored, self.merge.changes(self.form.values()), self.id
            premise = (lambda log: require_unchanged(log.entries.get(entry.id), seen, fields)) if entry else None
            self.session.execute(commands, lambda _: self.close(made), self.if_open(self._refused), premise)

    def _refused(self, error: ModelloError) -> None:
        self._set_committing(False)
        self._document_changed()
        if not self.merge.clashes:
            self._complain(error)

    def _set_committing(self, committing: bool) -> None:
        self.committing = committing
        self.form.ok.setEnabled(not committing and not self.merge.clashes)

    def _edited(self) -> None:
        self.touched, self._turn = True, self._turn + 1
        self._timer.start()

    def _take_base(self, shapes: Shapes) -> None:
        self.picks.base = shapes
        self._offer_names(shapes)
        self.display()
        self._preview()

    def _offer_names(self, base: Shapes) -> None:
        self.context.names = offers.names(self.session.log, base.scene, self.before)
        self.context.parameters = known_values(self.session.log.parameters)

    def _preview(self) -> None:
        self.picks.mark()
        if self.committing:
            return
        self._turn = turn = self._turn + 1
        if missing := self.form.missing():
            self.form.clear_complaints()
            self._show(None, f"Needs: {', '.join(words(name).lower() for name in missing)}.")
            return
        log, commands, workspace = self.session.log, self.commands(), self.session.workspace
        # Picks are made on the model before the feature, so later features would hide what is being picked.
        rolled_back = self.entry and any(e.kind in offers.ON_ENTITIES and e.value() for e in self.form.root.walk())
        until = _after(log, self.id) if rolled_back else self.scenery.before

        def work(watch: Watch) -> Shapes:
            candidate = transactions.evaluate(workspace, log, commands, watch).log if commands else log
            return self.scenery.load(candidate, until, watch)

        def done(shapes: Shapes) -> None:
            if turn == self._turn:
                self.form.clear_complaints()
                self._show(shapes, _outcome(self.picks.base, shapes) if self.shows_preview else "")

        def failed(error: ModelloError) -> None:
            if turn == self._turn:
                self._complain(error)
                search = partial(with_fix, workspace, log, commands, error)
                fixed = self.if_open(
                    lambda found: self._complain(found) if turn == self._turn and found is not error else None
                )
                self.session.lane.submit(search, fixed, key="fix", label="Looking for a fix")

        self.session.lane.drop("fix")
        self.session.lane.submit(work, self.if_open(done), self.if_open(failed), key="preview", label="Previewing")

    def _show(self, preview: Shapes | None, outcome: str) -> None:
        self.preview = preview
        self.form.outcome.setText(outcome)
        self.display()
        self.previewed.emit()

    def _complain(self, error: ModelloError) -> None:
        self._show(None, "")
        field, choices = offers.remedies(error, self.form, self.id, self.commit)
        self.form.complain(error.message.removeprefix(f"{self.command}: "), field, choices)

    def _document_changed(self) -> None:
        document = self.session.document
        if not (self.open and self.entry and document) or self.committing:
            return
        entry = document.log.entries.get(self.entry.id)
        who = WHO.get(document.changes[0]["author"], "Another program") if document.changes else ""
        if entry is None or entry.command != self.command:
            self.form.conflict.say(
                f"{who} removed {self.id} while this form was open.", [("Add it again", self._readd)]
            )
            return
        self.form.put(self.merge.arrive(entry.input, self.form.values()))
        if self.merge.clashes:
            theirs = "; ".join(
                f"{words(name).lower()} to {as_text(entry.input.get(name))[:60] or 'nothing'}"
                for name in sorted(self.merge.clashes)
            )
            choices = [("Keep mine", partial(self._settle, False)), ("Take theirs", partial(self._settle, True))]
            self.form.conflict.say(f"{who} changed {theirs} while you were editing it.", choices)
        else:
            self.form.conflict.hide()
        self._set_committing(False)

    def _settle(self, theirs: bool) -> None:
        if theirs:
            self.form.put({name: self.merge.stored.get(name) for name in self.merge.clashes})
        self.merge.clashes.clear()
        self._document_changed()
        self._edited()

    def _readd(self) -> None:
        self.entry, self.merge = None, Merge({}, {})
        self.form.name.setEnabled(True)
        self.form.conflict.hide()
        self._set_committing(False)
        self.refresh()


def _after(log: Log, feature: str) -> str | None:
    return next((entry.id for entry in log.features[log.positions.get(feature, len(log.features)) + 1 :]), None)


def _outcome(base: Shapes, preview: Shapes) -> str:
    change = preview.scene.volume - base.scene.volume
    sign = f" ({'+' if change > 0 else '−'}{figure(abs(change), 3)})" if round(change, 3) else ""
    return f"Volume {figure(preview.scene.volume, 3)} mm³{sign}" if preview.scene.bodies else ""
