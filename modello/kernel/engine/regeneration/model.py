"""What exists after some feature of a log."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from modello.kernel.base.errors import Json
from modello.kernel.base.space import Axis, Frame, Placement
from modello.kernel.engine.naming.catalog import Catalog
from modello.kernel.engine.regeneration.recording import Effect, Use
from modello.kernel.features.context import BodyId
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.planar.curves import Sketch
from modello.kernel.standards.materials import Material

_GRAMS = 1e-6  # in a cubic millimetre at 1 kg/m³
# The last feature's id and uses, and the trail before it. Linked, so that models share all but their own.
Trail = tuple[str, tuple[Use, ...], "Trail"] | None


@dataclass(frozen=True)
class Body:
    solid: Solid
    named_by: str  # the feature that gave it its name
    color: str | None = None  # #rrggbb
    material: Material | None = None


@dataclass(frozen=True)
class Model:
    """Never changed once made, so models share their bodies and can be cached."""

    bodies: Mapping[str, Body] = field(default_factory=dict)
    sketches: Mapping[str, Sketch] = field(default_factory=dict)
    datums: Mapping[str, Frame | Axis] = field(default_factory=dict)
    material: Material | None = None  # of bodies that have none of their own
    successors: Mapping[BodyId, BodyId] = field(default_factory=dict)  # what a renamed or joined body became
    poses: Mapping[BodyId, Placement] = field(default_factory=dict)  # how bodies have been moved, also by old names
    trail: Trail = None  # what each feature so far has used
    report: Json = field(default_factory=dict)  # what the last feature has to say
    choices: Json = field(default_factory=dict)  # what the last feature decided, or kept to
    effect: Effect | None = None  # of the last feature

    def __getstate__(self) -> Json:
        return {name: value for name, value in vars(self).items() if name not in ("catalog", "effect")} | {
            "trail": self.uses()
        }

    def __setstate__(self, state: Json) -> None:
        trail: Trail = None
        for feature, uses in state["trail"].items():
            trail = feature, uses, trail
        vars(self).update(state, trail=trail)

    def uses(self) -> dict[str, tuple[Use, ...]]:
        """What each feature that was built has used, in their order."""
        found, trail = [], self.trail
        while trail:
            found.append(trail[:2])
            trail = trail[2]
        return dict(reversed(found))

    @property
    def weight(self) -> int:
        return sum(body.solid.weight for body in self.bodies.values())

    @cached_property
    def catalog(self) -> Catalog:
        return Catalog({name: body.solid for name, body in self.bodies.items()})

    @property
    def volume(self) -> float:
        return sum(body.solid.volume for body in self.bodies.values())

    def material_of(self, body: str) -> Material | None:
        return self.bodies[body].material or self.material

    def mass(self, body: str) -> float | None:
        """A body's mass in grams, or None if it has no material."""
        material = self.material_of(body)
        return self.bodies[body].solid.volume * material.density * _GRAMS if material else None
