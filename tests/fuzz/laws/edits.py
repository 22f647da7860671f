"""A random use of each command that changes the log."""

import copy

from tests.fuzz.laws import stock
from tests.fuzz.laws.drafting import Unsuited
from tests.fuzz.laws.makers import makes
from tests.fuzz.laws.templates import Angle, Either, Fields, Length, Unordered, nodes
from tests.support import cmd, param


def _feature(d):
    return d.pick(d.history.state["features"])


@makes("parameter.set", 9)
def set_parameter(d):
    name = d.pick(d.history.parameters)
    kind = Angle if name.startswith("angle") else Length
    d.commands.append(param(name, kind(d.history.parameters[name] + d.pick([-3, -1, -0.5, 0.5, 1, 2, 4]))))


@makes("parameter.delete", 0.5)
def delete_parameter(d):
    name = d.pick([f"spare{d.id}", *list(d.history.parameters)[:1]])
    d.commands += [param(f"spare{d.id}", 1), cmd("parameter.delete", name=name)]


@makes("history.edit", 7)
def edit(d):
    """Changes a number, drops an item of a list, or gives an import another file."""
    name = d.pick(d.history.templates)
    template = copy.deepcopy(d.history.templates[name])
    for node in nodes(template):
        if isinstance(node, Either):
            node.fleeting = ()
    if template.get("path") in stock.STEP_FILES:
        field, template["path"] = "path", d.pick(path for path in stock.STEP_FILES if path != template["path"])
    else:
        field = d.pick(field for field, value in template.items() if any(map(_can_change, nodes(value))))
        _change(d, template[field])
    d.commands.append(cmd("history.edit", feature=name, input={field: template[field]}))


def _can_change(node):
    return isinstance(node, Length) or (isinstance(node, Unordered) and len(node.items) > 1)


def _change(d, value):
    node = d.pick(filter(_can_change, nodes(value)))
    for choice in nodes(value):
        if isinstance(choice, Fields):  # the other spellings would go on meaning the old number
            del choice.options[1:]
        elif isinstance(choice, Unordered):
            choice.settled = True
    if isinstance(node, Unordered):
        node.items.pop(d.rng.randrange(len(node.items)))
    else:
        node.value, node.name = node.value + d.pick([-2, -0.5, 1, 3]), None


@makes("history.delete", 2)
def delete(d):
    d.commands.append(cmd("history.delete", feature=_feature(d)["id"]))


@makes("history.suppress", 3)
def suppress(d):
    off = [feature for feature in d.history.state["features"] if feature.get("suppressed")]
    feature = d.pick(off) if off and d.chance(0.7) else _feature(d)
    d.commands.append(cmd("history.suppress", feature=feature["id"], suppressed=not feature.get("suppressed")))


@makes("history.reorder", 3)
def reorder(d):
    features = [feature["id"] for feature in d.history.state["features"][1:]]
    if len(features) < 2:
        raise Unsuited
    moved, before = d.rng.sample(features, 2)
    d.commands.append({"command": "history.reorder", "input": {"feature": moved, "before": before}})
