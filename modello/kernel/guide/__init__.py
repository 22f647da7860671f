"""The one source of guidance: the server's instructions, and the topics of `get_guide`, prompts and resources.

A topic is a Markdown file whose first line is its title. Its JSON blocks are transactions that run in order on one
new document.
"""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from modello.kernel.base.errors import ModelloError, closest, listing, quoted

WORKFLOWS = ("new_part", "change_part", "edit_import", "design_for_print")


@dataclass(frozen=True)
class Topic:
    name: str
    text: str

    @property
    def title(self) -> str:
        return self.text.partition("\n")[0].lstrip("# ")


def instructions() -> str:
    return (files(__name__) / "instructions.md").read_text(encoding="utf-8").strip()


@cache
def topics() -> dict[str, Topic]:
    """The workflows first."""
    texts = {
        file.name.removesuffix(".md"): file.read_text(encoding="utf-8")
        for file in (files(__name__) / "topics").iterdir()
        if file.name.endswith(".md")
    }
    return {name: Topic(name, texts[name]) for name in dict.fromkeys([*WORKFLOWS, *sorted(texts)])}


def topic(asked: str) -> Topic:
    """A topic by its name, or by words of its title where they point to just one."""
    words = _words(asked)
    if (name := "_".join(words)) in topics():
        return topics()[name]
    wanted = {word for word in words if len(word) > 2} - {"and", "the", "with", "for", "part"}
    scores = {
        name: 2 * len(wanted & set(_words(name))) + len(wanted & set(_words(known.title)))
        for name, known in topics().items()
    }
    best = [name for name, score in scores.items() if score == max(scores.values()) and score]
    if found := best[0] if len(best) == 1 else closest(name, best or topics()):
        return topics()[found]
    raise ModelloError("invalid_input", f"There is no topic {quoted(asked)}. There are: {listing(topics(), most=40)}.")


def _words(text: str) -> list[str]:
    return "".join(letter if letter.isalnum() else " " for letter in text.lower()).split()
