from __future__ import annotations

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count, groupby
from typing import TYPE_CHECKING

from pydantic import Field

from modello.kernel import exchange
from modello.kernel.base.errors import Json, ModelloError
from modello.kernel.document.log import Entry, digest
from modello.kernel.exchange.formats import named_format
from modello.kernel.exchange.step.step_links import links
from modello.kernel.features.base import Context, Feature, step

if TYPE_CHECKING:
    from modello.kernel.exchange.importing import Piece
    from modello.kernel.geometry.brep.solid import Solid


class Import(Feature):
    """Brings in the solids of a STEP, IGES or BREP file as new bodies.

    The file is embedded in the document, with those that it links to. A single solid is named after the feature.
    Several keep their names from the file, numbered where they repeat (`bolt_1`, `bolt_2`). Surfaces that close are
    sewn. The reply lists what was left out, healed or is invalid. When an edit gives it another file, the faces that
    are still there keep their names, and all others get new ones.
    """

    command = "feature.import"
    roles = "face(n), numbered over all its bodies"
    embeds = True
    rules = {"placed": "Each part of an assembly needs a sound placement, or it may lie in the wrong place."}
    hint = "It comes from a file, so it is changed by direct edits: see get_guide edit_import."
    example = [step("feature.import", "part", path="bracket.step")]

    path: str = Field(min_length=1, description="In any unit. A BREP file has none and is taken as millimetres.")

    @classmethod
    def linked_files(cls, path: str, data: bytes) -> list[str]:
        return list(filter(named_format, links(path, data).values()))

    def inherited(self, ctx: Context, entry: Entry, previous: Callable[[], Context | None]) -> Entry:
        before = previous()
        names = entry.choices.get("names") or (before and before.chosen("names"))
        if not names or names["file"] == digest(entry.files):
            return replace(entry, choices=entry.choices | {"names": names}) if names else entry
        new = self._solids(ctx, {})
        old: dict[str, Solid] = {}
        if before and isinstance(before.feature, Import) and digest(before.entry.files) == names["file"]:
            with contextlib.suppress(ModelloError):  # a file that cannot be read has no names to pass on
                old = before.feature._solids(before, names)
        old_faces, new_faces = ([face for solid in side.values() for face in solid.faces] for side in (old, new))
        found, fresh = exchange.solids.revisions.sources(old_faces, new_faces), count(names["last"] + 1)
        old_numbers = _unpacked(names.get("faces", "")) or range(1, len(old_faces) + 1)
        numbers = [next(fresh) if source is None else old_numbers[source] for source in found]
        names = {"file": digest(entry.files), "last": next(fresh) - 1, "faces": _packed(numbers)}
        return replace(
            entry, choices={"names": names | {"bodies": exchange.solids.revisions.body_names(old, new, found)}}
        )

    def build(self, ctx: Context) -> None:
        names = ctx.chosen("names") or {}
        names = names if names.get("file") == digest(ctx.entry.files) else {}
        bodies, report = self._load(ctx, names)
        for body in bodies:
            ctx.add_body(body.name, body.solid, body.color)
        faces = sum(len(body.solid.faces) for body in bodies)
        ctx.choose("names", names if "faces" in names else {"file": digest(ctx.entry.files), "last": faces})
        ctx.report(**report)

    def _load(self, ctx: Context, names: Json) -> tuple[list[Piece], Json]:
        given = _unpacked(names.get("faces", "")), names.get("bodies", ())
        return exchange.importing.load(ctx.id, self.path, ctx.file, ctx.bodies(), *given, lambda: ctx.waived("placed"))

    def _solids(self, ctx: Context, names: Json) -> dict[str, Solid]:
        return {body.name: body.solid for body in self._load(ctx, names)[0]}


def _packed(numbers: Sequence[int]) -> str:
    """The numbers as runs, such as 1-6 9-9 7-8."""
    runs = ([number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]))
    return " ".join(f"{run[0]}-{run[-1]}" for run in runs)


def _unpacked(text: str) -> list[int]:
    runs = (map(int, run.split("-")) for run in text.split())
    return [number for first, last in runs for number in range(first, last + 1)]
