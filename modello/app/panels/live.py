"""Working with the AI: its questions, the other open documents, and who changed what."""

import re
import time
from collections.abc import Container
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QFileDialog, QFrame, QLineEdit, QTreeWidgetItem, QWidget

from modello.app import commands, theme
from modello.app.session import WHO, WindowSession
from modello.app.widgets import button, column, heading, label, pop_up, row, rows, scrolling, tip
from modello.kernel.document.log import Entry
from modello.kernel.features.base import step
from modello.kernel.features.history.note import is_question, open_questions

_MOST_NOTES = 30


class NoteCard(QFrame):
    def __init__(self, session: WindowSession, id: str) -> None:
        super().__init__()
        self.setObjectName("card")
        self.session, self.id = session, id
        self.kind, self.text, self.answer = label(role="ai"), label(wrap=True), QLineEdit()
        self.answer.setPlaceholderText("Your answer")
        self.answer.returnPressed.connect(self._send)
        self.send = button("Answer", self._send)
        self.setLayout(column(self.kind, self.text, row(self.answer, self.send), margin=8))

    def show_note(self, note: Entry) -> None:
        asks, answer = is_question(note), str(note.input.get("answer") or "")
        self.kind.setText("Answered" if answer else "Question" if asks else "Something the AI could not do")
        self.text.setText(str(note.input.get("text", "")))
        self.answer.setVisible(asks)
        self.send.setVisible(asks)
        self.send.setText("Change" if answer else "Answer")
        if not self.answer.isModified():
            self.answer.setText(answer)

    def _send(self) -> None:
        if answer := self.answer.text().strip():
            self.answer.setModified(False)
            self.session.execute([step("history.edit", feature=self.id, input={"answer": answer})])


class LivePanel(QWidget):
    document_wanted = Signal(str)

    def __init__(self, session: WindowSession) -> None:
        super().__init__()
        self.session = session
        self.presence, self.place = label(wrap=True), label(role="muted", wrap=True)
        self.move_button = button("Choose the folder…", self._choose_folder, "link")
        self.cards: dict[str, NoteCard] = {}
        self._cards = column(margin=4)
        self.documents, self.changes = rows("Other open documents", 2), rows("Changes", 3, stretch=1)
        self.documents.itemClicked.connect(self._document_clicked)
        self.documents.setCursor(Qt.CursorShape.PointingHandCursor)
        self.no_documents = label("None. Those that an AI opens appear here.", "muted", wrap=True)
        self.no_documents.setMargin(6)
        self.changes.setMinimumHeight(140)
        self.changes.setSelectionMode(self.changes.SelectionMode.NoSelection)
        layout = column(
            column(self.presence, self.place, row(self.move_button, None), margin=6, spacing=4), self._cards,
            heading("Other open documents"), self.documents, self.no_documents,
            heading("Changes"), self.changes, margin=6,
        )  # fmt: skip
        layout.setStretchFactor(self.changes, 1)
        self.setLayout(column(scrolling(layout)))
        session.switched.connect(partial(self._drop_cards, ()))
        session.changed.connect(self._refresh)
        session.listed.connect(self._list_documents)
        theme.follow(self, self._refresh)

    def _drop_cards(self, kept: Container[str]) -> None:
        for id in [id for id in self.cards if id not in kept]:
            card = self.cards.pop(id)
            card.hide()
            card.deleteLater()

    def _refresh(self) -> None:
        log, colors = self.session.log, theme.current()
        notes = {note.id: note for note in (*open_questions(log), *reversed(log.notes))}
        notes = dict(list(notes.items())[:_MOST_NOTES])
        self._drop_cards(notes)
        for index, (id, note) in enumerate(notes.items()):
            if id not in self.cards:
                self.cards[id] = NoteCard(self.session, id)
                self._cards.insertWidget(index, self.cards[id])
            self.cards[id].show_note(note)
        self.changes.clear()
        for change in self.session.document.changes[:60] if self.session.document else ():
            when = time.strftime("%H:%M", time.localtime(change["at"]))
            summary = re.sub(r"\b[a-z]+\.[a-z_]+\b", lambda found: commands.title(found[0]), change["summary"])
            item = QTreeWidgetItem(self.changes, [WHO.get(change["author"], ""), summary, when])
            item.setForeground(0, QColor(colors.ai if change["author"] == "ai" else colors.muted))
            item.setForeground(2, QColor(colors.faint))
            item.setToolTip(1, tip(f"Revision {change['revision']}: {change['summary']}"))
        self._list_documents()

    def _list_documents(self) -> None:
        record = self.session.document and self.session.document.record
        with_ai = any(
            record and item.record.handle == record.handle and "ai" in item.others for item in self.session.listing
        )
        self.presence.setText("● An AI has this document open" if with_ai else "No AI has this document open")
        self.presence.setStyleSheet(f"color: {theme.current().ai}; font-weight: 600" if with_ai else "")
        folder = record and (record.path.parent if record.path else record.root)
        self.place.setText(f"An AI finds it if its Modello server may use {folder}" if folder else "")
        self.place.setVisible(not with_ai)
        self.move_button.setVisible(bool(record and record.path is None and not with_ai))
        self.documents.clear()
        for listed in self.session.listing:
            other = listed.record
            if other.handle not in self.session.handles and (listed.others or other.has_unsaved_work):
                users = ", ".join(WHO[who].replace("You", "Window") for who in listed.others if who in WHO)
                item = QTreeWidgetItem(
                    self.documents, [other.name + " •" * other.has_unsaved_work, users or "Left open"]
                )
                item.setData(0, Qt.ItemDataRole.UserRole, other.handle)
                item.setIcon(0, theme.icon("file-document-outline", "muted"))
                item.setForeground(1, QColor(theme.current().ai if "ai" in listed.others else theme.current().faint))
                item.setToolTip(0, tip(str(other.path or f"Never saved; belongs to {other.root}")))
        count = self.documents.topLevelItemCount()
        self.documents.setFixedHeight(self.documents.sizeHintForRow(0) * min(count, 6) + 2 if count else 0)
        self.no_documents.setVisible(not count)

    def _document_clicked(self, item: QTreeWidgetItem) -> None:
        self.document_wanted.emit(item.data(0, Qt.ItemDataRole.UserRole))

    def _choose_folder(self) -> None:
        dialog = QFileDialog(self, "The folder that the AI works in")
        dialog.setFileMode(QFileDialog.FileMode.Directory)
        pop_up(dialog, dialog.fileSelected, lambda folder: self.session.move_to(Path(folder)))
