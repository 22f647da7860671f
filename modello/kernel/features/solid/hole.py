import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from modello.kernel import geometry
from modello.kernel.base.errors import Json, ModelloError, listing, quoted
from modello.kernel.base.limits import MAX_COPIES, MIN_SIZE
from modello.kernel.base.space import Frame
from modello.kernel.document.expressions import evaluate
from modello.kernel.document.fields import Angle, PlanePoint, Round, Size
from modello.kernel.document.inputs import Path
from modello.kernel.document.log import Entry
from modello.kernel.document.parameters import Parameters
from modello.kernel.document.references import Destination, Plane
from modello.kernel.features.base import Context, Operation, Repairs, Solids, ToolFeature, step
from modello.kernel.features.solid.hole_numbers import followed
from modello.kernel.features.solid.reach import RULES, Reach
from modello.kernel.planar.points import UV
from modello.kernel.standards.fasteners import METRIC


class Counterbore(Round):
    depth: Size


class Countersink(Round):
    angle: Angle = Field(90, gt=1, lt=179, description="Included.")


def _one_point_as_a_list(value: Any) -> Any:
    return [value] if isinstance(value, list | tuple) and value and not isinstance(value[0], list | tuple) else value


def _unless_false(value: Any) -> Any:
    return None if value is False else value


def _standard(size: str) -> str:
    if size.upper() not in METRIC:
        raise ValueError(f"{quoted(size)} is not one of {listing(METRIC, most=30)}")
    return size.upper()


