"""New, open, import, save, export and close, with their dialogs and questions."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QSettings, Signal
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from modello.app.jobs import ignore
from modello.app.modelling import Modelling
from modello.app.widgets import ask, pop_up
from modello.kernel.base.errors import Json, ModelloError, listing
from modello.kernel.document.file_format import EXTENSION
from modello.kernel.exchange.formats import DRAWINGS, READABLE, WRITABLE
from modello.kernel.workspace import storage
from modello.kernel.workspace.journal import DocumentRecord

Button = QMessageBox.StandardButton
_MOST_RECENT = 10


def _filter(title: str, *extensions: str) -> str:
    return f"{title} ({' '.join('*' + extension for extension in extensions)})"


class Files(QObject):
    recent_changed = Signal()
    told = Signal(str)

    def __init__(self, window: QWidget, modelling: Modelling, settings: QSettings) -> None:
        super().__init__(window)
        self.window, self.modelling, self.session, self.settings = window, modelling, modelling.session, settings

    @property
    def recent(self) -> list[Path]:
        stored = self.settings.value("recent", [], list)
        return [Path(path) for path in stored] if isinstance(stored, list) else []

    def new(self) -> None:
        self.modelling.when_free(self.session.new)

    def show(self, handle: str) -> None:
        self.modelling.when_free(partial(self.session.show, handle, replace_blank=True))

    def open(self, path: Path) -> None:
        def failed(error: ModelloError) -> None:
            if error.code == "unsaved_changes":  # the file has changed under an open document
                self.session.show(error.details["document"], replace_blank=True)
                text = f"{path.name} has changed on disk. This is your unsaved version; Save As keeps both."
                self.session.after(partial(self.told.emit, text))
            else:
                self.session.lane.failed.emit(error)

        self.modelling.when_free(partial(self.session.open, path, partial(self._remember, path), failed))

    def insert(self, path: Path) -> None:
        """Imports into the current document."""
        is_drawing = path.suffix.lower() in DRAWINGS
        self.modelling.start("sketch.import" if is_drawing else "feature.import", {"path": str(path)})

    def drop(self, path: Path) -> None:
        joins = path.suffix.lower() in DRAWINGS or (self.session.log.features and not storage.is_document(path))
        (self.insert if joins else self.open)(path)

    def choose_to_open(self) -> None:
        filters = [_filter("Parts", EXTENSION, *READABLE), _filter("Modello documents", EXTENSION), "All files (*)"]
        self._dialog("Open", filters, self.open)

    def choose_to_import(self) -> None:
        self._dialog("Import", [_filter("Parts and drawings", *READABLE, *DRAWINGS), "All files (*)"], self.insert)

    def save(self, then: Callable[[], object] = ignore) -> None:
        if not (self.session.document and (path := self.session.document.record.path)):
            self.save_as(then)
            return

        def failed(error: ModelloError) -> None:
            if error.details.get("exists") or error.details.get("renamed"):
                changed = f"{path.name} was changed by another program since it was opened."
                renamed = f"Another program has saved this document as {path.name}, which may be meant as a copy."
                text = f"{renamed if error.details.get('renamed') else changed} Replace it?"
                ask(
                    self.window,
                    text,
                    {Button.No: partial(self.save_as, then), Button.Yes: partial(self._write, then, path)},
                )
            else:
                self.session.lane.failed.emit(error)

        def saved(_: Json) -> None:
            self._note_open_form()
            then()

        self.session.call("save", saved, failed, label="Saving")

    def save_as(self, then: Callable[[], object] = ignore) -> None:
        self._dialog("Save As", [_filter("Modello document", EXTENSION)], partial(self._write, then), writing=True)

    def export(self) -> None:
        """Selected bodies go alone. A drawing is of the selected sketch or face, or of the section in view."""
        selection, cut = self.modelling.selection, self.modelling.viewport.section
        bodies = [pick.body for pick in selection.picks if pick.kind == "body"]
        flat = [selection.feature] if selection.feature in selection.scenery.shapes.scene.sketches else []
        flat += [entity["name"] for entity in selection.described.entities if entity["type"] == "plane"]
        drawn: Json = {"of": flat[0]} if len(flat) == 1 else {}
        if cut and not drawn:
            drawn = {"section": {"origin": cut.origin, "normal": [-c for c in cut.normal]}}
        filters = [
            _filter(kind, *(extension for extension, its in WRITABLE.items() if its == kind))
            for kind in dict.fromkeys(WRITABLE.values())
        ]

        def write(path: Path) -> None:
            if path.suffix.lower() not in DRAWINGS:
                told = f"Exported {listing(bodies) if bodies else 'the model'} to {path}."
                self._write(partial(self.told.emit, told), path, body=bodies)
            elif drawn:
                self._write(
                    partial(self.told.emit, f"Exported {drawn.get('of', 'the section')} to {path}."), path, **drawn
                )
            else:
                self.told.emit(
                    "Nothing was exported. For a drawing, select a sketch or a flat face, or show a section."
                )

        self._dialog(f"Export {listing(bodies, most=3)}" if bodies else "Export", filters, write, writing=True)

    def close(self, handles: Sequence[str], then: Callable[[], object]) -> None:
        """Closes each in turn, asking about unsaved work. Cancel stops there."""
        if not handles:
            then()
            return
        handle, go_on = handles[0], partial(self.close, handles[1:], then)
        close = partial(self.session.close_document, handle, done=go_on)

        def read(_: object) -> tuple[DocumentRecord | None, list[str]]:
            return self.session.workspace.journal.find(handle), self.session.workspace.presence.others(handle)

        def decide(found: tuple[DocumentRecord | None, list[str]]) -> None:
            record, others = found
            if record is None or not storage.is_only_copy(record):
                close(discard=False)
                return
            self.session.show(handle)
            fate = "It stays open in the other program that is using it." if others else "Unsaved changes will be lost."
            save = partial(self.session.after, partial(self.save, partial(close, discard=False)))
            choices = {Button.Save: save, Button.Discard: partial(close, discard=True)}
            ask(self.window, f"Save {record.name} before closing it?\n\n{fate}", choices)

        # A journal that cannot be read must not keep the window open for ever.
        self.session.lane.submit(read, decide, lambda _: go_on())

    def _write(self, then: Callable[[], object], path: Path, **options: Any) -> None:
        def written(_: Json) -> None:
            if storage.is_document(path):
                self._remember(path)
            self._note_open_form()
            then()

        self.session.call("save", written, label=f"Writing {path.name}", path=str(path), overwrite=True, **options)

    def _note_open_form(self) -> None:
        if self.modelling.task and self.modelling.task.touched:
            self.told.emit("The file does not hold the open form's changes. Press OK, then save again.")

    def _remember(self, path: Path) -> None:
        path = path.absolute()
        self.settings.setValue("recent", list(map(str, [path, *(p for p in self.recent if p != path)][:_MOST_RECENT])))
        self.recent_changed.emit()

    def _dialog(self, title: str, filters: list[str], chosen: Callable[[Path], object], writing: bool = False) -> None:
        record = self.session.document and self.session.document.record
        folder = record and (record.path.parent if record.path else record.root)
        dialog = QFileDialog(self.window, title, str(folder or ""))
        dialog.setNameFilters(filters)
        if writing:
            dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
            dialog.filterSelected.connect(lambda text: dialog.setDefaultSuffix(_extensions(text)[0]))
            dialog.setDefaultSuffix(_extensions(filters[0])[0])
            dialog.selectFile(
                re.sub(r'[\\/:*?"<>|]', "_", record.name if record else "part") + _extensions(filters[0])[0]
            )
        else:
            dialog.setFileMode(QFileDialog.FileMode.ExistingFile)

        def finish(name: str) -> None:
            path = Path(name)
            if writing and path.suffix.lower() not in _extensions(" ".join(filters)):
                # "v1.2" is a name, not an extension. The dialog has not asked about replacing the longer name.
                path = path.with_name(f"{path.name}.{dialog.defaultSuffix()}")
                if path.exists():
                    ask(
                        self.window,
                        f"{path.name} already exists. Replace it?",
                        {Button.No: ignore, Button.Yes: partial(chosen, path)},
                    )
                    return
            chosen(path)

        pop_up(dialog, dialog.fileSelected, finish)


def _extensions(filter: str) -> list[str]:
    return re.findall(r"\*(\.\w+)", filter)
