from typing import Any, Literal

from modello.kernel.base import paging
from modello.kernel.base.abridging import abridged
from modello.kernel.base.errors import Json, ModelloError, listing, quoted
from modello.kernel.base.limits import MAX_REPLY_BYTES
from modello.kernel.document import inputs
from modello.kernel.document.comparison import shown_parameter
from modello.kernel.document.log import Entry, Log, no_such_feature
from modello.kernel.document.parameters import known_values
from modello.kernel.features.history.note import is_open, is_question
from modello.kernel.protocol.queries import BodiesQuery, OverviewQuery
from modello.kernel.tools.arguments import PageOffset
from modello.kernel.tools.base import Tool
from modello.kernel.workspace.journal import DocumentRecord
from modello.kernel.workspace.worker import Watch
from modello.kernel.workspace.workspace import Snapshot, Workspace

_PAGE_BYTES = 9000
_SHARES = {"parameters": 2400, "bodies": 1600, "requirements": 900, "notes": 1400, "selection": 700}
_LEAST_FOR_FEATURES = 1500


class GetDocument(Tool):
    """A document's parameters, bodies, features, requirements, notes with the person's answers, and what they have
    selected in the app. Without `document`, lists the open documents. What is omitted or abridged can be paged by
    `list`, or by `feature` and a `field` of its input."""

    tool = "get_document"

    document: str | None = None
    offset: PageOffset = 0
    list: Literal["features", "parameters", "bodies", "requirements", "notes", "selection"] | None = None
    feature: str | None = None
    field: str | None = None

    def run(self, workspace: Workspace, watch: Watch) -> Json:
        if self.document is None:
            listed = paging.page("documents", workspace.records(), self.offset, 8000, lambda r: _heading(workspace, r))
            return listed | {"roots": abridged([str(root) for root in workspace.roots.folders])}
        snapshot = workspace.snapshot(self.document, watch)
        revision = {"revision": snapshot.record.revision}
        if self.feature is not None:
            return revision | _input(snapshot.log, self.feature, self.field, self.offset)
        if self.field is not None:
            raise ModelloError("invalid_input", "`field` needs a `feature`.", field="field")
        if self.list:
            return revision | _page(workspace, snapshot, watch, self.list, self.offset, _PAGE_BYTES)
        overview = workspace.ask(OverviewQuery(snapshot.log), watch)
        result = _heading(workspace, snapshot.record) | {"feature_count": len(snapshot.log.features)}
        result |= {key: abridged(value, 1200) for key, value in overview.items() if key in ("volume", "problems")}
        body_count = len(overview["bodies"]) + overview.get("bodies_omitted", 0)
        for name, share in _SHARES.items():
            budget = min(share, _bytes_left(result) - _LEAST_FOR_FEATURES)
            result[name] = shown = _page(workspace, snapshot, watch, name, 0, budget)[name] if budget > 300 else []
            count = body_count if name == "bodies" else len(_items(snapshot, name))
            result |= {f"{name}_omitted": count - len(shown)} if len(shown) < count else {}
        return result | _page(workspace, snapshot, watch, "features", self.offset, _bytes_left(result))


def _bytes_left(result: Json) -> int:
    return MAX_REPLY_BYTES - 400 - paging.size_of(result)


def _heading(workspace: Workspace, record: DocumentRecord) -> Json:
    return {
        "document": record.handle, "name": abridged(record.name, 800),
        "path": record.path and abridged(str(record.path), 2000), "revision": record.revision, "saved": record.saved,
        "also_open_for": workspace.presence.others(record.handle),
    }  # fmt: skip


def _items(snapshot: Snapshot, name: str) -> list[Any]:
    if name == "notes" and paging.size_of([note.to_json() for note in snapshot.log.notes]) > _SHARES[name]:
        # Not all will show at first, and the latest questions and their answers matter most.
        return sorted(snapshot.log.notes, key=is_question)[::-1]
    return list(getattr(snapshot.record if name == "selection" else snapshot.log, name))


def _page(workspace: Workspace, snapshot: Snapshot, watch: Watch, name: str, offset: int, budget: int) -> Json:
    log, items = snapshot.log, [] if name == "bodies" else _items(snapshot, name)
    if name == "bodies":
        return workspace.ask(BodiesQuery(log, offset, budget), watch)
    if name == "selection":
        return paging.page(name, items, offset, budget, lambda item: abridged(item, budget))
    if name == "parameters":
        values = known_values(log.parameters)
        page = paging.page(name, items, offset, budget, lambda p: (p, abridged(shown_parameter(log, values, p), 1500)))
        return page | {name: dict(page[name])}
    return paging.page(name, items, offset, budget, lambda entry: _entry(entry, budget))


def _entry(entry: Entry, budget: int) -> Json:
    shown = {key: value for key, value in entry.to_json().items() if key not in ("files", "choices")}
    shown |= {"open": True} if is_open(entry) else {}
    short = abridged(entry.input, budget - 30 - paging.size_of(shown | {"input": {}}))
    return shown if short is entry.input else shown | {"input": short, "abridged": True}


def _input(log: Log, name: str, field: str | None, offset: int) -> Json:
    """One entry, or a page of a list or a text in its input. `field` may go deeper, as in entities.0.points."""
    if name not in (entries := log.entries):
        raise no_such_feature(name, entries)
    if not field:
        return _entry(entries[name], _PAGE_BYTES)
    value = inputs.part_at(entries[name].input, tuple(field.split(".")))
    if value is None:
        message = f"The input of {name} has no {quoted(field)}. It has: {listing(entries[name].input, most=20)}."
        raise ModelloError("invalid_input", message, field="field")
    if isinstance(value, str):
        page = paging.page("value", value, offset, 3 * _PAGE_BYTES // 4)
        return page | {"value": "".join(page["value"])}
    if isinstance(value, list):
        return {"count": len(value)} | paging.page("value", value, offset, _PAGE_BYTES, lambda v: abridged(v, 8000))
    return {"value": abridged(value, _PAGE_BYTES)}
