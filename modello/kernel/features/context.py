"""What a feature works with while it is built: the model before it, and the ways to change that model.

The engine implements it, and records every question, so a build must depend on nothing else.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, Protocol

from modello.kernel.base.space import Axis, Frame, Placement, Vec
from modello.kernel.document.log import Entry
from modello.kernel.document.quantities import Quantity
from modello.kernel.document.references import Destination, Edges, Faces, FeatureId, Line, OneFace, Plane, SketchId
from modello.kernel.planar.curves import Sketch
from modello.kernel.standards.materials import Material

if TYPE_CHECKING:  # front ends import features too, and never load OpenCascade
    from modello.kernel.geometry.brep.entities import EdgeEntity, FaceEntity
    from modello.kernel.geometry.brep.solid import Solid
    from modello.kernel.geometry.create.cutting import Target

Operation = Literal["add", "cut", "intersect"]
BodyId = tuple[str, str]  # a body's name and the feature that gave it, since a name can be used again
Copies = Sequence[tuple[str, Placement]]  # for each copy, the prefix of its names and where it goes


class Context(Protocol):
    id: str
    entry: Entry
    parameters: Mapping[str, Quantity]

    @property
    def feature(self) -> Any:
        """The entry's input, evaluated."""

    # References, resolved against the model before the feature.

    def faces(self, reference: Faces | OneFace) -> list[FaceEntity]: ...
    def edges(self, reference: Edges) -> list[EdgeEntity]: ...
    def plane(self, reference: Plane) -> Frame: ...
    def plane_and_face(self, reference: Plane) -> tuple[Frame, str | None]: ...
    def sketch(self, name: SketchId) -> Sketch: ...
    def body_named(self, name: str) -> str: ...
    def bodies(self) -> list[str]: ...
    def has_bodies(self) -> bool: ...
    def in_order(self, features: tuple[str, ...]) -> list[str]: ...

    def frame(self, reference: Plane) -> Frame:
        """A plane whose u and v matter. They follow it smoothly from where it first was."""

    def axis(self, reference: Line) -> Axis:
        """An axis. One that an edge or a face gives keeps the sense that it first had."""

    def file(self, path: str) -> bytes:
        """An embedded file."""

    def earlier(self, name: FeatureId) -> Context:
        """The context in which an earlier feature was built."""

    def body(self) -> str:
        """The body that the feature works on: the one it names, the only one, or the one its references are in."""

    def body_id(self, body: str) -> BodyId:
        """The lasting identity of an existing body, or of one that the feature makes."""

    def successor(self, body: BodyId) -> str:
        """What an earlier body is called now, after any renaming or joining."""

    def pose(self, body: BodyId) -> Placement:
        """The placement that all moves so far have given a body."""

    # What ends a tool. Each copy in a pattern gets its own answers.

    def solid(self, body: str) -> Solid:
        """A body's solid, with the changes made so far."""

    def span(self, frame: Frame) -> tuple[float, float]:
        """The least and greatest height of the body above a plane."""

    def beyond(self, frame: Frame, sign: float) -> float:
        """A height well clear of the body, above a plane or below it."""

    def target(self, to: Destination, start: Vec, normal: Vec) -> Target:
        """What ends a tool that runs from `start` along the line of `normal`."""

    def copied(self, original: Context, copies: Copies, make: Callable[[Context], list[Solid]]) -> list[Solid]:
        """The tools that `make` gives for each copy of an earlier feature, in place."""

    # Choices, which the commit stores beside the input.

    def chosen(self, name: str) -> Any:
        """What an earlier build chose, or None."""

    def choose(self, name: str, value: Any) -> Any:
        """Stores JSON data, until a build no longer chooses it or an edit changes the field of that name."""

    def waived(self, rule: str) -> bool:
        """Whether the feature is older than one of its `rules`, and excused. Ask only where that makes a difference."""

    # Changes.

    def add_sketch(self, sketch: Sketch) -> None: ...
    def add_datum(self, datum: Frame | Axis) -> None: ...
    def add_body(self, name: str, solid: Solid, color: str | None = None) -> None: ...
    def combine(self, body: str, tools: Sequence[Solid], operation: Operation) -> None: ...
    def rename(self, body: str, name: str) -> None: ...
    def set_color(self, body: str, color: str) -> None: ...
    def note_move(self, body: str, placement: Placement) -> None: ...

    def set_material(self, body: str | None, material: Material) -> None:
        """Sets a body's material, or with no body that of all that have none of their own."""

    def add_copy(self, name: str, solid: Solid, like: str) -> None:
        """Adds a body that takes the colour and material of another."""

    def create(self, solids: Sequence[Solid], like: str | None = None) -> None:
        """Adds a body, named after the feature. `like` is the body that it was part of."""

    def replace(self, body: str, solids: Sequence[Solid]) -> None:
        """Gives a body its new, checked solid. Several pieces need `allow_split` in the input."""

    def remove(self, body: str, into: str | None = None) -> None:
        """Deletes a body. `into` is the body that has taken it in."""

    def changed(self) -> list[Solid]:
        """The solids that the feature has made or changed so far."""

    def report(self, **facts: Any) -> None:
        """Adds to this step's part of the reply."""
