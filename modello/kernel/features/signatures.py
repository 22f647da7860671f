"""A command's schema in a few words per field, for when many are asked for at once."""

import json

from modello.kernel.base.errors import Json
from modello.kernel.document.references import Edges, Faces, Plane

LEGEND = (
    "Schemas are in short form: ? is optional, [a] a list of a, = the default. Any number may be an expression. "
    "A plane is XY, XZ, YZ, {origin, normal, x_dir}, a datum's id or a flat face. Faces and edges are lists of names, "
    "side words or selectors. operation is new (the default in an empty document), add (otherwise), cut or intersect. "
    "Names under ask_again_for did not fit in this reply."
)
_KINDS = {"point": "[x,y,z]", "plane_point": "[u,v]", "direction": "X|-X|Y|-Y|Z|-Z|[x,y,z]", "size": "length"}
_OF_ANY_ENTITY = {"id", "construction"}
_SELF_EVIDENT = ("allow_split", "body", "on", "operation")
_SAID_ONCE = {Plane.help, Faces.help, Edges.help, "Or give diameter."}


def shortened(schema: Json) -> Json:
    """A JSON schema that every valid input still meets, with the fields told in its description."""
    fields = {name: field for name, field in schema["properties"].items() if name != "numbers"}
    return {"description": _type(schema | {"properties": fields})}


def _field(name: str, schema: Json) -> str:
    text = _type(schema) + (f"={_plain(schema['default'])}" if schema.get("default") not in (None, []) else "")
    note = None if name in _SELF_EVIDENT or "properties" in schema else schema.get("description")
    return f"{text} ({note.rstrip('.')})" if note and note not in _SAID_ONCE else text


def _type(schema: Json) -> str:
    if kind := schema.get("x-kind"):
        return _KINDS.get(kind) or kind
    if "const" in schema or "enum" in schema:
        return "|".join(map(_plain, schema.get("enum") or [schema["const"]]))
    if options := schema.get("anyOf") or schema.get("oneOf"):
        if options[2:] and all(option.get("properties", {}).keys() >= _OF_ANY_ENTITY for option in options):
            return " or ".join(_type(_without_common(option)) for option in options) + "; each also id?, construction?"
        return " or ".join(map(_type, options))
    if "properties" in schema:
        required = schema.get("required", ())
        names = sorted(schema["properties"], key=lambda name: (name != "type", name not in required))
        fields = [f"{n}{'?' * (n not in required)}:{_field(n, schema['properties'][n])}" for n in names]
        return "{" + ", ".join(fields) + "}" + (f" ({schema['description']})" if "description" in schema else "")
    if schema.get("type") == "array":
        return f"[{','.join(map(_type, schema.get('prefixItems') or [schema.get('items', {})]))}]"
    kinds = schema.get("type", "any")
    return kinds if isinstance(kinds, str) else "|".join(kinds)


def _without_common(schema: Json) -> Json:
    return schema | {"properties": {k: v for k, v in schema["properties"].items() if k not in _OF_ANY_ENTITY}}


def _plain(value: object) -> str:
    if isinstance(value, list):
        return f"[{','.join(map(_plain, value))}]"
    return value if isinstance(value, str) else json.dumps(value).removesuffix(".0")
