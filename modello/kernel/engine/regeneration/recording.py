"""The record of a feature's build: what it read of the model, and what it wrote to it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import reduce, wraps
from typing import Any, Literal, NamedTuple, TypeVar, cast

from modello.kernel.base.errors import Json
from modello.kernel.document.inputs import Path
from modello.kernel.document.references import NameReference, Reference

UseKind = Literal["sketch", "plane", "curve", "datum", "body", "feature", "entity"]  # a plane is a sketch's
M = TypeVar("M", bound=Callable[..., Any])


class Read(NamedTuple):
    route: tuple[str, ...]  # the earlier features through whose contexts a pattern asked
    method: str
    arguments: tuple[Any, ...]
    answer: Any

    def repeated(self, ctx: Any) -> Any:
        """The answer that another context gives."""
        return getattr(reduce(lambda outer, name: outer.earlier(name), self.route, ctx), self.method)(*self.arguments)


class Use(NamedTuple):
    """Something of the model that a feature rests on."""

    path: Path  # the field that led to it, if one did
    kind: UseKind
    name: str
    makers: tuple[str, ...]  # the features that it comes from


class Write(NamedTuple):
    method: str
    arguments: tuple[Any, ...]


@dataclass
class Recording:
    """Shared by a feature's context and those of the earlier features that it repeats."""

    reads: dict[Hashable, Read] = field(default_factory=dict)
    writes: list[Write] = field(default_factory=list)
    uses: dict[Use, None] = field(default_factory=dict)
    depth: int = 0  # what a context asks itself, in order to answer, is not recorded


@dataclass(frozen=True, eq=False)
class Effect:
    """A finished record. While the reads give the same answers, the writes are all that the feature would do."""

    reads: tuple[Read, ...]
    writes: tuple[Write, ...]
    uses: tuple[Use, ...]
    report: Json
    choices: Json


def reads(method: M) -> M:
    """Marks a context's method as a question about the model before the feature."""

    @wraps(method)
    def recorded(ctx: Any, *arguments: Any) -> Any:
        record: Recording = ctx.record
        if record.depth:
            return method(ctx, *arguments)
        key = (
            ctx.route,
            method.__name__,
            *(id(each) if isinstance(each, Reference | NameReference) else each for each in arguments),
        )
        if key not in record.reads:
            record.reads[key] = Read(ctx.route, method.__name__, arguments, _unrecorded(method, ctx, arguments))
        return record.reads[key].answer

    return cast(M, recorded)


def writes(method: M) -> M:
    """Marks a context's method as a change that can be made again in another context."""

    @wraps(method)
    def recorded(ctx: Any, *arguments: Any) -> None:
        if not ctx.record.depth:
            ctx.record.writes.append(Write(method.__name__, arguments))
        _unrecorded(method, ctx, arguments)

    return cast(M, recorded)


def _unrecorded(method: Callable[..., Any], ctx: Any, arguments: tuple[Any, ...]) -> Any:
    ctx.record.depth += 1
    try:
        return method(ctx, *arguments)
    finally:
        ctx.record.depth -= 1
