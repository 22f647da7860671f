"""The CSS cascade of an SVG file. tinycss2 parses it and cssselect2 matches it; neither opens anything."""

import contextlib
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache
from typing import Any
from xml.etree.ElementTree import Element

import cssselect2
import tinycss2
from tinycss2.color4 import parse_color

from modello.kernel.exchange.figures.figures_in import Color
from modello.kernel.exchange.svg.svg_in_lengths import measure

Style = Mapping[str, str]
_INHERITED = re.compile(r"fill.*|stroke.*|marker.*|color|visibility|clip-rule|--.*")
_COLORS = "fill", "stroke", "color", "stop-color"
_AMOUNTS = "opacity", "fill-opacity", "stroke-opacity", "stop-opacity", "stroke-width", "stroke-miterlimit"
_LONGEST_VALUE = 10_000  # with its variables filled in, which may each use others many times


class Styles:
    def __init__(self, root: Element, sheets: Iterable[Element]) -> None:
        self.linked = 0  # how many other sheets it names
        self._inline = cache(lambda text: list(_declarations(text)))  # many elements have the same
        matcher = cssselect2.Matcher()
        for sheet in sheets:
            if _is_for_screen(sheet.get("media", "")) and sheet.get("type", "") in ("", "text/css"):
                self._add(matcher, tinycss2.parse_stylesheet("".join(sheet.itertext()), True, True))
        elements = cssselect2.ElementWrapper.from_xml_root(root).iter_subtree() if matcher.order else ()
        self._matched = {
            element.etree_element: [
                found for _, _, pseudo, block in matcher.match(element) if not pseudo for found in block
            ]
            for element in elements
        }

    def computed(self, element: Element, above: Style) -> Style:
        """`above` is the style of its parent, or of the `use` that shows it."""
        declared = [*self._matched.get(element, ()), *self._inline(element.get("style", ""))]
        own = {name: value.strip() for name, value in element.attrib.items() if _is_valid(name, value.strip())}
        own |= {name: value for _, name, value in sorted(declared, key=lambda declaration: declaration[0])}
        style = inherited(above)
        for name in sorted(own, key=lambda name: not name.startswith("--")):
            value = _resolved(own[name], style) if "var(" in own[name] else own[name]
            if (word := value.lower()) == "initial":
                style.pop(name, None)
            elif word == "inherit" and name in above:
                style[name] = above[name]
            elif word not in ("", "inherit", "unset", "revert") and (name, word) != ("color", "currentcolor"):
                style[name] = value
        return style

    def _add(self, matcher: cssselect2.Matcher, rules: Iterable[Any]) -> None:
        for rule in rules:
            if rule.type == "qualified-rule":
                block = list(_declarations(rule.content))
                with contextlib.suppress(cssselect2.SelectorError):  # a viewer passes over such a rule too
                    for selector in cssselect2.compile_selector_list(rule.prelude):
                        matcher.add_selector(selector, block)
            elif rule.type == "at-rule" and rule.lower_at_keyword == "import":
                self.linked += 1
            elif rule.type == "at-rule" and rule.content and rule.lower_at_keyword == "media":
                applies = _is_for_screen(tinycss2.serialize(rule.prelude))
                self._add(matcher, tinycss2.parse_rule_list(rule.content, True, True) if applies else ())


def inherited(style: Style) -> dict[str, str]:
    return {name: value for name, value in style.items() if _INHERITED.fullmatch(name)}


def word(style: Style, name: str, default: str = "") -> str:
    return style.get(name, default).lower()


def opacity(style: Style, name: str) -> float:
    number, unit = measure(style.get(name, "1"))
    return min(max(number / (100 if unit == "%" else 1), 0), 1)


def link(value: str) -> tuple[str | None, str]:
    """What a leading url() names, and the rest."""
    match = re.match(r"""(?i)url\(\s*["']?(.*?)["']?\s*\)(.*)""", value, re.DOTALL)
    return (match[1], match[2].strip()) if match else (None, value)


def color(value: str, style: Style) -> tuple[Color, float]:
    """With its opacity. One that is not given by red, green and blue goes by its name."""
    found = _parsed_color(value)
    if isinstance(found, str):
        return color(style.get("color", "black"), {})
    if found is None or found.space not in ("srgb", "hsl", "hwb", "display-p3"):
        return value, found.alpha if found else 1.0
    shares = (found if found.space == "display-p3" else found.to("srgb")).coordinates  # their greys are the same
    return tuple(round(share or 0, 3) for share in shares), found.alpha


def _declarations(source: Any) -> Iterator[tuple[bool, str, str]]:
    """Whether each is important, its name and its value."""
    for found in tinycss2.parse_blocks_contents(source, True, True) if source else ():
        if found.type == "declaration":
            value = tinycss2.serialize(token for token in found.value if token.type != "comment").strip()
            if _is_valid(name := found.name if found.name.startswith("--") else found.lower_name, value):
                yield found.important, name, value


def _is_valid(name: str, value: str) -> bool:
    """A viewer passes over paint that it cannot read, such as SVG-Edit's "null", and keeps what was said before."""
    if name not in _COLORS + _AMOUNTS or re.match(r"(?i)inherit|initial|unset|revert|hairline|.*(var|calc)\(", value):
        return True
    if name in _COLORS:
        return bool(re.match(r"(?i)none|url\(|context-", value)) or _parsed_color(value) is not None
    return re.match(r"[-+.\d]", value) is not None


@lru_cache(1024)
def _parsed_color(value: str) -> Any:
    tokens = [token for token in tinycss2.parse_component_value_list(value, True) if token.type != "whitespace"]
    return parse_color(tokens[0]) if tokens else None  # an ICC colour may follow


def _resolved(value: str, style: Style) -> str:
    variable = r"var\(\s*(--[\w-]+)\s*(?:,((?:[^()]|\([^()]*\))*))?\)"
    return re.sub(variable, lambda match: style.get(match[1], match[2] or ""), value).strip()[:_LONGEST_VALUE]


def _is_for_screen(media: str) -> bool:
    """A plain, light one."""
    query = r"(only|screen|all|and|\s|\(\s*prefers-color-scheme\s*:\s*light\s*\))*"
    return any(re.fullmatch(query, part) for part in media.lower().split(","))
