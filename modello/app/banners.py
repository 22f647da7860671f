"""Messages over the view. None of them stops the work, as a dialog would."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from modello.app.forms.offers import fix_choice
from modello.app.scenery import Scenery
from modello.app.widgets import Notice, column
from modello.kernel.base.errors import ModelloError
from modello.kernel.features.history.note import open_questions


class Banners(QWidget):
    questions_wanted = Signal()

    def __init__(self, scenery: Scenery) -> None:
        super().__init__()
        self.scenery, self.session = scenery, scenery.session
        notices = [Notice(closable=True) for _ in range(4)]
        self.stored_notice, self.event_notice, self.model_notice, self.question = notices
        for notice in notices:
            notice.setFixedWidth(480)
        self.setLayout(column(*notices, margin=8))
        self._asked: set[tuple[str, str]] = set()
        self._revision: object = None
        self.session.lane.failed.connect(self._failed)
        self.session.noticed.connect(self.stored_notice.say)  # it stays until it is closed
        self.session.changed.connect(self._document_changed)
        scenery.changed.connect(self._scene_changed)

    def tell(self, text: str) -> None:
        self.event_notice.say(text, bad=False)

    def _failed(self, error: ModelloError) -> None:
        choices = fix_choice(error, error.details.get("commands", []), self.session.execute)
        self.event_notice.say(error.message, choices, bad=error.code != "cancelled")

    def _document_changed(self) -> None:
        assert self.session.document
        record, changes = self.session.document.record, self.session.document.changes
        if (record.handle, record.revision) != self._revision and (not changes or changes[0]["author"] == "person"):
            self.event_notice.hide()  # the person has gone on to something else
        self._revision = record.handle, record.revision
        questions = {(record.handle, note.id): str(note.input.get("text")) for note in open_questions(self.session.log)}
        if fresh := [text for key, text in questions.items() if key not in self._asked]:
            self.question.say(f"The AI asks: {fresh[0][:200]}", [("Answer", self._answer)], bad=False)
        elif not questions:
            self.question.hide()
        self._asked |= questions.keys()

    def _answer(self) -> None:
        self.question.hide()
        self.questions_wanted.emit()

    def _scene_changed(self) -> None:
        scene = self.scenery.shapes.scene
        if failure := self.scenery.failure:
            self.model_notice.say(f"The model is not shown. {failure.message}", [("Try again", self.scenery.rebuild)])
        elif scene.problem:
            self.model_notice.say(scene.problem["message"])
        elif scene.before:
            text = f"This is the model before {scene.before}. New features go in here."
            self.model_notice.say(text, [("Show all", partial(self.scenery.roll_back, None))], bad=False)
        else:
            self.model_notice.hide()