class Hole(ToolFeature):
    """Drills one or more holes against a plane's normal: through all, unless given a depth.

    With `size`, clearances are ISO 273's and tap drills ISO 2306's. Counterbore may then be true, for an ISO 4762 cap
    head; or countersink, for an ISO 10642 head (M3.5: ISO 7046; M18, M22 and M24: DIN 7991, the last two at 60°).
    """

    command = "feature.hole"
    roles = "wall, floor, counterbore, shoulder, countersink; of several holes, wall(1), wall(2) and so on"
    rules = RULES | {"seat": "A counterbore must leave a seat for the head."}
    settings = (*ToolFeature.settings, "numbers")
    placed_by = {
        "wall": "diameter radius size fit at face",
        "floor": "depth to tip_angle face",
        "counterbore": "counterbore.diameter counterbore.radius size at face",
        "shoulder": "counterbore.depth size face",
        "countersink": "countersink size at face",
    }
    never_adds = True
    example = [
        step("feature.block", "base", length=60, width=40, height=10),
        step("feature.hole", "bolts", face="top", at=[[10, 10], [50, 30]], size="M4", counterbore=True),
        step("feature.hole", "dowel", face="top", at=[[30, 20]], diameter=5, depth=6),
    ]

    face: Plane
    at: Annotated[list[PlanePoint], BeforeValidator(_one_point_as_a_list)] = Field(
        min_length=1, max_length=MAX_COPIES, description="Each [u, v] on the face, or a world point [x, y, z] on it."
    )
    diameter: Size | None = Field(None, description="Or give radius, or size.")
    radius: Size | None = None
    size: Annotated[str, AfterValidator(_standard)] | None = Field(None, json_schema_extra={"enum": list(METRIC)})
    fit: Literal["close", "normal", "loose", "tap"] | None = Field(None, description="With size. Default: normal.")
    depth: Size | None = Field(None, description="Of the full diameter.")
    to: Destination | None = Field(None, description='A face, a plane, or "next" for just the first wall.')
    tip_angle: Angle | None = Field(None, gt=1, le=180, description="Of a drill's point, such as 118. Default: flat.")
    counterbore: Annotated[Counterbore | Literal[True] | None, BeforeValidator(_unless_false)] = None
    countersink: Annotated[Countersink | Literal[True] | None, BeforeValidator(_unless_false)] = None
    numbers: list[int] | None = Field(
        None, description="Kept by Modello, so that a hole keeps its name when others go."
    )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        self.require_one("diameter", "radius", "size")
        self.require_one("depth", "to", optional=True)
        self.require_one("counterbore", "countersink", optional=True)
        if not self.size and (self.fit or True in (self.counterbore, self.countersink)):
            raise ValueError("fit, and a counterbore or countersink given as true, need a size")
        if self.numbers and len(set(self.numbers)) != len(self.at):
            raise ValueError("numbers must hold one distinct number for each point")
        radius, sunk = self._head
        if sunk and radius < self._bore + MIN_SIZE:
            raise ValueError(f"the recess's diameter {2 * radius:g} must be above the hole's {2 * self._bore:g}")
        if self.depth and sunk > self.depth - MIN_SIZE:
            raise ValueError(f"the recess is {sunk:g} deep, so depth must be more than that")
        return self

    @classmethod
    def face_fields(cls, input: Json, role: str, argument: str) -> list[Path]:
        fields = super().face_fields(input, role, argument)
        if role in ("counterbore", "shoulder") and input.get("counterbore") is not True:
            fields = [field for field in fields if field != ("size",)]
        numbers = input.get("numbers") or range(1, len(input["at"]) + 1)
        if argument.isdecimal() and int(argument) in numbers and isinstance(input["at"][0], list):
            return [("at", numbers.index(int(argument))) if field == ("at",) else field for field in fields]
        return fields

    @classmethod
    def edited(cls, entry: Entry, previous: Entry, parameters: Parameters) -> Entry:
        """Sets the old points and their numbers aside for `inherited`, which can tell where they lie."""
        old, new = previous.input, entry.input
        if new.get("at") == old.get("at") or new.get("numbers") != old.get("numbers"):
            return entry
        choices = {"before": {"at": old.get("at"), "numbers": old.get("numbers")}} | entry.choices
        return replace(entry, input={name: value for name, value in new.items() if name != "numbers"}, choices=choices)

    def inherited(self, ctx: Context, entry: Entry, previous: Callable[[], Context | None]) -> Entry:
        """A hole keeps its number if it stays where it is, or if holes are only moved. No number is used again."""
        if self.numbers or not (before := entry.choices.get("before")):
            return entry
        texts, frame = _one_point_as_a_list(before["at"]) or [], ctx.frame(self.face)
        numbers = before["numbers"] or range(1, len(texts) + 1)
        last = max([*numbers, entry.choices.get("last_number", 0)])

        def place(text: Any) -> UV:
            try:
                return frame.coordinates([evaluate(number, ctx.parameters).value for number in text])
            except (ModelloError, TypeError):
                return math.inf, math.inf  # it used a parameter that has gone, or lay on another plane

        now = [frame.coordinates(point) for point in self.at]
        sources = followed(list(map(place, texts)), now, texts, _one_point_as_a_list(entry.input["at"]))
        fresh = count(last + 1)
        kept = [next(fresh) if source is None else numbers[source] for source in sources]
        # A lone hole's faces have no number, unless they had one.
        plain = kept == list(range(1, len(kept) + 1)) and (len(kept) > 1 or not (before["numbers"] or texts[1:]))
        choices = {key: value for key, value in entry.choices.items() if key != "before"}
        choices |= {"last_number": last} if last > max(kept) else {}
        return replace(entry, input=entry.input | ({} if plain else {"numbers": kept}), choices=choices)

    @property
    def _numbers(self) -> Sequence[int]:
        return self.numbers or range(1, len(self.at) + 1)

    @property
    def _is_numbered(self) -> bool:
        return len(self.at) > 1 or bool(self.numbers)

    @property
    def _bore(self) -> float:
        standard = self.size and getattr(METRIC[self.size], self.fit or "normal")
        return self.radius or (self.diameter or standard or 0) / 2

    @property
    def _head(self) -> tuple[float, float]:
        """The radius at the surface, and the depth of the recess."""
        if isinstance(self.counterbore, Counterbore):
            return self.counterbore.r, self.counterbore.depth
        if isinstance(self.countersink, Countersink):
            radius = self.countersink.r
            return radius, (radius - self._bore) / math.tan(math.radians(self.countersink.angle / 2)) or MIN_SIZE
        if self.size and self.counterbore:
            return METRIC[self.size].counterbore / 2, METRIC[self.size].counterbore_depth
        if self.size and self.countersink:
            radius = METRIC[self.size].countersink / 2
            return radius, (radius - self._bore) / math.tan(math.radians(METRIC[self.size].countersink_angle / 2))
        return self._bore, 0.0

    def action(self, ctx: Context) -> Literal["cut"]:
        return "cut"

    def tools(self, ctx: Context) -> Solids:
        frame = ctx.frame(self.face)
        if last := ctx.chosen("last_number"):
            ctx.choose("last_number", last)
        fixed = None if self.to else Reach(-self.depth if self.depth else ctx.beyond(frame, -1))
        tools = []
        for number, point in sorted(zip(self._numbers, self.at, strict=True)):  # names must not go by the list's order
            start = frame.point(*frame.coordinates(point))
            reach = Reach.up_to(ctx, self.to, frame, start, -1) if self.to else fixed
            assert reach
            if reach.end > -self._head[1] - MIN_SIZE:
                raise ModelloError(
                    "geometry_failed", "The hole would end at or before its start or its recess.", field="to"
                )
            suffix = f"({number})" if self._is_numbered else ""
            outline = self._outline(-reach.overshoot(frame, 2 * self._bore), pointed=reach.target is None)
            drill = geometry.create.primitives.turned(
                ctx.id, Frame(start, frame.normal, frame.u), outline, "mouth", suffix
            )
            tools += reach.trimmed(ctx, drill, frame, start, f"{ctx.id}.mouth{suffix}", f"{ctx.id}.floor{suffix}", True)

        ctx.report(frame=frame.to_json(), **({"diameter": 2 * self._bore} if self.size else {}))
        return tools

    def apply(self, ctx: Context, body: str, tools: Solids, action: Operation) -> None:
        before = ctx.solid(body)
        super().apply(ctx, body, tools, action)
        seat = geometry.boolean.seats.missing(before, tools, ctx.changed()) if self.counterbore else None
        if seat and not ctx.waived("seat"):
            cause = f"The counterbore is {self._head[1]:g} deep, and leaves no seat for the head at {seat}."
            advice = "Make it shallower, or the part thicker."
            raise ModelloError("geometry_failed", f"{cause} {advice}", field="counterbore")

    def repairs(self, ctx: Context, error: ModelloError) -> Repairs:
        if error.code == "no_effect" and not self.to and ctx.plane_and_face(self.face)[1] is None:
            frame = ctx.frame(self.face)
            turned = {"origin": frame.origin.rounded(9), "normal": (-frame.normal).rounded(12)}
            yield {"face": turned, "at": [frame.point(*frame.coordinates(point)).rounded(9) for point in self.at]}

    def _outline(self, depth: float, pointed: bool) -> tuple[tuple[float, float, str], ...]:
        bore, (head, sunk) = self._bore, self._head
        outline = [(bore, -depth, "floor"), (bore, -sunk, "wall")]
        if pointed and self.tip_angle and self.tip_angle < 180:
            outline.insert(0, (0.0, -depth - bore / math.tan(math.radians(self.tip_angle / 2)), "floor"))
        if self.counterbore:
            outline += [(head, -sunk, "shoulder"), (head, 0.0, "counterbore")]
        if self.countersink:
            outline.append((head, 0.0, "countersink"))
        return tuple(outline)
