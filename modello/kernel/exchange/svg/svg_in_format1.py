"""How format 1 read SVG, faults and all, so that its documents can be compared with today's reading, or keep their own.

Never mend it.
"""

import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element

from modello.kernel.base.errors import ModelloError
from modello.kernel.exchange.figures.figures_in import Block, Drawing, Figure, check_depth, closed
from modello.kernel.exchange.svg.svg_in import kind_of, parsed
from modello.kernel.exchange.svg.svg_in_curves import SHAPES, subpaths
from modello.kernel.exchange.svg.svg_in_lengths import MILLIMETRES, Viewport, measure, numbers, view_box
from modello.kernel.planar.joining import is_closed
from modello.kernel.planar.points import Affine

_LABEL, _LINK = "{http://www.inkscape.org/namespaces/inkscape}label", "{http://www.w3.org/1999/xlink}href"
_INHERITED = ("fill", "stroke", "visibility")
_GROUPS = ("g", "a", "svg", "symbol", "switch")


def read(data: bytes, layers: Sequence[str] | None) -> Drawing:
    root = parsed(data)
    reader, page = _Reader(root, layers), Block()
    try:
        unit, stretch = _unit(root)
        left, top, _, height = view_box(root) or (
            0,
            0,
            0,
            user_length(root.get("height")) if _fixed(root, "height") else 0,
        )
    except ValueError as problem:
        raise ModelloError("file_error", f"The svg element {problem}.") from None
    content = reader.block(root, (None,) * len(_INHERITED), not layers, ())
    if not content.count and content.left_out["unpainted"]:  # a cutting file may have no colours at all
        content = _Reader(root, layers, unpainted=True).block(root, (None,) * len(_INHERITED), not layers, ())
    page.insert(content, [Affine(1, -1j * stretch, complex(-left, (top + height) * stretch))])
    return Drawing(page, unit, reader.layers)


def user_length(text: str | None) -> float:
    return Viewport().length(text)


def transform(text: str) -> Affine:
    return Viewport().transform(text)


def _fixed(element: Element, name: str) -> bool:
    return element.get(name, "auto") != "auto" and measure(element.get(name))[1] in ("", *MILLIMETRES)


def _unit(root: Element) -> tuple[float | None, float]:
    """A user unit's width in millimetres, if the page's size has a unit, and its height in proportion."""
    sizes = {i: measure(root.get(name)) for i, name in enumerate(("width", "height"), 2) if _fixed(root, name)}
    declared = any(unit for _, unit in sizes.values())
    if not (view := view_box(root)) or not sizes:
        return MILLIMETRES["px"] if declared else None, 1
    scales = [number * MILLIMETRES[unit or "px"] / view[i] for i, (number, unit) in sizes.items()]
    if min(scales) <= 0:
        raise ValueError("has no size")
    fit = root.get("preserveAspectRatio", "")
    scale = scales[0] if "none" in fit else max(scales) if "slice" in fit else min(scales)
    return scale if declared else None, scales[-1] / scales[0] if "none" in fit else 1


def _viewport(element: Element, user: Element) -> Affine:
    """Fits a symbol's or inner drawing's viewBox to the size that it is shown at."""
    corner = complex(user_length(element.get("x")), user_length(element.get("y")))
    if not (view := view_box(element)):
        return Affine(shift=corner)
    width, height = (user_length(user.get(name) or element.get(name) or "100%") for name in ("width", "height"))
    fit, across, down = element.get("preserveAspectRatio", ""), width / view[2], height / view[3]
    if "none" not in fit:
        across = down = (max if "slice" in fit else min)(across, down)
    x, y = (0 if f"{axis}Min" in fit else 1 if f"{axis}Max" in fit else 0.5 for axis in "xY")
    slack = complex(x * (width - across * view[2]), y * (height - down * view[3]))
    return Affine(across, down * 1j, corner + slack - complex(view[0] * across, view[1] * down))


def _declarations(text: str) -> dict[str, str]:
    return {name: value.strip() for name, value in re.findall(r"([\w-]+)\s*:([^;!]*)", text)}


