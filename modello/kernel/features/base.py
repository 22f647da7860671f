"""What a command is. Validation, `describe_commands`, the manual and the app's forms all come from its class.

A command's module takes its base class, and the types in its signatures, from here.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal

from pydantic import Field

from modello.kernel import geometry
from modello.kernel.base.errors import Json, ModelloError
from modello.kernel.document.fields import Input
from modello.kernel.document.inputs import Path, part_at
from modello.kernel.document.log import Entry, LogSection
from modello.kernel.document.parameters import Parameters
from modello.kernel.document.pending_log import PendingLog
from modello.kernel.document.references import BodyName
from modello.kernel.features.context import BodyId, Context, Copies, Operation

if TYPE_CHECKING:
    from modello.kernel.geometry.brep.solid import Solid


def step(command: str, id: str | None = None, **input: Any) -> Json:
    """A command as JSON."""
    return {"command": command} | ({"id": id} if id else {}) | {"input": input}


BLOCK = step("feature.block", "base", length=40, width=24, height=20)  # what most examples start from


class Command(Input):
    """The docstring's first line is the summary, and the rest is the manual."""

    command: ClassVar[str]
    example: ClassVar[list[Json]]  # runs on an empty document

    @classmethod
    def amended(cls, input: Json, feature: str, changes: Json) -> Json | None:
        """The input with which it also makes these changes to the feature that it writes, if it can."""
        return None


class Edit(Command):
    """A command that changes the log and is not itself stored."""

    def apply(self, pending: PendingLog) -> None:
        raise NotImplementedError


class Stored(Command):
    """A command that stays in one section of the log."""

    section: ClassVar[LogSection]
    embeds: ClassVar[bool] = False  # the file at its `path` is copied into the document
    settings: ClassVar[tuple[str, ...]] = ("body", "operation", "allow_split")  # the fields that place nothing

    @classmethod
    def placing_fields(cls, input: Json) -> list[Path]:
        return [(field,) for field in input if field not in cls.settings]

    @classmethod
    def amended(cls, input: Json, feature: str, changes: Json) -> Json:
        return {name: value for name, value in (input | changes).items() if value is not None}

    @classmethod
    def stem(cls) -> str:
        """What generated ids start with."""
        group, _, verb = cls.command.partition(".")
        return verb if group in ("feature", "datum", "body") else group

    @classmethod
    def prepared(cls, input: Json, previous: Json | None) -> Json:
        """The raw input as it should be stored, given the version that it replaces. It may not be valid yet."""
        return input

    @classmethod
    def edited(cls, entry: Entry, previous: Entry, parameters: Parameters) -> Entry:
        """The entry as an edit should leave it. Its input may not be valid yet."""
        return entry

    @classmethod
    def linked_files(cls, path: str, data: bytes) -> list[str]:
        """Further files that an embedded one needs, relative to its folder."""
        return []


@dataclass(frozen=True)
class Shrink:
    """A repair: the largest value of a field that works. `bound` is where geometry says the limit lies."""

    field: str
    value: float
    bound: float | None = None


Repairs = Iterator[Json | Shrink]  # each the fields to replace, or a size to search for
Solids = list["Solid"]
Action = Literal["new", "add", "cut", "intersect"]
AllowSplit = Annotated[bool, Field(description="Let a result in several pieces become several bodies.")]

OWN_ENDS = "own_ends"  # the rule that each copy works out its own end


