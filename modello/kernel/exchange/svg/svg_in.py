"""Reads the shapes that an SVG file shows, each with its paint, upright on the lower left corner of its page."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from fontTools.misc.bezierTools import calcCubicBounds, calcQuadraticBounds

from modello.kernel.base.errors import ModelloError
from modello.kernel.exchange.figures.figures_in import (
    VEIL,
    WHITE,
    Block,
    Clip,
    Color,
    Drawing,
    Figure,
    Paint,
    check_depth,
    polygon,
    rectangle,
)
from modello.kernel.exchange.svg.svg_in_curves import SHAPES, subpaths
from modello.kernel.exchange.svg.svg_in_lengths import MILLIMETRES, Page, Viewport, fitted, measure, numbers, view_box
from modello.kernel.exchange.svg.svg_in_styles import Style, Styles, color, inherited, link, opacity, word
from modello.kernel.planar.curves import Curve, Spline
from modello.kernel.planar.points import Affine, Bounds, cross, united
from modello.kernel.planar.strokes import Pen

_LABEL, _LINK = "{http://www.inkscape.org/namespaces/inkscape}label", "{http://www.w3.org/1999/xlink}href"
_GROUPS = ("g", "a", "svg", "symbol", "switch")
_NOT_OUTLINES = ("text", "flowRoot", "image", "foreignObject")
_AXES = {"width": "x", "height": "y", "r": ""}  # other lengths have their axis in their name
_FAINT = 0.02  # an opacity that nobody sees; icon sets give it to the box round an icon
_UNIT_ADVICE = (
    "Its sizes are in pixels, which programs make different sizes. Give `unit`: "
    '"pt" for Illustrator (72 to the inch); "px90" for Inkscape before 0.92; "px" (96) for later Inkscape, Figma and '
    'browsers; the document\'s DPI for Affinity, as "1 in / 300"; or the length of one coordinate, such as "mm" or 0.5.'
)
_MAKERS = rb"Adobe Illustrator|(?:inkscape|sodipodi):version\s*=\s*[\"']([\d.]+)|www\.serif\.com"


def read(data: bytes, layers: Sequence[str] | None, pixel: float = MILLIMETRES["px"]) -> Drawing:
    """`pixel` is the size that relates lengths such as 20mm to plain numbers."""
    root = parsed(data)
    try:
        page = Page(root, pixel)
    except ValueError as problem:
        raise ModelloError("file_error", f"The svg element {problem}.") from None
    reader, above = _Reader(root, layers), _Above({}, page.viewport, not layers)
    content = reader.block(root, above, ())
    if not content.count and content.left_out["unpainted"]:  # a cutting file may have no colours at all
        content = reader.block(root, replace(above, role="cut"), ())
    if linked := reader.styles.linked + data.count(b"<?xml-stylesheet"):
        content.left_out["linked style sheet"] = linked
    upright = Block()
    upright.insert(content, [page.upright])
    unit = None if page.view is None and "px" in page.viewport.units_met else page.unit
    advice = _UNIT_ADVICE + _maker(data)
    paper = _paper(reader.styles.computed(root, {}))
    return Drawing(upright, unit, reader.layers, advice, page.pixels, page.bounds, is_picture=True, paper=paper)


def parsed(data: bytes) -> Element:
    try:
        root = ElementTree.fromstring(data.lstrip())
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        if data.startswith(b"\x1f\x8b"):
            raise ModelloError("file_error", "It is compressed with gzip. Unpack it first.") from None
        cause = "is cut off or damaged" if b"<svg" in data else "is not an SVG file"
        raise ModelloError("file_error", f"It {cause}: {error}.") from None
    if kind_of(root) != "svg":
        raise ModelloError("file_error", f"It is not an SVG file: its root element is {kind_of(root)[:40]}.")
    return root


def kind_of(element: Element) -> str:
    return element.tag.removeprefix("{http://www.w3.org/2000/svg}")


def _paper(style: Style) -> Color | None:
    found, alpha = color(style.get("background-color", style.get("background", "")), style)
    return None if isinstance(found, str) or alpha < 1 - _FAINT else found


def _maker(data: bytes) -> str:
    if not (match := re.search(_MAKERS, data)):
        return ""
    name = f"Inkscape {match[1].decode()}" if match[1] else "Affinity" if b"serif" in match[0] else "Illustrator"
    return f" The file names {name}."


@dataclass(frozen=True)
class _Above:
    """What an element gets from those around it."""

    style: Style
    viewport: Viewport
    wanted: bool  # on a chosen layer
    opacity: float = 1.0
    role: str = "paint"  # or cut, clip, luminance or alpha: how its paint is taken

    @property
    def key(self) -> tuple:
        return tuple(inherited(self.style).items()), self.viewport, self.wanted, self.opacity, self.role


class _Reader:
    def __init__(self, root: Element, chosen: Sequence[str] | None) -> None:
        self.root, self.chosen = root, {name.casefold() for name in chosen or ()}
        self.parents = {child: parent for parent in root.iter() for child in parent}
        depths = {root: 0}
        for child, parent in self.parents.items():
            check_depth(depths.setdefault(child, depths[parent] + 1))
        self.by_id = {element.get("id"): element for element in reversed(list(root.iter()))}  # the first counts
        self.layers = [name for group in root.iter() if kind_of(group) == "g" and (name := _layer(group))]
        self.styles = Styles(root, (element for element in root.iter() if kind_of(element) == "style"))
        self._used: dict[tuple, Block] = {}

    def block(self, element: Element, above: _Above, within: tuple[Element, ...], size: Style | None = None) -> Block:
        """An element, in its parent's coordinates. `size` is what a `use` gives it."""
        kind, placed = kind_of(element), Block()
        if kind not in (*SHAPES, *_GROUPS, *_NOT_OUTLINES, "use") or (kind == "symbol" and size is None):
            return placed
        check_depth(len(within))
        try:
            if element in within:
                raise ValueError("uses itself")
            style, named = self.styles.computed(element, above.style), _layer(element).casefold() in self.chosen
            faded = above.opacity * (1 if named or above.role == "clip" else opacity(style, "opacity"))
            if faded <= _FAINT or (word(style, "display") == "none" and not named) or not _applies(element):
                placed.left_out["hidden"] += 1
                return placed
            here, within = replace(above, style=style, wanted=above.wanted or named, opacity=faded), (*within, element)
            content = self._content(element, here, within, size or {})
            if content.count:
                self._clip(content, here, within)
                content.left_out.update(name for name in ("filter",) if word(style, name, "none") != "none")
            place = self._transform(element, here, content) if content.count else Affine()
            if not cross(place.u, place.v):
                placed.left_out["hidden"] += 1
                return placed
            if kind == "use":  # its x and y move its clipping too
                place = Affine(shift=self._corner(here)).then(place)
            placed.insert(content, [place])
        except (ValueError, OverflowError) as problem:
            where = f"{kind} {element.get('id', '')[:60]}".strip()
            raise ModelloError("file_error", f"The element {where} {problem}.") from None
        return placed

    def _content(self, element: Element, here: _Above, within: tuple[Element, ...], size: Style) -> Block:
        block, kind = Block(), kind_of(element)
        if kind in SHAPES:
            self._draw(block, kind, here)
        elif kind in _NOT_OUTLINES:
            if here.role not in ("paint", "cut"):
                raise ValueError("is part of a clip path or mask, which only shapes can be. Turn it into a path")
            block.left_out[kind] += 1
        elif kind == "use":
            target = self._target(element.get("href") or element.get(_LINK) or "")
            size = {name: here.style[name] for name in ("width", "height") if name in here.style}
            if (key := (target, here.key, *size.items())) not in self._used:
                self._used[key] = self.block(target, here, within, size)
            block.insert(self._used[key], [Affine()])
        elif kind in ("svg", "symbol") and element is not self.root:
            return self._inner_page(element, here, within, {**here.style, **size})
        else:
            return self._children(element, here, within)
        return block

    def _children(self, element: Element, here: _Above, within: tuple[Element, ...]) -> Block:
        block, children = Block(), list(element)
        if kind_of(element) == "switch":
            drawn = (*SHAPES, *_GROUPS, *_NOT_OUTLINES, "use")
            children = [child for child in children if kind_of(child) in drawn and _applies(child)][:1]
        for child in children:
            block.merge(self.block(child, here, within))
        return block

    def _inner_page(self, element: Element, here: _Above, within: tuple[Element, ...], size: Style) -> Block:
        block, view, corner = Block(), view_box(element), self._corner(here)
        texts = {axis: size.get(name, "auto").replace("auto", "100%") for name, axis in _AXES.items() if axis}
        if not view and not here.viewport.size and "100%" in texts.values():  # as large as the window
            block.insert(self._children(element, here, within), [Affine(shift=corner)])
            return block
        width, height = (here.viewport.length(text, axis) for axis, text in texts.items())
        if width > 0 < height:
            inner = replace(here, viewport=here.viewport.sized(*(view[2:] if view else (width, height))))
            fit = fitted(view, width, height, element.get("preserveAspectRatio", "")) if view else Affine()
            block.insert(self._children(element, inner, within), [fit.then(Affine(shift=corner))])
            if word(here.style, "overflow") not in ("visible", "auto"):
                block.clip(Clip(polygon(rectangle(corner, corner + complex(width, height)))))
        return block

    def _corner(self, here: _Above) -> complex:
        return complex(*(here.viewport.length(here.style.get(axis), axis) for axis in "xy"))

    def _transform(self, element: Element, here: _Above, content: Block) -> Affine:
        if not (text := here.style.get("transform")):
            return Affine()
        box = _bounds(content) if word(here.style, "transform-box", "view-box") != "view-box" else None
        origin = here.style.get("transform-origin", "center" if element is self.root and here.viewport.size else "")
        return here.viewport.transform(text, origin, box)

    def _target(self, address: str) -> Element:
        if not address.startswith("#") or (target := self.by_id.get(address[1:])) is None:
            raise ValueError(f"uses {address[:60]!r}, which is not in the file")
        return target

    def _style_in_place(self, element: Element) -> Style:
        parent = self.parents.get(element)
        return self.styles.computed(element, {} if parent is None else self._style_in_place(parent))

    def _clip(self, content: Block, here: _Above, within: tuple[Element, ...]) -> None:
        clips = [clip for name in ("clip-path", "mask") for clip in self._clips(name, content, here, within)]
        for clip in clips:
            content.clip(clip)

    def _clips(self, name: str, content: Block, here: _Above, within: tuple[Element, ...]) -> Iterator[Clip]:
        address, rest = link(here.style.get(name, "none"))
        if address is None and rest.lower() != "none":
            raise ValueError(f"has the {name} {rest!r:.40}, which cannot be read")
        if address is None or (address.startswith("#") and address[1:] not in self.by_id):  # viewers pass over it
            return
        if (element := self._target(address)) in within:
            raise ValueError("is clipped by itself")
        style, is_mask = self._style_in_place(element), name == "mask"
        role = "clip" if not is_mask else "alpha" if word(style, "mask-type") == "alpha" else "luminance"
        inner, within = _Above(style, here.viewport, True, role=role), (*within, element)
        if (key := (element, inner.key)) not in self._used:
            self._used[key] = self._children(element, inner, within)
        place, shapes = Affine(), Block()
        if element.get("maskContentUnits" if is_mask else "clipPathUnits") == "objectBoundingBox":
            place = _unit_square_to(_bounds(content))
        shapes.insert(self._used[key], [place if is_mask else place.then(self._transform(element, inner, content))])
        yield Clip(shapes)
        yield from self._clips(name, content, inner, within)
        if is_mask and {"x", "y", "width", "height"} & style.keys():
            yield Clip(polygon(_mask_region(element, here.viewport, content)))

    def _draw(self, block: Block, kind: str, here: _Above) -> None:
        style = here.style

        def length(name: str) -> float | None:
            if word(style, name, "auto") == "auto":
                return None
            return here.viewport.length(style[name], _AXES.get(name, "x" if "x" in name else "y"))

        is_backdrop = kind == "rect" and style.get("width") == style.get("height") == "100%"
        if not here.wanted:
            block.left_out["on other layers"] += 1
        elif word(style, "visibility") in ("hidden", "collapse"):
            block.left_out["hidden"] += 1
        elif is_backdrop and not here.viewport.size and here.role in ("paint", "cut"):
            block.left_out["background"] += 1
        elif (paint := self._paint(here)).fill is None and paint.stroke is None:
            block.left_out["unpainted" if word(style, "fill") == "none" else "hidden"] += 1
        else:
            data = style.get("d" if kind == "path" else "points", "")
            data = re.sub(r"""(?s)^path\(\s*["'](.*)["']\s*\)$|^none$""", r"\1", data)
            here.viewport.units_met.update(["px"] * bool(data))
            width = _stroke_width(here) if paint.stroke and word(style, "vector-effect", "none") == "none" else 0
            if runs := subpaths(kind, data, length):
                block.draw(Figure(kind, runs, replace(paint, is_backdrop=is_backdrop), [(width, width)] * bool(width)))
            markers = ("marker", "marker-start", "marker-mid", "marker-end")
            block.left_out.update(["marker"] * any(word(style, name, "none") != "none" for name in markers))

    def _paint(self, here: _Above) -> Paint:
        style = here.style
        if here.role == "cut":
            return Paint(width_is_stated=False)
        if here.role == "clip":
            return Paint(WHITE, None, even_odd=word(style, "clip-rule") == "evenodd")
        fill, stroke = self._color(here, "fill", "black"), self._color(here, "stroke", "none")
        limit = measure(style.get("stroke-miterlimit", "4"))[0]
        pen = Pen(word(style, "stroke-linecap", "butt"), word(style, "stroke-linejoin", "miter"), limit)
        dashed = any((2 * numbers(style.get("stroke-dasharray", "")))[1::2])  # every second length is a gap
        has_width = "stroke-width" in style or pen != Pen()  # nobody styles the ends of a hairline
        return Paint(fill, stroke, "fill" in style, has_width, word(style, "fill-rule") == "evenodd", pen, dashed)

    def _color(self, here: _Above, name: str, default: str) -> Color | None:
        """None if it does not show."""
        address, value = link(here.style.get(name, default))
        if address is not None and address[1:] in self.by_id:
            found, alpha = self._server(self.by_id[address[1:]], address)
        elif value.lower() in ("", "none"):
            return None
        else:
            found, alpha = color(value, here.style)
        alpha *= here.opacity * opacity(here.style, f"{name}-opacity")
        if alpha <= _FAINT:
            return None
        if here.role == "paint":
            return VEIL if found == WHITE and alpha < 0.5 else found
        found = WHITE if here.role == "alpha" and not isinstance(found, str) else found
        if alpha < 1 - _FAINT or isinstance(found, str) or not (min(found) > 0.9 or max(found) < 0.1):
            raise ValueError("makes a mask fade, which gives no sharp outline. Make it black or white, and opaque")
        return found

    def _server(self, element: Element, address: str) -> tuple[Color, float]:
        """A gradient of one colour, as Inkscape's swatches are, is that colour."""
        stops = set[tuple[Color, float]]()
        for source in (element, self.by_id.get((element.get("href") or element.get(_LINK) or "#")[1:], element)):
            for style in [self._style_in_place(stop) for stop in source if kind_of(stop) == "stop" and not stops]:
                found, alpha = color(style.get("stop-color", "black"), style)
                stops.add((found, alpha * opacity(style, "stop-opacity")))
        return stops.pop() if len(stops) == 1 else (address, 1.0)


