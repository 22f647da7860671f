"""What the app draws and picks. It is plain data, so the app can import it without OpenCascade."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from modello.kernel.base.errors import Json
from modello.kernel.base.mesh import Mesh
from modello.kernel.base.space import Axis, Frame
from modello.kernel.document.references import Kind
from modello.kernel.planar.curves import Sketch


class Pick(NamedTuple):
    """An entity of one scene, by its number in its body's mesh. Unlike a name, it means nothing in another scene."""

    body: str
    kind: Kind
    number: int = 0


@dataclass(frozen=True)
class SceneBody:
    mesh: Mesh
    color: str | None
    volume: float
    makers: list[str]  # for each face, the feature that made it


@dataclass(frozen=True)
class Scene:
    bodies: Mapping[str, SceneBody] = field(default_factory=dict)
    sketches: Mapping[str, Sketch] = field(default_factory=dict)
    datums: Mapping[str, Frame | Axis] = field(default_factory=dict)
    unused: tuple[str, ...] = ()  # the sketches and datums that no feature refers to yet
    before: str | None = None  # the feature before which the model stands, if it is not the last one built
    volume: float = 0.0
    mass: float | None = None
    problem: Json | None = None  # why the history stops building
