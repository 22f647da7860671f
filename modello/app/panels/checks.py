"""Requirements, and the check of the model. A click on a finding shows its place."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QWidget

from modello.app import theme
from modello.app.forms.editors import FormContext, as_text, words
from modello.app.forms.structures import ObjectEditor
from modello.app.selection import Selection
from modello.app.view.viewport import Viewport
from modello.app.widgets import button, column, empty, heading, icon_button, label, restyle, row, scrolling
from modello.kernel.base.errors import Json, ModelloError, figure
from modello.kernel.document.log import Entry
from modello.kernel.features.base import step

_LIMITS = {
    "min_wall": {"type": "number", "x-kind": "size", "description": "Report thinner walls."},
    "min_clearance": {"type": "number", "x-kind": "size", "description": "Report bodies that are closer."},
    "max_overhang": {
        "type": "number",
        "x-kind": "angle",
        "description": "Report faces that lean further from vertical.",
    },
}
_MOST_SHOWN = 40


class Finding(QFrame):
    clicked = Signal()

    def __init__(self, icon: str, role: str, text: str, *tools: QWidget) -> None:
        super().__init__()
        self.setObjectName("finding")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        picture, self.message = label(), label(text, wrap=True)
        theme.follow(picture, lambda: picture.setPixmap(theme.icon(icon, role).pixmap(16)))
        layout = row(picture, self.message, *tools, margin=4)
        layout.setAlignment(picture, Qt.AlignmentFlag.AlignTop)
        layout.setStretchFactor(self.message, 1)
        self.setLayout(layout)

    def mouseReleaseEvent(self, _: QMouseEvent) -> None:
        self.clicked.emit()


class ChecksPanel(QWidget):
    add_wanted = Signal()
    edit_wanted = Signal(str)

    def __init__(self, selection: Selection, viewport: Viewport) -> None:
        super().__init__()
        self.selection, self.session, self.viewport = selection, selection.session, viewport
        self._context = FormContext()
        self.limits = ObjectEditor({"properties": _LIMITS}, self._context, nested=False)
        self.run_button, self.verdict = button("Check now", self.run), label(wrap=True)
        self.findings: list[Finding] = []
        self.requirements: list[Finding] = []
        self._requirements, self._findings = column(spacing=0), column(spacing=0)
        self._result: Json = {}
        self._checked: object = None  # the document and revision that the result is of
        add = icon_button("plus", "Add a requirement", self.add_wanted.emit)
        parts = (
            heading("Requirements", add),
            self._requirements,
            heading("Check"),
            column(self.limits, self.run_button, self.verdict, margin=6),
        )
        self.setLayout(column(scrolling(column(*parts, self._findings, None, margin=6))))
        self.session.changed.connect(self._document_changed)

    def run(self) -> None:
        version = self._version()
        self.verdict.setText("Checking…")
        restyle(self.verdict, "role", "muted")
        take, failed = partial(self._take, version), partial(self._failed, version)
        self.session.call("check", take, failed, label="Checking", key="check", **(self.limits.value() or {}))

    def showEvent(self, _: QShowEvent) -> None:
        self._document_changed()

    def _version(self) -> object:
        return self.session.document and (self.session.document.record.handle, self.session.log.digest)

    def _document_changed(self) -> None:
        """A result is never shown for another model than its own. It is renewed only while the panel is seen."""
        if self._checked != self._version():
            self._result = {}
            self.viewport.point_at(None)
            if self.isVisible():
                self._list()
                self.run()

    def _take(self, version: object, result: Json) -> None:
        if version == self._version():
            self._checked, self._result = version, result
            count = result["problem_count"]
            self.verdict.setText(f"{count} problem{'s' * (count > 1)}" if count else "No problems found.")
            restyle(self.verdict, "role", "error" if count else "good")
            self._list()

    def _failed(self, version: object, error: ModelloError) -> None:
        self._checked, self._result = version, {}
        self._list()
        self.verdict.setText(error.message)
        restyle(self.verdict, "role", "error")

    def _list(self) -> None:
        empty(self._requirements)
        empty(self._findings)
        states = {state["id"]: state for state in self._result.get("requirements", ())}
        self.requirements = [
            self._requirement(e, states.get(e.id, {})) for e in self.session.log.requirements[:_MOST_SHOWN]
        ]
        hint = label("None yet. A requirement is a limit that every later edit must keep.", "muted", wrap=True)
        hint.setMargin(6)
        listed: Sequence[QWidget] = self.requirements
        for shown in listed or [hint]:
            self._requirements.addWidget(shown)
        found = [("alert-circle", "error", item) for item in self._result.get("problems", ())]
        found += [("alert-outline", "muted", item) for item in self._result.get("warnings", ())]
        self.findings = []
        for icon, role, item in found[:_MOST_SHOWN]:
            self.findings.append(Finding(icon, role, item["message"]))
            self.findings[-1].clicked.connect(partial(self._show_place, item))
            self._findings.addWidget(self.findings[-1])

    def _requirement(self, entry: Entry, state: Json) -> Finding:
        limits = " ".join(
            f"{sign} {as_text(entry.input[k])}" for k, sign in (("min", "≥"), ("max", "≤")) if k in entry.input
        )
        now = f"\nNow {figure(state['value'], 3)} {state.get('unit', '')}" if state.get("value") is not None else ""
        looks = {True: ("check-circle", "good"), False: ("alert-circle", "error")}
        shown = Finding(
            *looks.get(state.get("met"), ("circle-outline", "faint")),  # type: ignore[arg-type]
            f"{entry.id}: {words(str(entry.input.get('quantity'))).lower()} {limits}{now}",
            icon_button("pencil-outline", "Edit", partial(self.edit_wanted.emit, entry.id)),
            icon_button("close", "Delete", partial(self.session.execute, [step("history.delete", feature=entry.id)])),
        )
        shown.clicked.connect(partial(self._show_place, state | {"requirement": entry.id}))
        return shown

    def _show_place(self, finding: Json) -> None:
        targets = finding.get("faces") or finding.get("bodies") or []
        if entry := self.session.log.entries.get(finding.get("requirement", "")):
            named = [entry.input[key] for key in ("of", "to") if key in entry.input]
            targets = targets or named or list(self.viewport.shown.scene.bodies)
        if targets:
            self.selection.set_named(targets)
        else:
            self.selection.set([], finding.get("feature"))
        self.viewport.point_at(finding.get("at"))
