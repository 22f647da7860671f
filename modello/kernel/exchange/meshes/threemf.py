"""Writes 3MF: one named, coloured object for each body."""

import io
import re
import zipfile
from collections.abc import Sequence
from xml.sax.saxutils import escape

from modello.kernel.exchange.meshes.mesh_files import Meshed

_XML = '<?xml version="1.0" encoding="UTF-8"?>\n'
_MODEL = "3D/3dmodel.model"
_TYPES = (
    '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">'
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    '<Default Extension="model" ContentType="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"/></Types>'
)
_RELATIONS = (
    '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
    f'<Relationship Target="/{_MODEL}" Id="model" Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/>'
    "</Relationships>"
)


def write(bodies: Sequence[Meshed]) -> bytes:
    colors = list(dict.fromkeys(body.color for body in bodies if body.color))
    palette = "".join(f'<base name="{color}" displaycolor="{color.upper()}"/>' for color in colors)
    resources = [f'<basematerials id="1">{palette}</basematerials>'] if colors else []
    resources += [_object(number, body, colors) for number, body in enumerate(bodies, 2)]
    items = "".join(f'<item objectid="{number}"/>' for number, _ in enumerate(bodies, 2))
    model = (
        '<model unit="millimeter" xml:lang="en-US" xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02">'
        f'<metadata name="Application">Modello</metadata><resources>{"".join(resources)}</resources>'
        f"<build>{items}</build></model>"
    )
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as package:
        for name, text in (("[Content_Types].xml", _TYPES), ("_rels/.rels", _RELATIONS), (_MODEL, model)):
            package.writestr(zipfile.ZipInfo(name), _XML + text, zipfile.ZIP_DEFLATED, 3)  # undated, so repeatable
    return stream.getvalue()


def _object(number: int, body: Meshed, colors: list[str]) -> str:
    name = re.sub("[\0-\x1f\ud800-\udfff\ufffe\uffff]", " ", body.name)  # XML has no way to hold these
    name = escape(name, {'"': "&quot;"})
    paint = f' pid="1" pindex="{colors.index(body.color)}"' if body.color else ""
    vertices = '<vertex x="%.9g" y="%.9g" z="%.9g"/>\n' * len(body.points) % tuple(body.points.ravel().tolist())
    triangles = '<triangle v1="%d" v2="%d" v3="%d"/>\n' * len(body.triangles) % tuple(body.triangles.ravel().tolist())
    mesh = f"<mesh><vertices>{vertices}</vertices><triangles>{triangles}</triangles></mesh>"
    return f'<object id="{number}" type="model" name="{name}"{paint}>{mesh}</object>'
