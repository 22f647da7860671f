"""Turns the names in a file into names of bodies: different from each other, and fit to be typed as references."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

_LONGEST = 100


def body_names(wanted: Sequence[str], feature: str, taken: Iterable[str]) -> list[str]:
    """A lone body goes by its feature, as any other does. Names that repeat are numbered from 1."""
    stems = [feature] if len(wanted) == 1 else [_usable(name) or feature for name in wanted]
    used, uses, numbers = set(taken), Counter(stems), Counter[str]()
    plain = {stem for stem in stems if uses[stem] == 1 and stem not in used}
    used |= plain
    names = []
    for stem in stems:
        name = stem
        while stem not in plain and (name == stem or name in used):
            numbers[stem] += 1
            name = f"{stem}_{numbers[stem]}"
        used.add(name)
        names.append(name)
    return names


def _usable(name: str) -> str:
    """Without what would make it read as a face, an edge, a piece or a selector."""
    name = "".join(letter if letter.isprintable() else " " for letter in unicodedata.normalize("NFC", name))
    return re.sub(r"[|{}]|^\[|\.(?=[^\W\d])", "_", " ".join(name.split()))[:_LONGEST].strip()
