"""SVG's lengths, transforms and view boxes."""

import math
import re
from dataclasses import dataclass, field, replace
from xml.etree.ElementTree import Element

import svgelements

from modello.kernel.planar.points import Affine, Bounds

MILLIMETRES = {"mm": 1.0, "cm": 10.0, "q": 0.25, "in": 25.4, "pt": 25.4 / 72, "pc": 25.4 / 6, "px": 25.4 / 96}
_DEGREES = {"": 1.0, "deg": 1.0, "grad": 0.9, "rad": 180 / math.pi, "turn": 360.0}
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_MEASURE = rf"({_NUMBER})\s*([a-zA-Z%]*)"
# Each function's lists of arguments: an angle, a number, or a length along x or y.
_FUNCTIONS = {
    "matrix": ["nnnnxy"], "translate": ["x", "xy"], "translatex": ["x"], "translatey": ["y"], "scale": ["n", "nn"],
    "scalex": ["n"], "scaley": ["n"], "rotate": ["a", "axy"], "skewx": ["a"], "skewy": ["a"], "skew": ["aa"],
}  # fmt: skip
_SIDES = {"left": "0%", "top": "0%", "center": "50%", "right": "100%", "bottom": "100%"}


def measure(text: str | None) -> tuple[float, str]:
    """A length's number and unit."""
    if not (match := re.fullmatch(_MEASURE, (text or "0").strip())):
        raise ValueError(f"has the length {text!r:.40}, which is not a number")
    if abs(number := float(match[1])) > 1e30:
        raise ValueError(f"has the length {text!r:.40}, which is too large")
    return number, match[2].lower()


def numbers(text: str) -> list[float]:
    return [float(number) for number in re.findall(_NUMBER, text)]


def view_box(element: Element) -> list[float] | None:
    box = numbers(element.get("viewBox", ""))
    if box and (len(box) != 4 or min(box[2:]) <= 0):
        raise ValueError("has a viewBox that is not four numbers with a positive size")
    return box or None


def fitted(view: list[float], width: float, height: float, aspect: str) -> Affine:
    """Takes a viewBox to a viewport whose corner is the origin."""
    across, down = width / view[2], height / view[3]
    if "none" not in aspect:
        across = down = (max if "slice" in aspect else min)(across, down)
    x, y = (0 if f"{axis}Min" in aspect else 1 if f"{axis}Max" in aspect else 0.5 for axis in "xY")
    slack = complex(x * (width - across * view[2]), y * (height - down * view[3]))
    return Affine(across, down * 1j, slack - complex(view[0] * across, view[1] * down))


@dataclass(frozen=True)
class Viewport:
    """What lengths are measured against."""

    size: tuple[float, float] | None = None
    pixel: float = MILLIMETRES["px"]
    units_met: set[str] = field(default_factory=set, compare=False)  # shared by all the viewports of a file

    def sized(self, width: float, height: float) -> "Viewport":
        return replace(self, size=(width, height))

    def length(self, text: str | None, axis: str = "") -> float:
        """In user units. A percentage is of the size along `axis`, x or y, or else of the diagonal."""
        number, unit = measure(text)
        self.units_met.update([unit or "px"] * bool(number))
        if unit == "%" and self.size:
            whole = self.size["xy".index(axis)] if axis else math.hypot(*self.size) / math.sqrt(2)
            return number * whole / 100
        if unit in ("", "px") or not number:
            return number
        if unit not in MILLIMETRES:
            raise ValueError(f"has the length {text!r:.40}, whose unit has no fixed size")
        return number * MILLIMETRES[unit] / self.pixel

    def transform(self, text: str, origin: str = "", box: Bounds | None = None) -> Affine:
        """About `origin`. It and percentages go by `box` if that is given."""
        reference = self.sized(box[2] - box[0], box[3] - box[1]) if box else self
        unreadable = ValueError(f"has the transform {text!r:.60}, which cannot be read")

        def plain(match: re.Match[str]) -> str:  # svgelements passes over what it does not understand
            given = re.findall(_MEASURE, match[2])
            kinds = next((kinds for kinds in _FUNCTIONS.get(match[1], ()) if len(kinds) == len(given)), None)
            if kinds is None or re.sub(_MEASURE, "", match[2]).strip(", \t\r\n"):
                raise unreadable
            values = (reference._argument(kind, *pair) for kind, pair in zip(kinds, given, strict=True))
            return f"{match[1]}({','.join(map(repr, values))})"

        function = r"([a-z]+)\s*\(([^()]*)\)"
        if re.sub(function, "", text.lower()).strip(", \t\r\n") not in ("", "none"):
            raise unreadable
        matrix = svgelements.Matrix(re.sub(function, plain, text.lower()))
        moved = Affine(complex(matrix.a, matrix.b), complex(matrix.c, matrix.d), complex(matrix.e, matrix.f))
        pivot = reference._origin(origin) + (complex(*box[:2]) if box else 0)
        return Affine(shift=-pivot).then(moved).then(Affine(shift=pivot)) if pivot else moved

    def _argument(self, kind: str, number: str, unit: str) -> float:
        if kind in "xy":
            return self.length(number + unit, kind)
        if unit not in (factors := _DEGREES if kind == "a" else {"": 1.0, "%": 0.01}):
            raise ValueError(f"has a transform with {number + unit!r:.40}, whose unit does not suit it")
        return measure(number)[0] * factors[unit]

    def _origin(self, text: str) -> complex:
        if not (words := text.lower().replace(",", " ").split()[:2]):
            return 0
        x, y = [*words, "center"][:2]
        if x in ("top", "bottom") or y in ("left", "right"):
            x, y = y, x
        return complex(self.length(_SIDES.get(x, x), "x"), self.length(_SIDES.get(y, y), "y"))


class Page:
    """The outermost svg element. Its shapes stay in their own coordinates, so its size only gives their unit."""

    def __init__(self, root: Element, pixel: float) -> None:
        self.view = view = view_box(root)
        given = {i: measure(text) for i, name in enumerate(("width", "height")) if (text := _size_of(root, name))}
        sizes = {i: size for i, size in given.items() if size[1] in ("", *MILLIMETRES)}
        lengths = {i: Viewport(pixel=pixel).length(f"{number!r}{unit}") for i, (number, unit) in sizes.items()}
        if min(lengths.values(), default=1) <= 0:
            raise ValueError("has no size")
        scales = [length / view[2 + i] for i, length in lengths.items()] if view and lengths else [1.0]
        aspect = root.get("preserveAspectRatio", "")
        scale = scales[0] if "none" in aspect else max(scales) if "slice" in aspect else min(scales)
        stretch = scales[-1] / scales[0] if "none" in aspect else 1
        is_physical = any(unit not in ("", "px") for _, unit in sizes.values())
        # Rounded, so that a page of 100mm and 100 units gives exactly 1.
        self.unit = float(f"{scale * pixel:.14g}") if is_physical else None
        self.pixels = 1.0 if is_physical else scale
        left, top, width, height = view or (0, 0, lengths.get(0, 0), lengths.get(1, 0))
        self.viewport = Viewport((width, height) if width and height else None, pixel)
        self.upright = Affine(1, -1j * stretch, complex(-left, (top + height) * stretch))
        self.bounds = (0.0, 0.0, width, height * stretch) if width and height else None


def _size_of(root: Element, name: str) -> str | None:
    return None if (text := root.get(name, "").strip()) in ("", "auto") else text
