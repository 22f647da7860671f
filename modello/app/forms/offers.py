"""What a form offers: names to choose from, values to start with, and remedies for an error."""

from collections.abc import Callable
from functools import partial

from modello.app.forms.editors import as_text, words
from modello.app.forms.form import CommandForm, suggestions
from modello.app.forms.merge import differing
from modello.app.selection import Selected
from modello.app.widgets import Choice
from modello.kernel.base.errors import Json, ModelloError
from modello.kernel.base.space import PLANES, SIDES, Axis, Frame
from modello.kernel.document.fields import as_list
from modello.kernel.document.log import Log
from modello.kernel.document.references import Kind
from modello.kernel.protocol.scene import Scene

# The x-kinds that name faces or edges, each with the kind that a selector there means.
ON_ENTITIES: dict[str, Kind | None] = {
    "faces": "face",
    "edges": "edge",
    "face": "face",
    "plane": "face",
    "axis": None,
    "entity": None,
}
_MOST_CANDIDATES = 4


def names(log: Log, scene: Scene, before: str | None) -> dict[str, list[str]]:
    return {
        "body": list(scene.bodies),
        "entity": list(scene.bodies),
        "sketch": list(scene.sketches),
        "feature": [entry.id for entry in log.features[: log.positions.get(before or "")]],
        "parameter": list(log.parameters),
        "plane": [*PLANES, *(name for name, datum in scene.datums.items() if isinstance(datum, Frame))],
        "axis": [*"XYZ", *(name for name, datum in scene.datums.items() if isinstance(datum, Axis))],
        **{kind: list(SIDES) for kind in ("face", "faces", "edges")},
    }


def starting_values(form: CommandForm, scene: Scene, selected: Selected, feature: str | None) -> Json:
    """The example's sizes, and what is selected, each thing in the first field that takes it."""
    values = suggestions(form.command)
    left = list(zip(selected.picks, selected.entities, strict=False))
    sketches = (
        [feature]
        if feature and feature in scene.sketches
        else [name for name in scene.unused if name in scene.sketches]
    )
    by_need = sorted(form.fields.items(), key=lambda item: item[0] not in form.required)
    for name, editor in by_need:
        found: list[str] = []
        if editor.kind == "sketch" and name in form.required:
            found = sketches if editor.takes_many else sketches[-1:]
        elif editor.kind == "feature":
            found = [feature] if feature else list(dict.fromkeys(entity["created_by"] or "" for _, entity in left))
            feature, left = None, []
        elif editor.kind == "body" and len(scene.bodies) > 1:
            found = list(dict.fromkeys(pick.body for pick, _ in left))[: None if editor.takes_many else 1]
            left = [(pick, entity) for pick, entity in left if pick.body not in found]
        elif editor.kind in ON_ENTITIES and (name in form.required or editor.takes_many or editor.kind == "entity"):
            fitting = [entity["name"] for pick, entity in left if pick.kind in editor.picks]
            found = fitting if editor.takes_many else fitting[:1]
            left = [(pick, entity) for pick, entity in left if entity["name"] not in found]
            if editor.kind == "plane" and not (found or scene.bodies):
                found = ["XY"]
        if found:
            values[name] = found if editor.takes_many else found[0]
    return values


def remedies(
    error: ModelloError, form: CommandForm, id: str, commit: Callable[..., None]
) -> tuple[str | None, list[Choice]]:
    """The field that an error belongs to, and buttons for its tried fix and its candidates."""
    details = error.details
    own = details.get("feature") in (None, id)
    field, values = details.get("field") if own else None, form.values()
    choices: list[Choice] = []

    def change(changes: Json) -> None:
        form.put(changes)
        form.edited.emit()

    if fix := details.get("fix"):
        given = fix.get("input", {})
        if fix["command"] == form.command:
            changes = {name: given.get(name) for name in differing(values, given)}
        elif given.get("feature") == id:
            changes = {name: value for name, value in given["input"].items() if value != values.get(name)}
        else:  # a later feature has to give way, in the same transaction
            changes = {}
            choices += fix_choice(error, [], lambda extra: commit(*extra))
        if changes:
            choices.append((f"Use {summary(changes)}", partial(change, changes)))
            field = field or next(iter(changes))
    if field in form.fields and form.fields[field].kind in ON_ENTITIES:
        editor = form.fields[field]
        for candidate in details.get("candidates", [])[:_MOST_CANDIDATES]:
            kept = [
                item for item in as_list(editor.value()) if isinstance(item, str) and item != details.get("reference")
            ]
            value = [*kept, candidate["name"]] if editor.takes_many else candidate["name"]
            choices.append((f"Use {candidate['name']}", partial(change, {field: value})))
    return field, choices


def summary(changes: Json) -> str:
    return ", ".join(
        f"no {words(name).lower()}" if value is None else f"{words(name).lower()} {as_text(value)[:40]}"
        for name, value in changes.items()
    )


def fix_choice(error: ModelloError, commands: list[Json], run: Callable[[list[Json]], object]) -> list[Choice]:
    """A button that runs a failed transaction again with its tried fix, where there is no form to change."""
    fix, place = error.details.get("fix"), error.details.get("step")
    if not fix:
        return []
    given = fix.get("input", {})
    if place is None:
        return [(f"Also set {given['feature']}: {summary(given['input'])}", partial(run, [*commands, fix]))]
    return [(f"Use {summary(given)}", partial(run, [*commands[:place], fix, *commands[place + 1 :]]))]
