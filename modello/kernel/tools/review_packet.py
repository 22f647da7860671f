"""All that a reviewer needs to know about the step from one log to another."""

from pathlib import Path

from modello.kernel.base.errors import Json, ModelloError
from modello.kernel.document.comparison import compared
from modello.kernel.document.log import Log
from modello.kernel.features.history.note import open_questions
from modello.kernel.features.registry import feature_class
from modello.kernel.protocol.queries import MaterialChangeQuery, StatusQuery
from modello.kernel.protocol.results import MaterialChange
from modello.kernel.workspace import storage, transactions
from modello.kernel.workspace.worker import Watch
from modello.kernel.workspace.workspace import Workspace

_MATERIAL_SECONDS = 30.0  # some clients give up after a minute, and both logs may have to be built first


def log_in(workspace: Workspace, given: str | Path, watch: Watch) -> Log:
    """A saved document, or the one that opening a CAD file would start."""
    path = workspace.roots.resolve(given)
    if storage.is_document(path):
        return workspace.up_to_date(storage.read_log(path), watch)
    return transactions.imported(workspace, path, watch).log


def questions(log: Log) -> list[Json]:
    return [{"id": note.id, "text": note.input.get("text")} for note in open_questions(log)]


def packet(workspace: Workspace, old: Log, new: Log, watch: Watch, draw: bool = False) -> Json:
    """The comparison of two logs, with no list cut."""
    before, after = (workspace.ask(StatusQuery(log), watch) for log in (old, new))
    result: Json = compared(old, new) | {"volume_before": before["volume"], "volume_after": after["volume"]}
    result |= _material(workspace, old, new, watch, draw)
    if result["volume_added"] is None and _only_cuts(old, new) and not after["problems"]:
        note = "The new features only remove material. Where they do so could not be worked out."
        result |= {"volume_added": 0.0, "volume_removed": before["volume"] - after["volume"], "note": note}
    was, now = ({state.pop("id"): state for state in side["requirements"]} for side in (before, after))
    result["requirements"] = [{"id": id, "before": was.get(id), "after": now.get(id)} for id in now | was]
    result["open_questions"] = questions(new)
    known = {note.digest for note in old.notes} | {note.digest for note in open_questions(new)}
    result["new_notes"] = [{"id": note.id} | note.input for note in new.notes if note.digest not in known]
    result["problems_before"], result["problems"] = before["problems"], after["problems"]
    return result


def _only_cuts(old: Log, new: Log) -> bool:
    """Then the change of volume is what was removed. Subtracting a threaded rod from a plain one can take minutes."""
    count = len(old.features)
    if new.features[:count] != old.features or not old.parameters.items() <= new.parameters.items():
        return False
    return all(feature_class(entry).adds_no_material(entry.input) for entry in new.features[count:])


def _material(workspace: Workspace, old: Log, new: Log, watch: Watch, draw: bool) -> MaterialChange:
    try:
        if crashing := workspace.crashing_features(old) | workspace.crashing_features(new):
            raise next(iter(crashing.values()))
        # Not through `workspace.ask`, which would blame a crash in the old log on the new one.
        return workspace.worker.ask(MaterialChangeQuery(new, old, draw), watch, _MATERIAL_SECONDS)
    except ModelloError as error:
        if error.code == "cancelled":
            raise
        note = f"The material added and removed is unknown; the volumes before and after are exact. {error.message}"
        return {"volume_added": None, "volume_removed": None, "regions": [], "note": note}
