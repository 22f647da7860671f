"""Input with choices in it, each of which means the same."""

from dataclasses import dataclass


@dataclass
class Length:
    """A number of millimetres, or with `name` a parameter's value."""

    value: float
    name: str | None = None

    def spellings(self):
        if self.name:
            return [self.name, f" {self.name} ", f"1 * {self.name}", f"({self.name} + 0)"]
        value = self.value
        plain = int(value) if value == int(value) else value
        return [plain, float(value), f" {value} ", f"{value} mm", f"{value / 10:.12g} cm", f"{value * 5} / 127 in"]


@dataclass
class Angle(Length):
    def spellings(self):
        value = self.value
        return super().spellings() if self.name else [value, float(value), f"{value} deg", f"{value} / 180 * pi rad"]


@dataclass
class Either:
    """`fleeting` ones, such as a selector for a name, mean the same only until the model changes."""

    lasting: list
    fleeting: tuple = ()


@dataclass
class Unordered:
    items: list
    last: tuple = ()
    settled: bool = False  # once an item has been changed, its place in the list says which it is


@dataclass
class Fields:
    """Under any key of an object, it stands for one of several sets of fields."""

    options: list


def padded(name):
    return Either([name, f" {name} "])


def round_size(radius):
    if radius.name:
        return Fields([{"radius": radius}, {"diameter": f"2 * {radius.name}"}])
    return Fields([{"radius": radius}, {"diameter": Length(2 * radius.value)}])


def written(node, rng=None, fleeting=False):
    """As JSON: in the first of each choice, or with `rng` in any."""

    def pick(options):
        return rng.choice(options) if rng and rng.random() < 0.6 else options[0]

    def write(node):
        match node:
            case Length():
                return pick(node.spellings())
            case Either():
                return write(pick([*node.lasting, *node.fleeting * fleeting]))
            case Unordered():
                return write(
                    [*(rng.sample(node.items, len(node.items)) if rng and not node.settled else node.items), *node.last]
                )
            case dict():
                parts = (pick(v.options) if isinstance(v, Fields) else {key: v} for key, v in node.items())
                return {key: write(v) for part in parts for key, v in part.items() if v is not None}
            case list() | tuple():
                return [write(item) for item in node]
        return node

    return write(node)


def nodes(node):
    """Every part of a template's first spelling."""
    yield node
    match node:
        case Either():
            parts = node.lasting[:1]
        case Fields():
            parts = node.options[:1]
        case Unordered():
            parts = [*node.items, *node.last]
        case dict():
            parts = node.values()
        case _:
            parts = node if isinstance(node, list | tuple) else ()
    for part in parts:
        yield from nodes(part)