class Feature(Stored):
    """A step of the model's history."""

    section = "features"
    roles: ClassVar[str] = ""  # the names of the faces that it makes
    rules: ClassVar[dict[str, str]] = {}  # by name, each that stored features may be older than; see `ctx.waived`
    placed_by: ClassVar[dict[str, str]] = {}  # a role → the fields that place its faces, the one to edit first
    moves_faces: ClassVar[bool] = False  # faces keep their names under it while their surfaces change
    resizes: ClassVar[bool] = False  # after it, the radius that a face was made with no longer counts
    never_adds: ClassVar[bool] = False  # it adds no material, whatever its input
    hint: ClassVar[str] = ""  # how its faces are changed, where that is not by its input

    @classmethod
    def face_fields(cls, input: Json, role: str, argument: str) -> list[Path]:
        """The parts of a stored input that place the face `<id>.<role>(<argument>)`."""
        if role not in cls.placed_by:
            return cls.placing_fields(input)
        fields: list[Path] = [tuple(field.split(".")) for field in cls.placed_by[role].split()]
        if role == "start" and input.get("symmetric"):
            fields = [("distance",), ("angle",), *fields]
        # A face that lies where the defaults put it is moved by giving one of them.
        given = [field for field in fields if part_at(input, field) is not None]
        return given or [field for field in fields if field == ("origin",)]

    @classmethod
    def copy_fields(cls, input: Json, index: str) -> list[Path]:
        """The parts of a stored input that place the copy `<id>[<index>]/`."""
        return cls.placing_fields(input)

    @classmethod
    def curve_fields(cls, input: Json, curve: str) -> list[Path]:
        """The parts of a stored input that place a curve of the sketch that it makes."""
        return cls.placing_fields(input)

    @classmethod
    def adds_no_material(cls, input: Json) -> bool:
        return cls.never_adds or input.get("operation") == "cut"

    def build(self, ctx: Context) -> None:
        raise NotImplementedError

    def defaults(self, ctx: Context) -> Json:
        """Choices made for the user that the commit stores, so that later edits cannot change them."""
        return {}

    def inherited(self, ctx: Context, entry: Entry, previous: Callable[[], Context | None]) -> Entry:
        """The entry with what it takes over from the version that an edit replaces, such as the numbers in names."""
        return entry

    def repairs(self, ctx: Context, error: ModelloError) -> Repairs:
        """Changes worth trying after a failure. The first that builds is offered as the `fix`."""
        return iter(())

    def worked_body(self, ctx: Context) -> BodyId | None:
        """The body in which it can be repeated, if there is one."""
        return None

    def repeat(self, ctx: Context, original: Context, copies: Copies) -> None:
        """Does again, for a pattern or mirror being built in `ctx`, what it did in `original`."""
        raise ModelloError(
            "invalid_input", f"{original.id} is a {self.command}, which cannot be patterned or mirrored."
        )


class ConstructionFeature(Feature):
    """A feature that makes a sketch or a datum, and no material. Patterns pass over it."""

    never_adds = True


class BodyFeature(Feature):
    """A feature that works on one body."""

    body: BodyName | None = Field(None, description="Needed with several bodies, unless references settle it.")

    def worked_body(self, ctx: Context) -> BodyId:
        return ctx.body_id(ctx.body())


class WholeBodyFeature(BodyFeature):
    """A feature with no face or edge to settle its body, so the commit stores which one it is."""

    def defaults(self, ctx: Context) -> Json:
        return {"body": ctx.body()}


class ToolFeature(BodyFeature):
    """A feature that makes shapes, and adds them to a body or cuts it with them."""

    allow_split: AllowSplit = False

    def tools(self, ctx: Context) -> Solids:
        """The shapes. Each must have an effect."""
        raise NotImplementedError

    def action(self, ctx: Context) -> Action:
        raise NotImplementedError

    def defaults(self, ctx: Context) -> Json:
        return {} if self.action(ctx) == "new" else {"body": ctx.body()}

    def build(self, ctx: Context) -> None:
        action = self.action(ctx)
        body = None if action == "new" else ctx.body()
        tools = self._checked_tools(ctx)
        if body is None or action == "new":
            ctx.create(tools)
        else:
            self.apply(ctx, body, tools, action)

    def apply(self, ctx: Context, body: str, tools: Solids, action: Operation) -> None:
        ctx.combine(body, tools, action)

    def worked_body(self, ctx: Context) -> BodyId:
        return ctx.body_id(ctx.id if self.action(ctx) == "new" else ctx.body())

    def repeat(self, ctx: Context, original: Context, copies: Copies) -> None:
        action, tools = self.action(original), ctx.copied(original, copies, self._checked_tools)
        self.apply(ctx, ctx.successor(self.worked_body(original)), tools, "add" if action == "new" else action)

    def _checked_tools(self, ctx: Context) -> Solids:
        return list(map(geometry.brep.guards.checked, self.tools(ctx)))


class MaterialFeature(ToolFeature):
    """A tool feature whose user chooses the operation."""

    operation: Action | None = Field(None, description="Default: new in an empty document, else add.")

    def action(self, ctx: Context) -> Action:
        return self.operation or ("add" if ctx.has_bodies() else "new")

    def defaults(self, ctx: Context) -> Json:
        return {"operation": self.action(ctx)} | super().defaults(ctx)
