"""Writes binary glTF, which is in metres, with Y up and the front towards +Z."""

import json
import struct
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from modello.kernel.base.errors import Json
from modello.kernel.exchange.meshes.mesh_files import Meshed

_FLOAT, _UNSIGNED, _VERTICES, _INDICES = 5126, 5125, 34962, 34963
_UNPAINTED = "#b4b4b4"


def write(bodies: Sequence[Meshed]) -> bytes:
    data, views, accessors = bytearray(), list[Json](), list[Json]()

    def stored(array: NDArray[Any], **more: object) -> int:
        kind, component, target = ("VEC3", _FLOAT, _VERTICES) if array.ndim == 2 else ("SCALAR", _UNSIGNED, _INDICES)
        accessors.append(
            {"bufferView": len(views), "componentType": component, "count": len(array), "type": kind, **more}
        )
        views.append({"buffer": 0, "byteOffset": len(data), "byteLength": array.nbytes, "target": target})
        data.extend(array.tobytes())
        return len(accessors) - 1

    meshes = []
    for number, body in enumerate(bodies):
        # Points are not shared between faces, so that edges look sharp.
        points = _upright(body.tessellation.points.astype(np.float32) / 1000)
        lengths = np.linalg.norm(body.tessellation.normals, axis=1, keepdims=True)
        normals = _upright(np.where(lengths > 0.5, body.tessellation.normals / np.maximum(lengths, 0.5), [0, 0, 1]))
        position = stored(points, min=points.min(axis=0).tolist(), max=points.max(axis=0).tolist())
        attributes = {"POSITION": position, "NORMAL": stored(normals)}
        indices = stored(body.tessellation.triangles.ravel().astype("<u4"))
        meshes.append(
            {"name": body.name, "primitives": [{"attributes": attributes, "indices": indices, "material": number}]}
        )
    scene = {
        "asset": {"version": "2.0", "generator": "Modello"},
        "scene": 0,
        "scenes": [{"nodes": list(range(len(bodies)))}],
        "nodes": [{"name": body.name, "mesh": number} for number, body in enumerate(bodies)],
        "meshes": meshes,
        "materials": [_material(body.color or _UNPAINTED) for body in bodies],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": len(data)}],
    }
    text = json.dumps(scene, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(data), b"BIN\0") + data
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def _upright(vectors: NDArray[Any]) -> NDArray[np.float32]:
    return (vectors[:, [0, 2, 1]] * [1, 1, -1] + 0.0).astype("<f4")


def _material(color: str) -> Json:
    shares = [value / 255 for value in bytes.fromhex(color[1:7])]
    linear = [share / 12.92 if share <= 0.04045 else ((share + 0.055) / 1.055) ** 2.4 for share in shares]
    return {"pbrMetallicRoughness": {"baseColorFactor": [*linear, 1.0], "metallicFactor": 0.0, "roughnessFactor": 0.6}}
