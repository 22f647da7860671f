"""Fixes what a new or edited feature means: selectors become names, and defaults are written down."""

import copy
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from modello.kernel.base.errors import ModelloError
from modello.kernel.base.space import SIDES
from modello.kernel.document.fields import as_list
from modello.kernel.document.inputs import dotted, part_at
from modello.kernel.document.log import Entry
from modello.kernel.document.references import (
    Destination,
    Entities,
    GivenPlane,
    Line,
    OneFace,
    Plane,
    ProfileId,
    Reference,
    Selector,
    references,
)
from modello.kernel.engine.regeneration.recording_context import RecordingContext

_NEAR = 30  # degrees


def pinned(
    ctx: RecordingContext, fields: frozenset[str] | None, previous: Callable[[], RecordingContext | None]
) -> Entry:
    """The entry to store. With `fields`, the references elsewhere in it keep the meaning that they were stored with."""
    stored = dict(ctx.entry.input)
    for path, reference in references(ctx.feature):
        written = fields is None or path[0] in fields
        if isinstance(reference, Reference) and (written or isinstance(reference, Line)):
            if len(path) > 1:
                stored[str(path[0])] = copy.deepcopy(stored[str(path[0])])
            holder: Any = stored
            for step in path[:-1]:
                holder = holder[step]
            try:
                holder[path[-1]] = _pinned(ctx, reference, holder[path[-1]], written)
            except ModelloError as error:
                raise error.with_details(field=path[0]) from None
    entry = replace(ctx.entry, input=stored | ctx.feature.defaults(ctx))
    if fields and (
        before := previous() if any(isinstance(r, Plane | Line) for _, r in references(ctx.feature)) else None
    ):
        entry = replace(entry, choices=dict(_kept_directions(ctx, entry, before)) | entry.choices)
    return ctx.feature.inherited(ctx, entry, previous)


def _kept_directions(ctx: RecordingContext, entry: Entry, before: RecordingContext) -> Iterator[tuple[str, Any]]:
    """The choices of references that an edit has only spelt another way, or tilted a little."""
    old = dict(references(before.feature))
    for path, reference in references(ctx.feature):
        if (choice := before.entry.choices.get(dotted(path))) and isinstance(reference, Plane | Line):
            now, was = reference.root, getattr(old.get(path), "root", None)
            is_near = (
                isinstance(now, GivenPlane)
                and isinstance(was, GivenPlane)
                and now.normal.degrees_to(was.normal) < _NEAR
            )
            if is_near or part_at(entry.input, path) == part_at(before.entry.input, path):
                yield dotted(path), choice


def _is_live(target: object) -> bool:
    return isinstance(target, Selector) and target.live


def _pinned(ctx: RecordingContext, reference: Reference, raw: Any, written: bool) -> Any:
    catalog, target = ctx.model.catalog, reference.root
    if isinstance(reference, Entities):
        kept: list[Any] = []
        for item, given in zip(target, as_list(raw), strict=True):
            kept += [given] if _is_live(item) else map(catalog.exact_name, ctx.expanded(item, reference.kind))
        return kept
    if _is_live(target):
        return raw
    if isinstance(reference, OneFace):
        return catalog.exact_name(ctx.faces(reference)[0])
    chosen = isinstance(target, Selector) or (target in SIDES and target not in ctx.model.datums)
    if isinstance(reference, Destination) and chosen and (found := ctx.destination(reference))[0] is None:
        return found[1][0].aliases[0]
    if isinstance(reference, Plane) and chosen:
        return ctx.plane_and_face(reference)[1]
    if isinstance(reference, Line) and chosen and (entity := ctx.axis_and_entity(reference)[1]):
        return catalog.name(entity)
    if isinstance(reference, Line) and isinstance(target, str) and target not in ctx.model.datums:
        profiles = (sketch for _, sketch in references(ctx.feature) if written and isinstance(sketch, ProfileId))
        return ctx.line_named(target, next(profiles, None)) or raw
    return raw
