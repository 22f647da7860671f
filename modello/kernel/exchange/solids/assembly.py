"""What readers give and writers take: named, coloured parts, each where the tree of assemblies puts it."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from OCP.Quantity import Quantity_Color
from OCP.TCollection import TCollection_ExtendedString
from OCP.TDataStd import TDataStd_Name
from OCP.TDF import TDF_Label, TDF_LabelSequence
from OCP.TDocStd import TDocStd_Document
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS_Shape
from OCP.XCAFDoc import XCAFDoc_ColorTool, XCAFDoc_ColorType, XCAFDoc_DocumentTool, XCAFDoc_ShapeTool

from modello.kernel.base.errors import ModelloError
from modello.kernel.geometry.brep.shapes import faces_of

_MOST_PARTS = 50_000
# What writers put where the designer gave no name.
_PLACEHOLDER = re.compile(
    r"(?i:none|unknown|unnamed|noname|)|SOLID|SHELL|COMPOUND|ASSEMBLY|NAUO\d+|#?\d{1,2}|#\d+|=>.*|Open CASCADE .*"
)


@dataclass(frozen=True, eq=False)
class Part:
    """A shape that may be used many times. `names` are of its solids and `colors` of its faces, each by `key`."""

    shape: TopoDS_Shape
    name: str = ""
    color: str | None = None
    names: Mapping[int, str] = field(default_factory=dict)
    colors: Mapping[int, str] = field(default_factory=dict)

    def color_of(self, piece: TopoDS_Shape) -> str | None:
        """A body has one colour, so where faces have their own, the commonest."""
        shown = Counter(self.colors.get(key(face), self.color) for face in faces_of(piece)) if self.colors else None
        return shown.most_common(1)[0][0] if shown else self.color


@dataclass(frozen=True)
class Instance:
    part: Part
    location: TopLoc_Location = field(default_factory=TopLoc_Location)
    name: str = ""  # of this use of the part, or of the assembly that holds it
    color: str | None = None  # overrides the part's
    inherited_color: str | None = None  # for a part that has none


def key(shape: TopoDS_Shape) -> int:
    """The same for a shape wherever it is placed."""
    return hash(shape.Located(TopLoc_Location()))


def real_name(text: str) -> str:
    return "" if _PLACEHOLDER.fullmatch(text.strip()) else text.strip()


def new_document() -> TDocStd_Document:
    document = TDocStd_Document(TCollection_ExtendedString("XmlXCAF"))
    XCAFDoc_DocumentTool.SetLengthUnit_s(document, 0.001)
    XCAFDoc_ShapeTool.SetAutoNaming_s(False)
    return document


def document_of(parts: Sequence[Part], name: str | None) -> TDocStd_Document:
    """Several parts are an assembly, if it has a `name`, since many readers take only a STEP file's first root."""
    document = new_document()
    shapes = XCAFDoc_DocumentTool.ShapeTool_s(document.Main())
    colors = XCAFDoc_DocumentTool.ColorTool_s(document.Main())
    root = shapes.NewShape() if len(parts) > 1 and name is not None else None
    named = [(root, name or "")] if root else []
    for part in parts:
        label = shapes.AddShape(part.shape, False)
        named += [(label, part.name)] + (
            [(shapes.AddComponent(root, label, TopLoc_Location()), part.name)] if root else []
        )
        if part.color and Quantity_Color.ColorFromHex_s(part.color, color := Quantity_Color()):
            colors.SetColor(label, color, XCAFDoc_ColorType.XCAFDoc_ColorSurf)
    for label, text in named:
        TDataStd_Name.Set_s(label, TCollection_ExtendedString(text, True))
    shapes.UpdateAssemblies()
    return document


def instances(
    document: TDocStd_Document,
    names: Mapping[int, str] | None = None,
    elsewhere: Callable[[TopoDS_Shape], list[Instance] | None] = lambda _: None,
) -> list[Instance]:
    """Flattens the tree. `elsewhere` gives the content of a part that another file holds."""
    parts: dict[int, Part] = {}

    def walk(label: TDF_Label) -> Iterator[Instance]:
        name, color, target = _name(label), _color(label), TDF_Label()
        if XCAFDoc_ShapeTool.GetReferredShape_s(label, target):
            location = XCAFDoc_ShapeTool.GetLocation_s(label)
            for found in walk(target):
                yield replace(
                    found, location=location * found.location, name=found.name or name, color=found.color or color
                )
        elif XCAFDoc_ShapeTool.IsAssembly_s(label):
            for component in _labels(lambda labels: XCAFDoc_ShapeTool.GetComponents_s(label, labels)):
                for found in walk(component):
                    yield replace(found, name=found.name or name, inherited_color=found.inherited_color or color)
        elif not (shape := XCAFDoc_ShapeTool.GetShape_s(label)).IsNull():
            if (linked := elsewhere(shape)) is not None:
                yield from (replace(f, name=f.name or name, inherited_color=f.inherited_color or color) for f in linked)
                return
            if label.Tag() not in parts:
                parts[label.Tag()] = Part(shape, name, color, names or {}, _piece_colors(label))
            yield Instance(parts[label.Tag()])

    roots = _labels(XCAFDoc_DocumentTool.ShapeTool_s(document.Main()).GetFreeShapes)
    placed = list(islice((found for root in roots for found in walk(root)), _MOST_PARTS + 1))
    if len(placed) > _MOST_PARTS:
        raise ModelloError("limit_exceeded", f"The file places more than {_MOST_PARTS:,} parts or separate surfaces.")
    return placed


def _labels(fill: Callable[[TDF_LabelSequence], object]) -> list[TDF_Label]:
    labels = TDF_LabelSequence()
    fill(labels)
    return [labels.Value(index + 1) for index in range(labels.Length())]


def _name(label: TDF_Label) -> str:
    name = TDataStd_Name()
    # Asking for an attribute that is absent crashes these bindings.
    if label.IsAttribute(name.GetID_s()) and label.FindAttribute(name.GetID_s(), name):
        return real_name(name.Get().ToExtString())
    return ""


def _color(label: TDF_Label) -> str | None:
    color = Quantity_Color()
    for kind in (XCAFDoc_ColorType.XCAFDoc_ColorSurf, XCAFDoc_ColorType.XCAFDoc_ColorGen):
        if XCAFDoc_ColorTool.GetColor_s(label, kind, color):
            return Quantity_Color.ColorToHex_s(color).ToCString().lower()
    return None


def _piece_colors(part: TDF_Label) -> dict[int, str]:
    """A solid's or shell's colour is its faces', unless they have their own."""
    labels = _labels(lambda labels: XCAFDoc_ShapeTool.GetSubShapes_s(part, labels))
    pieces = [(XCAFDoc_ShapeTool.GetShape_s(label), color) for label in labels if (color := _color(label))]
    pieces.sort(key=lambda piece: piece[0].ShapeType().value)
    return {key(face): color for piece, color in pieces for face in faces_of(piece)}