class _Reader:
    def __init__(self, root: Element, chosen: Sequence[str] | None, unpainted: bool = False) -> None:
        self.unpainted = unpainted
        self.chosen = {name.casefold() for name in chosen or ()}
        self.by_id = {element.get("id"): element for element in root.iter()}
        self.layers = [name for group in root.iter() if kind_of(group) == "g" and (name := self._layer(group))]
        self.sheet: dict[str, dict[str, str]] = {}
        text = "".join(element.text or "" for element in root.iter() if kind_of(element) == "style")
        for rule in re.sub(r"/\*.*?(\*/|$)", "", text, flags=re.DOTALL).split("}"):
            selectors, _, body = rule.partition("{")
            for selector in selectors.split(","):
                self.sheet.setdefault(selector.strip(), {}).update(_declarations(body))
        self._used: dict[tuple, Block] = {}

    def _layer(self, element: Element) -> str:
        return element.get(_LABEL) or element.get("id") or ""

    def _style(self, element: Element) -> dict[str, str]:
        style, classes = dict(element.attrib), element.get("class", "").split()
        for selector in (kind_of(element), *(f".{name}" for name in classes), f"#{element.get('id')}"):
            style |= self.sheet.get(selector, {})
        return style | _declarations(element.get("style", ""))

    def block(self, element: Element, above: tuple, wanted: bool, within: tuple[Element, ...]) -> Block:
        """An element's content. `above` holds what it inherits."""
        block, kind, style = Block(), kind_of(element), self._style(element)
        inherited = tuple(style.get(name, value) for name, value in zip(_INHERITED, above, strict=True))
        named = self._layer(element).casefold() in self.chosen
        check_depth(len(within))
        try:
            if (style.get("display") == "none" or numbers(style.get("opacity", "")) == [0]) and not named:
                block.left_out["hidden"] += 1
                return block
            block.left_out.update(name for name in ("clip-path", "mask") if style.get(name, "none") != "none")
            if kind in SHAPES:
                self._draw(block, element, inherited, wanted or named)
            elif kind == "use":
                self._use(block, element, inherited, wanted or named, (*within, element))
            elif kind in _GROUPS:
                for child in (child for child in element if kind_of(child) != "symbol"):
                    inner = self.block(child, inherited, wanted or named, (*within, element))
                    block.insert(inner, [self._place(child, child)] if inner.count else [])
            elif kind in ("text", "flowRoot", "image", "foreignObject"):
                block.left_out[kind] += 1
        except (ValueError, OverflowError) as problem:
            where = f"{kind} {element.get('id', '')[:60]}".strip()
            raise ModelloError("file_error", f"The element {where}, or one in it, {problem}.") from None
        return block

    def _place(self, element: Element, user: Element) -> Affine:
        viewport = _viewport(element, user) if kind_of(element) in ("svg", "symbol") else Affine()
        return viewport.then(transform(self._style(element).get("transform", "")))

    def _draw(self, block: Block, element: Element, inherited: tuple, wanted: bool) -> None:
        (fill, stroke, visibility), kind = inherited, kind_of(element)
        unstroked = stroke in (None, "none")
        if not wanted:
            block.left_out["on other layers"] += 1
        elif visibility in ("hidden", "collapse"):
            block.left_out["hidden"] += 1
        elif fill == "none" and unstroked and not self.unpainted:
            block.left_out["unpainted"] += 1
        elif kind == "rect" and element.get("width") == element.get("height") == "100%":
            block.left_out["background"] += 1
        elif kind != "ellipse" or {"rx", "ry"} <= element.attrib.keys():
            data, given = element.get("d" if kind == "path" else "points", ""), element.attrib
            for run in subpaths(kind, data, lambda name: user_length(given[name]) if name in given else None):
                fills = unstroked and fill not in (None, "none") and len(run) > 1 and not is_closed(run)
                block.draw(Figure(kind, [closed(run) if fills else run]))

    def _use(self, block: Block, use: Element, inherited: tuple, wanted: bool, within: tuple[Element, ...]) -> None:
        link = use.get("href") or use.get(_LINK) or ""
        if not link.startswith("#") or (target := self.by_id.get(link[1:])) is None:
            raise ValueError(f"uses {link[:60]!r}, which is not in the file")
        if target in within:
            raise ValueError("uses itself")
        if (key := (target, inherited, wanted)) not in self._used:
            self._used[key] = self.block(target, inherited, wanted, within)
        shift = Affine(shift=complex(user_length(use.get("x")), user_length(use.get("y"))))
        block.insert(self._used[key], [self._place(target, use).then(shift)])
