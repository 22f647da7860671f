"""How commands look in menus. One that is not listed here still gets a place, a title and an icon."""

from modello.kernel.features.registry import commands

# Each group's commands as "name icon [shortcut]". Those before the gap have a button in the toolbar.
_GROUPS = {
    "Sketch": ["sketch.create pencil-ruler S", "", "sketch.import file-import-outline"],
    "Create": [
        "feature.extrude arrow-expand-up E", "feature.revolve rotate-360", "feature.block cube-outline B",
        "feature.cylinder cylinder", "feature.hole circle-double H", "",
        "feature.sweep vector-curve", "feature.loft layers-triple-outline", "feature.sphere sphere",
        "feature.cone cone", "feature.torus record-circle-outline", "feature.rib set-square",
        "feature.thread screw-machine-flat-top", "feature.import file-import-outline",
    ],
    "Modify": [
        "feature.fillet rounded-corner F", "feature.chamfer octagon-outline", "feature.shell package-variant",
        "feature.draft angle-acute", "feature.move_face arrow-expand-right", "",
        "feature.remove_faces eraser", "feature.resize_hole diameter-outline", "feature.move_hole cursor-move",
        "feature.resize_fillet radius-outline",
    ],
    "Repeat": [
        "feature.linear_pattern dots-grid", "feature.circular_pattern dots-circle", "feature.mirror flip-horizontal",
        "",
    ],
    "Body": [
        "feature.boolean vector-union", "feature.transform axis-arrow", "", "feature.split box-cutter",
        "body.color palette-outline", "material.set weight", "body.rename rename-box", "body.delete delete-outline",
    ],
    "Define": [
        "datum.plane rhombus-outline", "requirement.add clipboard-check-outline", "", "datum.axis axis-z-arrow",
        "parameter.set variable", "note.add note-text-outline",
    ],
    "History": [
        "", "history.edit pencil-outline", "history.suppress eye-off-outline", "history.reorder swap-vertical",
        "history.delete delete-outline", "parameter.delete variable",
    ],
}  # fmt: skip
_LOOKS = {line.split()[0]: line.split()[1:] for lines in _GROUPS.values() for line in lines if line}
_TITLES = {
    "sketch.create": "Sketch", "feature.import": "Import part", "body.color": "Colour", "material.set": "Material",
    "datum.plane": "Plane", "datum.axis": "Axis", "requirement.add": "Requirement", "parameter.set": "Parameter",
    "note.add": "Note",
}  # fmt: skip
_SHORT = {"feature.linear_pattern": "Linear", "feature.circular_pattern": "Circular", "requirement.add": "Require"}


def title(command: str) -> str:
    group, _, verb = command.partition(".")
    group = "step" if group == "history" else group
    return _TITLES.get(command) or (verb if group == "feature" else f"{verb} {group}").replace("_", " ").capitalize()


def short_title(command: str) -> str:
    return _SHORT.get(command) or title(command)


def icon(command: str) -> str:
    return _LOOKS.get(command, ["shape-outline"])[0]


def shortcut(command: str) -> str:
    return "".join(_LOOKS.get(command, [])[1:])


def groups() -> dict[str, tuple[list[str], list[str]]]:
    """For each group, the commands with a button and the rest."""
    known, found = commands(), {}
    for group, lines in _GROUPS.items():
        gap = lines.index("")
        main, rest = (
            [n for line in part if (n := line.split()[0]) in known] for part in (lines[:gap], lines[gap + 1 :])
        )
        found[group] = main, rest
    for name in known:
        if name not in _LOOKS:
            found["Modify" if name.startswith("feature.") else "Define"][1].append(name)
    return found