def _layer(element: Element) -> str:
    return element.get(_LABEL) or element.get("id") or ""


def _applies(element: Element) -> bool:
    """To a viewer in English, with no extensions."""
    languages = element.get("systemLanguage", "en").lower().split(",")
    return "requiredExtensions" not in element.attrib and any(re.match(r"\s*en\b", name) for name in languages)


def _stroke_width(here: _Above) -> float:
    text = here.style.get("stroke-width", "1")
    return 0.0 if text.lower() == "hairline" else max(replace(here.viewport, units_met=set()).length(text), 0.0)


def _bounds(content: Block) -> Bounds:
    return united(_tight(curve) for placed in content.placed() for curve in placed.curves)


def _tight(curve: Curve) -> Bounds:
    if not isinstance(curve, Spline):
        return curve.bounds
    return (calcCubicBounds if curve.degree == 3 else calcQuadraticBounds)(*curve.poles)


def _unit_square_to(box: Bounds) -> Affine:
    return Affine(box[2] - box[0], (box[3] - box[1]) * 1j, complex(*box[:2]))


def _mask_region(mask: Element, viewport: Viewport, content: Block) -> list[complex]:
    place = Affine()
    if mask.get("maskUnits") != "userSpaceOnUse":
        place, viewport = _unit_square_to(_bounds(content)), Viewport((1, 1))
    defaults = {"x": "-10%", "y": "-10%", "width": "120%", "height": "120%"}
    x, y, width, height = (
        viewport.length(mask.get(name, text), _AXES.get(name, name)) for name, text in defaults.items()
    )
    return rectangle(complex(*place.point((x, y))), complex(*place.point((x + width, y + height))))
